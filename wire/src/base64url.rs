//! base64url, written with padding as RFC 9577 asks and read with or without. Also usable as `#[serde(with)]`.

use base64::{
    Engine,
    engine::general_purpose::{URL_SAFE, URL_SAFE_PAD_INDIFFERENT},
};
use serde::{Deserialize, Deserializer, Serializer, de::Error};

use crate::Malformed;

pub(crate) fn encode(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE.encode(bytes)
}

pub(crate) fn decode(text: &str) -> Result<Vec<u8>, Malformed> {
    URL_SAFE_PAD_INDIFFERENT.decode(text).map_err(|_| Malformed("base64url"))
}

pub(crate) fn serialize<S: Serializer>(bytes: impl AsRef<[u8]>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&encode(bytes))
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: TryFrom<Vec<u8>>>(deserializer: D) -> Result<T, D::Error> {
    let bytes = decode(&String::deserialize(deserializer)?).map_err(D::Error::custom)?;
    T::try_from(bytes).map_err(|_| D::Error::custom("wrong length or content"))
}
