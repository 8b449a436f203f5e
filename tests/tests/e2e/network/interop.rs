//! A client built on other people's libraries, from the RFCs and the manual alone.

use std::process::Command;

use snowclaw_tests::{Network, Plan, Provider, Run};

use super::rig::ANSWER;

const CLIENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/interop/client.mjs");

#[test]
fn a_client_on_privacypass_ts_and_hpke_js_gets_an_answer_under_either_kem() {
    for kem in ["x-wing", "x25519"] {
        let provider = Provider::saying(ANSWER);
        let network = Network::init(&provider, &Plan { gateway: &["--kem", kem], ..Plan::default() }).serve();
        let mut node = Command::new("node");
        // Node.js 18 needs the flag, and later versions ignore it.
        node.args(["--experimental-global-webcrypto", CLIENT, &network.relay.url(), &network.issuer.url(), "Why?"]);
        let run = Run::from(node.env("ACCOUNT", network.account("a", 1)).output().unwrap()).with_status(0);
        assert_eq!((run.stdout.trim(), provider.received()[0].question()), (ANSWER, "Why?"));
        assert_eq!(network.gateway.total("tokens_spent"), 1);
    }
}
