//! Three judges who do not see each other, and a vote that code counts.

mod opinion;
mod vote;

use std::fmt;

use serde::Serialize;

pub use opinion::{Opinion, Verdict};
pub use vote::{Ballot, Condition, Consensus, Issue, Side, Tally};

/// One of the three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    /// Security.
    Melchior,
    /// Design and tests.
    Balthasar,
    /// Practicality and upkeep.
    Casper,
}

impl Judge {
    /// In the order of a [`Tally`].
    pub const ALL: [Self; 3] = [Self::Melchior, Self::Balthasar, Self::Casper];

    fn field(self) -> &'static str {
        match self {
            Self::Melchior => "security",
            Self::Balthasar => "design and tests",
            Self::Casper => "practicality and upkeep",
        }
    }
}

impl fmt::Display for Judge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
