//! `snowclaw undo`: reverting the last change in the workspace.

use anyhow::Result;
use snowclaw_gate::{Asker, Notice, Question, Reply, Scope};

use crate::roles::Device;
use crate::terminal::inert_line;
use crate::{gate_setup, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Leave files that have changed since as they are, and revert the rest
    #[arg(long)]
    partial: bool,
}

/// Undo asks nothing.
struct Listener;

pub(crate) fn run(args: Args, device: &Device) -> Result<()> {
    let gate = gate_setup::open(device)?;
    let mut scope =
        Scope { conversation: "", hidden: &|_| false, track_all: false, asker: &mut Listener, cancel: device.cancel() };
    let undone = gate.undo_step(args.partial, &mut scope).map_err(gate_setup::failure)?;
    terminal::notice(format_args!("Undid: {}", inert_line(&undone.summary)));
    for path in undone.paths {
        terminal::result(format_args!("reverted {}", inert_line(&path.to_string_lossy())))?;
    }
    for path in undone.left {
        terminal::warning(format_args!("{} was left as it is.", inert_line(&path.to_string_lossy())));
    }
    Ok(())
}

impl Asker for Listener {
    fn ask(&mut self, _: &Question) -> Reply {
        Reply::NoTerminal
    }

    fn notice(&mut self, notice: &Notice) {
        terminal::warning(notice);
    }
}
