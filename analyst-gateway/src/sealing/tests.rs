//! Seeded properties of the seal, from the client's side and the gateway's.

use std::sync::LazyLock;

use futures::{TryStreamExt, channel::mpsc};
use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use snowclaw_wire::{
    bundle::Kem,
    chunks::{RESPONSE_NONCE_SIZE, WholeChunks},
};

use super::*;
use crate::keys::new_secret;

static KEYS: LazyLock<[OpeningKey; 2]> = LazyLock::new(|| {
    [("01", Kem::XWing), ("02", Kem::X25519)].map(|(id, kem)| OpeningKey::derive(id, &new_secret(kem)).unwrap())
});

fn client(key: usize) -> ohttp::ClientRequest {
    ohttp::ClientRequest::from_encoded_config(KEYS[key].public.as_ref()).unwrap()
}

fn seal(key: usize, framing: Framing, message: &[u8]) -> Vec<u8> {
    if framing == Framing::Plain {
        return client(key).encapsulate(message).unwrap().0;
    }
    let sealed = Outbox::default();
    let mut writer = client(key).encapsulate_stream(sealed.writer()).unwrap();
    message.chunks(40).for_each(|chunk| at_once(writer.write_all(chunk)).unwrap());
    at_once(writer.close()).unwrap();
    sealed.take()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(9458), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_request_opens_whole_or_not_at_all(
        key in 0..2_usize,
        framing in prop_oneof![Just(Framing::Plain), Just(Framing::Chunked)],
        message in vec(any::<u8>(), 1..200),
        (place, removed, inserted) in (any::<Index>(), prop_oneof![0..3_usize, Just(usize::MAX)], vec(any::<u8>(), 0..3)),
    ) {
        let mut sealed = seal(key, framing, &message);
        prop_assert_eq!(&open(&*KEYS, framing, &sealed).unwrap().0, &message);
        let start = place.index(sealed.len());
        sealed.splice(start..start.saturating_add(removed).min(sealed.len()), inserted);
        prop_assert!(open(&*KEYS, framing, &sealed).ok().is_none_or(|(opened, _)| opened == message));
    }

    #[test]
    fn a_response_is_read_back_wherever_the_network_pauses(pieces in 1..4_usize, step in 1..40_usize) {
        let request = Outbox::default();
        let mut writer = client(1).encapsulate_stream(request.writer()).unwrap();
        at_once(writer.write_all(b"?")).and(at_once(writer.close())).unwrap();
        let message = vec![7; pieces * PIECE];
        let sealed = open(&*KEYS, Framing::Chunked, &request.take()).unwrap().1.seal_whole(&message).unwrap();

        let (network, arrived) = mpsc::unbounded();
        let mut reader = writer.response(arrived.into_async_read()).unwrap();
        let (mut chunks, mut read) = (WholeChunks::after(RESPONSE_NONCE_SIZE), Vec::new());
        for part in sealed.chunks(step) {
            network.unbounded_send(Ok(chunks.push(part).unwrap())).unwrap();
            prop_assert!(reader.read_to_end(&mut read).now_or_never().is_none());
        }
        drop(network);
        at_once(reader.read_to_end(&mut read)).unwrap();
        prop_assert_eq!(read, message);
    }
}
