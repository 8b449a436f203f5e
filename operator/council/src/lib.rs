//! Members, skills, the board between them, and three judges.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

pub mod board;
pub mod judges;
mod likeness;
