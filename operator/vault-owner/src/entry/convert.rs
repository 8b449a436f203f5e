//! From columns of text to columns of SQL literals, refusing any value that could be read two ways.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;
use rusqlite::Connection;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use snowclaw_vault::schema::{Column, identifier, string};

use super::field::{Field, Form, Reading};
use super::{DateOrder, DecimalMark, EntryError, Fault, dates, headings, numbers, settle};
use crate::VaultError;

/// One field's text for every row.
pub(super) struct Input {
    pub(super) field: Field,
    pub(super) texts: Vec<String>,
    /// Typed on the command line, where the decimal mark is a point, and not read from the file.
    pub(super) is_typed: bool,
}

impl Input {
    /// The same typed text for each of `rows`.
    pub(super) fn typed(field: &Field, text: &str, rows: usize, today: Date) -> Self {
        let named = (field.reading == Reading::Day).then(|| dates::named(text, today, field.name == "day")).flatten();
        let text = named.map_or_else(|| text.trim().to_owned(), |day| day.to_string());
        Self { field: field.clone(), texts: vec![text; rows], is_typed: true }
    }
}

/// Rows ready to be written into a statement.
pub(super) struct Converted {
    /// For each column, its literal in every row.
    pub(super) columns: BTreeMap<String, Vec<String>>,
    /// SQL conditions on other records, which were true when the values were worked out.
    pub(super) assumptions: BTreeSet<String>,
}

pub(super) struct Converter<'a> {
    pub(super) connection: &'a Connection,
    pub(super) form: &'a Form,
    /// Each row's line in the file, if there is one.
    pub(super) lines: &'a [u64],
    pub(super) dates: Option<DateOrder>,
    pub(super) decimal: Option<DecimalMark>,
}

/// A value for each row, as SQL. `None` where the text was empty.
type Literals = Vec<Option<String>>;

#[derive(Clone)]
struct Currency {
    code: String,
    decimals: u32,
}

