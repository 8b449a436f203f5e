//! Snapshots of the workspace, and the way back to them.
//!
//! Each workspace has one encrypted database. It holds a *baseline*, the last known state of every path, and the
//! *steps* that led to it. A step is written down before it is taken, so whoever next holds the lock can finish what a
//! killed process left.

mod baseline;
mod lock;
mod revert;
mod state;
mod steps;

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension};
use secrecy::ExposeSecret;
use snowclaw_store::{StoreKey, open_encrypted};

use self::baseline::Baseline;
pub(crate) use self::lock::Lock;
pub(crate) use self::revert::{Review, Unlocked};
pub(crate) use self::state::{Change, State};
pub(crate) use self::steps::{Phase, Step};
use crate::error::Result;

const MIGRATIONS: [&str; 1] = [include_str!("1.sql")];
/// A workspace's snapshots are dropped when it has not been changed for this long.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// How much snapshots hold, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) file: u64,
    /// The baseline may take half of it.
    pub(crate) total: u64,
}

/// Where one workspace's snapshots lie. Nothing is made there until something changes.
pub(crate) struct Shelf {
    file: PathBuf,
    key: StoreKey,
    /// With the inode that was opened.
    open: Option<(u64, Snapshots)>,
}

pub(crate) struct Snapshots {
    database: Connection,
    limits: Limits,
    baseline: Option<Baseline>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { file: 128 << 20, total: 4096 << 20 }
    }
}

impl Limits {
    /// A file passes through memory whole, and SQLite takes no value of a gigabyte.
    const LARGEST_FILE: u64 = 900 << 20;

    pub(crate) fn with(self, file_mb: Option<u32>, total_mb: Option<u32>) -> Self {
        let bytes = |megabytes: Option<u32>, usual| megabytes.map_or(usual, |count| u64::from(count) << 20);
        Self { file: bytes(file_mb, self.file).min(Self::LARGEST_FILE), total: bytes(total_mb, self.total) }
    }
}

impl Shelf {
    pub(crate) fn new(store_dir: &Path, key: &StoreKey, workspace: &Path) -> Result<Self> {
        let secret = key.expose_hex();
        // Keyed, so that the name does not tell which folders the user has worked in.
        let mut name = blake3::Hasher::new_derive_key("SnowClaw: the name of a workspace's snapshots");
        name.update(secret.expose_secret().as_bytes()).update(workspace.as_os_str().as_bytes());
        let file = store_dir.join(format!("undo/{:.32}.db", name.finalize().to_hex()));
        Ok(Self { file, key: StoreKey::from_hex(secret.expose_secret())?, open: None })
    }

    pub(crate) fn lock_file(&self) -> PathBuf {
        self.file.with_extension("lock")
    }

    /// The snapshots, which only the holder of the lock may touch.
    pub(crate) fn open(&mut self, _: &Lock, limits: Limits) -> Result<&mut Snapshots> {
        let inode = || fs::metadata(&self.file).map_or(0, |file| file.ino());
        let open = match self.open.take().filter(|open| open.0 == inode()) {
            Some(open) => open,
            None => {
                self.drop_abandoned();
                let database = open_encrypted(&self.file, &self.key, &MIGRATIONS)?;
                database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 4194304")?;
                (inode(), Snapshots { database, limits, baseline: None })
            }
        };
        let snapshots = &mut self.open.insert(open).1;
        snapshots.limits = limits;
        Ok(snapshots)
    }

    fn drop_abandoned(&self) {
        let files = self.file.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        let locks = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|end| end == "lock"));
        let is_old = |path: &PathBuf| {
            let changed = fs::metadata(path).and_then(|file| file.modified());
            changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
        };
        for path in locks.filter(is_old).filter(|path| !Lock::is_marked_at(path)) {
            if let Ok(Some(_held)) = Lock::try_take(&path) {
                for extension in ["db-wal", "db-shm", "db"] {
                    let _ = fs::remove_file(path.with_extension(extension));
                }
            }
        }
    }
}

impl Snapshots {
    /// For a command that runs although its snapshot failed. It holds links and no files, which is all that it takes
    /// to keep the walls standing.
    pub(crate) fn in_memory() -> Result<Self> {
        let database = snowclaw_store::in_memory()?;
        database.execute_batch(MIGRATIONS[0])?;
        Ok(Self { database, limits: Limits { file: 0, total: u64::MAX }, baseline: None })
    }

    /// What `state` held, unless that is lost or damaged.
    fn content(&self, state: &State) -> Result<Option<Vec<u8>>> {
        let mut query = self.database.prepare_cached("SELECT bytes FROM contents WHERE digest = ?")?;
        let bytes: Option<Vec<u8>> = query.query_row([state.content], |row| row.get(0)).optional()?;
        Ok(bytes.filter(|bytes| Some(blake3::hash(bytes).into()) == state.content))
    }

    /// Whether the transactions that follow wait for the disk. One that only tidies up can be done again.
    fn set_durable(&self, durable: bool) -> Result<()> {
        Ok(self.database.pragma_update(None, "synchronous", if durable { "FULL" } else { "NORMAL" })?)
    }
}

fn keep_content(database: &Connection, state: &State, bytes: &[u8]) -> Result<()> {
    let mut insert = database.prepare_cached("INSERT OR IGNORE INTO contents (digest, bytes) VALUES (?, ?)")?;
    Ok(insert.execute((state.content, bytes)).map(drop)?)
}
