//! Rekey, backup, restore and encrypt. Nothing is destroyed until its replacement has proved itself.
//!
//! Each writes a new encrypted file, opens it afresh with the new passphrase, checks every page's MAC and every
//! index, compares every row with the original's, and only then renames it into place.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf, absolute};

use jiff::Timestamp;
use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::types::ValueRef;
use sha2::{Digest, Sha256};
use snowclaw_vault::schema::{self, identifier};
use tempfile::{NamedTempFile, TempPath};

use crate::vault::{Access, Folder, bring_up_to_date, format_version};
use crate::{Passphrase, Vault, VaultError, cipher};

/// Replaces the vault by a copy under another passphrase. `new` is asked for once `old` has proved right.
pub fn rekey<E: From<VaultError>>(
    folder: &Path,
    old: Passphrase,
    new: impl FnOnce() -> Result<Passphrase, E>,
) -> Result<(), E> {
    let vault = Vault::unlock(Folder::lock(folder, Access::Sole)?, &old)?;
    drop(old);
    let path = vault.folder.vault();
    // The read lock keeps other tools from committing to a file that is about to go.
    let source = vault.connection.unchecked_transaction().map_err(VaultError::from)?;
    Ok(Draft::copy_of(&source, &path, &path, &new()?)?.replace(&path)?)
}

impl Vault {
    /// Writes a checked copy, under `passphrase`, to a file that does not exist yet.
    pub fn back_up(&self, to: &Path, passphrase: &Passphrase) -> Result<(), VaultError> {
        if to.exists() {
            return Err(VaultError::Exists(to.into()));
        }
        let source = self.connection.unchecked_transaction()?;
        Draft::copy_of(&source, &self.folder.vault(), to, passphrase)?.keep_as_new(to)
    }
}

/// A checked copy of a backup, ready to become the vault.
pub struct Restoration {
    draft: Draft,
    folder: Folder,
}

impl Restoration {
    /// Copies and checks `backup`. A database of another kind gains the vault's tables beside its own.
    pub fn prepare(folder: &Path, backup: &Path, passphrase: &Passphrase) -> Result<Self, VaultError> {
        let folder = Folder::lock(folder, Access::Sole)?;
        let source = cipher::open(backup, passphrase)?;
        let version = format_version(&source, backup)?;
        // An empty file opens with any passphrase.
        if !source.prepare("SELECT 1 FROM sqlite_schema")?.exists([])? {
            return Err(VaultError::NotAVault(backup.into()));
        }
        let draft = Draft::copy_of(&*source.unchecked_transaction()?, backup, &folder.vault(), passphrase)?;
        if version != Some(schema::VERSION) {
            let copy = cipher::open(&draft.0, passphrase)?;
            if version.is_none() {
                make_room(&copy)?;
            }
            bring_up_to_date(&copy, version.unwrap_or(0))?;
        }
        Ok(Self { draft, folder })
    }

    /// Swaps it in. The vault that was there is kept, at the path that is returned.
    pub fn finish(self) -> Result<Option<PathBuf>, VaultError> {
        let (path, journal) = (self.folder.vault(), self.folder.journal());
        let name = format!("before-restore-{}.db", Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ"));
        let kept = path.exists().then(|| self.folder.path.join(&name));
        if let Some(kept) = &kept {
            fs::hard_link(&path, kept).map_err(VaultError::io(kept))?;
            if journal.exists() {
                // Without its journal, a vault that was interrupted is half written.
                let kept_journal = self.folder.path.join(name + "-journal");
                fs::hard_link(&journal, &kept_journal).map_err(VaultError::io(&kept_journal))?;
            }
            sync_folder_of(kept).map_err(VaultError::io(kept))?;
        }
        self.folder.remove_journal()?;
        self.draft.replace(&path)?;
        Ok(kept)
    }
}

/// Replaces a plain SQLite file by an encrypted one with the same contents.
pub fn encrypt(file: &Path, passphrase: &Passphrase) -> Result<(), VaultError> {
    // Replacing a symbolic link would leave the plain file where it is.
    let file = &file.canonicalize().map_err(VaultError::io(file))?;
    let plain = cipher::open_plain(file)?;
    // Leaving WAL mode folds the log into the file, and fails while another program has it open.
    plain.execute_batch("PRAGMA journal_mode = DELETE; BEGIN IMMEDIATE")?;

    let (draft, copy) = Draft::beside(file, passphrase)?;
    copy.execute("ATTACH ?1 AS plain KEY ''", [file.as_os_str().as_encoded_bytes()])?;
    copy.execute_batch("PRAGMA foreign_keys = OFF; SELECT sqlcipher_export('main', 'plain'); DETACH plain")?;
    for pragma in ["user_version", "application_id"] {
        copy.pragma_update(None, pragma, plain.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0))?)?;
    }
    drop(copy);
    draft.verify(&plain, file, passphrase)?;
    draft.replace(file)
}

