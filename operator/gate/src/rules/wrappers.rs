//! Programs that run other programs: `timeout 9 make` is also `make`, and `sh -c 'a; b'` is also `a` and `b`.

use super::shell::{Spelling, Word};

/// A name; its options that take a value; how many operands come before the command; whether it leaves the command's
/// effect as it is.
const WRAPPERS: [(&str, &[&str], usize, bool); 30] = [
    ("timeout", &["-s", "-k", "--signal", "--kill-after"], 1, true),
    ("time", &["-f", "-o", "--format", "--output"], 0, true),
    ("nice", &["-n", "--adjustment"], 0, true),
    ("nohup", &[], 0, true),
    ("stdbuf", &["-i", "-o", "-e"], 0, true),
    ("command", &[], 0, true),
    ("builtin", &[], 0, true),
    ("noglob", &[], 0, true),
    ("xargs", &["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s", "--max-args", "--max-procs"], 0, true),
    ("env", &["-u", "-C", "--unset", "--chdir"], 0, false),
    ("exec", &["-a"], 0, false),
    ("sudo", &["-u", "-g", "-C", "-D", "-h", "-p", "-R", "-T", "-U", "--user", "--group"], 0, false),
    ("doas", &["-u", "-C"], 0, false),
    ("setsid", &[], 0, false),
    ("ionice", &["-c", "-n", "--class", "--classdata"], 0, false),
    ("chrt", &[], 1, false),
    ("taskset", &[], 1, false),
    ("flock", &["-w", "-E", "--timeout"], 1, false),
    ("unshare", &[], 0, false),
    ("strace", &["-e", "-o", "-s", "-p"], 0, false),
    ("busybox", &[], 0, false),
    ("npx", &["-p", "--package"], 0, false),
    ("coproc", &[], 0, false),
    ("nocorrect", &[], 0, false),
    // After `time` or `coproc`, the grammar takes a compound command's keywords for words.
    ("{", &[], 0, false),
    ("!", &[], 0, false),
    ("if", &[], 0, false),
    ("then", &[], 0, false),
    ("while", &[], 0, false),
    ("do", &[], 0, false),
];

const SHELLS: [&str; 8] = ["sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "rbash"];
/// Those that take a value, as they are usually run together.
const SHELL_OPTIONS: [&str; 8] = ["-o", "+o", "-O", "+O", "-eo", "-euo", "-exo", "-euxo"];
const MAX_WRAPPERS: usize = 16;

/// What a command runs beside itself.
pub(super) enum Inner {
    Script(String),
    Command(Vec<Word>),
    Unknown,
}

/// Every spelling of a command, the words of what it runs in the end, and what that runs in turn.
pub(super) fn unwrap(mut words: Vec<Word>, mut equivalent: bool) -> (Vec<Spelling>, Vec<Word>, Vec<Inner>) {
    let mut spellings = Vec::new();
    for _ in 0..MAX_WRAPPERS {
        let Some(first) = words.first_mut() else { return (spellings, words, Vec::new()) };
        if first.text != "[" && first.text.contains(['*', '?', '[']) {
            first.unknown_from = Some(0);
        }
        let name = first.base_name().to_owned();
        spellings.push(spell(&words, equivalent));
        if words[0].text != name {
            let known = words[0].unknown_from.map(|_| 0);
            words[0] = Word { text: std::mem::take(&mut words[0].text), unknown_from: known };
            let short = Word { text: name.clone(), unknown_from: known };
            spellings.push(spell(&[&[short], &words[1..]].concat(), false));
            equivalent = false;
        }

        let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.0 == name);
        let only_looks = name == "command" && words.get(1).is_some_and(|word| word.text.eq_ignore_ascii_case("-v"));
        let inner = inner(&name, &words[1..]);
        let Some(&(_, valued, operands, harmless)) = wrapper.filter(|_| !only_looks && inner.is_empty()) else {
            if name == "git" {
                let start = after_options(&words, &["-C", "-c", "--git-dir", "--work-tree", "--namespace"]);
                words.drain(1..start);
                spellings.push(spell(&[&[Word { text: name, unknown_from: None }], &words[1..]].concat(), false));
            }
            return (spellings, words, inner);
        };
        let start = after_options(&words, valued);
        equivalent &= harmless && (name != "xargs" || start == 1);
        words.drain(..words.len().min(start + operands));
        let assignments = words.iter().take_while(|word| word.text.contains('=')).count();
        equivalent &= assignments == 0;
        words.drain(..assignments);
        if name == "xargs" && !words.is_empty() {
            words.push(Word { text: String::new(), unknown_from: Some(0) });
        }
    }
    (spellings, words, vec![Inner::Unknown])
}

