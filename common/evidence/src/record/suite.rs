//! The attempt of a suite, which no other command can add to.
//!
//! Each run is recorded in a phase directory of its own, from step 1, and is then moved here.
//! So runs can go on at once, or on other machines, and still get their numbers in order.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use tracing::debug_span;

use super::attempt::{Attempt, begin_new};
use super::capture::{Capture, FINDINGS_FILE, FileKind, HashedFile};
use super::files;
use super::ledger::{Judgement, VerdictLine};
use super::log::LogLine;
use super::phase_dir::PhaseDir;
use super::read::AttemptRecord;
use super::verdict::{VerdictRequest, seal_with};
use crate::secrets::replace_strings;
use crate::{Context, IoContext, Result, hash};

pub struct SuiteAttempt {
    context: Context,
    attempt: Attempt,
    runs_begun: AtomicUsize,
}

/// How the files of another record come here.
#[derive(Clone, Copy)]
pub enum Transfer {
    Move,
    Copy,
}

/// The number that each step had in another record, and has here.
#[derive(Default)]
pub struct Renumbering(BTreeMap<u32, u32>);

/// Evidence that belongs to no step. Its text must be masked already.
pub struct Attachment {
    pub name: String,
    pub kind: FileKind,
    pub text: String,
}

impl Renumbering {
    /// 0, which means no step, for one that did not come.
    pub fn of(&self, step: u32) -> u32 {
        self.0.get(&step).copied().unwrap_or(0)
    }

    pub fn new_numbers(&self) -> Vec<u32> {
        self.0.values().copied().collect()
    }
}

impl SuiteAttempt {
    pub fn begin(context: &Context) -> Result<Self> {
        let phase = PhaseDir::write(context.dir())?;
        let attempt = begin_new(&phase, context.location(), None)?;
        fs::create_dir(attempt.runs_folder()).or_cannot("make", &attempt.runs_folder())?;
        Ok(Self {
            context: context
                .clone()
                .with_attempt(Some(attempt.id.clone()))
                .with_saw(None),
            attempt,
            runs_begun: AtomicUsize::new(0),
        })
    }

    /// It names this attempt.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Where an attachment of this name will be.
    pub fn path_of(&self, name: &str) -> PathBuf {
        self.attempt.folder.join(name)
    }

    /// `context`, with an empty record for one run.
    pub fn begin_run(&self, context: &Context) -> Result<Context> {
        let number = self.runs_begun.fetch_add(1, Ordering::Relaxed);
        let phase = PhaseDir::write(&self.attempt.runs_folder().join(number.to_string()))?;
        let attempt = Attempt::named(&phase, &self.attempt.id);
        attempt.make_folder(&attempt.new_identity()?)?;
        Ok(context.below(phase.dir, attempt.id))
    }

    /// Adds these steps of another record as the next ones here.
    pub fn append(
        &self,
        source: &AttemptRecord,
        steps: &[u32],
        transfer: Transfer,
    ) -> Result<Renumbering> {
        let _span = debug_span!("append_run").entered();
        let phase = PhaseDir::write(self.context.dir())?;
        let captures = self.attempt.captures();
        let last = captures
            .last(|_: &Capture| true)?
            .map_or(0, |capture| capture.step);
        let taken: Vec<&Capture> = steps
            .iter()
            .filter_map(|step| source.step(*step).ok())
            .collect();
        let numbers = Renumbering(
            taken
                .iter()
                .map(|capture| capture.step)
                .zip(last + 1..)
                .collect(),
        );
        let mut written = None;
        for old in taken {
            let capture = self.bring(source, old, &numbers, transfer)?;
            written = Some(captures.append(&capture)?);
            let observation = source.observations.get(&old.step).cloned();
            phase.log().append(&LogLine::of(
                &capture,
                &self.attempt.id,
                &self.attempt.folder,
                observation,
            ))?;
        }
        if let Some(file) = written {
            files::sync(&file).or_cannot("write", &captures.0)?;
        }
        Ok(numbers)
    }

    /// Brings a step's files here, and returns its capture under its new number.
    fn bring(
        &self,
        source: &AttemptRecord,
        old: &Capture,
        numbers: &Renumbering,
        transfer: Transfer,
    ) -> Result<Capture> {
        let mut capture = old.clone();
        capture.step = numbers.of(old.step);
        let folders =
            [&source.folder, &self.attempt.folder].map(|folder| folder.display().to_string());
        let mut renamed = vec![folders];
        for file in &mut capture.files {
            let name = Path::new(&file.path)
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let (_, rest) = name.split_once('-').unwrap_or(("", &name));
            let new_name = format!("{:02}-{rest}", capture.step);
            let path = self.attempt.folder.join(&new_name);
            if rest == FINDINGS_FILE {
                let mut findings =
                    serde_json::from_slice(&source.content(file)?).unwrap_or_default();
                renumber_findings(&mut findings, numbers);
                let text = format!("{findings:#}");
                files::write_whole(&path, &text)?;
                file.sha256 = hash::sha256(text.as_bytes());
            } else {
                transfer
                    .apply(&source.folder.join(&name), &path)
                    .or_cannot("write", &path)?;
            }
            file.path.clone_from(&new_name);
            renamed.push([name, new_name]);
        }
        if let Some(findings) = capture.outcome.get_mut("findings") {
            renumber_findings(findings, numbers);
        }
        // A reply may name a file of its own step, such as a download.
        for [from, to] in &renamed {
            capture.summary = capture.summary.replace(from, to);
            replace_strings(&mut capture.outcome, &|text| text.replace(from, to).into());
        }
        Ok(capture)
    }

    /// Records the verdict, and seals the attempt.
    pub fn seal(
        &self,
        request: VerdictRequest,
        mut judgement: Judgement,
        attachments: Vec<Attachment>,
    ) -> Result<VerdictLine> {
        let location = self.context.location();
        for Attachment { name, kind, text } in attachments {
            files::write_whole(&self.attempt.folder.join(&name), &text)?;
            judgement.files.push(HashedFile {
                path: name,
                sha256: hash::sha256(text.as_bytes()),
                kind,
            });
        }
        let mut line = request.into_line(location, &self.attempt, Some(judgement));
        line.mask(|text| location.secrets.mask_long(text));
        let line = seal_with(location, line)?;
        let _ = fs::remove_dir_all(self.attempt.runs_folder());
        Ok(line)
    }
}

impl Transfer {
    fn apply(self, from: &Path, to: &Path) -> io::Result<()> {
        match self {
            Self::Move => fs::rename(from, to),
            Self::Copy => {
                fs::copy(from, to)?;
                files::sync(&File::open(to)?)
            }
        }
    }
}

fn renumber_findings(findings: &mut Value, numbers: &Renumbering) {
    for finding in findings.as_array_mut().into_iter().flatten() {
        if let Some(step) = finding.get_mut("step")
            && let Some(old) = step.as_u64()
        {
            *step = numbers.of(old as u32).into();
        }
    }
}
