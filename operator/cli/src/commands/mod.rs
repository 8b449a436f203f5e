//! One module a subcommand, each with its `Args` and its `run`.

pub(crate) mod ask;
pub(crate) mod board;
pub(crate) mod claims;
pub(crate) mod conversations;
pub(crate) mod council;
pub(crate) mod deliberate;
pub(crate) mod doctor;
pub(crate) mod eval;
pub(crate) mod exec;
pub(crate) mod generate;
pub(crate) mod labels;
pub(crate) mod ledger;
pub(crate) mod model;
pub(crate) mod network;
pub(crate) mod proposals;
pub(crate) mod rules;
pub(crate) mod setup;
pub(crate) mod skill;
pub(crate) mod solo;
pub(crate) mod tool;
pub(crate) mod trust;
pub(crate) mod undo;
pub(crate) mod vault;
pub(crate) mod wallet;
pub(crate) mod work;
