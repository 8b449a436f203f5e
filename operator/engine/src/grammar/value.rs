//! How a value is written inside a call.

use std::borrow::Cow;

use memchr::memmem;

use super::ground::Fit;

/// The escapes that a model may write in JSON, each with the byte that it stands for.
const ESCAPES: [(u8, u8); 5] = [(b'"', b'"'), (b'\\', b'\\'), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t')];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// As the inside of a JSON string.
    Json,
    /// As it is. It cannot hold this text, which ends it.
    Until(&'static str),
}

impl Quoting {
    pub(crate) fn quote(self, value: &str) -> String {
        match self {
            Self::Json => {
                let quoted = serde_json::Value::from(value).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            }
            Self::Until(_) => value.to_owned(),
        }
    }

    /// The value of `raw`, which fits whole.
    pub(super) fn unquote(self, raw: &[u8]) -> String {
        self.decode(raw).map(|(value, _)| String::from_utf8_lossy(&value).into_owned()).unwrap_or_default()
    }

    /// How `raw` fits, given how each value does.
    pub(super) fn fit(self, raw: &[u8], fit: impl Fn(&[u8]) -> Fit) -> Fit {
        let Some((value, mid_escape)) = self.decode(raw) else { return Fit::No };
        match str::from_utf8(&value) {
            Ok(_) if mid_escape => {
                let can_go_on = ESCAPES.iter().any(|(_, byte)| fit(&[&value[..], &[*byte]].concat()) != Fit::No);
                if can_go_on { Fit::Start } else { Fit::No }
            }
            Ok(_) => fit(&value),
            Err(error) if error.error_len().is_none() && !mid_escape => fit(&value).min(Fit::Start),
            Err(_) => Fit::No,
        }
    }

    /// The bytes that `raw` stands for, and whether it stops in the middle of an escape.
    fn decode(self, raw: &[u8]) -> Option<(Cow<'_, [u8]>, bool)> {
        if let Self::Until(end) = self {
            return memmem::find(raw, end.as_bytes()).is_none().then_some((raw.into(), false));
        }
        let (mut value, mut bytes) = (Vec::with_capacity(raw.len()), raw.iter());
        while let Some(&byte) = bytes.next() {
            value.push(match byte {
                b'"' | ..0x20 => return None,
                b'\\' => match bytes.next() {
                    Some(letter) => ESCAPES.iter().find(|(known, _)| known == letter)?.1,
                    None => return Some((value.into(), true)),
                },
                _ => byte,
            });
        }
        Some((value.into(), false))
    }
}
