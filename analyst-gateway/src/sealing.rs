//! Opening a request and sealing its response, plain or chunked.

use std::io;

use futures::{AsyncReadExt, AsyncWrite, AsyncWriteExt, FutureExt};
use snowclaw_wire::{
    chunks::{self, Outbox},
    envelope::Framing,
    inner::PIECE,
};

use crate::keys::OpeningKey;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unopened {
    /// The header names no live key with the one suite.
    UnknownKey,
    Invalid,
}

/// The only thing that can seal the response to one request.
pub(crate) enum Sealer {
    Plain(Box<ohttp::ServerResponse>),
    Chunked(Chunks),
}

pub(crate) struct Chunks {
    writer: Box<dyn AsyncWrite + Send + Unpin>,
    sealed: Outbox,
}

pub(crate) fn open(keys: &[OpeningKey], framing: Framing, sealed: &[u8]) -> Result<(Vec<u8>, Sealer), Unopened> {
    // The whole header is compared here: the chunked reader would accept a cipher that was never offered.
    let (key, rest) = keys
        .iter()
        .find_map(|key| Some((key, sealed.strip_prefix(key.public.request_header().as_slice())?)))
        .ok_or(Unopened::UnknownKey)?;
    if framing == Framing::Plain {
        let (message, sealer) = key.server.decapsulate(sealed).map_err(|_| Unopened::Invalid)?;
        return Ok((message, Sealer::Plain(Box::new(sealer))));
    }
    rest.get(key.public.kem().encapsulation_size()..)
        .filter(|rest| chunks::are_whole(rest))
        .ok_or(Unopened::Invalid)?;
    let mut reader = key.server.clone().decapsulate_stream(sealed);
    let mut message = Vec::with_capacity(sealed.len());
    at_once(reader.read_to_end(&mut message)).map_err(|_| Unopened::Invalid)?;
    let sealed = Outbox::default();
    let writer = Box::new(reader.response(sealed.writer()).map_err(|_| Unopened::Invalid)?);
    Ok((message, Sealer::Chunked(Chunks { writer, sealed })))
}

impl Sealer {
    pub(crate) fn seal_whole(self, message: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::Plain(sealer) => sealer.encapsulate(message).map_err(io::Error::other),
            Self::Chunked(mut chunks) => chunks.seal(message, true),
        }
    }
}

impl Chunks {
    /// Seals each piece as a chunk of its own, so that all chunks have one size.
    pub(crate) fn seal(&mut self, pieces: &[u8], is_last: bool) -> io::Result<Vec<u8>> {
        pieces.chunks(PIECE).try_for_each(|piece| at_once(self.writer.write_all(piece)))?;
        if is_last {
            at_once(self.writer.close())?;
        }
        Ok(self.sealed.take())
    }
}

/// The crate's streams are asynchronous, but these run over memory and never wait.
fn at_once<T>(operation: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    operation.now_or_never().unwrap_or_else(|| Err(io::ErrorKind::WouldBlock.into()))
}

#[cfg(test)]
mod tests;
