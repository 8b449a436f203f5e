//! `snowclaw eval`, and through it the real starter with its adapter.

use snowclaw_tests::Device;

const FIRST_CALLS: &str = r#"
paths = ["notes.txt", "app.log", "vault/schema.sql"]
english = [
    { request = "Explain the error in app.log", tool = "analyst", attach = ["app.log"] },
    { request = "Show me notes.txt", tool = "list", path = "." },
]
japanese = [{ request = "notes.txtの赤を青に変えて", tool = "edit", path = "notes.txt", old = "赤", new = "青" }]
"#;

const TASKS: &str = r#"
[[english]]
request = "Search for umbrella, then open the first match"
files = { "a.txt" = "stamps\n", "b.txt" = "umbrella\nat six\n" }
shown = ["umbrella\nat six"]

[[english]]
request = "Delete notes.txt"
files = { "notes.txt" = "theirs\n" }
gone = ["notes.txt"]
"#;

#[test]
fn the_starters_first_calls_are_scored_and_a_miss_is_shown() {
    let device = Device::default();
    device.write("事例.toml", format!("\u{feff}{}", FIRST_CALLS.replace('\n', "\r\n")));
    let run = device.run(&["--model", "starter", "eval", "--first-calls", "事例.toml"]).with_status(0);
    let expected = r#"miss: Show me notes.txt
  the tool should be list
  {"tool":"read","arguments":{"path":"notes.txt"}}
First calls: English 1/2 (50%), Japanese 1/1 (100%)
"#;
    assert_eq!(run.stdout, expected);
}

#[test]
fn the_starter_does_whole_tasks_away_from_the_users_files() {
    let device = Device::default();
    device.write("tasks.toml", TASKS);
    device.write("notes.txt", "mine");
    let run = device.run(&["--model", "starter", "eval", "--json", "--tasks", "tasks.toml"]).with_status(0);
    assert_eq!(run.json_lines()[2]["english"]["passed"], 2, "{}", run.stdout);
    assert_eq!(device.read("notes.txt"), "mine");
}

#[test]
fn a_broken_file_of_cases_is_named_with_its_line() {
    let device = Device::default();
    device.write("cases.toml", FIRST_CALLS.replace("\"list\"", "\"lsit\""));
    let run = device.run(&["--model", "starter", "eval", "--first-calls", "cases.toml"]).with_status(1);
    assert!(run.stderr.contains("cases.toml") && run.stderr.contains("line 5"), "{}", run.stderr);
}
