//! The calls that an operator can make, independent of any model's syntax.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One call. Its JSON form is `{"tool": "read", "arguments": {"path": "…"}}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum Call {
    /// List the folder at `path`.
    List { path: String },
    /// Read the file at `path`, or an artifact when `path` is a handle.
    Read { path: String },
    /// Find `pattern` in the files under `path`, or in the whole workspace.
    Search {
        pattern: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        path: Option<String>,
    },
    /// Run a shell command in the sandbox.
    Run { command: String },
    /// Create or replace the file at `path`.
    Write {
        path: String,
        #[serde(flatten)]
        source: Source,
    },
    /// Replace the one occurrence of `old` in the file at `path` with `new`.
    Edit { path: String, old: String, new: String },
    /// Apply the patch in an analyst's answer.
    Apply { from: Handle },
    /// Put `question` to the analyst. Each item of `attach` is a path or a handle.
    Analyst {
        question: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attach: Vec<String>,
    },
    /// Queue SQL for the owner to apply to the vault.
    Stage {
        #[serde(flatten)]
        source: Source,
    },
    /// End the turn, saying `text` to the user.
    Answer { text: String },
    /// Give the user's request, word for word, to this member of the council.
    Delegate { member: String },
    /// No member fits the request, or the user asks for a new one: have one drafted.
    Hire {},
    /// Tell the user what came of the request or, as a first call, what waits on them.
    Report {},
}

impl Call {
    /// The tool that this call uses.
    pub fn tool(&self) -> Tool {
        match self {
            Self::List { .. } => Tool::List,
            Self::Read { .. } => Tool::Read,
            Self::Search { .. } => Tool::Search,
            Self::Run { .. } => Tool::Run,
            Self::Write { .. } => Tool::Write,
            Self::Edit { .. } => Tool::Edit,
            Self::Apply { .. } => Tool::Apply,
            Self::Analyst { .. } => Tool::Analyst,
            Self::Stage { .. } => Tool::Stage,
            Self::Answer { .. } => Tool::Answer,
            Self::Delegate { .. } => Tool::Delegate,
            Self::Hire {} => Tool::Hire,
            Self::Report {} => Tool::Report,
        }
    }
}

/// Where the text of a `write` or a `stage` comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The operator wrote it.
    Content(String),
    /// An artifact holds it.
    From(Handle),
}

/// A tool, without arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "documented on `Call`")]
pub enum Tool {
    List,
    Read,
    Search,
    Run,
    Write,
    Edit,
    Apply,
    Analyst,
    Stage,
    Answer,
    Delegate,
    Hire,
    Report,
}

impl Tool {
    /// All that the council's orchestrator has. No other turn has any of them.
    pub const ORCHESTRATOR: [Self; 3] = [Self::Delegate, Self::Hire, Self::Report];

    /// Every tool of any other turn.
    pub const ALL: [Self; 10] = [
        Self::List,
        Self::Read,
        Self::Search,
        Self::Run,
        Self::Write,
        Self::Edit,
        Self::Apply,
        Self::Analyst,
        Self::Stage,
        Self::Answer,
    ];

    /// The name that models and users know it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Read => "read",
            Self::Search => "search",
            Self::Run => "run",
            Self::Write => "write",
            Self::Edit => "edit",
            Self::Apply => "apply",
            Self::Analyst => "analyst",
            Self::Stage => "stage",
            Self::Answer => "answer",
            Self::Delegate => "delegate",
            Self::Hire => "hire",
            Self::Report => "report",
        }
    }
}

/// The short name of an artifact within its conversation, written `@3`. The first is `@1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Handle(pub u32);

/// Text that is not `@` followed by a number.
#[derive(Debug, thiserror::Error)]
#[error("a handle is @ and a number, such as @3")]
pub struct InvalidHandle;

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}

impl FromStr for Handle {
    type Err = InvalidHandle;

    fn from_str(text: &str) -> Result<Self, InvalidHandle> {
        text.strip_prefix('@').and_then(|number| number.parse().ok()).map(Self).ok_or(InvalidHandle)
    }
}

impl TryFrom<String> for Handle {
    type Error = InvalidHandle;

    fn try_from(text: String) -> Result<Self, InvalidHandle> {
        text.parse()
    }
}

impl From<Handle> for String {
    fn from(handle: Handle) -> Self {
        handle.to_string()
    }
}
