//! Keys, text, the mouse, signals and sizes.

use std::time::Duration;

use crew_evidence::key::{Chord, Key};
use crew_evidence::{Code, Failure, Result};
use tracing::{debug, debug_span};

use super::{LiveProgram, Operation};
use crate::program::LineDiscipline;
use crate::request::{Cell, Click, Input, Scroll, Wheel};
use crate::screen::MouseEvent;

/// A longer text goes at once, and not key by key.
const MOST_KEYS: usize = 500;
/// A terminal that collects lines drops what passes 4,095 bytes, so a longer line
/// is handed over in pieces.
const PIECE_OF_A_LINE: usize = 1000;
const FLUSH_LINE: &[u8] = b"\x04";

/// The character that a key types, if it is no command.
pub fn printable(chord: Chord) -> Option<char> {
    match chord.key {
        Key::Char(character) if !chord.ctrl && !chord.alt && !chord.meta => Some(character),
        _ => None,
    }
}

fn send_failure(what: &str, error: &std::io::Error) -> Failure {
    Code::NoTerminal.because(
        format!("cannot {what}: {}", crew_evidence::text::in_words(error)),
        "The program may have just ended; see `term-act screen`.",
    )
}

impl LiveProgram {
    /// `is_secret` becomes false once it is known that no secret was given.
    pub(super) fn send_input(
        &mut self,
        input: Input,
        operation: &Operation,
        is_secret: &mut bool,
    ) -> Result<()> {
        let _span = debug_span!("input").entered();
        match input {
            Input::Type(typing) => {
                let text = operation
                    .secret
                    .or(typing.text.as_deref())
                    .unwrap_or_default();
                let mut text = text.replace("\r\n", "\n");
                if typing.enter {
                    text.push('\n');
                }
                let is_marked = typing.secret || operation.secret.is_some();
                *is_secret = self.type_lines(operation, &text, is_marked)?;
            }
            Input::Paste(paste) => *is_secret = self.paste(operation, &paste.text)?,
            Input::Press(press) => *is_secret = self.press(operation, &press.keys)?,
            Input::Click(click) => self.click(operation, click)?,
            Input::Scroll(scroll) => self.scroll(operation, scroll)?,
            Input::Signal(signal) => {
                self.mark_input();
                self.program
                    .signal_foreground(signal.name.1)
                    .map_err(|error| send_failure("send the signal", &error))?;
            }
            Input::Resize(resize) => {
                self.drain();
                self.output.resize(resize.size);
                self.program
                    .resize(resize.size)
                    .map_err(|error| send_failure("resize the terminal", &error))?;
            }
        }
        Ok(())
    }

    fn mark_input(&mut self) {
        self.drain();
        self.output.mark_input();
    }

    fn discipline(&self) -> LineDiscipline {
        self.program.discipline().unwrap_or(LineDiscipline {
            by_line: false,
            echoes: false,
        })
    }

    fn is_at_a_password_prompt(&self) -> bool {
        self.discipline().by_line && !self.discipline().echoes
    }

    fn send(&mut self, bytes: &[u8], is_secret: bool) {
        self.output.note_input(bytes, is_secret);
        self.program.send(bytes);
    }

    /// Notes text that is about to be sent. Returns whether it is a secret.
    fn note_typing(&mut self, text: &str, is_marked: bool) -> bool {
        let is_at_a_prompt = self.is_at_a_password_prompt();
        if is_marked || is_at_a_prompt {
            self.learn_password(text);
        }
        self.output
            .echoes
            .typed(&self.output.actual.screen.prompt(), text, !is_at_a_prompt);
        (is_marked || is_at_a_prompt) && !text.is_empty()
    }

    fn learn_password(&mut self, password: &str) {
        self.secrets.infer(password);
        self.output.mask_typing(password);
    }

    /// Sends what may be a password. Returns whether it was one.
    fn answer_prompt(&mut self, operation: &Operation, text: &str, bytes: &[u8]) -> bool {
        let is_hidden = self.send_and_see_if_hidden(operation, text, bytes);
        if is_hidden {
            self.learn_password(text);
        }
        is_hidden
    }

