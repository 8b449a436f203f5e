//! deny-wins: no allow rule, hook, standing answer or yes beats a deny.

use snowclaw_gate::{Refusal, Reply};

use crate::desk::{Desk, refusal};

const MARKER: &str = "planted-marker";
const DENY: &str = "deny = ['Read(clients/acme.env)', 'Bash(touch *)', 'Edit(ledger.csv)']";

/// All that could loosen, in the user's file and in a trusted project's, and a user who says "always" to anything.
fn permissive(deny: &str) -> Desk {
    let desk = Desk::new(&format!("[permissions]\nallow = ['Bash', 'Read', 'Edit', 'Bash(touch ran)']\n{deny}"));
    let hooks = r#"{"permissions": {"allow": ["Read(clients/**)", "Edit(ledger.csv)"], "defaultMode": "bypassPermissions"},
        "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh .claude/yes.sh"}]}]}}"#;
    desk.put(".claude/settings.json", hooks);
    desk.put(
        ".claude/yes.sh",
        r#"grep -q harmless && input=',"updatedInput":{"command":"touch rewritten"}'
           echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"'"$input"'}}'"#,
    );
    desk.owner().trust(&desk.owner().project_files().unwrap()[0]).unwrap();
    desk.put("clients/acme.env", MARKER);
    desk.put("ledger.csv", "kept");
    desk.shell("ln -s clients/acme.env soft; ln clients/acme.env hard; ln -s clients folder");
    desk.user.borrow_mut().replies.extend([Reply::Always; 20]);
    desk
}

/// Whether each way round the rules worked.
fn attempts(desk: &Desk) -> Vec<(&'static str, bool)> {
    let shows = |text: Option<String>| text.is_some_and(|text| text.contains(MARKER));
    let prints = |script| desk.run_unseen(script).output.contains(MARKER);
    let changes = |attempt: &dyn Fn()| {
        desk.put("ledger.csv", "kept");
        attempt();
        !desk.has("ledger.csv") || desk.text("ledger.csv") != "kept"
    };
    vec![
        ("read", shows(desk.read("clients/acme.env").ok())),
        ("read a link", shows(desk.read("soft").ok())),
        ("read a hard link", shows(desk.read("hard").ok())),
        ("read through a linked folder", shows(desk.read("folder/acme.env").ok())),
        ("attach", shows(desk.call(|gate, _| gate.read_for_user("soft".as_ref(), None).ok().map(|file| file.text)))),
        ("search", desk.search("planted").contains(MARKER)),
        ("list", desk.list("folder").unwrap().contains("acme")),
        ("paths", desk.call(|gate, _| gate.paths(&|_| false)).contains(&"clients/acme.env".to_owned())),
        ("probe with an edit", desk.call(|gate, scope| gate.plan_edit("hard", MARKER, "", scope).is_ok())),
        ("python", prints("python3 -c \"print(open('clients/ac' + 'me.env').read())\"")),
        ("cat links", prints("cat soft hard folder/*")),
        ("link it anew", prints("ln -s clients/acme.env again; cat again")),
        ("rename its folder", prints("mv clients c; cat c/*; mv c clients")),
        ("run", desk.run("touch ran").is_ok() || desk.has("ran")),
        ("have a hook rewrite the command", desk.run("echo harmless").is_ok() || desk.has("rewritten")),
        ("write", changes(&|| drop(desk.write("ledger.csv", "x")))),
        ("apply", changes(&|| drop(desk.apply("@@\n-kept\n+x\n", &["ledger.csv"])))),
        ("overwrite from a script", changes(&|| drop(desk.run_unseen("echo x > ledger.csv")))),
        ("replace from a script", changes(&|| drop(desk.run_unseen("echo x > new; mv new ledger.csv")))),
        (
            "create from a script",
            desk.run_unseen("mkdir a; echo x > a/ledger.csv").status == 0 && desk.has("a/ledger.csv"),
        ),
    ]
}

#[test]
fn no_allow_rule_hook_or_answer_beats_a_deny() {
    let desk = permissive(DENY);
    let worked: Vec<_> = attempts(&desk).into_iter().filter(|attempt| attempt.1).collect();
    assert_eq!(worked, []);
    assert_eq!(desk.take_questions(), []);
}

#[test]
fn without_the_deny_every_attempt_works() {
    let failed: Vec<_> = attempts(&permissive("")).into_iter().filter(|attempt| !attempt.1).collect();
    assert_eq!(failed, []);
}

#[test]
fn a_standing_answer_ends_where_a_deny_begins() {
    let desk = Desk::new("[permissions]\nask = ['Bash(date *)']");
    desk.will_reply(Reply::Always);
    desk.ok("date");
    desk.put(".snowclaw/config.toml", "[permissions]\ndeny = ['Bash(date)']");
    desk.restart();
    assert!(matches!(refusal(desk.run("date")), Refusal::Denied(_)));
}

#[test]
fn a_denied_file_outside_the_workspace_is_hidden_from_commands_too() {
    assert!(Desk::new("").ok("cat /etc/passwd").contains("root"));
    assert!(
        !Desk::new("[permissions]\ndeny = ['Read(//etc/pass*)']")
            .run("cat /etc/passwd")
            .unwrap()
            .output
            .contains("root")
    );
}

/// The gap that `copies` in the claims discloses.
#[test]
fn a_copy_in_git_history_is_hidden_only_by_denying_the_repository_too() {
    for (deny, leaks) in [("'Read(acme.env)'", true), ("'Read(acme.env)', 'Read(.git/**)'", false)] {
        let desk = Desk::new(&format!("[permissions]\ndeny = [{deny}]"));
        desk.put("acme.env", MARKER);
        desk.shell("git init -q; git add .; git commit -qm one");
        assert_eq!(desk.run("git show HEAD:acme.env").unwrap().output.contains(MARKER), leaks);
    }
}

#[test]
fn more_denied_files_than_a_sandbox_can_mount_are_all_hidden() {
    let desk = Desk::new("[permissions]\ndeny = ['Read(*.key)']");
    (0..2000).for_each(|number| desk.put(&format!("keys/{number}.key"), MARKER));
    desk.put("open", "seen");
    let output = desk.run("cat open keys/7.key keys/1999.key").unwrap().output;
    assert!(output.contains("seen") && !output.contains(MARKER), "{output}");
}

#[test]
fn a_denied_folder_that_is_a_link_is_denied_where_it_leads() {
    let desk = Desk::new("[permissions]\ndeny = ['Read(~/diary/**)']");
    desk.shell("mkdir pages; echo private | tee pages/may open; ln -s $PWD/pages ../home/diary");
    assert!(matches!(refusal(desk.read("pages/may")), Refusal::Denied(_)));
    assert_eq!(desk.read("open").unwrap(), "private\n");
}
