//! Local models: llama.cpp, prompt formats and the grammars that constrain calls.

mod call;
mod transcript;

pub use call::{Call, Handle, InvalidHandle, Source, Tool};
pub use transcript::{Offer, Outcome, Preview, Step, Transcript, Turn};
