//! `snowclaw board` and `snowclaw work`.

use std::process::Stdio;

use snowclaw_tests::Device;

/// Starts all the commands before it waits for any, and returns their statuses.
fn at_once(device: &Device, commands: impl Iterator<Item = String>) -> Vec<i32> {
    let start = |line: String| {
        let mut command = device.command(&line.split(' ').collect::<Vec<_>>());
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let children: Vec<_> = commands.map(start).collect();
    children.into_iter().map(|mut child| child.wait().unwrap().code().unwrap()).collect()
}

#[test]
fn thirty_processes_posting_at_once_lose_nothing() {
    let device = Device::default();
    device.run(&["board", "post", "--from", "ann", "--to", "bo", "First."]).with_status(0);
    let mut commands: Vec<String> =
        (0..30).map(|n| format!("board post --from agent-{n} --to everyone body-{n}")).collect();
    // Marking replaces the file, under the feet of those who append to it.
    commands.insert(15, "board handled 1".into());
    assert_eq!(at_once(&device, commands.into_iter()), [0; 31]);

    let entries = device.run(&["board", "show", "--json"]).with_status(0).json_lines();
    assert_eq!((entries.len(), &entries[0]["handled"]), (31, &true.into()));
    for n in 0..30 {
        assert!(
            entries.iter().any(|entry| entry["from"] == format!("agent-{n}") && entry["body"] == format!("body-{n}"))
        );
    }
}

#[test]
fn of_many_who_claim_one_file_one_gets_it() {
    let device = Device::default();
    let mut statuses = at_once(&device, (0..8).map(|n| format!("work claim --as agent-{n} src/lib.rs")));
    let winner = statuses.iter().position(|status| *status == 0).unwrap();
    statuses.remove(winner);
    assert_eq!(statuses, [3; 7]);
    device.run(&["work", "release", "--as", &format!("agent-{winner}")]).with_status(0);
    device.run(&["work", "claim", "--as", "late", "src"]).with_status(0);
}

#[test]
fn bad_input_is_named_and_loses_nothing() {
    let device = Device::default();
    device.run(&["board", "post", "--from", "a → b", "--to", "c", "x"]).with_status(2);
    device.run(&["board", "post", "--from", "a", "--to", "c", " "]).with_status(2);
    device.run_with_input(&["board", "post", "--from", "a", "--to", "c", "-"], &[b'x'; 70_000]).with_status(1);
    assert!(!device.workspace().join("BOARD.md").exists());

    device.write("BOARD.md", b"# Board\n\x8c\x66\x8e\xa6\x94\xc2\n");
    let run = device.run(&["board", "post", "--from", "a", "--to", "c", "x"]).with_status(1);
    assert!(run.stderr.contains("BOARD.md:2: this is not UTF-8"), "{}", run.stderr);
    device.write("CURRENT_WORK.md", "# Work\n- ann is on the parser\n");
    assert!(device.run(&["work", "show"]).with_status(0).stderr.contains("CURRENT_WORK.md:2: this blocks no one"));
}
