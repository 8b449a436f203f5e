//! `kill -9` and a full disk, at each step that the real binary takes on its files.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use rusqlite::Connection;
use snowclaw_tests::Run;

use super::{Owner, files, raw_key, witnessed};

const BEFORE: &str = "ok: kept, 0 people, 1 changes, 1 indexed";
const AFTER: &str = "ok: kept, 2 people, 2 changes, 3 indexed";

/// A vault with one record, and a home that can be put back as it was.
struct Scene {
    owner: Owner,
    staged: String,
    saved: Vec<(PathBuf, Vec<u8>)>,
}

impl Scene {
    fn new() -> Self {
        let owner = Owner::new();
        owner.run(&["add", "journal", "kept"]).with_status(0);
        owner.device.write("people.csv", "name\nHana\nKen\n");
        owner.run(&["import", "people", "people.csv"]).with_status(0);
        Self { staged: owner.pending().remove(0), saved: files(&owner.device.home()), owner }
    }

    fn apply(&self) -> Command {
        self.owner.command(&["apply", &self.staged, "--yes"], &[&self.owner.passphrase])
    }

    fn rekey(&self, new: &str) -> Command {
        self.owner.command(&["rekey", "--new-passphrase-fd", "0"], &[&self.owner.passphrase, new])
    }

    fn run(&self, command: Command, setting: &str, value: &str) -> Run {
        files(&self.owner.device.home()).into_iter().for_each(|(path, _)| fs::remove_file(path).unwrap());
        for (path, bytes) in &self.saved {
            fs::write(path, bytes).unwrap();
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
        }
        witnessed(command, setting, value)
    }

    /// The steps of a run with no fault. The first has the number 1.
    fn steps(&self, command: Command) -> Vec<String> {
        let log = self.owner.device.root().join("steps");
        self.run(command, "STEPS", log.to_str().unwrap()).with_status(0);
        fs::read_to_string(log).unwrap().lines().map(String::from).collect()
    }

    /// What the next program to open the vault finds.
    fn state(&self, passphrase: &str) -> Option<String> {
        let sql = "SELECT format('%s: %s, %d people, %d changes, %d indexed',
            (SELECT group_concat(integrity_check) FROM pragma_integrity_check), (SELECT body FROM journal),
            (SELECT count(*) FROM people), (SELECT count(*) FROM _changes),
            (SELECT count(*) FROM _search('kept OR hana OR ken')))";
        read(self.owner.file(), passphrase, sql)
    }

    fn is_pending(&self) -> bool {
        let home = self.owner.device.home();
        let key = format!("x'{}'", fs::read_to_string(home.join("store.key")).unwrap().trim());
        read(home.join("store/staged.db"), &key, "SELECT concat(count(*)) FROM staged").unwrap() == "1"
    }
}

fn read(path: PathBuf, key: &str, sql: &str) -> Option<String> {
    let connection = Connection::open(path).unwrap();
    connection.pragma_update(None, "key", key).unwrap();
    connection.execute_batch("PRAGMA cipher_log_level = NONE; PRAGMA synchronous = OFF").ok()?;
    connection.query_row(sql, [], |row| row.get(0)).ok()
}

/// Every step with `SNOWCLAW_EVERY_STEP` set. Otherwise, of a run of like steps, its ends and every seventh.
fn chosen(steps: &[String]) -> Vec<usize> {
    let is_inner = |number: usize| number > 1 && steps.get(number) == steps.get(number - 2);
    let every = std::env::var_os("SNOWCLAW_EVERY_STEP").is_some();
    (1..=steps.len())
        .filter(|&number| every || number % 7 == 0 || !is_inner(number) || steps[number - 1] != steps[number - 2])
        .collect()
}

fn apply_survives(fault: &str) {
    let scene = Scene::new();
    let (steps, mut applied) = (scene.steps(scene.apply()), Vec::new());
    for number in chosen(&steps) {
        let run = scene.run(scene.apply(), fault, &number.to_string());
        let (state, place) = (scene.state(&scene.owner.passphrase), format!("{} {run:?}", steps[number - 1]));
        applied.push(state.as_deref() == Some(AFTER));
        assert!(state.as_deref() == Some(AFTER) || state.as_deref() == Some(BEFORE) && scene.is_pending(), "{place}");
        match fault {
            "KILL" => assert!(run.stderr.contains("SIGKILL"), "{place}"),
            _ => assert_eq!(run.status == 0, state.as_deref() == Some(AFTER), "{place}"),
        }
    }
    assert!(applied.is_sorted() && applied.contains(&false) && applied.contains(&true), "{applied:?}");

    // The command itself recovers too, from the middle of writing the vault.
    scene.run(scene.apply(), fault, &last_write_to_the_vault(&steps).to_string()).with_status(1);
    scene.owner.run(&["apply", &scene.staged, "--yes"]).with_status(0);
    assert_eq!((scene.state(&scene.owner.passphrase).as_deref(), scene.is_pending()), (Some(AFTER), false));
}

fn rekey_survives(fault: &str) {
    let (scene, new) = (Scene::new(), raw_key());
    let steps = scene.steps(scene.rekey(&new));
    for number in chosen(&steps) {
        let run = scene.run(scene.rekey(&new), fault, &number.to_string());
        let (states, place) = ([scene.state(&scene.owner.passphrase), scene.state(&new)], &steps[number - 1]);
        // The last step syncs the folder, after the swap.
        let expected = if number == steps.len() { [None, Some(BEFORE)] } else { [Some(BEFORE), None] };
        assert_eq!(states.each_ref().map(Option::as_deref), expected, "{place} {run:?}");
        assert_eq!(run.status == 0, fault == "FULL" && number == steps.len(), "{place} {run:?}");
    }

    scene.run(scene.rekey(&new), fault, &(steps.len() / 2).to_string()).with_status(1);
    assert_eq!(scene.owner.rows("SELECT body FROM journal"), ["kept"]);
    assert_eq!(files(&scene.owner.device.home()).len(), scene.saved.len(), "a draft is left");
}

fn last_write_to_the_vault(steps: &[String]) -> usize {
    1 + steps.iter().rposition(|step| step.starts_with("write ") && step.ends_with("/vault.db")).unwrap()
}

#[test]
fn an_apply_that_is_killed_is_whole_or_still_pending() {
    apply_survives("KILL");
}

#[test]
fn an_apply_on_a_full_disk_is_whole_or_still_pending_and_says_which() {
    apply_survives("FULL");
}

#[test]
fn a_rekey_that_is_killed_leaves_every_record_under_one_of_the_two_passphrases() {
    rekey_survives("KILL");
}

#[test]
fn a_rekey_on_a_full_disk_leaves_every_record_under_the_passphrase_that_its_status_says() {
    rekey_survives("FULL");
}

#[test]
fn control_without_its_journal_the_same_kill_leaves_a_vault_that_is_neither() {
    let scene = Scene::new();
    let step = last_write_to_the_vault(&scene.steps(scene.apply())) - 2;
    scene.run(scene.apply(), "KILL", &step.to_string()).with_status(1);
    fs::remove_file(scene.owner.file().with_file_name("vault.db-journal")).unwrap();
    let state = scene.state(&scene.owner.passphrase);
    assert!(![Some(BEFORE), Some(AFTER)].contains(&state.as_deref()), "{state:?}");
}
