//! A write outside the workspace, which the operator cannot make itself.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};

use super::Host;
use crate::process::{Closed, Policy};
use crate::walls::WALLS;
use crate::workspace::resolve;

pub(super) fn write(policy: &Policy, host: &impl Host, named: &Path, bytes: &[u8]) -> Result<(), Closed> {
    let named = policy.workspace.join(named);
    let path = resolve(&named);
    let failed = |error: io::Error| Closed::Failed(format!("cannot write {}: {error}", path.display()));
    if path.components().any(|part| part == Component::ParentDir) {
        return Err(failed(io::ErrorKind::NotFound.into()));
    }
    if is_wall(policy, &named) || is_wall(policy, &path) {
        return Err(Closed::Wall(path.display().to_string()));
    }
    if fs::symlink_metadata(&path).is_ok_and(|old| !old.is_file()) {
        return Err(failed(io::Error::other("it is not a regular file")));
    }
    host.approve_write(&path, bytes)?;
    replace(&path, bytes).map_err(failed)
}

fn is_wall(policy: &Policy, path: &Path) -> bool {
    let by_name = |name: &OsStr| WALLS.iter().any(|wall| name.eq_ignore_ascii_case(wall));
    // A wall may be a link, and the workspace itself may lie under a folder with a wall's name.
    let linked = WALLS.iter().map(|wall| policy.workspace.join(wall));
    let own = policy.state.iter().chain(&policy.read_only).cloned().chain(linked).chain(env::current_exe());
    path.strip_prefix(&policy.workspace).unwrap_or(path).iter().any(by_name)
        || own.into_iter().any(|wall| path.starts_with(resolve(&wall)))
}

/// Writes whole or not at all, and to the very path that the user saw: a link put in since then is an error.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    fs::create_dir_all(folder)?;
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let held = openat2(CWD, folder, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?;
    let folder = PathBuf::from(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&held)));
    let mut draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(&folder)?;
    if let Ok(old) = fs::symlink_metadata(folder.join(name)) {
        draft.as_file().set_permissions(fs::Permissions::from_mode(old.mode() & 0o777))?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(folder.join(name))?;
    Ok(())
}
