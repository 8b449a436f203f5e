//! What can go wrong with a local model.

use std::io;
use std::path::PathBuf;

/// Why a local model gave no call or no answer.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message covers its fields")]
pub enum EngineError {
    #[error("stopped")]
    Cancelled,
    /// Nothing of the call is returned. Asking again with the same transcript draws a different one.
    #[error("the model's call was empty or cut off")]
    Incomplete,
    #[error(
        "the request needs about {needed} tokens and the model's window has room for {room}; \
         put long text in a file and name the file, or raise `window` under [model]"
    )]
    TooLong { needed: usize, room: usize },
    #[error("cannot read the model {}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("cannot write the model {}", path.display())]
    Unwritable { path: PathBuf, source: io::Error },
    #[error("{} is not a usable model: {fault}", path.display())]
    Broken { path: PathBuf, fault: ModelFault },
    #[error("the model's chat template failed: {0}")]
    Template(String),
    #[error("this processor lacks {0}, which this build needs to run a model; build SnowClaw here with `make run`")]
    Processor(&'static str),
    #[error("llama.cpp failed: {0}")]
    Runtime(String),
}

/// What is wrong with a model's file.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message covers its fields")]
pub enum ModelFault {
    #[error("it holds {bytes} bytes of text, perhaps an error page or a Git LFS pointer that was saved in its place")]
    Text { bytes: u64 },
    #[error("it is not a GGUF file")]
    NotGguf,
    #[error("it holds no weights")]
    NoWeights,
    #[error("{0}")]
    Checkpoint(String),
    #[error("llama.cpp says: {0}")]
    Rejected(String),
}
