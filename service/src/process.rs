//! The life of a service's process.

use std::{io, process::ExitCode};

use rustix::process::{DumpableBehavior, Resource, Rlimit, getrlimit, set_dumpable_behavior, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::metrics::log;

/// Runs a service's command, and turns its outcome into a message and an exit status.
pub fn run_main(command: impl Future<Output = anyhow::Result<()>>) -> ExitCode {
    let run = || {
        // A stream holds two descriptors, and the usual soft limit is 1,024. Where it cannot be raised, accepting waits.
        let maximum = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        // A core dump would put on disk the addresses or the text that are promised to stay in memory.
        set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        tokio::runtime::Runtime::new()?.block_on(command)
    };
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// A token that SIGTERM or SIGINT cancels. It must be called inside the runtime.
pub(crate) fn stop_signal() -> io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signals, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signals.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}
