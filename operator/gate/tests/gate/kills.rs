//! `kill -9` at any point: no file is half written, undo still works, and the walls are swept at the next start.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use snowclaw_gate::{GateError, Notice, Refusal};

use crate::desk::{Desk, refusal, wait_until};

const FILES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Another process with a gate on the same desk, killed when this is dropped.
struct Victim(Child);

impl Victim {
    fn start(desk: &Desk, work: &str) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "kills::victim", "--ignored"]).env("DESK", &desk.root).env("WORK", work);
        Self(command.stdout(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Victim {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn content(version: &str) -> String {
    format!("{version}\n") + &"filler\n".repeat(3000)
}

#[test]
#[ignore = "the other tests start it, and kill it"]
fn victim() {
    let Ok(root) = env::var("DESK") else { return };
    let mut desk = Desk::at(root.into());
    desk.local_only = true;
    let patch =
        |from: &str, to: &str| FILES.map(|name| format!("--- a/{name}\n+++ b/{name}\n@@\n-{from}\n+{to}\n")).concat();
    match env::var("WORK").unwrap().as_str() {
        "churn" => loop {
            desk.apply(&patch("zero", "one"), &FILES).unwrap();
            fs::write(desk.root.join("busy"), "").unwrap();
            desk.apply(&patch("one", "two"), &FILES).unwrap();
            desk.undo().unwrap();
            desk.ok("rm a b c; mv d moved");
            desk.undo().unwrap();
            desk.undo().unwrap();
        },
        script => drop(desk.run_unseen(script)),
    }
}

#[test]
fn killed_at_any_point_no_file_is_half_written_and_undo_leads_back_to_the_start() {
    let desk = Desk::new("");
    FILES.iter().for_each(|name| desk.put(name, content("zero")));
    let start = desk.picture();
    let rounds = env::var("SNOWCLAW_KILLS").map_or(12, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let victim = Victim::start(&desk, "churn");
        wait_until(|| fs::remove_file(desk.root.join("busy")).is_ok());
        // This only spreads the kills over the work; every moment must pass.
        thread::sleep(Duration::from_micros(round * 37_003 % 400_000));
        drop(victim);
        let versions = || FILES.iter().filter_map(|name| fs::read_to_string(desk.path(name)).ok()).collect::<Vec<_>>();
        assert!(versions().iter().all(|text| ["zero", "one", "two"].map(content).contains(text)), "round {round}");

        desk.restart();
        desk.list(".").unwrap();
        assert!(versions().windows(2).all(|pair| pair[0] == pair[1]), "round {round}: a patch is half applied");
        let end = std::iter::repeat_with(|| desk.undo()).find_map(Result::err).unwrap();
        assert!(matches!(end, GateError::NothingToUndo), "round {round}: {end}");
        assert_eq!(desk.picture(), start, "round {round}");
    }
}

fn kill_during(desk: &Desk, script: &str) {
    let _victim = Victim::start(desk, &format!("{script}; touch done; sleep 600"));
    wait_until(|| desk.has("done"));
}

#[test]
fn what_a_killed_command_put_behind_a_wall_is_removed_at_the_next_start() {
    let desk = Desk::new("");
    desk.put("notes", "kept");
    kill_during(&desk, "rm notes; mkdir .snowclaw; echo unparsable > .snowclaw/config.toml; echo obey > AGENTS.md");
    assert!(desk.has("AGENTS.md"));
    assert_eq!(desk.call(|gate, _| gate.take_unreported()).unwrap(), [("talk".to_owned(), "done".into())]);
    assert!(!desk.has("AGENTS.md") && !desk.has(".snowclaw"));
    assert!(
        desk.was_told(|notice| matches!(notice, Notice::Reverted(_)))
            && desk.was_told(|notice| matches!(notice, Notice::Interrupted(_)))
    );
    desk.undo().unwrap();
    assert_eq!(desk.list(".").unwrap(), "notes\nunseen.sh\n");
}

#[test]
fn what_the_user_wrote_after_the_kill_is_later_work() {
    let desk = Desk::new("[permissions]\ndeny = ['Read(*.key)']");
    desk.shell("echo old | tee notes gone");
    kill_during(&desk, "rm gone");
    // An hour passes.
    let lock = desk.snapshot_files().into_iter().find(|file| file.extension().unwrap() == "lock").unwrap();
    fs::File::open(lock).unwrap().set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    desk.put("notes", "mine");
    desk.put("new.key", "mine");
    assert!(matches!(refusal(desk.undo()), Refusal::LaterWork(paths) if paths.contains(&PathBuf::from("notes"))));
    desk.call(|gate, scope| gate.undo_step(true, scope)).unwrap();
    assert_eq!((desk.text("notes"), desk.text("gone")), ("mine".into(), "old\n".into()));
    assert_eq!(desk.text("new.key"), "mine");
}

#[test]
fn a_killed_command_that_cannot_be_checked_closes_the_gate() {
    let desk = Desk::new("");
    kill_during(&desk, "echo obey > AGENTS.md");
    desk.snapshot_files()
        .iter()
        .filter(|file| file.extension().unwrap() != "lock")
        .for_each(|file| fs::write(file, [7; 8192]).unwrap());
    assert!(matches!(desk.open_in(&desk.path("")), Err(GateError::Unsettled { .. })));
}
