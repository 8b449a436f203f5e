//! What one agent may touch, and what holds it to that and to its manners.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use jiff::Timestamp;

use super::{BOARD, CURRENT_WORK, Manners, OWNERS_INBOX, TEAMS_INBOX};
use crate::layer::{is_absence, read_plain};
use crate::walls::last_name;
use crate::{MAX_TEXT_BYTES, Tool, decode};

/// The agent whose calls the gate is judging. The default is the ordinary operator.
#[derive(Clone, Debug, Default)]
pub struct Remit {
    /// Its name, if it is a member of the council.
    pub member: Option<String>,
    /// The tools that it does not have.
    pub withheld: Vec<Tool>,
    /// All that it may see or change.
    pub paths: Option<Paths>,
}

/// Globs, each anchored at the workspace and covering all beneath what it matches.
#[derive(Clone, Debug)]
pub struct Paths {
    globs: GlobSet,
    /// Each glob up to its first wildcard.
    stems: Vec<PathBuf>,
}

/// Holds an agent to less than the owner's rules allow. Paths are relative to the workspace. The gate asks about every
/// name that a file has, so links need no care here.
pub(crate) struct Teamwork {
    root: PathBuf,
    pub(crate) remit: RefCell<Remit>,
    /// Or why the list of current work cannot be read, which stops every change.
    manners: RefCell<Result<Manners, String>>,
}

impl Paths {
    /// `None` if a pattern is no glob, or could lead out of the workspace.
    pub fn new(patterns: &[String]) -> Option<Self> {
        let (mut globs, mut stems) = (GlobSetBuilder::new(), Vec::new());
        for pattern in patterns {
            let pattern = pattern.trim_start_matches("./").trim_end_matches("/**").trim_matches('/');
            if pattern.starts_with(['!', '~']) || pattern.contains('\\') || pattern.split('/').any(|part| part == "..")
            {
                return None;
            }
            for glob in [pattern, &format!("{pattern}/**")] {
                globs.add(GlobBuilder::new(glob).literal_separator(true).build().ok()?);
            }
            stems.push(pattern.split('/').take_while(|part| !part.contains(['*', '?', '[', '{'])).collect());
        }
        Some(Self { globs: globs.build().ok()?, stems })
    }

    /// A folder is covered too if it may lead to a match.
    fn cover(&self, path: &Path, is_folder: bool) -> bool {
        self.globs.is_match(path)
            || is_folder && self.stems.iter().any(|stem| stem.starts_with(path) || path.starts_with(stem))
    }
}

impl Teamwork {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.into(), remit: RefCell::default(), manners: Ok(Manners::default()).into() }
    }

    /// Reads who holds what, at the start of every call.
    pub(crate) fn refresh(&self) {
        let text = match read_plain(&self.root.join(CURRENT_WORK), MAX_TEXT_BYTES) {
            Ok(bytes) => decode(&bytes, CURRENT_WORK.as_ref(), None).map_err(|error| error.to_string()),
            Err(error) if is_absence(&error) => Ok(String::new()),
            Err(error) => Err(format!("{CURRENT_WORK}: {error}")),
        };
        *self.manners.borrow_mut() =
            text.map(|text| Manners::new(&text, self.remit.borrow().member.as_deref(), Timestamp::now()));
    }

    pub(crate) fn allows(&self, tool: Tool) -> bool {
        !self.remit.borrow().withheld.contains(&tool)
    }

    /// Whether the user may be asked about a write outside the workspace.
    pub(crate) fn allows_outside(&self) -> bool {
        self.remit.borrow().member.is_none()
    }

    /// Whether no tool or command may see or change this.
    pub(crate) fn hides(&self, path: &Path, is_folder: bool) -> bool {
        let (remit, is) = (self.remit.borrow(), |name| last_name(path).eq_ignore_ascii_case(name));
        // A member is handed its own entries and its own task, and does not look at those of others.
        is(OWNERS_INBOX)
            || remit.member.is_some() && (is(BOARD) || is(TEAMS_INBOX))
            || remit.paths.as_ref().is_some_and(|paths| !paths.cover(path, is_folder))
    }

    /// Whether no command may change or create this. File tools are judged by [`Self::review`].
    pub(crate) fn guards(&self, path: &Path) -> bool {
        self.manners.borrow().as_ref().map_or(true, |manners| manners.guards(path))
    }

    /// Judges a change by a file tool, and gives the reason for a refusal. `None` is a file that does not exist.
    pub(crate) fn review(
        &self,
        path: &Path,
        old: Option<&str>,
        new: Option<&str>,
        local_only: bool,
    ) -> Result<(), String> {
        let manners = self.manners.borrow();
        let checked = manners.as_ref()?.check(path, old.unwrap_or_default(), new.unwrap_or_default(), local_only);
        checked.map_err(|breach| breach.to_string())
    }
}
