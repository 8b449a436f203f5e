//! The pattern in `Bash(…)`.

use super::Piece;

/// Text in which `*` stands for anything, spaces included.
#[derive(Clone, Debug)]
pub(crate) struct CommandPattern(String);

impl CommandPattern {
    pub(super) fn new(pattern: &str) -> Self {
        let pattern = pattern.strip_suffix(":*").map_or_else(|| pattern.to_owned(), |head| format!("{head} *"));
        Self(pattern.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// For deny and ask: whether any spelling of `piece` matches.
    pub(crate) fn catches(&self, piece: &Piece) -> bool {
        self.matches(&piece.source) || piece.spellings.iter().any(|spelling| self.matches(&spelling.text))
    }

    /// For deny and ask: whether `piece` could match once the shell has filled in what is not known yet.
    pub(crate) fn might_catch(&self, piece: &Piece) -> bool {
        let (head, rest) = self.0.split_once('*').map_or((self.0.as_str(), None), |(head, rest)| (head, Some(rest)));
        let mut known = piece.spellings.iter().filter_map(|spelling| spelling.known.as_deref());
        known.any(|known| {
            head.starts_with(known.trim_end()) && head.len() <= known.len()
                || head.starts_with(known)
                || rest.is_some() && known.starts_with(head)
        })
    }

    /// For allow: whether `piece` matches as written, or behind wrappers that change nothing.
    pub(crate) fn permits(&self, piece: &Piece) -> bool {
        let plain = piece.spellings.iter().filter(|spelling| spelling.equivalent);
        self.0 == piece.source || plain.into_iter().any(|spelling| self.matches(&spelling.text))
    }

    /// A final ` *` needs a word boundary, and also accepts no arguments.
    pub(super) fn matches(&self, command: &str) -> bool {
        wildcard(&self.0, command) || self.0.strip_suffix(" *").is_some_and(|head| wildcard(head, command))
    }
}

pub(super) fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
