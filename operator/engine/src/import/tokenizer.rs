//! A byte-level BPE tokenizer, from the hub's JSON to GGUF's fields.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::gguf::Field;

/// GGUF's kinds of token.
const NORMAL: i32 = 1;
const CONTROL: i32 = 3;
const USER_DEFINED: i32 = 4;
const UNUSED: i32 = 5;

#[derive(Deserialize)]
pub(super) struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    normalizer: Option<Value>,
    pre_tokenizer: Value,
    model: Bpe,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: HashMap<String, usize>,
    merges: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Options {
    chat_template: Option<String>,
    #[serde(default)]
    add_bos_token: bool,
}

pub(super) fn fields(tokenizer: Tokenizer, options: Options, size: u32) -> Result<Vec<(&'static str, Field)>, String> {
    // llama.cpp knows each way of splitting words by a name, and under the wrong one it gives other tokens in silence.
    let steps = tokenizer.pre_tokenizer["pretokenizers"].as_array().into_iter().flatten();
    if tokenizer.normalizer.is_some() || !steps.map(|step| &step["type"]).eq(["Digits", "ByteLevel"]) {
        return Err("only a tokenizer that splits words as SmolLM's does can be converted".to_owned());
    }
    let (mut texts, mut kinds): (Vec<_>, Vec<_>) = (0..size).map(|id| (format!("[PAD{id}]"), UNUSED)).unzip();
    let learned = tokenizer.model.vocab.into_iter().map(|(text, id)| (id, text, NORMAL));
    let added = tokenizer.added_tokens.into_iter();
    for (id, text, kind) in
        learned.chain(added.map(|added| (added.id, added.content, if added.special { CONTROL } else { USER_DEFINED })))
    {
        *texts.get_mut(id).ok_or_else(|| format!("token {id} lies beyond the vocabulary"))? = text;
        kinds[id] = kind;
    }
    let fields = [
        ("tokenizer.ggml.model", Field::Text("gpt2".to_owned())),
        ("tokenizer.ggml.pre", Field::Text("smollm".to_owned())),
        ("tokenizer.ggml.tokens", Field::Texts(texts)),
        ("tokenizer.ggml.token_type", Field::Integers(kinds)),
        ("tokenizer.ggml.merges", Field::Texts(tokenizer.model.merges)),
        ("tokenizer.ggml.add_bos_token", Field::Flag(options.add_bos_token)),
    ];
    let template = options.chat_template.map(|source| ("tokenizer.chat_template", Field::Text(source)));
    Ok(fields.into_iter().chain(template).collect())
}
