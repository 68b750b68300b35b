//! `run`: one invocation, one step, one transcript.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use crew_evidence::argument::{ReadPath, Seconds};
use crew_evidence::record::{Outcome, Step};
use crew_evidence::secrets::MaskedStream;
use crew_evidence::text::{clipped, cut_in_the_middle};
use crew_evidence::{Code, Context, Failure, IoContext, Reply, Result, Secrets};
use crew_process::Attention;

use crate::flow::Flow;
use crate::program::{Program, Stream, Wiring};
use crate::recording::{Kind, Raw, Spool, Transcript, for_a_screen};
use crate::request::{Request, Run};
use crate::screen::Screen;
use crate::shown::{Ended, TerminalReply};
use crate::utf8::Decoder;
use crate::watch::{FileChanges, Watch, unmet_files};

/// Characters of each stream in a reply.
pub const REPLY_SHARE: usize = 8_000;
pub const CUT: &str = "[… cut here; the transcript has the rest …]";
const GLANCE: Duration = Duration::from_millis(20);

/// One stream on its way from bytes to the transcript.
struct Channel {
    mask: MaskedStream,
    masked: PlainText,
    spool: Spool,
    /// With its secrets. It is only searched for the expected texts.
    actual: PlainText,
    /// The end of the actual text so far, in case an expected text begins there.
    overlap: String,
}

struct PlainText {
    decoder: Decoder,
    flow: Flow,
}

struct Recorder {
    raw: Raw,
    screen: Screen,
    is_piped: bool,
    /// Stdout, then stderr.
    channels: [Channel; 2],
    unseen: Vec<String>,
    traces: Traces,
}

/// What `probe` judges a run by, besides its reply.
#[derive(Default)]
pub struct Traces {
    pub has_escapes_in_stdout: bool,
    pub has_colour: bool,
    pub left_amiss: Vec<&'static str>,
}

pub fn run(request: &Run, context: &Context) -> Result<Reply<TerminalReply>> {
    let replayed = Run {
        launch: request.launch.for_replay(context.secrets()),
        ..request.clone()
    };
    let replay = Request::Run(replayed).intent().line(context.secrets());
    run_wired(
        request,
        if request.pipe {
            Wiring::Pipes
        } else {
            Wiring::TwoTerminals
        },
        Some(replay),
        context,
    )
    .map(|(reply, _)| reply)
}

pub fn run_wired(
    request: &Run,
    wiring: Wiring,
    replay: Option<String>,
    context: &Context,
) -> Result<(Reply<TerminalReply>, Traces)> {
    let secrets = context.secrets();
    let recorded = Run {
        launch: request.launch.masked(secrets),
        ..request.clone()
    };
    let launch = &recorded.launch;
    let stdin = request
        .stdin
        .as_ref()
        .map(|file| open_input(file, context))
        .transpose()?;
    let env = request.launch.env(context.env());
    let mut step = Step::begin(context.location(), &Request::Run(recorded.clone()).intent())?;
    let stdin_line = request
        .stdin
        .as_ref()
        .map_or(String::new(), |file| format!("stdin: {file}\n"));
    let mut transcript = Transcript::create(
        &step,
        &launch.slug(),
        &(launch.heading(&env, wiring) + &stdin_line),
    )?;
    let (watch, began) = (Watch::begin(launch, context), Instant::now());
    let mut program = match request.launch.start(&env, wiring, stdin) {
        Ok(program) => program,
        Err(failure) => {
            return Ok((
                launch.record_no_start(step, transcript, failure)?,
                Traces::default(),
            ));
        }
    };
    let mut recorder = Recorder::new(&recorded, &step, transcript.path(), secrets)?;
    let is_over =
        || began.elapsed() >= Seconds::or(request.timeout, 60) || context.cancel().is_set();
    let cut_short = recorder.follow(&mut program, is_over, &mut transcript)?;
    let (duration, status, discipline) = (began.elapsed(), program.status(), program.discipline());
    let left_running = program.end(|stream, bytes| recorder.take(stream, bytes));
    recorder.take_the_last();

    let mut shown = TerminalReply {
        ended: cut_short,
        ..TerminalReply::of(&recorder.screen)
    };
    let mut traces = std::mem::take(&mut recorder.traces);
    if let (None, Some(status)) = (cut_short, status) {
        shown.set_status(status);
        traces
            .left_amiss
            .extend(discipline.iter().flat_map(|_| recorder.screen.left_amiss()));
        traces.left_amiss.extend(
            discipline
                .filter(|modes| !modes.echoes || !modes.by_line)
                .map(|_| "the terminal raw"),
        );
        shown.notes.extend(
            left_running.into_iter().chain(
                traces
                    .left_amiss
                    .iter()
                    .map(|amiss| format!("it left {amiss}")),
            ),
        );
    }
    let mut unmet: Vec<String> = recorder
        .finish(&mut shown, &mut transcript, &mut step)?
        .iter()
        .map(|text| format!("\"{text}\" in the output"))
        .collect();
    unmet.extend(unmet_files(
        &request.expect_file,
        [env.folder(), context.env().folder()],
        secrets,
    ));
    let failure = judge(request, &shown, unmet);
    let files = watch.map(Watch::end);
    shown.files = files.as_ref().map(FileChanges::in_brief);
    transcript.write(&secrets.mask_long(&shown.ending(files.as_ref(), duration)))?;
    let mut outcome = Outcome::new(launch.command_line(), &shown, failure.clone());
    outcome.evidence = shown.is_finished();
    outcome.replay.extend(replay.filter(|_| failure.is_none()));
    shown.transcript = Some(transcript.finish(&mut step)?);
    Ok((
        Reply::new(Some(step.finish(outcome)?), Some(shown), failure),
        traces,
    ))
}

