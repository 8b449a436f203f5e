//! The agent's three questions: a cloud send, an adoption, and a call that the gate will not just run.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use snowclaw_agent::{Draft, SendChoice};
use snowclaw_engine::Handle;
use snowclaw_gate::{Action, Question, Reply};
use snowclaw_pseudonymizer::Kind;

use super::{abridged, clipped, count, diff_style};
use crate::terminal::{self, NoTerminal, inert, inert_line};

/// A longer question is shown by its two ends, until the user asks for all of it.
const PREVIEW_LINES: usize = 120;
const TABLE_ROWS: usize = 20;
/// How many characters of a credential the table shows.
const CREDENTIAL_SHOWN: usize = 3;
const WORD: &str = "proceed";

pub(super) fn send(draft: &Draft) -> Result<SendChoice, NoTerminal> {
    // The table holds real values, which belong on a screen and not in a log.
    require_terminal()?;
    let mut whole = false;
    loop {
        terminal::say(Style::new().bold(), "\nThis would go to the cloud analyst:");
        masked_text(draft, whole);
        table(draft, whole);
        context(draft, whole).lines().for_each(terminal::notice);
        let question = "Send it? [y] send [n] keep local [h] hide a word [a] allow a word [v] view all";
        let word = |question| terminal::prompt_line(question).map(|word| Some(word).filter(|word| !word.is_empty()));
        let choice = match terminal::choose(question, &['y', 'n', 'h', 'a', 'v'])? {
            Some('y') => Some(SendChoice::Send),
            Some('n') => Some(SendChoice::KeepLocal),
            Some('h') => word("Hide which word, from now on?")?.map(SendChoice::Hide),
            Some('a') => word("Which word is harmless, from now on?")?.map(SendChoice::Allow),
            Some(_) => None,
            None => Some(SendChoice::Stop),
        };
        match choice {
            Some(choice) => return Ok(choice),
            None => whole = true,
        }
    }
}

/// Tells of a send that asks nothing.
pub(super) fn sending(draft: &Draft, with_text: bool) {
    if with_text {
        masked_text(draft, false);
    }
    let (size, hidden) = (count(draft.text().len(), "byte"), count(draft.replacements().count(), "replacement"));
    terminal::notice(format_args!("  sending {size} with {hidden}; `snowclaw ledger` has the exact text"));
}

pub(super) fn adoption(from: Handle, change: &str) -> Result<bool, NoTerminal> {
    require_terminal()?;
    terminal::say(Style::new().bold(), format_args!("\nThe analyst wrote this change ({from}):"));
    diff(change);
    terminal::confirm("Adopt it? Every later cloud question in this conversation will ask.")
}

pub(super) fn gate(question: &Question) -> Result<Reply, NoTerminal> {
    require_terminal()?;
    match &question.action {
        Action::Read(path) => quoted(&format!("read {}", inert_line(&path.to_string_lossy()))),
        Action::Run(command) => quoted(&inert(command)),
        Action::Change { diff: change, .. } => diff(change),
    }
    terminal::warning(&question.reason);
    if question.needs_word() {
        return Ok(if terminal::confirm_word("This cannot be undone.", WORD)? { Reply::Yes } else { Reply::No });
    }
    let key = if question.remember.is_empty() {
        terminal::choose("Go on? [y/n]", &['y', 'n'])?
    } else {
        terminal::notice(format_args!("\"Always\" would allow: {}", inert_line(&question.remember.join(", "))));
        terminal::choose("Go on? [y] yes [n] no [a] always", &['y', 'n', 'a'])?
    };
    Ok(match key {
        Some('y') => Reply::Yes,
        Some('a') => Reply::Always,
        _ => Reply::No,
    })
}

pub(super) fn diff(text: &str) {
    let paint = |line: &str| {
        let style = terminal::styled(&io::stderr(), diff_style(line));
        format!("{style}{line}{style:#}\n")
    };
    quoted(&inert(text).lines().map(paint).collect::<String>());
}

fn require_terminal() -> Result<(), NoTerminal> {
    if io::stderr().is_terminal() { Ok(()) } else { Err(NoTerminal) }
}

fn masked_text(draft: &Draft, whole: bool) {
    let style = terminal::styled(&io::stderr(), AnsiColor::Green.on_default().underline());
    let (text, mut painted, mut done) = (draft.text(), String::new(), 0);
    for (span, _) in draft.replacements() {
        let (before, fake) = (&text[done..span.masked_start], &text[span.masked_start..span.masked_end]);
        let _ = write!(painted, "{}{style}{}{style:#}", inert(before), inert(fake));
        done = span.masked_end;
    }
    painted.push_str(&inert(&text[done..]));
    quoted(&if whole { painted } else { abridged(&painted, PREVIEW_LINES, "not shown") });
}

fn table(draft: &Draft, whole: bool) {
    let mut seen = HashSet::new();
    let rows: Vec<_> = draft.replacements().filter(|(_, real)| seen.insert(*real)).collect();
    let shown = if whole { rows.len() } else { rows.len().min(TABLE_ROWS) };
    terminal::say(Style::new().bold(), if rows.is_empty() { "Nothing was replaced." } else { "Replaced:" });
    for (span, real) in &rows[..shown] {
        let limit = if span.kind == Kind::Credential { CREDENTIAL_SHOWN } else { 60 };
        let fake = &draft.text()[span.masked_start..span.masked_end];
        terminal::aside(
            Style::new(),
            format_args!("  {} → {}", clipped(&without_password(real), limit), clipped(&without_password(fake), 60)),
        );
    }
    if shown < rows.len() {
        terminal::notice(format_args!("  and {} more", rows.len() - shown));
    }
}

/// A link with its password cut short, as a bare credential is.
fn without_password(link: &str) -> String {
    let parts = link.split_once("://").and_then(|(scheme, rest)| {
        let (login, host) = rest.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        Some(format!("{scheme}://{user}:{}@{host}", clipped(password, CREDENTIAL_SHOWN)))
    });
    parts.unwrap_or_else(|| link.into())
}

fn context(draft: &Draft, whole: bool) -> String {
    let mut text = String::from("Code, amounts and facts leave as they are, and a name can be missed.");
    if draft.resent() > 0 {
        let _ = write!(text, "\nIt repeats {}, just as sent and received.", count(draft.resent(), "earlier exchange"));
    }
    if let copies @ 2.. = draft.systems().len() {
        let _ = write!(text, "\nIt is sent {copies} times, once for each judge, and the provider can link them.");
    }
    if let Some(exposure) = draft.network().and_then(|network| network.exposure.as_ref()) {
        let _ = write!(text, "\nNot anonymous: {exposure}");
    }
    if whole {
        let _ = write!(text, "\nEvery user's question begins: {}", draft.systems().join("\n"));
    }
    text
}

/// Sets text that is inert already apart from SnowClaw's own words.
fn quoted(text: &str) {
    let block: String = text.lines().flat_map(|line| ["  │ ", line, "\n"]).collect();
    let _ = io::stderr().write_all(block.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_does_not_print_a_links_password() {
        assert_eq!(without_password("postgres://app:long@word@db:5432/a"), "postgres://app:lon…@db:5432/a");
        assert_eq!(without_password("https://db:5432/a"), "https://db:5432/a");
    }
}
