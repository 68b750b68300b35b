//! The one way to record a step: begin it, write its files, finish it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use serde_json::{Map, Value};
use tracing::debug_span;

use super::attempt::Attempt;
use super::capture::{Action, Capture, FileKind, HashedFile, Source, Tool};
use super::journal::Journal;
use super::phase_dir::PhaseDir;
use super::{FORMAT, files};
use crate::hash::Hashing;
use crate::{
    Code, Failure, FailureKind, IoContext, RecordLocation, Result, Secrets, StepId, words,
};

/// What a step is about to do.
/// It goes to disk at once, so it must hold no secret that the registry does not know.
#[derive(Clone)]
pub struct Intent {
    tool: Tool,
    logged_as: Action,
    request: Map<String, Value>,
    words: Vec<String>,
}

impl Intent {
    pub fn new<R: clap::Subcommand + Serialize>(
        tool: Tool,
        logged_as: Action,
        request: &R,
    ) -> Self {
        Self {
            tool,
            logged_as,
            request: words::given(request),
            words: words::of(request),
        }
    }

    pub fn verb(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// The request as a command line.
    pub fn line(&self, secrets: &Secrets) -> String {
        // Word by word, because quoting could spell a secret in a way of its own.
        let arguments: Vec<_> = self
            .words
            .iter()
            .skip(1)
            .map(|word| secrets.mask_long(word))
            .collect();
        let words = [self.verb()]
            .into_iter()
            .chain(arguments.iter().map(AsRef::as_ref));
        format!("{} {}", self.tool, words::line(words))
    }

    /// Learns the secrets that its own words give away, such as the password in a URL.
    pub fn register_secrets(&self, secrets: &Secrets) {
        secrets.learn_from_words(&self.words);
    }

    fn request(&self, secrets: &Secrets) -> Map<String, Value> {
        let mut request = self.request.clone();
        for (_, argument) in request.iter_mut().filter(|(key, _)| *key != words::VERB) {
            secrets.mask_long_in_json(argument);
        }
        request
    }
}

/// How a step turned out.
#[derive(Default)]
pub struct Outcome {
    pub failure: Option<Failure>,
    /// Whether it has a ready frame or a finished transcript.
    pub evidence: bool,
    /// The URL or the command.
    pub subject: String,
    pub summary: String,
    pub details: Value,
    pub sources: Vec<Source>,
    pub replay: Vec<String>,
}

impl Outcome {
    pub fn new(
        subject: impl Into<String>,
        details: &(impl Serialize + ToString),
        failure: Option<Failure>,
    ) -> Self {
        let summary = details.to_string();
        let details = serde_json::to_value(details).unwrap_or_default();
        Self {
            failure,
            subject: subject.into(),
            summary,
            details,
            ..Self::default()
        }
    }

    /// An instrument masks what a page or a program shows as it reads it.
    /// This is for the rest of its words.
    fn masked(mut self, secrets: &Secrets) -> Self {
        let failure = self
            .failure
            .iter_mut()
            .flat_map(|failure| [&mut failure.error, &mut failure.hint]);
        let sources = self.sources.iter_mut().map(|source| &mut source.name);
        for text in failure
            .chain(sources)
            .chain([&mut self.subject, &mut self.summary])
        {
            *text = secrets.mask_long(text).into_owned();
        }
        secrets.mask_long_in_json(&mut self.details);
        self
    }
}

/// A step that has its number.
/// If it is dropped unfinished, the next writer records it as interrupted.
pub struct Step {
    dir: PathBuf,
    attempt: Attempt,
    capture: Capture,
    began: Instant,
    marker: File,
    secrets: Secrets,
}

impl Step {
    pub fn begin(location: &RecordLocation, intent: &Intent) -> Result<Self> {
        let _span = debug_span!("begin_step").entered();
        let phase = PhaseDir::write(&location.dir)?;
        let attempt = Attempt::for_writing(&phase, location.attempt.as_ref())?;
        let mut journal = Journal::open(&phase, &attempt)?;
        intent.register_secrets(&location.secrets);
        if let Some(saw) = &location.saw {
            journal.observe(saw, &location.secrets)?;
        }
        attempt.begin(&phase, &location.home)?;
        journal.log_finished(u32::MAX)?;
        journal.record_interrupted()?;
        let capture = interrupted(journal.next_number()?, intent, &location.secrets);
        let marker = journal.mark(&capture)?;
        Ok(Self {
            dir: location.dir.clone(),
            attempt,
            capture,
            began: Instant::now(),
            marker,
            secrets: location.secrets.clone(),
        })
    }

