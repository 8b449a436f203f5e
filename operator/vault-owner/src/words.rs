//! Text as the full-text index takes it.
//!
//! SQLite's tokenizer splits at spaces, and Japanese has none. So a run of unspaced script is indexed as each pair of
//! neighbouring characters and then each single one, and is looked up as the phrase of its pairs. That finds any part
//! of the run, of any length, with no dictionary. This is part of the stored format.

use unicode_normalization::UnicodeNormalization;
use unicode_script::{Script, UnicodeScript};

/// What to index for `text`.
pub(crate) fn indexed(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    for run in runs(&folded(text)) {
        if is_unspaced(run[0]) {
            words.extend(run.windows(2).chain(run.chunks(1)).flat_map(|word| [' '].iter().chain(word)));
        } else {
            words.push(' ');
            words.extend(run);
        }
    }
    words
}

/// The FTS5 query for records that hold every word of `text`, or `None` if it has no word.
///
/// Nothing in `text` is FTS5 syntax, but for a `*` that ends a word.
pub(crate) fn query(text: &str) -> Option<String> {
    let text = folded(text);
    let phrases = text.split(|c| c.is_whitespace()).flat_map(runs).filter_map(|run| {
        if is_unspaced(run[0]) {
            let pairs = run.windows(run.len().min(2)).flat_map(|pair| [' '].iter().chain(pair));
            return Some(format!("\"{}\"", pairs.collect::<String>()));
        }
        let word: String = run.iter().map(|&c| if c == '"' || c.is_control() { ' ' } else { c }).collect();
        let prefix = if word.ends_with('*') { "*" } else { "" };
        word.contains(char::is_alphanumeric).then(|| format!("\"{word}\"{prefix}"))
    });
    Some(phrases.collect::<Vec<_>>().join(" AND ")).filter(|query| !query.is_empty())
}

/// The words of `text` that stand for any ending, without their `*`.
pub(crate) fn prefixes(text: &str) -> Vec<String> {
    let text = folded(text);
    let starred = text.split(|c| c.is_whitespace()).flat_map(runs).filter(|run| run.last() == Some(&'*'));
    let last_word =
        |run: &[char]| run.split(|c| !c.is_alphanumeric()).rfind(|word| !word.is_empty()).map(String::from_iter);
    starred.filter_map(last_word).collect()
}

/// Banks write katakana at half width, and input methods write digits at full width.
fn folded(text: &str) -> Vec<char> {
    if text.is_ascii() { text.chars().collect() } else { text.nfkc().collect() }
}

fn runs(text: &[char]) -> impl Iterator<Item = &[char]> {
    text.chunk_by(|&a, &b| is_unspaced(a) == is_unspaced(b))
}

fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && c.is_alphanumeric()
        && (matches!(c, 'ー' | '〆')
            || matches!(c.script(), Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul))
}
