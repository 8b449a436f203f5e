//! Daily entry without SQL: one typed record, or a bank's or a laboratory's export.

mod convert;
mod dates;
mod field;
mod headings;
mod import;
mod mapping;
mod money;
mod numbers;
mod sheet;
mod sift;
mod typed;

use std::fmt::{self, Display};

pub use dates::DateOrder;
pub(crate) use field::{Form, Reading, label_of};
pub use import::Import;
pub use mapping::Mapping;
pub use numbers::DecimalMark;
use snowclaw_vault::change::OneLine;

use crate::VaultError;

/// A record or an export could not be read. Nothing was written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is its variant's documentation")]
pub enum EntryError {
    #[error("there is no table {}; there are {}", OneLine(.name), OneLine(.known))]
    NoSuchTable { name: String, known: String },
    #[error("{table} has no field {}; it has {}", OneLine(.name), OneLine(.known))]
    NoSuchField { table: String, name: String, known: String },
    #[error("{table} holds this already, as record {id}; to change it: snowclaw vault set {table} {id} FIELD=VALUE")]
    Held { table: String, id: i64 },
    #[error("{0}")]
    Unfit(String),
    #[error("the field {0} is given twice")]
    Twice(String),
    #[error("{table} needs {field}; add {field}=VALUE")]
    NotGiven { table: String, field: String },
    #[error(
        "{table} needs {field}: name its column with --map {field}=HEADING, or give it with --set {field}=VALUE. \
         {}",
        OneLine(.headings)
    )]
    NotMapped { table: String, field: String, headings: String },
    #[error("no one column is headed {}. {}", OneLine(.heading), OneLine(.headings))]
    NoSuchHeading { heading: String, headings: String },
    #[error("no one record of {table} has the name or id {}; find its id with `snowclaw vault search`", OneLine(.name))]
    NoSuchRecord { table: String, name: String },
    #[error("exports with these headings have been imported with {}; choose with --set", OneLine(.0))]
    WhichRemembered(String),
    #[error("{0} has several balances, and the file's dates do not show which is the last; use `vault add balance`")]
    WhichBalance(String),
    #[error("the file has no rows under a line of headings")]
    Empty,
    #[error(
        "line {0} has another number of cells than there are headings; a value that holds the separator needs quotes"
    )]
    Ragged(u64),
    #[error("line {0} opens a quotation mark that is never closed")]
    OpenQuote(u64),
    #[error("{}{field} {}{fault}", Line(*.line), Quoted(.text))]
    Cell { line: Option<u64>, field: String, text: String, fault: Fault },
}

/// The owner wrote no SQL, so a broken rule is told without its line of it.
fn without_sql(error: VaultError) -> VaultError {
    match error {
        VaultError::Failed(failure) => EntryError::Unfit(failure.problem().to_string()).into(),
        error => error,
    }
}

/// What is wrong with one value.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is its variant's documentation")]
pub enum Fault {
    #[error("is empty")]
    Empty,
    #[error("is not a date, or not in the order of the others; write it as YYYY-MM-DD")]
    NotADate,
    #[error("could be {0} or {1}; write it as YYYY-MM-DD, or import with --dates ymd, dmy or mdy")]
    TwoDates(String, String),
    #[error("is not a number with {0} as its decimal mark")]
    NotANumber(DecimalMark),
    #[error("could be {0} or {1}; import with --decimal point or --decimal comma")]
    TwoNumbers(String, String),
    #[error("is not a whole number")]
    NotWhole,
    #[error("is not an amount of {0}, the account's currency, with {1} as its decimal mark")]
    NotAnAmount(String, DecimalMark),
    #[error("has more decimals than {0}, or is too large")]
    TooFine(String),
    #[error("is not the account's currency, {0}")]
    OtherCurrency(String),
    #[error(
        "is no known currency; use a code such as USD, or add it with `snowclaw vault add currency CODE decimals=2`"
    )]
    NoSuchCurrency,
    #[error("says neither debit nor credit")]
    NotADirection,
    #[error("is not a range such as 70-99, <5 or >40; to leave ranges out, import with --map range=")]
    NotARange,
    #[error("names no one record of {0}; add it first with `snowclaw vault add {0}`")]
    NoSuchRecord(String),
}

struct Line(Option<u64>);

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |line| write!(f, "line {line}: "))
    }
}

struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { Ok(()) } else { write!(f, "\"{}\" ", OneLine(self.0)) }
    }
}

/// Keeps the conventions under which every readable text can be read, and takes one if they all agree.
///
/// Otherwise returns the index of a text that they read differently, with two of its readings. A text that none of the
/// remaining conventions can read is passed over here, and is reported when it is converted.
fn settle<C: Copy, T: PartialEq>(
    texts: &[&str],
    mut conventions: Vec<C>,
    read: impl Fn(&str, C) -> Option<T>,
) -> Result<C, (usize, T, T)> {
    for text in texts {
        if conventions.len() > 1 && conventions.iter().any(|&convention| read(text, convention).is_some()) {
            conventions.retain(|&convention| read(text, convention).is_some());
        }
    }
    for &other in &conventions[1..] {
        for (index, text) in texts.iter().enumerate() {
            if let (Some(one), Some(other)) = (read(text, conventions[0]), read(text, other))
                && one != other
            {
                return Err((index, one, other));
            }
        }
    }
    Ok(conventions[0])
}
