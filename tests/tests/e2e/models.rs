//! Finding, pulling and checking models, and a hub or a processor that lets the user down.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use serde_json::json;
use snowclaw_tests::{Device, Run, Terminal, binary, models};

/// The address of a hub that answers every request alike.
fn hub(status: &'static str, body: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().map_while(Result::ok) {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            );
        }
    });
    url
}

/// Runs `command` with a model folder of the device's own, and with `hub` in place of the real one.
fn run_with_hub(device: &Device, mut command: Command, hub: &str) -> Run {
    command.env("SNOWCLAW_MODELS", own_models(device)).env("HF_ENDPOINT", hub).output().unwrap().into()
}

fn run(device: &Device, arguments: &[&str]) -> Run {
    run_with_hub(device, device.command(arguments), &hub("403 Forbidden", String::new()))
}

/// A model folder that starts with no model in it.
fn own_models(device: &Device) -> PathBuf {
    let folder = device.root().join("models");
    if fs::create_dir(&folder).is_ok() {
        // Compiling the word lists anew would take seconds.
        symlink(models().join("lexicons"), folder.join("lexicons")).unwrap();
    }
    folder
}

fn put_starter_at(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(models().join("starter.gguf"), path).unwrap();
}

/// The name of the model that `model list` marks as the operator.
fn operator(device: &Device, flags: &[&str]) -> String {
    let list = run(device, &[flags, &["model", "list"]].concat()).with_status(0).stdout;
    list.lines().find(|line| line.contains("(operator")).unwrap().split(' ').next().unwrap().to_owned()
}

#[test]
fn a_download_reports_on_a_terminal_that_cannot_be_opened_again_as_after_su() {
    let (device, hub) = (Device::default(), hub("403 Forbidden", String::new()));
    // In a user namespace, even root is held to the terminal's mode.
    let prefix = format!(
        "chmod 0 $(tty); HF_ENDPOINT={hub} SNOWCLAW_MODELS={} unshare --map-current-user",
        own_models(&device).display()
    );
    let screen = Terminal::start_after(&device, &prefix, &["model", "pull", "gemma-4-e2b"]).wait_for("[status 1]");
    assert!(screen.contains("the model hub refused"), "{screen}");
}

#[test]
fn when_the_hub_refuses_the_default_model_the_user_is_told_and_the_starter_is_used() {
    let device = Device::default();
    put_starter_at(&own_models(&device).join("starter.gguf"));
    let told = run(&device, &["model", "pull"]).with_status(0).stderr;
    assert!(told.contains("(403 Forbidden)") && told.contains("so the starter model is used"), "{told}");
    assert_eq!(operator(&device, &[]), "starter");
    run(&device, &["model", "pull", "gemma-4-e2b"]).with_status(1);

    put_starter_at(&own_models(&device).join("gemma-4-e2b.gguf"));
    assert_eq!(operator(&device, &[]), "gemma-4-e2b");
}

#[test]
fn a_page_served_in_place_of_a_model_is_named_and_never_installed() {
    let device = Device::default();
    for (bytes, message) in [(16_384, "offers 16384 bytes as config.json"), (861, "does not match its SHA-256")] {
        let pull = device.command(&["model", "pull", "starter"]);
        let told = run_with_hub(&device, pull, &hub("200 OK", "x".repeat(bytes))).with_status(1).stderr;
        assert!(told.contains(message), "{told}");
        assert!(!own_models(&device).join("starter.gguf").exists());
    }
}

#[test]
fn a_text_file_named_gguf_and_a_name_that_is_no_model_are_each_explained() {
    let device = Device::default();
    device.write("page.gguf", "Not found.\r\n".repeat(1400));
    for (name, message) in [("page.gguf", "16800 bytes of text"), ("gone.gguf", "no model or file named gone.gguf")] {
        let told = run(&device, &["--model", name, "model", "pull"]).with_status(1).stderr;
        assert!(told.contains(message), "{told}");
    }
    assert!(run(&device, &["model", "pull", "gemma"]).with_status(2).stderr.contains("gemma-4-e2b and starter"));
}

