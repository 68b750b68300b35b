//! What a terminal showed, in colour, made again from a step's timed bytes. Pure.

use crate::recording::{EventKind, parse_raw, with_carriage_returns};

use crate::screen::{Screen, Span};
use crate::utf8::Decoder;

/// A command's output is drawn on a screen this tall, so that little scrolls away.
const TALL: u16 = 300;
const MOST_SNAPSHOTS: usize = 120;
const MOST_BYTES: usize = 2 << 20;
/// Output that comes sooner than this after the last is part of the same drawing.
const PAUSE_MICROSECONDS: u64 = 40_000;

#[derive(Clone, Debug, PartialEq)]
pub struct ScreenSnapshot {
    pub milliseconds: u64,
    /// Rows end in a line feed.
    pub spans: Vec<Span>,
}

/// A live program's screen at each pause, or else the whole output as one snapshot.
/// None if there is too much of it.
pub fn screen_snapshots(raw: &[u8], is_live: bool) -> Option<Vec<ScreenSnapshot>> {
    if raw.len() > MOST_BYTES {
        return None;
    }
    let (header, events) = parse_raw(raw)?;
    let mut size = header.size;
    if !is_live {
        size.rows = TALL;
    }
    let mut screen = Screen::new(size);
    let mut snapshots = Vec::<ScreenSnapshot>::new();
    let mut decoders = <[Decoder; 2]>::default();
    let mut events = events.peekable();
    while let Some((kind, time, bytes)) = events.next() {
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
            EventKind::Input | EventKind::Gap => {}
        }
        let is_at_a_pause = events.peek().is_none_or(|(next, then, _)| {
            is_live && (*next == EventKind::Input || then.saturating_sub(time) > PAUSE_MICROSECONDS)
        });
        if is_at_a_pause {
            let spans = screen.spans();
            let is_new = snapshots.last().is_none_or(|last| last.spans != spans);
            if is_new && !spans.is_empty() {
                snapshots.push(ScreenSnapshot {
                    milliseconds: time / 1000,
                    spans,
                });
            }
        }
        if snapshots.len() > 2 * MOST_SNAPSHOTS {
            snapshots = snapshots.into_iter().step_by(2).collect();
        }
    }
    (is_live || screen.cursor().row < usize::from(TALL)).then_some(snapshots)
}
