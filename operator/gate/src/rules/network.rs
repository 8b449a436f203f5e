//! Telling that a command needs the network, so that it can be offered to the user.
//!
//! This is a courtesy and protects nothing: the sandbox has no network, whatever is missed here.

use super::Piece;

/// Programs, and the subcommands with which they are sure to connect. None listed means always.
const CONNECTS: [(&[&str], &[&str]); 10] = [
    (&["ssh", "scp", "sftp", "gh"], &[]),
    (&["git"], &["push", "pull", "fetch", "clone", "ls-remote"]),
    (&["npm", "pnpm", "yarn", "bun"], &["install", "i", "ci", "add", "update", "upgrade", "publish", "audit", "login"]),
    (&["pip", "pip3", "pipx", "conda", "gem", "bundle", "brew"], &["install", "download"]),
    (&["uv", "poetry"], &["add", "publish"]),
    (&["cargo"], &["fetch", "update", "publish", "search", "login"]),
    (&["go"], &["get"]),
    (&["apt", "apt-get", "dnf", "yum"], &["install", "update", "upgrade"]),
    (&["docker", "podman"], &["pull", "push", "login"]),
    (&["rustup"], &["update", "install"]),
];

const STAYS_LOCAL: [&str; 5] = ["--offline", "--no-index", "--help", "--version", "-V"];

/// What resolvers, the kernel and package managers print where there is no network.
const SYMPTOMS: [&str; 10] = [
    "could not resolve",
    "couldn't resolve",
    "unable to resolve host",
    "failure in name resolution",
    "name or service not known",
    "network is unreachable",
    "eai_again",
    "enetunreach",
    "unknownhostexception",
    "dial tcp: lookup",
];

/// Whether `piece` is sure to need the network.
pub(crate) fn needs_network(piece: &Piece) -> bool {
    let words: Vec<_> = piece.words.iter().skip(1).map(|word| word.text.as_str()).collect();
    let (program, words) = match &words[..] {
        ["-m", module, rest @ ..] if piece.program().starts_with("python") => (*module, rest),
        words => (piece.program(), words),
    };
    if words.iter().any(|word| STAYS_LOCAL.contains(word)) {
        return false;
    }
    if matches!(program, "curl" | "wget") {
        let hosts = words.iter().filter_map(|word| word.strip_prefix("http")?.split_once("://")).map(|url| url.1);
        return hosts
            .into_iter()
            .any(|host| !["localhost", "127.", "[::1]", "0.0.0.0", "$"].iter().any(|own| host.starts_with(own)));
    }
    // A repository or a package may be a path.
    let is_path = |word: &&str| word.starts_with(['.', '/']) || word.starts_with("file:");
    let subcommand = words.iter().find(|word| !word.starts_with('-')).copied().unwrap_or_default();
    let local_clone = program == "git" && subcommand == "clone" && !words.iter().any(|word| word.contains(':'));
    CONNECTS.iter().any(|(programs, subcommands)| {
        let connects = subcommands.contains(&subcommand) && !words.iter().any(is_path) && !local_clone;
        programs.contains(&program) && (subcommands.is_empty() || connects)
    })
}

/// Whether a failed command's output says that it looked for the network.
pub(crate) fn lacked_network(output: &str) -> bool {
    let output = output.to_ascii_lowercase();
    SYMPTOMS.iter().any(|symptom| output.contains(symptom))
}
