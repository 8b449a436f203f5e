//! Streams an answer so that the relay cannot read words from it.
//!
//! Sent as they come, the sizes and times of a model's tokens give away much of the text. So a piece leaves at every tick
//! of a timer, with or without text in it, and all pieces have one size. Only a burst too large for one piece shows.

use std::{io, time::Duration};

use bytes::Bytes;
use futures::{Stream, stream};
use hyper::body::Frame;
use snowclaw_wire::{inner::PieceWriter, reply};
use tokio::time::{Instant, sleep_until};

use crate::{provider::Answer, sealing::Chunks};

struct Paced {
    answer: Answer,
    pieces: PieceWriter,
    chunks: Chunks,
    interval: Duration,
    /// Nothing before the first piece, which leaves at once.
    next_tick: Option<Instant>,
}

/// The sealed body. It does its work only when it is polled, so a slow reader makes the provider wait and fills no buffer.
pub(crate) fn stream(
    answer: Answer,
    chunks: Chunks,
    interval: Duration,
) -> impl Stream<Item = io::Result<Frame<Bytes>>> {
    let paced = Box::new(Paced { answer, pieces: PieceWriter::default(), chunks, interval, next_tick: None });
    stream::unfold(Some(paced), |paced| async {
        let mut paced = paced?;
        paced.gather().await;
        let (events, is_last) = paced.events();
        let sealed = paced.chunks.seal(&paced.pieces.write(&events, is_last), is_last);
        let goes_on = sealed.is_ok() && !is_last;
        Some((sealed.map(|sealed| Frame::data(sealed.into())), goes_on.then_some(paced)))
    })
}

impl Paced {
    /// Reads from the provider until the next tick.
    async fn gather(&mut self) {
        if let Some(tick) = self.next_tick {
            let mut tick = std::pin::pin!(sleep_until(tick));
            loop {
                tokio::select! {
                    () = &mut tick => break,
                    () = self.answer.advance(), if self.answer.progress.ending().is_none() => {}
                }
            }
        }
        self.next_tick = Some(Instant::now() + self.interval);
    }

    fn events(&mut self) -> (String, bool) {
        let Answer { progress, model, .. } = &mut self.answer;
        let text = progress.take_text();
        let mut events = if text.is_empty() { String::new() } else { reply::text_event(model, &text) };
        if let Some(ending) = progress.ending() {
            events += &reply::closing_events(model, ending, progress.usage);
        }
        (events, progress.ending().is_some())
    }
}
