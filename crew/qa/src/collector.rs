//! Puts finished runs in the suite's attempt, one after another, whoever ran them.

use std::collections::HashSet;

use crew_evidence::Result;
use crew_evidence::record::{AttemptRecord, Run, SuiteAttempt, Transfer};

use crate::finding::FindingKey;
use crate::run_result::{Ending, RunResult};

pub struct Collector<'a> {
    attempt: &'a SuiteAttempt,
    runs: Vec<RunResult>,
    step_count: u32,
    /// What the sign-ins that were kept have shown, and whether that was on the baseline.
    sign_in_keys: HashSet<(FindingKey, bool)>,
}

impl<'a> Collector<'a> {
    pub fn new(attempt: &'a SuiteAttempt) -> Self {
        Self {
            attempt,
            runs: Vec::new(),
            step_count: 0,
            sign_in_keys: HashSet::new(),
        }
    }

    pub fn step_count(&self) -> u32 {
        self.step_count
    }

    /// `source` holds the run's steps.
    pub fn add(
        &mut self,
        mut result: RunResult,
        source: &AttemptRecord,
        transfer: Transfer,
    ) -> Result<()> {
        if result.run.sign_in && !self.is_worth_keeping(&result) {
            return Ok(());
        }
        result.renumber(&self.attempt.append(source, &result.run.steps, transfer)?);
        self.step_count += result.run.steps.len() as u32;
        self.runs.push(result);
        Ok(())
    }

    /// Ends a place. If no run came for it, that is recorded.
    pub fn finish_place(&mut self, place: usize, planned: &Run) {
        let of_this_place = self
            .runs
            .iter()
            .rev()
            .take_while(|result| result.place == place);
        let is_the_last_try = |result: &&RunResult| {
            !result.run.sign_in && !result.run.baseline && !result.run.retried
        };
        if of_this_place.filter(is_the_last_try).count() == 0 {
            self.runs
                .push(RunResult::never_began(place, planned.clone()));
        }
    }

    pub fn into_runs(self) -> Vec<RunResult> {
        self.runs
    }

    /// Each worker and shard signs in. One such run is kept, and then only those that show
    /// something more, so that the record does not depend on how many there were.
    fn is_worth_keeping(&mut self, sign_in: &RunResult) -> bool {
        let is_baseline = sign_in.run.baseline;
        let mut has_news = false;
        if !sign_in.run.retried {
            for found in sign_in.all_findings() {
                has_news |= self.sign_in_keys.insert((found.key.clone(), is_baseline));
            }
        }
        let mut earlier = self
            .runs
            .iter()
            .rev()
            .filter(|result| result.run.sign_in && result.run.baseline == is_baseline);
        let is_first_or_a_retry = earlier.next().is_none_or(|last| last.run.retried);
        let is_a_known_failure = sign_in.has_failed_step() && !has_news && !sign_in.run.retried;
        is_first_or_a_retry
            || has_news
            || (sign_in.ending != Ending::Finished && !is_a_known_failure)
    }
}
