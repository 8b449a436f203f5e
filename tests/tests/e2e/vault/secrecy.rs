//! Who can get at the vault's text and its passphrase.

use std::fs;
use std::process::Command;

use snowclaw_tests::Device;

use super::{Owner, files, finish, random_hex, raw_key, witnessed};
use crate::intruder::{When, in_role};

/// In lower case and with no ending to stem, so that the full-text index would hold it as it is.
const MARKER: &str = "okonkwozato";

/// Sorts far more than SQLite's cache holds.
const BIG_SORT: &str = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
    SELECT count(*) FROM (SELECT DISTINCT i || body || hex(zeroblob(1000)) FROM n, journal ORDER BY 1)";

fn holds(bytes: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(bytes).contains(text)
}

/// All that the commands write to any file, however briefly it exists.
fn written(device: &Device, commands: impl IntoIterator<Item = Command>) -> Vec<u8> {
    let copy = device.root().join("written");
    fs::write(&copy, "").unwrap();
    for command in commands {
        witnessed(command, "BYTES", &copy).with_status(0);
    }
    fs::read(copy).unwrap()
}

#[test]
fn no_command_writes_a_record_or_the_passphrase_in_plain_text_to_any_file_journal_or_temporary_file() {
    let owner = Owner::new();
    let guard = "SELECT require(1, '');";
    owner.device.write("people.csv", format!("name\n{MARKER}\n"));
    owner.device.write("note.sql", format!("{guard} UPDATE people SET notes = '{MARKER}' WHERE ({BIG_SORT});"));
    let commands: [&[&str]; 11] = [
        &["add", "journal", MARKER],
        &["import", "people", "people.csv"],
        &["import", "people", "people.csv", "--yes"],
        &["validate", "note.sql"],
        &["apply", "note.sql", "--yes"],
        &["revert", "--yes"],
        &["query", BIG_SORT],
        &["hide-people"],
        &["backup", "backup.db"],
        &["restore", "backup.db", "--yes"],
        &["rekey", "--new-passphrase-fd", "0"],
    ];
    let new = raw_key();
    let bytes = written(&owner.device, commands.map(|it| owner.command(it, &[&owner.passphrase, &new])));

    assert!(bytes.len() > 3 * fs::read(owner.file()).unwrap().len(), "the witness saw too little");
    let at_rest = files(&owner.device.home()).into_iter().flat_map(|(_, bytes)| bytes).collect();
    for bytes in [bytes, at_rest] {
        assert!([MARKER, "SQLite format", &owner.passphrase, &new].iter().all(|text| !holds(&bytes, text)));
    }
}

#[test]
fn control_plain_sqlite_under_the_same_watch_shows_the_record_in_its_file_its_journal_and_a_temporary_file() {
    let device = Device::default();
    let insert = format!("CREATE TABLE journal (body); INSERT INTO journal VALUES ('{MARKER}')");
    // Only the journal has the text in the last of these, and only a temporary file in the one before.
    for sql in [&insert, BIG_SORT, "PRAGMA secure_delete = ON; DELETE FROM journal WHERE body <> ''"] {
        let mut python = device.program("python3");
        python.args(["-c", "import sqlite3, sys; sqlite3.connect('plain.db').executescript(sys.argv[1])", sql]);
        assert!(holds(&written(&device, [python]), MARKER), "{sql}");
    }
}

/// What the witness says of a passphrase in the owner's memory, during `vault add`.
fn memory() -> String {
    let owner = Owner::with(random_hex(24));
    // The allocator writes over the start of what is freed, wiped or not.
    let raised: String = owner.passphrase.bytes().skip(24).map(|byte| char::from(byte + 1)).collect();
    witnessed(owner.command(&["add", "journal", "x"], &[&owner.passphrase]), "SEEK", raised).with_status(0).stderr
}

#[test]
fn once_the_vault_is_unlocked_the_passphrase_is_nowhere_in_memory() {
    let said = memory();
    assert!(said.contains("not in memory at the first write"), "{said}");
}

#[test]
fn control_while_the_vault_is_being_unlocked_the_same_search_finds_the_passphrase() {
    let said = memory();
    assert!(said.contains("found in memory at the first read"), "{said}");
}

#[test]
fn no_argument_and_no_variable_gives_the_passphrase() {
    let owner = Owner::new();
    owner.device.run(&["vault", "history", "--passphrase", &owner.passphrase]).with_status(2);
    let mut command = owner.device.command(&["vault", "history"]);
    command.envs(["SNOWCLAW_PASSPHRASE", "SNOWCLAW_VAULT_PASSPHRASE"].map(|name| (name, &owner.passphrase)));
    assert!(finish(command).with_status(3).stderr.contains("--passphrase-fd"));
}

#[test]
fn the_key_that_the_operator_holds_does_not_open_the_vault() {
    let owner = Owner::new();
    let key = format!("x'{}'", fs::read_to_string(owner.device.home().join("store.key")).unwrap().trim());
    assert!(finish(owner.command(&["history"], &[&key])).with_status(1).stderr.contains("wrong passphrase"));
    // Under that key, the queue does open, and is then found to be no vault.
    fs::copy(owner.device.home().join("store/staged.db"), owner.file()).unwrap();
    assert!(finish(owner.command(&["history"], &[&key])).with_status(1).stderr.contains("holds no vault"));
}

/// How many of three ways to the vault's files work from inside the operator's process.
fn operator_reaches(when: When) -> usize {
    let owner = Owner::new();
    let tries = ["read", "write", "link"].map(|verb| format!("{verb} {}", owner.file().display()));
    in_role(owner.device.command(&[]), "operator", when, &tries).len()
}

#[test]
fn code_that_took_the_operator_over_cannot_open_the_vault() {
    assert_eq!(operator_reaches(When::Confined), 0);
}

#[test]
fn control_before_the_operator_confines_itself_the_same_code_opens_the_vault() {
    assert_eq!(operator_reaches(When::BeforeConfinement), 3);
}
