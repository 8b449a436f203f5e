//! Rows as a table, as CSV and as JSON. In each, a cell stays text.

use rusqlite::types::Value;
use serde_json::{Map, Value as Json};
use snowclaw_vault::change::{OneLine, Shown};
use snowclaw_vault::proof::Rows;
use unicode_width::UnicodeWidthStr;

/// A longer cell is shown whole, but does not widen its column for every other row.
const MAX_PADDED_WIDTH: usize = 60;

/// Aligned columns under a header, one line a row. An unknown value reads `NULL`, never zero or nothing.
pub fn table(rows: &Rows) -> String {
    let header = rows.columns.iter().map(|name| OneLine(name).to_string()).collect();
    let cell = |value: &Value| match value {
        Value::Text(text) => OneLine(text).to_string(),
        other => Shown(other).to_string(),
    };
    let mut lines: Vec<Vec<String>> = vec![header];
    lines.extend(rows.rows.iter().map(|row| row.iter().map(cell).collect()));
    let widths: Vec<usize> = (0..rows.columns.len())
        .map(|column| lines.iter().map(|line| line[column].width().min(MAX_PADDED_WIDTH)).max().unwrap_or(0))
        .collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());

    let padded =
        |(cell, width): (&String, &usize)| format!("{cell}{}  ", " ".repeat(width.saturating_sub(cell.width())));
    let lines = lines.iter().map(|line| line.iter().zip(&widths).map(padded).collect::<String>().trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

/// CSV under a header. Text that a spreadsheet would run gets a `'` in front, and NULL is an empty cell.
pub fn csv(rows: &Rows) -> Result<String, csv::Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(rows.columns.iter().map(|name| spreadsheet_text(name)))?;
    for row in &rows.rows {
        writer.write_record(row.iter().map(|value| match value {
            Value::Null => String::new(),
            Value::Text(text) => spreadsheet_text(text),
            other => Shown(other).to_string(),
        }))?;
    }
    let bytes = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// An array with an object for each row. Text is exact, a blob is hexadecimal, and a repeated name gets a number.
pub fn json(rows: &Rows) -> Json {
    let mut keys: Vec<String> = Vec::new();
    for name in &rows.columns {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        keys.extend([name.clone()].into_iter().chain(numbered).find(|key| !keys.contains(key)));
    }
    let value = |value: &Value| match value {
        Value::Null => Json::Null,
        Value::Integer(integer) => Json::from(*integer),
        Value::Real(real) => Json::from(*real),
        Value::Text(text) => Json::from(text.as_str()),
        Value::Blob(bytes) => Json::from(hex::encode(bytes)),
    };
    rows.rows.iter().map(|row| keys.iter().cloned().zip(row.iter().map(value)).collect::<Map<_, _>>()).collect()
}

fn spreadsheet_text(text: &str) -> String {
    const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let is_formula = |part: &str| part.trim_start().trim_start_matches('"').starts_with(FORMULA_STARTS);
    let mut cell = String::new();
    // A spreadsheet that splits at semicolons does so inside any cell but the first, quoted or not.
    for part in text.split_inclusive(';') {
        let lines: Vec<String> = part.split('\n').map(|line| OneLine(line).to_string()).collect();
        cell.extend([if is_formula(part) { "'" } else { "" }, &lines.join("\n")]);
    }
    cell
}
