//! Applying files to real data, and taking them back.

use snowclaw_vault::Kind::{Change, Deletion, Schema};
use snowclaw_vault::Script;
use snowclaw_vault_owner::Plan;

use crate::{Owner, TODAY, assert_fails};

const LOG_ONCE: &str = "SELECT require(NOT EXISTS (SELECT 1 FROM journal WHERE day = today()), 'logged');
    INSERT INTO journal (day, body) VALUES (today(), 'Met Hana');";
const EVERYTHING: &str = "SELECT id, name, notes FROM people UNION ALL SELECT id, day, person_id FROM meetings
    UNION ALL SELECT id, from_table, to_table FROM links UNION ALL SELECT id, measure, value FROM body_measures";

#[test]
fn what_lasts_is_what_was_shown_even_if_the_file_draws_lots() {
    let mut owner = Owner::new();
    let sql = "SELECT require(1, ''); INSERT OR IGNORE INTO people (id, name) VALUES (1, hex(randomblob(8)));";
    let script = Script::new(sql).unwrap();
    let Plan::Ready(uncommitted) = owner.vault.plan(&script, Change, "test").unwrap() else { panic!() };
    let shown: Vec<String> = uncommitted.changes().lines().collect();
    uncommitted.commit().unwrap();

    assert_eq!(shown, [format!("+ people 1: name = '{}'", owner.rows("SELECT name FROM people")[0])]);
    assert_eq!(owner.rows("SELECT summary, digest FROM _changes"), [format!("people +1,{}", script.digest())]);
}

#[test]
fn a_plan_that_is_not_committed_leaves_nothing() {
    let mut owner = Owner::new();
    let script = Script::new(LOG_ONCE).unwrap();
    assert!(matches!(owner.vault.plan(&script, Change, "test").unwrap(), Plan::Ready(_)));
    assert_eq!(owner.rows("SELECT count(*) FROM journal UNION ALL SELECT count(*) FROM _changes"), ["0", "0"]);
}

#[test]
fn applying_a_file_again_is_no_error_even_if_its_guard_now_stops_it() {
    let mut owner = Owner::new();
    assert_eq!(owner.apply_file(Change, LOG_ONCE).unwrap(), Some(1));
    let resaved = Script::written_on(&format!("\u{feff}{}", LOG_ONCE.replace('\n', "\r\n")), TODAY).unwrap();
    assert!(matches!(owner.vault.plan(&resaved, Change, "test").unwrap(), Plan::Applied(1)));

    let next_day = Script::written_on(LOG_ONCE, TODAY.tomorrow().unwrap()).unwrap();
    assert!(matches!(owner.vault.plan(&next_day, Change, "test").unwrap(), Plan::Ready(_)));
    assert_fails(owner.apply_file(Change, &format!("-- another file\n{LOG_ONCE}")), "the guard is false: logged");
}

#[test]
fn what_the_scratch_database_could_not_show_is_caught_on_the_real_data() {
    let mut owner = Owner::new();
    owner.add("person|Hana|relationship_strength=2").unwrap();
    owner.add("person|Ken").unwrap();
    let before = owner.rows("SELECT * FROM people");
    for (sql, rule) in [
        ("UPDATE people SET relationship_strength = relationship_strength + 1;", "line 2: rule second-run"),
        ("UPDATE OR REPLACE people SET name = 'Hana' WHERE name = 'Ken';", "line 2: rule no-deletion"),
        (
            "UPDATE people SET notes = 'x';\nSELECT require(count(*) = 1, 'one') FROM people;",
            "line 3: rule guard-holds",
        ),
        ("UPDATE people SET notes = 'x';\nUPDATE OR ROLLBACK people SET name = 'Hana';", "line 3: rule constraints"),
        ("PRAGMA rekey = 'other';", "line 2: rule no-key-or-pragma"),
    ] {
        assert_fails(owner.apply(Change, sql), rule);
        assert_eq!(owner.rows("SELECT * FROM people"), before, "{sql}");
    }
    assert!(owner.other_tool().query_row("SELECT 1 FROM people", [], |_| Ok(())).is_ok());
}

