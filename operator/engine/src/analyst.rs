//! A model as the local analyst.

mod excerpt;

use std::sync::atomic::AtomicBool;

use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use self::excerpt::{Reading, fenced};
use crate::prompt::plain;
use crate::session::{Job, Session};
use crate::template::message;
use crate::vocabulary::{Meaning, could_fit};
use crate::{Answered, EngineError, LocalAnalyst, Model, Question, Usage};

/// The least room for attachments that is worth reading in.
const LEAST_ROOM: usize = 512;
/// An answer is stopped once its last `LOOP_TOKENS` have come `LOOP_COUNT` times.
const LOOP_TOKENS: usize = 32;
const LOOP_COUNT: usize = 4;

/// Answers questions. An attachment too long for the window is read in pieces, and some of it may be left out.
pub struct ModelAnalyst {
    model: Model,
    session: Option<Session>,
}

impl ModelAnalyst {
    pub(crate) fn new(model: Model) -> Self {
        Self { model, session: None }
    }

    /// What it has computed so far.
    pub fn usage(&self) -> Usage {
        self.session.as_ref().map(Session::usage).unwrap_or_default()
    }
}

impl LocalAnalyst for ModelAnalyst {
    fn answer(
        &mut self,
        question: &Question<'_>,
        on_text: &mut dyn FnMut(&str),
        cancel: &AtomicBool,
    ) -> Result<Answered, EngineError> {
        let session = self.session.take().map_or_else(|| Session::open(&self.model, Job::Answer), Ok)?;
        let mut asking = Asking { session: self.session.insert(session), question, cancel };
        // Notes are only as good as the model that takes them.
        let usual_passes = if self.model.is_starter { 1 } else { 4 };
        let passes = self.model.settings.passes.map_or(usual_passes, |passes| passes.get().into());

        let longest_answer = asking.session.window() / 4;
        let limit = asking.session.window() - longest_answer;
        let whole: String = question.attachments.iter().map(|file| fenced(&file.name, &file.text)).collect();
        let reading = match asking.prompt(&[], &whole, question.text, limit) {
            Ok(_) => Reading { pieces: vec![whole], left_out: Vec::new() },
            Err(EngineError::TooLong { .. }) => {
                let frame = asking.prompt(&[], "", &note_taking(question.text), limit.saturating_sub(LEAST_ROOM))?;
                Reading::plan(question, limit - frame.len(), passes, &|text| asking.count(text))
            }
            Err(error) => return Err(error),
        };
        let material = match &reading.pieces[..] {
            [only] => only.clone(),
            pieces => asking.take_notes(pieces, limit)?,
        };

        let mut history = question.history;
        let prompt = loop {
            match asking.prompt(history, &material, question.text, limit) {
                Err(EngineError::TooLong { .. }) if !history.is_empty() => {
                    history = &history[history.len().div_ceil(2)..]
                }
                fitted => break fitted?,
            }
        };
        let complete = asking.generate(prompt, longest_answer, on_text)?;
        Ok(Answered { complete, left_out: reading.left_out })
    }
}

struct Asking<'a> {
    session: &'a mut Session,
    question: &'a Question<'a>,
    cancel: &'a AtomicBool,
}

