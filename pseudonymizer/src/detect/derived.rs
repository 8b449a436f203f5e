//! Words that no list has, as a word or as a name, and that are ordinary all the same: `deduped`, `sooo`, `maxsize`.

use crate::lexicon::{Lexicons, Word};
use crate::script::Case;

/// Endings by which drugs are given their generic names.
const DRUG_STEMS: &str = "mab tinib ciclib parib statin pril sartan olol dipine gliflozin gliptin glutide prazole xaban \
    gepant triptan oxetine azepam cillin mycin floxacin conazole navir buvir previr parin";

pub(super) fn is_derived(lexicons: &Lexicons, word: &str) -> bool {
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
        let known = lexicons.word(stem);
        stem.len() >= shortest
            && known.any(Word::COMMON | Word::VOCABULARY | Word::FUNCTION)
            && !known.any(Word::MOSTLY_NAME)
    };
    let is_inflected = |word: &str| {
        ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending)).any(|stem| {
            is_plain(stem, 3)
                || stem.len() > 3 && (is_plain(&format!("{stem}e"), 4) || lexicons.is_ordinary(stem) && stem.len() > 5)
        })
    };
    let squeezed = |longest: usize| {
        let runs = lower.as_bytes().chunk_by(|a, b| a == b);
        runs.flat_map(|run| &run[..if run.len() > 2 { longest } else { run.len() }])
            .map(|&byte| char::from(byte))
            .collect::<String>()
    };
    is_inflected(&lower)
        || BEGINNINGS
            .iter()
            .filter_map(|start| lower.strip_prefix(start))
            .any(|stem| is_plain(stem, 4) || stem.len() > 5 && is_inflected(stem))
        || is_plain(&squeezed(1), 2)
        || is_plain(&squeezed(2), 2)
        || lower.ends_with("in") && lower.len() > 5 && is_plain(&format!("{lower}g"), 5)
        || DRUG_STEMS.split(' ').any(|stem| lower.ends_with(stem) && lower.len() > stem.len() + 2)
        || Case::of(word) == Case::Lower && lower.len() > 3 && lexicons.is_clipped(word)
        || is_compound(lexicons, &lower)
}

/// Words run together, at least one of them a programmer's. `darkwolf` is no such word, and may be somebody's handle.
fn is_compound(lexicons: &Lexicons, word: &str) -> bool {
    // For each length: whether that much is made of words, and if so whether a programmer's is among them.
    let mut reached = vec![None; word.len() + 1];
    reached[0] = Some(false);
    // `mtime`, `ENOTDIR`.
    reached[1] = (word.len() > 4).then_some(false);
    for end in 2..=word.len() {
        for start in end.saturating_sub(14)..end - 1 {
            let Some(so_far) = reached[start] else { continue };
            let (known, len) = (lexicons.word(&word[start..end]), end - start);
            let is_code = known.any(Word::PART) || len > 2 && known.any(Word::VOCABULARY) && known.any(Word::TECHNICAL);
            let is_plain = start != 1 && (len > 3 && known.any(Word::COMMON) || len == 3 && known.any(Word::EVERYDAY));
            if known.any(Word::PART) || (is_code && len > 3 || is_plain) && !known.any(Word::ALSO_NAME) {
                reached[end] = reached[end].max(Some(so_far || is_code && len > 2));
            }
        }
    }
    reached[word.len()] == Some(true)
}
