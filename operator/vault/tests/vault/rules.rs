//! Each rule of a staged file, proved on the scratch database.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use snowclaw_vault::Kind::{Change, Deletion, Query};
use snowclaw_vault::Script;
use snowclaw_vault::proof::{Doubt, Limit, Problem, Unproved};

use crate::{ADD_HANA, GUARD, assert_breaks, assert_proved, verdict};

const HANA_EXISTS: &str = "SELECT require(EXISTS (SELECT 1 FROM people WHERE name = 'Hana'), 'Hana is known');\n";

#[test]
fn the_usual_ways_to_write_a_change_are_proved() {
    for sql in [
        format!("{GUARD}{ADD_HANA}"),
        format!("BEGIN;\n{GUARD}{ADD_HANA}COMMIT;"),
        format!("{GUARD}BEGIN IMMEDIATE TRANSACTION;\n{ADD_HANA}END"),
        format!("\u{feff}-- note\n/* DELETE; PRAGMA */;;\n{GUARD}{ADD_HANA}-- done").replace('\n', "\r\n"),
        format!("-- note\n{GUARD}{ADD_HANA}").replace('\n', "\r"),
        format!("{GUARD}INSERT OR IGNORE INTO people (name) VALUES ('Hana');"),
        format!("{GUARD}insert or ignore into PEOPLE values (1, 'Hana', 3, NULL) returning id;"),
        format!("{GUARD}INSERT INTO people (id, name) VALUES (1, 'Hana') ON CONFLICT DO UPDATE SET name = 'Hana';"),
        format!("{GUARD}{ADD_HANA}UPDATE people SET notes = 'a'; UPDATE people SET notes = 'b';"),
        format!("{GUARD}{ADD_HANA}UPDATE people SET notes = 'DELETE FROM people; PRAGMA key; DROP TABLE x; RAISE(';"),
        format!("{GUARD}INSERT OR IGNORE INTO people (name) SELECT value FROM json_each('[\"花\", \"Ken\"]');"),
        "SELECT REQUIRE(NOT EXISTS (SELECT 1 FROM journal WHERE day = today()), 'logged');
         INSERT INTO journal (day, body) VALUES (today(), 'Met Hana');"
            .into(),
        format!("SELECT require(0, 'a namesake exists') FROM people WHERE name = 'Hana';\n{ADD_HANA}"),
    ] {
        assert_proved(Change, &sql);
    }
}

#[test]
fn the_example_in_the_schema_text_is_proved() {
    let text = snowclaw_vault::schema::text(&Default::default());
    let example = text.lines().skip_while(|line| !line.contains("For example")).skip(1);
    let example: Vec<&str> = example.map_while(|line| line.strip_prefix("--   ")).collect();
    assert_proved(Change, &example.join("\n"));
}

#[test]
fn a_failure_names_the_rule_and_the_line() {
    for (statement, rule) in [
        ("INSERT INTO friends (name) VALUES ('Hana');", "real-names"),
        ("INSERT INTO people (nmae) VALUES ('Hana');", "real-names"),
        ("UPDATE people SET notes = 'x' WHERE \"nmae\" = 'Hana';", "real-names"),
        ("INSERT INTO _stale VALUES (1);", "real-names"),
        ("UPDATE _changes SET origin = 'owner';", "real-names"),
        ("INSERT INTO _search (_search) VALUES ('delete-all');", "real-names"),
        ("PRAGMA foreign_keys = OFF;", "no-key-or-pragma"),
        ("/**/pRaGmA/**/main.rekey = 'x';", "no-key-or-pragma"),
        ("PRAGMA table_info(people);", "no-key-or-pragma"),
        ("SELECT * FROM pragma_database_list;", "no-key-or-pragma"),
        ("ATTACH ':memory:' AS other KEY '';", "no-key-or-pragma"),
        ("ATTACH ':mem' || 'ory:' AS other;", "no-key-or-pragma"),
        ("SELECT sqlcipher_export('main');", "no-key-or-pragma"),
        ("SELECT load_extension('none');", "no-key-or-pragma"),
        ("COMMIT;", "one-transaction"),
        ("ROLLBACK;", "one-transaction"),
        ("SAVEPOINT a;", "one-transaction"),
        ("BEGIN;", "one-transaction"),
        ("CREATE TABLE pets (id INTEGER PRIMARY KEY);", "no-schema-change"),
        ("CREATE TEMP TABLE people (name);", "no-schema-change"),
        ("CREATE TRIGGER t AFTER INSERT ON people BEGIN SELECT 1; END;", "no-schema-change"),
        ("CREATE INDEX i ON people (notes);", "no-schema-change"),
        ("ALTER TABLE people ADD COLUMN age INTEGER;", "no-schema-change"),
        ("DROP TABLE skills;", "no-schema-change"),
        ("DELETE FROM people WHERE 0;", "no-deletion"),
        ("WITH x AS (SELECT 1) DELETE FROM journal;", "no-deletion"),
        ("REPLACE INTO people (id, name) VALUES (7, 'Ken');", "no-deletion"),
        ("INSERT OR REPLACE INTO people (name) VALUES ('Hana');", "no-deletion"),
        ("UPDATE people SET id = 9;", "no-deletion"),
        ("INSERT INTO journal (day, body) VALUES ('2026-01-01', 'x');", "second-run"),
        ("INSERT INTO people (name) VALUES ('Ken');", "second-run"),
        ("INSERT OR ROLLBACK INTO people (name) VALUES ('Ken');", "second-run"),
        ("UPDATE people SET relationship_strength = coalesce(relationship_strength, 0) + 1;", "second-run"),
        ("UPDATE people SET notes = hex(randomblob(16));", "second-run"),
        ("INSERT INTO journal (day, body) VALUES ('01/02/2026', 'x');", "constraints"),
        ("INSERT INTO journal (day, body) VALUES ('2026-02-30', 'x');", "constraints"),
        ("SELECT require(1 = 2, 'never');", "guard-holds"),
        ("SELECT require(NULL, 'unknown');", "guard-holds"),
        ("INSERT INTO people (name) VALUES (?);", "valid-sql"),
        ("INSRT INTO people;", "valid-sql"),
        ("VACUUM;", "valid-sql"),
        ("REINDEX;", "valid-sql"),
        ("EXPLAIN SELECT 1;", "valid-sql"),
    ] {
        assert_breaks(Change, &format!("{GUARD}{ADD_HANA}-- 注\n{statement}"), rule, 4);
    }
}

