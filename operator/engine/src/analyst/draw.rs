//! Choosing the next token of an answer.

use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use crate::EngineError;
use crate::model::Weights;

/// Seeded, so that the same question gets the same answer.
pub(super) struct Draw(LlamaSampler);

impl Draw {
    pub(super) fn new(weights: &Weights) -> Self {
        Self(LlamaSampler::chain_simple([
            LlamaSampler::penalties(weights.llama.n_vocab(), 64, 1.1, 0.0, 0.0),
            LlamaSampler::temp(0.3),
            LlamaSampler::dist(0),
        ]))
    }

    /// A likely token of those that are `allowed`, and rather not a recent one.
    pub(super) fn next(
        &mut self,
        logits: &[f32],
        allowed: impl Fn(LlamaToken) -> bool,
    ) -> Result<LlamaToken, EngineError> {
        let mut candidates = LlamaTokenDataArray::new(likely(logits, allowed), false);
        if !candidates.data.is_empty() {
            candidates.apply_sampler(&mut self.0);
        }
        candidates.selected_token().inspect(|token| self.0.accept(*token)).ok_or(EngineError::Incomplete)
    }
}

/// The likeliest token of those that are `allowed`.
pub(super) fn best(logits: &[f32], allowed: impl Fn(LlamaToken) -> bool) -> Result<LlamaToken, EngineError> {
    let best = likely(logits, allowed).into_iter().max_by(|a, b| a.logit().total_cmp(&b.logit()));
    best.map(|candidate| candidate.id()).ok_or(EngineError::Incomplete)
}

/// The allowed tokens that have any real chance. llama.cpp's own samplers would first copy the whole vocabulary.
fn likely(logits: &[f32], allowed: impl Fn(LlamaToken) -> bool) -> Vec<LlamaTokenData> {
    const MARGIN: f32 = 4.0;
    let (mut kept, mut floor) = (Vec::new(), f32::NEG_INFINITY);
    for (token, &logit) in (0..).map(LlamaToken).zip(logits) {
        if logit > floor && allowed(token) {
            kept.push(LlamaTokenData::new(token, logit, 0.0));
            floor = floor.max(logit - MARGIN);
        }
    }
    kept.retain(|candidate| candidate.logit() > floor);
    kept
}
