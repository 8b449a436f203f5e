//! Holding a gate to less than the owner's rules allow.

use std::path::Path;

use crate::Tool;

/// A further limit on a [`Gate`](crate::Gate), such as a council member's. It can only tighten.
///
/// Paths are relative to the workspace, and a folder stands for all that it holds. The gate asks about every name that
/// a file has, so links need no care here.
pub trait Restriction {
    /// Called at the start of every call, to read whatever the other methods depend on. An error refuses the call.
    fn refresh(&self) -> Result<(), String> {
        Ok(())
    }

    /// Whether `tool` may be used at all.
    fn allows(&self, _tool: Tool) -> bool {
        true
    }

    /// Whether the user may be asked about a write outside the workspace.
    fn allows_outside(&self) -> bool {
        true
    }

    /// Whether no tool or command may see or change this.
    fn hides(&self, _path: &Path, _is_folder: bool) -> bool {
        false
    }

    /// Whether no command may change or create this. File tools are judged by [`Self::review`].
    fn guards(&self, _path: &Path, _is_folder: bool) -> bool {
        false
    }

    /// Judges a change by a file tool, and gives the reason for a refusal. `None` is a file that does not exist.
    fn review(&self, _path: &Path, _old: Option<&str>, _new: Option<&str>, _local_only: bool) -> Result<(), String> {
        Ok(())
    }
}
