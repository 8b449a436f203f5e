//! The queue between agents and the owner.

use rusqlite::Connection;
use snowclaw_store::StoreKey;
use snowclaw_vault::{Answer, Kind, Queue, QueueError, StageError};
use tempfile::TempDir;

use crate::{ADD_HANA, GUARD};

fn queue() -> (Queue, TempDir, StoreKey) {
    let (folder, key) = (TempDir::new().expect("a temp folder"), StoreKey::generate().expect("a key"));
    (Queue::open(folder.path(), &key).expect("the queue opens"), folder, key)
}

#[test]
fn a_valid_file_waits_once_however_it_was_saved() {
    let (queue, folder, key) = queue();
    let sql = format!("{GUARD}{ADD_HANA}");
    let staged = queue.stage(&sql, "chat").unwrap();
    assert_eq!(queue.stage(&format!("\u{feff}{}", sql.replace('\n', "\r\n")), "chat").unwrap().id, staged.id);

    let pending = Queue::open(folder.path(), &key).unwrap().pending().unwrap();
    let pending: Vec<_> =
        pending.iter().map(|entry| (&entry.id, entry.kind, entry.proved, entry.script.text())).collect();
    assert_eq!(pending, [(&staged.id, Kind::Change, true, sql.as_str())]);

    queue.discard(&staged.id[..6]).unwrap();
    assert!(matches!(queue.find(&staged.id), Err(QueueError::NotFound(_))));
}

#[test]
fn an_unproved_file_is_queued_and_a_broken_one_is_not() {
    let (queue, _folder, _) = queue();
    let unproved = queue.stage("SELECT require(EXISTS (SELECT 1 FROM people), 'anyone');", "chat").unwrap();
    assert!(unproved.unproved.is_some());
    for (sql, rule) in [(ADD_HANA, "guard-first"), ("DELETE FROM people", "no-deletion"), ("SELECT x", "real-names")] {
        assert!(
            matches!(queue.stage(sql, "chat"), Err(StageError::Failed(failure)) if failure.rule() == rule),
            "{sql}"
        );
    }
    assert_eq!(queue.pending().unwrap().len(), 1);
}

#[test]
fn an_answer_reaches_only_who_asked_and_only_once() {
    let (queue, _folder, _) = queue();
    let sql = "SELECT name FROM people";
    let staged = queue.stage(sql, "asker").unwrap();
    assert_eq!(staged.kind, Kind::Query);
    assert_eq!(queue.take_answers("asker").unwrap(), []);

    queue.answer(&queue.find(&staged.id).unwrap(), "name\nHana\n").unwrap();
    assert_eq!(queue.take_answers("another").unwrap(), []);
    let answer = Answer { id: staged.id, sql: sql.into(), csv: "name\nHana\n".into() };
    assert_eq!(queue.take_answers("asker").unwrap(), [answer]);
    assert_eq!(queue.take_answers("asker").unwrap(), []);
    assert!(queue.pending().unwrap().is_empty());
}

#[test]
fn an_id_names_the_bytes_that_were_staged_and_no_others() {
    let (queue, folder, key) = queue();
    let staged = queue.stage(&format!("{GUARD}{ADD_HANA}"), "chat").unwrap();

    let raw = Connection::open(folder.path().join("staged.db")).unwrap();
    let hex = key.expose_hex();
    raw.pragma_update(None, "key", format!("x'{}'", secrecy::ExposeSecret::expose_secret(&hex))).unwrap();
    assert_eq!(raw.execute("UPDATE staged SET sql = replace(sql, 'Hana', 'Ken')", []).unwrap(), 1);

    assert!(matches!(queue.find(&staged.id), Err(QueueError::NotFound(_))));
}

#[test]
fn files_are_validated_against_the_published_schema() {
    let (queue, _folder, _) = queue();
    let sql = format!("{GUARD}INSERT OR IGNORE INTO pets (id, name) VALUES (1, 'Mochi');");
    assert!(queue.stage(&sql, "chat").is_err());

    let text = queue.schema_text().unwrap() + "CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT);";
    queue.publish_schema(&text).unwrap();
    assert_eq!(queue.stage(&sql, "chat").unwrap().unproved, None);
}

#[test]
fn a_queue_of_format_1_keeps_its_entries_and_their_ids() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("staged.db"), include_bytes!("../fixtures/staged-1.db")).unwrap();
    let queue = Queue::open(folder.path(), &StoreKey::from_hex(&"0".repeat(64)).unwrap()).unwrap();

    let [entry] = &queue.pending().unwrap()[..] else { panic!("an entry was lost") };
    assert_eq!((entry.kind, entry.origin.as_str()), (Kind::Change, "import of people.csv"));
    assert!(entry.script.text().contains("'Hana'"));
    assert_eq!(queue.take_answers("chat").unwrap()[0].csv, "n\n1\n");
}
