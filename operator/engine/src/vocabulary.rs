//! A model's tokens: which are text, which are markers, and how a prompt becomes them.

use std::collections::HashSet;

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use llama_cpp_2::vocab::LlamaVocab;

use crate::EngineError;
use crate::prompt::{Markers, Symbol, plain};

/// Some of llama.cpp's tokenizers recurse on each character of a word, so none is handed more than this at once.
const RUN_BYTES: usize = 8192;

/// Refuses, without tokenizing it, text so long that it would not fit even at 16 bytes a token.
pub(crate) fn could_fit(bytes: usize, room: usize) -> Result<(), EngineError> {
    if bytes / 16 <= room { Ok(()) } else { Err(EngineError::TooLong { needed: bytes / 4, room }) }
}

/// What a token stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning<'a> {
    Text(&'a [u8]),
    Marker,
}

pub(crate) struct Vocabulary {
    llama: LlamaVocab<'static>,
    /// The bytes of every text token, end to end. Token `n` has `starts[n]..starts[n + 1]`, and a marker has none.
    bytes: Vec<u8>,
    starts: Vec<usize>,
    single_bytes: [Option<LlamaToken>; 256],
    pub(crate) markers: Markers,
    /// The tokens with which the model ends its reply.
    pub(crate) ends: Vec<LlamaToken>,
}

impl Vocabulary {
    pub(crate) fn of(model: &'static LlamaModel) -> Self {
        let llama = model.vocab();
        let (mut bytes, mut starts, mut ends) = (Vec::new(), vec![0], Vec::new());
        let (mut single_bytes, mut markers) = ([None; 256], Markers::default());
        // The file lists tokens that the model must never write. With no bytes, no sampler takes them.
        let suppressed: HashSet<LlamaToken> = llama.suppress_tokens().iter().copied().collect();
        for token in llama.tokens() {
            let (piece, attributes) = (llama.token_to_piece(token, true, None), llama.attr(token));
            // llama.cpp finds user-defined tokens in any text. Some are only runs of spaces; the rest are markers.
            let user_defined = attributes.contains(LlamaTokenAttr::UserDefined);
            let bracketed = matches!(piece[..], [b'<' | b'[', _, ..]);
            let control = attributes.intersects(LlamaTokenAttr::Control | LlamaTokenAttr::Unknown);
            if llama.is_eog(token) {
                ends.push(token);
            }
            if control || (user_defined && bracketed) || llama.is_eog(token) {
                markers.insert(String::from_utf8_lossy(&piece).into_owned(), token);
            } else if !suppressed.contains(&token) {
                if let [byte] = piece[..] {
                    single_bytes[usize::from(byte)] = Some(token);
                }
                bytes.extend(piece);
            }
            starts.push(bytes.len());
        }
        Self { llama, bytes, starts, single_bytes, markers, ends }
    }

    pub(crate) fn meaning(&self, LlamaToken(id): LlamaToken) -> Meaning<'_> {
        match &self.bytes[self.starts[id as usize]..self.starts[id as usize + 1]] {
            [] => Meaning::Marker,
            text => Meaning::Text(text),
        }
    }

    /// How a template writes the tokens that begin and end a text.
    pub(crate) fn bos_and_eos(&self) -> [String; 2] {
        [self.llama.bos(), self.llama.eos()].map(|token| match token {
            LlamaToken(..0) => String::new(),
            _ => String::from_utf8_lossy(&self.llama.token_to_piece(token, true, None)).into_owned(),
        })
    }

    /// The tokens of a whole prompt, if there are at most `room`.
    pub(crate) fn prompt(&self, symbols: &[Symbol], room: usize) -> Result<Vec<LlamaToken>, EngineError> {
        could_fit(symbols.len(), room)?;
        let mut tokens = self.tokenize(symbols);
        if self.llama.should_add_bos() && tokens.first() != Some(&self.llama.bos()) {
            tokens.insert(0, self.llama.bos());
        }
        if tokens.len() <= room { Ok(tokens) } else { Err(EngineError::TooLong { needed: tokens.len(), room }) }
    }

    /// The tokens of `text`, none of them a marker.
    pub(crate) fn text(&self, text: &str) -> Vec<LlamaToken> {
        self.tokenize(&plain(text).collect::<Vec<_>>())
    }

    pub(crate) fn count(&self, text: &str) -> usize {
        self.text(text).len()
    }

    /// Tokens whose markers are exactly those of `symbols`.
    pub(crate) fn tokenize(&self, symbols: &[Symbol]) -> Vec<LlamaToken> {
        let (mut tokens, mut run) = (Vec::new(), Vec::new());
        for symbol in symbols {
            match *symbol {
                Symbol::Byte(byte) => {
                    let continues_a_character = byte & 0xC0 == 0x80;
                    if run.len() >= RUN_BYTES && !continues_a_character {
                        self.flush(&mut run, &mut tokens);
                    }
                    run.push(byte);
                }
                Symbol::Marker(token) => {
                    self.flush(&mut run, &mut tokens);
                    tokens.push(token);
                }
            }
        }
        self.flush(&mut run, &mut tokens);
        tokens
    }

    /// Moves the text in `run` to `tokens`. A marker that llama.cpp finds in it is spelled out a byte at a time.
    fn flush(&self, run: &mut Vec<u8>, tokens: &mut Vec<LlamaToken>) {
        for token in self.llama.tokenize(run, false, false) {
            match self.meaning(token) {
                Meaning::Text(_) => tokens.push(token),
                Meaning::Marker => {
                    let spelling = self.llama.token_to_piece(token, true, None);
                    tokens.extend(spelling.into_iter().filter_map(|byte| self.single_bytes[usize::from(byte)]));
                }
            }
        }
        run.clear();
    }
}
