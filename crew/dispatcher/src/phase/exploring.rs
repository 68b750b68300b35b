//! The project field `explore`: code looks for new defects around a change, before any model judges it.

use crew_agents::ReviewFinding;
use crew_evidence::record::{self, Verdict};
use crew_evidence::{Result, Surface};
use crew_judge::agent::as_review_findings;
use crew_judge::{ExploreOptions, ExploredBuild, explore_change};
use crew_session::origin_of_url;

use super::product::{Build, qa_request};
use super::{PhaseResult, PhaseRun};
use crate::pipeline::{ParkCode, PhaseError, Snapshot};

impl PhaseRun<'_> {
    /// The defects of `tree` that `base` lacks, each with a journey for the builder.
    pub(super) fn explore(
        &mut self,
        tree: &Snapshot,
        base: &Snapshot,
    ) -> PhaseResult<Vec<ReviewFinding>> {
        let project = self.task.project;
        let Some(surface) = project.surface().filter(|_| project.explore.is_some()) else {
            return Ok(Vec::new());
        };
        let candidate = match self.build_product("candidate", tree)? {
            Ok(build) => self.to_explore(build, surface),
            Err(failure) => return Ok(vec![failure]),
        };
        let context = self.context.in_dir(&self.task_path("explored"));
        if context.dir().exists() {
            // A worker that was killed may have left a torn line.
            record::repair(context.location())?;
        }
        let mut open_base = || -> Result<_> {
            let build = self.build_product("base", base)?;
            Ok(build.ok().map(|build| self.to_explore(build, surface)))
        };
        let reply = explore_change(&candidate, &self.progress.targets, &mut open_base, &context)?;
        match reply.into_parts() {
            (_, Some(result), _) if result.verdict != Verdict::NotPossible => {
                if let Some(explored) = &result.explored {
                    self.note(format!("explored: {explored}"));
                }
                Ok(as_review_findings(&result.findings, &result.report))
            }
            (_, _, failure) => {
                let why = self.mask(&failure.map(|failure| failure.error).unwrap_or_default());
                let why = format!("the candidate cannot be explored: {why}");
                Err(PhaseError::Parked(
                    ParkCode::impossible(surface).because(why),
                ))
            }
        }
    }

    fn to_explore(&self, build: Build, surface: Surface) -> ExploredBuild {
        let project = self.task.project;
        let mut request = qa_request(project, surface, &build.checkout.root);
        // A prelude leaves a web app signed in. A program's has no such state to leave.
        request.sign_in = request
            .journey
            .pop()
            .filter(|_| surface == Surface::Artifact);
        request.exploring = ExploreOptions {
            explore: true,
            budget: project.explore,
            avoid: project.avoid.clone(),
            ..ExploreOptions::default()
        };
        ExploredBuild {
            request,
            app_env: Self::command_env(&build.sandbox, &build.checkout),
            program_env: build.env_for_programs(),
            other_origins: project
                .allow_origin
                .iter()
                .filter_map(|url| origin_of_url(url))
                .collect(),
            owner: Box::new(build),
        }
    }
}
