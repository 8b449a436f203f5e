//! Turning the pre-update hook's reports, and the schema before and after, into [`Changes`].

use std::collections::HashSet;

use rusqlite::hooks::PreUpdateCase;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row};

use super::Problem;
use crate::change::{Action, Cell, RowChange, SchemaChange};
use crate::schema::{Catalog, Table, identifier};

/// The rows that a run touched, each as it was at first.
#[derive(Default)]
pub(super) struct Recorder {
    touched: Vec<Touched>,
    seen: HashSet<(String, i64)>,
}

struct Touched {
    table: String,
    row_id: i64,
    before: Option<Vec<Value>>,
    /// Where the statement that first touched it starts.
    offset: usize,
}

impl Recorder {
    /// Notes a row that is about to change, and returns its size.
    pub(super) fn note(&mut self, table: &Table, case: &PreUpdateCase, offset: usize) -> rusqlite::Result<usize> {
        let (old, new) = match case {
            PreUpdateCase::Insert(new) => (None, Some(new)),
            PreUpdateCase::Delete(old) => (Some(old), None),
            PreUpdateCase::Update { old_value_accessor: old, new_value_accessor: new } => (Some(old), Some(new)),
            PreUpdateCase::Unknown => return Err(rusqlite::Error::InvalidQuery),
        };
        let mut bytes = 0;
        if let Some(old) = old {
            let values = table.columns.iter().map(|column| {
                let value = old.get_old_column_value(column.position)?;
                bytes += weight(value);
                Ok(Value::try_from(value)?)
            });
            let before = values.collect::<rusqlite::Result<_>>()?;
            self.touch(table, old.get_old_row_id(), Some(before), offset);
        }
        if let Some(new) = new {
            let values = table.columns.iter().flat_map(|column| new.get_new_column_value(column.position));
            bytes += values.map(weight).sum::<usize>();
            self.touch(table, new.get_new_row_id(), None, offset);
        }
        Ok(bytes)
    }

    /// Compares each touched row with what the database now holds. Also says which statement made the first change.
    pub(super) fn finish(
        self,
        connection: &Connection,
        catalog: &Catalog,
    ) -> rusqlite::Result<(Vec<RowChange>, Option<usize>)> {
        let (mut rows, mut first_offset) = (Vec::new(), None);
        for Touched { table, row_id, before, offset } in self.touched {
            // Only a table that was empty can have been dropped.
            let Some(table) = catalog.table(&table) else { continue };
            let after = read_row(connection, table, row_id)?;
            let action = match (&before, &after) {
                (None, None) => continue,
                (None, Some(_)) => Action::Insert,
                (Some(_), Some(_)) => Action::Update,
                (Some(_), None) => Action::Delete,
            };
            let (mut before, mut after) = (before.into_iter().flatten(), after.into_iter().flatten());
            let cells = table.columns.iter().map(|column| Cell {
                column: column.name.clone(),
                old: before.next().unwrap_or(Value::Null),
                new: after.next().unwrap_or(Value::Null),
            });
            let cells: Vec<Cell> = cells.filter(|cell| action != Action::Update || cell.old != cell.new).collect();
            if !cells.is_empty() {
                first_offset.get_or_insert(offset);
                rows.push(RowChange { action, table: table.name.clone(), row_id, cells });
            }
        }
        Ok((rows, first_offset))
    }

    fn touch(&mut self, table: &Table, row_id: i64, before: Option<Vec<Value>>, offset: usize) {
        if self.seen.insert((table.name.clone(), row_id)) {
            self.touched.push(Touched { table: table.name.clone(), row_id, before, offset });
        }
    }
}

/// How `after` differs from `before`, provided that no table was altered but by gaining columns.
pub(super) fn schema_changes(before: &Catalog, after: &Catalog) -> Result<Vec<SchemaChange>, Problem> {
    let (mut dropped, mut added) = (Vec::new(), Vec::new());
    for old in before.objects().iter().rev() {
        if after.object(&old.kind, &old.name).is_none_or(|new| new != old && old.kind != "table") {
            dropped.push(SchemaChange::Dropped(old.clone()));
        }
    }
    for new in after.objects() {
        let Some(old) = before.object(&new.kind, &new.name).filter(|old| *old == new || old.kind == "table") else {
            added.push(SchemaChange::Created(new.clone()));
            continue;
        };
        if old != new {
            let columns = before.table(&old.name).zip(after.table(&new.name));
            let gained = columns.and_then(|(old, new)| new.columns.strip_prefix(old.columns.as_slice()));
            let gained = gained.filter(|gained| !gained.is_empty());
            for column in gained.ok_or_else(|| Problem::NotAdditive(old.name.clone()))? {
                added.push(SchemaChange::ColumnAdded { table: new.name.clone(), column: column.name.clone() });
            }
        }
    }
    dropped.append(&mut added);
    Ok(dropped)
}

pub(super) fn values(row: &Row<'_>, columns: usize) -> rusqlite::Result<Vec<Value>> {
    (0..columns).map(|index| Ok(Value::try_from(row.get_ref(index)?)?)).collect()
}

pub(super) fn weight(value: ValueRef<'_>) -> usize {
    match value {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => 8 + bytes.len(),
        ValueRef::Null | ValueRef::Integer(_) | ValueRef::Real(_) => 8,
    }
}

fn read_row(connection: &Connection, table: &Table, row_id: i64) -> rusqlite::Result<Option<Vec<Value>>> {
    let columns: Vec<String> = table.columns.iter().map(|column| identifier(&column.name)).collect();
    let sql = format!("SELECT {} FROM {} WHERE _rowid_ = ?1", columns.join(", "), identifier(&table.name));
    connection.prepare_cached(&sql)?.query_row([row_id], |row| values(row, columns.len())).optional()
}
