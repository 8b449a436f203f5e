//! Keys that rotate with overlap.
//!
//! A new key is accepted as soon as it is in the file, and offered only from its start, which leaves time to copy the file
//! to every replica. The one before it is accepted until it retires. A running service reads the file again by itself.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize, Serializer};
use snowclaw_envelope::settings;

use crate::folder;

const VERSION: u32 = 1;
const MAX_LIVE: usize = 3;
/// How many keys are remembered at all. A retired one keeps its id, so that neighbours learn of it and it is not reused.
const MAX_REMEMBERED: usize = 32;

/// A service's keys, newest first.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keyring {
    version: u32,
    #[serde(rename = "key")]
    keys: Vec<Key>,
}

/// One key. Times are Unix seconds.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Key {
    /// Its public name, in hexadecimal.
    pub id: String,
    /// When it is first offered.
    pub starts: u64,
    retires: Option<u64>,
    #[serde(default, serialize_with = "expose", skip_serializing_if = "Option::is_none")]
    secret: Option<SecretString>,
}

/// When a new key takes over.
#[derive(Clone, Copy, Debug)]
pub struct Rotation {
    /// Seconds until it starts.
    pub delay: u64,
    /// Seconds from then until the others retire.
    pub overlap: u64,
}

impl Keyring {
    /// A ring of one key, which has always been in force.
    pub fn new(id: String, secret: SecretString) -> Self {
        Self { version: VERSION, keys: vec![Key { id, starts: 0, retires: None, secret: Some(secret) }] }
    }

    /// Reads the ring.
    pub fn load(file: &Path) -> Result<Self> {
        folder::check_private(file)?;
        Ok(settings::read_versioned(file, VERSION)?)
    }

    /// Writes the ring.
    pub fn save(&self, file: &Path) -> Result<()> {
        let keys = toml::to_string(self).context("cannot encode the keys")?;
        folder::write(file, &format!("# Private keys. Give every replica this same file, and nobody else.\n{keys}"))
    }

    /// Adds a key, and sets the time at which the others retire.
    pub fn rotate(&mut self, now: u64, rotation: Rotation, id: String, secret: SecretString) -> Result<()> {
        let starts = now.saturating_add(rotation.delay);
        let retires = starts.saturating_add(rotation.overlap);
        ensure!(
            self.live(now).count() < MAX_LIVE || retires <= now,
            "{MAX_LIVE} keys are live already, and each splits the crowd; wait for one to retire"
        );
        for key in &mut self.keys {
            key.retires = Some(key.retires.map_or(retires, |earlier| earlier.min(retires)));
        }
        self.keys.insert(0, Key { id, starts, retires: None, secret: Some(secret) });
        self.keys.truncate(MAX_REMEMBERED);
        self.erase_retired(now);
        Ok(())
    }

    /// Forgets the secrets of retired keys. Returns how many.
    pub fn erase_retired(&mut self, now: u64) -> usize {
        self.keys.iter_mut().filter(|key| key.is_retired(now)).filter_map(|key| key.secret.take()).count()
    }

    /// The keys that are accepted, with their secrets.
    pub fn live(&self, now: u64) -> impl Iterator<Item = (&Key, &SecretString)> {
        self.keys.iter().filter(move |key| !key.is_retired(now)).filter_map(|key| Some((key, key.secret.as_ref()?)))
    }

    /// Every key that is remembered.
    pub fn all(&self) -> &[Key] {
        &self.keys
    }
}

impl Key {
    /// Whether it will never be accepted again.
    pub fn is_retired(&self, now: u64) -> bool {
        self.retires.is_some_and(|retires| retires <= now)
    }
}

fn expose<S: Serializer>(secret: &Option<SecretString>, serializer: S) -> Result<S::Ok, S::Error> {
    secret.as_ref().map(ExposeSecret::expose_secret).serialize(serializer)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROTATION: Rotation = Rotation { delay: 10, overlap: 100 };

    fn live(ring: &Keyring, now: u64) -> Vec<&str> {
        ring.live(now).map(|(key, _)| key.id.as_str()).collect()
    }

    #[test]
    fn the_old_key_is_accepted_through_the_overlap_and_its_secret_is_then_erased() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut ring = Keyring::new("01".into(), "first secret".into());
        ring.rotate(1000, ROTATION, "02".into(), "second secret".into()).unwrap();
        assert_eq!(live(&ring, 1109), ["02", "01"]);
        assert_eq!(live(&ring, 1110), ["02"]);
        assert_eq!([1109, 1110].map(|now| ring.erase_retired(now)), [0, 1]);
        ring.save(file.path()).unwrap();
        let text = std::fs::read_to_string(file.path()).unwrap();
        assert!(text.contains("second secret") && !text.contains("first secret"));
        assert_eq!(Keyring::load(file.path()).unwrap().all().len(), 2);
    }

    #[test]
    fn a_fourth_live_key_is_refused_unless_it_retires_the_others_at_once() {
        let mut ring = Keyring::new("01".into(), "a".into());
        let mut rotate = |rotation, id: &str| ring.rotate(1000, rotation, id.into(), "b".into()).is_ok();
        assert_eq!(["02", "03", "04"].map(|id| rotate(ROTATION, id)), [true, true, false]);
        assert!(rotate(Rotation { delay: 0, overlap: 0 }, "05"));
        assert_eq!(live(&ring, 1000), ["05"]);
    }
}
