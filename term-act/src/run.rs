//! `run`: one invocation, one step, one transcript.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use crew_evidence::argument::Seconds;
use crew_evidence::record::{Outcome, Step};
use crew_evidence::text::{clipped, counted, cut_in_the_middle};
use crew_evidence::{Code, Context, Failure, IoContext, Reply, Result};

use crate::flow::Flow;
use crate::listening::Attention;
use crate::program::{Program, Stream, Wiring};
use crate::recording::{Kind, Raw, Spool, Transcript};
use crate::request::{Request, Run};
use crate::screen::Screen;
use crate::shown::{Ended, Shown};
use crate::utf8::Decoder;

/// Characters of each stream in a reply.
const REPLY_SHARE: usize = 8_000;
const GLANCE: Duration = Duration::from_millis(20);

/// One stream on its way from bytes to the transcript.
struct Channel {
    decoder: Decoder,
    flow: Flow,
    spool: Spool,
    /// The end of the text so far, in case an expected text begins there.
    overlap: String,
}

struct Recorder {
    raw: Raw,
    screen: Screen,
    /// Stdout, then stderr.
    channels: [Channel; 2],
    unseen: Vec<String>,
}

pub fn run(request: &Run, context: &Context) -> Result<Reply<Shown>> {
    let (launch, open) = (&request.launch, |file: &crew_evidence::argument::ReadPath| {
        File::open(file.resolve(context)).or_bad_path("read", file.as_given())
    });
    let stdin = request.stdin.as_ref().map(open).transpose()?;
    let around = launch.surroundings(context.surroundings());
    let intent = Request::Run(request.clone()).intent();
    let mut step = Step::begin(context.place(), &intent)?;
    let streams =
        if request.pipe { "pipes" } else { "a terminal each, so their order is not kept; /dev/tty is with stderr" };
    let stdin_line = request.stdin.as_ref().map_or(String::new(), |file| format!("stdin: {file}\n"));
    let mut transcript = Transcript::create(&step, &launch.slug(), &(launch.heading(&around, streams) + &stdin_line))?;
    let began = Instant::now();
    let mut program =
        match launch.start(&around, if request.pipe { Wiring::Pipes } else { Wiring::TwoTerminals }, stdin) {
            Ok(program) => program,
            Err(failure) => return launch.record_no_start(step, transcript, failure),
        };
    let mut recorder = Recorder::new(request, &step, transcript.path())?;
    let cut_short = recorder.follow(&mut program, began + Seconds::or(request.timeout, 60), &mut transcript)?;
    let (duration, status, left) = (began.elapsed(), program.status(), program.supervised.processes().len());
    program.supervised.end();
    while program.read(Duration::ZERO, |stream, bytes| recorder.take(stream, bytes)) {}
    drop(program);

    let mut shown = Shown { ended: cut_short, ..Shown::of(&recorder.screen) };
    if let (None, Some(status)) = (cut_short, status) {
        shown.set_status(status);
        shown
            .notes
            .extend((left > 0).then(|| format!("it left {} running, now ended", counted(left, "background job"))));
    }
    let unseen = recorder.finish(&mut shown, &mut transcript, &mut step)?;
    let failure = judge(request, &shown, &unseen);
    let notes: String = shown.notes.iter().map(|note| format!("note: {note}\n")).collect();
    transcript.write(&format!(
        "--- end\n{notes}status: {}\nduration: {:.3} s\n",
        shown.status(),
        duration.as_secs_f64()
    ))?;
    let mut outcome = Outcome::new(launch.command_line(), &shown, failure.clone());
    outcome.evidence = shown.is_finished();
    outcome.replay = failure.is_none().then(|| intent.line()).into_iter().collect();
    shown.transcript = Some(transcript.finish(&mut step)?);
    Ok(Reply::new(Some(step.finish(outcome)?), Some(shown), failure))
}

impl Recorder {
    fn new(request: &Run, step: &Step, transcript: &Path) -> Result<Self> {
        let (size, cap) = (request.launch.size.unwrap_or_default(), request.launch.max_output.unwrap_or_default().0);
        let channel = || Channel {
            decoder: Decoder::default(),
            flow: if request.pipe { Flow::unwrapped() } else { Flow::new(size) },
            spool: Spool::new(cap, transcript.parent().unwrap_or(transcript)),
            overlap: String::new(),
        };
        let mut screen = Screen::new(size);
        // No terminal has turned a pipe's line feeds into new lines.
        screen.feed(if request.pipe { "\x1b[20h" } else { "" });
        let raw = Raw::create(step, &request.launch.slug(), size, request.pipe, cap)?;
        Ok(Self { raw, screen, channels: [channel(), channel()], unseen: request.expect.clone() })
    }

