//! Files that a local-only conversation wrote. They stay local-only until the user says otherwise.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rusqlite::params;

use crate::{Store, StoreError};

/// A command of a local-only conversation that has started, and whose files are not labelled yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenRun {
    /// Where it runs.
    pub workspace: PathBuf,
    /// The process that started it.
    pub process: u32,
    /// When, in nanoseconds since 1970.
    pub since_ns: i64,
}

impl Store {
    /// The absolute path of every labelled file, sorted.
    pub fn local_only_files(&self) -> Result<Vec<PathBuf>, StoreError> {
        self.rows("SELECT path FROM local_only_files ORDER BY path", [], |row| {
            Ok(OsString::from_vec(row.get(0)?).into())
        })
    }

    /// Labels these absolute paths.
    pub fn label_files(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<(), StoreError> {
        self.exclusively(|| {
            let mut insert = self.connection.prepare("INSERT OR IGNORE INTO local_only_files VALUES (?)")?;
            for path in paths {
                insert.execute([path.as_os_str().as_bytes()])?;
            }
            Ok(())
        })
    }

    /// Takes the label off a file, and says whether it had one. This is the user's to do, never an agent's.
    pub fn unlabel_file(&self, path: &Path) -> Result<bool, StoreError> {
        Ok(self.connection.execute("DELETE FROM local_only_files WHERE path = ?", [path.as_os_str().as_bytes()])? > 0)
    }

    /// Records a run before it starts, and returns the number that closes it.
    pub fn open_run(&self, run: &OpenRun) -> Result<i64, StoreError> {
        let sql = "INSERT INTO open_runs (workspace, process, since_ns) VALUES (?, ?, ?)";
        self.connection.execute(sql, params![run.workspace.as_os_str().as_bytes(), run.process, run.since_ns])?;
        Ok(self.connection.last_insert_rowid())
    }

    /// Runs that are under way, or whose process died.
    pub fn open_runs(&self) -> Result<Vec<(i64, OpenRun)>, StoreError> {
        self.rows("SELECT id, workspace, process, since_ns FROM open_runs", [], |row| {
            let workspace = OsString::from_vec(row.get(1)?).into();
            Ok((row.get(0)?, OpenRun { workspace, process: row.get(2)?, since_ns: row.get(3)? }))
        })
    }

    /// Forgets a run whose files have been labelled.
    pub fn close_run(&self, id: i64) -> Result<(), StoreError> {
        self.connection.execute("DELETE FROM open_runs WHERE id = ?", [id])?;
        Ok(())
    }
}
