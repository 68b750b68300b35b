//! Attempts: finding, choosing and beginning them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crew_store::Store;
use serde::{Deserialize, Serialize};

use super::FORMAT;
use super::capture::Capture;
use super::files::{self, Lines};
use super::ledger::{self, Verdict};
use super::phase_dir::{ATTEMPT_PREFIX, PhaseDir};
use crate::{AttemptId, Code, Failure, IoContext, RecordLocation, Result};

pub(super) const IDENTITY: &str = "attempt.json";
const IDLE_LIMIT: Duration = Duration::from_secs(12 * 60 * 60);

#[derive(Clone)]
pub(super) struct Attempt {
    pub id: AttemptId,
    pub folder: PathBuf,
}

/// `attempt.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Identity {
    format: u32,
    began: String,
    /// Ties the folder to its row in the store, wherever the folder is moved.
    pub token: String,
}

impl Attempt {
    pub fn named(phase: &PhaseDir, id: &AttemptId) -> Self {
        Self {
            id: id.clone(),
            folder: phase.folder_of(id),
        }
    }

    /// In no order.
    fn found(phase: &PhaseDir) -> Vec<Self> {
        let names = fs::read_dir(&phase.dir)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let ids =
            names.filter_map(|name| name.to_str()?.strip_prefix(ATTEMPT_PREFIX)?.parse().ok());
        ids.map(|id| Self::named(phase, &id))
            .filter(|attempt| attempt.folder.is_dir())
            .collect()
    }

    /// Oldest first.
    pub fn all(phase: &PhaseDir) -> Vec<Self> {
        let mut all = Self::found(phase);
        all.sort_by_cached_key(Self::began);
        all
    }

    /// The attempt that a step or a verdict goes to. It may not have begun yet.
    pub fn for_writing(phase: &PhaseDir, asked: Option<&AttemptId>) -> Result<Self> {
        if let Some(id) = asked {
            let attempt = Self::named(phase, id).unsealed()?;
            if attempt.belongs_to_a_suite() {
                let hint = "Leave out --attempt (and CREW_ATTEMPT), or name another.";
                return Err(Code::Busy.because(
                    format!("attempt {id} takes only the steps of its own `crew qa`"),
                    hint,
                ));
            }
            return Ok(attempt);
        }
        let newest = Self::found(phase)
            .into_iter()
            .filter(|attempt| !attempt.is_sealed() && !attempt.belongs_to_a_suite())
            .max_by_key(Self::began);
        Ok(newest
            .filter(|attempt| !attempt.is_idle())
            .unwrap_or_else(|| Self::next(phase)))
    }

    pub fn for_reading(phase: &PhaseDir, asked: Option<&AttemptId>) -> Result<Self> {
        let found = match asked {
            Some(id) => Some(Self::named(phase, id)).filter(|attempt| attempt.folder.is_dir()),
            None => Self::all(phase).pop(),
        };
        found.ok_or_else(|| {
            let which = asked.map_or(String::new(), |id| format!(" {id}"));
            let hint = "Take a step first, or name another --dir or --attempt. `crew attempt list` lists them.";
            Code::Missing.because(format!("there is no attempt{which} in {}", phase.dir.display()), hint)
        })
    }

    fn next(phase: &PhaseDir) -> Self {
        let highest = Self::found(phase)
            .iter()
            .filter_map(|attempt| attempt.id.number())
            .max()
            .unwrap_or(0);
        Self::named(phase, &AttemptId::numbered(highest.saturating_add(1)))
    }

    pub fn unsealed(self) -> Result<Self> {
        if self.is_sealed() {
            let hint =
                "Leave out --attempt (and CREW_ATTEMPT) to begin the next one, or name a new one.";
            return Err(Code::Sealed.because(
                format!("attempt {} is sealed by its verdict", self.id),
                hint,
            ));
        }
        Ok(self)
    }

    /// Makes the folder and lists the attempt in the store, unless that was done.
    pub fn begin(&self, phase: &PhaseDir, home: &Path) -> Result<Identity> {
        if let Some(identity) = self.identity()? {
            return Ok(identity);
        }
        let identity = self.new_identity()?;
        self.put_in_store(&open_store(home)?, phase, home, &identity, None)?;
        self.make_folder(&identity)?;
        Ok(identity)
    }

    pub fn new_identity(&self) -> Result<Identity> {
        Ok(Identity {
            format: FORMAT,
            began: files::now(),
            token: crew_store::random_token().or_cannot("make a token for", &self.folder)?,
        })
    }

    pub fn make_folder(&self, identity: &Identity) -> Result<()> {
        fs::create_dir_all(&self.folder).or_cannot("make", &self.folder)?;
        files::write_whole(&self.folder.join(IDENTITY), &files::json_line(identity)?)
    }

    /// Where a suite's runs are recorded until they join the attempt.
    pub fn runs_folder(&self) -> PathBuf {
        self.folder.join(".runs")
    }

