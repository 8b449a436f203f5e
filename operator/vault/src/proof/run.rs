//! One run of a file, statement by statement.

use std::collections::BTreeSet;
use std::mem;

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::{Batch, Connection, Statement};

use super::policy::Facts;
use super::recorder::schema_changes;
use super::watch::{Phase, Stop, Watch};
use super::{Doubt, Failure, Problem, ProofError};
use crate::change::{Changes, SchemaChange};
use crate::schema::{self, Catalog};
use crate::{Kind, Script};

/// Which false guards a run lets pass, as ones that the vault's own rows might make true.
#[derive(Clone, Copy)]
pub(super) enum Waive<'a> {
    /// None: these are the vault's own rows.
    Nothing,
    /// Those that read any table but these, which fixtures have filled.
    UnlessFilled(&'a BTreeSet<String>),
    /// Those at these offsets, which the first run let pass.
    Again(&'a BTreeSet<usize>),
}

/// What a run that reached its end did.
#[derive(Default)]
pub(super) struct Run {
    pub(super) changes: Changes,
    /// Where the statement that made the first change starts.
    pub(super) first_change: Option<usize>,
    /// The offsets of the guards that were let pass.
    pub(super) waived: BTreeSet<usize>,
    /// The tables that those guards read.
    pub(super) waived_reads: BTreeSet<String>,
    /// The offsets of the writes that read nothing, and so do the same to any database.
    pub(super) blind_writes: BTreeSet<usize>,
    /// The first statement that showed nothing, and why.
    pub(super) doubt: Option<(usize, Doubt)>,
}

/// The statements of a file, compiled one at a time, since each may depend on those before it.
pub(super) struct Statements<'a> {
    watch: &'a Watch<'a>,
    script: &'a Script,
    /// Where SQLite began to read the current statement.
    start: usize,
    /// Where its first word is.
    offset: usize,
    end: usize,
}

impl<'a> Statements<'a> {
    pub(super) fn new(watch: &'a Watch<'a>, script: &'a Script) -> Self {
        Self { watch, script, start: 0, offset: 0, end: 0 }
    }

    pub(super) fn compile_next(&mut self) -> Result<Option<Statement<'a>>, Stop> {
        let rest = self.script.terminated().get(self.end..).unwrap_or_default();
        (self.start, self.offset) = (self.end, self.script.skip_comments(self.end));
        self.watch.begin_statement(self.offset);
        let Some(statement) =
            self.watch.during(Phase::Compiling, || Batch::new(self.watch.connection(), rest).next())?
        else {
            return Ok(None);
        };
        if statement.parameter_count() > 0 {
            return Err(Problem::Parameter.into());
        }
        // Without parameters this is the very text that SQLite consumed.
        let consumed = statement.expanded_sql().filter(|sql| !sql.is_empty() && rest.starts_with(sql));
        self.end += consumed.ok_or(Problem::Unsupported)?.len();
        Ok(Some(statement))
    }

    /// Places a stop at the current statement.
    pub(super) fn locate(&self, stop: Stop) -> ProofError {
        match stop {
            Stop::Problem { problem, within } => {
                let offset = within.map_or(self.offset, |within| self.start + within);
                Failure::at(problem, self.script, offset).into()
            }
            Stop::Database(error) => error.into(),
        }
    }
}

/// Runs the whole file inside the caller's transaction. Its own `BEGIN` and `COMMIT` are checked, never run.
pub(super) fn run(watch: &Watch<'_>, script: &Script, waive: Waive<'_>) -> Result<Run, ProofError> {
    let catalog_before = watch.state().policy.catalog.clone();
    let kind = watch.state().policy.kind;
    let mut runner = Runner { watch, kind, waive, run: Run::default(), guarded: false, frame: Frame::Absent };
    let mut statements = Statements::new(watch, script);
    while let Some(statement) = statements.compile_next().map_err(|stop| statements.locate(stop))? {
        runner.execute(statement, statements.offset).map_err(|stop| statements.locate(stop))?;
    }
    if let Frame::Open(offset) = runner.frame {
        // A file that was cut short ends like this.
        return Err(Failure::at(Problem::Transaction, script, offset).into());
    }
    if !runner.guarded {
        return Err(Failure::at(Problem::NoGuard, script, 0).into());
    }

    let catalog = watch.state().policy.catalog.clone();
    let (rows, first_change) = watch.end_run().finish(watch.connection(), &catalog).map_err(not_text)?;
    let changes = Changes { schema: schema_changes(&catalog_before, &catalog)?, rows };
    Ok(Run { changes, first_change, ..runner.run })
}

struct Runner<'a> {
    watch: &'a Watch<'a>,
    kind: Kind,
    waive: Waive<'a>,
    run: Run,
    guarded: bool,
    frame: Frame,
}

/// Where the file stands between its own `BEGIN` and `COMMIT`.
#[derive(Clone, Copy)]
enum Frame {
    Absent,
    /// A write came first, so there can be no `BEGIN`.
    Implicit,
    Open(usize),
    Closed,
}

