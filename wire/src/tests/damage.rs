//! No damaged message panics a parser, and none passes for a signed one.

use std::sync::LazyLock;

use proptest::{prelude::*, sample::Index};
use serde_json::json;
use snowclaw_envelope::settings;

use super::{bundle, identity, seeded, token, token_key};
use crate::{
    bundle::{Bundle, OhttpKey},
    chat,
    chunks::WholeChunks,
    directory::{Directory, Entry},
    inner::{self, PieceWriter, ResponseReader},
    issuance::{self, TokenRequest},
    profile::Profile,
    refusal::Refusal,
    reply::{self, Ending, Progress},
    sse,
    token::{Token, TokenKey},
};

/// Whether a parser takes these bytes.
type Parser = fn(&[u8]) -> bool;

/// Each parser, with a message that it takes.
static PARSERS: LazyLock<Vec<(&str, Parser, Vec<u8>)>> = LazyLock::new(|| {
    let question = br#"{"messages":[{"role":"user","content":[{"type":"text","text":"Why?"}]}],"max_tokens":9}"#;
    let events = reply::text_event("m", "雪") + &reply::closing_events("m", Ending::Complete, None);
    let request = TokenRequest { short_key_id: 1, blinded: [2; 256] };
    let directory = Directory {
        issuer_request_uri: "/token-request".to_owned(),
        token_keys: vec![Entry { token_type: 2, token_key: token_key(0), not_before: Some(1) }],
        bundles: vec!["00".to_owned()],
        retired_keys: vec![],
    };
    let profile = format!(
        "version = 1\nname = 'A'\nrelay = 'https://a.example'\ngateway = 'https://[::1]:8'\n\
         issuer = 'http://localhost'\ngateway_key = '{}'",
        identity().public()
    );
    let unpadded = |message: Vec<u8>| message[..message.iter().rposition(|&byte| byte != 0).unwrap() + 3].to_vec();
    let parsers: [(&str, Parser, Vec<u8>); 18] = [
        ("request", |b| inner::Request::decode(b).is_ok(), unpadded(inner::encode_request("a", &token(), b"{}"))),
        ("response", is_response, unpadded(inner::encode_response(401, &[("a", "b")], b"content"))),
        ("streamed response", is_response, PieceWriter::default().write(&events, true)),
        ("chunks", |b| WholeChunks::after(2).push(b).is_ok(), [&[9, 9, 17][..], &[9; 17], &[0; 17]].concat()),
        ("chat", |b| chat::Request::decode(b).is_ok(), question.to_vec()),
        ("events", |b| sse::Decoder::default().push(b).is_ok(), events.clone().into()),
        ("completion", is_completion, reply::whole("m", "雪", Ending::CutOff, None).unwrap().into()),
        (
            "refusal",
            |b| Refusal::from_json(b).is_some(),
            Refusal::TooLarge { max_input_bytes: 1 }.to_json().to_string().into(),
        ),
        ("token", |b| Token::decode(b).is_ok_and(|token| token.verify(&[7; 32], &[]).is_none()), token().encode()),
        ("authorization", |b| Token::from_header(&String::from_utf8_lossy(b)).is_ok(), token().to_header().into()),
        ("token key", |b| TokenKey::from_spki(b).is_ok(), token_key(0).spki().to_vec()),
        ("token request", |b| TokenRequest::decode(b).is_ok(), request.encode()),
        ("batch", |b| TokenRequest::decode_batch(b).is_ok(), TokenRequest::encode_batch([request.clone(), request])),
        (
            "signatures",
            |b| issuance::decode_signatures(b).is_ok(),
            issuance::encode_signatures(&[None, Some([1; 256])]),
        ),
        ("directory", |b| Directory::decode(b).is_ok(), json!(directory).to_string().into()),
        ("OHTTP key", |b| OhttpKey::try_from(b.to_vec()).is_ok(), bundle().ohttp_key.as_ref().to_vec()),
        // What a gateway has signed may be damaged too.
        ("bundle", |b| serde_json::from_slice::<Bundle>(b).is_ok(), json!(bundle()).to_string().into()),
        ("profile", is_profile, profile.into()),
    ];
    parsers.into()
});

fn is_response(bytes: &[u8]) -> bool {
    let mut reader = ResponseReader::default();
    reader.push(bytes).is_ok() && reader.is_complete()
}

fn is_completion(bytes: &[u8]) -> bool {
    Progress::default().absorb(bytes).is_ok()
}

fn is_profile(bytes: &[u8]) -> bool {
    let profile = settings::parse::<Profile>("profile".as_ref(), &String::from_utf8_lossy(bytes));
    profile.map(|profile| (profile.shared_hands(), profile.challenge())).is_ok()
}

/// Each puts some bytes in place of a few. Half fall near the start, where the lengths and types are.
fn edits() -> impl Strategy<Value = Vec<(bool, Index, usize, Vec<u8>)>> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(b"\x00\x01\x3f\x40\x80\xc0\xff\"\n{[-".as_slice())];
    let removed = prop_oneof![9 => 0..4_usize, 1 => Just(usize::MAX)];
    prop::collection::vec((any::<bool>(), any::<Index>(), removed, prop::collection::vec(byte, 0..9)), 1..4)
}

fn damage(message: &[u8], edits: &[(bool, Index, usize, Vec<u8>)]) -> Vec<u8> {
    let mut message = message.to_vec();
    for (is_near_the_start, place, removed, inserted) in edits {
        let start = place.index(1 + if *is_near_the_start { message.len().min(24) } else { message.len() });
        message.splice(start..start.saturating_add(*removed).min(message.len()), inserted.iter().copied());
    }
    message
}

#[test]
fn each_parser_takes_the_message_that_is_damaged_below() {
    for (name, parser, message) in PARSERS.iter() {
        assert!(parser(message), "{name}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_damage_panics_a_parser_or_sways_its_next_verdict(edits in edits(), noise: Vec<u8>) {
        for (name, parser, message) in PARSERS.iter() {
            parser(&damage(message, &edits));
            parser(&noise);
            prop_assert!(parser(message), "{name}");
        }
    }

    #[test]
    fn no_damaged_bundle_opens(edits in edits()) {
        let signed = bundle().sign(&identity());
        let damaged = damage(&signed, &edits);
        prop_assert_eq!(Bundle::open(&damaged, &identity().public()).is_ok(), damaged == signed);
    }
}
