//! An Oblivious HTTP relay (RFC 9458): it knows the address, and not the text.
//!
//! It has no key, no database and no log of requests, and it depends on no code that could open a message.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode, header::CONTENT_TYPE};
use snowclaw_envelope::{Endpoint, Framing, INCREMENTAL, MAX_SEALED, media, path};
use snowclaw_service::{Counter, Fault, Request, Response, Service, Upstream, respond};
use tokio::sync::Mutex;

/// The default for how long everyone is served the same copy of the key bundle. The gateway has no say in it: one that
/// had could sign a bundle for each client.
pub const BUNDLE_PERIOD: Duration = Duration::from_secs(300);
/// How long a failure to fetch it is remembered, so that a gateway in trouble is not asked once for each client.
const FAILURE_PERIOD: Duration = Duration::from_secs(1);

/// The relay of one gateway.
pub struct Relay {
    messages: Upstream,
    keys: Upstream,
    bundle: Mutex<Cached>,
    bundle_period: Duration,
    gateway: Fault,
    forwarded: Counter,
    failed: Counter,
}

struct Cached {
    bundle: Option<Bytes>,
    expires: Instant,
}

impl Relay {
    /// `trust` names authorities to trust beside the system's.
    pub fn new(gateway: &Endpoint, bundle_period: Duration, trust: Option<&Path>) -> Result<Self> {
        Ok(Self {
            messages: Upstream::new(gateway, path::GATEWAY, trust)?,
            keys: Upstream::new(gateway, path::BUNDLE, trust)?,
            bundle: Mutex::new(Cached { bundle: None, expires: Instant::now() }),
            bundle_period,
            gateway: Fault::new("the gateway"),
            forwarded: Counter::default(),
            failed: Counter::default(),
        })
    }

    /// Checks that the gateway answers.
    pub async fn probe(&self) -> Result<()> {
        self.keys.fetch().await.map(drop)
    }

    async fn bundle(&self) -> Response {
        // Held through the fetch, so that clients who arrive together get one copy between them.
        let mut copy = self.bundle.lock().await;
        if copy.expires <= Instant::now() {
            let fetched = self.keys.fetch().await;
            self.gateway.observe(&fetched);
            let period = if fetched.is_ok() { self.bundle_period } else { FAILURE_PERIOD };
            *copy = Cached { bundle: fetched.ok(), expires: Instant::now() + period };
        }
        match &copy.bundle {
            Some(bundle) => respond::whole(StatusCode::OK, media::BUNDLE, bundle.clone()),
            None => respond::status(StatusCode::BAD_GATEWAY),
        }
    }

    /// Sends the body in a request of the relay's own making. Not one byte of the client's head is copied, and the body
    /// goes in one piece, so the gateway learns nothing from the pace of the client's upload either.
    async fn forward(&self, framing: Framing, sealed: Bytes) -> Response {
        let mut fields = HeaderMap::with_capacity(4);
        fields.insert(CONTENT_TYPE, HeaderValue::from_static(framing.request_type()));
        if framing == Framing::Chunked {
            fields.insert(INCREMENTAL.0, HeaderValue::from_static(INCREMENTAL.1));
        }
        let Ok(answer) = self.messages.post(fields, sealed).await else {
            self.failed.add(1);
            return respond::status(StatusCode::BAD_GATEWAY);
        };
        self.forwarded.add(1);

        // Nothing of the gateway's head is copied either: a cookie or a redirect would let it tag or reach the client.
        let (head, body) = answer.into_parts();
        let is = |media_type| media::is(respond::field(&head.headers, "content-type"), media_type);
        match head.status {
            StatusCode::OK if is(framing.response_type()) => {
                let response = respond::streamed(StatusCode::OK, framing.response_type(), body);
                if framing == Framing::Chunked { respond::with(response, INCREMENTAL) } else { response }
            }
            status if status.is_client_error() && is(media::PROBLEM) => respond::streamed(status, media::PROBLEM, body),
            status if status.is_client_error() || status.is_server_error() => respond::status(status),
            _ => respond::status(StatusCode::BAD_GATEWAY),
        }
    }
}

impl Service for Relay {
    const NAME: &'static str = "relay";
    const MAX_BODY: usize = MAX_SEALED;

    async fn handle(&self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let framing = Framing::of_request(respond::field(&head.headers, "content-type"));
        match (&head.method, head.uri.path(), framing) {
            (&Method::POST, "/", None) => respond::status(StatusCode::UNSUPPORTED_MEDIA_TYPE),
            (&Method::POST, "/", Some(_)) if body.is_empty() => respond::status(StatusCode::BAD_REQUEST),
            (&Method::POST, "/", Some(framing)) => self.forward(framing, body).await,
            (_, "/", _) => respond::with(respond::status(StatusCode::METHOD_NOT_ALLOWED), ("allow", "POST")),
            (&Method::GET, path::BUNDLE, _) => self.bundle().await,
            _ => respond::status(StatusCode::NOT_FOUND),
        }
    }

    fn totals(&self) -> Vec<(&'static str, &Counter)> {
        vec![("forwarded", &self.forwarded), ("gateway_failures", &self.failed)]
    }
}