    /// Records until the program ends. Says why, if we must end it instead.
    fn follow(
        &mut self,
        program: &mut Program,
        deadline: Instant,
        transcript: &mut Transcript,
    ) -> Result<Option<Ended>> {
        let (mut is_saved, mut saved_at, mut idle_since) = (true, Instant::now(), None);
        loop {
            let has_read = program.read(GLANCE, |stream, bytes| self.take(stream, bytes));
            if program.status().is_some() {
                return Ok(None);
            }
            if Instant::now() >= deadline {
                return Ok(Some(Ended::Timeout));
            }
            is_saved &= !has_read;
            if !is_saved && (!has_read || saved_at.elapsed() > Duration::from_secs(1)) {
                self.raw.flush();
                transcript.leave_open(&self.so_far())?;
                (is_saved, saved_at) = (true, Instant::now());
            }
            match (!has_read).then(|| patience_with(program.attention())).flatten() {
                Some(patience) if idle_since.get_or_insert_with(Instant::now).elapsed() >= patience => {
                    return Ok(Some(Ended::WaitingForInput));
                }
                Some(_) => {}
                None => idle_since = None,
            }
        }
    }

    fn take(&mut self, stream: Stream, bytes: &[u8]) -> String {
        let (kind, channel) = if stream == Stream::Out {
            (Kind::Stdout, &mut self.channels[0])
        } else {
            (Kind::Stderr, &mut self.channels[1])
        };
        self.raw.add(kind, bytes);
        let text = channel.decoder.decode(bytes);
        let done = channel.flow.feed(&text);
        channel.keep(&done, &mut self.unseen);
        self.screen.feed(&text)
    }

    fn so_far(&self) -> String {
        let section = |(name, channel): (&str, &Channel)| {
            format!(
                "--- {name}\n{}\n",
                cut_in_the_middle(&(channel.spool.ends() + &channel.flow.rest()), 16_000, "[…]").trim_end()
            )
        };
        ["stdout", "stderr"].into_iter().zip(&self.channels).map(section).collect()
    }

    /// Writes both streams to the transcript and the reply. Returns the expected texts that never came.
    fn finish(mut self, shown: &mut Shown, transcript: &mut Transcript, step: &mut Step) -> Result<Vec<String>> {
        let dropped = self.raw.finish(step)?;
        shown.notes.extend((dropped > 0).then(|| format!("{dropped} bytes of output were dropped, past --max-output")));
        for (mut channel, (name, excerpt)) in
            self.channels.into_iter().zip([("stdout", &mut shown.stdout), ("stderr", &mut shown.stderr)])
        {
            let rest = channel.flow.feed(&channel.decoder.finish()) + &channel.flow.rest();
            channel.keep(&rest, &mut self.unseen);
            let ends = channel.spool.ends();
            *excerpt =
                cut_in_the_middle(&ends, REPLY_SHARE, "[… cut here; the transcript has the rest …]").into_owned();
            transcript.write(&format!("--- {name}\n"))?;
            transcript.write_spool(channel.spool)?;
            transcript.write(if ends.is_empty() || ends.ends_with('\n') { "" } else { "\n" })?;
        }
        Ok(self.unseen)
    }
}

impl Channel {
    fn keep(&mut self, text: &str, unseen: &mut Vec<String>) {
        self.spool.add(text);
        let Some(longest) = unseen.iter().map(|expected| expected.chars().count()).max() else { return };
        self.overlap.push_str(text);
        unseen.retain(|expected| !self.overlap.contains(expected.as_str()));
        self.overlap.drain(..self.overlap.char_indices().nth_back(longest).map_or(0, |(at, _)| at));
    }
}

/// How long a program must stay like this before it is taken to wait for input. None if it may go on by itself.
fn patience_with(attention: Attention) -> Option<Duration> {
    let listener = attention
        .listener
        .filter(|listener| listener.timeout.is_none() && !attention.is_running && !attention.has_plans)?;
    Some(Duration::from_millis(if attention.has_helpers {
        1000
    } else if listener.is_polling {
        250
    } else {
        60
    }))
}

fn judge(request: &Run, shown: &Shown, unseen: &[String]) -> Option<Failure> {
    let last_line = |text: &str| {
        text.lines().rfind(|line| !line.trim().is_empty()).map(|line| clipped(line.trim(), 200).into_owned())
    };
    let mut unmet: Vec<String> = unseen.iter().map(|text| format!("\"{text}\" in the output")).collect();
    unmet.extend(
        request
            .expect_exit
            .filter(|code| Some(i32::from(*code)) != shown.exit_code)
            .map(|code| format!("exit status {code}")),
    );
    match shown.ended {
        Some(Ended::Timeout) => {
            let error = format!("it was still running after {} s", Seconds::or(request.timeout, 60).as_secs_f64());
            Some(Code::Timeout.because(
                error,
                "Allow more time with --timeout. For a program that is meant to keep running, use `term-act start`.",
            ))
        }
        Some(Ended::WaitingForInput) => {
            let prompt = last_line(&shown.screen)
                .map_or(", and has shown no prompt".to_owned(), |prompt| format!(" at \"{prompt}\""));
            let hint = "Use `term-act start` and then `type` or `press`, or give the input with --stdin FILE.";
            Some(Code::WaitingForInput.because(format!("it is waiting for input{prompt}"), hint))
        }
        _ if unmet.is_empty() => None,
        _ => {
            let said = last_line(&shown.stderr)
                .or_else(|| last_line(&shown.stdout))
                .map_or("no output".to_owned(), |line| format!("\"{line}\""));
            let error = format!("expected {}; it {} with {said}", unmet.join(" and "), shown.status());
            Some(Code::ExpectationMissed.because(error, "The transcript shows all that it printed."))
        }
    }
}