fn open_input(file: &ReadPath, context: &Context) -> Result<File> {
    let path = file.readable(context)?;
    (if path.is_dir() {
        Err(std::io::ErrorKind::IsADirectory.into())
    } else {
        File::open(path)
    })
    .or_bad_path("read", file.as_given())
}

impl Recorder {
    fn new(request: &Run, step: &Step, transcript: &Path, secrets: &Secrets) -> Result<Self> {
        let (size, cap) = (
            request.launch.size.unwrap_or_default(),
            request.launch.max_output.unwrap_or_default().0,
        );
        let plain_text = || PlainText {
            decoder: Decoder::default(),
            flow: if request.pipe {
                Flow::unwrapped()
            } else {
                Flow::new(size)
            },
        };
        let channel = || Channel {
            mask: MaskedStream::new(secrets),
            masked: plain_text(),
            actual: plain_text(),
            spool: Spool::new(cap, transcript.parent().unwrap_or(transcript)),
            overlap: String::new(),
        };
        let raw = Raw::create(step, &request.launch.slug(), size, request.pipe, cap)?;
        Ok(Self {
            raw,
            screen: Screen::new(size),
            is_piped: request.pipe,
            channels: [channel(), channel()],
            unseen: request.expect.clone(),
            traces: Traces::default(),
        })
    }

    /// Records until the program ends. Says why, if we must end it instead.
    fn follow(
        &mut self,
        program: &mut Program,
        is_over: impl Fn() -> bool,
        transcript: &mut Transcript,
    ) -> Result<Option<Ended>> {
        let (mut is_saved, mut saved_at, mut idle_since) = (true, Instant::now(), None);
        loop {
            let has_read = program.read(GLANCE, |stream, bytes| self.take(stream, bytes));
            if program.status().is_some() {
                return Ok(None);
            }
            if is_over() {
                return Ok(Some(Ended::Timeout));
            }
            if !has_read {
                program.send(self.release_queries().as_bytes());
            }
            is_saved &= !has_read;
            if !is_saved && (!has_read || saved_at.elapsed() > Duration::from_secs(1)) {
                self.raw.flush();
                transcript.leave_open(&self.so_far())?;
                (is_saved, saved_at) = (true, Instant::now());
            }
            match (!has_read)
                .then(|| patience_with(program.attention()))
                .flatten()
            {
                Some(patience)
                    if idle_since.get_or_insert_with(Instant::now).elapsed() >= patience =>
                {
                    return Ok(Some(Ended::WaitingForInput));
                }
                Some(_) => {}
                None => idle_since = None,
            }
        }
    }

    fn channel(&mut self, stream: Stream) -> &mut Channel {
        &mut self.channels[usize::from(stream != Stream::Out)]
    }

    /// Returns the answers to any queries in it.
    fn take(&mut self, stream: Stream, bytes: &[u8]) -> String {
        let channel = &mut self.channels[usize::from(stream != Stream::Out)];
        if !self.unseen.is_empty() {
            let text = channel
                .actual
                .flow
                .feed(&channel.actual.decoder.decode(bytes));
            channel.search(&text, &mut self.unseen);
        }
        let masked = channel.mask.feed(bytes);
        self.take_masked(stream, &masked)
    }

    fn take_masked(&mut self, stream: Stream, bytes: &[u8]) -> String {
        self.raw.add(
            if stream == Stream::Out {
                Kind::Stdout
            } else {
                Kind::Stderr
            },
            bytes,
        );
        let channel = self.channel(stream);
        let text = channel.masked.decoder.decode(bytes);
        channel.spool.add(&channel.masked.flow.feed(&text));
        if stream == Stream::Out && bytes.contains(&0x1b) {
            self.traces.has_escapes_in_stdout = true;
            self.traces.has_colour |= sets_a_colour(&text);
        }
        self.screen.feed(&for_a_screen(&text, self.is_piped))
    }

    /// A program that has paused may be waiting for the answer to a query that the mask holds back.
    fn release_queries(&mut self) -> String {
        let mut answers = String::new();
        for stream in [Stream::Out, Stream::Err] {
            if self.channel(stream).mask.held().contains(&0x1b) {
                let held = self.channel(stream).mask.release();
                answers += &self.take_masked(stream, &held);
            }
        }
        answers
    }

