//! What the owner has decided, and what waits for them: trust, "don't ask again" answers and proposals.
//!
//! They live in the encrypted store and not in the project, where a repository could bring its own.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};
use snowclaw_store::{StoreKey, open_encrypted};

use crate::error::Result;

const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE trust (file BLOB PRIMARY KEY, digest BLOB NOT NULL) STRICT;
    CREATE TABLE approvals (
        number INTEGER PRIMARY KEY AUTOINCREMENT, workspace BLOB NOT NULL, rule TEXT NOT NULL,
        given INTEGER NOT NULL, reviewed INTEGER NOT NULL, uses INTEGER NOT NULL DEFAULT 0, last_used INTEGER,
        UNIQUE (workspace, rule)
    ) STRICT;
    CREATE TABLE proposals (
        number INTEGER PRIMARY KEY AUTOINCREMENT, workspace BLOB NOT NULL, path BLOB NOT NULL,
        made INTEGER NOT NULL, base BLOB, content BLOB NOT NULL, UNIQUE (workspace, path)
    ) STRICT;
    CREATE TABLE unreported (workspace BLOB NOT NULL, conversation TEXT NOT NULL, path BLOB NOT NULL) STRICT;
"];

/// For each workspace. Older ones are dropped.
const MAX_PROPOSALS: u32 = 50;

/// The records of one workspace.
pub(crate) struct Records {
    database: Connection,
    workspace: PathBuf,
}

/// A "don't ask again" answer. It covers one exact command or path, in one workspace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Approval {
    /// What it is removed by.
    pub number: i64,
    /// As it was shown.
    pub rule: String,
    /// When the user gave it.
    pub given: Timestamp,
    /// When the user last saw it.
    pub reviewed: Timestamp,
    /// How many questions it has answered.
    pub uses: u32,
    /// When it last answered one.
    pub last_used: Option<Timestamp>,
}

/// New content for a file behind a wall, which only the owner can apply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    /// What it is applied by.
    pub number: i64,
    /// Absolute.
    pub path: PathBuf,
    /// When the agent left it.
    pub made: Timestamp,
    /// The digest of the file that it was made against, if there was one.
    pub(crate) base: Option<[u8; 32]>,
    pub(crate) content: Vec<u8>,
}

impl Records {
    pub(crate) fn open(store_dir: &Path, key: &StoreKey, workspace: &Path) -> Result<Self> {
        Ok(Self {
            database: open_encrypted(&store_dir.join("gate.db"), key, &MIGRATIONS)?,
            workspace: workspace.into(),
        })
    }

    pub(crate) fn is_trusted(&self, file: &Path, digest: &blake3::Hash) -> Result<bool> {
        let mut query = self.database.prepare("SELECT 1 FROM trust WHERE file = ? AND digest = ?")?;
        Ok(query.exists((bytes(file), digest.as_bytes()))?)
    }

    pub(crate) fn set_trust(&self, file: &Path, digest: Option<&blake3::Hash>) -> Result<()> {
        match digest {
            Some(digest) => self.database.execute("REPLACE INTO trust VALUES (?, ?)", (bytes(file), digest.as_bytes())),
            None => self.database.execute("DELETE FROM trust WHERE file = ?", [bytes(file)]),
        }?;
        Ok(())
    }

    pub(crate) fn approvals(&self) -> Result<Vec<Approval>> {
        let sql = "SELECT number, rule, given, reviewed, uses, last_used FROM approvals WHERE workspace = ? ORDER BY 1";
        self.rows(sql, |row| {
            Ok(Approval {
                number: row.get(0)?,
                rule: row.get(1)?,
                given: time(row.get(2)?),
                reviewed: time(row.get(3)?),
                uses: row.get(4)?,
                last_used: row.get::<_, Option<_>>(5)?.map(time),
            })
        })
    }

