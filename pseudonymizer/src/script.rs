//! Classes of characters, and letter case.

pub(crate) fn is_kanji(c: char) -> bool {
    matches!(c, '々' | '〆' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}

pub(crate) fn is_hiragana(c: char) -> bool {
    matches!(c, 'ぁ'..='ゖ' | 'ゝ' | 'ゞ')
}

pub(crate) fn is_katakana(c: char) -> bool {
    matches!(c, 'ァ'..='ヺ' | 'ー'..='ヾ')
}

pub(crate) fn is_japanese(c: char) -> bool {
    c >= '々' && (is_kanji(c) || is_hiragana(c) || is_katakana(c))
}

/// A letter of a script other than Japanese. Japanese has no spaces, so a word of any other script ends where it begins.
pub(crate) fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic()
        || !c.is_ascii() && !is_japanese(c) && (c.is_alphabetic() || unicode_normalization::char::is_combining_mark(c))
}

pub(crate) fn is_letter_or_digit(c: char) -> bool {
    c.is_ascii_digit() || is_letter(c)
}

/// In a [`View`](crate::view::View), an escaped line break is a carriage return.
pub(crate) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

/// Whether two neighbouring characters belong to one word. `camelCase` and `name42` are two words each.
pub(crate) fn joined(left: char, right: char) -> bool {
    left.is_ascii_digit() && right.is_ascii_digit()
        || is_letter(left) && is_letter(right) && !(left.is_lowercase() && right.is_uppercase())
        || is_katakana(left) && is_katakana(right)
}

/// One character for all of its cases and widths.
pub(crate) fn fold(c: char) -> char {
    match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        '！'..='～' => char::from((c as u32 - 0xFEE0) as u8).to_ascii_lowercase(),
        '\u{3000}' => ' ',
        'ς' => 'σ',
        _ if is_japanese(c) => c,
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

pub(crate) fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(fold).collect() }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Lower,
    Upper,
    /// Both cases, or a script that has none.
    Mixed,
}

impl Case {
    pub(crate) fn of(text: &str) -> Self {
        match (text.chars().any(char::is_lowercase), text.chars().any(char::is_uppercase)) {
            (true, false) => Self::Lower,
            (false, true) => Self::Upper,
            _ => Self::Mixed,
        }
    }

    pub(crate) fn apply(self, text: &str) -> String {
        match self {
            Self::Lower => text.to_lowercase(),
            Self::Upper => text.to_uppercase(),
            Self::Mixed => {
                let mut characters = text.chars();
                characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
            }
        }
    }
}
