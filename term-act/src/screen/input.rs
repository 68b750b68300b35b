//! The bytes that xterm sends for a key or the mouse, in the modes that the program has set.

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

    pub fn bytes_of(&self, chord: Chord) -> String {
        let has_alt = chord.alt || chord.meta;
        let modifiers =
            1 + u8::from(chord.shift) + 2 * u8::from(has_alt) + 4 * u8::from(chord.ctrl);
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

fn control(character: char) -> char {
    match character.to_ascii_uppercase() {
        ' ' | '2' => '\0',
        '/' | '-' => '\x1f',
        '?' => '\x7f',
        upper @ '@'..='_' => char::from(upper as u8 & 0x1f),
        _ => character,
    }
}
