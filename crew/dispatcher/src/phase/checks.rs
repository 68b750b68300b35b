//! The `checks` judge in a task: code uses the candidate before any model judges it.
//! It takes the targets, the saved journeys, and every step that Hazel has taken so far.

use crew_agents::ReviewFinding;
use crew_evidence::record::{self, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{Result, Surface};
use crew_judge::QaResult;
use crew_judge::agent::{
    BROKEN_ON_THE_BASE, CHECKS_PREFIX, Script, as_review_findings, check_scripts,
};

use super::product::{Build, User};
use super::{PhaseResult, PhaseRun};
use crate::pipeline::{ParkCode, PhaseError, Snapshot};

impl PhaseRun<'_> {
    /// The defects of `tree` that `base` lacks. `build` is a fresh one of it, if there is one.
    pub(super) fn run_checks(
        &mut self,
        tree: &Snapshot,
        build: Option<Build>,
        base: &Snapshot,
    ) -> PhaseResult<Vec<ReviewFinding>> {
        let Some(surface) = self.task.project.surface() else {
            return Ok(Vec::new());
        };
        let mut scripts = self.scripts_of_the_task(surface)?;
        if scripts.is_empty() && self.task.project.journey.is_empty() {
            return Ok(Vec::new());
        }
        let build = match build {
            Some(build) => Ok(build),
            None => self.build_product("candidate", tree)?,
        };
        let build = match build {
            Ok(build) => build,
            Err(failure) => return Ok(vec![failure]),
        };
        match self.saved_journeys(&build, base, surface)? {
            Ok(journeys) => scripts.extend(journeys),
            Err(why) => {
                let id = format!("{CHECKS_PREFIX}journey");
                return Ok(vec![ReviewFinding::blocking(id, why)]);
            }
        }
        if scripts.is_empty() {
            return Ok(Vec::new());
        }
        let why = match self.check(build, &scripts, base, surface)? {
            Ok(result) => {
                self.note_broken_journeys(&result);
                return Ok(as_review_findings(&result.findings, &result.report));
            }
            Err(why) => format!("the candidate cannot be used: {why}"),
        };
        if !self.progress.is_experiential && !self.can_be_used(base, surface)? {
            self.note(format!(
                "checks: none, as the base cannot be used either; {why}"
            ));
            return Ok(Vec::new());
        }
        Err(PhaseError::Parked(
            ParkCode::impossible(surface).because(why),
        ))
    }

    /// Plays scripts on a build, and on the base where they show a defect.
    /// The inner error says why they could not be played.
    pub(super) fn check(
        &self,
        build: Build,
        scripts: &[Script],
        base: &Snapshot,
        surface: Surface,
    ) -> Result<Result<QaResult, String>> {
        let candidate = match self.start(build, surface, User::Code)? {
            Ok(candidate) => candidate,
            Err(why) => return Ok(Err(why)),
        };
        let context = self.context.in_dir(&self.task_path("checks"));
        if context.dir().exists() {
            // A worker that was killed may have left a torn line.
            record::repair(context.location())?;
        }
        let mut open_base = || self.start_base(base, surface, User::Code);
        let reply = check_scripts(candidate, scripts, &mut open_base, &context)?;
        Ok(match reply.into_parts() {
            (_, Some(result), _) if result.verdict != Verdict::NotPossible => Ok(result),
            (_, _, failure) => {
                let why = failure.map(|failure| failure.error).unwrap_or_default();
                Err(self.mask(&why))
            }
        })
    }

    /// They block nothing, and so check nothing past that step.
    fn note_broken_journeys(&mut self, result: &QaResult) {
        let mut broken = result
            .findings
            .iter()
            .filter(|finding| finding.message.contains(BROKEN_ON_THE_BASE));
        if let Some(first) = broken.next() {
            let runs = counted(broken.count() + 1, "run");
            self.note(format!(
                "journeys: {runs} failed on the base too, such as {}",
                first.message
            ));
        }
    }

    fn can_be_used(&self, tree: &Snapshot, surface: Surface) -> Result<bool> {
        let product = self.start_base(tree, surface, User::Code)?;
        Ok(product.is_some_and(|mut product| product.begin_run(self.context, &[]).is_ok()))
    }

    /// Hazel's earlier steps are among them, so a defect that she met once cannot pass by her not meeting it again.
    fn scripts_of_the_task(&self, surface: Surface) -> Result<Vec<Script>> {
        let mut scripts = Vec::new();
        for target in &self.progress.targets {
            scripts.extend(Script::of_target(target, surface)?);
        }
        if scripts.is_empty() && surface == Surface::Artifact {
            scripts.extend(Script::of_target(self.task.project.first_page(), surface)?);
        }
        let mut earlier = self.attempts_in("qa");
        earlier.extend(self.reproduction());
        for attempt in earlier {
            let name = format!("Hazel's steps in attempt {}", attempt.id);
            let inputs = self.inputs_dir(&attempt.id);
            scripts.push(Script::of_record(&name, &attempt.record, Some(&inputs)));
        }
        Ok(scripts)
    }
}
