//! Making responses, and reading the little that the services need of a request.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use http_body_util::{BodyExt, Empty, Full, combinators::UnsyncBoxBody};

use crate::Response;

/// What can go wrong in a streamed body.
pub type BodyError = Box<dyn std::error::Error + Send + Sync>;
/// The body of a response.
pub type Body = UnsyncBoxBody<Bytes, BodyError>;

/// A response with no body.
pub fn status(status: StatusCode) -> Response {
    let mut response = Response::new(Empty::new().map_err(Into::into).boxed_unsync());
    *response.status_mut() = status;
    response
}

/// A response that is all there.
pub fn whole(status: StatusCode, content_type: &'static str, content: impl Into<Bytes>) -> Response {
    streamed(status, content_type, Full::new(content.into()))
}

/// A response that says what went wrong, for whoever is writing a client.
pub fn text(status: StatusCode, message: impl ToString) -> Response {
    whole(status, "text/plain; charset=utf-8", message.to_string() + "\n")
}

/// A response whose body comes as it is made.
pub fn streamed<B>(status: StatusCode, content_type: &'static str, body: B) -> Response
where
    B: hyper::body::Body<Data = Bytes, Error: Into<BodyError>> + Send + 'static,
{
    let mut response = Response::new(body.map_err(Into::into).boxed_unsync());
    *response.status_mut() = status;
    with(response, ("content-type", content_type))
}

/// Adds a constant field.
pub fn with(mut response: Response, (name, value): (&'static str, &'static str)) -> Response {
    response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    response
}

/// A field's value, or nothing where it is absent or not text.
pub fn field<'a>(fields: &'a HeaderMap, name: &str) -> &'a str {
    fields.get(name).and_then(|value| value.to_str().ok()).unwrap_or("")
}
