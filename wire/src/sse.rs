//! Server-sent events, read from bytes split anywhere.
//!
//! `eventsource-stream` is not used: it panics on a byte order mark, buffers without limit, and drops the bare `error:`
//! line by which older builds of `llama-server` report a failure.

use std::mem;

use crate::Malformed;

/// The largest line or event.
const MAX_EVENT: usize = 1 << 20;

/// What a stream says. Event names are left out: each provider repeats them in the data.
#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    /// An event's data.
    Data(Vec<u8>),
    /// A line whose field is `error`.
    Error,
}

/// The state between reads.
#[derive(Default)]
pub struct Decoder {
    line: Vec<u8>,
    data: Vec<u8>,
    after_carriage_return: bool,
}

impl Decoder {
    /// Takes the next bytes, and gives the events that they complete.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<Event>, Malformed> {
        let mut events = Vec::new();
        for part in bytes.split_inclusive(|byte| b"\r\n".contains(byte)) {
            if mem::replace(&mut self.after_carriage_return, part.ends_with(b"\r")) && part == b"\n" {
                continue;
            }
            if self.line.len() + self.data.len() + part.len() > MAX_EVENT {
                return Err(Malformed("event stream: an event is too large"));
            }
            self.line.extend_from_slice(part);
            if self.line.pop_if(|last| b"\r\n".contains(last)).is_some() {
                events.extend(self.end_line());
                self.line.clear();
            }
        }
        Ok(events)
    }

    fn end_line(&mut self) -> Option<Event> {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        if let Some(value) = line.strip_prefix(b"data:") {
            self.data.extend_from_slice(value.strip_prefix(b" ").unwrap_or(value));
            self.data.push(b'\n');
        } else if line.starts_with(b"error:") {
            return Some(Event::Error);
        } else if line.is_empty() && self.data.pop().is_some() && !self.data.is_empty() {
            return Some(Event::Data(mem::take(&mut self.data)));
        }
        None
    }
}