    pub fn id(&self) -> StepId {
        StepId {
            attempt: self.attempt.id.clone(),
            step: self.capture.step,
            action: self.capture.action.clone(),
            line: self.capture.line.clone(),
        }
    }

    /// Replaces the request, once it is known which of its words are secret.
    pub fn restate(&mut self, intent: &Intent) {
        self.capture.request = intent.request(&self.secrets);
        self.capture.line = intent.line(&self.secrets);
    }

    /// The attempt's folder, which holds this step's files.
    pub fn folder(&self) -> &Path {
        &self.attempt.folder
    }

    /// Where this step's file `<nn>-<name>` goes.
    pub fn path(&self, name: &str) -> PathBuf {
        self.attempt.folder.join(self.file_name(name))
    }

    /// Archives a file, and returns its path.
    pub fn write(&mut self, name: &str, kind: FileKind, content: &[u8]) -> Result<PathBuf> {
        self.copy(name, kind, content)
    }

    /// The same, for content that need not fit in memory.
    pub fn copy(&mut self, name: &str, kind: FileKind, mut content: impl Read) -> Result<PathBuf> {
        let _span = debug_span!("archive_file", ?kind).entered();
        let path = self.path(name);
        let mut write = || {
            let mut hashing = Hashing::new(File::create_new(&path)?);
            io::copy(&mut content, &mut hashing)?;
            let (file, sha256) = hashing.finish();
            files::sync(&file).map(|()| sha256)
        };
        self.adopt(name, kind, write().or_cannot("write", &path)?);
        Ok(path)
    }

    /// Lists a file that the instrument wrote at [`Step::path`] itself.
    pub fn adopt(&mut self, name: &str, kind: FileKind, sha256: String) {
        self.capture.files.push(HashedFile {
            path: self.file_name(name),
            sha256,
            kind,
        });
    }

    pub fn finish(self, outcome: Outcome) -> Result<StepId> {
        let _span = debug_span!("finish_step", step = self.capture.step).entered();
        let outcome = outcome.masked(&self.secrets);
        let id = self.id();
        let exit = outcome.failure.as_ref().map_or(0, Failure::exit);
        let kind = outcome.failure.as_ref().map(Failure::kind);
        let has_run = matches!(kind, None | Some(FailureKind::Negative));
        let capture = Capture {
            duration_ms: self.began.elapsed().as_millis() as u64,
            exit,
            evidence: outcome.evidence && has_run,
            failure: outcome.failure,
            subject: outcome.subject,
            sources: outcome.sources,
            summary: outcome.summary,
            outcome: outcome.details,
            replay: outcome.replay,
            ..self.capture
        };
        let phase = PhaseDir::write(&self.dir)?;
        self.attempt.captures().append_durably(&capture)?;
        // The marker's request was written before all of its secrets were known.
        let _ = self.marker.set_len(0);
        // Explicit, because a child between `fork` and `exec` may share the
        // descriptor for a moment.
        let _ = self.marker.unlock();
        Journal::open(&phase, &self.attempt)?.log_finished(0)?;
        Ok(id)
    }

    fn file_name(&self, name: &str) -> String {
        format!("{:02}-{name}", self.capture.step)
    }
}

fn interrupted(step: u32, intent: &Intent, secrets: &Secrets) -> Capture {
    let failure = Code::Interrupted.because(
        "the step was interrupted before it finished",
        "Take the step again.",
    );
    Capture {
        format: FORMAT,
        step,
        time: files::now(),
        duration_ms: 0,
        tool: intent.tool,
        action: intent.verb().to_owned(),
        logged_as: intent.logged_as,
        request: intent.request(secrets),
        line: intent.line(secrets),
        exit: failure.exit(),
        failure: Some(failure),
        evidence: false,
        subject: String::new(),
        files: Vec::new(),
        sources: Vec::new(),
        summary: String::new(),
        outcome: Value::Null,
        replay: Vec::new(),
    }
}

/// Logs what was seen in the latest step.
pub fn observe(location: &RecordLocation, text: &str) -> Result<StepId> {
    let phase = PhaseDir::read(&location.dir)?;
    let attempt = Attempt::for_writing(&phase, location.attempt.as_ref())?;
    let step = Journal::open(&phase, &attempt)?.observe(text, &location.secrets)?;
    Ok(StepId {
        attempt: attempt.id,
        step,
        action: "observe".to_owned(),
        line: String::new(),
    })
}

impl RecordLocation {
    /// Logs `--saw`, for a request that is no step of its own.
    pub fn note_saw(&self) -> Result<()> {
        if let Some(saw) = &self.saw {
            observe(self, saw)?;
        }
        Ok(())
    }
}
