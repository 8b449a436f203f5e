//! The cloud model. Of its replies, only the answer's text, how it ended, a usage count and a status code go further.

mod answer;
mod anthropic;
mod request;
mod retry;

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use secrecy::SecretString;
use snowclaw_service::{Fault, Upstream};
use snowclaw_wire::{bundle::Terms, chat, refusal::Refusal, reply::Ending};
use tokio::time::{sleep, timeout};

pub(crate) use answer::Answer;
pub(crate) use retry::Failure;

use crate::{PROVIDER_KEY_VARIABLE, ProviderConfig, ProviderKind, records::Spent};

/// From the first attempt to the first word, retries and a model's hidden reasoning included.
const FIRST_WORD_TIMEOUT: Duration = Duration::from_secs(300);

pub(crate) struct Provider {
    kind: ProviderKind,
    model: Arc<str>,
    upstream: Upstream,
    fields: HeaderMap,
    max_output_tokens: u32,
    fault: Fault,
}

impl Provider {
    pub(crate) fn new(
        config: &ProviderConfig,
        key: Option<SecretString>,
        terms: Terms,
        trust: Option<&Path>,
    ) -> Result<Self> {
        ensure!(key.is_some() || !config.needs_key(), "the provider needs an API key; set {PROVIDER_KEY_VARIABLE}");
        Ok(Self {
            kind: config.kind,
            model: config.model.as_str().into(),
            upstream: Upstream::new(&config.url, request::path(config.kind), trust)?,
            fields: request::fields(config.kind, key.as_ref())?,
            max_output_tokens: terms.max_output_tokens,
            fault: Fault::new("the provider"),
        })
    }

    /// Asks, and waits for the answer's first text or its end. An error means that the client was given nothing.
    pub(crate) async fn ask(&self, _paid: &Spent, request: chat::Request) -> Result<Answer, Failure> {
        let cap = request.max_completion_tokens.map_or(self.max_output_tokens, |cap| cap.min(self.max_output_tokens));
        let body = Bytes::from(request::body(self.kind, &self.model, request.messages, cap));
        let attempts = async {
            let mut budget = retry::Budget::default();
            loop {
                let failure = match self.attempt(body.clone()).await {
                    Ok(answer) => return Ok(answer),
                    Err(failure) => failure,
                };
                sleep(budget.wait_after(&failure).ok_or(failure)?).await;
            }
        };
        let outcome =
            timeout(FIRST_WORD_TIMEOUT, attempts).await.unwrap_or(Err(Failure::passing(Refusal::ProviderTimeout)));
        // One user's overlong question is no news about the provider, and its time does not belong in a log.
        if !matches!(outcome, Err(Failure { refusal: Refusal::Provider { provider_status: 400 | 413 | 422 }, .. })) {
            self.fault.observe(&outcome.as_ref().map_err(|failure| failure.refusal));
        }
        outcome
    }

    async fn attempt(&self, body: Bytes) -> Result<Answer, Failure> {
        let sent = self.upstream.post(self.fields.clone(), body).await;
        let response = sent.map_err(|_| Failure::passing(Refusal::ProviderUnreachable))?;
        if response.status() != StatusCode::OK {
            return Err(Failure::of_response(response).await);
        }
        let mut answer = Answer::new(self.kind, Arc::clone(&self.model), self.max_output_tokens, response);
        loop {
            match (answer.progress.length(), answer.progress.ending()) {
                (0, None) => answer.advance().await,
                (0, Some(Ending::Failed)) => return Err(Failure::passing(Refusal::BrokenAnswer)),
                _ => return Ok(answer),
            }
        }
    }
}
