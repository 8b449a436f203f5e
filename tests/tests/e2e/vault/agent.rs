//! The vault and the agent: what is staged, what is answered, and what never opens.

use std::fs;

use serde_json::json;
use snowclaw_tests::{Provider, Script, Solo, Terminal, binary};

use super::{LOG_HANA, Owner, finish};
use crate::repl::{at_prompt, repl};

/// One call of the operator's, in the conversation `c`.
fn tool(owner: &Owner, name: &str, arguments: serde_json::Value) -> snowclaw_tests::Run {
    owner.device.run(&["--model", "starter", "--conversation", "c", "tool", name, &arguments.to_string()])
}

#[test]
fn log_that_i_met_hana_today_ends_as_a_reviewed_row() {
    let owner = Owner::new();
    owner.run(&["add", "person", "Hana", "notes=allergic to buckwheat"]).with_status(0);
    owner.run(&["hide-people"]).with_status(0);
    // It knows her only by whatever the question calls her.
    let provider = Provider::answering(|request| {
        let (_, rest) = request.question().split_once("Log that I met ").unwrap();
        Script::Says(format!("```sql\n{}```", LOG_HANA.replace("Hana", rest.split_once(" today").unwrap().0)))
    });
    let _solo = Solo::start(&owner.device, &provider);
    owner.device.configure("[routing]\ndefault = 'cloud'\nconfirm = 'influenced'\n");

    let turn = owner.device.run(&["--model", "starter", "exec", "Log that I met Hana today"]).with_status(0);
    let [id] = &owner.pending()[..] else { panic!("{turn:?}") };
    assert!(turn.stderr.contains(&format!("snowclaw vault apply {id}")), "{turn:?}");
    let sent = provider.everything();
    assert!(sent.contains("CREATE TABLE meetings") && !sent.contains("Hana") && !sent.contains("buckwheat"));
    assert!(owner.rows("SELECT * FROM meetings").is_empty());

    let terminal = Terminal::start(&owner.device, &["vault", "apply"]);
    terminal.wait_for("Vault passphrase:");
    terminal.enter(&owner.passphrase);
    assert!(terminal.wait_for("Apply this (meetings +1)?").contains("person_id = 1  [Hana]"));
    terminal.press("y");
    terminal.wait_for("[status 0]");
    assert_eq!(owner.rows("SELECT name FROM meetings JOIN people ON people.id = person_id"), ["Hana"]);
    assert!(owner.pending().is_empty());
}

#[test]
fn a_proposed_query_gives_rows_only_with_the_owners_yes_and_they_stay_on_the_device() {
    let owner = Owner::new();
    owner.run(&["add", "journal", "slept badly"]).with_status(0);
    let provider = Provider::saying("Rest.");
    let _solo = Solo::start(&owner.device, &provider);
    owner.device.configure("[routing]\ndefault = 'cloud'\nconfirm = 'influenced'\n");
    tool(&owner, "stage", json!({ "content": "SELECT body FROM journal" })).with_status(0);
    let id = owner.pending().remove(0);
    owner.run(&["apply", &id, "--yes"]).with_status(2);
    owner.run(&["answer", &id]).with_status(3);
    assert_eq!(owner.pending(), [id.as_str()]);
    owner.run(&["answer", &id, "--yes"]).with_status(0);

    let in_conversation =
        |arguments: &[&str]| owner.device.run(&[&["--model", "starter", "--conversation", "c"], arguments].concat());
    let ask = ["ask", "--route", "cloud", "--yes", "--json", "Reply with one word: why?"];
    assert_eq!(in_conversation(&ask).with_status(0).json_lines()[0]["route"], "cloud");
    assert!(in_conversation(&["exec", "List the files"]).stderr.contains("this conversation now stays on the device"));
    assert!(tool(&owner, "read", json!({ "path": "@2" })).with_status(0).stdout.contains("slept badly"));
    assert_eq!(in_conversation(&[&ask[..], &["@2"]].concat()).json_lines()[0]["route"], "local");
    assert_eq!(provider.received().len(), 1);
}

#[test]
fn no_tool_of_the_operators_reaches_the_vault() {
    let owner = Owner::new();
    let vault = owner.file().display().to_string();
    tool(&owner, "read", json!({ "path": vault })).with_status(3);
    tool(&owner, "write", json!({ "path": vault, "content": "" })).with_status(3);
    tool(&owner, "run", json!({ "command": "true" })).with_status(0);
    assert_ne!(tool(&owner, "run", json!({ "command": format!("cp {vault} copy.db") })).status, 0);
    assert!(!owner.device.workspace().join("copy.db").exists());
}

/// A command line that would write a record with no question asked.
fn scripted_entry(owner: &Owner) -> String {
    fs::write(owner.device.root().join("line"), &owner.passphrase).unwrap();
    format!("{} vault add journal opened --passphrase-fd 3 3<../line", binary("snowclaw").display())
}

#[test]
fn no_vault_command_starts_from_the_repl() {
    let owner = Owner::new();
    let terminal = repl(&owner.device, "c");
    terminal.enter(&format!("!{}", scripted_entry(&owner)));
    terminal.wait_for("[y/n]");
    terminal.type_text("y");
    terminal.wait_for("does not open from the REPL");
    at_prompt(&terminal, ">");
    assert!(owner.rows("SELECT * FROM journal").is_empty());
}

#[test]
fn control_the_same_command_starts_from_the_owners_own_shell() {
    let owner = Owner::new();
    let mut shell = owner.device.program("sh");
    shell.args(["-c", &scripted_entry(&owner)]);
    finish(shell).with_status(0);
    assert_eq!(owner.rows("SELECT body FROM journal"), ["opened"]);
}
