//! Gathers what an exploration has shown, and has the ordinary verdict made of it.

mod sealing;

use std::collections::HashSet;

use crew_evidence::record::{Explored, ExploredScreen};
use crew_evidence::text::slug;
use crew_evidence::{Code, Failure, Finding, Result};

use super::app::{App, Side, discard};
use super::case::{Case, JourneyText};
use super::saved_suite::SavedSuite;
use super::suspect::{FaultKey, Suspect};
use crate::checks::DEAD_CONTROL;
use crate::finding::KeyedFinding;
use crate::progress::Progress;
use crate::run_result::{Ending, RecordedRun};

/// A journey that was replayed from a fresh start, and failed.
struct Replay {
    /// The name of its file.
    name: String,
    journey: JourneyText,
    /// Its findings are those of the cases, in order, and then any notes.
    recorded: RecordedRun,
    cases: Vec<Case>,
    on_the_baseline: Option<RecordedRun>,
}

/// A run that shows screens. Each screen's `step` is of this run, and its `parent` a place in this list.
pub struct ScreenRun {
    pub recorded: RecordedRun,
    pub screens: Vec<ExploredScreen>,
}

#[derive(Default)]
pub struct Outcome {
    /// The rules that are turned off, and those whose notes count as defects.
    ignore: Vec<String>,
    fail_on: Vec<String>,
    accepted: crate::accepted::Accepted,
    names_viewports: bool,
    replays: Vec<Replay>,
    /// The sign-in and the first page, where they showed no defect.
    first_runs: Vec<RecordedRun>,
    screen_runs: Vec<ScreenRun>,
    confirmed: HashSet<FaultKey>,
    notes: Vec<KeyedFinding>,
    explored: Explored,
    unexamined: Vec<String>,
    obstacle: Option<Failure>,
    /// The baseline could not be run, so no defect is known to be new.
    lacks_its_baseline: bool,
    app_log: Option<String>,
    saved: Option<SavedSuite>,
}

impl Outcome {
    pub fn new(side: &Side) -> Self {
        let criteria = &side.plan.criteria;
        let mut outcome = Self {
            ignore: criteria.ignore.clone(),
            fail_on: criteria.fail_on.clone(),
            accepted: criteria.accepted.clone(),
            names_viewports: side.journeys_name_their_viewport(),
            ..Self::default()
        };
        outcome.explored.seed = side.plan.request.exploring.seed();
        outcome
    }

    #[must_use]
    pub fn stopped_by(mut self, failure: Failure) -> Self {
        self.block(failure);
        self
    }

    /// Nothing more can be tried.
    pub fn block(&mut self, failure: Failure) {
        self.obstacle.get_or_insert(failure);
    }

    pub fn is_blocked(&self) -> bool {
        self.obstacle.is_some()
    }

    pub fn note_interruption(&mut self) {
        let error = "it was interrupted before it had confirmed a defect";
        self.block(Code::Interrupted.because(
            error,
            "For a verdict, let it run to its end. --budget sets how long that is.",
        ));
        let gap = "whatever the rest of the budget would have reached, as it was interrupted";
        self.unexamined.push(gap.to_owned());
    }

    /// Signs in, and opens the first page as any run does. Returns whether there is anything to explore.
    pub fn begin(&mut self, app: &mut App) -> Result<bool> {
        let Some(viewport) = app.side.plan.viewports.first().copied().flatten() else {
            return Ok(true);
        };
        let start = JourneyText::of_the_start(Some(viewport));
        let context = match app.reset() {
            Ok(context) => context,
            Err(failure) => {
                self.block(failure);
                return Ok(false);
            }
        };
        if let Some(sign_in) = app.sign_in()?
            && !self.keep_whole(sign_in, &start)
        {
            return Ok(false);
        }
        let journey = start.parse("first page", &[], &|name| context.secret(name))?;
        let first_page = app.run(&journey, Some(viewport), 0, &context)?;
        Ok(self.keep_whole(first_page, &start))
    }

