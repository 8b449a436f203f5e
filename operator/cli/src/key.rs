//! Where keys are kept: in the OS keyring where there is one, and otherwise in a file for the user alone.
//!
//! A key's file holds either the key, or `keyring` and the name of its entry there. A store's key that cannot be
//! fetched is an error and never a reason to make another, which would orphan the store.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Context, Result, bail};
use secrecy::{ExposeSecret, SecretString};
use snowclaw_store::StoreKey;

use crate::home::Home;
use crate::roles::private_folder;
use crate::terminal;

const SERVICE: &str = "snowclaw";
const IN_KEYRING: &str = "keyring ";

/// Where a key is.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Keeping {
    Keyring,
    File(PathBuf),
}

/// The store's key, which is made if there is no store yet.
pub(crate) fn fetch(home: &Home) -> Result<(StoreKey, Keeping)> {
    let file = home.key_file();
    if !file.exists() {
        create(home).with_context(|| format!("no key can be made in {}", home.root().display()))?;
    }
    let (hex, keeping) = recall(&file).context("the store's key cannot be fetched")?;
    let key = StoreKey::from_hex(hex.expose_secret())
        .with_context(|| format!("{} is damaged; restore it from a backup", file.display()))?;
    Ok((key, keeping))
}

/// Keeps a secret of one line, in place of any that `file` stood for.
pub(crate) fn keep(file: &Path, secret: &SecretString) -> Result<Keeping> {
    let folder = file.parent().context("a secret's file needs a folder")?;
    private_folder(folder)?;
    let old = fs::read_to_string(file).map(SecretString::from);
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    let entry = into_keyring(&file.file_stem().unwrap_or_default().to_string_lossy(), secret);
    match &entry {
        Some(name) => writeln!(draft, "{IN_KEYRING}{name}")?,
        None => writeln!(draft, "{}", secret.expose_secret())?,
    }
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    File::open(folder)?.sync_all()?;
    if let Some(name) = old.as_ref().ok().and_then(entry_name) {
        // If the keyring is out of reach, the entry is only left unused.
        let _ = keyring::Entry::new(SERVICE, name).and_then(|entry| entry.delete_credential());
    }
    Ok(entry.map_or_else(|| Keeping::File(file.to_owned()), |_| Keeping::Keyring))
}

/// The secret that `file` stands for.
pub(crate) fn recall(file: &Path) -> Result<(SecretString, Keeping)> {
    let text = fs::read_to_string(file).with_context(|| format!("{} cannot be read", file.display()))?;
    let text = SecretString::from(text);
    if let Some(name) = entry_name(&text) {
        let secret = from_keyring(name)
            .context("it is in the OS keyring, which did not give it; unlock the keyring in a desktop session")?;
        return Ok((secret, Keeping::Keyring));
    }
    if fs::metadata(file)?.permissions().mode() & 0o077 != 0 {
        fs::set_permissions(file, Permissions::from_mode(0o600))?;
        terminal::warning(format_args!("Others could read {}. Now only you can.", file.display()));
    }
    Ok((text.expose_secret().trim().into(), Keeping::File(file.to_owned())))
}

impl fmt::Display for Keeping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keyring => f.write_str("in the OS keyring"),
            Self::File(path) => write!(f, "in the file {}, on the same disk as the store", path.display()),
        }
    }
}

fn create(home: &Home) -> Result<()> {
    private_folder(home.root())?;
    // Two first starts must agree on one key.
    let root = File::open(home.root())?;
    root.lock()?;
    let file = home.key_file();
    if fs::symlink_metadata(&file).is_ok() {
        return Ok(());
    }
    if holds_a_database(&home.store_dir())? {
        bail!(
            "{} is missing, and the store in {} opens with no other. Restore it, or move the store away to start anew",
            file.display(),
            home.store_dir().display()
        );
    }
    keep(&file, &StoreKey::generate()?.expose_hex()).map(drop)
}

fn holds_a_database(store_dir: &Path) -> io::Result<bool> {
    match fs::read_dir(store_dir) {
        Ok(entries) => Ok(entries.flatten().any(|entry| entry.path().extension().is_some_and(|end| end == "db"))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

fn entry_name(text: &SecretString) -> Option<&str> {
    text.expose_secret().strip_prefix(IN_KEYRING).map(str::trim)
}

/// The name of the new entry, if there is a keyring and it gives the secret back.
fn into_keyring(purpose: &str, secret: &SecretString) -> Option<String> {
    env::var_os("DBUS_SESSION_BUS_ADDRESS")?;
    // Random, so that homes can be moved and never share an entry.
    let name = format!("{purpose}-{}", StoreKey::generate().ok()?.expose_hex().expose_secret().get(..16)?);
    keyring::Entry::new(SERVICE, &name).ok()?.set_password(secret.expose_secret()).ok()?;
    (from_keyring(&name).ok()?.expose_secret() == secret.expose_secret()).then_some(name)
}

fn from_keyring(name: &str) -> Result<SecretString> {
    Ok(keyring::Entry::new(SERVICE, name)?.get_password()?.into())
}
