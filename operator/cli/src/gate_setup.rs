//! The gate of this process's workspace.

use std::env;

use anyhow::Result;
use snowclaw_gate::{Gate, GateError, Owner, Setup};

use crate::failure::Refused;
use crate::roles::{Device, Launch};

pub(crate) fn open(device: &Device) -> Result<Gate> {
    let gate = Gate::open(Setup {
        workspace: &device.workspace,
        user_config_file: device.home.config_file(),
        state_root: device.home.root(),
        store_dir: &device.home.store_dir(),
        user_home: env::home_dir().as_deref(),
        key: &device.key,
        launcher: device.launcher.clone(),
        encoding: device.globals.encoding.map(Into::into),
    });
    gate.map_err(failure)
}

/// The owner's side, which runs in the launcher, where no model does.
pub(crate) fn owner(launch: &Launch) -> Result<Owner> {
    Ok(Owner::open(&launch.workspace, env::home_dir().as_deref(), &launch.home.store_dir(), &launch.key()?)?)
}

/// Gives the gate's error its exit status.
pub(crate) fn failure(error: GateError) -> anyhow::Error {
    if error.is_refusal() { Refused(error.to_string()).into() } else { error.into() }
}
