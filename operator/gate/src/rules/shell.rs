//! A command line, taken apart by bash's grammar into everything that it would run and redirect.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter::{Node, Parser};

use super::wrappers::{self, Inner};

/// How many shells deep a command is followed. What lies deeper is unknown.
const MAX_NESTING: usize = 6;

#[derive(Debug, Default)]
pub(crate) struct Script {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) redirections: Vec<Redirection>,
}

/// One simple command, wherever it stands: in a chain, a substitution, a function or an `sh -c`.
#[derive(Debug)]
pub(crate) struct Piece {
    /// As written.
    pub(crate) source: String,
    /// What runs in the end, behind any wrappers.
    pub(crate) words: Vec<Word>,
    /// Where it runs, relative to the workspace, as far as the `cd`s before it tell.
    pub(crate) folder: Option<PathBuf>,
    pub(super) spellings: Vec<Spelling>,
}

/// A way to write a piece that a rule might use: without quotes, a wrapper, or the program's folder.
#[derive(Debug)]
pub(super) struct Spelling {
    pub(super) text: String,
    /// The part before the first thing that is only known at run time, if there is such a thing.
    pub(super) known: Option<String>,
    /// Whether this does just what the piece does, so that allowing one allows the other.
    pub(super) equivalent: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Word {
    /// Without its quotes. An expansion stays as it was written.
    pub(crate) text: String,
    /// Where in `text` the first expansion starts.
    pub(super) unknown_from: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Redirection {
    /// As the shell would take it from the workspace; it may start with `~`.
    pub(crate) path: PathBuf,
    pub(crate) writes: bool,
}

impl Script {
    /// `None` if the line, or a script inside it, is not valid shell.
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let mut script = Self::default();
        script.add(line, Some(PathBuf::new()), 0).map(|()| script)
    }

    fn add(&mut self, line: &str, folder: Option<PathBuf>, nesting: usize) -> Option<()> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
        let tree = parser.parse(line, None).filter(|tree| !tree.root_node().has_error() && !line.contains('\0'))?;
        let nodes = descendants(tree.root_node());
        let strays = stray_arguments(&nodes);

        // The folder in force, and the end of the subshell that it is in force for.
        let mut folders = vec![(folder, usize::MAX)];
        for node in nodes {
            folders.retain(|(_, until)| *until > node.start_byte());
            let folder = folders.last()?.0.clone();
            match node.kind() {
                "subshell" | "command_substitution" | "process_substitution" if !hides_commands(node, line) => {
                    folders.push((folder, node.end_byte()));
                }
                "command" | "declaration_command" | "unset_command" => {
                    let own = strays.get(&node).into_iter().flatten().copied();
                    let (words, assigns) = words_of(node, own.clone(), line);
                    if words.first().is_some_and(|word| matches!(word.text.as_str(), "cd" | "pushd" | "popd")) {
                        let target = words.get(1).and_then(Word::literal).filter(|target| !target.starts_with('-'));
                        folders.last_mut()?.0 = target.and_then(|target| within(folder.as_deref(), target));
                    }
                    let source = [node].into_iter().chain(own);
                    let source = source.map(|part| &line[part.byte_range()]).collect::<Vec<_>>().join(" ");
                    self.add_piece(source, words, !assigns, folder, nesting)?;
                }
                "file_redirect" => self.redirections.extend(redirection(node, line, folder.as_deref())),
                _ if hides_commands(node, line) => self.add_unknown(&line[node.byte_range()]),
                _ => {}
            }
        }
        Some(())
    }

    fn add_piece(
        &mut self,
        source: String,
        words: Vec<Word>,
        plain: bool,
        folder: Option<PathBuf>,
        nesting: usize,
    ) -> Option<()> {
        let (spellings, words, inner) = wrappers::unwrap(words, plain);
        self.pieces.push(Piece { source: source.clone(), words, folder: folder.clone(), spellings });
        for inner in inner {
            match inner {
                Inner::Script(text) if nesting < MAX_NESTING => self.add(&text, folder.clone(), nesting + 1)?,
                Inner::Command(words) if nesting < MAX_NESTING => {
                    self.add_piece(source.clone(), words, false, None, nesting + 1)?;
                }
                _ => self.add_unknown(&source),
            }
        }
        Some(())
    }

    /// Something that could be any command.
    fn add_unknown(&mut self, source: &str) {
        let spellings = vec![Spelling { text: source.into(), known: Some(String::new()), equivalent: false }];
        self.pieces.push(Piece { source: source.into(), words: Vec::new(), folder: None, spellings });
    }
}

impl Piece {
    /// The program's name without its folder.
    pub(crate) fn program(&self) -> &str {
        self.words.first().map_or("", Word::base_name)
    }

    /// Each argument as a path, whether or not it is meant as one.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.words.iter().filter_map(|word| within(self.folder.as_deref(), word.literal()?))
    }
}

impl Word {
    pub(crate) fn literal(&self) -> Option<&str> {
        self.unknown_from.is_none().then_some(&self.text)
    }

