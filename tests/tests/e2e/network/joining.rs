//! `snowclaw network` and `snowclaw wallet`.

use snowclaw_tests::{Device, Network, Plan, Provider};
use snowclaw_wire::bundle::Identity;
use snowclaw_wire::profile::Profile;

/// A profile that is joined with no account, so that none of its hosts is ever looked up.
fn profile(relay: &str) -> String {
    let key = Identity::from_seed(&rand::random()).public();
    format!(
        "version = 1\nname = '雪 Net'\nrelay = '{relay}'\ngateway = 'https://a.gateway.invalid'\n\
         issuer = 'https://issuer.invalid'\ngateway_key = '{key}'\n"
    )
}

#[test]
fn joining_over_tls_fetches_tokens_ahead_and_leaving_keeps_them_for_the_next_time() {
    let (device, provider) = (Device::default(), Provider::saying(""));
    let network = Network::init(&provider, &Plan { tls: true, ..Plan::default() }).serve();
    let joined = network.join(&device);
    assert_eq!(joined.stdout, "Joined Test.\nTokens: 32\n");
    assert!(joined.stderr.contains("This network is not anonymous: its relay and its gateway are both at localhost"));
    assert_eq!(device.run(&["wallet", "refill", "3"]).with_status(0).stdout, "Fetched: 3\nTokens: 35\nCredit: 965\n");

    device.run(&["network", "leave"]).with_status(0);
    device.run(&["wallet"]).with_status(1);
    let again = device.run(&["network", "join", network.profile_file().to_str().unwrap()]).with_status(0);
    assert_eq!(again.stdout, "Joined Test.\nTokens: 35\n");

    let other =
        Network::init(&provider, &Plan { tls: true, ..Plan::default() }).serve().profile().certificate_authority;
    device.write("alike.toml", Profile { certificate_authority: other, ..network.profile() }.to_toml().unwrap());
    assert!(device.run(&["network", "join", "alike.toml"]).with_status(0).stderr.contains("You gave no account"));
}

#[test]
fn a_network_is_called_anonymous_only_when_no_two_roles_share_a_domain() {
    let device = Device::default();
    for (relay, is_anonymous) in
        [("https://relay.invalid", true), ("https://b.gateway.invalid", false), ("http://127.0.0.1:9", false)]
    {
        // As Notepad saves it.
        device.write("net.toml", format!("\u{feff}{}", profile(relay).replace('\n', "\r\n")));
        let said = device.run(&["network", "join", "net.toml"]).with_status(0).stderr;
        assert_eq!(said.contains("not anonymous"), !is_anonymous, "{said}");
        assert_eq!(device.run(&["wallet", "--json"]).json_lines()[0]["anonymous"], is_anonymous);
    }
}

#[test]
fn a_bad_profile_or_credential_is_named_and_changes_nothing() {
    let device = Device::default();
    let good = profile("https://relay.invalid");
    device.write("good.toml", &good);
    device.run(&["network", "join", "good.toml"]).with_status(0);
    for (text, expected) in [
        (good.replace("https://relay", "http://relay"), "bad.toml:3: `relay`: the URL must start with https://"),
        (good.replace("issuer =", "isuer ="), "bad.toml:5: `isuer`: unknown field"),
        (good.replace("'雪 Net'", "\"\\u001b[2J\""), "bad.toml:2: `name`"),
        (good.replace("gateway_key = '", "gateway_key = '0"), "bad.toml:6: `gateway_key`"),
        (good.clone() + "certificate_authority = 'none'", "bad.toml:7: `certificate_authority`"),
        (good.replace("version = 1", "version = 2\nfuture = true"), "bad.toml is of version 2"),
        ("<html>".to_owned(), "bad.toml:1:"),
    ] {
        device.write("bad.toml", text);
        let said = device.run(&["network", "join", "bad.toml"]).with_status(1).stderr;
        assert!(said.contains(expected), "{said}");
    }
    let short = device.run_with_input(&["network", "join", "good.toml", "--account-file", "-"], b"hunter2\n");
    let said = short.with_status(1).stderr;
    assert!(said.contains("not an account's credential") && !said.contains("hunter2"), "{said}");
    assert_eq!(device.run(&["wallet", "--json"]).json_lines()[0]["network"], "雪 Net");
}
