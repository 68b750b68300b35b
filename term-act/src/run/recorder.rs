//! Follows a run's two streams to its end:
//! masks them, records them, and searches them for the expected texts.

use std::time::{Duration, Instant};

use crew_evidence::record::Step;
use crew_evidence::secrets::MaskedStream;
use crew_evidence::text::cut_in_the_middle;
use crew_evidence::{Result, Secrets};
use crew_process::Attention;
use tracing::{debug, debug_span};

use crate::plain_text::PlainText;
use crate::program::{Program, Stream};
use crate::recording::{EventKind, RawFile, Spool, Transcript, with_carriage_returns};
use crate::reply::{CUT_NOTICE, Ended, REPLY_CHARACTERS, TerminalReply};
use crate::request::Run;
use crate::screen::Screen;
use crate::utf8::Decoder;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// One stream on its way from bytes to the transcript.
struct Channel {
    mask: MaskedStream,
    masked: TextStream,
    spool: Spool,
    /// With its secrets. It is only searched for the expected texts.
    actual: TextStream,
    /// The end of the actual text so far, in case an expected text begins there.
    overlap: String,
}

struct TextStream {
    decoder: Decoder,
    plain: PlainText,
}

pub struct Recorder {
    raw: RawFile,
    pub screen: Screen,
    is_piped: bool,
    /// Stdout, then stderr.
    channels: [Channel; 2],
    unseen: Vec<String>,
    pub facts: OutputFacts,
}

/// What `probe` judges a run by, besides its reply.
#[derive(Default)]
pub struct OutputFacts {
    pub has_escapes_in_stdout: bool,
    pub has_colour: bool,
    pub unrestored_modes: Vec<&'static str>,
}

impl Recorder {
    pub fn new(request: &Run, step: &Step, secrets: &Secrets) -> Result<Self> {
        let size = request.launch.size.unwrap_or_default();
        let cap = request.launch.max_output.unwrap_or_default().0;
        let text_stream = || TextStream {
            decoder: Decoder::default(),
            plain: if request.pipe {
                PlainText::unwrapped()
            } else {
                PlainText::new(size)
            },
        };
        let channel = || Channel {
            mask: MaskedStream::new(secrets),
            masked: text_stream(),
            actual: text_stream(),
            spool: Spool::new(cap, step.folder()),
            overlap: String::new(),
        };
        let raw = RawFile::create(step, &request.launch.slug(), size, request.pipe, cap)?;
        Ok(Self {
            raw,
            screen: Screen::new(size),
            is_piped: request.pipe,
            channels: [channel(), channel()],
            unseen: request.expect.clone(),
            facts: OutputFacts::default(),
        })
    }

    /// Records until the program ends. Says why, if we must end it instead.
    pub fn follow(
        &mut self,
        program: &mut Program,
        is_over: impl Fn() -> bool,
        transcript: &mut Transcript,
    ) -> Result<Option<Ended>> {
        let _span = debug_span!("await_exit").entered();
        let mut is_saved = true;
        let mut saved_at = Instant::now();
        let mut idle_since = None;
        loop {
            let has_read = program.read(POLL_INTERVAL, |stream, bytes| self.feed(stream, bytes));
            if program.status().is_some() {
                debug!(reason = "the program ended", "the wait ended");
                return Ok(None);
            }
            if is_over() {
                debug!(
                    reason = "the time limit passed, or the call was cancelled",
                    "the wait ended"
                );
                return Ok(Some(Ended::Timeout));
            }
            if has_read {
                is_saved = false;
            } else {
                program.send(self.release_queries().as_bytes());
            }
            if !is_saved && (!has_read || saved_at.elapsed() > Duration::from_secs(1)) {
                self.raw.flush();
                transcript.leave_open(&self.so_far())?;
                is_saved = true;
                saved_at = Instant::now();
            }
            if !has_read && let Some(max_wait) = idle_time_needed(program.attention()) {
                if idle_since.get_or_insert_with(Instant::now).elapsed() >= max_wait {
                    debug!(
                        reason = "the program is waiting for input",
                        "the wait ended"
                    );
                    return Ok(Some(Ended::WaitingForInput));
                }
            } else {
                idle_since = None;
            }
        }
    }

    fn channel(&mut self, stream: Stream) -> &mut Channel {
        &mut self.channels[usize::from(stream != Stream::Out)]
    }

    /// Returns the answers to any queries in it.
    pub fn feed(&mut self, stream: Stream, bytes: &[u8]) -> String {
        let channel = &mut self.channels[usize::from(stream != Stream::Out)];
        if !self.unseen.is_empty() {
            let text = channel
                .actual
                .plain
                .feed(&channel.actual.decoder.decode(bytes));
            channel.search(&text, &mut self.unseen);
        }
        let masked = channel.mask.feed(bytes);
        self.feed_masked(stream, &masked)
    }

