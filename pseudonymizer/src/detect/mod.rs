//! The layers that find identifiers. All read the normalised view, and all offsets here are into it.

mod address;
mod address_ja;
mod codes;
mod context;
pub(crate) mod credentials;
mod derived;
mod english;
mod fields;
pub(crate) mod japanese;
mod judge;
pub(crate) mod labels;
mod machines;
mod network;
pub(crate) mod numbers;
mod tables;
mod tokens;
pub(crate) mod url;
mod values;

use std::cmp::Reverse;
use std::ops::Range;

use crate::dictionary::Dictionary;
use crate::kind::Kind;
use crate::lexicon::Lexicons;
use crate::script::is_japanese;
use crate::verdict::Doubt;

#[derive(Clone, Copy)]
pub(crate) struct Finding {
    start: u32,
    end: u32,
    pub(crate) kind: Kind,
}

impl Finding {
    pub(crate) fn new(range: Range<usize>, kind: Kind) -> Self {
        Self { start: range.start as u32, end: range.end as u32, kind }
    }

    pub(crate) fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn of<'t>(&self, text: &'t str) -> &'t str {
        &text[self.range()]
    }
}

/// One text, and what has been found in it so far.
struct Scan<'a> {
    text: &'a str,
    lexicons: &'a Lexicons,
    findings: Vec<Finding>,
    /// The bytes that a layer has understood, whether it hid them or knew them for public. Later layers pass over them.
    settled: Vec<bool>,
}

impl Scan<'_> {
    fn hide(&mut self, range: Range<usize>, kind: Kind) {
        if !range.is_empty() {
            self.settle(range.clone());
            self.findings.push(Finding::new(range, kind));
        }
    }

    /// Hides words, and leaves them open to the layers that read words, which may find that the name goes on.
    fn hide_words(&mut self, range: Range<usize>, kind: Kind) {
        self.findings.push(Finding::new(range, kind));
    }

    fn settle(&mut self, range: Range<usize>) {
        self.settled[range].fill(true);
    }

    fn is_settled(&self, at: usize) -> bool {
        self.settled.get(at) == Some(&true)
    }
}

/// Runs every layer. `line` gives the query's line for an offset into `text`.
pub(crate) fn run(
    text: &str,
    lexicons: &Lexicons,
    dictionary: &Dictionary,
    line: &dyn Fn(usize) -> usize,
    doubts: &mut Vec<Doubt>,
) -> Vec<Finding> {
    let mut doubt = |new: Doubt| {
        if !doubts.iter().any(|old| std::mem::discriminant(old) == std::mem::discriminant(&new)) {
            doubts.push(new);
        }
    };
    let has_japanese = !text.is_ascii() && text.contains(is_japanese);
    if let Err(missing) = lexicons.english() {
        doubt(missing.clone());
    }

    // From the most certain forms to the least.
    let mut scan = Scan { text, lexicons, findings: Vec::new(), settled: vec![false; text.len()] };
    credentials::find_formats(&mut scan);
    if let Some(at) = judge::opaque_blob(&scan) {
        doubt(Doubt::OpaqueBlob { line: line(at) });
    }
    network::find_links_and_addresses(&mut scan);
    credentials::find_in_context(&mut scan);
    fields::find(&mut scan);
    tables::find(&mut scan);
    network::find_dotted_hosts(&mut scan);
    machines::find(&mut scan);
    codes::find(&mut scan);
    if has_japanese {
        address_ja::find(&mut scan);
    }
    numbers::find(&mut scan);

    let tokens = tokens::split(&scan);
    if let Some(at) = judge::garbled(text) {
        doubt(Doubt::Garbled { line: line(at) });
    }
    // Without its lists every word is unfamiliar, and a second doubt would only mislead.
    if lexicons.english().is_ok() {
        if let Some(at) = judge::foreign_passage(text, &tokens) {
            doubt(Doubt::UnsupportedLanguage { line: line(at) });
        }
        address::find(&mut scan, &tokens);
        english::find(&mut scan, &tokens);
    }
    if has_japanese {
        match lexicons.japanese().and(lexicons.morphology()) {
            Ok(tokenizer) => japanese::find(&mut scan, tokenizer),
            Err(missing) => doubt(missing.clone()),
        }
    }

    let mut findings = without_harmless(text, scan.findings, &dictionary.harmless_ranges(text));
    findings.extend(dictionary.find_all(text, lexicons));
    resolve(text, findings)
}

