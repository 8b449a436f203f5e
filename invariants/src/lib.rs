//! SnowClaw's privacy claims, as `claims.toml` lists them.

#[cfg(doctest)]
mod only_cleared_leaves;

use serde::{Deserialize, Serialize};

/// What is claimed, and what is not.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Claims {
    /// In the order of the file.
    #[serde(rename(deserialize = "claim"))]
    pub claims: Vec<Claim>,
    /// What SnowClaw does not protect against.
    pub disclosed: Vec<Disclosure>,
}

/// One promise.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// Its short name, such as `no-egress`.
    pub name: String,
    /// The promise, in a sentence.
    pub meaning: String,
    /// The tests that prove it, each as `path::function`.
    #[serde(default)]
    pub tests: Vec<String>,
    /// The same observations with the protection taken away, which must see the leak.
    #[serde(default)]
    pub controls: Vec<String>,
    /// Why it is not held, where it is not.
    pub disclosed: Option<String>,
}

/// One thing that is not promised.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Disclosure {
    /// Its short name.
    pub name: String,
    /// What can happen.
    pub reason: String,
}

impl Claims {
    /// The list that this build was made with.
    pub fn built_in() -> Result<Self, toml::de::Error> {
        toml::from_str(include_str!("../claims.toml"))
    }
}
