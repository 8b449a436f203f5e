//! Search, queries and their output.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use snowclaw_vault::Kind::{Change, Deletion};
use snowclaw_vault::Script;
use snowclaw_vault_owner::output;

use crate::{Owner, assert_fails};

#[test]
fn search_finds_a_two_character_word_in_unspaced_japanese() {
    let mut owner = Owner::new();
    owner.add("journal|今日は血圧が高かったので病院へ行った").unwrap();
    owner.add("journal|貧血、圧迫感。iPhone12を買った").unwrap();
    assert_eq!(owner.find("血圧"), ["journal 1"]);
    assert_eq!(owner.find("血"), ["journal 2", "journal 1"]);
    assert_eq!(owner.find("病院　血圧が高"), ["journal 1"]);
    assert_eq!(owner.find("ｉｐｈｏｎｅ１２を"), ["journal 2"]);
    assert!(owner.find("低血圧").is_empty());
}

#[test]
fn any_part_of_unspaced_text_is_found_and_nothing_else() {
    let owner = std::cell::RefCell::new(Owner::new());
    let config =
        ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() };
    owner.borrow_mut().add("journal|-").unwrap();
    let outcome = TestRunner::new(config).run(&("[血あー𠮷、]{1,14}", "[血あー𠮷]{1,3}"), |(text, word)| {
        let mut owner = owner.borrow_mut();
        owner.other_tool().execute("UPDATE journal SET body = ?1", [&text]).unwrap();
        prop_assert_eq!(!owner.find(&word).is_empty(), text.contains(&word));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn one_index_covers_all_five_domains_and_follows_every_change() {
    let mut owner = Owner::new();
    owner.add("account|Card|currency=JPY").unwrap();
    for record in [
        "task|Buy コーヒー",
        "review|Less コーヒー",
        "meal|アイスコーヒー",
        "transaction|Card|amount=-480|description=ｽﾀｰｺｰﾋｰﾃﾝ",
        "skill|Roasting|notes=コーヒー豆",
    ] {
        owner.add(record).unwrap();
    }
    let mut found = owner.find("コーヒー");
    found.sort();
    assert_eq!(found, ["meals 1", "reviews 1", "skills 1", "tasks 1", "transactions 1"]);

    owner.apply(Deletion, "DELETE FROM meals; UPDATE tasks SET title = 'Café meetings';").unwrap();
    assert_eq!(owner.find("コーヒー").len(), 3);
    assert_eq!([owner.find("CAFE meeting"), owner.find("caf*")], [["tasks 1"]; 2]);
}

#[test]
fn nothing_typed_into_a_search_is_syntax() {
    let mut owner = Owner::new();
    owner.add("journal|NEAR the door, AND O'Brien's e-mail").unwrap();
    for text in ["NEAR(", "AND", "\"door", "O'Brien's", "e-mail", "^the", "door:", "-door ( ) *"] {
        assert_eq!(owner.find(text), ["journal 1"], "{text}");
    }
    for text in ["", "*", "\"", "door OR window", "words:door", "'; DROP TABLE journal; --", "\u{1b}"] {
        assert!(owner.find(text).is_empty(), "{text}");
    }
}

#[test]
fn a_table_with_many_hits_does_not_crowd_out_another() {
    let mut owner = Owner::new();
    owner.add("person|Hana").unwrap();
    let many = "INSERT OR IGNORE INTO tasks (id, title) SELECT key + 1, 'Call Hana' FROM json_each('[0, 0, 0, 0]');";
    owner.apply(Change, many).unwrap();
    for text in ["hana", "han*"] {
        let found = owner.vault.search(text, 2).unwrap();
        assert_eq!((found.rows.rows.len(), found.more_in), (3, vec!["tasks".to_owned()]));
    }
    assert_fails(owner.vault.search("call-ha*", 2), "at least 3 letters");
}

#[test]
fn show_gives_the_latest_records_of_a_table_in_order_and_the_whole_of_a_view() {
    let mut owner = Owner::new();
    for record in ["journal|c", "journal|a|day=2026-01-01", "journal|b|day=yesterday", "habit|Walk", "habit|Read"] {
        owner.add(record).unwrap();
    }
    let mut show = |name, limit| owner.vault.show(name, limit).map(|rows| output::csv(&rows).unwrap());
    assert_eq!(show("journal", 2).unwrap(), "id,day,body\n3,2026-03-09,b\n1,2026-03-10,c\n");
    assert_eq!(show("habit-scores", 1).unwrap().lines().count(), 3);
    assert_fails(show("_changes", 1), "there is no table _changes");
}

#[test]
fn a_query_cannot_write() {
    let mut owner = Owner::new();
    owner.add("person|Hana").unwrap();
    let copy = owner.folder.path().join("copy.db");
    for sql in [
        "DELETE FROM people".into(),
        "SELECT 1; DELETE FROM people".into(),
        "WITH x AS (SELECT 1) UPDATE people SET name = 'x' RETURNING id".into(),
        "PRAGMA rekey = 'x'".into(),
        format!("VACUUM INTO '{}'", copy.display()),
        format!("ATTACH '{}' AS plain KEY ''", copy.display()),
    ] {
        assert_fails(owner.vault.query(&Script::new(&sql).unwrap()), "rule ");
    }
    assert_eq!(owner.rows("SELECT name FROM people"), ["Hana"]);
    assert_eq!(owner.rows("SELECT count(*) FROM _search('hana')"), ["1"]);
    assert_eq!(owner.rows("PRAGMA integrity_check"), ["ok"]);
    assert!(!copy.exists());
}

#[test]
fn a_cell_stays_text_in_every_format() {
    let sql = "SELECT '=1+1' AS \"@x\", ' -2' AS a, -2 AS a, 'a;＋1' AS b, char(27) || '[2J' || char(10, 8238) AS c, NULL AS 空";
    let rows = Owner::new().vault.query(&Script::new(sql).unwrap()).unwrap();
    assert_eq!(output::csv(&rows).unwrap(), "'@x,a,a,b,c,空\n'=1+1,' -2,-2,a;'＋1,\"\\u{1b}[2J\n\\u{202e}\",\n");
    assert_eq!(
        output::table(&rows).lines().collect::<Vec<_>>(),
        [
            "@x    a    a   b      c                    空",
            "----  ---  --  -----  -------------------  ----",
            r"=1+1   -2  -2  a;＋1  \u{1b}[2J\n\u{202e}  NULL",
        ]
    );
    let exact = serde_json::json!([{"@x": "=1+1", "a": " -2", "a_2": -2, "b": "a;＋1", "c": "\u{1b}[2J\n\u{202e}", "空": null}]);
    assert_eq!(output::json(&rows), exact);
}
