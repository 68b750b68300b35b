//! `crew verify` and `crew repair`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crew_store::Store;
use serde::Serialize;

use super::attempt::{Attempt, IDENTITY, store_failure};
use super::capture::{Capture, HashedFile};
use super::files;
use super::journal::Journal;
use super::ledger::{self, VerdictLine};
use super::log::{self, LogLine};
use super::phase_dir::{LATEST_VERDICT, LEDGER, LOG, PhaseDir};
use super::seal::{self, Hashes, Seal};
use crate::hash;
use crate::{AttemptId, Code, RecordLocation, Result};

/// How much was checked and found as it was written.
#[derive(Default, Serialize)]
pub struct Verified {
    pub attempts: usize,
    pub sealed: usize,
    pub steps: usize,
    pub files: usize,
}

/// Checks every hash, sequence and seal. The failure names all that was altered.
pub fn verify(location: &RecordLocation) -> Result<Verified> {
    audit(location, |phase| Ok(Attempt::all(phase)))
}

/// The same, for only the attempt that the place names, else the newest.
pub fn verify_attempt(location: &RecordLocation) -> Result<Verified> {
    audit(location, |phase| {
        Attempt::for_reading(phase, location.attempt.as_ref()).map(|attempt| vec![attempt])
    })
}

fn audit(
    location: &RecordLocation,
    attempts: impl FnOnce(&PhaseDir) -> Result<Vec<Attempt>>,
) -> Result<Verified> {
    let phase = PhaseDir::read(&location.dir)?;
    let mut log: BTreeMap<AttemptId, Vec<(LogLine, String)>> = BTreeMap::new();
    for line in log::read(&phase.log())? {
        log.entry(line.0.attempt.clone()).or_default().push(line);
    }
    let verdicts = ledger::read(&phase)?;
    let attempts = attempts(&phase)?;
    if attempts.is_empty() && log.is_empty() && verdicts.is_empty() {
        let error = format!("there is no record in {}", location.dir.display());
        return Err(Code::Missing.because(error, "Name the phase directory with --dir."));
    }
    let store = Store::open_existing(&location.home)
        .map_err(|error| store_failure(&location.home, &error))?;
    let mut audit = Audit {
        phase: &phase,
        log,
        verdicts,
        store,
        counts: Verified::default(),
        faults: Vec::new(),
    };
    audit.ledger()?;
    for attempt in &attempts {
        audit.steps(attempt)?;
        audit.seal(attempt, &location.home)?;
    }
    if audit.faults.is_empty() {
        return Ok(Verified {
            attempts: attempts.len(),
            ..audit.counts
        });
    }
    let hint = "Restore what was altered, or begin afresh in another --dir. After a crash, try `crew repair`.";
    Err(Code::Corrupt.because(audit.faults.join("\n"), hint))
}

struct Audit<'a> {
    phase: &'a PhaseDir,
    log: BTreeMap<AttemptId, Vec<(LogLine, String)>>,
    verdicts: Vec<VerdictLine>,
    store: Option<Store>,
    counts: Verified,
    faults: Vec<String>,
}

