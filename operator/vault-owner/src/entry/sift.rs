//! Telling an export's records from its totals, opening balances, section titles and footnotes.

use std::collections::BTreeMap;

use super::convert::Converted;
use super::field::{Field, Reading};
use super::sheet::{Row, Sheet, comparable};
use super::{EntryError, dates};

/// Part of a line that sums others up, as [`comparable`] spells it.
const SUMMARIES: [&str; 9] = [
    "total",
    "beginningbalance",
    "openingbalance",
    "endingbalance",
    "closingbalance",
    "forward",
    "合計",
    "小計",
    "繰越",
];

/// Leaves only whole records in `sheet`, and returns the other lines for the owner to see.
///
/// A line with both a date and an amount is a record whatever it says, since a shop may be called Total.
pub(super) fn records(sheet: &mut Sheet, sources: &[(&Field, Vec<usize>)]) -> Result<Vec<(u64, String)>, EntryError> {
    let columns = |wanted: fn(&Field) -> bool| -> Vec<usize> {
        sources.iter().filter(|(field, _)| wanted(field)).flat_map(|(_, positions)| positions.clone()).collect()
    };
    let days = columns(|field| field.name == "day");
    let amounts = columns(|field| field.reading.is_amount());
    let results =
        columns(|field| field.reading == Reading::Real && field.name == "value" || field.name == "value_text");

    let is_no_record = |row: &mut Row| {
        if amounts.is_empty() {
            // A test that was not done has an empty cell, or a dash of the long kind.
            return !results.is_empty() && matches!(row.text(&results).as_str(), "" | "—" | "―");
        }
        let (no_day, no_amount) =
            (!days.is_empty() && !dates::is_date(&row.text(&days)), row.text(&amounts).is_empty());
        let sums_up = || row.cells.iter().any(|cell| SUMMARIES.iter().any(|word| comparable(cell).contains(word)));
        // Digits that are no date are a mistake to be reported, and not a label.
        let no_digits = || !row.text(&days).contains(char::is_numeric);
        no_day && no_amount || (no_amount || no_day && no_digits()) && sums_up()
    };
    let others = sheet.rows.extract_if(.., is_no_record).map(|row| (row.line, row.cells.join(" ").trim().to_owned()));
    let others = others.collect();
    sheet.check_widths()?;
    if sheet.rows.is_empty() { Err(EntryError::Empty) } else { Ok(others) }
}

/// A statement has a balance after every transaction. Keeps each day's last, whichever way the file runs.
pub(super) fn closing_balances(converted: &mut Converted) -> Result<(), EntryError> {
    let (accounts, days) = (&converted.columns["account_id"], &converted.columns["day"]);
    let mut rows_of = BTreeMap::<_, Vec<usize>>::new();
    accounts.iter().zip(days).enumerate().for_each(|(row, key)| rows_of.entry(key).or_default().push(row));
    let (rises, falls) = (days.is_sorted(), days.iter().rev().is_sorted());
    let closing = |rows: &Vec<usize>| match (&rows[..], rises, falls) {
        ([row], ..) | ([.., row], true, false) | ([row, ..], false, true) => Ok(*row),
        _ => Err(EntryError::WhichBalance(days[rows[0]].clone())),
    };
    let kept: Vec<usize> = rows_of.values().map(closing).collect::<Result<_, _>>()?;
    for literals in converted.columns.values_mut() {
        *literals = kept.iter().map(|&row| literals[row].clone()).collect();
    }
    Ok(())
}
