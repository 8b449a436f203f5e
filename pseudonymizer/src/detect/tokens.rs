//! The words and numbers of a text, outside Japanese script, with what is known of each.

use std::collections::HashMap;
use std::ops::Range;

use super::{Scan, range_of};
use crate::lexicon::Word;
use crate::script::{Case, is_letter, is_letter_or_digit};

/// How many distinct words are remembered, so that a text of random words cannot fill the memory.
const MAX_REMEMBERED: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Token {
    start: u32,
    end: u32,
    pub(super) word: Word,
    pub(super) shape: Shape,
    /// An ordinary word, or plainly made from ordinary words.
    pub(super) familiar: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Lower,
    /// Also a word in a script that has no case.
    Capitalised,
    Upper,
    Number,
    /// Part of something that an earlier layer understood.
    Settled,
}

impl Token {
    pub(super) fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(super) fn is_word(&self) -> bool {
        matches!(self.shape, Shape::Lower | Shape::Capitalised | Shape::Upper)
    }

    pub(super) fn is_capitalised(&self) -> bool {
        matches!(self.shape, Shape::Capitalised | Shape::Upper)
    }
}

/// Tokens with their text. An index past either end is an empty token, which spares the rules their bounds checks.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    pub(super) text: &'a str,
    pub(super) all: &'a [Token],
}

impl<'a> Tokens<'a> {
    pub(super) fn at(&self, index: usize) -> Token {
        let none = Token { start: 0, end: 0, word: Word::default(), shape: Shape::Settled, familiar: true };
        self.all.get(index).copied().unwrap_or(none)
    }

    pub(super) fn word(&self, index: usize) -> &'a str {
        &self.text[self.at(index).range()]
    }

    /// What stands between a token and the one before it.
    pub(super) fn gap(&self, index: usize) -> &'a str {
        if index > self.all.len() {
            return "\n";
        }
        let end = self.all.get(index).map_or(self.text.len(), |token| token.start as usize);
        &self.text[self.at(index.wrapping_sub(1)).end as usize..end]
    }

    /// The word before this one, if only a space parts them.
    pub(super) fn previous(&self, index: usize) -> &'a str {
        if self.gap(index) == " " { self.word(index.wrapping_sub(1)) } else { "" }
    }

    /// The word after this one, if only a space parts them.
    pub(super) fn next(&self, index: usize) -> &'a str {
        if self.gap(index.wrapping_add(1)) == " " { self.word(index.wrapping_add(1)) } else { "" }
    }

    pub(super) fn span(&self, first: usize, last: usize) -> Range<usize> {
        self.at(first).range().start..self.at(last).range().end
    }
}

pub(super) fn split(scan: &Scan<'_>) -> Vec<Token> {
    let text = scan.text;
    let mut remembered: HashMap<&str, (Word, bool)> = HashMap::new();
    let mut tokens: Vec<Token> = Vec::new();
    let runs = text
        .split(|c| !is_letter_or_digit(c) && c != '\'')
        .map(|run| run.trim_matches('\''))
        .filter(|run| !run.is_empty());
    for run in runs {
        let range = range_of(text, run);
        let is_settled = |range: &Range<usize>| scan.is_settled(range.start) && scan.is_settled(range.end - 1);
        let mut look_up = |word| match remembered.get(word) {
            Some(&known) => known,
            None => {
                let known = scan.lexicons.word(word);
                let known = (known, known.is_ordinary() || !known.any(Word::ANY_NAME) && is_derived(scan, word));
                if remembered.len() < MAX_REMEMBERED {
                    remembered.insert(word, known);
                }
                known
            }
        };
        // `GitHub`, `McLean`, `k8s` and `don't` are words before they are cut up.
        let is_one = is_settled(&range)
            || run.len() < 24 && run.contains(is_letter) && {
                let known = look_up(run).0;
                known.any(Word::VOCABULARY | Word::FUNCTION)
                    || !run.ends_with("'s") && (known.is_ordinary() || known.any(Word::NAME))
            };
        let stem = match run.rsplit_once('\'') {
            Some((stem, ending)) if !is_one && super::among(ending, "s ll d ve re") => stem,
            _ => run,
        };
        let whole = is_one || !stem.contains(char::is_numeric) && (stem.contains('\'') || stem.starts_with("Mc"));
        for part in whole.then_some(stem).into_iter().chain(sub_words(if whole { "" } else { stem })) {
            let range = range_of(text, part);
            let shape = match Case::of(part) {
                _ if is_settled(&range) => Shape::Settled,
                _ if !part.contains(is_letter) => Shape::Number,
                Case::Upper if part.chars().nth(1).is_some() => Shape::Upper,
                _ if part.starts_with(char::is_lowercase) => Shape::Lower,
                _ => Shape::Capitalised,
            };
            let (word, familiar) =
                if matches!(shape, Shape::Settled | Shape::Number) { (Word::default(), true) } else { look_up(part) };
            match tokens.last_mut() {
                Some(last) if shape == Shape::Settled && last.shape == shape && scan.is_settled(last.end as usize) => {
                    last.end = range.end as u32
                }
                _ => tokens.push(Token { start: range.start as u32, end: range.end as u32, word, shape, familiar }),
            }
        }
    }
    tokens
}

