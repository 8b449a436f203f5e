//! Comparing paths by where they lead.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

/// Follows the links in as much of `path` as exists.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|existing| {
        let mut resolved = existing.canonicalize().ok()?;
        resolved.extend(path.strip_prefix(existing).ok()?);
        Some(resolved)
    });
    resolved.unwrap_or(path)
}

/// Looks a program up on a search path, passing over whatever a command could have planted in the workspace.
pub(super) fn find_program(name: &str, search_path: &OsStr, workspace: &Path) -> Option<PathBuf> {
    env::split_paths(search_path)
        .filter(|folder| folder.is_absolute() && !folder.starts_with(workspace))
        .filter_map(|folder| folder.join(name).canonicalize().ok())
        .find(|file| !file.starts_with(workspace) && file.is_file() && access(file, Access::EXEC_OK).is_ok())
}
