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
    /// Another process forgot the conversation while this one held it.
    #[error("this conversation has been forgotten; start another")]
    Forgotten,
    /// The cause is not shown, since it may quote the entry.
    #[error("a stored entry is not in the form that this build expects")]
    Form,
    /// SQLite failed, for instance on a full disk.
    #[error("the store failed: {0}")]
    Sql(rusqlite::Error),
}

/// The message holds the cause, so it is not also a source, which would be printed again.
impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(_: serde_json::Error) -> Self {
        Self::Form
    }
}
