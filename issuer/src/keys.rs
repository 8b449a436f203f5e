//! The issuer's secrets: its token keys, and the digest of the admin credential.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use openssl::{
    pkey::Private,
    rsa::{Padding, Rsa},
};
use secrecy::{ExposeSecret, SecretString};
use snowclaw_service::{
    folder,
    state::{self, Keyring, Rotation},
};
use snowclaw_wire::{
    Digest,
    directory::Entry,
    issuance::Signature,
    token::{RSA_SIZE, TokenKey},
};
use subtle::ConstantTimeEq;

use crate::Credential;

const KEYS: &str = "token-keys.toml";
const ADMIN: &str = "admin-credential.sha256";

/// Makes the first token key in `dir`, unless there is one.
pub fn ensure(dir: &Path) -> Result<()> {
    if dir.join(KEYS).exists() {
        return Ok(());
    }
    let (id, secret) = generate(&[])?;
    Keyring::new(id, secret).save(&dir.join(KEYS))
}

/// Adds a token key. Tokens under the others expire when those retire.
pub fn rotate(dir: &Path, rotation: Rotation) -> Result<()> {
    let mut ring = Keyring::load(&dir.join(KEYS))?;
    let (id, secret) = generate(ring.all())?;
    ring.rotate(state::now(), rotation, id, secret)?;
    ring.save(&dir.join(KEYS))
}

/// Makes a new credential for the admin routes. The one before it stops working at once.
pub fn reset_admin(dir: &Path) -> Result<Credential> {
    let credential = Credential::generate();
    folder::write(&dir.join(ADMIN), &format!("{}\n", hex::encode(credential.digest())))?;
    Ok(credential)
}

pub(crate) fn is_admin(dir: &Path, shown: &Credential) -> bool {
    let shown = hex::encode(shown.digest());
    folder::read_secret(&dir.join(ADMIN)).is_ok_and(|stored| stored.as_bytes().ct_eq(shown.as_bytes()).into())
}

/// The token keys as they stand at one moment.
pub(crate) struct Keys {
    /// Newest first.
    pub(crate) live: Vec<SigningKey>,
    pub(crate) retired: Vec<Digest>,
}

impl Keys {
    pub(crate) fn load(dir: &Path, now: u64) -> Result<Self> {
        let file = dir.join(KEYS);
        let ring = Keyring::load(&file)?;
        let read = || -> Result<Self> {
            let live =
                ring.live(now).map(|(key, pem)| SigningKey::from_pem(pem, key.starts)).collect::<Result<Vec<_>>>()?;
            ensure!(!live.is_empty(), "every key is retired");
            let retired =
                ring.all().iter().filter(|key| key.is_retired(now)).map(|key| hex::FromHex::from_hex(&key.id));
            Ok(Self { live, retired: retired.collect::<Result<_, _>>()? })
        };
        read().with_context(|| format!("cannot use the keys in {}", file.display()))
    }
}

pub(crate) struct SigningKey {
    pub(crate) public: TokenKey,
    private: Rsa<Private>,
    starts: u64,
}

impl SigningKey {
    fn from_pem(pem: &SecretString, starts: u64) -> Result<Self> {
        let private = Rsa::private_key_from_pem(pem.expose_secret().as_bytes()).context("a key is not RSA in PEM")?;
        Ok(Self { public: TokenKey::from_der(&private.public_key_to_der()?)?, private, starts })
    }

    pub(crate) fn entry(&self) -> Entry {
        Entry {
            token_type: 2,
            token_key: self.public.clone(),
            not_before: Some(self.starts).filter(|&starts| starts > 0),
        }
    }

    /// The raw RSA operation of RFC 9474 §4.3. It is OpenSSL's, which is blinded against timing and checks its own result;
    /// the `rsa` crate's is open to a timing attack (RUSTSEC-2023-0071), and several times slower.
    pub(crate) fn sign(&self, blinded: &[u8; RSA_SIZE]) -> Result<Signature> {
        let mut signature = [0; RSA_SIZE];
        self.private.private_encrypt(blinded, &mut signature, Padding::NONE)?;
        Ok(signature)
    }
}

/// A request names its key by the id's last byte, so that byte must differ from those of `others`.
fn generate(others: &[state::Key]) -> Result<(String, SecretString)> {
    loop {
        let private = Rsa::generate(8 * RSA_SIZE as u32)?;
        let public = TokenKey::from_der(&private.public_key_to_der()?)?;
        if !others.iter().any(|other| other.id.ends_with(&hex::encode([public.short_id()]))) {
            return Ok((hex::encode(public.id()), String::from_utf8(private.private_key_to_pem()?)?.into()));
        }
    }
}