    pub(super) fn base_name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    fn push(&mut self, node: Node<'_>, line: &str) {
        let text = &line[node.byte_range()];
        match node.kind() {
            "raw_string" => self.text.push_str(text.trim_matches('\'')),
            "word" | "number" | "variable_name" => {
                // Brace expansion makes several words of one.
                if text.starts_with('{') && node.parent().is_some_and(|parent| parent.kind() == "concatenation") {
                    self.unknown_from.get_or_insert(self.text.len());
                }
                self.text.push_str(&unescape(text, |_| true));
            }
            "string" => {
                let mut from = node.start_byte() + 1;
                for part in children(node).filter(|part| part.is_named() && part.kind() != "string_content") {
                    self.text.push_str(&unescape(&line[from..part.start_byte()], |c| "$`\"\\".contains(c)));
                    self.push(part, line);
                    from = part.end_byte();
                }
                let rest = line.get(from..node.end_byte() - 1).unwrap_or_default();
                self.text.push_str(&unescape(rest, |c| "$`\"\\".contains(c)));
            }
            "concatenation" | "command_name" | "variable_assignment" => {
                children(node).for_each(|part| self.push(part, line));
            }
            _ => {
                if node.is_named() || text == "$" {
                    self.unknown_from.get_or_insert(self.text.len());
                }
                self.text.push_str(text);
            }
        }
    }
}

/// A command's words, and whether it sets variables for itself.
fn words_of<'a>(command: Node<'a>, strays: impl Iterator<Item = Node<'a>>, line: &str) -> (Vec<Word>, bool) {
    let (mut words, mut assigns, mut previous_end) = (Vec::<Word>::new(), false, 0);
    for part in children(command).chain(strays).filter(|part| !part.kind().ends_with("redirect")) {
        if part.kind() == "variable_assignment" && command.kind() == "command" {
            assigns = true;
            continue;
        }
        // The grammar takes a backslash and a line end for a space; bash takes them for nothing.
        let gap = line.get(previous_end..part.start_byte()).unwrap_or(" ");
        if words.is_empty() || !gap.replace("\\\n", "").is_empty() {
            words.push(Word::default());
        }
        words.last_mut().into_iter().for_each(|word| word.push(part, line));
        previous_end = part.end_byte();
    }
    (words, assigns)
}

/// The grammar files the `push` of `git >log push` under the redirection. Such words, by their command.
fn stray_arguments<'a>(nodes: &[Node<'a>]) -> HashMap<Node<'a>, Vec<Node<'a>>> {
    let mut commands: Vec<_> = nodes.iter().filter(|node| node.kind() == "command").collect();
    commands.sort_by_key(|command| command.end_byte());
    let mut strays = HashMap::<_, Vec<_>>::new();
    for redirect in nodes {
        let (field, own) = match redirect.kind() {
            "file_redirect" => ("destination", 1),
            "heredoc_redirect" => ("argument", 0),
            _ => continue,
        };
        let before = commands.partition_point(|command| command.end_byte() <= redirect.start_byte());
        if let Some(command) = commands[..before].last() {
            strays
                .entry(**command)
                .or_default()
                .extend(redirect.children_by_field_name(field, &mut redirect.walk()).skip(own));
        }
    }
    strays
}

fn redirection(node: Node<'_>, line: &str, folder: Option<&Path>) -> Option<Redirection> {
    let operator = children(node).find(|part| !part.is_named())?.kind();
    let mut target = Word::default();
    target.push(node.child_by_field_name("destination")?, line);
    let name = match target.text.strip_prefix("$HOME/").or_else(|| target.text.strip_prefix("${HOME}/")) {
        Some(rest) if !rest.contains(['$', '`']) => format!("~/{rest}"),
        _ => target.literal()?.to_owned(),
    };
    let duplicates = operator.ends_with('&') && name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    (!duplicates).then_some(Redirection { path: within(folder, &name)?, writes: operator.contains('>') })
}

/// Whether bash would run something in here that the grammar takes for plain text.
fn hides_commands(node: Node<'_>, line: &str) -> bool {
    let text = &line[node.byte_range()];
    let substitutes = || {
        let bare = text.replace("\\\\", "").replace("\\`", "").replace("\\$", "");
        bare.contains('`') || node.child_count() == 0 && bare.contains("$(")
    };
    match node.kind() {
        "command_substitution" => text.starts_with('`') && text.contains('\\'),
        "word" | "string_content" | "regex" | "extglob_pattern" => substitutes(),
        "heredoc_body" => {
            let start = node.parent().and_then(|parent| children(parent).find(|part| part.kind() == "heredoc_start"));
            start.is_none_or(|start| !line[start.byte_range()].contains(['\'', '"', '\\'])) && substitutes()
        }
        _ => false,
    }
}

pub(super) fn within(folder: Option<&Path>, name: &str) -> Option<PathBuf> {
    if name.starts_with(['/', '~']) { Some(name.into()) } else { folder.map(|folder| folder.join(name)) }
}

fn unescape(text: &str, escapes: impl Fn(char) -> bool) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        match characters.next_if(|&next| character == '\\' && (next == '\n' || escapes(next))) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(character)),
        }
    }
    plain
}

fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}

/// In the order written, without recursion: a line can nest deeper than the stack.
fn descendants(root: Node<'_>) -> Vec<Node<'_>> {
    let (mut nodes, mut ahead) = (Vec::new(), vec![root]);
    while let Some(node) = ahead.pop() {
        nodes.push(node);
        let first = ahead.len();
        ahead.extend(children(node));
        ahead[first..].reverse();
    }
    nodes
}