    fn take_the_last(&mut self) {
        for stream in [Stream::Out, Stream::Err] {
            let held = self.channel(stream).mask.finish();
            self.take_masked(stream, &held);
        }
    }

    fn so_far(&self) -> String {
        let section = |(name, channel): (&str, &Channel)| {
            format!(
                "--- {name}\n{}\n",
                cut_in_the_middle(
                    &(channel.spool.ends() + &channel.masked.flow.rest()),
                    16_000,
                    "[…]"
                )
                .trim_end()
            )
        };
        ["stdout", "stderr"]
            .into_iter()
            .zip(&self.channels)
            .map(section)
            .collect()
    }

    /// Writes both streams to the transcript and the reply. Returns the expected texts that never came.
    fn finish(
        self,
        shown: &mut TerminalReply,
        transcript: &mut Transcript,
        step: &mut Step,
    ) -> Result<Vec<String>> {
        let Self {
            raw,
            channels,
            mut unseen,
            ..
        } = self;
        let write = || {
            let names = [("stdout", &mut shown.stdout), ("stderr", &mut shown.stderr)];
            channels
                .into_iter()
                .zip(names)
                .try_for_each(|(mut channel, (name, excerpt))| {
                    channel.spool.add(&channel.masked.finish());
                    let rest = channel.actual.finish();
                    channel.search(&rest, &mut unseen);
                    *excerpt =
                        cut_in_the_middle(&channel.spool.ends(), REPLY_SHARE, CUT).into_owned();
                    transcript.write_section(name, channel.spool)
                })
        };
        // The one waits for the disk while the other is hashed.
        let (dropped, written) = std::thread::scope(|scope| {
            let (syncing, written) = (scope.spawn(|| raw.finish(step)), write());
            (
                syncing
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                written,
            )
        });
        shown.notes.extend(dropped?);
        written.map(|()| unseen)
    }
}

impl PlainText {
    fn finish(&mut self) -> String {
        self.flow.feed(&self.decoder.finish()) + &self.flow.rest()
    }
}

impl Channel {
    fn search(&mut self, text: &str, unseen: &mut Vec<String>) {
        let Some(longest) = unseen.iter().map(|expected| expected.chars().count()).max() else {
            return;
        };
        self.overlap.push_str(text);
        unseen.retain(|expected| !self.overlap.contains(expected.as_str()));
        self.overlap.drain(
            ..self
                .overlap
                .char_indices()
                .nth_back(longest)
                .map_or(0, |(at, _)| at),
        );
    }
}

fn sets_a_colour(text: &str) -> bool {
    let styles = text
        .split("\x1b[")
        .skip(1)
        .filter_map(|sequence| sequence.split_once('m'))
        .flat_map(|(codes, _)| codes.split([';', ':']));
    styles
        .into_iter()
        .any(|code| matches!(code.parse(), Ok(30..=38 | 40..=48 | 90..=97 | 100..=107)))
}

/// How long a program must stay like this before it is taken to wait for input. None if it may go on by itself.
fn patience_with(attention: Attention) -> Option<Duration> {
    let listener = attention.listener.filter(|listener| {
        listener
            .timeout
            .is_none_or(|timeout| timeout > Duration::from_secs(30))
            && !attention.is_running
            && !attention.has_plans
    })?;
    Some(Duration::from_millis(if attention.has_helpers {
        1000
    } else if listener.is_polling {
        250
    } else {
        60
    }))
}

fn judge(request: &Run, shown: &TerminalReply, mut unmet: Vec<String>) -> Option<Failure> {
    let last_line = |text: &str| {
        text.lines()
            .rfind(|line| !line.trim().is_empty())
            .map(|line| clipped(line.trim(), 200).into_owned())
    };
    unmet.extend(
        request
            .expect_exit
            .filter(|code| Some(i32::from(*code)) != shown.exit_code)
            .map(|code| format!("exit status {code}")),
    );
    match shown.ended {
        Some(Ended::Timeout) => {
            let error = format!(
                "it was still running after {} s",
                Seconds::or(request.timeout, 60).as_secs_f64()
            );
            Some(Code::Timeout.because(
                error,
                "Allow more time with --timeout. For a program that is meant to keep running, use `term-act start`.",
            ))
        }
        Some(Ended::WaitingForInput) => {
            let prompt = last_line(&shown.screen)
                .map_or(", and has shown no prompt".to_owned(), |prompt| {
                    format!(" at \"{prompt}\"")
                });
            let hint = "Use `term-act start` and then `type` or `press`, or give the input with --stdin FILE.";
            Some(Code::WaitingForInput.because(format!("it is waiting for input{prompt}"), hint))
        }
        _ if unmet.is_empty() => None,
        _ => {
            let said = last_line(&shown.stderr)
                .or_else(|| last_line(&shown.stdout))
                .map_or("no output".to_owned(), |line| format!("\"{line}\""));
            let error = format!(
                "expected {}; it {} with {said}",
                unmet.join(" and "),
                shown.past()
            );
            Some(Code::ExpectationMissed.because(
                error,
                "The transcript shows what it left on the screen, and `term-act cast` all that it sent.",
            ))
        }
    }
}