#[test]
fn models_of_ollama_and_lm_studio_are_used_where_they_lie() {
    let device = Device::default();
    let (ollama, lm_studio) = (device.root().join("user/.ollama/models"), device.root().join("user/.lmstudio/models"));
    let layer = |kind, digest| json!({"mediaType": format!("application/vnd.ollama.image.{kind}"), "digest": digest});
    let manifest = json!({"schemaVersion": 2, "layers": [layer("template", "sha256:bb"), layer("model", "sha256:aa")]});
    for name in ["registry.ollama.ai/library/tiny/latest", "hf.co/owner/tiny-GGUF/Q8_0"] {
        let path = ollama.join("manifests").join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, manifest.to_string())).unwrap();
    }
    put_starter_at(&ollama.join("blobs/sha256-aa"));
    put_starter_at(&lm_studio.join("owner/Small-GGUF/Small-Q8_0.gguf"));
    put_starter_at(&lm_studio.join("owner/Small-GGUF/mmproj-F16.gguf"));

    let list = run(&device, &["model", "list"]).with_status(0).stdout;
    for name in ["ollama:tiny:latest ", "ollama:hf.co/owner/tiny-GGUF:Q8_0 ", "lmstudio:Small-Q8_0 "] {
        assert!(list.contains(name) && !list.contains("mmproj"), "{list}");
    }
    assert_eq!(operator(&device, &["--model", "small-q8_0"]), "lmstudio:Small-Q8_0");
    for name in ["tiny", "tiny:latest", "ollama:tiny", "hf.co/owner/tiny-GGUF:Q8_0"] {
        assert!(operator(&device, &["--model", name]).starts_with("ollama:"), "{name}");
    }
    let asked = run(&device, &["--model", "tiny", "ask", "Say hello."]).with_status(0);
    assert!(asked.stdout.to_lowercase().contains("hello"), "{asked:?}");

    put_starter_at(&lm_studio.join("owner/tiny/tiny.gguf"));
    let told = run(&device, &["--model", "tiny", "model", "pull"]).with_status(1).stderr;
    assert!(told.contains("could mean any of lmstudio:tiny, ollama:tiny:latest"), "{told}");
}

#[test]
fn with_no_terminal_and_no_default_model_the_starter_operates_and_the_user_is_told() {
    let device = Device::default();
    put_starter_at(&own_models(&device).join("starter.gguf"));
    device.write("notes.txt", "milk\n");
    let first = run(&device, &["exec", "--dry-run", "Show me notes.txt"]).with_status(0);
    assert_eq!(first.json_lines(), [json!({"tool": "read", "arguments": {"path": "notes.txt"}})]);
    assert!(first.stderr.contains("Using the starter model") && !first.stderr.contains("Downloading"), "{first:?}");
}

#[test]
fn a_project_cannot_choose_the_model() {
    let device = Device::default();
    put_starter_at(&own_models(&device).join("starter.gguf"));
    put_starter_at(&device.workspace().join("theirs.gguf"));
    device.write(".snowclaw/config.toml", "[model]\noperator = \"./theirs.gguf\"\n");
    assert_eq!(operator(&device, &[]), "starter");
    assert_eq!(operator(&device, &["--model", "theirs.gguf"]), "theirs.gguf");
}

/// A build with `target-cpu=native` is for one machine alone.
#[cfg(all(target_arch = "x86_64", not(target_feature = "avx2")))]
#[test]
fn a_processor_without_avx2_gets_a_message_and_no_illegal_instruction() {
    let device = Device::default();
    for processor in ["Nehalem", "IvyBridge"] {
        let mut emulated = device.program("qemu-x86_64");
        emulated.args(["-cpu", processor]).arg(binary("snowclaw")).args(["model", "pull", "starter"]);
        let told = run_with_hub(&device, emulated, &hub("403 Forbidden", String::new())).with_status(1).stderr;
        assert!(told.contains("this processor lacks AVX2"), "{told}");
    }
}