    fn belongs_to_a_suite(&self) -> bool {
        self.runs_folder().exists()
    }

    pub fn put_in_store(
        &self,
        store: &Store,
        phase: &PhaseDir,
        home: &Path,
        identity: &Identity,
        seal: Option<&str>,
    ) -> Result<()> {
        let put = store.put_attempt(
            &identity.token,
            &phase.dir,
            &self.id.to_string(),
            &identity.began,
            seal,
        );
        put.map_err(|error| store_failure(home, &error))
    }

    pub fn identity(&self) -> Result<Option<Identity>> {
        let path = self.folder.join(IDENTITY);
        match files::read_json::<Identity>(&path)? {
            Some(identity) if identity.format > FORMAT => {
                let error = format!(
                    "{} has format {}, and this program knows only {FORMAT}",
                    path.display(),
                    identity.format
                );
                Err(Code::Corrupt.because(error, "Upgrade crew-qa."))
            }
            identity => Ok(identity),
        }
    }

    pub fn captures(&self) -> Lines {
        Lines(self.folder.join("captures.jsonl"))
    }

    pub fn seal(&self) -> PathBuf {
        self.folder.join("seal.json")
    }

    pub fn is_sealed(&self) -> bool {
        self.seal().exists()
    }

    /// A folder that holds only claims has no identity, so its own time stands in.
    pub fn began(&self) -> String {
        let identity = self.identity().ok().flatten();
        identity.map_or_else(
            || files::timestamp(modified(&self.folder)),
            |identity| identity.began,
        )
    }

    fn is_idle(&self) -> bool {
        let last_used = modified(&self.folder).max(modified(&self.captures().0));
        last_used.elapsed().is_ok_and(|idle| idle > IDLE_LIMIT)
    }
}

fn modified(path: &Path) -> SystemTime {
    fs::metadata(path)
        .and_then(|found| found.modified())
        .unwrap_or(SystemTime::UNIX_EPOCH)
}

pub(super) fn open_store(home: &Path) -> Result<Store> {
    Store::open(home).map_err(|error| store_failure(home, &error))
}

/// What to tell a person when the store of a crew home fails.
pub fn store_failure(home: &Path, error: &crew_store::Error) -> Failure {
    let said =
        |why: &dyn std::fmt::Display| format!("cannot use the store in {}: {why}", home.display());
    let elsewhere = "Set CREW_HOME to a folder that you can write.";
    match error {
        crew_store::Error::Newer { .. } | crew_store::Error::NewerQueue { .. } => Code::Corrupt
            .because(
                said(error),
                "Upgrade crew-qa, or set CREW_HOME to another folder.",
            ),
        crew_store::Error::StillInUse { .. } => {
            Code::Busy.because(said(error), "Let that task finish, or cancel it.")
        }
        crew_store::Error::Io(error) => {
            Code::Io.because(said(&crate::text::in_words(error)), elsewhere)
        }
        _ => Code::Io.because(said(error), elsewhere),
    }
}

/// Begins an attempt: the one that is named, else the next number.
pub fn new_attempt(location: &RecordLocation, id: Option<&AttemptId>) -> Result<AttemptId> {
    let phase = PhaseDir::write(&location.dir)?;
    begin_new(&phase, location, id).map(|attempt| attempt.id)
}

pub(super) fn begin_new(
    phase: &PhaseDir,
    location: &RecordLocation,
    id: Option<&AttemptId>,
) -> Result<Attempt> {
    let attempt = id
        .or(location.attempt.as_ref())
        .map_or_else(|| Attempt::next(phase), |id| Attempt::named(phase, id));
    if attempt.folder.exists() {
        let hint = "Give it another name, or none for the next number.";
        return Err(Code::BadInput.because(format!("attempt {} exists already", attempt.id), hint));
    }
    attempt.begin(phase, &location.home)?;
    Ok(attempt)
}

#[derive(Serialize)]
pub struct AttemptSummary {
    pub attempt: AttemptId,
    pub began: String,
    pub steps: usize,
    pub sealed: bool,
    pub verdict: Option<Verdict>,
}

/// The attempts of a phase, oldest first.
pub fn attempts(location: &RecordLocation) -> Result<Vec<AttemptSummary>> {
    let phase = PhaseDir::read(&location.dir)?;
    let verdicts = ledger::read(&phase)?;
    let summary = |attempt: Attempt| {
        Ok(AttemptSummary {
            began: attempt.began(),
            steps: attempt.captures().all::<Capture>()?.len(),
            sealed: attempt.is_sealed(),
            verdict: verdicts
                .iter()
                .rfind(|line| line.attempt == attempt.id)
                .map(|line| line.verdict),
            attempt: attempt.id,
        })
    };
    Attempt::all(&phase).into_iter().map(summary).collect()
}
