//! Opening SQLCipher files, with the defaults of version 4 so that its stock tools open them too.

use std::path::{Path, absolute};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags};

use crate::{Passphrase, VaultError};

/// How long a command waits for another.
pub(crate) const PATIENCE: Duration = Duration::from_secs(20);

/// Opens a file that exists, and proves the passphrase by reading: setting a wrong one succeeds.
pub(crate) fn open(path: &Path, passphrase: &Passphrase) -> Result<Connection, VaultError> {
    let connection = connect(path)?;
    connection.key(Some(MAIN_DB), passphrase.expose(), false)?;
    first_read(connection, || VaultError::WrongPassphrase(path.into()))
}

/// Opens a SQLite file that is not encrypted.
pub(crate) fn open_plain(path: &Path) -> Result<Connection, VaultError> {
    first_read(connect(path)?, || VaultError::NotPlain(path.into()))
}

fn connect(path: &Path) -> Result<Connection, VaultError> {
    // SQLite says only that it cannot open a file, and reads a name that starts with `file:` as a URI.
    let path = path.metadata().and_then(|_| absolute(path)).map_err(VaultError::io(path))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = snowclaw_store::connect(&path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    connection.pragma_update(None, "cipher_log_level", "NONE")?;
    Ok(connection)
}

fn first_read(connection: Connection, unreadable: impl FnOnce() -> VaultError) -> Result<Connection, VaultError> {
    match connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(())) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => return Err(unreadable()),
        other => other?,
    }
    // Journals are encrypted, but temporary files would not be.
    connection.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA cache_size = -65536")?;
    Ok(connection)
}
