//! The commands that make or replace a whole file.

use std::os::fd::RawFd;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use snowclaw_vault_owner::{Restoration, Vault, VaultError};

use super::owner::Owner;
use crate::terminal;

pub(super) fn init(owner: &Owner<'_>) -> Result<()> {
    let path = Vault::path(&owner.folder);
    ensure!(!path.exists(), VaultError::Exists(path));
    let vault = Vault::create(&owner.folder, &owner.passphrases.fresh(owner.passphrase_fd)?)?;
    owner.publish_schema(&vault);
    terminal::notice("The passphrase is stored nowhere. Without it, nobody can open this file.");
    Ok(terminal::result(path.display())?)
}

pub(super) fn rekey(new_passphrase_fd: Option<RawFd>, owner: &Owner<'_>) -> Result<()> {
    let new = || owner.passphrases.fresh(new_passphrase_fd);
    snowclaw_vault_owner::rekey(&owner.folder, owner.passphrase()?, new)?;
    Ok(terminal::result("The vault has its new passphrase. Earlier backups keep the old one.")?)
}

pub(super) fn backup(file: &Path, owner: &Owner<'_>) -> Result<()> {
    ensure!(
        !file.is_dir(),
        "{0} is a folder; name a new file, such as {1}",
        file.display(),
        file.join("vault.db").display()
    );
    let passphrase = owner.passphrase()?;
    Vault::open(&owner.folder, &passphrase)?.back_up(file, &passphrase)?;
    Ok(terminal::result(format_args!("Written and checked: {}", file.display()))?)
}

pub(super) fn restore(file: &Path, owner: &Owner<'_>) -> Result<()> {
    file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
    let passphrase = owner.passphrases.existing(owner.passphrase_fd, "The backup's passphrase")?;
    let restoration = Restoration::prepare(&owner.folder, file, &passphrase)?;
    if Vault::path(&owner.folder).exists() {
        owner.confirm("The backup is sound. Put it in the vault's place?")?;
    }
    if let Some(kept) = restoration.finish()? {
        terminal::notice(format_args!("The vault that was there is kept as {}", kept.display()));
    }
    owner.publish_schema(&Vault::open(&owner.folder, &passphrase)?);
    Ok(terminal::result("Restored. The vault has the backup's passphrase.")?)
}

pub(super) fn encrypt(file: &Path, owner: &Owner<'_>) -> Result<()> {
    file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
    snowclaw_vault_owner::encrypt(file, &owner.passphrases.fresh(owner.passphrase_fd)?)?;
    terminal::notice("The disk's free space and your backups may still hold the plain file.");
    Ok(terminal::result(format_args!("Encrypted and checked: {}", file.display()))?)
}
