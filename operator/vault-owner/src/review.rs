//! A change as the owner reviews it. `person_id = 3` and `amount_minor = -450` can be checked only as Hana and -4.50 USD.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension};
use rust_decimal::Decimal;
use snowclaw_vault::change::{Action, OneLine, RowChange};
use snowclaw_vault::schema::identifier;

use crate::entry::{Form, Reading, label_of};
use crate::{Uncommitted, VaultError};

const MAX_LABEL_CHARS: usize = 40;

impl Uncommitted<'_> {
    /// A line for each change. In brackets, a row's line ends with what its ids and amounts stand for.
    pub fn review(&self) -> Result<Vec<String>, VaultError> {
        let connection = &*self.transaction.0;
        let mut lines: Vec<String> = self.changes.schema.iter().map(ToString::to_string).collect();
        let mut forms = HashMap::new();
        for row in &self.changes.rows {
            let form = match forms.entry(&row.table) {
                Entry::Occupied(entry) => entry.into_mut(),
                // Taking a schema file back removes the table along with its rows.
                Entry::Vacant(entry) => entry.insert(Form::load(connection, &row.table).ok()),
            };
            let glosses = form.as_ref().map(|form| glosses(connection, form, row)).transpose()?.unwrap_or_default();
            lines.push(match glosses.is_empty() {
                true => row.to_string(),
                false => format!("{row}  [{}]", OneLine(&glosses.join(", "))),
            });
        }
        Ok(lines)
    }
}

fn glosses(connection: &Connection, form: &Form, row: &RowChange) -> rusqlite::Result<Vec<String>> {
    let number = |column: &str| {
        let cell = row.cells.iter().find(|cell| cell.column == column)?;
        match if row.action == Action::Delete { &cell.old } else { &cell.new } {
            Value::Integer(number) => Some(*number),
            _ => None,
        }
    };
    let mut glosses = Vec::new();
    if let (Action::Update, Some(label)) = (row.action, label_of(&form.table)) {
        glosses.extend(text_of(connection, &row.table, &label.name, row.row_id)?);
    }
    for field in &form.fields {
        match (&field.reading, number(&field.column)) {
            (Reading::Reference { table, column }, Some(id)) => glosses.extend(text_of(connection, table, column, id)?),
            (Reading::Amount, Some(minor)) => glosses.extend(money(connection, row, number("account_id"), minor)?),
            _ => {}
        }
    }
    Ok(glosses)
}

fn text_of(connection: &Connection, table: &str, column: &str, id: i64) -> rusqlite::Result<Option<String>> {
    let (table, column) = (identifier(table), identifier(column));
    let sql = format!(
        "SELECT substr({column}, 1, {MAX_LABEL_CHARS}) FROM {table} WHERE _rowid_ = ?1 AND typeof({column}) = 'text'"
    );
    connection.prepare_cached(&sql)?.query_row([id], |row| row.get(0)).optional()
}

/// `account` is unknown for an update that leaves it as it is.
fn money(
    connection: &Connection,
    row: &RowChange,
    account: Option<i64>,
    minor: i64,
) -> rusqlite::Result<Option<String>> {
    let sql = format!(
        "SELECT code, decimals FROM accounts JOIN currencies ON code = currency
         WHERE accounts.id = coalesce(?1, (SELECT account_id FROM {} WHERE _rowid_ = ?2))",
        identifier(&row.table)
    );
    let shown = |found: &rusqlite::Row<'_>| {
        Ok(format!("{} {}", Decimal::new(minor, found.get(1)?), found.get::<_, String>(0)?))
    };
    connection.prepare_cached(&sql)?.query_row((account, row.row_id), shown).optional()
}
