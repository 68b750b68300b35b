//! What a terminal showed, in colour, made again from a step's timed bytes. Pure.

use crate::recording::{Kind, for_a_screen, parse_raw};
use crate::request::Size;
use crate::screen::{Screen, Span};
use crate::utf8::Decoder;

/// A command's output is drawn on a screen this tall, so that little scrolls away.
const TALL: u16 = 300;
const MOST_STILLS: usize = 120;
const MOST_BYTES: usize = 2 << 20;
/// Output that comes sooner than this after the last is part of the same drawing.
const PAUSE_MICROSECONDS: u64 = 40_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Still {
    pub milliseconds: u64,
    /// Rows end in a line feed.
    pub spans: Vec<Span>,
}

/// A live program's screen at each pause, or else the whole output as one still. None if there is too much of it.
pub fn stills(raw: &[u8], is_live: bool) -> Option<Vec<Still>> {
    let (header, events) = parse_raw(raw).filter(|_| raw.len() <= MOST_BYTES)?;
    let mut screen = Screen::new(if is_live {
        header.size
    } else {
        Size {
            rows: TALL,
            ..header.size
        }
    });
    let (mut stills, mut decoders, mut events) = (
        Vec::<Still>::new(),
        <[Decoder; 2]>::default(),
        events.peekable(),
    );
    while let Some((kind, time, bytes)) = events.next() {
        match kind {
            Kind::Stdout | Kind::Stderr => {
                let text = decoders[usize::from(kind == Kind::Stderr)].decode(bytes);
                screen.feed(&for_a_screen(&text, header.piped));
            }
            Kind::Resize => String::from_utf8_lossy(bytes)
                .parse()
                .into_iter()
                .for_each(|size| screen.resize(size)),
            Kind::Input | Kind::Gap => {}
        }
        if events.peek().is_none_or(|(next, then, _)| {
            is_live && (*next == Kind::Input || then.saturating_sub(time) > PAUSE_MICROSECONDS)
        }) {
            let spans = screen.spans();
            stills.extend(
                (!spans.is_empty() && stills.last().is_none_or(|last| last.spans != spans))
                    .then_some(Still {
                        milliseconds: time / 1000,
                        spans,
                    }),
            );
        }
        if stills.len() > 2 * MOST_STILLS {
            stills = stills.into_iter().step_by(2).collect();
        }
    }
    (is_live || screen.cursor().row < usize::from(TALL)).then_some(stills)
}
