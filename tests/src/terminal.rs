//! `snowclaw` in a real terminal: a tmux server of the test's own.

use tempfile::TempDir;

use crate::{Device, binary, eventually};

/// A terminal of 100 columns, closed on drop.
#[derive(Debug)]
pub struct Terminal<'a> {
    device: &'a Device,
    /// Holds the socket. A server that is still ending would refuse the next terminal on the same one.
    folder: TempDir,
}

impl<'a> Terminal<'a> {
    /// Starts `snowclaw` with these arguments. When it ends, the screen stays and says `[status N]`.
    pub fn start(device: &'a Device, arguments: &[&str]) -> Self {
        Self::start_after(device, "", arguments)
    }

    /// As [`Self::start`], with `prefix` before the command on the shell's line.
    pub fn start_after(device: &'a Device, prefix: &str, arguments: &[&str]) -> Self {
        let terminal = Self { device, folder: TempDir::new().unwrap() };
        let snowclaw = binary("snowclaw");
        let script = &format!(r#"trap : INT; {prefix} "$@"; echo "[status $?]"; read -r _"#);
        let session =
            ["new-session", "-d", "-x", "100", "-y", "200", "sh", "-c", script, "sh", snowclaw.to_str().unwrap()];
        terminal.tmux(&[&session, arguments].concat());
        terminal
    }

    /// Types `text`, key by key.
    pub fn type_text(&self, text: &str) {
        self.tmux(&["send-keys", "-l", "--", text]);
    }

    /// Presses a key by tmux's name for it, such as `Enter`, `Left` or `C-c`.
    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    /// Types a line and presses Enter.
    pub fn enter(&self, line: &str) {
        self.type_text(line);
        self.press("Enter");
    }

    /// Pastes `text`, in brackets where the program has asked for them.
    pub fn paste(&self, text: &str) {
        self.tmux(&["set-buffer", "--", text]);
        self.tmux(&["paste-buffer", "-p"]);
    }

    /// All that the terminal has shown, with wrapped lines joined.
    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J", "-S", "-"])
    }

    /// Waits until the screen holds `text`, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Waits until the screen satisfies `wanted`, and returns the screen.
    #[track_caller]
    pub fn wait_until(&self, what: &str, wanted: impl Fn(&str) -> bool) -> String {
        let screen = eventually(|| Some(self.screen()).filter(|screen| wanted(screen) || screen.contains("[status ")));
        match screen {
            Some(screen) if wanted(&screen) => screen,
            _ => panic!("never saw {what:?} in:\n{}", self.screen().trim_end()),
        }
    }

    /// Runs a tmux command, and returns its output.
    pub fn tmux(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().unwrap();
        assert!(output.status.success(), "tmux {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn command(&self) -> std::process::Command {
        let mut command = self.device.program("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(self.folder.path().join("tmux.sock"));
        command
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}