/// Drops what lies within a harmless entry, and takes harmless words out of names.
fn without_harmless(text: &str, findings: Vec<Finding>, harmless: &[Range<usize>]) -> Vec<Finding> {
    if harmless.is_empty() {
        return findings;
    }
    let mut kept = Vec::new();
    for finding in findings {
        let Range { mut start, end } = finding.range();
        let first = harmless.partition_point(|range| range.end <= start);
        for range in harmless[first..].iter().take_while(|range| range.start < end) {
            if finding.kind.is_name() || range.start <= start && end <= range.end {
                kept.extend(trimmed(text, start..range.start.max(start), finding.kind));
                start = range.end.min(end);
            }
        }
        kept.extend(if start == finding.range().start {
            Some(finding)
        } else {
            trimmed(text, start..end, finding.kind)
        });
    }
    kept
}

/// Sorts findings and ends their overlaps. No letter or digit that was covered is uncovered.
pub(crate) fn resolve(text: &str, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_unstable_by_key(|finding| (finding.start, Reverse(finding.end), finding.kind));
    let mut resolved: Vec<Finding> = Vec::with_capacity(findings.len());
    for next in findings.into_iter().filter(|finding| finding.start < finding.end) {
        let Some(last) = resolved.last_mut() else {
            resolved.push(next);
            continue;
        };
        let both_names = last.kind.is_name() && next.kind.is_name();
        let overlap = next.start < last.end;
        if next.end <= last.end {
            continue;
        } else if overlap && last.kind == next.kind || both_names && (overlap || is_within_name(text, *last, next)) {
            *last = Finding { start: last.start, end: next.end, kind: last.kind.min(next.kind) };
        } else if !overlap {
            resolved.push(next);
        } else if last.kind < next.kind || next.start <= last.start {
            let rest = trimmed(text, last.end as usize..next.end as usize, next.kind);
            resolved.extend(rest);
        } else {
            let rest = trimmed(text, last.start as usize..next.start as usize, last.kind);
            resolved.pop();
            resolved.extend(rest.into_iter().chain([next]));
        }
    }
    resolved
}

/// Whether two neighbouring names are one: `Mina Holt`, `mina_holt`, `"Holt, Mina"`.
fn is_within_name(text: &str, left: Finding, right: Finding) -> bool {
    let is_quoted = || text[..left.start as usize].ends_with('"') && text[right.end as usize..].starts_with('"');
    left.range().len() < 200
        && match &text[left.end as usize..right.start as usize] {
            "" | " " | "_" | "." => true,
            ", " | "," => is_quoted(),
            _ => false,
        }
}

/// What is left of a finding that lost a part, without the punctuation at its ends.
fn trimmed(text: &str, range: Range<usize>, kind: Kind) -> Option<Finding> {
    let inner = text[range.clone()].trim_matches(|c: char| !c.is_alphanumeric());
    (!inner.is_empty()).then(|| Finding::new(range_of(text, inner), kind))
}

/// Where a slice of `text` lies in it.
fn range_of(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

/// Up to `limit` bytes of the line, before an offset. The limit keeps the work linear on a text that is one long line.
fn line_before(text: &str, at: usize, limit: usize) -> &str {
    let window = &text[text.ceil_char_boundary(at.saturating_sub(limit))..at];
    &window[memchr::memrchr2(b'\n', b'\r', window.as_bytes()).map_or(0, |at| at + 1)..]
}

/// Up to `limit` bytes of the line, from an offset.
fn line_after(text: &str, at: usize, limit: usize) -> &str {
    let window = &text[at..text.floor_char_boundary(at + limit)];
    &window[..memchr::memchr2(b'\n', b'\r', window.as_bytes()).unwrap_or(window.len())]
}

/// The longest beginning of `text` whose characters all pass.
fn leading(text: &str, pass: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(pass).len()]
}

/// The longest ending of `text` whose characters all pass.
fn trailing(text: &str, pass: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(pass).len()..]
}

/// Whether a word is in a list that is separated by spaces, in any ASCII case.
pub(crate) fn among(word: &str, list: &str) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    word.first().is_some_and(|first| {
        memchr::memchr_iter(first.to_ascii_lowercase(), list).any(|at| {
            let end = at + word.len();
            (at == 0 || list[at - 1] == b' ')
                && list.get(end).is_none_or(|&next| next == b' ')
                && list.get(at..end).is_some_and(|entry| entry.eq_ignore_ascii_case(word))
        }) && !word.contains(&b' ')
    })
}

/// Declares a pattern that is compiled when first used. Classes and word boundaries in patterns are ASCII: a Unicode
/// `\b` sees no boundary between a kana and a digit.
macro_rules! pattern {
    ($name:ident = $($part:literal)+) => {
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            let source = concat!($($part),+).replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]");
            regex::Regex::new(&source).expect("a fixed pattern, which the tests compile")
        });
    };
}
use pattern;
