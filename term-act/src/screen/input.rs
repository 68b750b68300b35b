//! The bytes that a terminal sends for a key or the mouse, in the modes that the program has set.

use alacritty_terminal::term::TermMode;
use crew_evidence::key::{Chord, Key};

use super::Screen;
use crate::request::Cell;

#[derive(Clone, Copy, PartialEq)]
pub enum MouseEvent {
    Press,
    Release,
    WheelUp,
    WheelDown,
}

impl Screen {
    pub fn brackets_pastes(&self) -> bool {
        self.terminal.mode().contains(TermMode::BRACKETED_PASTE)
    }

    pub fn has_mouse(&self) -> bool {
        self.terminal.mode().intersects(TermMode::MOUSE_MODE)
    }

    /// None if the program could not tell the chord from another key, as Shift+Enter from Enter.
    pub fn bytes_of(&self, chord: Chord) -> Option<String> {
        let modifiers = modifiers_of(chord);
        let has_kitty_keys = self
            .terminal
            .mode()
            .intersects(TermMode::KITTY_KEYBOARD_PROTOCOL);
        let is_a_command = match chord.key {
            Key::Char(_) => chord.ctrl || chord.alt || chord.meta,
            Key::Escape => true,
            _ => modifiers > 1,
        };
        match code_of(chord.key) {
            Some(code) if has_kitty_keys && is_a_command && modifiers == 1 => {
                Some(format!("\x1b[{code}u"))
            }
            Some(code) if has_kitty_keys && is_a_command => {
                Some(format!("\x1b[{code};{modifiers}u"))
            }
            Some(code) if loses_a_modifier(chord) => self
                .extra_modes
                .modifies_other_keys
                .then(|| format!("\x1b[27;{modifiers};{code}~")),
            _ => Some(self.traditional_bytes(chord)),
        }
    }

    /// The simplest chord that sends these bytes. None for plain text.
    pub fn chord_of(&self, bytes: &str) -> Option<Chord> {
        if bytes != " " && !bytes.starts_with(char::is_control) {
            return None;
        }
        let chords_with = |held: u8| {
            let keys = Key::named().chain(('!'..='~').rev().map(Key::Char));
            keys.map(move |key| Chord {
                shift: held & 1 != 0,
                ctrl: held & 2 != 0,
                alt: held & 4 != 0,
                ..key.into()
            })
        };
        let mut chords = (0..8).flat_map(chords_with);
        chords.find(|chord| self.bytes_of(*chord).as_deref() == Some(bytes))
    }

    fn traditional_bytes(&self, chord: Chord) -> String {
        let has_alt = chord.alt || chord.meta;
        let modifiers = modifiers_of(chord);
        let plain = |text: &str| format!("{}{text}", if has_alt { "\x1b" } else { "" });
        let lettered = |letter: char, is_application: bool| match modifiers {
            1 => format!("\x1b{}{letter}", if is_application { 'O' } else { '[' }),
            _ => format!("\x1b[1;{modifiers}{letter}"),
        };
        let arrow = |letter| lettered(letter, self.terminal.mode().contains(TermMode::APP_CURSOR));
        let numbered = |number: u8| {
            if modifiers == 1 {
                format!("\x1b[{number}~")
            } else {
                format!("\x1b[{number};{modifiers}~")
            }
        };
        match chord.key {
            Key::Char(character) if chord.ctrl => plain(&control(character).to_string()),
            Key::Char(character) if chord.shift => plain(&character.to_uppercase().to_string()),
            Key::Char(character) => plain(&character.to_string()),
            Key::Enter => plain("\r"),
            Key::Tab => plain(if chord.shift { "\x1b[Z" } else { "\t" }),
            Key::Escape => plain("\x1b"),
            Key::Backspace => plain(if chord.ctrl { "\x08" } else { "\x7f" }),
            Key::Up => arrow('A'),
            Key::Down => arrow('B'),
            Key::Right => arrow('C'),
            Key::Left => arrow('D'),
            Key::End => arrow('F'),
            Key::Home => arrow('H'),
            Key::Insert => numbered(2),
            Key::Delete => numbered(3),
            Key::PageUp => numbered(5),
            Key::PageDown => numbered(6),
            Key::Function(number @ ..=4) => lettered(char::from(b'O' + number), true),
            Key::Function(5) => numbered(15),
            Key::Function(number @ ..=10) => numbered(11 + number),
            Key::Function(number) => numbered(12 + number),
        }
    }

    /// None for a cell that is off the screen, or that the program's encoding has no room for.
    pub fn mouse_report(&self, event: MouseEvent, Cell { column, row }: Cell) -> Option<Vec<u8>> {
        let mode = self.terminal.mode();
        let size = self.size();
        let is_sgr = mode.contains(TermMode::SGR_MOUSE);
        if column > size.columns || row > size.rows {
            return None;
        }
        let button = match event {
            MouseEvent::Release if !is_sgr => 3,
            MouseEvent::Press | MouseEvent::Release => 0,
            MouseEvent::WheelUp => 64,
            MouseEvent::WheelDown => 65,
        };
        if is_sgr {
            let end = if event == MouseEvent::Release {
                'm'
            } else {
                'M'
            };
            return Some(format!("\x1b[<{button};{column};{row}{end}").into());
        }
        let numbers = [button, column, row].map(|number| number + 32).into_iter();
        let numbers = if mode.contains(TermMode::UTF8_MOUSE) {
            numbers
                .map(|number| char::from_u32(number.into()))
                .collect::<Option<String>>()?
                .into_bytes()
        } else {
            numbers
                .map(|number| number.try_into().ok())
                .collect::<Option<_>>()?
        };
        Some([b"\x1b[M", &numbers[..]].concat())
    }
}

fn modifiers_of(chord: Chord) -> u8 {
    1 + u8::from(chord.shift) + 2 * u8::from(chord.alt || chord.meta) + 4 * u8::from(chord.ctrl)
}

/// The number by which the extended protocols name a key. The other keys need none.
fn code_of(key: Key) -> Option<u32> {
    match key {
        Key::Char(character) => Some(character.to_ascii_lowercase().into()),
        Key::Enter => Some(13),
        Key::Tab => Some(9),
        Key::Backspace => Some(127),
        Key::Escape => Some(27),
        _ => None,
    }
}

/// Whether its traditional bytes are those of the same key with fewer modifiers.
fn loses_a_modifier(chord: Chord) -> bool {
    match chord.key {
        Key::Enter | Key::Escape => chord.shift || chord.ctrl,
        Key::Tab => chord.ctrl,
        Key::Backspace => chord.shift,
        Key::Char(character) => chord.ctrl && (chord.shift || control(character) == character),
        _ => false,
    }
}

fn control(character: char) -> char {
    match character.to_ascii_uppercase() {
        ' ' | '2' => '\0',
        '/' | '-' => '\x1f',
        '?' => '\x7f',
        upper @ '@'..='_' => char::from(upper as u8 & 0x1f),
        _ => character,
    }
}
