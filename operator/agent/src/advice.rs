//! An analyst's answer. It has no `Display` and no `Serialize`: every way to its words is named `expose_…`.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use snowclaw_engine::{Handle, Outcome};

/// A count is the one thing that an analyst can pass to the operator, so it is kept to a digit.
const MAX_COUNT: usize = 9;

pub(crate) struct Advice {
    text: String,
    complete: bool,
    /// The whole code blocks, in order. One that the end of a cut-off answer runs into is not whole.
    blocks: Vec<String>,
}

impl Advice {
    pub(crate) fn new(text: String, complete: bool) -> Self {
        let mut blocks = Vec::new();
        let mut open: Option<String> = None;
        for (event, range) in Parser::new(&text).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => open = Some(String::new()),
                Event::Text(line) => open.iter_mut().for_each(|block| block.push_str(&line)),
                Event::End(TagEnd::CodeBlock) => {
                    blocks.extend(open.take().filter(|_| complete || range.end < text.len()))
                }
                _ => {}
            }
        }
        if blocks.is_empty() && complete && (is_patch(&text) || (is_sql(&text) && text.trim_end().ends_with(';'))) {
            blocks.push(text.clone());
        }
        Self { text, complete, blocks }
    }

    /// All that the operator learns of the answer.
    pub(crate) fn receipt(&self, handle: Handle) -> Outcome {
        let count = |n: usize| n.min(MAX_COUNT) as u32;
        Outcome::Receipt { handle, code_blocks: count(self.blocks.len()), patches: count(self.patches().count()) }
    }

    pub(crate) fn has_patch(&self) -> bool {
        self.patches().next().is_some()
    }

    pub(crate) fn has_sql(&self) -> bool {
        self.expose_sql().is_some()
    }

    pub(crate) fn expose_text(&self) -> &str {
        &self.text
    }

    /// Its patches, as one.
    pub(crate) fn expose_patch(&self) -> Option<String> {
        self.has_patch().then(|| self.patches().collect())
    }

    /// Its longest code block: the others are usually examples of how to use that one.
    fn expose_code(&self) -> Option<&str> {
        self.blocks.iter().max_by_key(|block| block.len()).map(String::as_str)
    }

    /// Its longest block of SQL.
    pub(crate) fn expose_sql(&self) -> Option<&str> {
        self.blocks.iter().filter(|block| is_sql(block)).max_by_key(|block| block.len()).map(String::as_str)
    }

    /// What belongs in the file at `path`: a document gets the whole answer, unless that is one code block's frame.
    pub(crate) fn expose_file(&self, path: &Path) -> Option<&str> {
        let document = path.extension().is_some_and(|extension| extension == "md" || extension == "txt");
        let code =
            self.expose_code().filter(|code| !document || code.len() * 2 > self.text.len() || self.blocks.len() == 1);
        code.or(self.complete.then_some(&self.text))
    }

    fn patches(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().map(String::as_str).filter(|block| is_patch(block))
    }
}

fn is_patch(text: &str) -> bool {
    text.lines().zip(text.lines().skip(1)).any(|(old, new)| old.starts_with("--- ") && new.starts_with("+++ "))
}

/// Whether it is worth putting to the vault's validator, which alone says if it is right.
fn is_sql(text: &str) -> bool {
    const VERBS: [&str; 11] =
        ["/*", "alter", "begin", "create", "delete", "drop", "insert", "replace", "select", "update", "with"];
    let mut words = text.lines().filter(|line| !line.trim_start().starts_with("--")).flat_map(str::split_whitespace);
    words.next().is_some_and(|word| VERBS.iter().any(|verb| word.trim_end_matches(';').eq_ignore_ascii_case(verb)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-a\n+b\n";

    fn counts(text: &str, complete: bool) -> (u32, u32) {
        match Advice::new(text.into(), complete).receipt(Handle(1)) {
            Outcome::Receipt { code_blocks, patches, .. } => (code_blocks, patches),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn the_receipt_counts_blocks_and_patches() {
        assert_eq!(counts("Restart it.", true), (0, 0));
        assert_eq!(counts(&format!("Try:\n```diff\n{PATCH}```\nThen:\n```sh\npytest\n```"), true), (2, 1));
        assert_eq!(counts(PATCH, true), (1, 1));
        assert_eq!(counts(&"```\nx\n```\n".repeat(4821), true), (9, 0));
    }

    #[test]
    fn sql_is_told_from_other_code_and_from_prose() {
        let sql = "-- A meeting\nselect require(1, 'x');\n";
        let advice = |text: &str| Advice::new(text.into(), true);
        assert_eq!(advice(&format!("```\n{sql}```\n```sh\n{}\n```", "snowclaw ".repeat(9))).expose_sql(), Some(sql));
        assert_eq!(advice(sql).expose_sql(), Some(sql));
        assert!(!advice("Update the driver.").has_sql() && !advice("```\ndef connect():\n```").has_sql());
    }

    #[test]
    fn half_a_patch_is_no_patch() {
        assert_eq!(counts(&format!("```diff\n{PATCH}"), false), (0, 0));
        assert_eq!(counts(PATCH, false), (0, 0));
        assert_eq!(counts(&format!("```diff\n{PATCH}```\nThis works becau"), false), (1, 1));
    }

    #[test]
    fn a_program_gets_the_code_and_a_document_the_prose() {
        let text = "Install it, which takes a while:\n```\nmake\n```\nThen run it, and wait:\n```\nmake run\n```\n";
        let advice = Advice::new(text.into(), true);
        assert_eq!(advice.expose_file(Path::new("go.sh")), Some("make run\n"));
        assert_eq!(advice.expose_file(Path::new("README.md")), Some(text));
        assert_eq!(Advice::new("def f(".into(), false).expose_file(Path::new("f.py")), None);
    }
}
