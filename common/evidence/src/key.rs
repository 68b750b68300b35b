//! Keys, as both drivers name them: `Enter`, `down`, `Ctrl+C`, `Shift+Tab`, `F5`, `é`.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::argument::BadArgument;
use crate::text_argument;

/// One key, with the modifiers held while it is pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chord {
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
    pub meta: bool,
    pub key: Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Function(u8),
    Enter,
    Tab,
    Escape,
    Backspace,
    Delete,
    Insert,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
}

/// The first name of each key is the one that is printed.
const NAMES: &[(Key, &[&str])] = &[
    (Key::Enter, &["Enter", "Return"]),
    (Key::Tab, &["Tab"]),
    (Key::Escape, &["Escape", "Esc"]),
    (Key::Backspace, &["Backspace"]),
    (Key::Delete, &["Delete", "Del"]),
    (Key::Insert, &["Insert", "Ins"]),
    (Key::Up, &["Up", "ArrowUp"]),
    (Key::Down, &["Down", "ArrowDown"]),
    (Key::Left, &["Left", "ArrowLeft"]),
    (Key::Right, &["Right", "ArrowRight"]),
    (Key::Home, &["Home"]),
    (Key::End, &["End"]),
    (Key::PageUp, &["PageUp", "PgUp"]),
    (Key::PageDown, &["PageDown", "PgDn"]),
    (Key::Char(' '), &["Space"]),
];

text_argument!(Chord);

impl Key {
    /// Those that type no visible character.
    pub fn named() -> impl Iterator<Item = Self> {
        let functions = (1..=12).map(Self::Function);
        NAMES.iter().map(|(key, _)| *key).chain(functions)
    }
}

impl From<Key> for Chord {
    fn from(key: Key) -> Self {
        Self {
            ctrl: false,
            alt: false,
            shift: false,
            meta: false,
            key,
        }
    }
}

impl FromStr for Chord {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let mut chord = Self::from(Key::Enter);
        let mut rest = text;
        while let Some((modifier, key)) = rest
            .split_once('+')
            .filter(|(modifier, _)| !modifier.is_empty())
        {
            match modifier.to_ascii_lowercase().as_str() {
                "ctrl" | "control" => chord.ctrl = true,
                "alt" | "option" => chord.alt = true,
                "shift" => chord.shift = true,
                "meta" | "cmd" | "command" | "super" => chord.meta = true,
                _ => {
                    return Err(format!(
                        "`{modifier}` is no modifier; there are Ctrl, Alt, Shift and Meta"
                    )
                    .into());
                }
            }
            rest = key;
        }
        chord.key = key_named(rest).ok_or_else(|| {
            let names: Vec<&str> = NAMES.iter().map(|(_, names)| names[0]).collect();
            format!(
                "a key is one character, F1 to F12, or one of {}; to enter text, use `type`",
                names.join(", ")
            )
        })?;
        Ok(chord)
    }
}

fn key_named(name: &str) -> Option<Key> {
    if let Ok(single) = name.parse() {
        return Some(Key::Char(single));
    }
    if let Some(number @ 1..=12) = name
        .strip_prefix(['f', 'F'])
        .and_then(|number| number.parse().ok())
    {
        return Some(Key::Function(number));
    }
    NAMES
        .iter()
        .find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name)))
        .map(|(key, _)| *key)
}

impl Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (held, name) in [
            (self.ctrl, "Ctrl+"),
            (self.alt, "Alt+"),
            (self.shift, "Shift+"),
            (self.meta, "Meta+"),
        ] {
            if held {
                f.write_str(name)?;
            }
        }
        match (NAMES.iter().find(|(key, _)| *key == self.key), self.key) {
            (Some((_, names)), _) => f.write_str(names[0]),
            (None, Key::Function(number)) => write!(f, "F{number}"),
            (None, Key::Char(single)) => write!(f, "{single}"),
            (None, other) => write!(f, "{other:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn names_take_any_case_and_a_single_character_keeps_its_own() {
        for (typed, meant) in [
            ("ENTER", "Enter"),
            ("shift+TAB", "Shift+Tab"),
            ("f5", "F5"),
            ("F", "F"),
            ("f", "f"),
            ("+", "+"),
            ("control++", "Ctrl++"),
        ] {
            assert_eq!(typed.parse::<Chord>().unwrap().to_string(), meant);
        }
        for wrong in ["", "hello", "F13", "Hyper+a", "Ctrl+"] {
            assert!(wrong.parse::<Chord>().is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_parses_prints_as_words_that_mean_the_same(text in "(ctrl\\+|Alt\\+|\\+){0,3}(.|F[0-9]{1,2}|up|space)") {
            if let Ok(chord) = text.parse::<Chord>() {
                prop_assert_eq!(chord.to_string().parse::<Chord>(), Ok(chord));
            }
        }
    }
}
