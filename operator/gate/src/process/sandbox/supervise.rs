//! Watching one sandbox: its output, its limits, and the end of every process in it.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::{Child, ExitStatus};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, PidfdFlags, Signal, kill_process_group, pidfd_open};
use serde::{Deserialize, Serialize};

use super::{Ending, Job, Sink};
use crate::process::{Closed, shell_status};

const MAX_COMPLAINT: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::process) enum Stream {
    Stdout,
    Stderr,
}

pub(super) fn supervise(
    mut child: Child,
    info: PipeReader,
    job: &Job,
    hangup: Option<BorrowedFd<'_>>,
    sink: &mut Sink<'_>,
) -> Result<(i32, Ending), Closed> {
    let stdout = child.stdout.take().map(|pipe| (Stream::Stdout, File::from(OwnedFd::from(pipe))));
    let stderr = child.stderr.take().map(|pipe| (Stream::Stderr, File::from(OwnedFd::from(pipe))));
    let mut output =
        Output { pipes: stdout.into_iter().chain(stderr).collect(), started: false, room: job.output_limit() };
    let mut tree = Tree { bubblewrap: child, init: first_process(info), status: None };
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
        let mut watched: Vec<_> = hangup.into_iter().chain(pipes).map(watch).collect();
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
            return Closed::NamespacesForbidden(text);
        }
        Closed::NoSandbox(text)
    }
}

/// Every process of one sandbox. They end when this is dropped, if not before.
struct Tree {
    bubblewrap: Child,
    /// Process 1 of the sandbox. The kernel lets it end only after it has killed all the others.
    init: Option<OwnedFd>,
    status: Option<ExitStatus>,
}

impl Tree {
    /// Without reaping it, so that the number of its process group cannot be given to another.
    fn wait_for_exit(&self) -> io::Result<()> {
        wait_for(&pidfd_open(Pid::from_child(&self.bubblewrap), PidfdFlags::empty())?)
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        let _ = kill_process_group(Pid::from_child(&self.bubblewrap), Signal::KILL);
        let status = *self.status.insert(self.bubblewrap.wait()?);
        self.init.iter().try_for_each(wait_for)?;
        Ok(status)
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

fn first_process(info: PipeReader) -> Option<OwnedFd> {
    #[derive(Deserialize)]
    struct Info {
        #[serde(rename = "child-pid")]
        pid: i32,
    }
    let info: Info = serde_json::Deserializer::from_reader(io::BufReader::new(info)).into_iter().next()?.ok()?;
    pidfd_open(Pid::from_raw(info.pid)?, PidfdFlags::empty()).ok()
}

fn wait_for(process: &OwnedFd) -> io::Result<()> {
    retry_on_intr(|| poll(&mut [watch(process.as_fd())], None))?;
    Ok(())
}

fn watch(descriptor: BorrowedFd<'_>) -> PollFd<'_> {
    PollFd::from_borrowed_fd(descriptor, PollFlags::IN)
}
