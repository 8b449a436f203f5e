//! Text that the pseudonymizer cannot judge, and a pseudonymizer that is not whole.

use serde_json::json;
use snowclaw_agent::{Ask, Route};
use snowclaw_pseudonymizer::{Dictionary, Lexicons, PseudonymMap, Pseudonymizer};

use crate::rig::{CLOUD, Rig, done};

/// Names that are ordinary words in a language that the pseudonymizer does not read, and one of those words.
const FOREIGN: (&str, &str) = ("민수는 어제 병원에 갔고 내일 다시 검사를 받아야 한다고 의사가 말했습니다.", "병원");
const ENGLISH: &str = "Should I tell Thaddeus Okonkwo about the merger?";

fn without_word_lists() -> Pseudonymizer {
    Pseudonymizer::new(Lexicons::load(tempfile::tempdir().unwrap().path()), Dictionary::default())
}

#[test]
fn an_attachment_that_cannot_be_judged_goes_to_the_local_analyst_with_the_reason() {
    let rig = Rig::new(CLOUD);
    rig.write("letter.txt", FOREIGN.0);
    rig.turn("c", json!([["analyst", { "question": "Explain.", "attach": ["letter.txt"] }]]));
    assert!(rig.cloud_saw.borrow().is_empty() && rig.store.ledger().unwrap().is_empty());
    assert!(rig.local_saw.borrow()[0].contains(FOREIGN.1));
    assert!(rig.user.borrow().told[0].starts_with("local: the text was not cleared"));
}

#[test]
fn a_pseudonymizer_that_fails_or_lacks_a_layer_closes_the_cloud_route() {
    let rig = Rig::new(CLOUD);
    let mut agent = rig.agent(|_| Ok(done()));
    let route = |agent: &mut snowclaw_agent::Agent<'_>| {
        let ask = Ask { text: ENGLISH.into(), inputs: Vec::new() };
        agent.ask(&rig.conversation("c"), &mut *rig.user.borrow_mut(), ask).unwrap().route
    };
    assert_eq!(route(&mut agent), Route::Cloud);
    agent.pseudonymizer = Box::new(|| Err("the dictionary is unreadable".into()));
    assert_eq!(route(&mut agent), Route::Local);
    agent.pseudonymizer = Box::new(|| Ok(without_word_lists()));
    assert_eq!(route(&mut agent), Route::Local);
    assert!(!rig.reached_cloud("Okonkwo"));
}

#[test]
fn control_ignoring_the_verdict_would_send_the_name() {
    let masked = without_word_lists().mask(ENGLISH, &mut PseudonymMap::default()).unwrap();
    assert!(masked.text().contains("Okonkwo"));
    assert!(masked.clear().is_err());
}
