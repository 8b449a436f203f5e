//! `snowclaw solo`, and `snowclaw setup`, after which it starts by itself.

use std::fs;
use std::path::Path;

use rustix::fs::{Mode, OFlags, open};
use rustix::termios::{LocalModes, tcgetattr};
use snowclaw_tests::{Device, Provider, Run, Solo, Terminal, eventually, secret};

use super::rig::{ANSWER, network};

fn ask(device: &Device) -> Run {
    let asked = device.run(&["ask", "--route", "cloud", "--yes", "--json", "Why is the server down?"]).with_status(0);
    assert_eq!((&asked.json_lines()[0]["route"], &asked.json_lines()[0]["answer"]), (&"cloud".into(), &ANSWER.into()));
    asked
}

fn set_up(device: &Device, provider: &Provider, key: &str) {
    let url = provider.url("anthropic");
    let mut setup = device.command(&["setup", "--provider", "anthropic", "--url", &url, "--provider-model", "m"]);
    Run::from(setup.env("SNOWCLAW_PROVIDER_KEY", key).output().unwrap()).with_status(0);
}

/// Whether any file below `path` holds `text`.
fn holds(path: &Path, text: &str) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), text)),
        Err(_) => memchr::memmem::find(&fs::read(path).unwrap(), text.as_bytes()).is_some(),
    }
}

#[test]
fn solo_answers_until_it_is_stopped_says_what_it_does_not_hide_and_keeps_its_tokens() {
    let (device, provider) = (Device::default(), Provider::saying(ANSWER));
    let solo = Solo::start(&device, &provider);
    assert!(solo.stderr().contains("but not who is asking"));
    ask(&device);
    assert_eq!(provider.received()[0].fields["authorization"], format!("Bearer {}", solo.key));
    assert!(!holds(device.root(), &solo.key) && holds(device.root(), solo.ready["account"].as_str().unwrap()));
    let second =
        device.run(&["solo", "--provider", "openai", "--url", &provider.url("openai"), "--provider-model", "m"]);
    assert!(second.with_status(1).stderr.contains("already running"));

    assert!(solo.stop().success());
    let _again = Solo::start(&device, &provider);
    assert_eq!(device.run(&["wallet", "--json"]).json_lines()[0]["tokens_left"], 31);
    ask(&device);
}

#[test]
fn the_services_do_not_outlive_a_killed_launcher() {
    let (device, provider) = (Device::default(), Provider::saying(ANSWER));
    let solo = Solo::start(&device, &provider);
    let tasks = fs::read_dir(format!("/proc/{}/task", solo.daemon.0.id())).unwrap().flatten();
    let children: String = tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    // A process that has ended has no arguments, even before it is reaped.
    let is_running = |id: &str| fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|arguments| !arguments.is_empty());
    assert!(children.split_whitespace().any(is_running));
    drop(solo);
    eventually(|| (!children.split_whitespace().any(is_running)).then_some(())).unwrap();
}

#[test]
fn a_provider_that_cannot_work_is_refused_before_anything_starts() {
    let device = Device::default();
    for (arguments, status, expected) in [
        (
            &["solo", "--provider", "openai", "--url", "https://provider.invalid", "--provider-model", "m"][..],
            1,
            "needs an API key",
        ),
        (&["solo", "--provider", "openai", "--url", "http://provider.invalid", "--provider-model", "m"], 2, "https://"),
        (&["setup"], 3, "give --provider and --provider-model"),
        (&["wallet"], 1, "run `snowclaw setup`"),
    ] {
        let said = device.run(arguments).with_status(status).stderr;
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn setup_leaves_a_configuration_to_edit_and_keeps_one_that_is_there() {
    let (device, provider) = (Device::default(), Provider::saying(ANSWER));
    let file = device.home().join("config.toml");
    set_up(&device, &provider, &secret());
    let edited = fs::read_to_string(&file).unwrap().replace("# default", "default");
    device.configure(&edited);
    set_up(&device, &provider, &secret());
    assert_eq!(fs::read_to_string(&file).unwrap(), edited);
    assert!(device.run(&["--model", "starter", "ask", "--yes", "Why?"]).stdout.contains(ANSWER));
}

#[test]
fn after_setup_solo_mode_starts_by_itself_with_a_key_that_is_not_plain_on_disk() {
    let (device, provider, key) = (Device::default(), Provider::saying(ANSWER), secret());
    let terminal = Terminal::start(&device, &["setup"]);
    for (index, answer) in ["claude", "Ａnthropic", &provider.url("anthropic"), "m"].into_iter().enumerate() {
        let asked =
            |screen: &str| ["Which provider", "base URL", "model's name"].map(|start| screen.matches(start).count());
        terminal.wait_until("the next question", |screen| asked(screen).iter().sum::<usize>() > index);
        terminal.enter(answer);
    }
    terminal.wait_for("API key");
    let tty =
        open(terminal.tmux(&["display", "-p", "#{pane_tty}"]).trim(), OFlags::RDONLY | OFlags::NOCTTY, Mode::empty())
            .unwrap();
    eventually(|| (!tcgetattr(&tty).unwrap().local_modes.contains(LocalModes::ECHO)).then_some(())).unwrap();
    terminal.enter(&key);
    assert!(!terminal.wait_for("[status 0]").contains(&key));
    drop(terminal);
    assert!(provider.received().is_empty() && !holds(&device.home(), &key));

    super::rig::race(2, |_| ask(&device));
    assert!(provider.received().iter().all(|request| request.fields["x-api-key"] == key));
}

#[test]
fn a_running_solo_and_then_a_joined_network_take_the_place_of_the_saved_provider() {
    let (device, saved, running) = (Device::default(), Provider::saying(ANSWER), Provider::saying(ANSWER));
    set_up(&device, &saved, &secret());
    let solo = Solo::start(&device, &running);
    ask(&device);
    solo.stop();
    ask(&device);
    let (joined, network) = network();
    assert!(network.join(&device).stderr.contains("key is erased"));
    ask(&device);
    assert_eq!([&running, &saved, &joined].map(|provider| provider.received().len()), [1, 1, 1]);
    assert!(Solo::start(&device, &running).stderr().contains("takes the place of the network Test"));
}

#[test]
fn a_provider_that_the_first_release_saved_is_still_used() {
    let (device, provider, key) = (Device::default(), Provider::saying(ANSWER), secret());
    let store_key = hex::encode(rand::random::<[u8; 32]>());
    fs::write(device.home().join("store.key"), &store_key).unwrap();
    fs::create_dir(device.home().join("solo")).unwrap();
    let url = provider.url("ollama");
    let saved = format!(
        r#"PRAGMA key = "x'{store_key}'"; PRAGMA user_version = 1;
           CREATE TABLE provider (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL) STRICT;
           INSERT INTO provider VALUES (1, '{{"config":{{"kind":"ollama","url":"{url}","model":"m"}},"key":"{key}"}}');"#
    );
    rusqlite::Connection::open(device.home().join("solo/provider.db")).unwrap().execute_batch(&saved).unwrap();
    ask(&device);
    assert_eq!(provider.received()[0].fields["authorization"], format!("Bearer {key}"));
}
