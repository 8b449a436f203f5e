use crate::kind::Kind;
use crate::map::Entry;
use crate::matcher::{Builder, Key, Matcher};
use crate::script::{Case, is_letter_or_digit, joined};

/// Restores a stream. However the text is cut, the pieces add up to the same result.
///
/// It holds back only what may be the start of a placeholder. Placeholders are known in any letter case and width, and
/// through Markdown's escapes; a longer word or number that merely contains one is left alone.
#[must_use = "the end of the text stays inside until `finish`"]
pub struct Restorer<'a> {
    entries: &'a [Entry],
    placeholders: Matcher<u32>,
    held: String,
    /// The two characters before `held`, nearest first.
    before: [char; 2],
}

enum Step<'a> {
    Wait,
    Pass,
    Restore(usize, &'a Entry),
}

impl<'a> Restorer<'a> {
    pub(crate) fn new(entries: &'a [Entry]) -> Self {
        let mut placeholders = Builder::default();
        for (index, entry) in (0..).zip(entries) {
            placeholders.insert(&entry.fake, index);
        }
        Self { entries, placeholders: placeholders.build(), held: String::new(), before: [' '; 2] }
    }

    /// Takes the next piece, and returns all that can be shown so far.
    pub fn push(&mut self, piece: &str) -> String {
        self.advance(piece, false, |_, _| ())
    }

    /// Ends the stream, and returns what was held back.
    #[must_use]
    pub fn finish(mut self) -> String {
        self.advance("", true, |_, _| ())
    }

    /// Tells `restored` of each value and of its offset in the result.
    pub(crate) fn advance(&mut self, piece: &str, ended: bool, mut restored: impl FnMut(usize, &Entry)) -> String {
        let text = std::mem::take(&mut self.held) + piece;
        let (mut rest, mut out) = (text.as_str(), String::with_capacity(text.len()));
        while let Some(first) = rest.chars().next() {
            let len = match self.step(rest, ended) {
                Step::Wait => break,
                Step::Pass => {
                    out.push(first);
                    first.len_utf8()
                }
                Step::Restore(len, entry) => {
                    restored(out.len(), entry);
                    out.push_str(&respelled(entry, &rest[..len]));
                    len
                }
            };
            self.before = rest[..len].chars().fold(self.before, |[last, _], c| [c, last]);
            rest = &rest[len..];
        }
        self.held = rest.to_owned();
        out
    }

    fn step(&self, text: &str, ended: bool) -> Step<'a> {
        let (mut step, mut undecided) = (Step::Pass, false);
        let may_grow = self.placeholders.walk(text, |len, keys| {
            let (written, after) = text.split_at(len);
            let entry = self.choose(keys, written);
            undecided |= matches!(after, "" | ".");
            if entry.glued || stands_alone(entry.kind, self.before.into_iter(), written, after) {
                step = Step::Restore(len, entry);
            }
        });
        if !ended && (may_grow || undecided) { Step::Wait } else { step }
    }

    /// Entries that differ only in case share a key. The one spelled as written wins.
    fn choose(&self, keys: &[Key<u32>], written: &str) -> &'a Entry {
        let entry = |key: &Key<u32>| &self.entries[key.value as usize];
        keys.iter().map(entry).find(|entry| *entry.fake == *written).unwrap_or_else(|| entry(&keys[0]))
    }
}

/// Whether a placeholder is a word or number of its own. `before` runs backwards from it.
pub(crate) fn stands_alone(kind: Kind, before: impl Iterator<Item = char>, written: &str, after: &str) -> bool {
    let (Some(first), Some(last)) = (written.chars().next(), written.chars().next_back()) else { return false };
    if kind.is_name() || kind == Kind::User {
        return !{ before }.next().is_some_and(|c| joined(c, first)) && !after.starts_with(|c| joined(last, c));
    }
    !runs_on(first, before) && !runs_on(last, after.chars())
}

fn runs_on(edge: char, mut outside: impl Iterator<Item = char>) -> bool {
    match outside.next() {
        Some('.') => edge.is_ascii_digit() && outside.next().is_some_and(|c| c.is_ascii_digit()),
        next => is_letter_or_digit(edge) && next.is_some_and(is_letter_or_digit),
    }
}

/// A name follows the case that its placeholder was given. Any other value has one right spelling.
fn respelled(entry: &Entry, written: &str) -> String {
    let case = Case::of(written);
    if entry.kind.is_name() && case != Case::of(&entry.fake) && !entry.real.contains('\\') {
        return case.apply(&entry.real);
    }
    entry.real.to_string()
}
