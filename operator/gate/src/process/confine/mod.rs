//! How a role gives up, for good, what it does not need, and proves that it has.

mod files;
mod probe;
pub(super) mod syscalls;

use std::io;
use std::path::PathBuf;

use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

use self::probe::Probe;
use super::Report;

/// Which sockets a role may open. Unix sockets are never among them: a daemon behind one could act for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    /// None.
    Closed,
    /// TCP and UDP.
    Open,
}

/// The files that a role keeps. Where a grant and a denial overlap, the deeper path wins, and at equal depth the denial.
#[derive(Clone, Debug)]
pub struct Files {
    /// What it may read.
    pub read: Vec<PathBuf>,
    /// Folders whose names it may list, all the way down, denials notwithstanding.
    pub list: Vec<PathBuf>,
    /// What it may read and change, devices included.
    pub write: Vec<PathBuf>,
    /// What it may neither read nor change. These need not exist yet.
    pub deny: Vec<PathBuf>,
    /// An empty file of the user's for the probe to try. It is denied like the others.
    pub canary: PathBuf,
}

/// Confines this process, which must have no other thread yet. Each probe is run before, as its control, and after.
/// Whatever it keeps, it can no longer start, signal or trace a process, or type into the terminal.
///
/// A layer that the kernel lacks is not an error: it shows in the report, and the caller closes what that layer guards.
pub fn confine(network: Network, files: Option<&Files>) -> io::Result<Report> {
    if std::fs::read_dir("/proc/self/task")?.count() > 1 {
        return Err(io::Error::other("a process with several threads cannot be confined"));
    }
    let probe = Probe::prepare(network, files)?;
    // No core file with secrets in it, and no reading of this memory by the user's other processes.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    // Root goes on owning every file that it is granted, and loses every other power.
    let kept = CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER | CapabilitySet::CHOWN;
    let kept = capabilities(None)?.permitted & kept;
    set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() })?;
    files.map(|files| files::restrict(files, network)).transpose().map_err(io::Error::other)?;
    syscalls::restrict(network)?;
    Ok(probe.finish())
}
