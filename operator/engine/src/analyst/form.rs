//! Answers in a fixed form, written side by side.
//!
//! The model chooses only the values. Labels, and the rest of a choice that is already decided, are given to it to
//! read, which is several times faster than having it write them.

use std::sync::atomic::AtomicBool;

use llama_cpp_2::token::LlamaToken;

use super::draw::{Draw, best};
use crate::session::{Lanes, Session};
use crate::vocabulary::{Meaning, Vocabulary};
use crate::{EngineError, Field, Value};

/// The most tokens in an answer. No token is shorter than a byte.
pub(super) fn most_tokens(form: &[Field]) -> usize {
    let of_value = |value| match value {
        Value::OneOf(choices) => choices.iter().map(|choice| choice.len()).max().unwrap_or(0),
        Value::Line { tokens } => tokens,
    };
    form.iter().map(|field| field.label.len() + ": \n\n".len() + of_value(field.value)).sum()
}

/// The reply to each of `prompts`, a line for each field of `form`.
pub(super) fn fill(
    session: &mut Session,
    prompts: &[Vec<LlamaToken>],
    form: &[Field],
    cancel: &AtomicBool,
) -> Result<Vec<String>, EngineError> {
    let (weights, vocabulary) = (session.weights, &session.weights.vocabulary);
    let Some(first) = form.first() else { return Ok(vec![String::new(); prompts.len()]) };
    let mut lanes = Lanes::open(session, prompts, cancel)?;
    let mut sheets = Vec::new();
    for lane in 0..prompts.len() {
        lanes.push(lane, vocabulary.text(&format!("{}:", first.label)));
        let draw = Draw::new(weights);
        sheets.push(Sheet { vocabulary, draw, open: form, value: Vec::new(), tokens: 0, lines: String::new() });
    }
    while !lanes.is_idle() {
        let write = |(lane, logits): (usize, _)| Ok((lane, sheets[lane].write(logits)?));
        let written: Vec<_> = lanes.advance(cancel)?.into_iter().map(write).collect::<Result<_, EngineError>>()?;
        written.into_iter().for_each(|(lane, tokens)| lanes.push(lane, tokens));
    }
    Ok(sheets.into_iter().map(|sheet| sheet.lines).collect())
}

/// One answer in the writing.
struct Sheet<'a> {
    vocabulary: &'a Vocabulary,
    draw: Draw,
    /// The field in hand, and those after it.
    open: &'a [Field],
    /// What follows the colon of the field in hand, and in how many tokens.
    value: Vec<u8>,
    tokens: usize,
    lines: String,
}

impl Sheet<'_> {
    /// Writes one token. Gives what the model must read before the next, which is nothing once the form is full.
    fn write(&mut self, logits: &[f32]) -> Result<Vec<LlamaToken>, EngineError> {
        let (Field { label, value: kind }, vocabulary, value) = (self.open[0], self.vocabulary, &self.value);
        let token = match kind {
            Value::OneOf(choices) => best(logits, |token| {
                split(vocabulary, token).is_some_and(|(text, ends)| {
                    choices
                        .iter()
                        .filter_map(|choice| rest_of(choice, value, text))
                        .any(|rest| !ends || rest.is_empty())
                })
            }),
            Value::Line { .. } => self.draw.next(logits, |token| {
                let says_something = |text: &[u8]| !value.trim_ascii().is_empty() || !text.trim_ascii().is_empty();
                split(vocabulary, token).is_some_and(|(text, ends)| !ends || says_something(text))
            }),
        }?;
        let (text, ends) = split(vocabulary, token).ok_or(EngineError::Incomplete)?;
        self.value.extend(text);
        self.tokens += 1;

        let rest = match kind {
            _ if ends => Vec::new(),
            Value::Line { tokens } if self.tokens >= tokens => Vec::new(),
            Value::Line { .. } => return Ok(vec![token]),
            Value::OneOf(choices) => {
                let rests: Vec<_> = choices.iter().filter_map(|choice| rest_of(choice, &self.value, b"")).collect();
                let [only] = &rests[..] else { return Ok(vec![token]) };
                only.clone()
            }
        };
        let whole = String::from_utf8_lossy(&[&self.value[..], &rest].concat()).into_owned();
        // The cap may fall inside a character.
        self.lines += &format!("{label}: {}\n", whole.trim_end_matches(char::REPLACEMENT_CHARACTER).trim());
        (self.open, self.value, self.tokens) = (&self.open[1..], Vec::new(), 0);

        let Some(next) = self.open.first() else { return Ok(Vec::new()) };
        let kept = (vocabulary.meaning(token) != Meaning::Marker).then_some(token);
        let line_break = if ends && kept.is_some() { "" } else { "\n" };
        let given = format!("{}{line_break}{}:", String::from_utf8_lossy(&rest), next.label);
        Ok(kept.into_iter().chain(vocabulary.text(&given)).collect())
    }
}

/// The text that `token` adds to a line and whether it ends the line, unless it cannot stand in one.
fn split(vocabulary: &Vocabulary, token: LlamaToken) -> Option<(&[u8], bool)> {
    let Meaning::Text(bytes) = vocabulary.meaning(token) else {
        return vocabulary.ends.contains(&token).then_some((&[], true));
    };
    let (text, after) = bytes.split_at(bytes.iter().position(u8::is_ascii_control).unwrap_or(bytes.len()));
    after.iter().all(|byte| *byte == b'\n').then_some((text, !after.is_empty()))
}

/// What is left of a space and `choice` after `written` and `more`, if it begins with them.
fn rest_of(choice: &str, written: &[u8], more: &[u8]) -> Option<Vec<u8>> {
    let mut expected = [b' '].into_iter().chain(choice.bytes());
    written.iter().chain(more).all(|byte| expected.next() == Some(*byte)).then(|| expected.collect())
}
