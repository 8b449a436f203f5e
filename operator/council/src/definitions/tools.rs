//! Tool names, Claude Code's and SnowClaw's own. Whatever cannot be honoured exactly is settled towards fewer tools.

use snowclaw_engine::Tool;

use super::Flaw;
use super::front_matter::Document;

/// What changes files.
pub(crate) const WRITING: [Tool; 4] = [Tool::Run, Tool::Write, Tool::Edit, Tool::Apply];
/// What every member has: it touches nothing.
pub(crate) const THINKING: [Tool; 2] = [Tool::Analyst, Tool::Answer];

/// The tools that `document` leaves, given its keys for those `granted` and `removed`.
pub(super) fn resolve(
    document: &Document,
    granted: Option<&'static str>,
    removed: &'static str,
) -> Result<Vec<Tool>, Flaw> {
    let divides = |c: char| c == ',' || c == '、' || c.is_whitespace();
    let mut tools = Tool::ALL.to_vec();
    if let Some(names) = granted.map(|key| document.list(key, divides)).transpose()?.flatten() {
        // `Bash(git *)` grants part of a tool. It matches no name here, and so grants nothing.
        tools.retain(|tool| THINKING.contains(tool) || names.iter().any(|name| named(name).contains(tool)));
    }
    for rule in document.list(removed, divides)?.unwrap_or_default() {
        let (name, _) = rule.split_once('(').unwrap_or((&rule, ""));
        tools.retain(|tool| THINKING.contains(tool) || !named(name).contains(tool));
    }
    if document.text("permissionMode")? == Some("plan") {
        tools.retain(|tool| !WRITING.contains(tool));
    }
    // The file's own hooks are not run, so nothing that they might have guarded is left open.
    if document.has("hooks") {
        tools.retain(|tool| THINKING.contains(tool));
    }
    Ok(tools)
}

fn named(name: &str) -> &'static [Tool] {
    match &*name.to_lowercase() {
        "*" => &Tool::ALL,
        "glob" | "ls" | "list" => &[Tool::List],
        "read" => &[Tool::Read],
        "grep" | "search" => &[Tool::Search],
        "bash" | "bash(*)" | "run" => &[Tool::Run],
        "write" => &[Tool::Write],
        "edit" | "multiedit" | "apply" => &[Tool::Edit, Tool::Apply],
        "stage" => &[Tool::Stage],
        _ => &[],
    }
}