#[test]
fn an_error_inside_a_long_statement_names_its_own_line() {
    assert_breaks(Change, &format!("{GUARD}UPDATE people\nSET notes = 'é'\nWHERE nmae = 1;"), "real-names", 4);
}

#[test]
fn a_refused_key_is_not_repeated() {
    assert!(!assert_breaks(Change, "PRAGMA key = 'hunter2';", "no-key-or-pragma", 1).contains("hunter2"));
}

#[test]
fn the_first_statement_must_be_a_guard_that_runs() {
    for start in ["", "SELECT 'require(1, 2)';", "SELECT require(0, 'x') WHERE 0;", "/* SELECT require(1, 'x'); */"] {
        assert_breaks(Change, &format!("{start}{ADD_HANA}{GUARD}"), "guard-first", 1);
    }
    assert_breaks(Change, "", "guard-first", 1);
    assert_breaks(Change, "INSERT OR IGNORE INTO people (name) SELECT 'a' WHERE require(1, 'x');", "guard-first", 1);
}

#[test]
fn a_guard_written_with_raise_is_pointed_to_require() {
    for guard in [
        "SELECT CASE WHEN NOT EXISTS (SELECT 1 FROM people) THEN RAISE(ABORT, 'none') END;",
        "SELECT RAISE(FAIL, 'none') WHERE NOT EXISTS (SELECT 1 FROM people);",
    ] {
        assert!(assert_breaks(Change, guard, "guard-first", 1).contains("require("));
    }
}

#[test]
fn sql_pasted_with_no_break_spaces_is_told_so() {
    let pasted = format!("{GUARD}{}", ADD_HANA.replace(' ', "\u{a0}"));
    assert!(assert_breaks(Change, &pasted, "valid-sql", 2).contains("no-break"));
}

#[test]
fn a_file_is_one_whole_transaction() {
    assert_breaks(Change, &format!("BEGIN;\n{GUARD}{ADD_HANA}"), "one-transaction", 1);
    assert_breaks(Change, &format!("BEGIN;\n{GUARD}COMMIT;\n{ADD_HANA}"), "one-transaction", 4);
    assert_breaks(Change, &format!("BEGIN;\n{GUARD}COMMIT;\nBEGIN;\nCOMMIT;"), "one-transaction", 4);
}

#[test]
fn a_second_run_that_changes_something_shows_the_row() {
    let sql = format!("{GUARD}INSERT INTO journal (day, body) VALUES ('2026-01-01', 'a' || char(27, 10) || 'b');");
    let message = assert_breaks(Change, &sql, "second-run", 2);
    assert!(message.ends_with(r"+ journal 2: day = '2026-01-01', body = 'a\u{1b}\nb'"), "{message}");
}

#[test]
fn a_guard_that_needs_real_rows_leaves_the_file_unproved() {
    let hana = "(SELECT id FROM people WHERE name = 'Hana')";
    for rest in [
        "UPDATE people SET relationship_strength = 4 WHERE name = 'Hana';".into(),
        format!("INSERT OR IGNORE INTO contacts (person_id, kind, value) VALUES ({hana}, 'alias', '花');"),
        format!("INSERT INTO contacts (person_id, kind, value) VALUES ({hana}, 'alias', '花') ON CONFLICT DO NOTHING;"),
        format!(
            "INSERT INTO meetings (day, person_id) SELECT today(), {hana}
             WHERE NOT EXISTS (SELECT 1 FROM meetings WHERE person_id = {hana});"
        ),
        "SELECT require(NOT EXISTS (SELECT 1 FROM journal), 'logged');
         INSERT INTO journal (day, body) VALUES (today(), 'Met Hana');"
            .into(),
    ] {
        let unproved = verdict(Change, &format!("{HANA_EXISTS}{rest}"), None).expect(&rest);
        assert_eq!(unproved, Some(Unproved { line: 1, doubt: Doubt::Guard("Hana is known".into()) }));
    }
    let counted = verdict(Change, "SELECT require((SELECT count(*) FROM people) > 0, 'anyone');", None);
    assert!(counted.unwrap().is_some());
}

