//! The one registry of secrets.
//! All that is written to the record, a prompt, a log or a reply is masked by it.

mod commands;
mod digest;
mod matching;
mod rows;
mod secret;
mod sources;
mod stream;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use base64::prelude::*;
use crew_process::ProcessEnv;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::digest::Digest;
use self::secret::{Origin, Secret};
use self::sources::Login;
pub use self::sources::{Credential, credential_in, without_credentials};
pub use self::stream::{MaskedReader, MaskedStream};

/// Stands in for a secret. Its length says nothing about the secret's.
pub const MASK: &str = "********";

/// Where a replay finds a password that was typed in the clear.
pub const PASSWORD_VARIABLE: &str = "PASSWORD";

/// A line of a longer secret, such as a private key, is a secret of its own from this length up.
const SHORTEST_LINE: usize = 16;

/// Clones share one registry, so a secret that any of them learns is masked by all.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Secrets(Arc<RwLock<Registry>>);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Registry {
    secrets: Vec<Secret>,
    /// Secrets that an earlier command learned, and that this one has not come across yet.
    digests: Vec<Digest>,
    /// Our own folders. A path into one must stay usable, even if a password is one of its words.
    folders: Vec<String>,
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secrets")
    }
}

/// Learning.
impl Secrets {
    /// A value that the user called secret.
    /// It is masked however short it is, and in any letter case.
    pub fn mark(&self, value: &str) {
        self.insert(value, Origin::Marked);
    }

    /// A value that went where passwords go. One that is an ordinary word is left alone:
    /// masking would give it away.
    pub fn infer(&self, value: &str) {
        if sources::is_distinctive(value) {
            self.insert(value, Origin::Inferred);
        }
    }

    /// Learns the credentials in something that the user wrote:
    /// in its URLs, its assignments and its commands.
    pub fn learn_from(&self, text: &str) {
        self.learn_urls(text, Origin::Inferred);
        for (name, value) in sources::assignments(text) {
            self.learn_variable(name, value);
        }
        for line in text.replace("\\\n", " ").lines() {
            for words in commands::in_line(line) {
                self.learn_from_flags(&words);
            }
        }
    }

    /// [`Secrets::learn_from`], for a command whose words are apart already.
    pub fn learn_from_words(&self, words: &[String]) {
        for word in words {
            self.learn_from(word);
        }
        self.learn_from_flags(words);
    }

    /// Learns the value of a variable that the user set, if its name or its value says
    /// that it holds a credential.
    pub fn learn_variable(&self, name: &str, value: &str) {
        self.learn_variable_as(name, value, Origin::Inferred);
    }

    /// Learns the credentials among all the variables.
    pub fn learn_environment(&self, env: &ProcessEnv) {
        for name in env.names() {
            if let Some(value) = env.variable(name) {
                self.learn_variable_as(name, value, Origin::Environment);
            }
        }
    }

    /// Learns all that another registry knows, such as one that came from another process.
    pub fn absorb(&self, other: &Self) {
        let other = other.read().clone();
        let mut own = self.write();
        for secret in other.secrets {
            own.insert(secret);
        }
        for digest in other.digests {
            own.insert_digest(digest);
        }
        for folder in other.folders {
            own.insert_folder(folder);
        }
    }

    /// A registry that knows what this one knows now, and learns apart from it.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self(Arc::new(RwLock::new(self.read().clone())))
    }

    /// Paths into this folder are never masked.
    pub fn spare_folder(&self, folder: &Path) {
        if folder.parent().is_some() {
            self.write()
                .insert_folder(folder.to_string_lossy().into_owned());
        }
    }

    fn learn_variable_as(&self, name: &str, value: &str, origin: Origin) {
        self.learn_urls(value, origin);
        if sources::holds_a_credential(name, value) {
            self.insert(value, origin);
        }
    }

    fn learn_from_flags(&self, words: &[String]) {
        for login in commands::logins(words) {
            if sources::is_distinctive(login.password) {
                self.learn_login(&login, Origin::Inferred);
            } else {
                // An ordinary word is masked only beside its user.
                self.infer(&format!("{}:{}", login.user, login.password));
            }
        }
        let credentials = [
            commands::header_credentials(words),
            commands::flag_credentials(words),
            commands::short_flag_passwords(words),
        ];
        for credential in credentials.concat() {
            self.infer(credential);
        }
    }

    fn learn_urls(&self, text: &str, origin: Origin) {
        for login in sources::logins(text) {
            let password = percent_decode_str(login.password).decode_utf8_lossy();
            if sources::is_distinctive(&password) {
                let decoded = Login {
                    user: login.user,
                    password: &password,
                };
                self.learn_login(&decoded, origin);
            }
        }
        for credential in sources::credentials_in_queries(text) {
            self.insert(&credential, origin);
        }
    }

    fn learn_login(&self, login: &Login, origin: Origin) {
        self.insert(login.password, origin);
        // As HTTP's Basic scheme sends it, and `curl -v` prints it.
        let basic = BASE64_STANDARD.encode(format!("{}:{}", login.user, login.password));
        self.write().insert(Secret::new(&basic, origin));
    }

    fn insert(&self, value: &str, origin: Origin) {
        let lines = value
            .lines()
            .map(str::trim)
            .filter(|line| line.len() >= SHORTEST_LINE);
        // What was masked already is no secret.
        let is_masked = |text: &str| text.chars().all(|letter| letter == '*');
        if is_masked(value.trim()) {
            return;
        }
        let mut registry = self.write();
        for line in lines.filter(|line| !is_masked(line)) {
            registry.insert(Secret::new(line, origin));
        }
        let secret = Secret::new(value.trim(), origin);
        for form in secret.in_base64() {
            registry.insert(form);
        }
        registry.insert(secret);
    }

    fn read(&self) -> RwLockReadGuard<'_, Registry> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Registry> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Masking.
