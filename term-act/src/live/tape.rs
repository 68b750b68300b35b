//! Where a live program's bytes go: through the mask, to the raw file, the screen and the plain text.

use crew_evidence::Result;
use crew_evidence::record::Step;
use crew_evidence::text::MASK;

use super::echo::Echoes;
use super::mask::Mask;
use super::wait::Recent;
use crate::flow::Flow;
use crate::program::Program;
use crate::recording::{Kind, Raw, Spool, Transcript};
use crate::request::{Launch, Size};
use crate::screen::Screen;
use crate::utf8::Decoder;

/// Of the output since the last input, so many bytes can be searched.
const REMEMBERED: usize = 1 << 20;

pub struct Tape {
    pub screen: Screen,
    pub echoes: Echoes,
    raw: Raw,
    decoder: Decoder,
    mask: Mask,
    whole: (Flow, Spool),
    since: (Flow, String),
    indent: String,
    screen_before_input: String,
}

impl Tape {
    pub fn new(launch: &Launch, step: &Step) -> Result<Self> {
        let (size, cap) = (launch.size.unwrap_or_default(), launch.max_output.unwrap_or_default().0);
        Ok(Self {
            screen: Screen::new(size),
            echoes: Echoes::default(),
            raw: Raw::create(step, &launch.slug(), size, false, cap)?,
            decoder: Decoder::default(),
            mask: Mask::default(),
            whole: (Flow::new(size), Spool::new(cap, &step.path("").with_file_name(""))),
            since: (Flow::new(size), String::new()),
            indent: String::new(),
            screen_before_input: String::new(),
        })
    }

    /// Returns the answers to any queries in it.
    pub fn take(&mut self, bytes: &[u8]) -> String {
        let text = self.decoder.decode(bytes);
        if self.mask.is_empty() {
            self.raw.add(Kind::Stdout, bytes);
            return self.draw(&text);
        }
        let masked = self.mask.feed(&text);
        self.take_masked(&masked)
    }

    fn take_masked(&mut self, text: &str) -> String {
        self.raw.add(Kind::Stdout, text.as_bytes());
        self.draw(text)
    }

    fn draw(&mut self, text: &str) -> String {
        self.whole.1.add(&self.whole.0.feed(text));
        let (flow, since) = &mut self.since;
        since.push_str(&flow.feed(text));
        if since.len() > 2 * REMEMBERED {
            since.drain(..(since.len() - REMEMBERED..).find(|at| since.is_char_boundary(*at)).unwrap_or(0));
        }
        self.screen.feed(text)
    }

    /// The program has paused. What the mask held back is shown, and all is put on disk.
    pub fn catch_up(&mut self, program: &mut Program) {
        let held = self.mask.release();
        program.send(self.take_masked(&held).as_bytes());
        self.raw.flush();
    }

    pub fn end_turn(&mut self, program: &mut Program) {
        self.catch_up(program);
        self.mask.forget_short_secrets();
    }

    /// From here on, output counts as the input's doing.
    pub fn mark_input(&mut self) {
        // From the cursor's own column, so that lines wrap where they do on the screen.
        self.since = (Flow::new(self.screen.size()), String::new());
        self.indent = " ".repeat(self.screen.cursor().column - 1);
        self.since.0.feed(&self.indent);
        self.screen_before_input = self.screen.lines();
        self.echoes.begin_input();
    }

    pub fn keep_secret(&mut self, secret: &str) {
        self.mask.add(secret);
    }

    pub fn note_input(&mut self, bytes: &[u8], is_secret: bool) {
        self.raw.add(Kind::Input, if is_secret { MASK.as_bytes() } else { bytes });
    }

    pub fn resize(&mut self, size: Size) {
        self.raw.add(Kind::Resize, size.to_string().as_bytes());
        self.screen.resize(size);
        self.whole.0.resize(size);
        self.mark_input();
    }

    /// For our own words, such as a request's.
    pub fn masked(&self, text: &str) -> String {
        self.mask.in_plain_text(text)
    }

    pub fn since_input(&self) -> String {
        let text = self.since.1.clone() + &self.since.0.rest();
        text.strip_prefix(&self.indent).unwrap_or(&text).to_owned()
    }

    pub fn recent(&self) -> Recent {
        Recent {
            printed: self.echoes.taken_from_output(self.without_the_old_line(&self.since_input())),
            screen: self.echoes.taken_from_screen(&self.screen.lines()),
            screen_before: self.echoes.taken_from_screen(&self.screen_before_input),
        }
    }

    /// An editor may draw its line once more before it leaves it, as bash does after a paste.
    fn without_the_old_line<'a>(&self, output: &'a str) -> &'a str {
        let (first, rest) = output.split_at(output.find('\n').unwrap_or(0));
        let old_line = self.screen_before_input.lines().rfind(|line| !line.trim().is_empty());
        if !self.indent.is_empty() && old_line.is_some_and(|old| old.ends_with(first.trim())) { rest } else { output }
    }

    /// Expected text as it would be shown, if it holds a secret.
    pub fn as_shown(&self, text: &str) -> String {
        self.mask.starred(text)
    }

    /// Returns a note if output was dropped.
    pub fn finish(self, transcript: &mut Transcript, step: &mut Step) -> Result<Option<String>> {
        let (flow, mut spool) = self.whole;
        spool.add(&flow.rest());
        transcript.write_section("all of its output", spool)?;
        self.raw.finish(step)
    }
}
