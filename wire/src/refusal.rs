//! Why the gateway gave no answer. It travels sealed, in the shape of an OpenAI error.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The name and value of the inner response field which says that the token was not spent.
pub const TOKEN_RETURNED: (&str, &str) = ("snowclaw-token", "returned");

/// Why the gateway gave no answer.
///
/// No variant holds text. A provider's error messages quote the API key and the question, so they stop at the gateway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("the sealed request is not valid Binary HTTP, or it expects a 100 (Continue)")]
    BadMessage,
    #[error("the gateway serves only POST /v1/chat/completions")]
    NotFound,
    #[error("the request needs a valid token that has not been spent")]
    Token,
    #[error("the request needs 1 to 1024 `messages` of text, from system, user or assistant, one of them the user's")]
    BadRequest,
    #[error("a token buys at most {max_input_bytes} bytes of input")]
    TooLarge { max_input_bytes: usize },
    #[error("the gateway cannot check or record tokens just now")]
    Unavailable,
    #[error("the gateway cannot reach the provider")]
    ProviderUnreachable,
    #[error("the provider did not answer in time")]
    ProviderTimeout,
    #[error("the provider answered {provider_status}: {}", meaning(*provider_status))]
    Provider { provider_status: u16 },
    #[error("the provider's answer broke off")]
    BrokenAnswer,
}

impl Refusal {
    /// The inner status. A provider's 401 is about the gateway's key, so it must not look like one about the token.
    pub fn status(self) -> u16 {
        match self {
            Self::BadMessage | Self::BadRequest => 400,
            Self::Token => 401,
            Self::NotFound => 404,
            Self::TooLarge { .. } => 413,
            Self::Provider { provider_status: 429 } => 429,
            Self::ProviderUnreachable | Self::Provider { .. } | Self::BrokenAnswer => 502,
            Self::Unavailable => 503,
            Self::ProviderTimeout => 504,
        }
    }

    /// The body of the inner response.
    pub fn to_json(self) -> Value {
        let mut error = json!(self);
        error["message"] = self.to_string().into();
        json!({ "error": error })
    }

    /// Reads such a body. Its message is ignored: the client words the refusal itself.
    pub fn from_json(json: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Body {
            error: Refusal,
        }
        serde_json::from_slice::<Body>(json).ok().map(|body| body.error)
    }
}

fn meaning(status: u16) -> &'static str {
    match status {
        401 | 403 => "it does not accept the API key",
        402 => "the provider account is out of credit",
        404 => "it knows no such model, or the base URL is wrong",
        400 | 413 | 422 => "it refused the request, which may be too long for the model",
        429 => "the provider account is over its rate limit or its quota",
        500.. => "it is failing or overloaded",
        _ => "an unexpected status",
    }
}
