//! `seal.json`: what an attempt held when it was judged.

use serde::{Deserialize, Serialize};

use super::attempt::{Attempt, IDENTITY};
use super::ledger::{self, VerdictLine};
use super::phase_dir::PhaseDir;
use super::{FORMAT, files, log};
use crate::Result;
use crate::hash;

#[derive(Serialize, Deserialize)]
pub(super) struct Seal {
    format: u32,
    time: String,
    pub hashes: Hashes,
    pub verdict: VerdictLine,
}

/// SHA-256 of `attempt.json`, of `captures.jsonl` and of the attempt's own lines in the log.
#[derive(Serialize, Deserialize)]
pub(super) struct Hashes {
    pub identity: String,
    pub captures: String,
    pub log: String,
}

impl Hashes {
    pub fn of(attempt: &Attempt, log: &[(log::LogLine, String)]) -> Result<Self> {
        let of_file = |path: &std::path::Path| {
            files::read_if_there(path).map(|bytes| hash::sha256(&bytes.unwrap_or_default()))
        };
        let own_lines: String = log
            .iter()
            .filter(|(line, _)| line.attempt == attempt.id)
            .map(|(_, text)| text.as_str())
            .collect();
        Ok(Self {
            identity: of_file(&attempt.folder.join(IDENTITY))?,
            captures: of_file(&attempt.captures().0)?,
            log: hash::sha256(own_lines.as_bytes()),
        })
    }
}

impl Seal {
    pub fn over(phase: &PhaseDir, attempt: &Attempt, verdict: VerdictLine) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            time: files::now(),
            hashes: Hashes::of(attempt, &log::read(&phase.log())?)?,
            verdict,
        })
    }
}

/// The seal is written before the ledger and `verdict.json`.
/// This finishes that work for a writer that was killed
/// between them, and returns the number of verdicts.
pub(super) fn catch_up(phase: &PhaseDir) -> Result<usize> {
    let verdicts = ledger::read(phase)?;
    let unlisted = |attempt: &Attempt| {
        !verdicts
            .iter()
            .any(|line| line.attempt == attempt.id && line.fence.is_some())
    };
    for attempt in Attempt::all(phase).into_iter().filter(unlisted) {
        if let Some(seal) = files::read_json::<Seal>(&attempt.seal())?
            .filter(|seal| seal.verdict.seq == verdicts.len() + 1)
        {
            return ledger::append(phase, &seal.verdict).map(|()| seal.verdict.seq);
        }
    }
    let latest = files::read_json::<VerdictLine>(&phase.latest_verdict());
    if let (Ok(latest), Some(last)) = (latest, verdicts.last())
        && latest.as_ref() == verdicts.iter().nth_back(1)
    {
        files::write_whole(&phase.latest_verdict(), &files::json_line(last)?)?;
    }
    Ok(verdicts.len())
}