impl Audit<'_> {
    fn require(&mut self, holds: bool, otherwise: impl FnOnce() -> String) {
        if !holds {
            self.faults.push(otherwise());
        }
    }

    fn log_of(&self, attempt: &Attempt) -> &[(LogLine, String)] {
        self.log.get(&attempt.id).map_or(&[], Vec::as_slice)
    }

    fn ledger(&mut self) -> Result<()> {
        let latest = files::read_json::<VerdictLine>(&self.phase.latest_verdict())?;
        self.require(latest.as_ref() == self.verdicts.last(), || {
            format!("{LATEST_VERDICT} is not the last line of {LEDGER}")
        });
        for line in self.verdicts.iter().filter(|line| line.fence.is_some()) {
            if !Attempt::named(self.phase, &line.attempt).is_sealed() {
                self.faults
                    .push(format!("attempt-{}/seal.json was removed", line.attempt));
            }
        }
        Ok(())
    }

    fn steps(&mut self, attempt: &Attempt) -> Result<()> {
        let captures = attempt.captures().all::<Capture>()?;
        let mut seen = BTreeSet::new();
        for capture in &captures {
            self.require(seen.insert(capture.step), || {
                format!(
                    "attempt-{}/captures.jsonl has step {} twice",
                    attempt.id, capture.step
                )
            });
            self.files(attempt, &capture.files);
        }
        self.counts.steps += captures.len();
        let logged = self.log_of(attempt).len() as u32;
        for step in Journal::after(self.phase, attempt, logged).lost(&seen)? {
            self.faults.push(format!(
                "attempt-{}/captures.jsonl lacks step {step}",
                attempt.id
            ));
        }
        Ok(())
    }

    fn files(&mut self, attempt: &Attempt, files: &[HashedFile]) {
        self.counts.files += files.len();
        self.faults.extend(
            files
                .iter()
                .filter_map(|file| fault_in(&attempt.folder, file)),
        );
    }

    fn seal(&mut self, attempt: &Attempt, home: &Path) -> Result<()> {
        let id = &attempt.id;
        if let (Some(store), Some(identity)) = (&self.store, attempt.identity()?)
            && let Some(copy) = store
                .seal_of(&identity.token)
                .map_err(|error| store_failure(home, &error))?
        {
            let is_same =
                files::read_if_there(&attempt.seal())?.as_deref() == Some(copy.as_bytes());
            self.require(is_same, || {
                format!("attempt-{id}/seal.json is not the seal that the store keeps")
            });
        }
        let Some(seal) = files::read_json::<Seal>(&attempt.seal())? else {
            return Ok(());
        };
        self.counts.sealed += 1;
        let now = Hashes::of(attempt, self.log_of(attempt))?;
        self.require(now.identity == seal.hashes.identity, || {
            format!("attempt-{id}/{IDENTITY} was altered after the seal")
        });
        self.require(now.captures == seal.hashes.captures, || {
            format!("attempt-{id}/captures.jsonl was altered after the seal")
        });
        self.require(now.log == seal.hashes.log, || {
            format!("the lines of attempt {id} in {LOG} were altered after the seal")
        });
        let listed = self.verdicts.iter().rfind(|line| line.attempt == *id) == Some(&seal.verdict);
        self.require(listed, || {
            format!(
                "the verdict of attempt {id} in {LEDGER} is not the one in attempt-{id}/seal.json"
            )
        });
        self.files(attempt, &seal.verdict.judgement.unwrap_or_default().files);
        Ok(())
    }
}

/// What is wrong with an archived file, if anything.
pub(super) fn fault_in(folder: &Path, file: &HashedFile) -> Option<String> {
    let name = Path::new(folder.file_name()?).join(&file.path);
    match hash::sha256_of_file(&folder.join(&file.path)) {
        Ok(hash) if hash == file.sha256 => None,
        Ok(_) => Some(format!("{} was altered", name.display())),
        Err(_) => Some(format!("{} is missing", name.display())),
    }
}

#[derive(Serialize)]
pub struct Repaired {
    /// The files that now hold the torn lines.
    pub set_aside: Vec<PathBuf>,
}

/// Moves each torn last line to a file beside it, and finishes a verdict whose writer was killed.
pub fn repair(location: &RecordLocation) -> Result<Repaired> {
    let phase = PhaseDir::read(&location.dir)?;
    let captures = Attempt::all(&phase)
        .into_iter()
        .map(|attempt| attempt.captures());
    let mut set_aside = Vec::new();
    for lines in captures.chain([phase.log(), phase.ledger()]) {
        set_aside.extend(lines.set_torn_line_aside()?);
    }
    seal::catch_up(&phase)?;
    Ok(Repaired { set_aside })
}
