//! What the end-to-end tests and benchmarks share: a throwaway device, and the real binaries run on it.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod device;
mod terminal;

pub use device::{Device, Run, binary, eventually};
pub use terminal::Terminal;
