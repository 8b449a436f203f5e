//! Local models: llama.cpp, prompt formats and the grammars that constrain calls.

mod call;
mod error;
mod roles;
mod transcript;

pub use call::{Call, Handle, InvalidHandle, Source, Tool};
pub use error::{EngineError, ModelFault};
pub use roles::{Answered, Attachment, LeftOut, LocalAnalyst, Operator, Question};
pub use transcript::{Colleague, Offer, Outcome, Preview, Step, Transcript, Turn};
