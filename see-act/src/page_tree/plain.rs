//! Text as a person reads it, and so as they would type it.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Without the characters that draw nothing, and with typographic marks as a keyboard has them.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut typed = String::with_capacity(text.len());
    for character in text.nfc().filter(|character| !draws_nothing(*character)) {
        match character {
            '‘' | '’' | '‚' | '‛' | '′' | 'ʼ' => typed.push('\''),
            '“' | '”' | '„' | '‟' | '″' => typed.push('"'),
            '\u{2010}'..='\u{2015}' | '−' => typed.push('-'),
            '…' => typed.push_str("..."),
            other => typed.push(other),
        }
    }
    Cow::Owned(typed)
}

/// Soft hyphens, zero-width spaces and joiners, direction marks and variation selectors.
fn draws_nothing(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
            | '\u{34f}'
            | '\u{61c}'
            | '\u{180e}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}'
    )
}

/// Plain, and with single spaces.
pub fn collapse(text: &str) -> String {
    plain(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lower case, where that keeps every offset.
pub fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| {
            c.to_lowercase()
                .next()
                .filter(|lower| lower.len_utf8() == c.len_utf8())
                .unwrap_or(c)
        })
        .collect()
}

/// The form in which names are compared.
pub fn fold(text: &str) -> String {
    lower(&collapse(text))
}
