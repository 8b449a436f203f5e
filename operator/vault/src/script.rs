//! The text of a staged file.

use jiff::ZonedDateTime;
use jiff::civil::Date;
use sha2::{Digest, Sha256};

use crate::proof::{Failure, Limit, Problem};

/// SQL as it is proved, shown and applied: no byte order mark, and `\n` for every line ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    /// Ends in the file's only NUL. Without one, SQLite copies the rest of the file for every statement.
    terminated: String,
    day: Date,
}

impl Script {
    /// The longest file.
    pub const MAX_BYTES: usize = 16 << 20;

    /// A file written today.
    pub fn new(text: &str) -> Result<Self, Failure> {
        Self::written_on(text, ZonedDateTime::now().date())
    }

    /// A file whose `today()` is `day`, however long it waits in the queue.
    pub fn written_on(text: &str, day: Date) -> Result<Self, Failure> {
        if text.len() > Self::MAX_BYTES {
            return Err(Problem::Limit(Limit::FileSize).into());
        }
        if text.contains('\0') {
            return Err(Problem::NotText.into());
        }
        let mut terminated = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        terminated.push('\0');
        Ok(Self { terminated, day })
    }

    /// The SQL.
    pub fn text(&self) -> &str {
        self.terminated.trim_end_matches('\0')
    }

    /// What `today()` returns in this file.
    pub fn day(&self) -> Date {
        self.day
    }

    /// SHA-256 of the text, in hexadecimal.
    pub fn digest(&self) -> String {
        hex::encode(Sha256::digest(self.text()))
    }

    pub(crate) fn terminated(&self) -> &str {
        &self.terminated
    }

    /// The number and the text of the line that holds the byte at `offset`.
    pub(crate) fn line_at(&self, offset: usize) -> (usize, &str) {
        let index = self.text().bytes().take(offset).filter(|&byte| byte == b'\n').count();
        (index + 1, self.text().lines().nth(index).unwrap_or_default())
    }

    /// Where the first word at or after `offset` starts. This only places messages; SQLite alone reads the SQL.
    pub(crate) fn skip_comments(&self, offset: usize) -> usize {
        let mut rest = self.text().get(offset..).unwrap_or_default();
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == ';');
            let (comment, end) = match (rest.strip_prefix("--"), rest.strip_prefix("/*")) {
                (Some(comment), _) => (comment, "\n"),
                (_, Some(comment)) => (comment, "*/"),
                _ => return self.text().len() - rest.len(),
            };
            rest = comment.split_once(end).map_or("", |(_, after)| after);
        }
    }
}

/// What a file may do. Each kind but the first needs the owner's explicit choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Inserts and updates rows.
    Change,
    /// Also deletes rows.
    Deletion,
    /// Also adds tables, columns, indexes, views and triggers, but destroys no data.
    Schema,
    /// One statement that only reads.
    Query,
}

impl Kind {
    /// The word that stands for this kind in the queue and in the history.
    pub fn name(self) -> &'static str {
        match self {
            Self::Change => "change",
            Self::Deletion => "deletion",
            Self::Schema => "schema",
            Self::Query => "query",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        [Self::Change, Self::Deletion, Self::Schema, Self::Query].into_iter().find(|kind| kind.name() == name)
    }
}