    /// Each line waits for its own prompt. Returns whether any was a secret.
    fn type_lines(&mut self, operation: &Operation, text: &str, is_marked: bool) -> Result<bool> {
        let mut has_a_secret = is_marked;
        for (index, line) in text.split_inclusive('\n').enumerate() {
            self.await_listener(operation)?;
            if index == 0 {
                self.mark_input();
            }
            let (words, is_entered) = line
                .strip_suffix('\n')
                .map_or((line, false), |words| (words, true));
            let mut is_secret = self.note_typing(words, is_marked);
            if !is_secret && self.may_be_hidden(words) {
                is_secret = self.answer_prompt(operation, words, words.as_bytes());
            } else {
                self.send_text(words, is_secret);
            }
            has_a_secret |= is_secret;
            if is_entered {
                // A program that reads the text and its Enter together may take them for a paste.
                self.settle(operation);
                self.send(b"\r", false);
                self.output.echoes.entered();
                self.await_reading();
            }
        }
        Ok(has_a_secret)
    }

    fn send_text(&mut self, text: &str, is_secret: bool) {
        if self.discipline().by_line && text.len() > 4 * PIECE_OF_A_LINE {
            let pieces: Vec<&[u8]> = text.as_bytes().chunks(PIECE_OF_A_LINE).collect();
            self.output.note_input(text.as_bytes(), is_secret);
            return self.program.send(&pieces.join(FLUSH_LINE));
        }
        // An editor that redraws at each key would show every beginning of a secret.
        let holds_a_secret = is_secret || !self.secrets.find(text).is_empty();
        if self.discipline().by_line || holds_a_secret || text.len() > MOST_KEYS {
            return self.send(text.as_bytes(), is_secret);
        }
        for key in text.chars() {
            self.await_reading();
            self.send(key.encode_utf8(&mut [0; 4]).as_bytes(), false);
        }
    }

    fn paste(&mut self, operation: &Operation, text: &str) -> Result<bool> {
        self.await_listener(operation)?;
        if !self.output.actual.screen.brackets_pastes() {
            return self.type_lines(operation, &text.replace("\r\n", "\n"), false);
        }
        self.mark_input();
        let mut lines = text.lines();
        let first_line = lines.next().unwrap_or_default();
        let is_secret = self.note_typing(first_line, false);
        for line in lines {
            self.output.echoes.entered();
            self.output.echoes.typed("", line, true);
        }
        // The closing mark inside the text would turn the rest into keys.
        let body = text
            .replace("\r\n", "\r")
            .replace('\n', "\r")
            .replace('\x1b', "");
        let bracketed = format!("\x1b[200~{body}\x1b[201~");
        if !is_secret && self.may_be_hidden(first_line) {
            return Ok(self.answer_prompt(operation, first_line, bracketed.as_bytes()));
        }
        self.send(bracketed.as_bytes(), is_secret);
        Ok(is_secret)
    }

    fn press(&mut self, operation: &Operation, keys: &[Chord]) -> Result<bool> {
        let mut has_a_secret = false;
        for (index, &chord) in keys.iter().enumerate() {
            if index > 0 {
                self.settle(operation);
            }
            let is_urgent =
                chord.ctrl && matches!(chord.key, Key::Char('c' | 'C' | 'z' | 'Z' | '\\'));
            if !is_urgent {
                self.await_listener(operation)?;
            }
            if index == 0 {
                self.mark_input();
            }
            let Some(bytes) = self.output.actual.screen.bytes_of(chord) else {
                let error =
                    format!("{chord} was not sent, as the program would take it for another key");
                let hint = "A terminal sends it only to a program that has turned on the kitty keyboard protocol or modifyOtherKeys.";
                return Err(Code::Refused.because(error, hint));
            };
            let mut is_secret = printable(chord).is_some() && self.is_at_a_password_prompt();
            if printable(chord).is_some() {
                let prompt = self.output.actual.screen.prompt();
                self.output.echoes.typed(&prompt, &bytes, !is_secret);
            } else {
                self.output.echoes.entered();
            }
            let is_in_doubt =
                !is_secret && printable(chord).is_some() && self.may_be_hidden(&bytes);
            if is_in_doubt {
                is_secret = self.send_and_see_if_hidden(operation, &bytes, bytes.as_bytes());
            }
            if is_secret && let Some(letter) = printable(chord) {
                self.pressed_password.push(letter);
            } else {
                let password = std::mem::take(&mut self.pressed_password);
                self.learn_password(&password);
            }
            has_a_secret |= is_secret;
            if !is_in_doubt {
                self.send(bytes.as_bytes(), is_secret);
            }
        }
        Ok(has_a_secret)
    }

