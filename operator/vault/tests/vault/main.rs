//! The agents' side of the vault.

mod queue;
mod rules;
mod schema_files;

use snowclaw_vault::proof::{Failure, Unproved};
use snowclaw_vault::{Kind, Script, ValidateError, schema, validate};

const GUARD: &str = "SELECT require(1, 'always');\n";
const ADD_HANA: &str =
    "INSERT INTO people (name) SELECT 'Hana' WHERE NOT EXISTS (SELECT 1 FROM people WHERE name = 'Hana');\n";

fn verdict(kind: Kind, sql: &str, fixtures: Option<&str>) -> Result<Option<Unproved>, Failure> {
    let schema_text = schema::text(&schema::built_in().expect("the built-in schema loads"));
    let fixtures = fixtures.map(Script::new).transpose()?;
    validate(&Script::new(sql)?, kind, &schema_text, fixtures.as_ref()).map_err(|error| match error {
        ValidateError::Failed(failure) => failure,
        other => panic!("{sql}: {other}"),
    })
}

#[track_caller]
fn assert_proved(kind: Kind, sql: &str) {
    match verdict(kind, sql, None) {
        Ok(None) => {}
        other => panic!("{sql}\n{other:?}"),
    }
}

#[track_caller]
fn assert_breaks(kind: Kind, sql: &str, rule: &str, line: usize) -> String {
    let failure = verdict(kind, sql, None).expect_err(sql);
    assert_eq!((failure.rule(), failure.line()), (rule, Some(line)), "{sql}\n{failure}");
    failure.to_string()
}
