//! What is sealed: Binary HTTP (RFC 9292), padded so that the relay learns little from sizes.
//!
//! A whole message is padded to one of [`SIZES`]. That padding comes only at the end, so a streamed answer is cut into
//! pieces of exactly [`PIECE`] bytes, filled out with comments inside the event stream.

use std::io::Cursor;

use bhttp::{ControlData, FieldSection, Mode};
use snowclaw_envelope::MAX_PLAINTEXT;

use crate::{Malformed, chat, token::Token, varint};

/// The sizes of whole messages.
pub const SIZES: [usize; 5] = [4 << 10, 16 << 10, 64 << 10, 256 << 10, MAX_PLAINTEXT];
/// The size of each piece of a streamed answer.
pub const PIECE: usize = 512;
/// The most bytes of control data and fields.
const MAX_HEAD: usize = 8 << 10;
const MALFORMED: Malformed = Malformed("Binary HTTP");

// Framing indicators (§3.3).
const KNOWN_REQUEST: usize = 0;
const KNOWN_RESPONSE: usize = 1;
const STREAMED_REQUEST: usize = 2;
const STREAMED_RESPONSE: usize = 3;

/// A message's header section.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields(http::HeaderMap);

impl Fields {
    /// The first value of a field, whatever the case of its name.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.to_str().ok()
    }

    fn take(input: &mut Cursor<&[u8]>, mode: Mode) -> Result<Self, bhttp::Error> {
        let mut fields = http::HeaderMap::new();
        for field in FieldSection::read_bhttp(mode, input)?.iter() {
            // §3.6: a bad name or value, or a pseudo-field, makes the message invalid.
            let name = http::HeaderName::from_bytes(field.name()).map_err(|_| bhttp::Error::InvalidMode)?;
            let value = http::HeaderValue::from_bytes(field.value()).map_err(|_| bhttp::Error::InvalidMode)?;
            fields.append(name, value);
        }
        Ok(Self(fields))
    }
}

/// A request, as the gateway reads it. Its scheme and authority are dropped: they never choose where anything goes.
#[derive(Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Request {
    pub method: Vec<u8>,
    pub path: Vec<u8>,
    pub fields: Fields,
    pub content: Vec<u8>,
}

impl Request {
    /// Reads a request of known or indeterminate length. Trailers and padding are not looked at.
    pub fn decode(mut message: &[u8]) -> Result<Self, Malformed> {
        let mode = match varint::take(&mut message) {
            Some(KNOWN_REQUEST) => Mode::KnownLength,
            Some(STREAMED_REQUEST) => Mode::IndeterminateLength,
            _ => return Err(MALFORMED),
        };
        let mut head = Cursor::new(&message[..message.len().min(MAX_HEAD)]);
        let Ok(ControlData::Request { method, path, .. }) = ControlData::read_bhttp(true, &mut head) else {
            return Err(MALFORMED);
        };
        let fields = Fields::take(&mut head, mode).map_err(|_| MALFORMED)?;
        let mut rest = &message[head.position() as usize..];
        let mut content = Vec::new();
        while !rest.is_empty() {
            let chunk = varint::take_prefixed(&mut rest).ok_or(MALFORMED)?;
            content.extend_from_slice(chunk);
            if chunk.is_empty() || mode == Mode::KnownLength {
                break;
            }
        }
        Ok(Self { method, path, fields, content })
    }
}

/// The padded request that a client seals. It is the same for every client but for the token and the text: no user
/// agent, no language, and no date, since the token already stops replays and a clock's skew is a fingerprint.
pub fn encode_request(authority: &str, token: &Token, json: &[u8]) -> Vec<u8> {
    let mut message = vec![KNOWN_REQUEST as u8];
    for part in ["POST", "https", authority, chat::PATH] {
        varint::put_prefixed(&mut message, part.as_bytes());
    }
    finish(message, &[("content-type", "application/json"), ("authorization", &token.to_header())], json)
}

/// Whether a request with this content stays within the largest size.
pub fn fits(json: &[u8]) -> bool {
    json.len() + MAX_HEAD <= MAX_PLAINTEXT
}

/// A whole, padded response.
pub fn encode_response(status: u16, fields: &[(&str, &str)], content: &[u8]) -> Vec<u8> {
    let mut message = vec![KNOWN_RESPONSE as u8];
    varint::put(&mut message, status.into());
    finish(message, fields, content)
}

fn finish(mut message: Vec<u8>, fields: &[(&str, &str)], content: &[u8]) -> Vec<u8> {
    varint::put_prefixed(&mut message, &field_lines(fields));
    varint::put_prefixed(&mut message, content);
    // The first zero of the padding is the empty trailer section.
    let least = message.len() + 1;
    let size = SIZES.into_iter().find(|&size| size >= least).unwrap_or(least.next_multiple_of(MAX_PLAINTEXT));
    message.resize(size, 0);
    message
}

