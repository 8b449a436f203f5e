//! The provider's request, built afresh. The messages and a cap are all that it takes from the client.

use anyhow::{Context, Result};
use http::{HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use snowclaw_wire::chat::{Message, Speaker};

use crate::ProviderKind;

/// Below the base URL. Anthropic's SDK leaves the version out of its base; OpenAI's includes it.
pub(super) fn path(kind: ProviderKind) -> &'static str {
    if kind == ProviderKind::Anthropic { "/v1/messages" } else { "/chat/completions" }
}

/// The same for every request.
pub(super) fn fields(kind: ProviderKind, key: Option<&SecretString>) -> Result<HeaderMap> {
    let mut fields = HeaderMap::new();
    fields.insert("content-type", HeaderValue::from_static("application/json"));
    fields.insert("accept", HeaderValue::from_static("text/event-stream"));
    fields.insert("user-agent", HeaderValue::from_static("snowclaw-gateway"));
    let (name, scheme) = if kind == ProviderKind::Anthropic {
        fields.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        ("x-api-key", "")
    } else {
        ("authorization", "Bearer ")
    };
    if let Some(key) = key.map(ExposeSecret::expose_secret) {
        let value = HeaderValue::try_from(format!("{scheme}{key}"))
            .ok()
            .filter(|_| key.bytes().all(|byte| byte.is_ascii_graphic()));
        let mut value = value.context("the API key holds a space, a line break or a character that is not ASCII")?;
        value.set_sensitive(true);
        fields.insert(name, value);
    }
    Ok(fields)
}

/// The answer is always streamed, so that the provider cannot tell which kind of client asked.
pub(super) fn body(kind: ProviderKind, model: &str, mut messages: Vec<Message>, cap: u32) -> String {
    let mut body = json!({ "model": model, "stream": true });
    if kind == ProviderKind::Anthropic {
        // It refuses a blank message, and takes the system prompt apart from the others.
        messages.retain(|message| !message.content.trim().is_empty());
        let system: Vec<_> =
            messages.extract_if(.., |message| message.role == Speaker::System).map(|message| message.content).collect();
        if !system.is_empty() {
            body["system"] = system.join("\n\n").into();
        }
    } else {
        body["stream_options"] = json!({ "include_usage": true });
    }
    // OpenAI's reasoning models refuse `max_tokens`. Ollama and older builds of llama-server ignore the newer name.
    body[if kind == ProviderKind::Openai { "max_completion_tokens" } else { "max_tokens" }] = cap.into();
    body["messages"] = json!(messages);
    body.to_string()
}
