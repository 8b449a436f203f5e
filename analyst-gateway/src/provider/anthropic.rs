//! The events of Anthropic's Messages API.

use serde::Deserialize;
use snowclaw_wire::{
    Malformed,
    reply::{Ending, Progress},
};

/// Takes the data of one event.
pub(super) fn absorb(progress: &mut Progress, data: &[u8]) -> Result<(), Malformed> {
    match serde_json::from_slice(data).map_err(|_| Malformed("event"))? {
        Event::MessageStart { message } => count(progress, message.usage),
        Event::ContentBlockStart { content_block: Block::Text { text } }
        | Event::ContentBlockDelta { delta: Block::Text { text } } => progress.add_text(&text),
        Event::MessageDelta { delta, usage } => {
            count(progress, usage);
            match delta.stop_reason.as_deref() {
                None => {}
                Some("end_turn" | "stop_sequence") => progress.stop(Ending::Complete),
                Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => progress.stop(Ending::CutOff),
                Some("refusal") => progress.stop(Ending::Refused),
                // No tool was offered, so `tool_use` is as much a failure as a reason that nobody has documented.
                Some(_) => progress.fail(),
            }
        }
        Event::MessageStop => progress.close(),
        Event::Error => progress.fail(),
        Event::ContentBlockStart { .. } | Event::ContentBlockDelta { .. } | Event::Other => {}
    }
    Ok(())
}

fn count(progress: &mut Progress, given: Option<Usage>) {
    if let Some(given) = given {
        let usage = progress.usage.get_or_insert_default();
        usage.input_tokens = given.input_tokens.unwrap_or(usage.input_tokens);
        usage.output_tokens = given.output_tokens.unwrap_or(usage.output_tokens);
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        #[serde(default)]
        message: Start,
    },
    ContentBlockStart {
        content_block: Block,
    },
    ContentBlockDelta {
        delta: Block,
    },
    MessageDelta {
        delta: Stop,
        usage: Option<Usage>,
    },
    MessageStop,
    Error,
    #[serde(other)]
    Other,
}

/// Thinking, signatures, citations and tool input are no part of the answer.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    #[serde(alias = "text_delta")]
    Text {
        #[serde(default)]
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct Start {
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Stop {
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u32>,
    output_tokens: Option<u32>,
}

#[cfg(test)]
mod tests {
    use proptest::{
        collection::vec,
        prelude::*,
        sample::{Index, select},
        test_runner::{Config, RngSeed},
    };

    use super::*;

    const FINISH: &str = r#"{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":4}}"#;
    const EVENTS: &[&str] = &[
        r#"{"type":"message_start","message":{"usage":{"input_tokens":4294967295}}}"#,
        r#"{"type":"content_block_start","content_block":{"type":"tool_use","text":"call"}}"#,
        r#"{"type":"content_block_delta","delta":{"type":"text_delta","text":"雪"}}"#,
        r#"{"type":"message_stop"}"#,
        r#"{"type":"error"}"#,
        FINISH,
    ];

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(9458), failure_persistence: None, ..Config::default() })]

        #[test]
        fn whatever_the_events_and_their_damage_only_a_finished_answer_is_complete(
            events in vec((select(EVENTS), proptest::option::weighted(0.2, any::<(Index, u8)>())), 0..8),
        ) {
            let mut progress = Progress::default();
            for (event, damage) in &events {
                let mut event = event.as_bytes().to_vec();
                if let Some((place, byte)) = damage {
                    *place.get_mut(&mut event) = *byte;
                }
                if absorb(&mut progress, &event).is_err() {
                    progress.fail();
                }
            }
            progress.close();
            let has_finished = events.iter().any(|(event, _)| *event == FINISH);
            prop_assert!(has_finished && progress.length() > 0 || progress.ending() != Some(Ending::Complete));
            prop_assert!(!progress.take_text().contains("call"));
        }
    }
}
