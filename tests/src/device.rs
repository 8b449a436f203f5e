//! A user's machine for one test: an empty home and an empty workspace.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

/// The path of one of the workspace's binaries, which `make test` has built.
pub fn binary(name: &str) -> PathBuf {
    let path = env::var_os("SNOWCLAW_BINARIES").map_or_else(|| target().join("debug"), PathBuf::from).join(name);
    assert!(path.exists(), "{} is not built; run `make test`", path.display());
    path
}

/// The model folder that tests share, where `make test` has pulled the starter.
pub fn models() -> PathBuf {
    env::var_os("SNOWCLAW_MODELS").map_or_else(|| target().join("models"), PathBuf::from)
}

pub(crate) fn target() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Polls until `look` finds something. The limit only turns a hang into a failure.
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        let found = look();
        if found.is_some() || Instant::now() > deadline {
            return found;
        }
        thread::sleep(Duration::from_millis(40));
    }
}

/// A home and a workspace, removed on drop. The model folder is shared between tests.
#[derive(Debug)]
pub struct Device {
    root: TempDir,
}

impl Default for Device {
    fn default() -> Self {
        let device = Self { root: TempDir::new().unwrap() };
        for folder in [device.home(), device.workspace(), device.root().join("user")] {
            fs::create_dir(folder).unwrap();
        }
        device
    }
}

impl Device {
    /// The folder that holds the other two, for files that must lie outside both.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// `SNOWCLAW_HOME`.
    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    /// The current folder of every command.
    pub fn workspace(&self) -> PathBuf {
        self.root().join("workspace")
    }

    /// Replaces the user's `config.toml`.
    pub fn configure(&self, toml: &str) {
        fs::write(self.home().join("config.toml"), toml).unwrap();
    }

    /// Writes a file of the workspace, with its folders.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.workspace().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Reads a file of the workspace.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.workspace().join(path)).unwrap()
    }

    /// Any program, in the workspace, with nothing of the real user's environment but `PATH`.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.workspace())
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("LANG", "C.UTF-8")
            // Tests run side by side, and a second thread would only spin.
            .env("SNOWCLAW_THREADS", "1")
            .env("HOME", self.root().join("user"))
            .env("SNOWCLAW_HOME", self.home())
            .env("SNOWCLAW_MODELS", models())
            .stdin(Stdio::null());
        command
    }

    /// `snowclaw` with these arguments, not started yet.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(binary("snowclaw"));
        command.args(arguments);
        command
    }

    /// Runs `snowclaw` to its end, with no terminal.
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_with_input(arguments, b"")
    }

    /// As [`Self::run`], with `input` on standard input.
    pub fn run_with_input(&self, arguments: &[&str], input: &[u8]) -> Run {
        let mut command = self.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            // A command may rightly stop before it has read everything.
            scope.spawn(move || stdin.write_all(input).is_ok());
            child.wait_with_output().unwrap()
        });
        output.into()
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    /// Its exit status, or -1 for a signal.
    pub status: i32,
    /// Its results.
    pub stdout: String,
    /// Its notices.
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    /// Fails the test, showing all output, unless the command ended with `status`.
    #[track_caller]
    pub fn with_status(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Each line of standard output, as JSON.
    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
