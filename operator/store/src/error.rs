//! What can go wrong with an encrypted database.

use std::io;
use std::path::PathBuf;

/// A database could not be opened, read or written.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// SQLCipher cannot tell a wrong key from a damaged first page.
    #[error("{0} does not open with this device's key, or is damaged; nothing in it was changed")]
    WrongKey(PathBuf),
    /// The file has more migrations than this build knows.
    #[error("{0} was written by a newer SnowClaw; upgrade to open it")]
    TooNew(PathBuf),
    /// The saved key is not a key.
    #[error("the store's key is not 64 hexadecimal digits")]
    MalformedKey,
    /// No key could be drawn.
    #[error("the operating system gave no random bytes: {0}")]
    Randomness(getrandom::Error),
    /// The file or its folder could not be made.
    #[error("cannot create {0}: {1}")]
    Create(PathBuf, io::Error),
    /// SQLite failed, for instance on a full disk.
    #[error("the store failed: {0}")]
    Sql(#[from] rusqlite::Error),
}
