use llama_cpp_2::token::LlamaToken;

use super::*;
use crate::Model;
use crate::session::{Job, Session};
use crate::testing::{Noise, RUNNING, settings, starter_path};

/// What Hugging Face's own libraries make of the starter's checkpoint.
#[derive(Deserialize)]
struct Reference {
    tokens: Vec<(String, Vec<i32>)>,
    prompt: String,
    /// At each step of greedy decoding, the two likeliest tokens with their log-probabilities.
    likeliest: Vec<[(i32, f32); 2]>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("reference.json")).unwrap()
}

#[test]
fn the_converted_starter_splits_text_as_the_reference_does() {
    let vocabulary = &Model::new(starter_path(), &settings(2048)).weights().unwrap().vocabulary;
    for (text, expected) in reference().tokens {
        let tokens = vocabulary.text(&text);
        assert_eq!(tokens.iter().map(|token| token.0).collect::<Vec<_>>(), expected, "{text:?}");
    }
}

#[test]
fn the_converted_starter_predicts_as_the_reference_does() {
    let mut session = Session::open(&Model::new(starter_path(), &settings(2048)), Job::Answer).unwrap();
    let (Reference { prompt, likeliest, .. }, vocabulary) = (reference(), &session.weights.vocabulary);
    let mut tokens = vocabulary.prompt(&vocabulary.markers.spell(&prompt), 2048).unwrap();
    for step in likeliest {
        let logits = session.predict(&tokens, &RUNNING).unwrap();
        let total: f64 = logits.iter().map(|logit| f64::from(*logit).exp()).sum();
        for (token, expected) in step {
            let probability = f64::from(logits[token as usize]).exp() / total;
            assert!(
                (probability - f64::from(expected.exp())).abs() < 0.1,
                "token {token}: {probability}, not e^{expected}"
            );
        }
        tokens.push(LlamaToken(step[0].0));
    }
}

#[test]
fn a_checkpoint_that_would_convert_wrongly_is_refused_and_leaves_nothing() {
    for (file, from, to, message) in [
        ("config.json", "\"llama\"", "\"gemma\"", "only the Llama architecture"),
        ("config.json", "\"num_hidden_layers\":1", "\"num_hidden_layers\":2", "layers.1.input_layernorm is missing"),
        ("config.json", "embeddings\":false", "embeddings\":true", "1 tensors that the Llama architecture does not"),
        (
            "config.json",
            "\"num_attention_heads\":1",
            "\"num_attention_heads\":0",
            "q_proj has an unknown type or shape",
        ),
        ("tokenizer.json", "Digits", "Split", "splits words as SmolLM's does"),
        ("tokenizer.json", "merges", "other", "missing field `merges`"),
    ] {
        let noise = Noise::checkpoint("");
        let path = noise.folder.path().join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
        let error = import_checkpoint(noise.folder.path(), &noise.path()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(noise.folder.path().read_dir().unwrap().count(), 4);
    }
}