fn field_lines(fields: &[(&str, &str)]) -> Vec<u8> {
    let mut lines = Vec::new();
    for (name, value) in fields {
        varint::put_prefixed(&mut lines, name.as_bytes());
        varint::put_prefixed(&mut lines, value.as_bytes());
    }
    lines
}

/// Writes a 200 response whose content is an event stream, in whole pieces.
#[derive(Default)]
pub struct PieceWriter {
    has_started: bool,
}

impl PieceWriter {
    /// Frames `events`, which may be none, as a whole number of pieces.
    pub fn write(&mut self, events: &str, is_last: bool) -> Vec<u8> {
        const LENGTH: usize = 4;
        const SHORTEST_COMMENT: usize = ":\n\n".len();

        let mut out = Vec::with_capacity(PIECE);
        if !std::mem::replace(&mut self.has_started, true) {
            out.push(STREAMED_RESPONSE as u8);
            varint::put(&mut out, 200);
            out.extend(field_lines(&[("content-type", "text/event-stream")]));
            out.push(0);
        }
        // The end of the content, and of the trailers.
        let terminators = if is_last { 2 } else { 0 };
        let size = (out.len() + LENGTH + events.len() + SHORTEST_COMMENT + terminators).next_multiple_of(PIECE);
        let content_end = size - terminators;
        // The length always takes four bytes (§3 allows it), so that its own size does not depend on the padding.
        out.extend((0x8000_0000 | (content_end - out.len() - LENGTH) as u32).to_be_bytes());
        out.extend_from_slice(events.as_bytes());
        out.push(b':');
        out.resize(content_end - 2, b' ');
        out.extend_from_slice(b"\n\n");
        out.resize(size, 0);
        out
    }
}

/// The status and fields of a response.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Head {
    pub status: u16,
    pub fields: Fields,
}

/// Reads a response as it arrives. The `bhttp` crate's own stream reader stalls on a field that is split across reads.
#[derive(Default)]
pub struct ResponseReader {
    unread: Vec<u8>,
    head: Option<(Head, Mode)>,
    left_in_chunk: usize,
    is_complete: bool,
}

impl ResponseReader {
    /// Takes the next bytes, and gives the content among them.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<u8>, Malformed> {
        let mut unread = std::mem::take(&mut self.unread);
        unread.extend_from_slice(bytes);
        let mut input = unread.as_slice();
        if self.head.is_none() {
            self.head = take_head(&mut input)?;
        }
        let mut content = Vec::new();
        while let Some((_, mode)) = self.head
            && !self.is_complete
            && !input.is_empty()
        {
            if self.left_in_chunk == 0 {
                let Some(length) = varint::take(&mut input) else { break };
                (self.left_in_chunk, self.is_complete) = (length, length == 0);
                continue;
            }
            let (part, rest) = input.split_at(self.left_in_chunk.min(input.len()));
            content.extend_from_slice(part);
            input = rest;
            self.left_in_chunk -= part.len();
            self.is_complete = self.left_in_chunk == 0 && mode == Mode::KnownLength;
        }
        if !self.is_complete {
            self.unread = input.to_vec();
        }
        Ok(content)
    }

    /// The head, once it has arrived.
    pub fn head(&self) -> Option<&Head> {
        self.head.as_ref().map(|(head, _)| head)
    }

    /// Whether the content has ended.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}

/// Takes the final head, passing over informational responses, or takes nothing where more bytes are needed.
fn take_head(input: &mut &[u8]) -> Result<Option<(Head, Mode)>, Malformed> {
    let within_limit = &input[..input.len().min(MAX_HEAD)];
    let incomplete = if input.len() < MAX_HEAD { Ok(None) } else { Err(MALFORMED) };
    let mut rest = within_limit;
    let mode = match varint::take(&mut rest) {
        Some(KNOWN_RESPONSE) => Mode::KnownLength,
        Some(STREAMED_RESPONSE) => Mode::IndeterminateLength,
        Some(_) => return Err(MALFORMED),
        None => return incomplete,
    };
    while let Some(status) = varint::take(&mut rest).filter(|_| !rest.is_empty()) {
        let mut cursor = Cursor::new(rest);
        let fields = match Fields::take(&mut cursor, mode) {
            Ok(fields) => fields,
            Err(bhttp::Error::Truncated) => break,
            Err(_) => return Err(MALFORMED),
        };
        rest = &rest[cursor.position() as usize..];
        match status {
            100..200 => {}
            200..600 => {
                *input = &input[within_limit.len() - rest.len()..];
                return Ok(Some((Head { status: status as u16, fields }, mode)));
            }
            _ => return Err(MALFORMED),
        }
    }
    incomplete
}
