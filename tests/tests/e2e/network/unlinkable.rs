//! issuer-cannot-link: all that the issuer ever saw, set against the whole tokens that were spent.
//!
//! A blind signature is the token's signature times a secret factor. Any issuance and any token have *some* factor between
//! them, so a pairing stands out only where its factor is not a fresh random number: where it is small, or comes up twice.

use std::collections::BTreeMap;
use std::fs;

use openssl::bn::{BigNum, BigNumContext};
use snowclaw_tests::{Client, Network, Tap};
use snowclaw_wire::envelope::path;
use snowclaw_wire::issuance::{self, TokenRequest, Unsigned};

use super::rig::{Courier, Replay, network, nonce, spent};

/// How many of `tokens` the issuer can tie to a request that it signed.
fn linked(network: &Network, issuer: &Tap, tokens: &[Vec<u8>]) -> usize {
    assert!(tokens.iter().all(|token| spent(network).contains(&nonce(token))));
    let files = fs::read_dir(&network.issuer.dir).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    let requests = issuer
        .received(path::ISSUANCE)
        .into_iter()
        .map(|seen| [format!("{:?}", seen.fields).into(), seen.body].concat());
    let responses: Vec<_> = issuer.passed().into_iter().map(|response| response.body).collect();
    let record = files
        .chain(requests)
        .chain(responses.clone())
        .chain([network.issuer.log().into()])
        .collect::<Vec<_>>()
        .concat();
    let signed = responses.iter().filter_map(|body| issuance::decode_signatures(body).ok()).flatten().flatten();
    let signed: Vec<_> = signed.map(|signature| BigNum::from_slice(&signature).unwrap()).collect();
    assert_eq!(signed.len(), tokens.len());

    let spki = network.client().token_key().spki().to_vec();
    let modulus = BigNum::from_slice(&spki[spki.len() - 261..][..256]).unwrap();
    let mut context = BigNumContext::new().unwrap();
    let mut tokens_by_factor = BTreeMap::<Vec<u8>, Vec<&[u8]>>::new();
    for token in tokens {
        let mut inverse = BigNum::new().unwrap();
        inverse.mod_inverse(&BigNum::from_slice(&token[98..]).unwrap(), &modulus, &mut context).unwrap();
        for blind_signature in &signed {
            let mut factor = BigNum::new().unwrap();
            factor.mod_mul(blind_signature, &inverse, &modulus, &mut context).unwrap();
            tokens_by_factor.entry(factor.to_vec()).or_default().push(token);
        }
    }
    tokens_by_factor.retain(|factor, tokens| factor.len() < 240 || tokens.len() > 1);
    let is_recorded = |part: &[u8]| memchr::memmem::find(&record, part).is_some();
    let stands_out = |token: &[u8]| tokens_by_factor.values().any(|tokens| tokens.contains(&token));
    tokens.iter().filter(|token| stands_out(token) || is_recorded(&nonce(token)) || is_recorded(&token[98..])).count()
}

#[test]
fn the_issuers_whole_record_matches_no_spent_token() {
    let (_provider, network) = network();
    let issuer = Tap::watching(&network.issuer);
    let tokens = ["a", "b"].map(|name| {
        let mut courier = Courier::new(network.profile(), network.account(name, 10));
        courier.joining.profile.issuer = issuer.endpoint();
        courier.refill(3).unwrap();
        let tokens = courier.tokens();
        tokens.iter().for_each(|_| _ = courier.ask("a").outcome.unwrap());
        tokens
    });
    assert_eq!(linked(&network, &issuer, &tokens.concat()), 0);
}

#[test]
fn control_with_no_blind_or_with_one_blind_for_all_the_issuer_matches_every_token() {
    let (_provider, network) = network();
    for blind in [[vec![0; 255], vec![1]].concat(), vec![0x55; 256]] {
        let issuer = Tap::watching(&network.issuer);
        let mut client: Client = network.client();
        client.profile.issuer = issuer.endpoint();
        let unsigned = [(); 3].map(|()| {
            let mut rng = Replay::of_token(&rand::random::<[u8; 32]>(), &rand::random::<[u8; 48]>(), &blind);
            Unsigned::new(client.token_key(), client.profile.challenge().digest(), &mut rng).unwrap()
        });
        let batch = TokenRequest::encode_batch(unsigned.iter().map(|token| token.request(client.token_key())));
        let tokens = client.finalize(unsigned.into(), &client.issue(&batch).bytes().unwrap());
        tokens.iter().for_each(|token| _ = client.ask(token, "Why?"));
        assert_eq!(linked(&network, &issuer, &tokens.iter().map(|token| token.encode()).collect::<Vec<_>>()), 3);
    }
}
