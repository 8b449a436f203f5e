//! The routes that a payment system calls, on the admin port.

use std::path::Path;

use http::{Method, StatusCode};
use serde::Deserialize;
use snowclaw_service::{Request, Response, respond};

use crate::{AccountError, Accounts, Credential, Name, keys, unauthorized, unavailable};

/// The caller chooses the credential, so that a call whose answer was lost can be made again.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Opening {
    account: Name,
    credential: Credential,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Payment {
    account: Name,
    tokens: u64,
    payment: Name,
}

pub(crate) async fn handle(dir: &Path, accounts: Accounts<'_>, request: &Request) -> Response {
    if !Credential::bearer(request.headers()).is_some_and(|shown| keys::is_admin(dir, &shown)) {
        return unauthorized();
    }
    let outcome = match (request.method(), request.uri().path()) {
        (&Method::POST, "/accounts") => match serde_json::from_slice(request.body()) {
            Ok(Opening { account, credential }) => accounts.open(&account, &credential).await,
            Err(error) => return respond::text(StatusCode::BAD_REQUEST, error),
        },
        (&Method::POST, "/credit") => match serde_json::from_slice(request.body()) {
            Ok(Payment { account, tokens, payment }) => accounts.credit(&account, tokens, &payment).await,
            Err(error) => return respond::text(StatusCode::BAD_REQUEST, error),
        },
        _ => return respond::status(StatusCode::NOT_FOUND),
    };
    match outcome {
        Ok(account) => respond::whole(StatusCode::OK, "application/json", serde_json::json!(account).to_string()),
        Err(error @ AccountError::Unknown) => respond::text(StatusCode::NOT_FOUND, error),
        Err(error @ (AccountError::Taken | AccountError::PaymentDiffers)) => respond::text(StatusCode::CONFLICT, error),
        Err(error @ AccountError::Amount) => respond::text(StatusCode::BAD_REQUEST, error),
        Err(AccountError::Database(_)) => unavailable(),
    }
}