impl Asking<'_> {
    fn count(&self, text: &str) -> usize {
        self.session.weights.vocabulary.tokenize(&plain(text).collect::<Vec<_>>()).len()
    }

    /// A prompt of at most `limit` tokens. The task comes last, where a small model is least likely to lose it.
    fn prompt(
        &self,
        history: &[(String, String)],
        material: &str,
        task: &str,
        limit: usize,
    ) -> Result<Vec<LlamaToken>, EngineError> {
        let (template, vocabulary) = (&self.session.weights.template, &self.session.weights.vocabulary);
        let past: usize = history.iter().map(|(question, answer)| question.len() + answer.len()).sum();
        could_fit(past + material.len() + task.len(), limit)?;
        let messages =
            history.iter().flat_map(|(asked, answer)| [message("user", asked), message("assistant", answer)]);
        let messages = messages.chain([message("user", &format!("{material}{task}"))]).collect();
        vocabulary.prompt(&vocabulary.markers.spell(&template.render(self.question.system, messages, &[])?), limit)
    }

    /// Notes on each piece, which together leave the final prompt within `limit`.
    fn take_notes(&mut self, pieces: &[String], limit: usize) -> Result<String, EngineError> {
        let task = note_taking(self.question.text);
        let spare = limit - self.prompt(&[], "", &task, limit)?.len();
        let longest = (spare / 2 / pieces.len().max(1)).min(320);
        let mut notes = String::new();
        for (number, piece) in (1..).zip(pieces) {
            notes += &format!("Notes on part {number} of the attachments:\n");
            self.generate(self.prompt(&[], piece, &task, limit)?, longest, &mut |text| notes += text)?;
            notes += "\n\n";
        }
        Ok(notes)
    }

    /// Streams the reply to `tokens`. True if the model itself ended it.
    fn generate(
        &mut self,
        mut tokens: Vec<LlamaToken>,
        longest: usize,
        on_text: &mut dyn FnMut(&str),
    ) -> Result<bool, EngineError> {
        let (vocabulary, prompt_length) = (&self.session.weights.vocabulary, tokens.len());
        let mut sampler = LlamaSampler::chain_simple([
            LlamaSampler::penalties(self.session.weights.llama.n_vocab(), 64, 1.1, 0.0, 0.0),
            LlamaSampler::temp(0.3),
            LlamaSampler::dist(0),
        ]);
        // A token may end in the middle of a character.
        let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
        while tokens.len() - prompt_length < longest && !loops(&tokens[prompt_length..]) {
            let may_end = tokens.len() > prompt_length;
            let allowed =
                |token| vocabulary.meaning(token) != Meaning::Marker || (may_end && vocabulary.ends.contains(&token));
            let mut candidates = likeliest(self.session.predict(&tokens, self.cancel)?, allowed);
            candidates.apply_sampler(&mut sampler);
            let token = candidates.selected_token().ok_or(EngineError::Incomplete)?;
            let Meaning::Text(bytes) = vocabulary.meaning(token) else { return Ok(true) };
            let mut text = String::with_capacity(3 * (bytes.len() + 4));
            _ = decoder.decode_to_string(bytes, &mut text, false);
            if !text.is_empty() {
                on_text(&text);
            }
            sampler.accept(token);
            tokens.push(token);
        }
        Ok(false)
    }
}

fn note_taking(question: &str) -> String {
    format!(
        "The text above is one part of something longer. Take short notes of all in it that bears on this request, \
         with names, numbers and errors exactly as written:\n{question}"
    )
}

/// The allowed tokens that have any real chance. llama.cpp's own samplers would first copy the whole vocabulary.
fn likeliest(logits: &[f32], allowed: impl Fn(LlamaToken) -> bool) -> LlamaTokenDataArray {
    const MARGIN: f32 = 4.0;
    let (mut kept, mut floor) = (Vec::new(), f32::NEG_INFINITY);
    for (token, &logit) in (0..).map(LlamaToken).zip(logits) {
        if logit > floor && allowed(token) {
            kept.push(LlamaTokenData::new(token, logit, 0.0));
            floor = floor.max(logit - MARGIN);
        }
    }
    kept.retain(|candidate| candidate.logit() > floor);
    LlamaTokenDataArray::new(kept, false)
}

fn loops(reply: &[LlamaToken]) -> bool {
    let Some(tail) = reply.last_chunk::<LOOP_TOKENS>() else { return false };
    reply.windows(LOOP_TOKENS).filter(|earlier| earlier == tail).count() >= LOOP_COUNT && reply.len() >= 4 * LOOP_TOKENS
}

#[cfg(test)]
mod tests;
