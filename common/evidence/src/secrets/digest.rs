//! Lets a later command recognise a secret that an earlier one learned, without the
//! secret being written down.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::secret::{Origin, Secret};

/// A file of digests lasts this long after the last command that knew one of its secrets.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// A shorter secret would be recognised in any text.
const SHORTEST: usize = 3;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    /// In bytes.
    pub length: usize,
    /// Of its bytes. It rules out nearly every place in a text without hashing it.
    sum: usize,
    salt: [u8; 16],
    hash: [u8; 32],
    origin: Origin,
}

impl Digest {
    fn of(secret: &Secret) -> io::Result<Self> {
        let bytes = secret.text.as_bytes();
        let mut salt = [0; 16];
        getrandom::fill(&mut salt)?;
        Ok(Self {
            length: bytes.len(),
            sum: sum(bytes),
            salt,
            hash: hash(&salt, bytes),
            origin: secret.origin,
        })
    }

    pub fn is_of(&self, text: &str) -> bool {
        text.len() == self.length && hash(&self.salt, text.as_bytes()) == self.hash
    }

    pub fn find_in(&self, text: &[u8]) -> Option<Secret> {
        let mut running_sum = sum(text.get(..self.length.checked_sub(1)?)?);
        for window in text.windows(self.length) {
            running_sum += usize::from(window[self.length - 1]);
            if running_sum == self.sum && hash(&self.salt, window) == self.hash {
                return Some(Secret::new(str::from_utf8(window).ok()?, self.origin));
            }
            running_sum -= usize::from(window[0]);
        }
        None
    }
}

fn sum(bytes: &[u8]) -> usize {
    bytes.iter().map(|byte| usize::from(*byte)).sum()
}

fn hash(salt: &[u8], bytes: &[u8]) -> [u8; 32] {
    Sha256::new()
        .chain_update(salt)
        .chain_update(bytes)
        .finalize()
        .into()
}

fn has_expired(file: &Path) -> bool {
    let modified = fs::metadata(file).and_then(|found| found.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME))
}

pub fn load(file: &Path) -> Vec<Digest> {
    if has_expired(file) {
        return Vec::new();
    }
    let text = fs::read_to_string(file).unwrap_or_default();
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

/// Adds the digests that the file lacks.
/// Its folder holds only such files, and those that have expired go.
pub fn save<'a>(file: &Path, secrets: impl Iterator<Item = &'a Secret>) -> io::Result<()> {
    let mut secrets = secrets
        .filter(|secret| secret.length >= SHORTEST)
        .peekable();
    let (Some(_), Some(folder)) = (secrets.peek(), file.parent()) else {
        return Ok(());
    };
    let saved = load(file);
    let mut lines = Vec::new();
    for secret in secrets.filter(|secret| !saved.iter().any(|digest| digest.is_of(&secret.text))) {
        serde_json::to_writer(&mut lines, &Digest::of(secret)?)?;
        lines.push(b'\n');
    }
    if saved.is_empty() {
        fs::create_dir_all(folder)?;
        for entry in fs::read_dir(folder)?
            .flatten()
            .filter(|entry| has_expired(&entry.path()))
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    let mut file = File::options()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(file)?;
    file.write_all(&lines)?;
    file.set_modified(std::time::SystemTime::now())
}
