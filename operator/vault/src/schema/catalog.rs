//! The owner's part of a database's schema, as SQLite reports it.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::is_internal;

/// Every table, index, view and trigger that is not internal.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    objects: Vec<Object>,
    tables: BTreeMap<String, Table>,
}

impl Catalog {
    /// Reads the schema of the main database.
    pub fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let mut objects: Vec<Object> = connection
            .prepare(
                "SELECT type, name, sql FROM sqlite_schema WHERE sql IS NOT NULL
                 AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid",
            )?
            .query_map([], |row| Ok(Object { kind: row.get(0)?, name: row.get(1)?, sql: row.get(2)? }))?
            .collect::<Result<_, _>>()?;
        objects.retain(|object| !is_internal(&object.name));

        let mut names = connection
            .prepare("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND NOT wr")?;
        let mut columns = connection.prepare(
            "SELECT cid, name, upper(type), \"notnull\", dflt_value, pk > 0 FROM pragma_table_xinfo(?1) WHERE NOT hidden",
        )?;
        let mut shadowing = connection.prepare("SELECT 1 FROM pragma_table_xinfo(?1) WHERE lower(name) = '_rowid_'")?;
        let mut tables = BTreeMap::new();
        for name in names.query_map([], |row| row.get::<_, String>(0))? {
            let name = name?;
            // Writes are followed by `_rowid_`, which a column of that name would stand in front of.
            if !is_internal(&name) && !shadowing.exists([&name])? {
                let columns = columns.query_map([&name], Column::from_row)?.collect::<Result<_, _>>()?;
                tables.insert(name.clone(), Table { name, columns });
            }
        }
        Ok(Self { objects, tables })
    }

    /// In the order in which they were made.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The tables that staged files may write: ordinary ones, with row ids.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.values()
    }

    /// One of [`Self::tables`].
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.get(name)
    }

    /// The object of this kind and name.
    pub fn object(&self, kind: &str, name: &str) -> Option<&Object> {
        self.objects.iter().find(|object| object.kind == kind && object.name == name)
    }
}

/// A row of `sqlite_schema`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// `table`, `index`, `view` or `trigger`.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// The statement that makes it.
    pub sql: String,
}

/// A table whose rows can be told apart by their row id.
#[derive(Clone, Debug)]
pub struct Table {
    /// Its name.
    pub name: String,
    /// The columns that can be written, so no generated ones.
    pub columns: Vec<Column>,
}

impl Table {
    /// Whether its key is `id INTEGER PRIMARY KEY`, so that its rows can be searched and linked.
    pub fn holds_records(&self) -> bool {
        let mut keys = self.columns.iter().filter(|column| column.is_key);
        keys.next().is_some_and(|key| key.name == "id" && key.declared_type == "INTEGER") && keys.next().is_none()
    }

    /// The column of this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }
}

/// A column that can be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its position in the table, counting generated columns.
    pub(crate) position: i32,
    /// Its name.
    pub name: String,
    /// Its type, in capitals.
    pub declared_type: String,
    /// Whether it is `NOT NULL`.
    pub not_null: bool,
    /// Its default, as SQL.
    pub default: Option<String>,
    /// Whether it is part of the primary key.
    pub is_key: bool,
}

impl Column {
    fn from_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            position: row.get(0)?,
            name: row.get(1)?,
            declared_type: row.get(2)?,
            not_null: row.get(3)?,
            default: row.get(4)?,
            is_key: row.get(5)?,
        })
    }
}
