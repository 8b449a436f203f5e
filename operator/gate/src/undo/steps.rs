//! The steps that undo goes back through, and the bounds on how many are kept.

use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, params};

use super::state::{Digest, path_from_stored, stored_path};
use super::{Change, Snapshots, State, keep_content};
use crate::error::Result;
use crate::records::{bytes, path_from};

const MAX_STEPS: i64 = 200;

/// The baseline's index holds only the start of each digest, which keeps it small.
const SWEEP: &str = "
    DELETE FROM contents WHERE digest IN (
        SELECT digest FROM loose
        WHERE NOT EXISTS (SELECT 1 FROM changes WHERE before_content = digest)
          AND NOT EXISTS (SELECT 1 FROM baseline WHERE substr(content, 1, 6) = substr(digest, 1, 6) AND content = digest));
    DELETE FROM loose WHERE true";

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// Given when it is written down.
    pub(crate) number: i64,
    pub(crate) phase: Phase,
    pub(crate) summary: String,
    pub(crate) writer: Option<String>,
    pub(crate) fenced: Vec<PathBuf>,
    pub(crate) pointers: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// A command is running. What it changes is found by comparing with the baseline.
    Command,
    /// The owner's hook is running. It is held to the walls, but makes no step of its own.
    Hook,
    /// The gate is making the step's changes, or reverting them. Either way, recovery reverts them.
    Writing,
    Done,
}

impl Phase {
    const NAMES: [(Self, &str); 4] =
        [(Self::Command, "command"), (Self::Hook, "hook"), (Self::Writing, "writing"), (Self::Done, "done")];

    fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl Step {
    pub(crate) fn new(phase: Phase, summary: &str) -> Self {
        Self { number: 0, phase, summary: summary.into(), writer: None, fenced: Vec::new(), pointers: None }
    }

    /// Ends a command's step with what it changed. One that changed nothing is forgotten.
    pub(crate) fn finish(&self, database: &Connection, changes: &[Change], pointers: Option<Digest>) -> Result<()> {
        if changes.is_empty() {
            return self.forget(database);
        }
        changes.iter().try_for_each(|change| self.add(database, change))?;
        let sql = "UPDATE steps SET phase = 'done', fenced = x'', pointers = ? WHERE number = ?";
        Ok(database.execute(sql, (pointers, self.number)).map(drop)?)
    }

    /// Ends a hook's step. What it made of the files that the step `amended` wrote, as a formatter does, joins that.
    pub(crate) fn finish_hook(&self, database: &Connection, changes: &[Change], amended: Option<i64>) -> Result<()> {
        let mut amend =
            database.prepare("UPDATE changes SET after = ?, after_content = ? WHERE step = ? AND path = ?")?;
        for Change { path, after, .. } in changes {
            amend.execute((after.map(|state| state.stored()), content(after), amended, stored_path(path)))?;
        }
        self.forget(database)
    }

    fn add(&self, database: &Connection, Change { path, before, after }: &Change) -> Result<()> {
        let stored = |state: &Option<State>| state.map(|state| state.stored());
        let row =
            params![self.number, stored_path(path), stored(before), content(before), stored(after), content(after)];
        Ok(database.prepare_cached("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)")?.execute(row).map(drop)?)
    }

    fn forget(&self, database: &Connection) -> Result<()> {
        Ok(database.execute("DELETE FROM steps WHERE number = ?", [self.number]).map(drop)?)
    }
}

impl Snapshots {
    /// Writes a step down, with those of its changes that are known and the bytes that they replace. It is on the disk
    /// when this returns, and so is the baseline.
    pub(crate) fn begin(&mut self, step: &mut Step, changes: &[(Change, Option<Vec<u8>>)]) -> Result<()> {
        self.set_durable(true)?;
        let transaction = self.database.transaction()?;
        let fenced: Vec<u8> = step.fenced.iter().flat_map(|path| [bytes(path), b"\0"]).flatten().copied().collect();
        let sql = "INSERT INTO steps (phase, summary, writer, fenced) VALUES (?, ?, ?, ?)";
        transaction.execute(sql, (step.phase.name(), &step.summary, &step.writer, fenced))?;
        step.number = transaction.last_insert_rowid();
        for (change, bytes) in changes {
            if let Some((before, bytes)) = change.before.as_ref().zip(bytes.as_ref()) {
                keep_content(&transaction, before, bytes)?;
            }
            step.add(&transaction, change)?;
        }
        Ok(transaction.commit()?)
    }

    pub(crate) fn set_phase(&self, step: &Step, phase: Phase) -> Result<()> {
        self.set_durable(true)?;
        Ok(self
            .database
            .execute("UPDATE steps SET phase = ? WHERE number = ?", (phase.name(), step.number))
            .map(drop)?)
    }

    pub(crate) fn forget(&self, step: &Step) -> Result<()> {
        self.set_durable(true)?;
        step.forget(&self.database)
    }

    /// Only the last step can be unfinished.
    pub(crate) fn last_step(&self) -> Result<Option<Step>> {
        let step = self.database.query_row("SELECT * FROM steps ORDER BY number DESC LIMIT 1", [], |row| {
            let (phase, fenced): (String, Vec<u8>) = (row.get(1)?, row.get(4)?);
            let phase = Phase::NAMES.iter().find(|known| known.1 == phase).ok_or(rusqlite::Error::InvalidQuery)?.0;
            let fenced = fenced.split_inclusive(|&byte| byte == 0).map(|path| path_from(path[..path.len() - 1].into()));
            let (number, summary, writer, pointers) = (row.get(0)?, row.get(2)?, row.get(3)?, row.get(5)?);
            Ok(Step { number, phase, summary, writer, fenced: fenced.collect(), pointers })
        });
        Ok(step.optional()?)
    }

    /// In tree order.
    pub(crate) fn changes(&self, step: &Step) -> Result<Vec<Change>> {
        let mut query = self.database.prepare("SELECT * FROM changes WHERE step = ? ORDER BY path")?;
        let changes = query.query_map([step.number], |row| {
            let (before, after) = (State::from_row(row, 2)?, State::from_row(row, 4)?);
            Ok(Change { path: path_from_stored(row.get(1)?), before, after })
        })?;
        Ok(changes.collect::<Result<_, _>>()?)
    }

    /// Drops the oldest steps until the limits are met, and the contents that nothing needs. The last step stays.
    pub(crate) fn trim(&mut self) -> Result<()> {
        self.set_durable(false)?;
        let transaction = self.database.transaction()?;
        let keep_newest =
            "DELETE FROM steps WHERE number IN (SELECT number FROM steps ORDER BY 1 DESC LIMIT -1 OFFSET ?)";
        let mut kept =
            transaction.query_row("SELECT min(count(*), ?) FROM steps", [MAX_STEPS], |row| row.get::<_, i64>(0))?;
        loop {
            transaction.execute(keep_newest, [kept])?;
            transaction.execute_batch(SWEEP)?;
            let sql = "SELECT (page_count - freelist_count) * 4096 FROM pragma_page_count, pragma_freelist_count";
            if kept <= 1
                || transaction.query_row(sql, [], |row| row.get(0)).map(i64::cast_unsigned)? <= self.limits.total
            {
                return Ok(transaction.commit()?);
            }
            kept -= 1;
        }
    }
}

fn content(state: &Option<State>) -> Option<Digest> {
    state.and_then(|state| state.content)
}
