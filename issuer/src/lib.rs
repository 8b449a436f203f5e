//! A Privacy Pass issuer (RFC 9578, type 2): it knows who paid, and not what for.
//!
//! It also witnesses the gateway's key bundle, so that a client has a second party's word that its keys are everybody's.

mod accounts;
mod admin;
mod config;
pub mod keys;
mod signing;
mod witness;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock},
    time::Duration,
};

use anyhow::Result;
use http::{HeaderValue, Method, StatusCode};
use snowclaw_service::{
    Counter, Request, Response, Seconds, Service, Upstream, respond,
    state::{self, Database, Schema},
};
use snowclaw_wire::{
    digest,
    directory::Directory,
    envelope::{media, path},
    issuance::{self, CREDIT_FIELD, MAX_BATCH_SIZE, TokenRequest},
};

pub use accounts::{Account, AccountError, Accounts, Credential, MAX_PAYMENT, Name};
pub use config::Config;

use crate::{accounts::Grant, keys::Keys, signing::Signers};

const SCHEMA: Schema = Schema { version_table: "issuer_version", migrations: &[include_str!("schema/1.sql")] };

/// The issuer.
pub struct Issuer {
    dir: PathBuf,
    keys: RwLock<Arc<Keys>>,
    database: Database,
    gateway: Upstream,
    sync_interval: Duration,
    signers: Signers,
    issued: Counter,
    repeated: Counter,
    unknown_accounts: Counter,
    out_of_credit: Counter,
}

impl Issuer {
    /// Opens the keys and the database of the issuer in `dir`.
    pub async fn open(dir: &Path, config: &Config) -> Result<Self> {
        let trust = config.server.trust_in(dir);
        Ok(Self {
            dir: dir.to_owned(),
            keys: RwLock::new(Arc::new(Keys::load(dir, state::now())?)),
            database: Database::open(dir, &config.database, &SCHEMA, trust.as_deref()).await?,
            gateway: Upstream::new(&config.gateway, path::PROPOSED_BUNDLE, trust.as_deref())?,
            sync_interval: config.sync_s.map_or(state::SYNC_INTERVAL, Seconds::seconds),
            signers: Signers::new(),
            issued: Counter::default(),
            repeated: Counter::default(),
            unknown_accounts: Counter::default(),
            out_of_credit: Counter::default(),
        })
    }

    /// The accounts and their credit.
    pub fn accounts(&self) -> Accounts<'_> {
        Accounts(&self.database)
    }

    /// Checks that the gateway answers.
    pub async fn probe(&self) -> Result<()> {
        self.gateway.fetch().await.map(drop)
    }

    fn keys(&self) -> Arc<Keys> {
        Arc::clone(&self.keys.read().unwrap_or_else(PoisonError::into_inner))
    }

    async fn sync(&self) -> Result<()> {
        let now = state::now();
        let keys = Arc::new(Keys::load(&self.dir, now)?);
        *self.keys.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&keys);
        for key_id in &keys.retired {
            self.accounts().forget_issuances(key_id).await?;
        }
        witness::record(&self.database, &digest(self.gateway.fetch().await?), now).await
    }

    async fn directory(&self) -> Result<Response> {
        let keys = self.keys();
        let directory = Directory {
            issuer_request_uri: path::ISSUANCE.to_owned(),
            token_keys: keys.live.iter().map(keys::SigningKey::entry).collect(),
            // From the database, so that no replica lags behind the one that the gateway asked.
            bundles: witness::listed(&self.database, state::now()).await?,
            retired_keys: keys.retired.iter().map(hex::encode).collect(),
        };
        let response = respond::whole(StatusCode::OK, media::DIRECTORY, serde_json::to_vec(&directory)?);
        Ok(respond::with(response, ("cache-control", "max-age=60")))
    }

    async fn issue(&self, request: &Request) -> Result<Response> {
        let content_type = respond::field(request.headers(), "content-type");
        let is_batch = media::is(content_type, media::BATCH_REQUEST);
        if !is_batch && !media::is(content_type, media::TOKEN_REQUEST) {
            return Ok(respond::status(StatusCode::UNSUPPORTED_MEDIA_TYPE));
        }
        let Some(credential) = Credential::bearer(request.headers()) else { return Ok(self.unknown_account()) };
        let body = request.body();
        let requests =
            if is_batch { TokenRequest::decode_batch(body) } else { TokenRequest::decode(body).map(|one| vec![one]) };
        let mut work = match requests {
            Ok(requests) => signing::Work::new(self.keys(), requests),
            Err(malformed) => return Ok(respond::text(StatusCode::UNPROCESSABLE_ENTITY, malformed)),
        };
        let Some(order) = work.order() else {
            let status = if is_batch { StatusCode::BAD_REQUEST } else { StatusCode::UNPROCESSABLE_ENTITY };
            return Ok(respond::text(status, "no live key can sign this; fetch the directory again"));
        };

        // A place in the queue is taken before the charge, so that an overloaded issuer refuses at no cost.
        let place = self.signers.enqueue()?;
        let Some(Grant { count, is_repeat, credit }) = self.accounts().charge(&credential, &order).await? else {
            return Ok(self.unknown_account());
        };
        if count == 0 {
            self.out_of_credit.add(1);
            return Ok(respond::text(StatusCode::PAYMENT_REQUIRED, "the account has no credit left"));
        }
        work.limit(count);
        // Counted with the charge, since a client may hang up while its tokens are being signed.
        if is_repeat { &self.repeated } else { &self.issued }.add(count);
        let signatures = self.signers.sign(place, work).await?;

        let mut response = match signatures.as_slice() {
            [Some(signature)] if !is_batch => respond::whole(StatusCode::OK, media::TOKEN_RESPONSE, signature.to_vec()),
            all => {
                let status = if all.contains(&None) { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
                respond::whole(status, media::BATCH_RESPONSE, issuance::encode_signatures(all))
            }
        };
        response.headers_mut().insert(CREDIT_FIELD, HeaderValue::from(credit));
        Ok(response)
    }

    fn unknown_account(&self) -> Response {
        self.unknown_accounts.add(1);
        unauthorized()
    }
}

impl Service for Issuer {
    const NAME: &'static str = "issuer";
    const MAX_BODY: usize = MAX_BATCH_SIZE;

    async fn handle(&self, request: Request) -> Response {
        match (request.method(), request.uri().path()) {
            (&Method::GET, path::DIRECTORY) => self.directory().await,
            (&Method::POST, path::ISSUANCE) => self.issue(&request).await,
            _ => Ok(respond::status(StatusCode::NOT_FOUND)),
        }
        .unwrap_or_else(|_| unavailable())
    }

    async fn administer(&self, request: Request) -> Response {
        admin::handle(&self.dir, self.accounts(), &request).await
    }

    async fn is_healthy(&self) -> bool {
        self.database.is_up().await
    }

    fn totals(&self) -> Vec<(&'static str, &Counter)> {
        vec![
            ("tokens_issued", &self.issued),
            ("tokens_repeated", &self.repeated),
            ("unknown_accounts", &self.unknown_accounts),
            ("out_of_credit", &self.out_of_credit),
        ]
    }

    async fn maintain(&self) {
        state::keep_in_step("witnessing the gateway's keys", self.sync_interval, || self.sync()).await;
    }
}

fn unauthorized() -> Response {
    respond::with(respond::status(StatusCode::UNAUTHORIZED), ("www-authenticate", "Bearer"))
}

fn unavailable() -> Response {
    let response = respond::text(StatusCode::SERVICE_UNAVAILABLE, "try again later; the same request is charged once");
    respond::with(response, ("retry-after", "5"))
}
