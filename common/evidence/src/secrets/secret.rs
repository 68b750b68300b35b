//! One secret, and the ways in which a page or a program may spell its letters. Pure.

use base64::prelude::*;
use serde::{Deserialize, Serialize};

/// Under this many characters, a secret counts only as a whole word.
const SHORT: usize = 6;
/// No line editor puts more bytes than this between two letters.
pub const WIDEST_GAP: usize = 200;
pub const ESCAPE: u8 = 0x1b;

/// How a secret came to be known. The later ones are the surer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Origin {
    /// From a variable's name.
    Environment,
    /// From where it went, such as a password field.
    Inferred,
    /// The user said so.
    Marked,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Secret {
    pub text: String,
    pub origin: Origin,
    /// In characters.
    pub length: usize,
}

/// Whether some bytes begin with a certain thing.
pub enum Prefix {
    /// With its length.
    Yes(usize),
    /// They end too soon to tell.
    Perhaps,
    No,
}

/// `%25` in a text is either an encoded `%`, or a `%` and two digits. Both readings are tried.
#[derive(Clone, Copy)]
pub enum Preference {
    Literal,
    Encoded,
}

impl Secret {
    pub fn new(text: &str, origin: Origin) -> Self {
        Self {
            text: text.to_owned(),
            origin,
            length: text.chars().count(),
        }
    }

    pub fn is_short(&self) -> bool {
        self.length < SHORT
    }

    /// The letters that it alone decides inside a longer base64 text, for each of the three
    /// places where it may begin.
    pub fn in_base64(&self) -> Vec<Self> {
        if self.is_short() {
            return Vec::new();
        }
        // Letter case matters in base64.
        let origin = self.origin.min(Origin::Inferred);
        let mut forms = Vec::new();
        for offset in 0..3_usize {
            let bytes = [&[0; 2][..offset], self.text.as_bytes()].concat();
            let own = (offset * 8).div_ceil(6)..bytes.len() * 8 / 6;
            for alphabet in [BASE64_STANDARD, BASE64_URL_SAFE] {
                forms.push(Self::new(&alphabet.encode(&bytes)[own.clone()], origin));
            }
        }
        forms
    }

    pub fn spelled(&self, letter: char, text: &[u8], preference: Preference) -> Prefix {
        let Some(&first) = text.first() else {
            return Prefix::Perhaps;
        };
        if letter.is_ascii_alphanumeric() {
            let in_any_case =
                self.origin == Origin::Marked && first.eq_ignore_ascii_case(&(letter as u8));
            return if in_any_case || first == letter as u8 {
                Prefix::Yes(1)
            } else {
                Prefix::No
            };
        }
        if first.is_ascii_alphanumeric() {
            return Prefix::No;
        }
        // Most bytes begin no spelling, and listing the spellings is slow.
        if letter.is_ascii_graphic() && first != letter as u8 && !b"\\%&".contains(&first) {
            return Prefix::No;
        }
        let mut spellings = self.spellings(letter);
        if let Preference::Encoded = preference {
            spellings.reverse();
        }
        let mut is_cut_short = false;
        for spelling in &spellings {
            let shared = spelling.len().min(text.len());
            if text[..shared].eq_ignore_ascii_case(&spelling.as_bytes()[..shared]) {
                if shared == spelling.len() {
                    return Prefix::Yes(shared);
                }
                is_cut_short = true;
            }
        }
        if is_cut_short {
            Prefix::Perhaps
        } else {
            Prefix::No
        }
    }

    /// A character that is no ASCII letter or digit:
    /// as it is, and then as JSON, HTML, string literals and URLs escape it.
    pub fn spellings(&self, letter: char) -> Vec<String> {
        let mut spellings = vec![letter.to_string(), format!("\\{letter}")];
        if self.origin == Origin::Marked {
            spellings.extend([
                letter.to_uppercase().collect(),
                letter.to_lowercase().collect(),
            ]);
        }
        let others: &[&str] = match letter {
            '&' => &["&amp;"],
            '<' => &["&lt;"],
            '>' => &["&gt;"],
            '"' => &["&quot;"],
            '\'' => &["&#39;", "&#x27;"],
            _ if letter.is_whitespace() => &[" ", "+", "\\n", "\\r", "\\t"],
            _ => &[],
        };
        spellings.extend(others.iter().map(|other| (*other).to_owned()));
        spellings.push(
            letter
                .encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("\\u{unit:04x}"))
                .collect(),
        );
        if let Ok(code) = u8::try_from(letter) {
            spellings.push(format!("\\x{code:02x}"));
        }
        let utf8 = letter.to_string();
        spellings.push(utf8.bytes().map(|byte| format!("\\{byte:03o}")).collect());
        for mark in ["\\x", "%", "%25"] {
            spellings.push(
                utf8.bytes()
                    .map(|byte| format!("{mark}{byte:02x}"))
                    .collect(),
            );
        }
        spellings
    }
}

/// `ESC [`, parameters, and a final letter;
/// or the choice of a character set, with which curses ends a style.
pub fn control_sequence(text: &[u8]) -> Prefix {
    match text {
        [ESCAPE] | [ESCAPE, b'('] => Prefix::Perhaps,
        [ESCAPE, b'(', b'B' | b'0', ..] => Prefix::Yes(3),
        [ESCAPE, b'[', rest @ ..] => {
            match rest.iter().position(|byte| !(b' '..=b'?').contains(byte)) {
                Some(end) if (b'@'..=b'~').contains(&rest[end]) => Prefix::Yes(end + 3),
                None if rest.len() < WIDEST_GAP => Prefix::Perhaps,
                _ => Prefix::No,
            }
        }
        _ => Prefix::No,
    }
}
