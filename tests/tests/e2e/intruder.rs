//! Puts `intruder.c` into the real binary.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use snowclaw_tests::{Device, Run};

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
    let draft = tempfile::NamedTempFile::new_in(&folder).unwrap().into_temp_path();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/intruder.c");
    let built = Command::new("cc").args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(&draft).status().unwrap();
    assert!(built.success());
    draft.persist(folder.join("intruder.so")).unwrap();
    folder.join("intruder.so")
});

/// `command` with the intruder in it, and one of its settings.
pub(crate) fn with(mut command: Command, setting: &str, value: &str) -> Command {
    command.env("LD_PRELOAD", &*LIBRARY).env(format!("INTRUDER_{setting}"), value);
    command
}

/// Runs what [`with`] gives.
pub(crate) fn run(command: Command, setting: &str, value: &str) -> Run {
    with(command, setting, value).output().unwrap().into()
}

/// Runs `snowclaw` as if the kernel lacked `feature`.
pub(crate) fn run_without(device: &Device, feature: &str, arguments: &[&str]) -> Run {
    run(device.command(arguments), "WITHOUT", feature)
}

/// When the intruder acts.
#[derive(Clone, Copy)]
pub(crate) enum When {
    BeforeConfinement,
    Confined,
}

/// Starts a role as the launcher would, gives it no work, and returns those of `tries` that worked in it.
pub(crate) fn in_role(mut snowclaw: Command, role: &str, when: When, tries: &[String]) -> Vec<String> {
    let (line, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    line.shutdown(std::net::Shutdown::Write).unwrap();
    // The role takes its line on any descriptor but the standard three, and only a shell can move it there.
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"INTRUDER_WHEN=$2 exec "$0" --role "$1" 3 3<&0 </dev/null"#]).arg(snowclaw.get_program());
    shell.args([role, if matches!(when, When::Confined) { "exit" } else { "start" }]);
    shell.env_clear().envs(snowclaw.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.current_dir(snowclaw.get_current_dir().unwrap()).stdin(std::os::fd::OwnedFd::from(theirs));
    // The launcher makes each role's folder and the canary.
    snowclaw.arg("doctor").output().unwrap();

    let run = run(shell, "TRIES", &tries.join("\n")).with_status(3);
    assert!(run.stderr.ends_with("tried all\n"), "{}", run.stderr);
    run.stderr.lines().filter_map(|line| line.strip_prefix("worked: ")).map(str::to_owned).collect()
}