impl Secrets {
    /// Whether there is nothing to mask.
    pub fn is_empty(&self) -> bool {
        let registry = self.read();
        registry.secrets.is_empty() && registry.digests.is_empty()
    }

    /// For text that a page, a program or a judge wrote.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.mask_those(text, |_| true)
    }

    /// For text of our own. A short secret is left alone there, where `31` is a step's
    /// number and not the secret.
    pub fn mask_long<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.mask_those(text, |secret| !secret.is_short())
    }

    pub fn mask_in_place(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask(text) {
            *text = masked;
        }
    }

    /// [`Secrets::mask`], in every string.
    pub fn mask_json(&self, value: &mut Value) {
        replace_strings(value, &|text| self.mask(text));
    }

    /// [`Secrets::mask_long`], in every string.
    pub fn mask_long_in_json(&self, value: &mut Value) {
        replace_strings(value, &|text| self.mask_long(text));
    }

    /// Also masks any beginning of one secret, as a page that logs a field at
    /// every key would show it.
    pub fn mask_with_beginnings(&self, text: &str, secret: &str) -> String {
        let masked = self.mask(text);
        let beginnings =
            Secret::new(secret.trim(), Origin::Inferred).beginnings_in(masked.as_bytes());
        replaced(&masked, &beginnings).into_owned()
    }

    /// Where the text shows a secret, in order.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        self.scan(text.as_bytes(), &[], |_| true).whole_at_the_end()
    }

    fn mask_those<'a>(&self, text: &'a str, is_wanted: impl Fn(&Secret) -> bool) -> Cow<'a, str> {
        let mut found = self
            .scan(text.as_bytes(), &[], is_wanted)
            .whole_at_the_end();
        if !found.is_empty() {
            let paths = self.read().own_paths_in(text);
            found.retain(|secret| {
                !paths
                    .iter()
                    .any(|path| path.start <= secret.start && secret.end <= path.end)
            });
        }
        replaced(text, &found)
    }

    fn scan(
        &self,
        text: &[u8],
        more: &[Secret],
        is_wanted: impl Fn(&Secret) -> bool,
    ) -> matching::Scan {
        if !self.read().digests.is_empty() {
            self.recognise(text);
            for rejoined in rows::rejoined(text) {
                self.recognise(&rejoined);
            }
        }
        let registry = self.read();
        let wanted: Vec<&Secret> = registry
            .secrets
            .iter()
            .filter(|secret| is_wanted(secret))
            .chain(more)
            .collect();
        matching::scan(text, &wanted)
    }

    /// Learns each secret that the text holds and that was known only by its digest.
    fn recognise(&self, text: &[u8]) {
        let recognised: Vec<Secret> = self
            .read()
            .digests
            .iter()
            .filter_map(|digest| digest.find_in(text))
            .collect();
        for secret in recognised {
            self.write().insert(secret);
        }
    }
}

/// Passing secrets from one command to the next. Only their digests are written down.
impl Secrets {
    /// A file that is missing or unreadable teaches nothing.
    pub(crate) fn load_digests(&self, file: &Path) {
        let mut registry = self.write();
        for digest in digest::load(file) {
            registry.insert_digest(digest);
        }
    }

    pub(crate) fn save_digests(&self, file: &Path) -> std::io::Result<()> {
        let registry = self.read();
        // Each command reads its own environment.
        let learned = registry
            .secrets
            .iter()
            .filter(|secret| secret.origin != Origin::Environment);
        digest::save(file, learned)
    }
}

impl Registry {
    fn insert(&mut self, secret: Secret) {
        self.digests.retain(|digest| !digest.is_of(&secret.text));
        match self
            .secrets
            .iter_mut()
            .find(|known| known.text == secret.text)
        {
            Some(known) => known.origin = known.origin.max(secret.origin),
            None => self.secrets.push(secret),
        }
    }

    fn insert_digest(&mut self, digest: Digest) {
        let is_known = self.secrets.iter().any(|secret| digest.is_of(&secret.text));
        if !is_known && !self.digests.contains(&digest) {
            self.digests.push(digest);
        }
    }

    fn insert_folder(&mut self, folder: String) {
        if !self.folders.contains(&folder) {
            self.folders.push(folder);
        }
    }

    fn own_paths_in(&self, text: &str) -> Vec<Range<usize>> {
        let ends_a_path = |letter: char| !letter.is_alphanumeric() && !"/-_.".contains(letter);
        let mut paths = Vec::new();
        for folder in &self.folders {
            for (start, _) in text.match_indices(folder.as_str()) {
                let rest = &text[start + folder.len()..];
                paths.push(
                    start..start + folder.len() + rest.find(ends_a_path).unwrap_or(rest.len()),
                );
            }
        }
        paths
    }
}

fn replaced<'a>(text: &'a str, ranges: &[Range<usize>]) -> Cow<'a, str> {
    if ranges.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        masked.push_str(&text[copied..range.start]);
        masked.push_str(MASK);
        copied = range.end;
    }
    masked.push_str(&text[copied..]);
    Cow::Owned(masked)
}

pub(crate) fn replace_strings(value: &mut Value, replace: &dyn Fn(&str) -> Cow<'_, str>) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(replacement) = replace(text) {
                *text = replacement;
            }
        }
        Value::Array(items) => {
            for item in items {
                replace_strings(item, replace);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                replace_strings(field, replace);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests;