    /// Keeps the defects that an earlier round's journey still shows. A control that is gone by now is none.
    pub fn replay_again(&mut self, journey: &JourneyText, app: &mut App) -> Result<()> {
        let mut recorded = app.replay(journey, "an earlier round's journey")?;
        let result = &mut recorded.result;
        if let Ending::FailedStep { failure, .. } = &result.ending
            && !matches!(failure.code, Code::ExpectationMissed | Code::Timeout)
        {
            result
                .findings
                .retain(|found| found.finding.rule != Finding::FAILED_STEP);
            result.end_with(Ending::Finished);
        }
        self.keep_whole(recorded, journey);
        Ok(())
    }

    /// Keeps a run of `journey` with every defect that it shows. Returns whether it reached its end.
    pub fn keep_whole(&mut self, mut recorded: RecordedRun, journey: &JourneyText) -> bool {
        let has_finished = recorded.result.ending == Ending::Finished;
        let mut cases = Vec::new();
        let mut notes = Vec::new();
        for found in recorded.result.take_findings() {
            if !self.counts_as_a_defect(&found) {
                notes.push(found);
            } else if !self.has_confirmed(&FaultKey::of(&found)) {
                cases.push(Case::of_the_judge(found, journey));
            }
        }
        match cases.first() {
            Some(first) => {
                let name = self.file_name(first);
                self.keep(name, recorded, cases, notes);
            }
            None => {
                recorded.result.findings = notes;
                self.first_runs.push(recorded);
            }
        }
        has_finished
    }

    fn counts_as_a_defect(&self, found: &KeyedFinding) -> bool {
        let rule = &found.finding.rule;
        !self.ignore.contains(rule) && (found.finding.is_defect() || self.fail_on.contains(rule))
    }

    pub fn keep_screens(&mut self, run: ScreenRun) {
        self.screen_runs.push(run);
    }

    pub fn note_coverage(&mut self, explored: Explored, unexamined: Vec<String>) {
        self.explored = Explored {
            seed: self.explored.seed,
            ..explored
        };
        self.unexamined.extend(unexamined);
    }

    pub fn keep_log(&mut self, app_log: Option<String>) {
        self.app_log = app_log;
    }

    pub fn note_saved(&mut self, saved: SavedSuite) {
        self.saved = Some(saved);
    }

    /// Returns the rest, which need a journey.
    pub fn keep_the_notes_among<P>(&mut self, suspects: Vec<Suspect<P>>) -> Vec<Suspect<P>> {
        let (mut defects, notes): (Vec<_>, Vec<_>) = suspects
            .into_iter()
            .partition(|suspect| self.counts_as_a_defect(&suspect.found));
        self.notes.extend(notes.into_iter().map(|note| note.found));
        // Those that are likely to be accepted can wait.
        defects.sort_by_key(|suspect| self.accepted.covers(suspect.found.key.as_str()));
        defects
    }

    pub fn has_confirmed(&self, fault: &FaultKey) -> bool {
        self.confirmed.contains(fault)
    }

    pub fn has_defects(&self) -> bool {
        !self.replays.is_empty()
    }

    /// Whether the verdict is sure to be FAIL.
    pub fn has_new_defects(&self, has_baseline: bool) -> bool {
        let mut cases = self.replays.iter().flat_map(|replay| &replay.cases);
        !has_baseline && cases.any(|case| !self.accepted.covers(case.found.key.as_str()))
    }

    pub fn leave_unreplayed<P>(&mut self, suspect: &Suspect<P>) {
        self.keep_as_a_note(suspect.found.clone(), "it was not replayed");
        let gap = "some of what was seen, as there was no time or no way left to replay it";
        self.unexamined.push(gap.to_owned());
    }

    pub fn note_short_shrinking(&mut self) {
        let gap = "shorter ways to some defects, as the time for shrinking ran out; a longer --budget gives more";
        self.unexamined.push(gap.to_owned());
    }

    pub fn keep_as_a_note(&mut self, mut found: KeyedFinding, why: &str) {
        found.excuse(why);
        // These rules would make a defect of it again, and it has no journey.
        if self.fail_on.contains(&found.finding.rule) || found.finding.rule == Finding::FAILED_STEP
        {
            self.unexamined.push(found.finding.message);
        } else {
            self.notes.push(found);
        }
    }

