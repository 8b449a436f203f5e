//! What a schema file may and may not do.

use snowclaw_vault::Kind::Schema;

use crate::{GUARD, assert_breaks, assert_proved, verdict};

const PETS: &str = "CREATE TABLE IF NOT EXISTS pets (id INTEGER PRIMARY KEY, name TEXT UNIQUE);";

#[test]
fn a_schema_file_may_add() {
    for sql in [
        format!("{PETS} INSERT OR IGNORE INTO pets (name) VALUES ('Mochi');"),
        "CREATE TABLE IF NOT EXISTS pets (id INTEGER PRIMARY KEY AUTOINCREMENT);".into(),
        "ALTER TABLE people ADD COLUMN age INTEGER CHECK (age > 0);".into(),
        "CREATE INDEX IF NOT EXISTS people_by_notes ON people (notes);".into(),
        "DROP VIEW IF EXISTS friends; CREATE VIEW friends AS SELECT name FROM people;".into(),
        "CREATE TRIGGER IF NOT EXISTS t BEFORE INSERT ON people BEGIN SELECT RAISE(ABORT, 'no') WHERE 0; END;".into(),
        "SELECT require(NOT EXISTS (SELECT 1 FROM pragma_table_info('people') WHERE name = 'age'), 'there');
         ALTER TABLE people ADD COLUMN age INTEGER;"
            .into(),
    ] {
        assert_proved(Schema, &format!("{GUARD}{sql}"));
    }
}

#[test]
fn a_schema_file_destroys_nothing_and_leaves_the_machinery_alone() {
    for (sql, rule) in [
        ("DROP TABLE skills;", "no-schema-change"),
        ("DROP VIEW net_worth;", "no-schema-change"),
        ("DROP TRIGGER _link_needs_records;", "no-schema-change"),
        ("DROP TRIGGER _inserted_1;", "no-schema-change"),
        ("ALTER TABLE people DROP COLUMN notes;", "no-schema-change"),
        ("ALTER TABLE people RENAME COLUMN notes TO remarks;", "no-schema-change"),
        ("ALTER TABLE people RENAME TO _people;", "no-schema-change"),
        ("ALTER TABLE journal ALTER COLUMN body DROP NOT NULL;", "no-schema-change"),
        ("CREATE TABLE temp.people (name);", "no-schema-change"),
        ("CREATE TRIGGER temp.t AFTER INSERT ON main.people BEGIN SELECT 1; END;", "no-schema-change"),
        ("DELETE FROM people;", "no-deletion"),
        ("CREATE TABLE _mine (a);", "real-names"),
        ("ALTER TABLE _changes ADD COLUMN a TEXT;", "real-names"),
        ("CREATE TRIGGER t AFTER INSERT ON _changes BEGIN SELECT 1; END;", "real-names"),
        ("CREATE VIRTUAL TABLE v USING fts5 (a);", "valid-sql"),
        ("ANALYZE;", "valid-sql"),
        ("CREATE TABLE pets (id INTEGER PRIMARY KEY);", "second-run"),
    ] {
        assert_breaks(Schema, &format!("{GUARD}{sql}"), rule, 2);
    }
    assert!(verdict(Schema, &format!("{GUARD}UPDATE sqlite_master SET sql = '';"), None).is_err());
}

#[test]
fn a_trigger_gets_no_more_rights_than_the_file_that_fires_it() {
    for (body, rule) in [("DELETE FROM journal", "no-deletion"), ("UPDATE _changes SET origin = ''", "real-names")] {
        let sql = format!(
            "{GUARD}CREATE TRIGGER IF NOT EXISTS t AFTER INSERT ON people BEGIN {body}; END;
             INSERT OR IGNORE INTO people (name) VALUES ('Hana');"
        );
        assert_breaks(Schema, &sql, rule, 3);
    }
}
