//! What a terminal showed, in colour, and the keys that it got, made again from a step's timed bytes. Pure.

use crew_evidence::text::{clipped, escape_controls};

use crate::recording::{EventKind, parse_raw, with_carriage_returns};
use crate::screen::{Screen, Span};
use crate::utf8::Decoder;

/// A command's output is drawn on a screen this tall, so that little scrolls away.
const TALL: u16 = 300;
const MOST_SNAPSHOTS: usize = 240;
const MOST_KEYS: usize = 500;
const MOST_BYTES: usize = 2 << 20;
/// Output that comes sooner than this after the last is part of the same drawing.
const PAUSE_MICROSECONDS: u64 = 40_000;
/// A program that never pauses is still shown this often.
const INTERVAL_MICROSECONDS: u64 = 100_000;

#[derive(Debug, Default)]
pub struct Playback {
    pub snapshots: Vec<ScreenSnapshot>,
    pub keys: Vec<KeyPress>,
    /// The time of its last input or output.
    pub milliseconds: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ScreenSnapshot {
    pub milliseconds: u64,
    /// Rows end in a line feed.
    pub spans: Vec<Span>,
}

/// A key, or text that was typed at once.
#[derive(Debug, PartialEq)]
pub struct KeyPress {
    pub milliseconds: u64,
    pub name: String,
}

impl Playback {
    /// A live program's screen at each pause, or else the whole output as one snapshot.
    /// None if there is too much of it.
    pub fn of(raw: &[u8], is_live: bool) -> Option<Self> {
        if raw.len() > MOST_BYTES {
            return None;
        }
        let (header, events) = parse_raw(raw)?;
        let mut size = header.size;
        if !is_live {
            size.rows = TALL;
        }
        let mut screen = Screen::new(size);
        let mut playback = Self::default();
        let mut decoders = <[Decoder; 2]>::default();
        let mut last_look = 0;
        let mut events = events.peekable();
        while let Some((kind, time, bytes)) = events.next() {
            playback.milliseconds = time / 1000;
            match kind {
                EventKind::Stdout | EventKind::Stderr => {
                    let text = decoders[usize::from(kind == EventKind::Stderr)].decode(bytes);
                    screen.feed(&with_carriage_returns(&text, header.piped));
                }
                EventKind::Resize => {
                    if let Ok(size) = String::from_utf8_lossy(bytes).parse() {
                        screen.resize(size);
                    }
                }
                EventKind::Input if is_live => playback.add_key(&screen, bytes),
                EventKind::Input | EventKind::Gap => {}
            }
            let is_due = events.peek().is_none_or(|(next, then, _)| {
                let pauses = then.saturating_sub(time) > PAUSE_MICROSECONDS;
                let is_overdue = then.saturating_sub(last_look) > INTERVAL_MICROSECONDS;
                is_live && (*next == EventKind::Input || pauses || is_overdue)
            });
            if is_due {
                last_look = time;
                playback.add_snapshot(screen.spans());
            }
        }
        (is_live || screen.cursor().row < usize::from(TALL)).then_some(playback)
    }

    fn add_key(&mut self, screen: &Screen, bytes: &[u8]) {
        if self.keys.len() < MOST_KEYS {
            self.keys.push(KeyPress {
                milliseconds: self.milliseconds,
                name: name_of(&String::from_utf8_lossy(bytes), screen),
            });
        }
    }

    fn add_snapshot(&mut self, spans: Vec<Span>) {
        let snapshots = &mut self.snapshots;
        if spans.is_empty() || snapshots.last().is_some_and(|last| last.spans == spans) {
            return;
        }
        snapshots.push(ScreenSnapshot {
            milliseconds: self.milliseconds,
            spans,
        });
        if snapshots.len() > MOST_SNAPSHOTS {
            let time_shown = |place: &usize| {
                let next = snapshots[place + 1].milliseconds;
                next.saturating_sub(snapshots[*place].milliseconds)
            };
            let briefest = (1..MOST_SNAPSHOTS).min_by_key(time_shown);
            snapshots.remove(briefest.unwrap_or(1));
        }
    }
}

fn name_of(input: &str, screen: &Screen) -> String {
    if input.starts_with("\x1b[<") || input.starts_with("\x1b[M") {
        return "Mouse".to_owned();
    }
    if let Some(chord) = screen.chord_of(input) {
        return chord.to_string();
    }
    let text = input
        .trim_start_matches("\x1b[200~")
        .trim_end_matches("\x1b[201~");
    clipped(&escape_controls(text), 60).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_named_as_it_would_be_pressed_or_typed() {
        let screen = Screen::new("80x24".parse().unwrap());
        let inputs = [
            "\r",
            "\x1b[A",
            "\x03",
            "\x1b[Z",
            "\x1b[15~",
            " ",
            "Q",
            "\x1b[200~a b\x1b[201~",
        ];
        assert_eq!(
            inputs.map(|input| name_of(input, &screen)),
            [
                "Enter",
                "Up",
                "Ctrl+c",
                "Shift+Tab",
                "F5",
                "Space",
                "Q",
                "a b"
            ]
        );
    }
}
