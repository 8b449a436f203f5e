//! same-keys-for-all: each service in turn offers one user a key of their own.

use std::fs;
use std::sync::atomic::{AtomicU8, Ordering};

use openssl::bn::{BigNum, BigNumContext};
use openssl::rsa::Rsa;
use serde_json::json;
use snowclaw_courier::CloudError;
use snowclaw_tests::{Network, Passed, Plan, Provider, Tap, http};
use snowclaw_wire::bundle::{Bundle, Identity};
use snowclaw_wire::digest;
use snowclaw_wire::directory::{Directory, Entry};
use snowclaw_wire::envelope::path;
use snowclaw_wire::issuance::{self, TokenRequest};
use snowclaw_wire::token::TokenKey;

use super::rig::{Courier, network};

/// The key id that would tell the gateway who is asking.
const MARK: u8 = 0x77;

fn gateways_identity(network: &Network) -> Identity {
    let seed = fs::read_to_string(network.gateway.dir.join("identity.key")).unwrap();
    Identity::from_seed(&hex::FromHex::from_hex(seed.trim()).unwrap())
}

/// The network's bundle with a marked OHTTP key.
fn marked(network: &Network, signer: &Identity) -> Vec<u8> {
    let bundle = network.client().bundle;
    let ohttp_key = [&[MARK], &bundle.ohttp_key.as_ref()[1..]].concat().try_into().unwrap();
    Bundle { ohttp_key, ..bundle }.sign(signer)
}

/// Has the relay serve `bundle` to a courier, and the issuer list it or not. Gives the outcome of a question, and the
/// key ids on the requests that reached the relay.
fn offer(network: &Network, bundle: Vec<u8>, is_listed: bool) -> (CloudError, Vec<u8>) {
    let listed = Vec::from_iter(is_listed.then(|| hex::encode(digest(&bundle))));
    let relay = Tap::changing(&network.relay, move |request, response| {
        Some(if request.path == path::BUNDLE { Passed { body: bundle.clone(), ..response } } else { response })
    });
    let issuer = Tap::changing(&network.issuer, move |_, response| {
        let mut directory = Directory::decode(&response.body).unwrap();
        directory.bundles.extend(listed.clone());
        Some(Passed { body: json!(directory).to_string().into(), ..response })
    });
    let mut courier = Courier::of(network);
    (courier.joining.profile.relay, courier.joining.profile.issuer) = (relay.endpoint(), issuer.endpoint());
    (courier.ask("a").outcome.unwrap_err(), relay.received("/").iter().map(|request| request.body[0]).collect())
}

#[test]
fn no_two_services_together_get_a_client_to_seal_to_a_key_of_its_own() {
    let (_provider, network) = network();
    let by_relay_and_issuer = offer(&network, marked(&network, &Identity::from_seed(&rand::random())), true);
    assert_eq!(by_relay_and_issuer, (CloudError::KeysNotSigned, vec![]));
    let by_relay_and_gateway = offer(&network, marked(&network, &gateways_identity(&network)), false);
    assert_eq!(by_relay_and_gateway, (CloudError::KeysNotWitnessed, vec![]));
}

#[test]
fn a_bundle_that_the_issuer_no_longer_lists_buys_no_more_tokens() {
    let (_provider, network) = network();
    let issuer = Tap::changing(&network.issuer, |_, response| {
        let directory = Directory { bundles: Vec::new(), ..Directory::decode(&response.body).unwrap() };
        Some(Passed { body: json!(directory).to_string().into(), ..response })
    });
    let mut courier = Courier::of(&network);
    courier.joining.profile.issuer = issuer.endpoint();
    assert_eq!(courier.refill(1), Err(CloudError::KeysNotWitnessed));
}

#[test]
fn control_when_all_three_vouch_for_a_marked_key_the_request_carries_the_mark() {
    let (_provider, network) = network();
    assert_eq!(offer(&network, marked(&network, &gateways_identity(&network)), true).1, [MARK]);
}

/// How many different bundles three clients get from a gateway that makes a new one each time it is asked.
fn bundles_seen(is_through_the_relay: bool) -> usize {
    let provider = Provider::saying("");
    let network = Network::init(&provider, &Plan::default());
    let serial = AtomicU8::new(0);
    let gateway = Tap::changing(&network.gateway, move |_, mut response| {
        response.body.push(serial.fetch_add(1, Ordering::SeqCst));
        response.fields.push(("cache-control".into(), "no-store".into()));
        Some(response)
    });
    network.relay.set("gateway", format_args!("'{}'", gateway.endpoint())).set("bundle_period_s", 300);
    let network = network.serve();
    let source = if is_through_the_relay { network.profile().relay } else { gateway.endpoint() };
    let fetch =
        |_| http(None).get(source.join(path::BUNDLE)).send().unwrap().error_for_status().unwrap().bytes().unwrap();
    std::collections::BTreeSet::from_iter(super::rig::race(3, fetch)).len()
}

#[test]
fn the_relay_serves_everyone_one_copy_whatever_the_gateway_does() {
    assert_eq!(bundles_seen(true), 1);
}

#[test]
fn control_without_the_relays_copy_a_gateway_gives_each_client_its_own() {
    assert_eq!(bundles_seen(false), 3);
}

#[test]
fn the_issuer_cannot_have_an_account_use_a_token_key_of_its_own() {
    let (_provider, network) = network();
    let own = Rsa::generate(2048).unwrap();
    let token_key = TokenKey::from_der(&own.public_key_to_der().unwrap()).unwrap();
    let issuer = Tap::changing(&network.issuer, move |request, response| {
        let body = if request.path == path::DIRECTORY {
            let mut directory = Directory::decode(&response.body).unwrap();
            directory.token_keys = vec![Entry { token_type: 2, token_key: token_key.clone(), not_before: None }];
            json!(directory).to_string().into()
        } else {
            let blinded = BigNum::from_slice(&TokenRequest::decode_batch(&request.body).unwrap()[0].blinded).unwrap();
            let mut signature = BigNum::new().unwrap();
            signature.mod_exp(&blinded, own.d(), own.n(), &mut BigNumContext::new().unwrap()).unwrap();
            issuance::encode_signatures(&[signature.to_vec_padded(256).unwrap().try_into().ok()])
        };
        Some(Passed { body, ..response })
    });
    let mut courier = Courier::new(network.profile(), network.account("a", 10));
    courier.joining.profile.issuer = issuer.endpoint();
    assert_eq!((courier.refill(1), courier.tokens_left()), (Err(CloudError::TokensMarked), 0));
    let asked_for = TokenRequest::decode_batch(&issuer.received(path::ISSUANCE)[0].body).unwrap();
    assert_eq!(asked_for[0].short_key_id, network.client().token_key().short_id());
}
