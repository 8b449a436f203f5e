//! An export, turned into a staged file like any other.

use std::collections::HashMap;

use jiff::civil::Date;
use snowclaw_vault::schema::identifier;
use snowclaw_vault::{Kind, Script};

use super::convert::{Converted, Converter, Input};
use super::field::{Field, Form, Reading};
use super::sheet::Sheet;
use super::{EntryError, Mapping, sift, without_sql};
use crate::{Plan, Vault, VaultError};

/// Columns that the owner edits afterwards. They play no part in telling whether a row is held already.
const REMARKS: [&str; 2] = ["category", "notes"];

/// An export that has been read and proved on the real data, but not applied.
#[derive(Debug)]
pub struct Import {
    /// The file to stage.
    pub script: Script,
    /// How the export was read.
    pub mapping: Mapping,
    /// Its rows.
    pub rows: usize,
    /// Those that the vault does not hold yet.
    pub new_rows: usize,
    /// The headings of the columns that fill no field.
    pub unused: Vec<String>,
    /// The number and the text of each line below the headings that is no record, such as a total.
    pub passed_over: Vec<(u64, String)>,
    /// Whether most amounts are money in, as when a card's statement is read like a bank's.
    pub looks_like_charges: bool,
}

impl Vault {
    /// Reads `csv` into a file that adds its rows to `table`, and remembers how. No record is written.
    pub fn import(&mut self, table: &str, csv: &str, stated: Mapping, today: Date) -> Result<Import, VaultError> {
        let form = Form::load(&self.connection, table)?;
        let remembered = Mapping::recall(&self.connection, &form)?;
        let mut sheet = Sheet::read(csv, &stated.known_headings(&form, &remembered))?;
        if form.field("day").is_ok() && form.field("value").is_ok() && !stated.columns.contains_key("value") {
            sheet.unpivot()?;
        }
        let mapping = stated.complete(&form, &sheet, &remembered)?;

        let mut sources = Vec::new();
        for (name, heading) in &mapping.columns {
            sources.push((form.field(name)?, sheet.columns(heading)?));
        }
        let fixed: Vec<_> = mapping
            .fixed
            .iter()
            .map(|(name, text)| Ok((form.field(name)?, text)))
            .collect::<Result<_, EntryError>>()?;
        let given: Vec<_> =
            sources.iter().map(|(field, _)| *field).chain(fixed.iter().map(|(field, _)| *field)).collect();
        if let Some(field) = lacking(&form, &given) {
            let (table, field) = (form.table.name.clone(), field.name.clone());
            return Err(EntryError::NotMapped { table, field, headings: sheet.described() }.into());
        }
        let passed_over = sift::records(&mut sheet, &sources)?;

        let mut inputs = Vec::new();
        for (field, positions) in &sources {
            let texts = sheet.rows.iter().map(|row| row.text(positions)).collect();
            inputs.push(Input { field: (*field).clone(), texts, is_typed: false });
        }
        inputs.extend(fixed.iter().map(|(field, text)| Input::typed(field, text, sheet.rows.len(), today)));

        let lines: Vec<u64> = sheet.rows.iter().map(|row| row.line).collect();
        let (dates, decimal) = (mapping.dates, mapping.decimal);
        let mut converted =
            Converter { connection: &self.connection, form: &form, lines: &lines, dates, decimal }.convert(inputs)?;
        if form.table.name == "balances" {
            sift::closing_balances(&mut converted)?;
        }
        let rows = converted.columns.values().next().map_or(0, Vec::len);
        let script = Script::written_on(&statement(&form, &converted, rows), today)?;
        let new_rows = match self.plan(&script, Kind::Change, "").map_err(without_sql)? {
            Plan::Ready(uncommitted) => uncommitted.changes().rows.len(),
            Plan::Applied(_) | Plan::Nothing => 0,
        };
        mapping.remember(&self.connection, &form, &sheet)?;

        let is_used = |position: &usize| sources.iter().any(|(_, positions)| positions.contains(position));
        let unused = (0..).zip(&sheet.headings.cells).filter(|(position, _)| !is_used(position));
        let unused = unused.map(|(_, heading)| heading.clone()).collect();
        let money_in = converted.columns.get("amount_minor").into_iter().flatten().filter(|it| !it.starts_with('-'));
        let looks_like_charges = form.table.name == "transactions"
            && mapping.columns.contains_key("amount")
            && !mapping.columns.contains_key("direction")
            && money_in.count() * 2 > rows;
        Ok(Import { script, mapping, rows, new_rows, unused, passed_over, looks_like_charges })
    }
}

/// A field that an export cannot be read without.
fn lacking<'a>(form: &'a Form, given: &[&Field]) -> Option<&'a Field> {
    let has = |reading| given.iter().any(|field| field.reading == reading);
    match (has(Reading::Debit), has(Reading::Credit)) {
        _ if given.is_empty() => form.missing(given).first().copied().or(form.fields.first()),
        // The other column's rows would come in as zero.
        (true, false) => form.field("credit").ok(),
        (false, true) => form.field("debit").ok(),
        _ => form.missing(given).first().copied(),
    }
}

/// Numbers the rows that are alike, and inserts the nth of them only if the vault holds fewer than n.
///
/// So two equal purchases on one day both arrive, while the same export again, or one that overlaps it, adds nothing twice.
fn statement(form: &Form, converted: &Converted, rows: usize) -> String {
    let mut identity: Vec<_> = converted.columns.iter().filter(|(name, _)| !REMARKS.contains(&name.as_str())).collect();
    if identity.is_empty() {
        identity.extend(&converted.columns);
    }
    let mut seen = HashMap::<Vec<&str>, usize>::new();
    let values = (0..rows).map(|row| {
        let literals: Vec<&str> = converted.columns.values().map(|literals| literals[row].as_str()).collect();
        let literals = literals.join(", ");
        let alike = identity.iter().map(|(_, literals)| literals[row].as_str()).collect();
        let nth = seen.entry(alike).and_modify(|count| *count += 1).or_insert(1);
        format!("  ({literals}, {nth})")
    });
    let values = values.collect::<Vec<_>>().join(",\n");

    let guards =
        converted.assumptions.iter().map(String::as_str).chain(converted.assumptions.is_empty().then_some("TRUE"));
    let guards: String =
        guards.map(|it| format!("SELECT require({it}, 'what the export names is as it was');\n")).collect();
    let table = identifier(&form.table.name);
    let columns: Vec<String> = converted.columns.keys().map(|column| identifier(column)).collect();
    let same: Vec<String> =
        identity.iter().map(|(name, _)| format!("held.{0} IS export.{0}", identifier(name))).collect();
    let (columns, same) = (columns.join(", "), same.join(" AND "));
    // An earlier export may have been made before the day was over.
    let correction = match form.table.name.as_str() {
        "balances" => "\nON CONFLICT (account_id, day) DO UPDATE SET amount_minor = excluded.amount_minor",
        _ => "",
    };
    format!(
        "{guards}WITH _export ({columns}, _nth) AS (VALUES\n{values}\n)\n\
         INSERT INTO {table} ({columns})\n\
         SELECT {columns} FROM _export AS export\n\
         WHERE _nth > (SELECT count(*) FROM {table} AS held WHERE {same}){correction};\n"
    )
}
