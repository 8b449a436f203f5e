//! Finds text that cannot be judged. Each function gives the offset of the first such place.

use super::tokens::{Shape, Token, Tokens};
use super::{Scan, pattern, range_of};
use crate::lexicon::Word;
use crate::script::{is_hiragana, is_japanese, is_kanji, is_katakana};

pattern!(ENCODED = r"[A-Za-z0-9+/_-]{40,}={0,2}(?:[ \t]*[\r\n]+[ \t]*[A-Za-z0-9+/_-]{40,}={0,2})*"
    r"|(?:(?:\\x|0x|=)?[0-9A-Fa-f]{2}(?:[ ,:]|, )?){64,}|(?:(?:[0-9a-f]{4} ){8} [ -~]{16}\n[0-9a-f]{8}: ){2,}");
// UTF-8 that was read as Latin-1, or as Shift JIS.
pattern!(
    MISREAD =
        r"(?:[ÃÂãâåæçèé][\u{80}-\u{BF}€‚ƒ„†‡ˆ‰Š‹ŒŽ•š›œžŸ][^\x00-\x7F]?[ -~]{0,24}){3,}|(?:[縺繧繝][^\n]{1,3}){3,}"
);

/// A key or a digest is shorter than this, and is simply hidden.
const MIN_BLOB_BYTES: usize = 130;

/// Frequent in Chinese, and unused or rare in Japanese.
const CHINESE: &str =
    "们这说对吗呢吧么没过还给让请谢个为应该发现问题时间见长东车电话帮们這說嗎沒們很你您她哪謝麼從與讓幫";

pub(super) fn opaque_blob(scan: &Scan<'_>) -> Option<usize> {
    let is_blob = |run: &str| {
        // A list of digests is no blob, and neither is a long path or a ruled line.
        let is_digests = run.lines().all(|line| {
            [40, 64].contains(&line.trim().len()) && line.trim().bytes().all(|byte| byte.is_ascii_hexdigit())
        });
        let is_words =
            || run.len() < 4096 && run.split(['/', '_', '-', '\n']).all(|part| part.len() < 32) && !run.contains(' ');
        run.len() >= MIN_BLOB_BYTES && !is_digests && !is_words() && run.contains(char::is_alphabetic)
    };
    ENCODED
        .find_iter(scan.text)
        .find(|run| !scan.is_settled(run.start()) && is_blob(run.as_str()))
        .map(|run| run.start())
}

pub(super) fn garbled(text: &str) -> Option<usize> {
    // Terminals leave escapes, bells and backspaces in a log.
    let is_binary = |c: char| c == '\u{FFFD}' || c.is_control() && !matches!(c, '\u{7}'..='\r' | '\u{1B}');
    text.find(is_binary).or_else(|| if text.is_ascii() { None } else { MISREAD.find(text).map(|found| found.start()) })
}

/// A foreign name or address is merely hidden. A foreign sentence may hold a name that reads as an English word.
pub(super) fn foreign_passage(text: &str, tokens: &[Token]) -> Option<usize> {
    let tokens = Tokens { text, all: tokens };
    let mut first = 0;
    for index in 1..=tokens.all.len() {
        let gap = tokens.gap(index);
        let goes_on = gap.len() <= 3 && gap.ends_with(' ') && !gap.contains(['.', '\n', '\r', '|', '\t', '='])
            || gap == "-"
            || gap.is_empty();
        if !goes_on || index == tokens.all.len() || index - first == 24 {
            if is_foreign(tokens, first..index) {
                return Some(tokens.at(first).range().start);
            }
            first = index;
        }
    }
    chinese(text)
}

fn is_foreign(tokens: Tokens<'_>, sentence: std::ops::Range<usize>) -> bool {
    let (mut english, mut grammar, mut strange, mut foreign, mut other_script) = (0, 0, 0, 0, 0);
    for index in sentence.filter(|&index| tokens.at(index).is_word()) {
        let (token, word) = (tokens.at(index), tokens.word(index));
        let is_latin = word.starts_with(|c| c < '\u{250}' || ('\u{1E00}'..'\u{1F00}').contains(&c));
        let is_caseless = !word.contains(|c: char| c.is_lowercase() || c.is_uppercase());
        let stands_alone = tokens.gap(index).ends_with(' ') || tokens.gap(index + 1).starts_with(' ');
        match token.shape {
            // Thai and its neighbours have no spaces, so one run is several words.
            _ if !is_latin && is_caseless => other_script += word.chars().count().div_ceil(6),
            Shape::Lower if !is_latin => other_script += usize::from(word.chars().count() > 1),
            _ if token.word.any(Word::FOREIGN) && stands_alone => foreign += 1,
            _ if token.word.any(Word::FUNCTION) && word.len() > 2 => grammar += 1,
            Shape::Lower if token.word.any(Word::COMMON | Word::VOCABULARY) => english += usize::from(word.len() > 3),
            Shape::Lower if stands_alone && !token.familiar && !token.word.any(Word::NAME) => strange += 1,
            _ => {}
        }
    }
    other_script >= 3
        || foreign >= 2 && strange >= 1 && foreign + strange >= 4 && foreign + strange > english + 2 * grammar
        || foreign >= 4 && grammar == 0
        || strange >= 5 && grammar == 0 && strange > 3 * english
}

fn chinese(text: &str) -> Option<usize> {
    if text.is_ascii() {
        return None;
    }
    let mut sentences = text.split(['\n', '。', '?', '!']).filter(|sentence| sentence.contains(is_japanese));
    let found = sentences.find(|sentence| {
        let count = |wanted: &dyn Fn(char) -> bool| sentence.chars().filter(|&c| wanted(c)).count();
        let (kanji, kana) = (count(&is_kanji), count(&|c| is_hiragana(c) || is_katakana(c)));
        let (telling, usual) =
            (count(&|c| is_kanji(c) && CHINESE.contains(c)), count(&|c| "的是我了在不他有".contains(c)));
        kanji >= 5
            && kana * 8 < kanji
            && (telling >= 2 || telling + usual >= 3 && (telling > 0 || sentence.contains(['是', '我'])))
    });
    found.map(|sentence| range_of(text, sentence).start)
}
