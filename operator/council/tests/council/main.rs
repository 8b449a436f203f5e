//! The parts of the council that need no model.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod board;
mod definitions;
mod judges;
