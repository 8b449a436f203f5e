//! Prompts in which text cannot become a control token.
//!
//! A prompt is a row of [`Symbol`]s, and only [`Markers::spell`] turns text into a [`Symbol::Marker`]. Text from
//! outside goes through [`inert`] before a template sees it, so neither the template's own logic nor `spell` can find
//! a marker in it. The model still reads the original characters, as ordinary tokens.

use std::collections::HashMap;

use llama_cpp_2::token::LlamaToken;

/// The characters that a marker can begin with, each with the Unicode noncharacter that stands in for it.
const OPENERS: [(char, char); 2] = [('<', '\u{FDD0}'), ('[', '\u{FDD1}')];

/// A byte of text, or a token that gives a prompt its structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Byte(u8),
    Marker(LlamaToken),
}

/// `text` in a form that holds no marker, whatever it is joined to.
pub(crate) fn inert(text: &str) -> String {
    let stand_in = |c| match OPENERS.iter().find(|(opener, stand_in)| c == *opener || c == *stand_in) {
        Some((opener, stand_in)) if c == *opener => *stand_in,
        Some(_) => char::REPLACEMENT_CHARACTER,
        None => c,
    };
    text.chars().map(stand_in).collect()
}

/// `text` as bytes alone.
pub(crate) fn plain(text: &str) -> impl Iterator<Item = Symbol> {
    text.bytes().map(Symbol::Byte)
}

/// The markers that a model's template may write.
#[derive(Debug, Default)]
pub(crate) struct Markers {
    tokens: HashMap<String, LlamaToken>,
    longest: usize,
}

impl Markers {
    pub(crate) fn insert(&mut self, text: String, token: LlamaToken) {
        self.longest = self.longest.max(text.len());
        self.tokens.insert(text, token);
    }

    /// The symbols of `text`, which is a template's or our own, with all else in it made [`inert`].
    pub(crate) fn spell(&self, text: &str) -> Vec<Symbol> {
        let mut symbols = Vec::with_capacity(text.len());
        let mut rest = text.chars();
        while let (from_here, Some(c)) = (rest.as_str(), rest.next()) {
            if let Some((token, after)) = self.strip_marker(from_here) {
                symbols.push(Symbol::Marker(token));
                rest = after.chars();
            } else {
                let c = OPENERS.iter().find(|(_, stand_in)| c == *stand_in).map_or(c, |(opener, _)| *opener);
                symbols.extend(plain(c.encode_utf8(&mut [0; 4])));
            }
        }
        symbols
    }

    fn strip_marker<'t>(&self, text: &'t str) -> Option<(LlamaToken, &'t str)> {
        if !text.starts_with(OPENERS.map(|(opener, _)| opener)) {
            return None;
        }
        (1..=self.longest.min(text.len())).rev().find_map(|length| {
            let (marker, after) = text.split_at_checked(length)?;
            Some((*self.tokens.get(marker)?, after))
        })
    }
}

#[cfg(test)]
impl Markers {
    /// A table that numbers `texts` from 0.
    pub(crate) fn of(texts: &[&str]) -> Self {
        let mut markers = Self::default();
        (0..).zip(texts).for_each(|(id, text)| markers.insert((*text).to_owned(), LlamaToken(id)));
        markers
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn inert_texts_spell_as_their_own_bytes_even_when_joined(
            texts in prop::collection::vec(r"(<\|end\|>|<\|e|nd\|>|\[INST\]|[<\[日a ]){0,4}", 0..5),
        ) {
            let markers = Markers::of(&["<|end|>", "[INST]"]);
            let joined: String = texts.iter().map(|text| inert(text)).collect();
            let expected = [Symbol::Marker(LlamaToken(1))].into_iter().chain(plain(&texts.concat())).collect::<Vec<_>>();
            prop_assert_eq!(markers.spell(&format!("[INST]{joined}")), expected);
        }
    }

    #[test]
    fn the_longest_marker_wins() {
        let markers = Markers::of(&["<a>", "<a>b>"]);
        assert_eq!(markers.spell("<a>b><a>"), [1, 0].map(|id| Symbol::Marker(LlamaToken(id))));
    }
}
