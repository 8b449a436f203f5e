//! The issuer's directory (RFC 9578 §4), with two fields of SnowClaw's own.

use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

use crate::{Digest, Malformed, token::TokenKey};

/// The most token keys that may be live at once. Each one splits the crowd.
pub const MAX_TOKEN_KEYS: usize = 3;
/// The most key bundles that an issuer may vouch for at once.
pub const MAX_WITNESSED: usize = 4;

/// What the issuer publishes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Directory {
    /// Where to send token requests.
    pub issuer_request_uri: String,
    /// The live keys, newest first. Those of a type that this release does not know are passed over.
    #[serde(deserialize_with = "of_type_2")]
    pub token_keys: Vec<Entry>,
    /// The digests of the gateway's key bundles that the issuer has lately seen, in hexadecimal.
    #[serde(default, rename = "snowclaw-key-bundles")]
    pub bundles: Vec<String>,
    /// The ids of the keys that are retired for good, in hexadecimal. Mere absence from the list retires no key, so
    /// that one stale replica cannot void everybody's tokens.
    #[serde(default, rename = "snowclaw-retired-keys")]
    pub retired_keys: Vec<String>,
}

/// A live token key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Entry {
    /// Always 2.
    pub token_type: u16,
    /// The key.
    pub token_key: TokenKey,
    /// When clients should start to use it, in Unix seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_before: Option<u64>,
}

impl Directory {
    /// Reads a directory, and refuses one that would split the crowd further than the limits allow.
    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let directory: Self = serde_json::from_slice(bytes).map_err(|_| Malformed("issuer directory"))?;
        if directory.token_keys.len() > MAX_TOKEN_KEYS || directory.bundles.len() > MAX_WITNESSED {
            return Err(Malformed("issuer directory"));
        }
        Ok(directory)
    }

    /// Whether the issuer has seen the bundle with this digest.
    pub fn witnesses(&self, bundle: &Digest) -> bool {
        self.bundles.contains(&hex::encode(bundle))
    }
}

fn of_type_2<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Entry>, D::Error> {
    let entries = Vec::<Value>::deserialize(deserializer)?.into_iter().filter(|entry| entry["token-type"] == 2);
    entries.map(|entry| serde_json::from_value(entry).map_err(D::Error::custom)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_of_another_type_is_passed_over_and_a_broken_one_of_ours_is_not() {
        let with = |kind| {
            format!(r#"{{"issuer-request-uri": "/", "token-keys": [{{"token-type": {kind}, "token-key": "AA"}}]}}"#)
        };
        assert_eq!(Directory::decode(with(9).as_bytes()).unwrap().token_keys, []);
        assert!(Directory::decode(with(2).as_bytes()).is_err());
    }
}
