//! A device's store and saved provider in their first format. A later release must still open them whole.

use std::fs;

use snowclaw_store::{StoreKey, open_encrypted};
use snowclaw_tests::{Device, Provider, secret};

use crate::repl::{at_prompt, repl};

/// A device whose databases are the fixtures, under a key of its own.
fn device_of_version_1(provider: &Provider, provider_key: &str) -> Device {
    let (device, hex) = (Device::default(), hex::encode(rand::random::<[u8; 32]>()));
    let workspace = device.workspace().canonicalize().unwrap();
    let store = include_str!("fixtures/store-1.sql").replace("WORKSPACE", workspace.to_str().unwrap());
    let saved = include_str!("fixtures/provider-1.sql")
        .replace("PROVIDER_URL", &provider.url("openai"))
        .replace("PROVIDER_KEY", provider_key);
    for (file, sql) in [("store/store.db", store), ("solo/provider.db", saved)] {
        open_encrypted(&device.home().join(file), &StoreKey::from_hex(&hex).unwrap(), &[&sql]).unwrap();
    }
    fs::write(device.home().join("store.key"), hex).unwrap();
    device.write("app.conf", "retries = 1\nowner = Marguerite Okonkwo\n");
    device.write("copy.txt", "血圧 128/82\n");
    device
}

#[test]
fn the_ledger_dictionary_labels_and_map_of_version_1_are_read() {
    let device = device_of_version_1(&Provider::saying(""), &secret());
    let shown = |arguments: &[&str]| device.run(arguments).with_status(0).stdout;
    assert!(shown(&["ledger"]).contains("complete · 21 tokens in, 7 out\n  │ How do I retry more?"));
    assert!(shown(&["conversations"]).contains("[local-only] health/log.txtを開いて"));
    assert!(shown(&["labels"]).ends_with("/copy.txt\n"));
    assert_eq!((&*shown(&["dict", "list"]), &*shown(&["dict", "list", "--harmless"])), ("夕顔\n", "Zorblat\n"));
    let restored = device.run_with_input(&["--conversation", "work", "unmask"], b"Ms. Kenborne\n");
    assert_eq!(restored.stdout, "Ms. Okonkwo\n");
}

#[test]
fn a_conversation_of_version_1_goes_on_with_its_provider_history_and_handles() {
    let (provider, key) = (Provider::saying("Yes."), secret());
    let device = device_of_version_1(&provider, &key);
    let question = "Does Marguerite Okonkwo agree?";
    device
        .run(&["--model", "starter", "--conversation", "work", "ask", "--route=cloud", "--yes", question])
        .with_status(0);
    let received = provider.received();
    let [_, earlier, answer, latest] = received[0].messages()[..] else { panic!("{received:?}") };
    assert!(earlier.contains("owner = Galevan Kenborne") && answer.starts_with("Ask Galevan Kenborne first."));
    assert_eq!(latest, "Does Galevan Kenborne agree?");
    assert!(provider.everything().contains(&key));

    let terminal = repl(&device, "work");
    assert!(terminal.screen().contains("Resuming after 6 turns"));
    terminal.press("Up");
    at_prompt(&terminal, "> /show @1");
    terminal.press("Enter");
    terminal.wait_for("owner = Marguerite Okonkwo");
    terminal.enter("/apply @3");
    terminal.wait_for("Adopt it?");
    terminal.type_text("y");
    terminal.wait_for("influenced · work");
    assert!(device.read("app.conf").starts_with("retries = 5\n"));
}