impl Converter<'_> {
    pub(super) fn convert(&self, inputs: Vec<Input>) -> Result<Converted, VaultError> {
        let (mut money, mut others): (Vec<_>, Vec<_>) = self
            .split_ranges(inputs)?
            .into_iter()
            .partition(|input| input.field.reading.is_amount() || input.field.reading.is_about_amount());
        let (mut columns, mut assumptions) = (BTreeMap::new(), BTreeSet::new());
        let mut put = |column: &str, literals: Literals| match columns.insert(column.to_owned(), literals) {
            Some(_) => Err(EntryError::Twice(column.into())),
            None => Ok(()),
        };

        // What an amount means depends on its account, so references come first.
        let mut currencies = Vec::new();
        for input in others.extract_if(.., |input| input.field.column == "account_id") {
            let ids = self.read(&input, DecimalMark::Point, &mut assumptions)?;
            if !money.is_empty() {
                currencies = self.currencies(&input, &ids, &mut assumptions)?;
            }
            put(&input.field.column, ids)?;
        }
        for input in money.extract_if(.., |input| input.field.reading == Reading::Currency) {
            self.each(&input, |row, text| match text.eq_ignore_ascii_case(&currencies[row].code) {
                true => Ok(()),
                false => Err(Fault::OtherCurrency(currencies[row].code.clone())),
            })?;
        }
        let mut goes_out = Vec::new();
        for input in money.extract_if(.., |input| input.field.reading == Reading::Direction) {
            let directions = self.each(&input, |_, text| headings::goes_out(text).ok_or(Fault::NotADirection))?;
            let known =
                |(row, direction): (_, Option<bool>)| direction.ok_or_else(|| self.fault(&input, row, Fault::Empty));
            goes_out = directions.into_iter().enumerate().map(known).collect::<Result<_, _>>()?;
        }
        for input in others.iter_mut().filter(|input| self.words_column(input).is_some()) {
            input.texts.iter_mut().for_each(|text| *text = numbers::without_flag(text).to_owned());
        }
        for (text, currency) in money.iter_mut().flat_map(|input| input.texts.iter_mut().zip(&currencies)) {
            *text = numbers::without_currency(text, &currency.code).trim().to_owned();
        }

        let mark = self.decimal_mark(money.iter().chain(&others), &currencies)?;
        if !money.is_empty() {
            put("amount_minor", self.amounts(&money, mark, &currencies, &goes_out)?)?;
        }
        for input in &mut others {
            if let Some((column, words)) = self.take_words(input) {
                put(&column, words)?;
            }
            put(&input.field.column, self.read(input, mark, &mut assumptions)?)?;
        }
        let columns = columns.into_iter().map(|(name, literals)| Ok((name.clone(), self.complete(&name, literals)?)));
        Ok(Converted { columns: columns.collect::<Result<_, EntryError>>()?, assumptions })
    }

    fn split_ranges(&self, inputs: Vec<Input>) -> Result<Vec<Input>, EntryError> {
        let (ranges, mut inputs): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|input| input.field.reading == Reading::Range);
        for range in ranges {
            let ends = self.each(&range, |_, text| numbers::split_range(text).ok_or(Fault::NotARange))?;
            for (end, name) in ["range_low", "range_high"].into_iter().enumerate() {
                let texts = ends.iter().map(|ends| ends.as_ref().map(|ends| ends[end].clone()).unwrap_or_default());
                inputs.push(Input {
                    field: self.form.field(name)?.clone(),
                    texts: texts.collect(),
                    is_typed: range.is_typed,
                });
            }
        }
        Ok(inputs)
    }

    /// The `…_text` column that stands beside a column of numbers, for results that are none.
    fn words_column(&self, input: &Input) -> Option<&Column> {
        self.form.table.column(&format!("{}_text", input.field.column))
    }

    /// Moves results such as `<0.1` out of a column of numbers.
    fn take_words(&self, input: &mut Input) -> Option<(String, Literals)> {
        let column = self.words_column(input)?;
        let words: Literals = (input.texts.iter_mut())
            .map(|text| (!numbers::is_number(text) && !text.is_empty()).then(|| string(&std::mem::take(text))))
            .collect();
        words.iter().any(Option::is_some).then(|| (column.name.clone(), words))
    }

    fn read(
        &self,
        input: &Input,
        mark: DecimalMark,
        assumptions: &mut BTreeSet<String>,
    ) -> Result<Literals, VaultError> {
        let mark = if input.is_typed { DecimalMark::Point } else { mark };
        let number =
            |text: &str| numbers::parse(text, mark).map(|number| number.normalize()).ok_or(Fault::NotANumber(mark));
        Ok(match &input.field.reading {
            Reading::Day => {
                let orders = self.dates.map_or(DateOrder::ALL.into(), |order| vec![order]);
                let texts: Vec<&str> = input.texts.iter().map(String::as_str).collect();
                let order = settle(&texts, orders, dates::parse).map_err(|(row, one, other)| {
                    self.fault(input, row, Fault::TwoDates(one.to_string(), other.to_string()))
                })?;
                self.each(input, |_, text| {
                    dates::parse(text, order).map(|day| format!("'{day}'")).ok_or(Fault::NotADate)
                })?
            }
            Reading::Integer => self.each(input, |_, text| {
                Ok(Some(number(text)?).filter(Decimal::is_integer).ok_or(Fault::NotWhole)?.to_string())
            })?,
            Reading::Real => self.each(input, |_, text| Ok(number(text)?.to_string()))?,
            Reading::DecimalText => self.each(input, |_, text| Ok(format!("'{}'", number(text)?)))?,
            Reading::CurrencyCode => {
                let mut codes = self.connection.prepare("SELECT code FROM currencies")?;
                let codes: Vec<String> = codes.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
                self.each(input, |_, text| {
                    codes
                        .iter()
                        .find(|code| code.eq_ignore_ascii_case(text))
                        .map(|code| string(code))
                        .ok_or(Fault::NoSuchCurrency)
                })?
            }
            Reading::Reference { table, column } => {
                let (from, label) = (identifier(table), identifier(column));
                let mut ids = HashMap::new();
                let mut lookup = self
                    .connection
                    .prepare(&format!("SELECT id, {label} FROM {from} WHERE {label} = ?1 COLLATE NOCASE"))?;
                for text in input.texts.iter().map(String::as_str).collect::<BTreeSet<_>>() {
                    let mut records: Vec<(i64, String)> =
                        lookup.query_map([text], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?;
                    if records.len() > 1 {
                        records.retain(|(_, name)| name == text);
                    }
                    if let [(id, name)] = records.as_slice() {
                        assumptions.insert(format!(
                            "EXISTS (SELECT 1 FROM {from} WHERE id = {id} AND {label} = {})",
                            string(name)
                        ));
                        ids.insert(text, id.to_string());
                    }
                }
                self.each(input, |_, text| ids.get(text).cloned().ok_or_else(|| Fault::NoSuchRecord(table.clone())))?
            }
            _ => self.each(input, |_, text| Ok(string(text)))?,
        })
    }

    fn currencies(
        &self,
        accounts: &Input,
        ids: &Literals,
        assumptions: &mut BTreeSet<String>,
    ) -> Result<Vec<Currency>, VaultError> {
        let mut known = HashMap::new();
        let mut statement =
            self.connection.prepare("SELECT id, code, decimals FROM accounts JOIN currencies ON code = currency")?;
        for account in statement.query_map([], |row| Ok((row.get::<_, i64>(0)?, row.get(1)?, row.get(2)?)))? {
            let (id, code, decimals) = account?;
            known.insert(id.to_string(), Currency { code, decimals });
        }
        let mut currencies = Vec::new();
        for (row, id) in ids.iter().enumerate() {
            let id = id.as_ref().ok_or_else(|| self.fault(accounts, row, Fault::Empty))?;
            let currency =
                known.get(id).ok_or_else(|| self.fault(accounts, row, Fault::NoSuchRecord("accounts".into())))?;
            assumptions.insert(format!("(SELECT currency FROM accounts WHERE id = {id}) = {}", string(&currency.code)));
            currencies.push(currency.clone());
        }
        Ok(currencies)
    }

    /// One mark for the whole file, so that any number in it can settle the rest.
    fn decimal_mark<'a>(
        &self,
        inputs: impl Iterator<Item = &'a Input>,
        currencies: &[Currency],
    ) -> Result<DecimalMark, EntryError> {
        let numeric = inputs.filter(|input| {
            !input.is_typed
                && !matches!(
                    input.field.reading,
                    Reading::Text | Reading::Day | Reading::CurrencyCode | Reading::Reference { .. }
                )
        });
        let cells: Vec<(&Input, usize)> =
            numeric.flat_map(|input| (0..input.texts.len()).map(move |row| (input, row))).collect();
        let texts: Vec<&str> = cells.iter().map(|&(input, row)| input.texts[row].as_str()).collect();
        let marks = self.decimal.map_or(DecimalMark::ALL.into(), |mark| vec![mark]);
        settle(&texts, marks, numbers::parse).or_else(|(index, point, comma)| {
            let (input, row) = cells[index];
            // There are no fractions of a yen, so 1,234 yen has one reading.
            let is_whole =
                input.field.column == "amount_minor" && currencies.get(row).is_some_and(|it| it.decimals == 0);
            if is_whole && !texts[index].contains('.') {
                return Ok(DecimalMark::Point);
            }
            Err(self.fault(input, row, Fault::TwoNumbers(point.to_string(), comma.to_string())))
        })
    }

    fn amounts(
        &self,
        inputs: &[Input],
        mark: DecimalMark,
        currencies: &[Currency],
        goes_out: &[bool],
    ) -> Result<Literals, EntryError> {
        if inputs.len() > 1
            && inputs.iter().any(|input| matches!(input.field.reading, Reading::Amount | Reading::Charge))
        {
            return Err(EntryError::Twice("amount".into()));
        }
        let mut sums: Vec<Option<i128>> = vec![None; currencies.len()];
        for input in inputs {
            let mark = if input.is_typed { DecimalMark::Point } else { mark };
            let amounts = self.each(input, |row, text| {
                let Currency { code, decimals } = &currencies[row];
                let amount = numbers::parse(text, mark).ok_or_else(|| Fault::NotAnAmount(code.clone(), mark))?;
                let minor = amount.checked_mul(10_i64.pow(*decimals).into()).filter(Decimal::is_integer);
                minor.and_then(|minor| minor.to_i64()).ok_or_else(|| Fault::TooFine(code.clone()))
            })?;
            // Some banks put a minus sign on every debit, and some on every credit. Among others, one is a reversal.
            let has_positive = amounts.iter().flatten().any(|&amount| amount > 0);
            for (row, amount) in amounts.into_iter().enumerate() {
                let Some(amount) = amount.map(i128::from) else { continue };
                *sums[row].get_or_insert(0) += match (&input.field.reading, has_positive) {
                    _ if goes_out.get(row) == Some(&true) => -amount.abs(),
                    (Reading::Charge, _) | (Reading::Debit, true) | (Reading::Credit, false) => -amount,
                    _ => amount,
                };
            }
        }
        Ok(sums.into_iter().map(|sum| sum.map(|sum| sum.to_string())).collect())
    }

    /// Gives empty cells the column's default, or NULL where that is allowed.
    fn complete(&self, name: &str, literals: Literals) -> Result<Vec<String>, EntryError> {
        let column = self.form.table.column(name);
        let blank =
            column.and_then(|column| column.default.clone().or_else(|| (!column.not_null).then(|| "NULL".into())));
        let field = self.form.fields.iter().find(|field| field.column == name).map_or(name, |field| &field.name);
        let empty = |row| {
            let line = self.lines.get(row).copied();
            EntryError::Cell { line, field: field.into(), text: String::new(), fault: Fault::Empty }
        };
        literals
            .into_iter()
            .enumerate()
            .map(|(row, literal)| literal.or_else(|| blank.clone()).ok_or_else(|| empty(row)))
            .collect()
    }

    /// Reads every cell that is not empty.
    fn each<T>(
        &self,
        input: &Input,
        read: impl Fn(usize, &str) -> Result<T, Fault>,
    ) -> Result<Vec<Option<T>>, EntryError> {
        let cell = |(row, text): (usize, &String)| {
            (!text.is_empty()).then(|| read(row, text).map_err(|fault| self.fault(input, row, fault))).transpose()
        };
        input.texts.iter().enumerate().map(cell).collect()
    }

    fn fault(&self, input: &Input, row: usize, fault: Fault) -> EntryError {
        let line = self.lines.get(row).copied().filter(|_| !input.is_typed);
        EntryError::Cell { line, field: input.field.name.clone(), text: input.texts[row].clone(), fault }
    }
}