#[test]
fn each_change_can_be_taken_back_in_turn() {
    let mut owner = Owner::new();
    let mut states = Vec::new();
    for (kind, sql) in [
        (Change, "INSERT OR IGNORE INTO people (name) VALUES ('Hana'), ('Ken');
                  INSERT OR IGNORE INTO meetings (id, day, person_id) VALUES (5, today(), 1);
                  INSERT OR IGNORE INTO body_measures VALUES (1, today(), 'weight', 0.1 + 0.2, NULL), (2, today(), 'steps', 80, NULL);
                  INSERT OR IGNORE INTO links VALUES (1, 'meetings', 5, 'people', 2, 'with');"),
        (Change, "UPDATE meetings SET day = '2026-01-01'; INSERT OR IGNORE INTO people (id, name) VALUES (9, 'Aoi');
                  UPDATE meetings SET person_id = 9; UPDATE people SET notes = '血圧';"),
        (Deletion, "DELETE FROM links; DELETE FROM meetings; DELETE FROM people; DELETE FROM body_measures;"),
    ] {
        let before = (owner.rows(EVERYTHING), owner.find("血圧"));
        states.push((owner.apply(kind, sql).unwrap().unwrap(), before));
    }
    for (change, before) in states.into_iter().rev() {
        owner.revert(change).unwrap();
        assert_eq!((owner.rows(EVERYTHING), owner.find("血圧")), before);
        assert_fails(owner.revert(change), "no change");
    }
}

#[test]
fn a_file_that_was_taken_back_can_be_applied_again() {
    let mut owner = Owner::new();
    owner.apply_file(Change, LOG_ONCE).unwrap();
    owner.vault.revert(None).unwrap().1.commit().unwrap();
    assert_eq!(owner.apply_file(Change, LOG_ONCE).unwrap(), Some(3));
}

#[test]
fn taking_a_change_back_never_costs_a_later_one() {
    let pets = "CREATE TABLE IF NOT EXISTS pets (id INTEGER PRIMARY KEY, owner REFERENCES people ON DELETE CASCADE);
                INSERT OR IGNORE INTO pets VALUES (1, 1);";
    for (kind, later, why) in [
        (Change, "UPDATE people SET notes = 'moved';", "people 1 has changed since"),
        (
            Change,
            "INSERT OR IGNORE INTO meetings (id, day, person_id) VALUES (1, today(), 1);",
            "depend on this change",
        ),
        (Change, "INSERT OR IGNORE INTO links VALUES (1, 'people', 1, 'people', 1, 'is');", "depend on this change"),
        (Schema, pets, "pets 1"),
        (
            Schema,
            "ALTER TABLE people ADD COLUMN age INTEGER; UPDATE people SET age = 30;",
            "people 1 has changed since",
        ),
    ] {
        let mut owner = Owner::new();
        let first = owner.add("person|Hana").unwrap();
        let second = owner.apply(kind, later).unwrap().unwrap();
        let before = owner.rows(EVERYTHING);
        assert_fails(owner.revert(first), why);
        assert_eq!(owner.rows(EVERYTHING), before);

        owner.revert(second).unwrap();
        owner.revert(first).unwrap();
    }
}

#[test]
fn the_owners_own_table_is_searched_linked_published_and_protected() {
    let mut owner = Owner::new();
    let plain = owner.vault.write_schema().unwrap();
    let sql = "CREATE TABLE IF NOT EXISTS pets (id INTEGER PRIMARY KEY, name TEXT); -- ours
               CREATE VIEW IF NOT EXISTS pet_names AS SELECT name FROM pets -- all
               ;ALTER TABLE people ADD COLUMN age INTEGER DEFAULT 0;";
    assert_fails(owner.apply(Change, sql), "--schema");
    let schema_change = owner.apply(Schema, sql).unwrap().unwrap();
    assert_eq!(owner.apply(Schema, sql).unwrap(), None);
    let pet = owner.add("pet|もち").unwrap();
    let link = owner.add("link|pets|from_id=1|to_table=pets|to_id=1").unwrap();
    assert_eq!(owner.find("もち"), ["pets 1"]);

    let text = owner.vault.write_schema().unwrap();
    assert_eq!(std::fs::read_to_string(owner.folder.path().join("schema.sql")).unwrap(), text);
    let uses_it = Script::new("SELECT require(1, ''); UPDATE pets SET name = (SELECT age FROM people);").unwrap();
    snowclaw_vault::validate(&uses_it, Change, &text, None).unwrap();
    assert!(!text.contains("もち"));

    assert_fails(owner.apply(Schema, "DROP TABLE IF EXISTS pets;"), "only adds");
    assert_fails(owner.revert(schema_change), "the table pets has changed since");
    for change in [link, pet, schema_change] {
        owner.revert(change).unwrap();
    }
    assert_eq!(owner.vault.write_schema().unwrap(), plain);
}

#[test]
fn an_empty_table_of_the_owners_can_be_dropped_and_brought_back() {
    let mut owner = Owner::new();
    let sql = "CREATE TABLE IF NOT EXISTS pets (id INTEGER PRIMARY KEY, name TEXT);
               CREATE INDEX IF NOT EXISTS pets_by_name ON pets (name);";
    owner.apply(Schema, sql).unwrap();
    let text = owner.vault.schema_text().unwrap();
    let dropped = owner.apply(Schema, "DROP TABLE IF EXISTS pets;").unwrap().unwrap();
    assert!(!owner.vault.schema_text().unwrap().contains("pets"));
    owner.revert(dropped).unwrap();
    assert_eq!(owner.vault.schema_text().unwrap(), text);
}

#[test]
fn a_revert_does_not_reach_another_record_that_has_taken_the_id() {
    let mut owner = Owner::new();
    owner.add("task|Old").unwrap();
    let done = owner.apply(Change, "UPDATE tasks SET status = 'done';").unwrap().unwrap();
    let deleted = owner.apply(Deletion, "DELETE FROM tasks;").unwrap().unwrap();
    let added = owner.add("task|New|status=done").unwrap();
    assert_fails(owner.revert(done), "has changed since");
    for change in [added, deleted, done] {
        owner.revert(change).unwrap();
    }
    assert_eq!(owner.rows("SELECT title, status FROM tasks"), ["Old,open"]);
}
