//! Proving a file's rules by running it.
//!
//! No rule is checked by searching the text. SQLite's authorizer names all that a statement would do before it runs,
//! its pre-update hook names every row as it changes, and the file is run twice.

mod failure;
mod limits;
mod policy;
mod recorder;
mod run;
mod watch;

use std::collections::BTreeSet;

use rusqlite::Connection;
use rusqlite::types::{Value, ValueRef};

pub use self::failure::{Doubt, Failure, Problem, ProofError, Unproved};
pub use self::limits::Limit;
use self::run::{Run, Statements, Waive};
use self::watch::{Phase, Stop, Watch};
use crate::change::Changes;
use crate::{Kind, Script};

/// A file that kept every rule.
#[derive(Debug)]
pub struct Proof {
    /// What one run does.
    pub changes: Changes,
    /// Whether it called `today()`, and so is another change on another day.
    pub used_today: bool,
}

/// The result of a query.
#[derive(Debug, Default, PartialEq)]
pub struct Rows {
    /// The columns' names.
    pub columns: Vec<String>,
    /// The rows.
    pub rows: Vec<Vec<Value>>,
}

/// Proves `script` on real data, inside the caller's transaction, and leaves the effect of one run there.
///
/// The caller commits or rolls back, and must roll back after an error.
pub fn prove(connection: &mut Connection, script: &Script, kind: Kind) -> Result<Proof, ProofError> {
    let watch = Watch::attach(connection, kind, script.day().to_string())?;
    let Run { changes, .. } = run_twice(&watch, script, Waive::Nothing)?;
    let used_today = watch.state().used_today;
    Ok(Proof { changes, used_today })
}

/// Runs one statement that only reads.
pub fn query(connection: &mut Connection, script: &Script) -> Result<Rows, ProofError> {
    let watch = Watch::attach(connection, Kind::Query, script.day().to_string())?;
    let mut statements = Statements::new(&watch, script);
    read(&watch, &mut statements).map_err(|stop| statements.locate(stop))
}

/// Runs `work`, which is SnowClaw's own SQL, under the limits of a file of this kind, and returns the rows it changed.
pub fn record(
    connection: &mut Connection,
    kind: Kind,
    work: impl FnOnce(&Connection) -> rusqlite::Result<()>,
) -> Result<Changes, ProofError> {
    let watch = Watch::attach(connection, kind, String::new())?;
    watch.during(Phase::Running, || work(watch.connection())).map_err(|stop| match stop {
        Stop::Problem { problem, .. } => ProofError::from(problem),
        Stop::Database(error) => error.into(),
    })?;
    let catalog = watch.state().policy.catalog.clone();
    let (rows, _) = watch.end_run().finish(watch.connection(), &catalog)?;
    Ok(Changes { schema: Vec::new(), rows })
}

/// Proves `script` on a scratch database in which only the tables `filled` stand for the real ones.
pub(crate) fn rehearse(
    connection: &mut Connection,
    script: &Script,
    kind: Kind,
    filled: &BTreeSet<String>,
) -> Result<Option<Unproved>, ProofError> {
    let watch = Watch::attach(connection, kind, script.day().to_string())?;
    let Run { doubt, .. } = run_twice(&watch, script, Waive::UnlessFilled(filled))?;
    Ok(doubt.map(|(offset, doubt)| Unproved { line: script.line_at(offset).0, doubt }))
}

/// Runs SQL that sets a scratch database up, and so needs no guard, and returns the tables that it wrote.
pub(crate) fn fill(connection: &mut Connection, script: &Script) -> Result<BTreeSet<String>, ProofError> {
    let watch = Watch::attach(connection, Kind::Deletion, script.day().to_string())?;
    let mut statements = Statements::new(&watch, script);
    while let Some(mut statement) = statements.compile_next().map_err(|stop| statements.locate(stop))? {
        if watch.state().statement.facts.writes {
            let outcome = watch.during(Phase::Running, || statement.raw_execute());
            outcome.map_err(|stop| statements.locate(stop))?;
        }
    }
    let written = watch.state().written.iter().map(|table| table.to_lowercase()).collect();
    Ok(written)
}

fn run_twice(watch: &Watch<'_>, script: &Script, waive: Waive<'_>) -> Result<Run, ProofError> {
    let connection = watch.connection();
    let first = run::run(watch, script, waive)?;

    connection.execute_batch("SAVEPOINT second_run")?;
    let second = run::run(watch, script, Waive::Again(&first.waived));
    judge_second_run(watch, script, &first, second)?;
    // This fails, as it must, if the second run ended the transaction with `OR ROLLBACK`.
    connection.execute_batch("ROLLBACK TO second_run; RELEASE second_run")?;
    Ok(first)
}

fn judge_second_run(
    watch: &Watch<'_>,
    script: &Script,
    first: &Run,
    second: Result<Run, ProofError>,
) -> Result<(), ProofError> {
    // Past a guard that was let pass, a run shows little: with the real rows, that guard might stop the second run,
    // and a write that looks for them might find its own earlier work.
    let guard_might_stop = watch.state().written.iter().any(|table| first.waived_reads.contains(&table.to_lowercase()));
    match second {
        Ok(Run { changes, .. }) if changes.is_empty() => Ok(()),
        Ok(Run { changes, first_change, blind_writes, .. }) => {
            let offset = first_change.unwrap_or_else(|| script.skip_comments(0));
            if !first.waived.is_empty() && (guard_might_stop || !blind_writes.contains(&offset)) {
                return Ok(());
            }
            Err(Failure::at(Problem::SecondRunChanged(changes), script, offset).into())
        }
        Err(ProofError::Failed(failure)) => match failure.problem() {
            // A run that its guard stops is rolled back whole.
            Problem::GuardFalse(_) => Ok(()),
            // SQLite has no `ADD COLUMN IF NOT EXISTS`.
            Problem::ColumnExists(_) => Ok(()),
            Problem::Constraint(_) | Problem::Replacement(_) if guard_might_stop => Ok(()),
            Problem::Constraint(_) | Problem::Sql(_) | Problem::UnknownName(_) => {
                Err(failure.map(Problem::SecondRunFailed).into())
            }
            _ => Err(failure.into()),
        },
        Err(error) => Err(error),
    }
}

fn read(watch: &Watch<'_>, statements: &mut Statements<'_>) -> Result<Rows, Stop> {
    let statement = statements.compile_next()?.filter(|statement| statement.readonly());
    let mut statement = statement.ok_or(Problem::NotAQuery)?;
    if watch.state().statement.facts.guards {
        return Err(Problem::NotAQuery.into());
    }
    let mut result = Rows { columns: statement.column_names().map(String::from).collect(), rows: Vec::new() };
    watch.during(Phase::Running, || {
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            let values = recorder::values(row, result.columns.len())?;
            let budget = &mut watch.state().budget;
            budget.rows_read += 1;
            budget.bytes += values.iter().map(|value| recorder::weight(ValueRef::from(value))).sum::<usize>();
            result.rows.push(values);
        }
        Ok(())
    })?;
    match statements.compile_next()? {
        None => Ok(result),
        Some(_) => Err(Problem::NotAQuery.into()),
    }
}
