//! What a terminal shows, as a pure function of the text that it was sent.

mod input;
mod modes;
mod styles;
#[cfg(test)]
mod tests;
mod text;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event, EventListener, WindowSize};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::term::{Config, TermMode};
use alacritty_terminal::vte::ansi::{NamedColor, Processor, Rgb, Timeout};

pub use self::input::MouseEvent;
use self::modes::ExtraModes;
pub use self::styles::{Colour, Span, Style};
pub use self::text::Cursor;
use crate::request::Size;

/// Older ways to switch to the alternate screen, which the emulator knows only as 1049.
const SEQUENCE_ALIASES: [(&str, &str); 4] = [
    ("\x1b[?47h", "\x1b[?1049h"),
    ("\x1b[?47l", "\x1b[?1049l"),
    ("\x1b[?1047h", "\x1b[?1049h"),
    ("\x1b[?1047l", "\x1b[?1049l"),
];

pub struct Screen {
    terminal: Term<Queries>,
    parser: Processor<DrawAtOnce>,
    queries: Receiver<Event>,
    /// The start of what may become one of the aliased sequences.
    held: String,
    extra_modes: ExtraModes,
}

struct Queries(Sender<Event>);

impl EventListener for Queries {
    fn send_event(&self, event: Event) {
        if matches!(
            event,
            Event::PtyWrite(_) | Event::ColorRequest(..) | Event::TextAreaSizeRequest(_)
        ) {
            let _ = self.0.send(event);
        }
    }
}

/// Holding back a synchronized update would make the screen depend on the clock.
/// Readers wait for its end instead.
#[derive(Default)]
struct DrawAtOnce;

impl Timeout for DrawAtOnce {
    fn set_timeout(&mut self, _: Duration) {}

    fn clear_timeout(&mut self) {}

    fn pending_timeout(&self) -> bool {
        false
    }
}

impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        self.rows.into()
    }

    fn screen_lines(&self) -> usize {
        self.rows.into()
    }

    fn columns(&self) -> usize {
        self.columns.into()
    }
}

impl Screen {
    pub fn new(size: Size) -> Self {
        let (sender, queries) = channel();
        let terminal = Term::new(
            Config {
                scrolling_history: 0,
                kitty_keyboard: true,
                ..Config::default()
            },
            &size,
            Queries(sender),
        );
        Self {
            terminal,
            parser: Processor::new(),
            queries,
            held: String::new(),
            extra_modes: ExtraModes::default(),
        }
    }

    /// Draws the text, and returns the answers to any queries in it.
    /// A program may block until it has them.
    pub fn feed(&mut self, text: &str) -> String {
        self.extra_modes.feed(text);
        if self.held.is_empty() && !text.contains('\x1b') {
            for part in without_what_scrolls_away(text, self.size().rows.into()) {
                self.parser.advance(&mut self.terminal, part.as_bytes());
            }
        } else {
            let mut text = std::mem::take(&mut self.held) + text;
            let is_unfinished = |start: &usize| {
                SEQUENCE_ALIASES.iter().any(|(old, _)| {
                    old.len() > text.len() - start && old.starts_with(&text[*start..])
                })
            };
            if let Some(start) = text.rfind('\x1b').filter(is_unfinished) {
                self.held = text.split_off(start);
            }
            for (old, new) in SEQUENCE_ALIASES {
                if text.contains(old) {
                    text = text.replace(old, new);
                }
            }
            self.parser.advance(&mut self.terminal, text.as_bytes());
        }
        self.queries
            .try_iter()
            .map(|query| self.answer(query))
            .collect()
    }

    /// The program has said that what it is drawing is not whole yet.
    pub fn is_half_drawn(&self) -> bool {
        self.extra_modes.is_updating
    }

    pub fn size(&self) -> Size {
        Size {
            columns: self.terminal.columns() as u16,
            rows: self.terminal.screen_lines() as u16,
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.terminal.resize(size);
    }

    /// What a program that has ended should have put back.
    pub fn unrestored_modes(&self) -> Vec<&'static str> {
        let mode = self.terminal.mode();
        let mut unrestored = Vec::new();
        if !mode.contains(TermMode::SHOW_CURSOR) {
            unrestored.push("the cursor hidden");
        }
        if mode.contains(TermMode::ALT_SCREEN) {
            unrestored.push("the alternate screen on");
        }
        if mode.intersects(TermMode::MOUSE_MODE) {
            unrestored.push("the mouse on");
        }
        unrestored
    }

    fn answer(&self, query: Event) -> String {
        let grey = |level| Rgb {
            r: level,
            g: level,
            b: level,
        };
        match query {
            Event::PtyWrite(answer) => answer,
            Event::ColorRequest(index, answer) => {
                let is_background = index == NamedColor::Background as usize;
                answer(grey(if is_background { 0 } else { 0xe5 }))
            }
            Event::TextAreaSizeRequest(answer) => {
                let Size {
                    columns: num_cols,
                    rows: num_lines,
                } = self.size();
                answer(WindowSize {
                    num_lines,
                    num_cols,
                    cell_width: 8,
                    cell_height: 16,
                })
            }
            _ => String::new(),
        }
    }
}

/// Plain lines that two more screenfuls follow leave no trace, and drawing them
/// is most of a flood's cost.
fn without_what_scrolls_away(text: &str, rows: usize) -> [&str; 2] {
    let line_ends = || {
        text.match_indices('\n')
            .map(|(at, _)| at)
            .filter(|at| text[..*at].ends_with('\r'))
    };
    let is_plain = |middle: &str| {
        middle.bytes().fold(true, |is_plain, byte| {
            is_plain & (byte >= b' ' || byte == b'\r' || byte == b'\n' || byte == b'\t')
        })
    };
    match (line_ends().next(), line_ends().nth_back(2 * rows)) {
        (Some(first), Some(last)) if first < last && is_plain(&text[first..last]) => {
            [&text[..first], &text[last..]]
        }
        _ => [text, ""],
    }
}
