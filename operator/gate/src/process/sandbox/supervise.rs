//! Watching one sandbox: its output and its limits.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use serde::{Deserialize, Serialize};

use super::{Ending, Job, Sink, Tree};
use crate::process::{Closed, shell_status};

const MAX_COMPLAINT: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::process) enum Stream {
    Stdout,
    Stderr,
}

pub(super) fn supervise(
    mut tree: Tree,
    job: &Job,
    hangup: Option<BorrowedFd<'_>>,
    sink: &mut Sink<'_>,
) -> Result<(i32, Ending), Closed> {
    let pipes = [Stream::Stdout, Stream::Stderr].into_iter().zip(tree.take_output()).collect();
    let mut output = Output { pipes, started: false, room: job.output_limit() };
    let deadline = Instant::now() + job.time_limit();

    // Bubblewrap holds both pipes until the command has ended, and the command's orphans are killed then.
    let ending = loop {
        if output.pipes.is_empty() {
            break Ending::Exited;
        }
        let Some(left) = deadline.checked_duration_since(Instant::now()) else { break Ending::TimedOut };
        let left = Timespec::try_from(left).map_err(io::Error::other)?;
        // Until the prelude's byte has come, anything on standard error is bubblewrap's own complaint.
        let pipes = output.pipes.iter().take(if output.started { 2 } else { 1 }).map(|(_, pipe)| pipe.as_fd());
        let mut watched: Vec<_> =
            hangup.into_iter().chain(pipes).map(|pipe| PollFd::from_borrowed_fd(pipe, PollFlags::IN)).collect();
        retry_on_intr(|| poll(&mut watched, Some(&left)))?;
        let mut ready = watched.iter().map(|watched| !watched.revents().is_empty());
        if hangup.is_some() && ready.next() == Some(true) {
            break Ending::Cancelled;
        }
        let ready: Vec<_> = ready.enumerate().filter_map(|(index, ready)| ready.then_some(index)).rev().collect();
        if !output.forward(&ready, sink)? {
            if output.started {
                break Ending::TooMuchOutput;
            }
            return Err(output.complaint());
        }
    };
    if ending == Ending::Exited {
        tree.wait_for_exit()?;
    }
    Ok((shell_status(tree.end()?), ending))
}

struct Output {
    pipes: Vec<(Stream, File)>,
    started: bool,
    room: usize,
}

impl Output {
    /// Reads once from each of the pipes at `ready`, last first. False if the sandbox must not go on.
    fn forward(&mut self, ready: &[usize], sink: &mut Sink<'_>) -> io::Result<bool> {
        let mut buffer = [0; 64 << 10];
        for &index in ready {
            let (stream, pipe) = &mut self.pipes[index];
            if !self.started {
                self.started = pipe.read(&mut buffer[..1])? == 1;
                return Ok(self.started);
            }
            let length = pipe.read(&mut buffer)?;
            if length == 0 {
                self.pipes.remove(index);
                continue;
            }
            sink(*stream, &buffer[..length.min(self.room)])?;
            let Some(room) = self.room.checked_sub(length) else { return Ok(false) };
            self.room = room;
        }
        Ok(true)
    }

    fn complaint(mut self) -> Closed {
        let mut bytes = Vec::new();
        if let Some((_, stderr)) = self.pipes.pop() {
            let _ = stderr.take(MAX_COMPLAINT).read_to_end(&mut bytes);
        }
        let text = String::from_utf8_lossy(&bytes).lines().next().unwrap_or("it gave no reason").to_owned();
        if ["namespace", "uid map", "RTM_NEW", "mount proc", "/ slave"].iter().any(|sign| text.contains(sign)) {
            // What follows the comma is advice to allow namespaces to the whole machine.
            return Closed::NamespacesForbidden(text.split(", likely").next().unwrap_or_default().to_owned());
        }
        if text.contains("Unknown option") {
            return Closed::NoSandbox(format!("{text}; install your system's updates to the package `bubblewrap`"));
        }
        Closed::NoSandbox(text)
    }
}
