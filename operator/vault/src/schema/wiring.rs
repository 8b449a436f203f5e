//! The generated triggers that tie every table of records, the owner's own included, to the index and to `links`.

use rusqlite::Connection;

use super::{Catalog, identifier, string};

/// A record's key in the index is its table's slot shifted left by this much, plus its id.
pub const ID_BITS: u32 = 56;

/// Gives each new table of records a slot and triggers, and frees the slots of tables that are gone.
pub fn wire(connection: &Connection) -> rusqlite::Result<()> {
    let catalog = Catalog::load(connection)?;
    // A table's triggers go when it is dropped, even if another then takes its name.
    let mut changed = connection.execute(
        "DELETE FROM _tables WHERE NOT EXISTS (
           SELECT 1 FROM sqlite_schema s WHERE s.name = '_inserted_' || slot AND s.tbl_name = _tables.name)",
        [],
    )?;
    let mut claim = connection
        .prepare("INSERT INTO _tables (name) SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM _tables WHERE name = ?1)")?;
    let mut records = Vec::new();
    for table in catalog.tables().filter(|table| table.holds_records() && table.name != "links") {
        records.push(format!("SELECT {}, id FROM {}", string(&table.name), identifier(&table.name)));
        if claim.execute([&table.name])? > 0 {
            connection.execute_batch(&triggers(&table.name, connection.last_insert_rowid()))?;
            changed += 1;
        }
    }
    if changed > 0 {
        let records = records.join(" UNION ALL ");
        connection.execute_batch(&format!(
            "DROP VIEW IF EXISTS _records; CREATE VIEW _records (table_name, id) AS {records}"
        ))?;
    }
    Ok(())
}

fn triggers(table: &str, slot: i64) -> String {
    let (name, table) = (string(table), identifier(table));
    let first_key = slot << ID_BITS;
    let id_fits = format!("SELECT RAISE(ABORT, 'an id lies between 0 and 2^{ID_BITS}') WHERE NEW.id >> {ID_BITS} <> 0");
    let stays_linked = format!(
        "SELECT RAISE(ABORT, 'the record is still linked: delete its links first')
         WHERE EXISTS (SELECT 1 FROM links WHERE from_table = {name} AND from_id = OLD.id
           OR to_table = {name} AND to_id = OLD.id)"
    );
    format!(
        "DROP TRIGGER IF EXISTS _inserted_{slot};
         DROP TRIGGER IF EXISTS _updated_{slot};
         DROP TRIGGER IF EXISTS _deleted_{slot};
         CREATE TRIGGER _inserted_{slot} AFTER INSERT ON {table} BEGIN
           {id_fits};
           INSERT INTO _stale VALUES ({first_key} + NEW.id);
         END;
         CREATE TRIGGER _updated_{slot} AFTER UPDATE ON {table} BEGIN
           {id_fits};
           {stays_linked} AND NEW.id <> OLD.id;
           INSERT INTO _stale VALUES ({first_key} + OLD.id), ({first_key} + NEW.id);
         END;
         CREATE TRIGGER _deleted_{slot} AFTER DELETE ON {table} BEGIN
           {stays_linked};
           INSERT INTO _stale VALUES ({first_key} + OLD.id);
         END;
         INSERT INTO _stale SELECT {first_key} + id FROM {table} WHERE id >> {ID_BITS} = 0;"
    )
}