/// An encrypted file that is being written beside its final place, and is removed unless it is kept.
pub(crate) struct Draft(TempPath);

impl Draft {
    pub(crate) const PREFIX: &str = ".snowclaw-draft-";

    pub(crate) fn beside(place: &Path, passphrase: &Passphrase) -> Result<(Self, Connection), VaultError> {
        let file = folder_of(place).and_then(|folder| NamedTempFile::with_prefix_in(Self::PREFIX, folder));
        let draft = Self(file.map_err(VaultError::io(place))?.into_temp_path());
        let connection = cipher::open(&draft.0, passphrase)?;
        // A draft that fails is thrown away whole.
        connection.execute_batch("PRAGMA journal_mode = OFF")?;
        Ok((draft, connection))
    }

    /// Removes the drafts of commands that were killed.
    pub(crate) fn sweep(folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().as_encoded_bytes().starts_with(Self::PREFIX.as_bytes()) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    pub(crate) fn keep_as_new(self, path: &Path) -> Result<(), VaultError> {
        match self.0.persist_noclobber(path) {
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
                Err(VaultError::Exists(path.into()))
            }
            outcome => {
                outcome.map_err(io::Error::from).and_then(|()| sync_folder_of(path)).map_err(VaultError::io(path))
            }
        }
    }

    fn replace(self, path: &Path) -> Result<(), VaultError> {
        self.0.persist(path).map_err(io::Error::from).map_err(VaultError::io(path))?;
        sync_folder_of(path).map_err(|cause| VaultError::Unsynced { path: path.into(), cause })
    }

    /// `source` is in a transaction, so that what is copied is what is compared.
    fn copy_of(source: &Connection, name: &Path, place: &Path, passphrase: &Passphrase) -> Result<Self, VaultError> {
        source.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
        let (draft, mut copy) = Self::beside(place, passphrase)?;
        if Backup::new(source, &mut copy)?.step(-1)? != StepResult::Done {
            return Err(VaultError::Busy);
        }
        drop(copy);
        draft.verify(source, name, passphrase)?;
        Ok(draft)
    }

    fn verify(&self, source: &Connection, name: &Path, passphrase: &Passphrase) -> Result<(), VaultError> {
        File::open(&self.0).and_then(|file| file.sync_all()).map_err(VaultError::io(&self.0))?;
        let copy = cipher::open(&self.0, passphrase)?;
        for check in ["PRAGMA cipher_integrity_check", "PRAGMA integrity_check"] {
            for finding in copy.prepare(check)?.query_map([], |row| row.get::<_, String>(0))? {
                let finding = finding?;
                if finding != "ok" {
                    return Err(VaultError::Unsound { path: name.into(), finding });
                }
            }
        }
        if contents(&copy)? != contents(source)? {
            return Err(VaultError::Differs(name.into()));
        }
        Ok(())
    }
}

