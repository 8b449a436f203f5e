//! The words and numbers of a text, outside Japanese script, with what is known of each.

use std::collections::HashMap;
use std::ops::Range;

use super::derived::is_derived;
use super::{Scan, range_of};
use crate::lexicon::Word;
use crate::script::{Case, is_letter, is_letter_or_digit};

/// How many distinct words are remembered, so that a text of random words cannot fill the memory.
const MAX_REMEMBERED: usize = 1 << 16;

/// How many tokens to either side a technical word colours.
const TOPIC_REACH: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Token {
    start: u32,
    end: u32,
    pub(super) word: Word,
    pub(super) shape: Shape,
    /// An ordinary word, or plainly made from ordinary words.
    pub(super) familiar: bool,
    /// The words around it are of code, medicine or money, where an odd word is more likely a term than a name.
    pub(super) technical: bool,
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
        let none =
            Token { start: 0, end: 0, word: Word::default(), shape: Shape::Settled, familiar: true, technical: false };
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
    let runs = text.split(|c| !is_letter_or_digit(c) && c != '\'');
    // In `-pletmein` only a part of the run is understood.
    let runs = runs.flat_map(|run| {
        let start = range_of(text, run).start;
        let cut = (1..run.len()).find(|at| scan.is_settled(start + at) != scan.is_settled(start));
        let (head, tail) = run.split_at(cut.unwrap_or(0));
        [head, tail].map(|part| part.trim_matches('\''))
    });
    for run in runs.filter(|run| !run.is_empty()) {
        let range = range_of(text, run);
        let is_settled = |range: &Range<usize>| scan.is_settled(range.start) && scan.is_settled(range.end - 1);
        let mut look_up = |word| match remembered.get(word) {
            Some(&known) => known,
            None => {
                let known = scan.lexicons.word(word);
                let known =
                    (known, known.is_ordinary() || !known.any(Word::ANY_NAME) && is_derived(scan.lexicons, word));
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
        let whole = is_one
            || !stem.contains(char::is_numeric) && (stem.contains('\'') || stem.starts_with("Mc") || is_mac_name(stem));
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
                _ => tokens.push(Token {
                    start: range.start as u32,
                    end: range.end as u32,
                    word,
                    shape,
                    familiar,
                    technical: false,
                }),
            }
        }
    }
    weigh_topic(text, &mut tokens);
    tokens
}

/// Marks technical passages. Outside them, what only a large dictionary or a derivation makes a word may be a name.
fn weigh_topic(text: &str, tokens: &mut [Token]) {
    let mut last = None;
    for index in 0..tokens.len() {
        let word = tokens[index].word;
        tokens[index].technical = last.is_some_and(|last| index - last <= TOPIC_REACH);
        let is_medical =
            word.any(Word::MEDICAL) && !word.any(Word::COMMON | Word::ANY_NAME) && tokens[index].range().len() > 6;
        if word.any(Word::TECHNICAL) || is_medical {
            let from = index.saturating_sub(TOPIC_REACH).max(last.unwrap_or(0));
            // Ruby or Jenkins alone is no proof of the topic.
            let to = index + usize::from(!(word.any(Word::ALSO_NAME) && word.any(Word::VOCABULARY)));
            tokens[from..to].iter_mut().for_each(|token| token.technical = true);
            last = Some(index);
        }
    }
    for token in tokens.iter_mut().filter(|token| token.is_word() && !token.word.any(Word::USUAL)) {
        let (before, word) = (&text[..token.range().start], &text[token.range()]);
        token.familiar &= match token.shape {
            Shape::Capitalised => {
                (token.technical || before.ends_with(char::is_lowercase)) && !token.word.any(Word::PERSON)
            }
            _ if word.as_bytes().windows(3).any(|three| three[0] == three[1] && three[1] == three[2]) => true,
            _ => {
                token.technical
                    || word.len() > 7 && !token.word.any(Word::PERSON)
                    || [" a ", " the "].iter().any(|article| before.ends_with(article))
            }
        };
    }
}

fn is_mac_name(word: &str) -> bool {
    word.strip_prefix("Mac").is_some_and(|rest| Case::of(rest) == Case::Mixed && !super::among(rest, "address addr"))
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
