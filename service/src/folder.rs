//! A service's folder, which holds its configuration and its keys.

use std::{
    fs::{self, DirBuilder, File},
    io::Write,
    os::unix::fs::{DirBuilderExt, MetadataExt, chown},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Makes the folder, for its owner alone. It fails where `config` is there already: `init` overwrites nothing.
pub fn prepare(dir: &Path, config: &str) -> Result<()> {
    let config = dir.join(config);
    ensure!(!config.exists(), "{} already exists; edit it, or choose another folder with --dir", config.display());
    DirBuilder::new().recursive(true).mode(0o700).create(dir).with_context(|| format!("cannot make {}", dir.display()))
}

/// Writes a file whole or not at all. A new one is for its owner alone; an old one keeps its owner and mode, so that a
/// rotation run by root does not lock the service out of its keys.
pub fn write(path: &Path, contents: &str) -> Result<()> {
    let write = || -> Result<()> {
        let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = NamedTempFile::new_in(dir)?;
        if let Ok(old) = fs::metadata(path) {
            chown(file.path(), Some(old.uid()), Some(old.gid()))?;
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(contents.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(File::open(dir)?.sync_all()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Refuses a file of secrets that every user of the machine can get at.
pub fn check_private(path: &Path) -> Result<()> {
    let mode = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?.mode();
    ensure!(mode & 0o007 == 0, "{0} holds a secret and is open to every user; run `chmod o= {0}`", path.display());
    Ok(())
}

/// Reads a file that holds one secret on one line.
pub fn read_secret(path: &Path) -> Result<String> {
    check_private(path)?;
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').trim().to_owned())
}