fn inner(name: &str, arguments: &[Word]) -> Vec<Inner> {
    let script = |words: &[Word]| {
        let parts: Option<Vec<_>> = words.iter().map(Word::literal).collect();
        // What is known of it is still judged, so that a deny stays a deny.
        let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        [Inner::Script(text)].into_iter().chain(parts.is_none().then_some(Inner::Unknown)).collect()
    };
    let is_option = |word: &&Word| word.text.starts_with(['-', '+']);
    let flag = |letter: char, long: &str| {
        let short = |text: &str| text.starts_with('-') && !text.starts_with("--") && text.contains(letter);
        arguments.iter().position(|word| short(&word.text) || word.text.starts_with(long))
    };
    let operand_after = |position: usize| {
        let rest = &arguments[position..];
        rest.get(after_options(rest, &SHELL_OPTIONS)).map(std::slice::from_ref)
    };
    match name {
        "eval" => script(arguments),
        "trap" => arguments
            .iter()
            .find(|word| !is_option(word))
            .map_or_else(Vec::new, |word| script(std::slice::from_ref(word))),
        "watch" => {
            let words = [&[Word::default()], arguments].concat();
            script(&words[after_options(&words, &["-n", "--interval"])..])
        }
        "alias" | "hash" | "enable" if !arguments.is_empty() => vec![Inner::Unknown],
        "env"
            if arguments
                .iter()
                .take_while(is_option)
                .any(|word| word.text.contains('S') || word.text.starts_with("--split")) =>
        {
            vec![Inner::Unknown]
        }
        "su" | "script" => flag('c', "--command").and_then(operand_after).map_or_else(Vec::new, script),
        "flock" => arguments
            .iter()
            .take(2)
            .position(|word| word.text == "-c")
            .and_then(operand_after)
            .map_or_else(Vec::new, script),
        "find" => {
            let runs = |word: &Word| matches!(word.text.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir");
            let until_end =
                |part: &[Word]| part.iter().take_while(|word| word.text != ";" && word.text != "+").cloned().collect();
            arguments.split(runs).skip(1).map(|part| Inner::Command(until_end(part))).collect()
        }
        "source" | "." if arguments.first().is_some_and(is_stream) => vec![Inner::Unknown],
        _ if SHELLS.contains(&name) => match flag('c', "--command") {
            Some(position) => operand_after(position).map_or_else(|| vec![Inner::Unknown], script),
            None if arguments.iter().any(|word| word.text == "--version") => Vec::new(),
            // With no script named, it runs whatever comes in.
            None if flag('s', "--stdin").is_some() || script_operand(arguments).is_none_or(is_stream) => {
                vec![Inner::Unknown]
            }
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// A shell's first argument that is neither an option nor an option's value.
fn script_operand(arguments: &[Word]) -> Option<&Word> {
    let is_value = |index: usize| index.checked_sub(1).is_some_and(|at| SHELL_OPTIONS.contains(&&*arguments[at].text));
    arguments
        .iter()
        .enumerate()
        .find(|(index, word)| !word.text.starts_with(['-', '+']) && !is_value(*index))
        .map(|found| found.1)
}

fn is_stream(word: &Word) -> bool {
    word.literal().is_none_or(|name| name.starts_with("/dev/") || name.starts_with("/proc/"))
}

/// The position of the first word, after the first of all, that is neither an option nor an option's value.
fn after_options(words: &[Word], valued: &[&str]) -> usize {
    let mut position = 1;
    while let Some(word) =
        words.get(position).filter(|word| word.text.starts_with('-') || valued.contains(&word.text.as_str()))
    {
        position += 1 + usize::from(valued.contains(&word.text.as_str()));
    }
    position.min(words.len())
}

fn spell(words: &[Word], equivalent: bool) -> Spelling {
    let (mut text, mut known) = (String::new(), None);
    for word in words {
        if let Some(end) = word.unknown_from {
            known.get_or_insert_with(|| [&text, &word.text[..end]].concat());
        }
        text.extend([&word.text, " "]);
    }
    Spelling { text: text.trim_end().into(), known, equivalent }
}
