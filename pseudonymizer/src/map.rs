use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::kind::Kind;
use crate::restore::Restorer;

/// The real values of one conversation and their placeholders. It is as secret as the text was.
///
/// Placeholders are drawn at random as values are met, so two maps have nothing in common, and the map is the only way
/// back. `Debug` shows no value.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PseudonymMap {
    version: Version,
    pub(crate) entries: Vec<Entry>,
    /// Real network prefixes and their placeholders, which keep neighbours together.
    pub(crate) subnets: BTreeMap<String, String>,
    /// Digests of the texts that masking has produced, which are not masked a second time.
    outputs: BTreeSet<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        if number == u32::from(Self) {
            Ok(Self)
        } else {
            Err("the map was written by a newer release; upgrade to read it")
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub(crate) kind: Kind,
    /// Byte for byte as in the text, escapes included.
    pub(crate) real: Box<str>,
    pub(crate) fake: Box<str>,
    /// It once stood in the middle of a word, so it is restored there too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) glued: bool,
    /// A later text held the placeholder as a real value. It is still restored, but no longer given out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) retired: bool,
}

impl PseudonymMap {
    /// Puts the real values back in a whole text.
    pub fn restore(&self, text: &str) -> String {
        let mut restorer = self.restorer();
        restorer.push(text) + &restorer.finish()
    }

    /// Puts the real values back in a text that arrives in pieces.
    pub fn restorer(&self) -> Restorer<'_> {
        Restorer::new(&self.entries)
    }

    /// Whether nothing has been hidden yet.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn record_output(&mut self, masked: &str) {
        self.outputs.insert(digest(masked));
    }

    pub(crate) fn is_own_output(&self, text: &str) -> bool {
        !self.outputs.is_empty() && self.outputs.contains(&digest(text))
    }
}

impl fmt::Debug for PseudonymMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PseudonymMap({} values)", self.entries.len())
    }
}

fn digest(text: &str) -> String {
    blake3::hash(text.trim().as_bytes()).to_hex().to_string()
}