/// The words and numbers in `parseHTTPResponse_v2`.
pub(super) fn sub_words(identifier: &str) -> impl Iterator<Item = &str> {
    let mut rest = identifier;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c| !is_letter_or_digit(c));
        let mut characters = rest.char_indices().peekable();
        let (_, mut last) = characters.next()?;
        let mut end = rest.len();
        while let Some((at, c)) = characters.next() {
            let next = characters.peek().map_or(' ', |&(_, next)| next);
            // The s of `URLs` begins no word.
            let is_plural = next == 's' && !rest[at + c.len_utf8() + 1..].starts_with(char::is_lowercase);
            let begins_word = last.is_uppercase() && c.is_uppercase() && next.is_lowercase() && !is_plural;
            if !crate::script::joined(last, c) || begins_word {
                end = at;
                break;
            }
            last = c;
        }
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
}

/// Whether a word that no list has, as a word or as a name, is ordinary all the same: `deduped`, `sooo`, `hostnames`.
fn is_derived(scan: &Scan<'_>, word: &str) -> bool {
    const ENDINGS: [&str; 17] = [
        "s", "es", "ed", "d", "ing", "able", "ify", "ize", "ized", "izer", "ization", "less", "ful", "ness", "ly",
        "ish", "ability",
    ];
    const BEGINNINGS: [&str; 16] = [
        "un", "re", "de", "pre", "non", "sub", "mis", "auto", "multi", "micro", "over", "anti", "hyper", "hypo",
        "inter", "meta",
    ];
    if !word.is_ascii() || word.len() > 32 {
        return false;
    }
    let lower = word.to_ascii_lowercase();
    let is_plain = |stem: &str, shortest: usize| {
        let known = scan.lexicons.word(stem);
        stem.len() >= shortest
            && known.any(Word::COMMON | Word::VOCABULARY | Word::FUNCTION)
            && !known.any(Word::MOSTLY_NAME)
    };
    let is_inflected = |word: &str| {
        ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending)).any(|stem| {
            is_plain(stem, 3)
                || stem.len() > 3
                    && (is_plain(&format!("{stem}e"), 4) || scan.lexicons.is_ordinary(stem) && stem.len() > 5)
        })
    };
    let squeezed = |longest: usize| {
        let runs = lower.as_bytes().chunk_by(|a, b| a == b);
        runs.flat_map(|run| &run[..if run.len() > 2 { longest } else { run.len() }])
            .map(|&byte| char::from(byte))
            .collect::<String>()
    };
    // Companies and families are also named by joining two words, and are written with a capital.
    let is_compound = || {
        let is_part = |part: &str| is_plain(part, 3) && !scan.lexicons.word(part).any(Word::ALSO_GIVEN);
        Case::of(word) == Case::Lower
            && (3..lower.len().saturating_sub(2)).map(|at| lower.split_at(at)).any(|(head, tail)| {
                is_part(head) && is_part(tail) && (scan.is_vocabulary(head) || scan.is_vocabulary(tail))
            })
    };
    is_inflected(&lower)
        || BEGINNINGS
            .iter()
            .filter_map(|start| lower.strip_prefix(start))
            .any(|stem| is_plain(stem, 4) || stem.len() > 5 && is_inflected(stem))
        || is_plain(&squeezed(1), 2)
        || is_plain(&squeezed(2), 2)
        || lower.ends_with("in") && lower.len() > 5 && is_plain(&format!("{lower}g"), 5)
        || is_compound()
}
