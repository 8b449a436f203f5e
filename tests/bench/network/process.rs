//! What the kernel has counted for a process.

use std::fs;
use std::process::Command;

use snowclaw_tests::Run;

/// User and system time, in seconds.
pub(crate) fn cpu(pid: u32) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
    fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

/// The most resident memory so far, in megabytes.
pub(crate) fn peak_memory(pid: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    number_after(&status, "VmHWM:") * 1024.0 / 1e6
}

/// The standard output of a command that must succeed.
pub(crate) fn output(command: &mut Command) -> String {
    Run::from(command.output().unwrap()).with_status(0).stdout
}

pub(crate) fn number_after(text: &str, label: &str) -> f64 {
    text.split_once(label).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}