#[test]
fn an_unproved_guard_hides_no_broken_rule() {
    for (rest, rule) in [
        ("DELETE FROM people;", "no-deletion"),
        ("UPDATE friends SET x = 1;", "real-names"),
        ("PRAGMA user_version = 9;", "no-key-or-pragma"),
        ("INSERT INTO journal (day, body) VALUES (today(), 'again');", "second-run"),
        ("INSERT INTO journal (day, body) VALUES ('soon', 'x');", "constraints"),
        ("SELECT require((WITH n (i) AS (SELECT 0) SELECT count(*) FROM n) = 9, 'never');", "guard-holds"),
    ] {
        assert_breaks(Change, &format!("{HANA_EXISTS}{rest}"), rule, 2);
    }
}

#[test]
fn fixtures_settle_what_an_empty_database_cannot() {
    let (hana, ken) = ("INSERT INTO people VALUES (1, 'Hana', 2, NULL);", "INSERT INTO people (name) VALUES ('Ken');");
    let set = format!("{HANA_EXISTS}UPDATE people SET relationship_strength = 3;");
    let bump = format!("{GUARD}UPDATE people SET relationship_strength = relationship_strength + 1;");

    assert_eq!(verdict(Change, &set, Some(hana)).unwrap(), None);
    assert_eq!(verdict(Change, &set, Some(ken)).unwrap_err().rule(), "guard-holds");
    assert_eq!(verdict(Change, &bump, None).unwrap(), Some(Unproved { line: 2, doubt: Doubt::NoRows }));
    assert!(verdict(Change, &bump, Some(hana)).unwrap_err().to_string().contains("relationship_strength = 3 -> 4"));
}

#[test]
fn a_deletion_file_may_delete_and_nothing_more() {
    assert_proved(Deletion, &format!("{GUARD}{ADD_HANA}DELETE FROM people WHERE name = 'Hana';"));
    assert_breaks(Deletion, &format!("{GUARD}DROP TABLE skills;"), "no-schema-change", 2);
    assert_breaks(Deletion, &format!("{GUARD}DELETE FROM _changes;"), "real-names", 2);
}

#[test]
fn a_query_is_one_statement_that_only_reads() {
    assert_proved(Query, "SELECT * FROM net_worth, habit_scores, cash_flow, backlinks; -- all views");
    assert_proved(Query, "PRAGMA table_info(people)");
    for sql in ["", "SELECT 1; SELECT 2", "DELETE FROM people RETURNING id", "BEGIN", "VACUUM", "CREATE TABLE t (a)"] {
        assert_breaks(Query, sql, "read-only", 1);
    }
    assert_breaks(Query, "PRAGMA rekey = 'x'", "no-key-or-pragma", 1);
}

#[test]
fn a_file_that_runs_away_is_stopped_at_a_stated_limit() {
    let forever = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    for (sql, limits) in [
        (format!("{forever} SELECT count(*) FROM n;"), &[Limit::Steps, Limit::Time][..]),
        (format!("{forever} INSERT INTO currencies SELECT i, 2 FROM n;"), &[Limit::RowsWritten]),
        ("SELECT randomblob(1e8);".into(), &[Limit::Value]),
    ] {
        let failure = verdict(Change, &format!("{GUARD}{sql}"), None).unwrap_err();
        assert!(matches!(failure.problem(), Problem::Limit(limit) if limits.contains(limit)), "{failure}");
    }
    assert_eq!(Script::new(&" ".repeat(Script::MAX_BYTES + 1)).unwrap_err().rule(), "limits");
}

#[test]
fn nothing_hides_behind_a_nul_or_in_text_that_is_not_utf8() {
    assert_eq!(Script::new("SELECT 1;\0DELETE FROM people;").unwrap_err().rule(), "valid-sql");
    let sql = format!("{GUARD}INSERT OR IGNORE INTO people (name) VALUES (CAST(x'ff' AS TEXT));");
    assert_eq!(verdict(Change, &sql, None).unwrap_err().rule(), "valid-sql");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_comment_or_string_moves_a_verdict_or_its_line(noise in "(DELETE|PRAGMA|COMMIT|;|--|'|\"|/\\*|\n| |血){0,12}") {
        let sql = format!("{GUARD}/* {} */\nSELECT '{}';\n", noise.replace('*', ""), noise.replace('\'', "''"));
        assert_proved(Change, &format!("{sql}{ADD_HANA}"));
        assert_breaks(Change, &format!("{sql}DELETE FROM people;"), "no-deletion", sql.lines().count() + 1);
    }
}
