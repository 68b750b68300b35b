//! Text that must appear in no reply, file or frame, however the page spells it.

use std::borrow::Cow;
use std::sync::{Arc, PoisonError, RwLock};

use crew_evidence::text::MASK;
use regex::{Regex, RegexBuilder};
use serde_json::Value;

/// A shorter password, given in the clear, is hidden only in its own field: it would blot out ordinary words.
const SHORTEST_GUESSED: usize = 6;

/// Clones share one list, so that a secret is known everywhere before its first key is pressed.
#[derive(Clone, Default)]
pub struct Secrets {
    known: Arc<RwLock<Vec<(String, Regex)>>>,
    /// Matches any beginning of the secret that is being typed.
    beginning: Arc<RwLock<Option<Regex>>>,
}

impl Secrets {
    /// A value that the user marked as secret.
    pub fn add(&self, secret: &str) {
        self.insert(secret, true);
    }

    /// A value that looks secret, from where it went.
    pub fn guess(&self, secret: &str) {
        if secret.chars().count() >= SHORTEST_GUESSED {
            self.insert(secret, false);
        }
    }

    fn insert(&self, secret: &str, in_any_case: bool) {
        let secret = secret.trim();
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        let pattern = RegexBuilder::new(&spellings(secret)).case_insensitive(in_any_case).size_limit(1 << 28).build();
        if let Ok(pattern) = pattern
            && !secret.is_empty()
            && !known.iter().any(|(other, _)| other == secret)
        {
            known.push((secret.to_owned(), pattern));
            // The longest first, lest one that it contains leave the rest of it showing.
            known.sort_by_key(|(secret, _)| std::cmp::Reverse(secret.len()));
        }
    }

    /// A page may log or send a field at every key. If this text is a secret, its beginnings are masked there too.
    pub fn note_typing(&self, text: &str) {
        const SHORTEST: usize = 3;
        const LONGEST: usize = 100;
        let letters: Vec<String> =
            text.trim().chars().take(LONGEST).map(|letter| spellings(&letter.to_string())).collect();
        let (first, rest) = letters.split_at(SHORTEST.min(letters.len()));
        let beyond = if letters.len() == LONGEST { r#"[^\s&"]*"# } else { "" };
        let pattern =
            first.concat() + &rest.iter().rfold(beyond.to_owned(), |inner, letter| format!("(?:{letter}{inner})?"));
        let is_secret = self.values().iter().any(|secret| secret == text.trim());
        let pattern = is_secret.then(|| RegexBuilder::new(&pattern).nest_limit(1000).build().ok()).flatten();
        *self.beginning.write().unwrap_or_else(PoisonError::into_inner) = pattern;
    }

    /// For a console message or a request's URL.
    pub fn mask_event(&self, text: &str) -> String {
        let beginning = self.beginning.read().unwrap_or_else(PoisonError::into_inner);
        let text = self.mask(text);
        beginning.as_ref().map_or(text.to_string(), |pattern| pattern.replace_all(&text, MASK).into_owned())
    }

    pub fn values(&self) -> Vec<String> {
        self.known.read().unwrap_or_else(PoisonError::into_inner).iter().map(|(secret, _)| secret.clone()).collect()
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        known.iter().fold(Cow::Borrowed(text), |text, (_, pattern)| match pattern.replace_all(&text, MASK) {
            Cow::Owned(masked) => Cow::Owned(masked),
            Cow::Borrowed(_) => text,
        })
    }

    pub fn mask_in_place(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask(text) {
            *text = masked;
        }
    }

    pub fn mask_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.mask_in_place(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }
}

/// A pattern for the text as it is, percent-encoded, or escaped in JSON.
fn spellings(secret: &str) -> String {
    let spell = |character: char| {
        let encoded: String = character.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
        match character {
            _ if character.is_ascii_alphanumeric() => character.to_string(),
            _ if character.is_whitespace() => format!(r"(?:\s*|\+|\\[nrt]|(?i:{encoded}))"),
            _ => format!(r"(?:\\?{}|(?i:{encoded}))", regex::escape(&character.to_string())),
        }
    };
    secret.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_however_it_is_encoded() {
        let secrets = Secrets::default();
        secrets.add("pä ss\"&1");
        for shown in ["pä ss\"&1", "PÄ SS\"&1", "p%C3%A4+ss%22%261", "p%c3%a4%20ss%22&1", "pä ss\\\"&1"] {
            assert_eq!(secrets.mask(&format!("?q={shown}#")), "?q=********#", "{shown}");
        }
    }

    #[test]
    fn a_short_guess_does_not_blot_out_words() {
        let secrets = Secrets::default();
        secrets.guess("test");
        secrets.guess("password");
        assert_eq!(secrets.mask("Password test password"), "Password test ********");
    }
}
