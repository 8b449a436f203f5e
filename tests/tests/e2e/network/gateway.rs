//! What a client of the open protocol gets from relay and gateway, and what each passes on.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;
use snowclaw_tests::{Network, Plan, Provider, Tap, USAGE};
use snowclaw_wire::bundle::Kem;
use snowclaw_wire::envelope::{Framing, media, path};
use snowclaw_wire::issuance::{TokenRequest, Unsigned};
use snowclaw_wire::token::Token;
use snowclaw_wire::{chat, digest};

use super::rig::{ANSWER, Courier, network};

#[test]
fn over_tls_and_x25519_a_question_gets_one_completion_or_a_stream() {
    let provider = Provider::saying(ANSWER);
    let network =
        Network::init(&provider, &Plan { tls: true, gateway: &["--kem", "x25519"], ..Plan::default() }).serve();
    let client = network.client();
    assert_eq!(client.bundle.ohttp_key.kem(), Kem::X25519);
    let keys = client.http.get(network.gateway.url() + path::GATEWAY).send().unwrap();
    assert_eq!(keys.headers()["content-type"], media::OHTTP_KEYS);
    assert_eq!(keys.bytes().unwrap(), client.bundle.ohttp_key.to_list());

    let completion = client.ask(&client.token(), "Why?").json();
    assert_eq!(completion["choices"][0]["message"], json!({ "role": "assistant", "content": ANSWER }));
    assert_eq!(completion["usage"]["total_tokens"], USAGE.0 + USAGE.1);
    let streamed = json!({ "stream": true, "messages": [{ "role": "user", "content": "Why?" }] });
    let events = client.request(&client.token(), &streamed).content;
    assert!(events.contains(ANSWER) && events.ends_with("data: [DONE]\n\n"), "{events}");
    assert!(!events.contains("scripted"), "the provider's own id came through: {events}");

    let mut courier = Courier::of(&network);
    assert_eq!(courier.ask("a").text, ANSWER);
    courier.joining.profile.certificate_authority =
        Some(rcgen::generate_simple_self_signed(["a".into()]).unwrap().cert.pem());
    let refused = courier.ask("a").outcome.unwrap_err();
    assert!(refused.to_string().contains("certificate") && !refused.may_have_left(), "{refused}");
}

#[test]
fn without_a_good_token_the_inner_reply_is_the_one_challenge() {
    let (provider, network) = network();
    let client = network.client();
    assert_eq!(client.bundle.ohttp_key.kem(), Kem::XWing);
    let (key, good) = (client.token_key(), client.token());
    let flipped = |index: usize| {
        let mut bytes = good.encode();
        bytes[index] ^= 1;
        Token::decode(&bytes).unwrap()
    };
    // The issuer signs blind, so it signs this too.
    let elsewhere = Unsigned::new(key, digest("another challenge"), &mut rand::rng()).unwrap();
    let signed = client.issue(&TokenRequest::encode_batch([elsewhere.request(key)])).bytes().unwrap();
    let elsewhere = client.finalize(vec![elsewhere], &signed).remove(0);

    let mut replies =
        Vec::from([flipped(2), flipped(70), flipped(200), elsewhere].map(|token| client.ask(&token, "Why?")));
    let bare = [b"\x00\x04POST\x05https\x00\x14", chat::PATH.as_bytes()].concat();
    replies.push(client.send(&network.relay.url(), &bare).unwrap());
    for reply in replies {
        let challenge = client.profile.challenge().to_header(key);
        assert_eq!((reply.head.status, reply.head.fields.get("www-authenticate")), (401, Some(challenge.as_str())));
    }
    assert_eq!(provider.received().len(), 0);
    assert_eq!(client.ask(&good, "Why?").head.status, 200);
}

#[test]
fn a_request_that_cannot_be_served_is_refused_inside_the_seal_and_costs_no_token() {
    let (provider, network) = network();
    let client = network.client();
    let token = client.token();
    let image = json!({ "messages": [{ "role": "user", "content": [{ "type": "image_url" }] }] });
    assert_eq!(client.request(&token, &image).head.status, 400);
    let limit = client.bundle.terms.max_input_bytes;
    assert_eq!(client.ask(&token, &"x".repeat(limit + 1)).json()["error"]["max_input_bytes"], limit);
    let status = |message: &[u8]| client.send(&network.relay.url(), message).unwrap().head.status;
    assert_eq!(status(b"\x00\x03GET\x05https\x00\x01/"), 404);
    assert_eq!(status(b"\x00\x04POST\x05https\x00\x01/\x14\x06expect\x0c100-continue"), 400);
    assert_eq!(status(b"\x07 is no framing"), 400);
    assert_eq!(provider.received().len(), 0);
    assert_eq!(client.ask(&token, &"x".repeat(limit)).head.status, 200);
}

#[test]
fn the_relay_copies_no_field_in_either_direction() {
    let provider = Provider::saying(ANSWER);
    let network = Network::init(&provider, &Plan::default());
    let gateway = Tap::changing(&network.gateway, |_, mut response| {
        response.fields.push(("set-cookie".into(), "tag=1".into()));
        Some(response)
    });
    network.relay.set("gateway", format_args!("'{}'", gateway.endpoint()));
    let network = network.serve();
    let client = network.client();
    let (sealed, _) = client.seal(b"anything");
    let mut request = client.http.post(network.relay.url() + "/?user=1").body(sealed.clone());
    for name in ["user-agent", "cookie", "authorization", "accept-language", "x-forwarded-for", "via", "traceparent"] {
        request = request.header(name, "mine");
    }
    let response = request.header("content-type", "Message/OHTTP-req; mine=1").send().unwrap();
    assert_eq!((response.status().as_u16(), response.headers().get("set-cookie")), (200, None));
    let [seen] = &gateway.received(path::GATEWAY)[..] else { panic!() };
    assert_eq!(seen.fields.keys().collect::<Vec<_>>(), ["content-length", "content-type", "host"]);
    assert_eq!((seen.fields["content-type"].as_str(), &seen.body), ("message/ohttp-req", &sealed));
}

#[test]
fn damaged_sealed_requests_are_refused_and_the_services_go_on() {
    let (provider, network) = network();
    let relay = Tap::changing(&network.relay, |request, response| request.body.is_empty().then_some(response));
    let mut courier = Courier::of(&network);
    courier.joining.profile.relay = relay.endpoint();
    courier.ask("a").outcome.unwrap_err();
    let client = network.client();
    let plain = client.seal(&client.message(&client.token(), &json!({ "messages": [] }))).0;

    let mut rng = StdRng::seed_from_u64(9458);
    for (framing, whole) in [(Framing::Plain, plain), (Framing::Chunked, relay.received("/").remove(0).body)] {
        // The header, the encapsulated key and the first chunk's length, and then anywhere.
        let places = (0..8)
            .chain(1120..1132)
            .chain(whole.len() - 18..whole.len())
            .chain((0..20).map(|_| rng.random_range(0..whole.len())));
        for place in places.collect::<Vec<_>>() {
            let mut flipped = whole.clone();
            flipped[place] ^= 1 << rng.random_range(0..8);
            for damaged in [flipped, whole[..place].to_vec()] {
                let request = client.http.post(network.relay.url()).header("content-type", framing.request_type());
                assert_eq!(request.body(damaged).send().unwrap().status(), 400, "{framing:?} at {place}");
            }
        }
    }
    assert_eq!(provider.received().len(), 1);
    assert_eq!(client.ask(&client.token(), "Why?").head.status, 200);
    assert!(![&network.relay, &network.gateway].iter().any(|service| service.log().contains("panicked")));
}
