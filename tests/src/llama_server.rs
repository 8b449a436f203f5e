//! A real provider: llama.cpp's own server, running the starter.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, thread};

use crate::Daemon;
use crate::device::{models, target};

/// A `llama-server` on loopback, killed on drop.
#[derive(Debug)]
pub struct LlamaServer {
    _process: Daemon,
    url: String,
}

impl LlamaServer {
    /// Returns once the model is loaded.
    pub fn start() -> Self {
        let tools = env::var_os("SNOWCLAW_TEST_TOOLS").map_or_else(|| target().join("tools"), PathBuf::from);
        let program = tools.join("llama/bin/llama-server");
        assert!(program.exists(), "{} is not installed; run `make test`", program.display());
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &tools).arg("--model").arg(models().join("starter.gguf"));
        command.args("--host 127.0.0.1 --port 0 --offline --device none --fit off --no-warmup".split(' '));
        // One thread, since tests run side by side.
        command.args("--threads 1 --parallel 1 --ctx-size 4096 --cache-ram 0 --temp 0".split(' '));
        let mut process = Daemon::start(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()));

        let mut log = BufReader::new(process.0.stderr.take().unwrap()).split(b'\n').map_while(Result::ok);
        let mut said = String::new();
        let url = loop {
            let line = log.next().unwrap_or_else(|| panic!("llama-server did not start:\n{said}"));
            said += &(String::from_utf8_lossy(&line) + "\n");
            if let Some((_, address)) = said.split_once("server is listening on ") {
                break format!("{}/v1", address.trim());
            }
        };
        // It would stall on a full pipe.
        thread::spawn(|| log.count());
        Self { _process: process, url }
    }

    /// What OpenAI's SDK calls the base URL.
    pub fn url(&self) -> &str {
        &self.url
    }
}
