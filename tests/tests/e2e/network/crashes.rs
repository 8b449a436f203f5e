//! Ten thousand questions to two gateways, while each service is killed and the database crashes.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rustix::process::Signal;
use serde_json::json;
use snowclaw_tests::{Client, Network, Plan, Postgres, Provider, eventually};
use snowclaw_wire::envelope::media;
use snowclaw_wire::token::Token;

use super::rig::race;

const TOKENS: usize = 10_000;
const USERS: usize = 8;
const BATCH: usize = 50;
/// Two relays, two gateways, the issuer and the database.
const CRASHES: usize = 6;

/// Asks for the same batch until it is signed.
fn fetch(client: &Client) -> Vec<Token> {
    let (unsigned, batch) = client.blind(BATCH);
    let issuer = client.profile.issuer.to_string();
    let signed = || client.issue_at(&issuer, media::BATCH_REQUEST, &batch)?.error_for_status()?.bytes();
    client.finalize(unsigned, &eventually(|| signed().ok()).unwrap())
}

/// The question names the token, so that the provider's record shows which ones bought an answer.
fn question(token: &Token) -> String {
    hex::encode(snowclaw_wire::digest(token.encode()))
}

/// Shows `token` until a gateway either answers or refuses it.
fn is_answered(client: &Client, relay: &str, token: &Token) -> bool {
    let message = client.message(token, &json!({ "messages": [{ "role": "user", "content": question(token) }] }));
    let status = || client.send(relay, &message).ok().map(|reply| reply.head.status);
    eventually(|| status().filter(|status| [200, 401].contains(status))).unwrap() == 200
}

#[test]
fn through_every_crash_no_token_buys_two_answers_and_the_credit_adds_up() {
    let (provider, mut postgres) = (Provider::saying("Yes."), Postgres::start());
    let (spent, accounts) = (postgres.database("spent"), postgres.database("accounts"));
    let (gateway, issuer) = (["--database", &spent, "--kem", "x25519"], ["--database", &accounts]);
    let mut network = Network::init(&provider, &Plan { gateway: &gateway, issuer: &issuer, ..Plan::default() }).serve();
    let (mut second_gateway, mut second_relay) = (network.gateway.replica(), network.relay.replica());
    second_relay.set("gateway", format_args!("'{}'", second_gateway.url()));
    second_gateway.start();
    second_relay.start();
    let relays = [network.relay.url(), second_relay.url()];
    let client = Client::new(network.profile(), network.account("a", TOKENS as u64));

    let shown = AtomicUsize::new(0);
    let user = |_| {
        let mut answered = Vec::new();
        for token in (0..TOKENS / USERS / BATCH).flat_map(|_| fetch(&client)) {
            let number = shown.fetch_add(1, Ordering::SeqCst);
            if is_answered(&client, &relays[number % 2], &token) {
                answered.push(token);
            }
            // Every tenth time, an earlier token is shown again. Some were spent before a crash.
            if let Some(used) = answered.get(answered.len() / 2).filter(|_| number.is_multiple_of(10)) {
                assert!(!is_answered(&client, &relays[number / 10 % 2], used));
            }
        }
        answered.iter().map(question).collect::<Vec<_>>()
    };
    let answered = thread::scope(|scope| {
        let users = scope.spawn(|| race(USERS, user).concat());
        let wait_for = |crash| {
            let is_due = || shown.load(Ordering::SeqCst) >= crash * TOKENS / (CRASHES + 1);
            eventually(|| is_due().then_some(())).unwrap();
        };
        let services =
            [&mut network.gateway, &mut network.relay, &mut network.issuer, &mut second_gateway, &mut second_relay];
        for (service, crash) in services.into_iter().zip(1..) {
            wait_for(crash);
            service.end(Signal::KILL);
            service.start();
        }
        wait_for(CRASHES);
        postgres.crash();
        postgres.resume();
        users.join().unwrap()
    });

    let received = provider.received();
    let bought: BTreeSet<_> = received.iter().map(|request| request.question()).collect();
    assert_eq!(bought.len(), received.len(), "a token bought two answers");
    assert!(answered.iter().all(|question| bought.contains(question.as_str())));
    // A crash costs at most the tokens in flight.
    assert!((TOKENS - CRASHES * USERS..=TOKENS).contains(&answered.len()), "{}", answered.len());
    assert_eq!(postgres.query("spent", "SELECT count(*) FROM spent"), TOKENS.to_string());
    assert_eq!(network.issuer.run(&["account", "list"]).stdout, format!("a\t{TOKENS}\t{TOKENS}\t0\n"));
}
