//! Credit adds up, whatever is repeated or raced, on SQLite and on PostgreSQL.

use rustix::process::Signal;
use serde_json::{Value, json};
use snowclaw_tests::{Client, Network, Plan, Postgres, Provider, Service, secret};
use snowclaw_wire::envelope::media;
use snowclaw_wire::issuance::{self, TokenRequest};

use super::rig::{network, race};

/// Opens an account by the admin routes and spends its credit, with every call raced between `issuers`.
fn pay_and_fetch(network: &Network, issuers: &[&Service]) {
    let admin = network.issuer.run(&["admin-credential"]).with_status(0).stdout;
    let client = Client::new(network.profile(), secret());
    let post = |credential: &str, path: &str, body: Value| {
        let request = client.http.post(network.issuer.admin_url(path)).bearer_auth(credential.trim());
        request.json(&body).send().unwrap().status().as_u16()
    };
    let opening = json!({ "account": "a", "credential": client.account });
    let payment = |id: &str, tokens: u64| json!({ "account": "a", "tokens": tokens, "payment": id });
    assert_eq!(post(&client.account, "/accounts", opening.clone()), 401);
    assert_eq!(post(&admin, "/credit", payment("early", 1)), 404);
    assert_eq!(race(3, |_| post(&admin, "/accounts", opening.clone())), [200; 3]);
    assert_eq!(post(&admin, "/accounts", json!({ "account": "a", "credential": secret() })), 409);
    assert_eq!(race(6, |index| post(&admin, "/credit", payment(["one", "two"][index % 2], 7))), [200; 6]);
    assert_eq!([payment("one", 8), payment("none", 0)].map(|body| post(&admin, "/credit", body)), [409, 400]);

    // Five batches of four against a credit of fourteen, each asked for twice.
    let batches = [(); 5].map(|()| client.blind(4).1);
    let responses = race(10, |index| {
        let issuer = issuers[index % issuers.len()].url();
        let response = client.issue_at(&issuer, media::BATCH_REQUEST, &batches[index / 2]).unwrap();
        (response.status().as_u16(), response.bytes().unwrap())
    });
    assert!(responses.chunks(2).all(|pair| pair[0] == pair[1]));
    let signed = |body| issuance::decode_signatures(body).map_or(0, |signatures| signatures.iter().flatten().count());
    let mut outcomes: Vec<_> = responses.iter().step_by(2).map(|(status, body)| (*status, signed(body))).collect();
    outcomes.sort_unstable();
    assert_eq!(outcomes, [(200, 4), (200, 4), (200, 4), (206, 2), (402, 0)]);
    assert_eq!(network.issuer.run(&["account", "list"]).stdout, "a\t14\t14\t0\n");
}

#[test]
fn payments_and_batches_count_once_on_sqlite() {
    let (_provider, network) = network();
    pay_and_fetch(&network, &[&network.issuer]);
}

#[test]
fn payments_and_batches_count_once_across_issuers_that_share_postgresql() {
    let mut postgres = Postgres::start();
    let plan = Plan { issuer: &["--database", &postgres.database("accounts")], ..Plan::default() };
    let provider = Provider::saying("");
    let network = Network::init(&provider, &plan).serve();
    let mut replica = network.issuer.replica();
    replica.start();
    pay_and_fetch(&network, &[&network.issuer, &replica]);
    let client = network.client();
    postgres.crash();
    assert_eq!(client.issue(&client.blind(1).1).status(), 503);
}

#[test]
fn a_batch_is_repeated_free_after_a_crash_and_a_bad_request_costs_nothing() {
    let (_provider, mut network) = network();
    let mut client = Client::new(network.profile(), network.account("a", 10));
    let batch = client.blind(3).1;
    let first = client.issue(&batch).bytes().unwrap();
    network.issuer.end(Signal::KILL);
    network.issuer.start();
    client.http = snowclaw_tests::http(None);
    assert_eq!(client.issue(&batch).bytes().unwrap(), first);

    let good = TokenRequest::decode_batch(&batch).unwrap().remove(0);
    let unknown_key = TokenRequest { short_key_id: !good.short_key_id, ..good.clone() };
    let too_great = TokenRequest { blinded: [0xff; 256], ..good.clone() };
    for (media_type, body, status) in [
        (media::TOKEN_REQUEST, unknown_key.encode(), 422),
        (media::TOKEN_REQUEST, too_great.encode(), 422),
        (media::TOKEN_REQUEST, good.encode()[..258].to_vec(), 422),
        (media::TOKEN_REQUEST, [&[0, 1], &good.encode()[2..]].concat(), 422),
        (media::BATCH_REQUEST, TokenRequest::encode_batch([unknown_key, too_great]), 400),
        ("application/json", good.encode(), 415),
    ] {
        assert_eq!(client.issue_at(&network.issuer.url(), media_type, &body).unwrap().status(), status);
    }
    assert_eq!(network.issuer.run(&["account", "list"]).stdout, "a\t10\t3\t7\n");
    network.issuer.run(&["account", "reset", "a"]).with_status(0);
    assert_eq!(client.issue(&batch).status(), 401);
}
