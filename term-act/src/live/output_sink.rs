//! Where a live program's bytes go:
//! as they are to what expectations see, and masked to all that is shown or kept.

use crew_evidence::record::Step;
use crew_evidence::secrets::{MASK, MaskedStream};
use crew_evidence::{Result, Secrets};

use super::echo::Echoes;
use crate::expectation::RecentOutput;
use crate::plain_text::PlainText;
use crate::recording::{EventKind, RawFile, Spool, Transcript};
use crate::request::{Launch, Size};
use crate::screen::Screen;
use crate::utf8::Decoder;

/// Of the output since the last input, so many bytes can be searched.
const REMEMBERED: usize = 1 << 20;

pub struct OutputSink {
    /// With its secrets. It is for deciding, and must never be shown.
    pub actual: View,
    pub masked: View,
    pub echoes: Echoes,
    raw: RawFile,
    mask: MaskedStream,
    /// All of the masked output, on its way to the transcript.
    whole_text: PlainText,
    spool: Spool,
}

/// The screen, and the plain text since the last input.
pub struct View {
    pub screen: Screen,
    decoder: Decoder,
    plain: PlainText,
    since_input: String,
    indent: String,
    screen_before_input: String,
}

impl View {
    fn new(size: Size) -> Self {
        Self {
            screen: Screen::new(size),
            decoder: Decoder::default(),
            plain: PlainText::new(size),
            since_input: String::new(),
            indent: String::new(),
            screen_before_input: String::new(),
        }
    }

    /// Returns the answers to any queries in the text.
    fn draw(&mut self, text: &str) -> String {
        let since = &mut self.since_input;
        since.push_str(&self.plain.feed(text));
        if since.len() > 2 * REMEMBERED {
            let start = (since.len() - REMEMBERED..).find(|at| since.is_char_boundary(*at));
            since.drain(..start.unwrap_or(0));
        }
        self.screen.feed(text)
    }

    fn mark_input(&mut self) {
        self.plain = PlainText::new(self.screen.size());
        self.since_input.clear();
        // From the cursor's own column, so that lines wrap where they do on the screen.
        self.indent = " ".repeat(self.screen.cursor().column - 1);
        self.plain.feed(&self.indent);
        self.screen_before_input = self.screen.lines();
    }

    pub fn since_input(&self) -> String {
        let text = self.since_input.clone() + &self.plain.rest();
        text.strip_prefix(&self.indent).unwrap_or(&text).to_owned()
    }

    /// An editor may draw its line once more before it leaves it, as bash does after a paste.
    fn without_the_old_line<'a>(&self, output: &'a str) -> &'a str {
        let (first, rest) = output.split_at(output.find('\n').unwrap_or(0));
        let old_line = self
            .screen_before_input
            .lines()
            .rfind(|line| !line.trim().is_empty());
        if !self.indent.is_empty() && old_line.is_some_and(|old| old.ends_with(first.trim())) {
            rest
        } else {
            output
        }
    }

    pub fn recent(&self, echoes: &Echoes) -> RecentOutput {
        RecentOutput {
            printed: echoes.removed_from_output(self.without_the_old_line(&self.since_input())),
            screen: echoes.removed_from_screen(&self.screen.lines()),
            screen_before: echoes.removed_from_screen(&self.screen_before_input),
        }
    }
}

impl OutputSink {
    pub fn new(launch: &Launch, step: &Step, secrets: &Secrets) -> Result<Self> {
        let size = launch.size.unwrap_or_default();
        let cap = launch.max_output.unwrap_or_default().0;
        Ok(Self {
            actual: View::new(size),
            masked: View::new(size),
            echoes: Echoes::default(),
            raw: RawFile::create(step, &launch.slug(), size, false, cap)?,
            mask: MaskedStream::new(secrets),
            whole_text: PlainText::new(size),
            spool: Spool::new(cap, step.folder()),
        })
    }

    /// Returns the answers to any queries in it.
    pub fn feed(&mut self, bytes: &[u8]) -> String {
        let masked = self.mask.feed(bytes);
        self.feed_masked(&masked);
        let text = self.actual.decoder.decode(bytes);
        self.actual.draw(&text)
    }

    fn feed_masked(&mut self, bytes: &[u8]) {
        self.raw.add(EventKind::Stdout, bytes);
        let text = self.masked.decoder.decode(bytes);
        let drawn = self.whole_text.feed(&text);
        self.spool.add(&self.mask.starred_again(&drawn));
        self.masked.draw(&text);
    }

    /// The program has paused. What the mask held back is shown, and all is put on disk.
    pub fn catch_up(&mut self) {
        let held = self.mask.release();
        self.feed_masked(&held);
        self.raw.flush();
    }

    pub fn end_operation(&mut self) {
        self.catch_up();
        self.mask.end_typing();
    }

    /// From here on, output counts as the response to this input.
    pub fn mark_input(&mut self) {
        self.actual.mark_input();
        self.masked.mark_input();
        self.echoes.begin_input();
    }

    pub fn mask_typing(&mut self, secret: &str) {
        self.mask.mask_typing(secret);
    }

    pub fn note_input(&mut self, bytes: &[u8], is_secret: bool) {
        let masked = if is_secret {
            MASK.into()
        } else {
            self.mask.starred_bytes(bytes)
        };
        self.raw.add(EventKind::Input, &masked);
    }

    pub fn resize(&mut self, size: Size) {
        self.raw.add(EventKind::Resize, size.to_string().as_bytes());
        self.actual.screen.resize(size);
        self.masked.screen.resize(size);
        self.whole_text.resize(size);
        self.mark_input();
    }

    /// Text of our own, such as a request's, masked as the program's output is.
    pub fn starred(&self, text: &str) -> String {
        self.mask.starred(text)
    }

    /// Returns a note if output was dropped.
    pub fn finish(self, transcript: &mut Transcript, step: &mut Step) -> Result<Option<String>> {
        let mut spool = self.spool;
        spool.add(&self.mask.starred_again(&self.whole_text.rest()));
        transcript.write_section("all of its output", spool)?;
        self.raw.finish(step)
    }
}
