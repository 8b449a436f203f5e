//! Markdown, styled as it streams. Styles are only added: every character stays, so that the screen
//! holds just what the analyst wrote, and a link cannot hide where it leads.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::diff_style;
use crate::terminal::inert;

const CODE: Style = AnsiColor::Cyan.on_default();

#[derive(Default)]
pub(super) struct Markdown {
    styled: bool,
    /// Text that the next piece may give another meaning.
    held: String,
    /// The kind of the current line, once enough of it has come.
    line: Option<Line>,
    /// Inside a fenced block, whether it is a diff.
    fence: Option<bool>,
    /// The fence line so far, which names the language.
    info: String,
    bold: bool,
    code: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Prose,
    Fence,
    Whole(Style),
}

impl Markdown {
    pub(super) fn new(styled: bool) -> Self {
        Self { styled, ..Self::default() }
    }

    /// What can be printed now.
    pub(super) fn push(&mut self, piece: &str) -> String {
        let text = std::mem::take(&mut self.held) + piece;
        let mut out = String::new();
        for part in text.split_inclusive('\n') {
            let undecided = self.line.is_none() && part.trim_start().len() < 3;
            if !part.ends_with('\n') && (undecided || part.ends_with(['*', '\r'])) {
                self.held = part.into();
            } else {
                self.write(&inert(part), &mut out);
            }
        }
        out
    }

    /// The rest, ending in a line feed.
    pub(super) fn finish(mut self) -> String {
        if self.held.is_empty() && self.line.is_none() { String::new() } else { self.push("\n") }
    }

    /// `part` is a line, or a piece of one.
    fn write(&mut self, part: &str, out: &mut String) {
        let line = self.line.unwrap_or_else(|| self.classify(part));
        let text = part.strip_suffix('\n').unwrap_or(part);
        match line {
            Line::Prose => self.prose(text, out),
            Line::Whole(style) => self.paint(style, text, out),
            Line::Fence => {
                self.info.push_str(text);
                self.paint(Style::new().dimmed(), text, out);
            }
        }
        self.line = Some(line);
        if part.ends_with('\n') {
            out.push('\n');
            if line == Line::Fence {
                let info = std::mem::take(&mut self.info);
                self.fence = self.fence.is_none().then(|| info.contains("diff") || info.contains("patch"));
            }
            (self.line, self.bold, self.code) = (None, false, false);
        }
    }

    fn classify(&self, start: &str) -> Line {
        match self.fence {
            _ if start.trim_start().starts_with("```") => Line::Fence,
            Some(true) => Line::Whole(diff_style(start)),
            Some(false) => Line::Whole(CODE),
            None if start.starts_with('#') => Line::Whole(Style::new().bold()),
            None => Line::Prose,
        }
    }

    fn prose(&mut self, mut text: &str, out: &mut String) {
        while !text.is_empty() {
            let marker = ["`", "**"].into_iter().filter(|marker| !self.code || *marker == "`");
            let (at, marker) =
                marker.filter_map(|marker| Some((text.find(marker)?, marker))).min().unwrap_or((text.len(), ""));
            let style = if self.code { CODE } else { Style::new() };
            self.paint(if self.bold { style.bold() } else { style }, &text[..at], out);
            self.paint(Style::new().dimmed(), marker, out);
            self.code ^= marker == "`";
            self.bold ^= marker == "**";
            text = &text[at + marker.len()..];
        }
    }

    fn paint(&self, style: Style, text: &str, out: &mut String) {
        let style = if self.styled && !text.is_empty() { style } else { Style::new() };
        let _ = write!(out, "{style}{text}{style:#}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANSWER: &str = "# 原因\r\nThe **pool** of `a**b` is full.\x1b[2J\n```diff\n-old\n+new\n```\n*";

    fn render(styled: bool, pieces: &[&str]) -> String {
        let mut markdown = Markdown::new(styled);
        pieces.iter().map(|piece| markdown.push(piece)).collect::<String>() + &markdown.finish()
    }

    #[test]
    fn unstyled_text_is_whole_and_inert_however_it_is_split() {
        for (at, _) in ANSWER.char_indices() {
            let (start, end) = ANSWER.split_at(at);
            assert_eq!(render(false, &[start, end]), format!("{}\n", inert(ANSWER)));
        }
    }

    #[test]
    fn headings_emphasis_code_and_diffs_are_styled() {
        let out = render(true, &[ANSWER]);
        for styled in ["\x1b[1m# 原因", "\x1b[1mpool", "\x1b[36ma**b", "\x1b[31m-old", "\x1b[32m+new", "␛[2J"] {
            assert!(out.contains(styled), "{styled:?} in {out:?}");
        }
    }

    #[test]
    fn prose_is_printed_before_its_line_ends() {
        assert_eq!(Markdown::new(false).push("The pool"), "The pool");
    }
}
