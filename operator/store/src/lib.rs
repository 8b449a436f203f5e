//! The encrypted device store: conversations, maps, the dictionary and the ledger.

mod database;
mod error;
mod key;

pub use database::open_encrypted;
pub use error::StoreError;
pub use key::StoreKey;
