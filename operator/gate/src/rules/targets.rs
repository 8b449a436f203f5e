//! The paths that a command plainly means to change.
//!
//! This only lets the gate refuse or ask beforehand, and clearly. The sandbox guards the same paths whatever is missed.

use std::path::PathBuf;

use super::shell::within;
use super::{Piece, Script};

/// The subcommands of git that rewrite `.git/config`, by their first operand.
const CONFIGURES: [(&str, &[&str]); 2] =
    [("remote", &["add", "remove", "rm", "rename", "set-url"]), ("submodule", &["add", "init"])];

#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// As the shell would take it from the workspace; it may start with `~`.
    pub(crate) path: PathBuf,
    /// Whether all that a folder here holds would go with it.
    pub(crate) whole: bool,
}

impl Script {
    pub(crate) fn targets(&self) -> Vec<Target> {
        let redirected = self.redirections.iter().filter(|redirection| redirection.writes);
        let redirected = redirected.map(|redirection| Target { path: redirection.path.clone(), whole: false });
        redirected.chain(self.pieces.iter().flat_map(targets)).collect()
    }
}

fn targets(piece: &Piece) -> Vec<Target> {
    let (options, operands): (Vec<_>, Vec<_>) = piece.words.iter().skip(1).partition(|word| word.text.starts_with('-'));
    let has = |start: &str| options.iter().any(|option| option.text.starts_with(start));
    let operands: Vec<_> = operands.iter().map(|word| word.literal()).collect();
    let (sources, last) = operands.split_at(operands.len().saturating_sub(1));
    let (whole, single): (&[_], Vec<_>) = match (piece.program(), &operands[..]) {
        ("mv" | "cp" | "ln" | "install", _) if has("-t") || has("--target") => (&[], Vec::new()),
        ("rm" | "shred" | "unlink", all) => (all, Vec::new()),
        ("mv", _) => (sources, last.into()),
        ("cp" | "ln" | "install" | "rsync", [_, _, ..]) => (&[], last.into()),
        ("sed" | "perl", [_, _, ..]) if has("-i") || has("-pi") || has("--in-place") => (&[], last.into()),
        ("tee" | "mkdir" | "rmdir", all) => (&[], all.into()),
        ("touch" | "truncate" | "chmod" | "chown", _) => (&[], last.into()),
        ("dd", all) => (&[], all.iter().map(|operand| operand.and_then(|text| text.strip_prefix("of="))).collect()),
        ("git", [Some("config"), rest @ ..]) if !has("--get") && !has("-f") && !has("--file") => {
            let sets = rest.len() > 1 && rest[0] != Some("get") || has("--unset");
            (&[], vec![sets.then_some(if has("--global") { "~/.gitconfig" } else { ".git/config" })])
        }
        ("git", [Some(command), Some(verb), ..]) => {
            let configures = CONFIGURES.iter().any(|known| known.0 == *command && known.1.contains(verb));
            (&[], vec![configures.then_some(".git/config")])
        }
        _ => (&[], Vec::new()),
    };
    let named = whole.iter().map(|name| (*name, true)).chain(single.into_iter().map(|name| (name, false)));
    named.filter_map(|(name, whole)| Some(Target { path: within(piece.folder.as_deref(), name?)?, whole })).collect()
}