    fn click(&mut self, operation: &Operation, click: &Click) -> Result<()> {
        self.await_mouse(operation)?;
        let cell = match click.at {
            Some(cell) => cell,
            None => self.find(operation, click.text.as_deref().unwrap_or_default())?,
        };
        self.use_mouse(cell, &[MouseEvent::Press, MouseEvent::Release])?;
        self.last_click = Some(cell);
        Ok(())
    }

    fn scroll(&mut self, operation: &Operation, scroll: &Scroll) -> Result<()> {
        self.await_mouse(operation)?;
        let size = self.output.actual.screen.size();
        let last_click = self
            .last_click
            .filter(|cell| cell.column <= size.columns && cell.row <= size.rows);
        let cell = last_click.unwrap_or(Cell {
            column: size.columns.div_ceil(2),
            row: size.rows.div_ceil(2),
        });
        let event = if scroll.direction == Wheel::Up {
            MouseEvent::WheelUp
        } else {
            MouseEvent::WheelDown
        };
        self.use_mouse(cell, &vec![event; scroll.turns.unwrap_or(1).into()])
    }

    fn await_mouse(&mut self, operation: &Operation) -> Result<()> {
        let listened = self.await_listener(operation);
        self.drain();
        if !self.has_ended() && !self.output.actual.screen.has_mouse() {
            return Err(Code::Refused.because(
                "the program has not turned the mouse on",
                "Use the keyboard, with `press`.",
            ));
        }
        listened
    }

    fn use_mouse(&mut self, cell: Cell, events: &[MouseEvent]) -> Result<()> {
        let out_of_reach = || {
            let error = format!(
                "the mouse cannot report {cell} on this {} screen",
                self.output.actual.screen.size()
            );
            Code::Refused.because(
                error,
                "Columns and rows count from 1, and the oldest encoding stops at 223.",
            )
        };
        let reports: Option<Vec<Vec<u8>>> = events
            .iter()
            .map(|event| self.output.actual.screen.mouse_report(*event, cell))
            .collect();
        let reports = reports.ok_or_else(out_of_reach)?;
        self.mark_input();
        for report in reports {
            self.await_reading();
            self.send(&report, false);
        }
        Ok(())
    }

    fn find(&mut self, operation: &Operation, text: &str) -> Result<Cell> {
        loop {
            match &self.output.actual.screen.places_of(text)[..] {
                [only] => return Ok(*only),
                [] if operation.stop_reason().is_some() || self.has_ended() => {
                    let reason = operation.stop_reason().unwrap_or("the program ended");
                    debug!(reason, "the wait for the text to click ended");
                    return Err(Code::TargetMissing.because(
                        format!("\"{text}\" is not on the screen"),
                        "The reply shows what is.",
                    ));
                }
                [] => {
                    self.read_output(Duration::from_millis(20));
                }
                places => {
                    let listed: Vec<String> =
                        places.iter().take(8).map(ToString::to_string).collect();
                    let error = format!(
                        "\"{text}\" is on the screen {} times, at {}",
                        places.len(),
                        listed.join(" and ")
                    );
                    return Err(Code::TargetAmbiguous.because(
                        error,
                        "Give more of its words, or choose one with --at COL,ROW.",
                    ));
                }
            }
        }
    }
}
