//! Real key events, as a US keyboard makes them.

use std::time::Duration;

use crew_evidence::key::{Chord, Key};

use super::{ActionResult, StepContext};
use crate::cdp::commands::{InsertText, KeyEvent};
use crate::page::{Page, PageResult};
use crate::request::Modifier;

/// Of a longer text only the end is typed key by key; the rest arrives as a paste does.
const MOST_KEYS: usize = 500;

/// Each key's plain and shifted character, its code, and its Windows key code.
const PUNCTUATION: &[(char, char, &str, u32)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

const ALT: u8 = 1;
const CTRL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

pub fn press_keys(step: &StepContext, keys: &[Chord]) -> PageResult<ActionResult> {
    let page = step.page();
    let before_action = step.read_and_begin(&page)?;
    for chord in keys {
        if let Err(error) = press(&page, *chord) {
            return Ok(ActionResult::input(before_action, Err(error)));
        }
    }
    let result = ActionResult::input(before_action, Ok(()));
    let focus = page
        .within(Duration::ZERO)
        .run::<Option<String>>("focusInWords", ());
    Ok(match focus {
        Ok(Some(focused)) => result.with_note(format!("the focus is on {focused}")),
        Ok(None) | Err(_) => result,
    })
}

pub fn press(page: &Page, chord: Chord) -> PageResult<()> {
    let keys = [
        (chord.ctrl, Modifier::Ctrl),
        (chord.alt, Modifier::Alt),
        (chord.meta, Modifier::Meta),
        (chord.shift, Modifier::Shift),
    ];
    let held: Vec<Modifier> = keys
        .into_iter()
        .filter_map(|(is_held, key)| is_held.then_some(key))
        .collect();
    holding(page, &held, |modifiers| {
        page.call(&event(chord, modifiers))?;
        page.call(&KeyEvent {
            r#type: "keyUp",
            text: None,
            ..event(chord, modifiers)
        })?;
        Ok(())
    })
}

/// Holds these keys down during `input`, which is given their bits.
pub fn holding(
    page: &Page,
    keys: &[Modifier],
    input: impl FnOnce(u8) -> PageResult<()>,
) -> PageResult<()> {
    let held = keys.iter().map(|key| match key {
        Modifier::Ctrl => (CTRL, "Control", 17),
        Modifier::Alt => (ALT, "Alt", 18),
        Modifier::Meta => (META, "Meta", 91),
        Modifier::Shift => (SHIFT, "Shift", 16),
    });
    let send = |kind, modifiers, name: &str, windows_virtual_key_code| {
        page.call(&KeyEvent {
            r#type: kind,
            modifiers,
            key: name.to_owned(),
            code: format!("{name}Left"),
            windows_virtual_key_code,
            text: None,
        })
    };
    let mut modifiers = 0;
    for (bit, name, number) in held.clone() {
        modifiers |= bit;
        send("rawKeyDown", modifiers, name, number)?;
    }
    input(modifiers)?;
    for (bit, name, number) in held.rev() {
        modifiers &= !bit;
        send("keyUp", modifiers, name, number)?;
    }
    Ok(())
}

pub fn type_text(page: &Page, text: &str) -> PageResult<()> {
    let is_quick = page.with_state(|state| state.types_quickly);
    let keys = if is_quick { 1 } else { MOST_KEYS };
    let (pasted, typed) = text.split_at(
        text.char_indices()
            .nth_back(keys - 1)
            .map_or(0, |(at, _)| at),
    );
    if !pasted.is_empty() {
        page.call(&InsertText {
            text: pasted.to_owned(),
        })?;
    }
    for character in typed.chars() {
        if character == '\n' {
            press(page, Key::Enter.into())?;
        } else if character.is_control() {
            // The Tab key would leave the field.
            page.call(&InsertText {
                text: character.to_string(),
            })?;
        } else {
            press(page, Key::Char(character).into())?;
        }
    }
    Ok(())
}

/// The event of a key going down.
fn event(chord: Chord, mut modifiers: u8) -> KeyEvent {
    let is_shortcut = modifiers & !SHIFT != 0;
    let (key, code, windows_virtual_key_code, text) = match chord.key {
        Key::Char(character) => {
            let (plain, shifted, code, number) = key_of(character);
            // `Ctrl+A` names the key, not the capital.
            let is_shifted =
                chord.shift || (character != plain && !(is_shortcut && character.is_alphabetic()));
            if is_shifted {
                modifiers |= SHIFT;
            }
            let made = if is_shifted { shifted } else { plain }.to_string();
            (made.clone(), code, number, Some(made))
        }
        named => {
            let (name, number) = name_of(named);
            (
                name.clone(),
                name,
                number,
                (named == Key::Enter).then(|| "\r".to_owned()),
            )
        }
    };
    let text = text.filter(|_| !is_shortcut);
    KeyEvent {
        r#type: if text.is_some() {
            "keyDown"
        } else {
            "rawKeyDown"
        },
        modifiers,
        key,
        code,
        windows_virtual_key_code,
        text,
    }
}

fn key_of(character: char) -> (char, char, String, u32) {
    if character.is_ascii_alphabetic() {
        let upper = character.to_ascii_uppercase();
        return (
            character.to_ascii_lowercase(),
            upper,
            format!("Key{upper}"),
            upper.into(),
        );
    }
    let digit = ('0'..='9')
        .zip(SHIFTED_DIGITS.chars())
        .find(|(plain, shifted)| [*plain, *shifted].contains(&character));
    let mark = PUNCTUATION
        .iter()
        .find(|(plain, shifted, ..)| [*plain, *shifted].contains(&character));
    match (digit, mark) {
        (Some((plain, shifted)), _) => (plain, shifted, format!("Digit{plain}"), plain.into()),
        (_, Some((plain, shifted, code, number))) => {
            (*plain, *shifted, (*code).to_owned(), *number)
        }
        _ => (character, character, String::new(), 0),
    }
}

fn name_of(key: Key) -> (String, u32) {
    let (name, number) = match key {
        Key::Function(number) => return (format!("F{number}"), 111 + u32::from(number)),
        Key::Char(character) => return (character.to_string(), 0),
        Key::Backspace => ("Backspace", 8),
        Key::Tab => ("Tab", 9),
        Key::Enter => ("Enter", 13),
        Key::Escape => ("Escape", 27),
        Key::PageUp => ("PageUp", 33),
        Key::PageDown => ("PageDown", 34),
        Key::End => ("End", 35),
        Key::Home => ("Home", 36),
        Key::Left => ("ArrowLeft", 37),
        Key::Up => ("ArrowUp", 38),
        Key::Right => ("ArrowRight", 39),
        Key::Down => ("ArrowDown", 40),
        Key::Insert => ("Insert", 45),
        Key::Delete => ("Delete", 46),
    };
    (name.to_owned(), number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_names_its_key_and_a_capital_holds_shift() {
        let made = |name: &str, modifiers| {
            let event = event(name.parse().unwrap(), modifiers);
            (event.key, event.code, event.modifiers, event.text)
        };
        assert_eq!(
            made("Ctrl+A", CTRL),
            ("a".into(), "KeyA".into(), CTRL, None)
        );
        assert_eq!(
            made("A", 0),
            ("A".into(), "KeyA".into(), SHIFT, Some("A".into()))
        );
        assert_eq!(
            made("Shift+1", SHIFT),
            ("!".into(), "Digit1".into(), SHIFT, Some("!".into()))
        );
        assert_eq!(
            made("é", 0),
            ("é".into(), String::new(), 0, Some("é".into()))
        );
    }
}