/// For the schema and for each table, the sum of its rows' hashes: equal contents give equal sums in any order.
fn contents(connection: &Connection) -> rusqlite::Result<BTreeMap<String, u128>> {
    let mut queries = vec!["SELECT type, name, tbl_name, sql FROM sqlite_schema".to_owned()];
    let mut tables = connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0")?;
    for table in tables.query_map([], |row| row.get::<_, String>(0))? {
        queries.push(format!("SELECT * FROM {}", identifier(&table?)));
    }
    queries.into_iter().map(|query| sum_of_hashes(connection, &query).map(|sum| (query, sum))).collect()
}

fn sum_of_hashes(connection: &Connection, query: &str) -> rusqlite::Result<u128> {
    let mut statement = connection.prepare(query)?;
    let columns = statement.column_count();
    let (mut rows, mut sum) = (statement.raw_query(), 0_u128);
    while let Some(row) = rows.next()? {
        let mut hash = Sha256::new();
        for column in 0..columns {
            let (tag, head, body) = match row.get_ref(column)? {
                ValueRef::Null => (0, 0, &[][..]),
                ValueRef::Integer(integer) => (1, integer.cast_unsigned(), &[][..]),
                ValueRef::Real(real) => (2, real.to_bits(), &[][..]),
                ValueRef::Text(bytes) => (3, bytes.len() as u64, bytes),
                ValueRef::Blob(bytes) => (4, bytes.len() as u64, bytes),
            };
            hash.update([tag]);
            hash.update(head.to_le_bytes());
            hash.update(body);
        }
        let half = hash.finalize().first_chunk().copied().unwrap_or_default();
        sum = sum.wrapping_add(u128::from_le_bytes(half));
    }
    Ok(sum)
}

/// Renames each table of a foreign database that has the name of one of the vault's to `old_NAME`.
fn make_room(connection: &Connection) -> rusqlite::Result<()> {
    for object in schema::built_in()?.objects() {
        if connection.table_exists(None, object.name.as_str())? {
            connection.execute_batch(&format!("ALTER TABLE {0} RENAME TO old_{0}", object.name))?;
        }
    }
    Ok(())
}

fn folder_of(path: &Path) -> io::Result<PathBuf> {
    let mut folder = absolute(path)?;
    folder.pop();
    Ok(folder)
}

fn sync_folder_of(path: &Path) -> io::Result<()> {
    File::open(folder_of(path)?)?.sync_all()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::*;

    fn vault_and_copy(folder: &Path) -> (Vault, Draft, Passphrase) {
        let passphrase = Passphrase::read_line(folder.as_os_str().as_encoded_bytes()).unwrap();
        let vault = Vault::create(folder, &passphrase).unwrap();
        let path = vault.folder.vault();
        let draft = Draft::copy_of(&vault.connection, &path, &path, &passphrase).unwrap();
        (vault, draft, passphrase)
    }

    #[test]
    fn a_copy_with_one_flipped_bit_fails_its_check() {
        let folder = tempfile::tempdir().unwrap();
        let (vault, draft, passphrase) = vault_and_copy(folder.path());
        let (file, mut byte) = (File::options().read(true).write(true).open(&draft.0).unwrap(), [0]);
        file.read_exact_at(&mut byte, 4096 + 100).unwrap();
        file.write_all_at(&[byte[0] ^ 1], 4096 + 100).unwrap();

        let outcome = draft.verify(&vault.connection, folder.path(), &passphrase);
        assert!(matches!(outcome, Err(VaultError::Unsound { .. })), "{outcome:?}");
    }

    #[test]
    fn a_sound_copy_with_one_other_value_fails_its_check() {
        let folder = tempfile::tempdir().unwrap();
        let (vault, draft, passphrase) = vault_and_copy(folder.path());
        vault.connection.execute_batch("UPDATE currencies SET decimals = 1 WHERE code = 'JPY'").unwrap();

        let outcome = draft.verify(&vault.connection, folder.path(), &passphrase);
        assert!(matches!(outcome, Err(VaultError::Differs(_))), "{outcome:?}");
    }
}
