//! What a run did to a database, and how that is shown.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use rusqlite::types::Value;

use crate::schema::Object;

/// The net effect of a run. A value that was changed and changed back is not in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// In the order in which they were made.
    pub schema: Vec<SchemaChange>,
    /// In the order in which they were first touched.
    pub rows: Vec<RowChange>,
}

impl Changes {
    /// Whether the database is as it was.
    pub fn is_empty(&self) -> bool {
        self.schema.is_empty() && self.rows.is_empty()
    }

    /// One line for each change. No value can start a line of its own or move the cursor.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.schema.iter().map(ToString::to_string).chain(self.rows.iter().map(ToString::to_string))
    }

    /// Such as `journal +1, people +1 ~2`.
    pub fn summary(&self) -> String {
        let mut tables = BTreeMap::<&str, BTreeMap<Action, usize>>::new();
        for row in &self.rows {
            *tables.entry(&row.table).or_default().entry(row.action).or_default() += 1;
        }
        let schema = (!self.schema.is_empty()).then(|| format!("schema ~{}", self.schema.len()));
        let rows = tables.into_iter().map(|(table, counts)| {
            let counts = counts.into_iter().map(|(action, count)| format!(" {}{count}", action.sign()));
            format!("{}{}", OneLine(table), counts.collect::<String>())
        });
        schema.into_iter().chain(rows).collect::<Vec<_>>().join(", ")
    }
}

/// One row that differs.
#[derive(Clone, Debug, PartialEq)]
pub struct RowChange {
    /// What became of it.
    pub action: Action,
    /// Its table.
    pub table: String,
    /// Its row id.
    pub row_id: i64,
    /// Every column of an inserted or deleted row, and the changed ones of an updated row.
    pub cells: Vec<Cell>,
}

impl Display for RowChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}:", self.action.sign(), OneLine(&self.table), self.row_id)?;
        let mut separator = " ";
        for Cell { column, old, new } in &self.cells {
            let value = if self.action == Action::Delete { old } else { new };
            match (self.action, value) {
                (Action::Update, _) => write!(f, "{separator}{} = {} -> {}", OneLine(column), Shown(old), Shown(new))?,
                (_, Value::Null) => continue,
                (_, Value::Integer(id)) if column == "id" && *id == self.row_id => continue,
                _ => write!(f, "{separator}{} = {}", OneLine(column), Shown(value))?,
            }
            separator = ", ";
        }
        Ok(())
    }
}

/// What became of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    /// It is new.
    Insert,
    /// Some of its values differ.
    Update,
    /// It is gone.
    Delete,
}

impl Action {
    fn sign(self) -> char {
        match self {
            Self::Insert => '+',
            Self::Update => '~',
            Self::Delete => '-',
        }
    }
}

/// One column of a changed row.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// The column's name.
    pub column: String,
    /// NULL for an inserted row.
    pub old: Value,
    /// NULL for a deleted row.
    pub new: Value,
}

/// One change to the schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SchemaChange {
    /// A table, index, view or trigger was made.
    Created(Object),
    /// One was removed.
    Dropped(Object),
    /// A table has one more column.
    ColumnAdded {
        /// The table's name.
        table: String,
        /// The column's name.
        column: String,
    },
    /// A table has one column fewer. Only taking a change back does this.
    ColumnDropped {
        /// The table's name.
        table: String,
        /// The column's name.
        column: String,
    },
}

impl Display for SchemaChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Created(object) => write!(f, "+ {}", OneLine(&object.sql)),
            Self::Dropped(object) => write!(f, "- {} {}", OneLine(&object.kind), OneLine(&object.name)),
            Self::ColumnAdded { table, column } => write!(f, "+ column {}.{}", OneLine(table), OneLine(column)),
            Self::ColumnDropped { table, column } => write!(f, "- column {}.{}", OneLine(table), OneLine(column)),
        }
    }
}

/// A value in SQL's notation, on one line.
pub struct Shown<'a>(pub &'a Value);

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::Null => f.write_str("NULL"),
            Value::Integer(integer) => write!(f, "{integer}"),
            Value::Real(real) => write!(f, "{real:?}"),
            Value::Text(text) => write!(f, "'{}'", OneLine(&text.replace('\'', "''"))),
            Value::Blob(bytes) => write!(f, "x'{}'", hex::encode(bytes)),
        }
    }
}

/// Text with every character that could end the line, drive a terminal or reorder the line spelt out.
pub struct OneLine<'a>(pub &'a str);

impl OneLine<'_> {
    /// Whether this is such a character.
    pub fn escapes(character: char) -> bool {
        character.is_control()
            || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    }
}

impl Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match Self::escapes(character) {
            true => write!(f, "{}", character.escape_default()),
            false => f.write_char(character),
        })
    }
}
