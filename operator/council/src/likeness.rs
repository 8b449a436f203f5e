//! Whether two texts say the same thing, judged by their wording alone.

use std::collections::{BTreeSet, HashSet};

use unicode_normalization::UnicodeNormalization;

/// Words that tell two English sentences apart no better than chance.
const FILLER: [&str; 22] = [
    "a", "an", "and", "are", "at", "be", "by", "for", "from", "in", "is", "it", "its", "of", "on", "or", "that", "the",
    "there", "this", "to", "your",
];
/// A word's first letters stand in for its stem.
const STEM_CHARS: usize = 5;
/// A run of this many letters and digits is about eight English words, and is not shared by chance.
const RUN_CHARS: usize = 36;

/// The words of a sentence, without order, case, width or endings. Japanese is taken two characters at a time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wording(BTreeSet<String>);

impl Wording {
    pub(crate) fn of(text: &str) -> Self {
        let letters: Vec<char> = fold(text).collect();
        let mut terms = BTreeSet::new();
        let same_run = |a: &char, b: &char| a.is_alphanumeric() && b.is_alphanumeric() && a.is_ascii() == b.is_ascii();
        for run in letters.chunk_by(same_run).filter(|run| run[0].is_alphanumeric()) {
            let word = String::from_iter(run);
            if !run[0].is_ascii() {
                terms.extend(run.windows(run.len().min(2)).map(String::from_iter));
            } else if word.contains(|c: char| c.is_ascii_digit()) {
                terms.insert(word);
            } else if !FILLER.contains(&&*word) {
                terms.insert(word.trim_end_matches('s').chars().take(STEM_CHARS).collect());
            }
        }
        Self(terms)
    }

    /// Whether at least three quarters of the terms are shared, and no numbers differ: line 10 is not line 20.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let has_own_number = |one: &Self, other: &Self| {
            one.0.difference(&other.0).any(|term| term.contains(|c: char| c.is_ascii_digit()))
        };
        let shared = self.0.intersection(&other.0).count();
        let numbers_differ = has_own_number(self, other) && has_own_number(other, self);
        shared > 0 && 8 * shared >= 3 * (self.0.len() + other.0.len()) && !numbers_differ
    }

    /// Whether any term is shared.
    pub(crate) fn touches(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    /// Whether every term of `part` is here.
    pub(crate) fn contains(&self, part: &Self) -> bool {
        !part.0.is_empty() && self.0.is_superset(&part.0)
    }
}

/// Whether more than half of `summary` was lifted from `work` in long runs, whatever the spacing and punctuation.
pub(crate) fn is_copy(summary: &str, work: &str) -> bool {
    let letters = |text: &str| fold(text).filter(|c| c.is_alphanumeric()).collect::<Vec<char>>();
    let (summary, work) = (letters(summary), letters(work));
    // A Japanese character says about as much as two or three letters.
    let dense = summary.iter().filter(|c| !c.is_ascii()).count() * 2 > summary.len();
    let run = (if dense { RUN_CHARS * 2 / 5 } else { RUN_CHARS }).min(summary.len()).min(work.len()).max(1);
    let runs: HashSet<&[char]> = work.windows(run).collect();
    let mut lifted = vec![false; summary.len()];
    for (start, _) in summary.windows(run).enumerate().filter(|(_, window)| runs.contains(window)) {
        lifted[start..start + run].fill(true);
    }
    lifted.iter().filter(|lifted| **lifted).count() * 2 > summary.len()
}

fn fold(text: &str) -> impl Iterator<Item = char> {
    text.nfkc().flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alike(one: &str, other: &str) -> bool {
        Wording::of(one).resembles(&Wording::of(other))
    }

    #[test]
    fn a_rewording_is_alike_and_another_point_is_not() {
        assert!(alike("SQL injection in the login query", "The login query allows SQL injection."));
        assert!(alike("歯医者を予約する", "歯医者を予約すること"));
        assert!(!alike("SQL injection in login", "SQL injection in search"));
        assert!(!alike("Unchecked index into the buffer on line 10", "Unchecked index into the buffer on line 20"));
        assert!(!alike("Call the dentist", "Call the bank"));
    }

    #[test]
    fn lifted_sentences_are_a_copy_however_they_are_dressed() {
        let work = "First, go to bed at the same hour every night of the week. Second, keep the bedroom cool and dark. \
                    毎晩同じ時刻に寝て、寝室は涼しく暗く保ちましょう。";
        assert!(is_copy(work, work));
        assert!(is_copy("**GO TO BED** at the same hour,\nevery night of the week!", work));
        assert!(is_copy("毎晩同じ時刻に寝て 寝室は涼しく暗く", work));
        assert!(is_copy("Sleep more.", "Sleep more."));
        assert!(!is_copy("Fix a regular bedtime, and keep the bedroom cool.", work));
        assert!(!is_copy("就寝時刻を固定し、寝室の環境を整える。", work));
    }
}
