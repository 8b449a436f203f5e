//! Signing, on threads of its own: a batch takes a tenth of a second, which would stall every other request.

use std::{num::NonZero, sync::Arc, thread};

use anyhow::{Context, Result};
use snowclaw_wire::{
    digest,
    issuance::{Signature, TokenRequest},
    token::RSA_SIZE,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{accounts::Order, keys::Keys};

/// How many requests may wait for each core before more are refused.
const QUEUE_PER_CORE: usize = 128;

/// The items of one request.
pub(crate) struct Work {
    keys: Arc<Keys>,
    /// For each item that is to be signed, the index of its key and the number to sign.
    items: Vec<Option<(usize, [u8; RSA_SIZE])>>,
}

impl Work {
    pub(crate) fn new(keys: Arc<Keys>, requests: Vec<TokenRequest>) -> Self {
        let item = |TokenRequest { short_key_id, blinded }| {
            let key =
                keys.live.iter().position(|key| key.public.short_id() == short_key_id && key.public.can_sign(&blinded));
            key.map(|key| (key, blinded))
        };
        let items = requests.into_iter().map(item).collect();
        Self { keys, items }
    }

    /// What there is to charge for. The digest covers just the items that can be signed, each with its whole key id.
    /// Otherwise a batch that was paid for under one key could be repeated for free under the next.
    pub(crate) fn order(&self) -> Option<Order> {
        let items = || self.items.iter().flatten().map(|(key, blinded)| (self.keys.live[*key].public.id(), blinded));
        let all: Vec<u8> = items().flat_map(|(key_id, blinded)| [key_id.as_slice(), blinded].concat()).collect();
        Some(Order { key_id: items().next()?.0, digest: digest(all), count: items().count() as u64 })
    }

    /// Keeps the first `count` items that can be signed.
    pub(crate) fn limit(&mut self, count: u64) {
        self.items.iter_mut().filter(|item| item.is_some()).skip(count as usize).for_each(|item| *item = None);
    }

    fn sign(self) -> Result<Vec<Option<Signature>>> {
        self.items
            .iter()
            .map(|item| item.as_ref().map(|(key, blinded)| self.keys.live[*key].sign(blinded)).transpose())
            .collect()
    }
}

pub(crate) struct Signers {
    queue: Arc<Semaphore>,
    cores: Arc<Semaphore>,
}

/// A place in the queue.
pub(crate) struct Place(OwnedSemaphorePermit);

impl Signers {
    pub(crate) fn new() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        // Twice the cores, so that none idles while a finished job is handed back and the next handed over.
        Self { queue: Arc::new(Semaphore::new(cores * QUEUE_PER_CORE)), cores: Arc::new(Semaphore::new(2 * cores)) }
    }

    pub(crate) fn enqueue(&self) -> Result<Place> {
        Arc::clone(&self.queue).try_acquire_owned().map(Place).context("the queue is full")
    }

    pub(crate) async fn sign(&self, place: Place, work: Work) -> Result<Vec<Option<Signature>>> {
        // The permits move with the job, which runs on even if the client has gone.
        let permits = (place.0, Arc::clone(&self.cores).acquire_owned().await?);
        tokio::task::spawn_blocking(move || {
            let _held = permits;
            work.sign()
        })
        .await?
    }
}
