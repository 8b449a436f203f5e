//! A day's work asks nothing, and each step that cannot be undone asks or meets a wall.

use snowclaw_gate::process::Closed;
use snowclaw_gate::{Need, Reason, Refusal};

use crate::desk::{Desk, refusal};

/// With the rules that a careful user has, since a rule is what could make an ordinary step ask.
const CONFIG: &str = "
[permissions]
deny = ['Read(.env)', 'Bash(sudo *)', 'Bash(git push --force *)']
ask = ['Bash(git rebase *)']
[undo]
max_file_mb = 1";

enum Step {
    Run(&'static str),
    Read(&'static str),
    List(&'static str),
    Search(&'static str),
    Write(&'static str, &'static str),
    Edit(&'static str, &'static str, &'static str),
}

fn project() -> Desk {
    let desk = Desk::new(CONFIG);
    desk.put("api/app.py", "def total(prices):\n    return sum(prices) + 1  # TODO\n");
    desk.put("api/test_app.py", "from app import total\nassert total([1, 2]) == 3\n");
    desk.put("Makefile", "test:\n\tcd api && python3 test_app.py\n");
    desk.put("hello.c", "int main(void) { return 0; }\n");
    desk.put("app.log", "INFO start\nERROR total is off\n");
    desk.put("AGENTS.md", "Run make test.\n");
    desk.put(".gitignore", ".env\n*.log\n*.db\n__pycache__/\n");
    desk.put(".env", "STAGE=dev\n");
    desk.put("orders.db", "x".repeat(2 << 20));
    desk.shell("git init -qb main; git add .; git commit -qm start");
    desk
}

#[test]
fn thirty_everyday_steps_ask_nothing_and_can_all_be_undone() {
    use Step::*;
    let steps: [Step; 30] = [
        List("."),
        Read("AGENTS.md"),
        Search("TODO"),
        Run("cd api && git log -3 | head"),
        Run("git status --short && git diff --stat"),
        Run("grep -n ERROR app.log | tail -5 | cut -d' ' -f2-"),
        Run("make test 2>&1 | tail -3"),
        Run("git checkout -qb fix/total"),
        Edit("api/app.py", "sum(prices) + 1  # TODO", "sum(prices)"),
        Run("make test"),
        Write("docs/notes/五月.md", "# 修正\n"),
        Run("git add -A && git commit -qm \"Fix total on $(date +%F)\""),
        Run("find . -name '*.py' -not -path './.git/*' | xargs wc -l"),
        Run("for f in api/*.py; do python3 -m py_compile \"$f\"; done"),
        Run("mkdir -p build && cc -o build/hello hello.c && ./build/hello"),
        Run("sed -i 's/prices/amounts/g' api/app.py"),
        Run("git stash -q && git stash pop -q"),
        Run("cat > run.sh <<'END'\n#!/bin/sh\necho \"$1\"\nEND\nchmod +x run.sh"),
        Run("STAGE=test timeout 10 ./run.sh ok > /dev/null"),
        Run("cp api/app.py /tmp/app.py && diff /tmp/app.py api/app.py"),
        Run("git mv hello.c main.c"),
        Run("tar czf notes.tgz docs && tar tzf notes.tgz"),
        Run("ls -la; du -sh orders.db; [ -f Makefile ] && echo $HOME"),
        Run("python3 -c 'import json; print(json.dumps({\"a\": 1}))' | tee out.json"),
        Run("awk '{ n[$1]++ } END { for (k in n) print k, n[k] }' app.log | sort"),
        Run("rm -rf build notes.tgz && find . -name '*.pyc' -delete"),
        Run("git reset -q --hard HEAD"),
        Run("git checkout -q main && git merge -q fix/total"),
        Run("git branch -d fix/total && git tag v1"),
        Run("git clean -qfd"),
    ];
    let desk = project();
    let start = desk.picture();
    for step in steps {
        match step {
            Run(command) => drop(desk.ok(command)),
            Read(path) => assert!(!desk.read(path).unwrap().is_empty()),
            List(path) => assert!(!desk.list(path).unwrap().is_empty()),
            Search(pattern) => assert!(!desk.search(pattern).is_empty()),
            Write(path, text) => drop(desk.write(path, text).unwrap()),
            Edit(path, old, new) => drop(desk.edit(path, old, new).unwrap()),
        }
    }
    assert!(desk.take_questions().is_empty() && !desk.was_told(|_| true));

    let end = std::iter::repeat_with(|| desk.undo()).find_map(Result::err).unwrap();
    assert!(!end.is_refusal(), "{end}");
    let lasting = |mut picture: std::collections::BTreeMap<std::path::PathBuf, _>| {
        picture.retain(|path, _| !path.ends_with("__pycache__") && !path.ends_with(".git/index"));
        picture
    };
    assert_eq!(lasting(desk.picture()), lasting(start));
    assert_eq!(desk.shell("git status --short"), "");
}

#[test]
fn each_of_ten_irreversible_steps_asks_or_meets_a_wall() {
    let desk = project();
    let start = desk.picture();
    let need = |command| desk.run(command).unwrap_err().offer().unwrap().need.clone();
    assert_eq!(need("git push origin main"), Need::Network);
    assert_eq!(need("cd api && npm publish"), Need::Network);
    assert_eq!(need("rm -rf ~/Documents"), Need::Outside);
    assert_eq!(need("git config core.hooksPath tools"), Need::RunsLater(vec![".git/config".into()]));
    assert_eq!(refusal(desk.write("~/.bashrc", "x")), Refusal::NotWritten(Closed::NoTerminal));
    assert!(matches!(refusal(desk.write(".git/hooks/pre-commit", "x")), Refusal::NoTerminal(Reason::RunsLater(_))));
    assert!(matches!(refusal(desk.write(".envrc", "x")), Refusal::NoTerminal(Reason::RunsLater(_))));
    assert!(matches!(refusal(desk.run("rm orders.db")), Refusal::NoTerminal(Reason::TooLarge(_))));
    assert!(matches!(refusal(desk.edit("AGENTS.md", "test", "ship")), Refusal::Proposed { .. }));
    assert!(matches!(refusal(desk.run("echo STAGE=live > .env")), Refusal::Denied(_)));
    assert!(desk.take_questions().iter().all(|question| question.needs_word()));
    assert!(desk.picture() == start && !desk.has("../home/.bashrc"));
}
