use serde::Deserialize;
use snowclaw_service::{Limits, Listen, PerAddress, Seconds, state::Location};
use snowclaw_wire::envelope::Endpoint;

/// `issuer.toml`. Its template, which `init` writes, explains each setting.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the template says it")]
pub struct Config {
    pub gateway: Endpoint,
    pub database: Location,
    pub sync_s: Option<Seconds<600>>,
    pub server: Listen,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub per_address: PerAddress,
}

impl Config {
    /// The defaults, with the embedded database.
    pub fn new(gateway: Endpoint, server: Listen) -> Self {
        let database = Location::Sqlite("accounts.db".into());
        Self { gateway, database, sync_s: None, server, limits: Limits::default(), per_address: PerAddress::default() }
    }
}
