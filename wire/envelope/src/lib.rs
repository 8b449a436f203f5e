//! What is written on the outside of a sealed message: addresses, paths, media types and sizes.
//!
//! This is all of the protocol that the relay knows. The contents are in `snowclaw-wire`, on which it does not depend.

mod endpoint;
pub mod settings;

pub use endpoint::{Endpoint, EndpointError};

/// The largest request before it is sealed, padding included.
pub const MAX_PLAINTEXT: usize = 1 << 20;
/// The largest sealed request: the plaintext, an X-Wing encapsulation and the framing of its chunks.
pub const MAX_SEALED: usize = MAX_PLAINTEXT + (8 << 10);
/// The largest key bundle or issuer directory.
pub const MAX_KEY_DOCUMENT: usize = 16 << 10;

/// Where each service answers.
pub mod path {
    /// The gateway's OHTTP resource (RFC 9540): keys by `GET`, messages by `POST`.
    pub const GATEWAY: &str = "/.well-known/ohttp-gateway";
    /// The signed key bundle in force, at the gateway and at the relay.
    pub const BUNDLE: &str = "/keys";
    /// The bundle that the gateway will put in force once the issuer lists its hash.
    pub const PROPOSED_BUNDLE: &str = "/keys/proposed";
    /// The issuer's directory (RFC 9578 §4).
    pub const DIRECTORY: &str = "/.well-known/private-token-issuer-directory";
    /// Where the issuer signs.
    pub const ISSUANCE: &str = "/token-request";
}

/// Media types.
pub mod media {
    /// An OHTTP key list (RFC 9458 §3.2).
    pub const OHTTP_KEYS: &str = "application/ohttp-keys";
    /// A signed key bundle.
    pub const BUNDLE: &str = "application/vnd.snowclaw.key-bundle";
    /// The issuer's directory.
    pub const DIRECTORY: &str = "application/private-token-issuer-directory";
    /// A request for one token.
    pub const TOKEN_REQUEST: &str = "application/private-token-request";
    /// One blind signature.
    pub const TOKEN_RESPONSE: &str = "application/private-token-response";
    /// A request for many tokens.
    pub const BATCH_REQUEST: &str = "application/private-token-generic-batch-request";
    /// Many blind signatures.
    pub const BATCH_RESPONSE: &str = "application/private-token-generic-batch-response";
    /// A problem report (RFC 9457).
    pub const PROBLEM: &str = "application/problem+json";

    /// Whether a `Content-Type` value names this media type, whatever its case and parameters.
    pub fn is(content_type: &str, media_type: &str) -> bool {
        content_type.split(';').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(media_type))
    }
}

/// The name and value of the field that asks proxies not to hold a chunked message back.
pub const INCREMENTAL: (&str, &str) = ("incremental", "?1");

/// How an OHTTP message is sealed. A response is sealed as its request was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// In one piece (RFC 9458).
    Plain,
    /// In chunks (draft-ietf-ohai-chunked-ohttp-08).
    Chunked,
}

impl Framing {
    /// The framing that a request's `Content-Type` names.
    pub fn of_request(content_type: &str) -> Option<Self> {
        [Self::Plain, Self::Chunked].into_iter().find(|framing| media::is(content_type, framing.request_type()))
    }

    /// The media type of a request.
    pub fn request_type(self) -> &'static str {
        match self {
            Self::Plain => "message/ohttp-req",
            Self::Chunked => "message/ohttp-chunked-req",
        }
    }

    /// The media type of a response.
    pub fn response_type(self) -> &'static str {
        match self {
            Self::Plain => "message/ohttp-res",
            Self::Chunked => "message/ohttp-chunked-res",
        }
    }
}