    pub(crate) fn approval(&self, rule: &str) -> Result<Option<i64>> {
        let sql = "SELECT number FROM approvals WHERE workspace = ? AND rule = ?";
        Ok(self.database.query_row(sql, (bytes(&self.workspace), rule), |row| row.get(0)).optional()?)
    }

    pub(crate) fn approve(&self, rule: &str) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO approvals (workspace, rule, given, reviewed) VALUES (?, ?, unixepoch(), unixepoch())";
        self.database.execute(sql, (bytes(&self.workspace), rule))?;
        Ok(())
    }

    pub(crate) fn count_use(&self, number: i64) -> Result<()> {
        self.change(
            "UPDATE approvals SET uses = uses + 1, last_used = unixepoch() WHERE workspace = ? AND number = ?",
            number,
        )
        .map(drop)
    }

    pub(crate) fn mark_reviewed(&self, now: Timestamp) -> Result<()> {
        self.change("UPDATE approvals SET reviewed = ?2 WHERE workspace = ?1", now.as_second()).map(drop)
    }

    pub(crate) fn withdraw(&self, number: i64) -> Result<bool> {
        self.change("DELETE FROM approvals WHERE workspace = ? AND number = ?", number)
    }

    /// Keeps one proposal a path, under a new number, so that a number that was shown never means other content.
    pub(crate) fn propose(&self, path: &Path, base: Option<&[u8]>, content: &[u8]) -> Result<i64> {
        let sql = "REPLACE INTO proposals (workspace, path, made, base, content) VALUES (?, ?, unixepoch(), ?, ?)";
        let base = base.map(|base| *blake3::hash(base).as_bytes());
        self.database.execute(sql, params![bytes(&self.workspace), bytes(path), base, content])?;
        let number = self.database.last_insert_rowid();
        let sql = "DELETE FROM proposals WHERE number IN
                   (SELECT number FROM proposals WHERE workspace = ? ORDER BY number DESC LIMIT -1 OFFSET ?)";
        self.change(sql, MAX_PROPOSALS.into())?;
        Ok(number)
    }

    pub(crate) fn proposals(&self) -> Result<Vec<Proposal>> {
        self.rows("SELECT number, path, made, base, content FROM proposals WHERE workspace = ? ORDER BY 1", |row| {
            let (path, made) = (path_from(row.get(1)?), time(row.get(2)?));
            Ok(Proposal { number: row.get(0)?, path, made, base: row.get(3)?, content: row.get(4)? })
        })
    }

    pub(crate) fn discard(&self, number: i64) -> Result<bool> {
        self.change("DELETE FROM proposals WHERE workspace = ? AND number = ?", number)
    }

    pub(crate) fn keep_unreported(&self, conversation: &str, paths: &[PathBuf]) -> Result<()> {
        let transaction = self.database.unchecked_transaction()?;
        for path in paths {
            let row = (bytes(&self.workspace), conversation, bytes(path));
            transaction.prepare_cached("INSERT INTO unreported VALUES (?, ?, ?)")?.execute(row)?;
        }
        Ok(transaction.commit()?)
    }

    pub(crate) fn take_unreported(&self) -> Result<Vec<(String, PathBuf)>> {
        // Nearly always there are none, and looking takes no write lock.
        if self.rows("SELECT 1 FROM unreported WHERE workspace = ? LIMIT 1", |_| Ok(()))?.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "DELETE FROM unreported WHERE workspace = ? RETURNING conversation, path";
        self.rows(sql, |row| Ok((row.get(0)?, path_from(row.get(1)?))))
    }

    fn rows<T>(&self, sql: &str, read: impl Fn(&Row<'_>) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.database.prepare(sql)?.query_map([bytes(&self.workspace)], read)?.collect::<Result<_, _>>()?)
    }

    fn change(&self, sql: &str, number: i64) -> Result<bool> {
        Ok(self.database.execute(sql, (bytes(&self.workspace), number))? > 0)
    }
}

pub(crate) fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

pub(crate) fn path_from(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}

fn time(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or_default()
}