impl Runner<'_> {
    fn execute(&mut self, mut statement: Statement<'_>, offset: usize) -> Result<(), Stop> {
        let is_write = !statement.readonly();
        let watch = self.watch;
        if !self.admit(&watch.state().statement.facts, &statement, offset)? {
            return Ok(());
        }
        let outcome = self.watch.during(Phase::Running, || {
            let mut rows = statement.raw_query();
            while rows.next()?.is_some() {}
            Ok(())
        });
        drop(statement);
        let seen = mem::take(&mut self.watch.state().statement);

        match outcome {
            Err(Stop::Problem { problem: Problem::GuardFalse(message), .. }) if self.waives(&seen.facts, offset) => {
                self.run.waived.insert(offset);
                self.run.waived_reads.extend(seen.facts.reads.iter().cloned());
                self.run.doubt.get_or_insert((offset, Doubt::Guard(message)));
            }
            // The rows that the guard misses are missing here too, so a reference to one of them fails.
            Err(Stop::Problem { problem: Problem::Constraint(_), .. })
                if !self.run.waived.is_empty()
                    && !seen.facts.reads.is_empty()
                    && !self.watch.connection().is_autocommit() => {}
            Err(stop) => return Err(stop),
            Ok(()) if seen.facts.alters => self.after_alteration()?,
            Ok(()) if is_write && seen.facts.writes && seen.rows_written == 0 => {
                self.run.doubt.get_or_insert((offset, Doubt::NoRows));
            }
            Ok(()) if is_write && seen.facts.reads.is_empty() => {
                self.run.blind_writes.insert(offset);
            }
            Ok(()) => {}
        }
        // `SELECT require(…) WHERE 0` guards nothing. One that runs for each row of a table may find none.
        if !self.guarded && !seen.guard_ran && seen.facts.reads.is_empty() {
            return Err(Problem::NoGuard.into());
        }
        self.guarded = true;
        Ok(())
    }

    /// Checks a statement's place in the file, and says whether it is one to run.
    fn admit(&mut self, facts: &Facts, statement: &Statement<'_>, offset: usize) -> Result<bool, Problem> {
        if statement.is_explain() != 0 {
            return Err(Problem::Unsupported);
        }
        let is_write = !statement.readonly();
        self.frame = match (self.frame, facts.begins, facts.commits) {
            (Frame::Absent, true, _) => Frame::Open(offset),
            (Frame::Open(_), _, true) => Frame::Closed,
            (_, true, _) | (_, _, true) => return Err(Problem::Transaction),
            (Frame::Closed, ..) if is_write => return Err(Problem::Transaction),
            (Frame::Absent, ..) if is_write => Frame::Implicit,
            (frame, ..) => frame,
        };
        if facts.begins || facts.commits {
            return Ok(false);
        }
        // VACUUM asks the authorizer nothing. Nor does dropping what is not there, which a schema file may do.
        if !(facts.selects || facts.writes || facts.alters || self.kind == Kind::Schema) {
            return Err(Problem::Unsupported);
        }
        if !self.guarded && (is_write || !facts.guards) {
            return Err(Problem::NoGuard);
        }
        Ok(true)
    }

    fn waives(&self, facts: &Facts, offset: usize) -> bool {
        match self.waive {
            Waive::Nothing => false,
            Waive::UnlessFilled(filled) => !facts.reads.is_subset(filled),
            Waive::Again(offsets) => offsets.contains(&offset),
        }
    }

    /// The authorizer does not say what an `ALTER TABLE` does, so the schema is compared after each.
    fn after_alteration(&self) -> Result<(), Stop> {
        let connection = self.watch.connection();
        let after = Catalog::load(connection)?;
        let changes = schema_changes(&self.watch.state().policy.catalog, &after)?;
        for change in changes {
            match change {
                SchemaChange::Dropped(object)
                    if object.kind == "table" && !self.watch.state().policy.may_drop(&object.name) =>
                {
                    return Err(Problem::NotAdditive(object.name).into());
                }
                // No hook sees the rows of `CREATE TABLE … AS SELECT`.
                SchemaChange::Created(object) if object.kind == "table" && has_rows(connection, &object.name)? => {
                    return Err(Problem::BornFull(object.name).into());
                }
                _ => {}
            }
        }
        schema::wire(connection)?;
        self.watch.state().policy.catalog = after;
        Ok(())
    }
}

fn has_rows(connection: &Connection, table: &str) -> rusqlite::Result<bool> {
    connection.prepare(&format!("SELECT 1 FROM {}", schema::identifier(table)))?.exists([])
}

/// SQL can store text that is not UTF-8, which could be neither shown nor searched.
pub(super) fn not_text(error: rusqlite::Error) -> ProofError {
    match error {
        rusqlite::Error::SqliteFailure(..) => error.into(),
        _ => Problem::Sql(error.to_string()).into(),
    }
}