    fn file_name(&self, case: &Case) -> String {
        let rule = slug(&case.found.finding.rule, "defect");
        format!("found-{}-{rule}.journey", self.replays.len() + 1)
    }

    /// Keeps the case as a defect if its journey fails from a fresh start.
    pub fn replay(&mut self, mut case: Case, app: &mut App) -> Result<()> {
        let name = self.file_name(&case);
        let mut recorded = match app.replay(&case.journey, &name) {
            Ok(recorded) => recorded,
            Err(failure) => {
                self.block(app.explain(failure));
                self.keep_as_a_note(case.found, "it was not replayed");
                return Ok(());
            }
        };
        if let Ending::AppExited(failure) = &recorded.result.ending {
            self.block(failure.clone());
        }
        let Some(found) = case
            .shown_by(&recorded.result)
            .filter(|_| !self.is_blocked())
        else {
            discard(&recorded.context);
            self.keep_as_a_note(case.found, "a replay from a fresh start did not show it");
            return Ok(());
        };
        self.confirmed.insert(case.fault.clone());
        self.confirmed.insert(FaultKey::of(&found));
        case.found = found;
        // The judge cannot tell a control that had nothing to do, and the search can.
        let is_news = |found: &KeyedFinding| {
            self.counts_as_a_defect(found)
                && ![Finding::FAILED_STEP, DEAD_CONTROL].contains(&found.finding.rule.as_str())
                && !self.has_confirmed(&FaultKey::of(found))
        };
        let others = recorded.result.take_findings().into_iter().filter(is_news);
        let others: Vec<Case> = others
            .map(|found| Case::of_the_judge(found, &case.journey))
            .collect();
        let cases = [case].into_iter().chain(others).collect();
        recorded.result.run.journey.clone_from(&name);
        recorded.result.end_with(Ending::Finished);
        self.keep(name, recorded, cases, Vec::new());
        Ok(())
    }

    fn keep(
        &mut self,
        name: String,
        mut recorded: RecordedRun,
        mut cases: Vec<Case>,
        notes: Vec<KeyedFinding>,
    ) {
        for case in &mut cases {
            self.confirmed.insert(case.fault.clone());
            if case.is_the_layout_of_a_long_word() {
                case.found.finding.message +=
                    ", once a word as long as a pasted link has been typed";
            }
        }
        let defects = cases.iter().map(|case| case.found.clone());
        recorded.result.findings = defects.chain(notes).collect();
        self.replays.push(Replay {
            name,
            journey: cases[0].journey.clone(),
            recorded,
            cases,
            on_the_baseline: None,
        });
    }

    /// Replays each journey on the baseline. What it shows there too is no new defect.
    pub fn compare_with(&mut self, side: &Side, progress: &mut dyn FnMut(Progress)) {
        let compared = App::start(side, 1).and_then(|mut app| {
            let mut replays = self.replays.iter_mut();
            replays.try_for_each(|replay| replay.compare(&mut app, progress))
        });
        if let Err(mut failure) = compared {
            failure.error = format!("the baseline could not be run: {failure}");
            self.obstacle = Some(failure);
            self.lacks_its_baseline = true;
        }
    }
}

impl Replay {
    fn compare(&mut self, baseline: &mut App, progress: &mut dyn FnMut(Progress)) -> Result<()> {
        let mut old = if self.recorded.result.run.sign_in {
            baseline.reset()?;
            baseline.sign_in()?.ok_or_else(crew_session::interrupted)?
        } else {
            baseline.replay(&self.journey, &self.name)?
        };
        progress(Progress::Began(old.result.run.clone()));
        if let Ending::NotPossible(failure) | Ending::AppExited(failure) = &old.result.ending {
            return Err(failure.clone());
        }
        for (case, found) in self.cases.iter().zip(&mut self.recorded.result.findings) {
            found.is_in_baseline = Some(case.shown_by(&old.result).is_some());
        }
        // Its steps are evidence, and its findings have been weighed.
        old.result.take_findings();
        old.result.end_with(Ending::Finished);
        self.on_the_baseline = Some(old);
        Ok(())
    }
}
