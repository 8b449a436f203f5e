//! What chunked OHTTP needs around the `ohttp` crate's streams.

use std::{
    io, mem,
    sync::{Arc, Mutex, PoisonError},
};

use futures::{AsyncWrite, io::AllowStdIo};

use crate::{Malformed, varint};

const TAG_SIZE: usize = 16;
/// The size of the nonce that starts a response under AES-128-GCM.
pub const RESPONSE_NONCE_SIZE: usize = 16;
/// The largest sealed chunk that a receiver must take (§3), and that the crate does.
const MAX_CHUNK: usize = (16 << 10) + TAG_SIZE;

/// Holds sealed bytes back until they make whole chunks.
///
/// The crate's reader cannot be given them as they come. It loses its place when it has to wait inside a chunk's length,
/// and it takes an empty chunk, which the draft forbids (§6), for the end of the message.
pub struct WholeChunks {
    held: Vec<u8>,
    preamble: usize,
    has_ended: bool,
}

impl WholeChunks {
    /// For a message whose chunks follow `preamble` bytes.
    pub fn after(preamble: usize) -> Self {
        Self { held: Vec::new(), preamble, has_ended: false }
    }

    /// Takes the next bytes, and gives those that may go to the reader.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<u8>, Malformed> {
        self.held.extend_from_slice(bytes);
        let Some(chunks) = self.held.get(self.preamble..) else { return Ok(Vec::new()) };
        let (rest, has_ended) = if self.has_ended { (0, true) } else { scan(chunks)? };
        (self.preamble, self.has_ended) = (0, has_ended);
        let rest = self.held.split_off(self.held.len() - rest);
        Ok(mem::replace(&mut self.held, rest))
    }
}

/// Whether `chunks` are well framed, up to and including a final one.
pub fn are_whole(chunks: &[u8]) -> bool {
    scan(chunks).is_ok_and(|(_, has_ended)| has_ended)
}

/// How many bytes follow the last whole chunk, and whether the final one has begun. That one runs to the end.
fn scan(mut chunks: &[u8]) -> Result<(usize, bool), Malformed> {
    loop {
        let left = chunks.len();
        match varint::take(&mut chunks) {
            Some(0) => return Ok((0, true)),
            Some(length) if length <= TAG_SIZE || length > MAX_CHUNK => return Err(Malformed("OHTTP chunk")),
            Some(length) if chunks.split_off(..length).is_some() => {}
            _ => return Ok((left, false)),
        }
    }
}

/// The crate seals chunks into a writer that it keeps. This is one from which they can be taken back.
#[derive(Default)]
pub struct Outbox(Arc<Mutex<Vec<u8>>>);

impl Outbox {
    /// A writer that never waits.
    pub fn writer(&self) -> impl AsyncWrite + Send + Unpin + use<> {
        AllowStdIo::new(Self(Arc::clone(&self.0)))
    }

    /// All that was written since the last call.
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl io::Write for Outbox {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