    fn feed_masked(&mut self, stream: Stream, bytes: &[u8]) -> String {
        let kind = match stream {
            Stream::Out => EventKind::Stdout,
            Stream::Err => EventKind::Stderr,
        };
        self.raw.add(kind, bytes);
        let channel = self.channel(stream);
        let text = channel.masked.decoder.decode(bytes);
        let drawn = channel.masked.plain.feed(&text);
        channel.spool.add(&channel.mask.starred_again(&drawn));
        if stream == Stream::Out && bytes.contains(&0x1b) {
            self.facts.has_escapes_in_stdout = true;
            self.facts.has_colour |= sets_a_colour(&text);
        }
        self.screen
            .feed(&with_carriage_returns(&text, self.is_piped))
    }

    /// A program that has paused may be waiting for the answer to a query that the mask holds back.
    fn release_queries(&mut self) -> String {
        let mut answers = String::new();
        for stream in [Stream::Out, Stream::Err] {
            if self.channel(stream).mask.held().contains(&0x1b) {
                let held = self.channel(stream).mask.release();
                answers += &self.feed_masked(stream, &held);
            }
        }
        answers
    }

    pub fn flush_masks(&mut self) {
        for stream in [Stream::Out, Stream::Err] {
            let held = self.channel(stream).mask.finish();
            self.feed_masked(stream, &held);
        }
    }

    fn so_far(&self) -> String {
        let section = |(name, channel): (&str, &Channel)| {
            let drawn = channel.masked.plain.rest();
            let text = channel.spool.ends() + &channel.mask.starred_again(&drawn);
            let excerpt = cut_in_the_middle(&text, 16_000, "[…]");
            format!("--- {name}\n{}\n", excerpt.trim_end())
        };
        ["stdout", "stderr"]
            .into_iter()
            .zip(&self.channels)
            .map(section)
            .collect()
    }

    /// Writes both streams to the transcript and the reply.
    /// Returns the expected texts that never came.
    pub fn finish(
        self,
        reply: &mut TerminalReply,
        transcript: &mut Transcript,
        step: &mut Step,
    ) -> Result<Vec<String>> {
        let Self {
            raw,
            channels,
            mut unseen,
            ..
        } = self;
        let _span = debug_span!("finish").entered();
        let write = || -> Result<()> {
            let names = [("stdout", &mut reply.stdout), ("stderr", &mut reply.stderr)];
            for (mut channel, (name, excerpt)) in channels.into_iter().zip(names) {
                let drawn = channel.masked.finish();
                channel.spool.add(&channel.mask.starred_again(&drawn));
                let rest = channel.actual.finish();
                channel.search(&rest, &mut unseen);
                *excerpt = cut_in_the_middle(&channel.spool.ends(), REPLY_CHARACTERS, CUT_NOTICE)
                    .into_owned();
                transcript.write_section(name, channel.spool)?;
            }
            Ok(())
        };
        // The raw file waits for the disk while the transcript is hashed.
        let (dropped, written) = std::thread::scope(|scope| {
            let syncing = scope.spawn(|| raw.finish(step));
            let written = write();
            let dropped = syncing
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            (dropped, written)
        });
        if let Some(note) = dropped? {
            reply.notes.push(note);
        }
        written?;
        Ok(unseen)
    }
}

impl TextStream {
    fn finish(&mut self) -> String {
        self.plain.feed(&self.decoder.finish()) + &self.plain.rest()
    }
}

impl Channel {
    fn search(&mut self, text: &str, unseen: &mut Vec<String>) {
        let Some(longest) = unseen.iter().map(|expected| expected.chars().count()).max() else {
            return;
        };
        self.overlap.push_str(text);
        unseen.retain(|expected| !self.overlap.contains(expected.as_str()));
        if let Some((start, _)) = self.overlap.char_indices().nth_back(longest) {
            self.overlap.drain(..start);
        }
    }
}

fn sets_a_colour(text: &str) -> bool {
    let mut styles = text
        .split("\x1b[")
        .skip(1)
        .filter_map(|sequence| sequence.split_once('m'))
        .flat_map(|(codes, _)| codes.split([';', ':']));
    styles.any(|code| matches!(code.parse(), Ok(30..=38 | 40..=48 | 90..=97 | 100..=107)))
}

/// How long a program must stay like this before it is taken to wait for input.
/// None if it may go on by itself.
fn idle_time_needed(attention: Attention) -> Option<Duration> {
    let listener = attention.listener.filter(|listener| {
        listener
            .timeout
            .is_none_or(|timeout| timeout > Duration::from_secs(30))
            && !attention.is_running
            && !attention.has_plans
    })?;
    let milliseconds = if attention.has_helpers {
        1000
    } else if listener.is_polling {
        250
    } else {
        60
    };
    Some(Duration::from_millis(milliseconds))
}
