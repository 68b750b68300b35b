//! Exploring in the crew: around one change, and against its base.

use std::any::Any;
use std::path::PathBuf;

use crew_evidence::argument::ReadPath;
use crew_evidence::record::{self, SuiteAttempt};
use crew_evidence::{Context, Finding, Reply, Result};
use crew_process::ProcessEnv;
use crew_session::COMMAND_UNDER_TEST;

use super::app::Side;
use super::case::JourneyText;
use super::explore;
use crate::journey_files;
use crate::plan::Plan;
use crate::request::Request;
use crate::result::QaResult;

/// One build of a product, as the crew starts it.
pub struct ExploredBuild {
    pub request: Request,
    /// For `--serve` and `--before`.
    pub app_env: ProcessEnv,
    /// For a program under test.
    pub program_env: ProcessEnv,
    /// The backends that its pages may reach. They may reach nothing else.
    pub other_origins: Vec<String>,
    /// Whatever must outlive its use, such as its checkout.
    pub owner: Box<dyn Any>,
}

impl ExploredBuild {
    fn plan(&self, context: &Context) -> Result<Plan> {
        Plan::new(
            self.request.clone(),
            &context.clone().with_env(self.app_env.clone()),
        )
    }
}

/// Explores a candidate, starting also from the `pages` that its change is about.
/// The base is opened only if there are defects to look for in it, and once the candidate has stopped.
pub fn explore_change(
    candidate: &ExploredBuild,
    pages: &[String],
    open_base: &mut dyn FnMut() -> Result<Option<ExploredBuild>>,
    context: &Context,
) -> Result<Reply<QaResult>> {
    let mut plan = candidate.plan(context)?;
    for page in pages
        .iter()
        .filter(|page| plan.command.is_empty() && page.starts_with('/'))
    {
        let mut journey = JourneyText::on(None);
        journey.push("see-act", &["open".to_owned(), page.clone()]);
        plan.journeys
            .extend(journey.parse(page, &[], &|name| context.secret(name)));
    }
    let earlier = earlier_journeys(context)?;
    let attempt = SuiteAttempt::begin(context)?;
    let side = Side::of_build(&plan, candidate, &attempt);
    let mut outcome = explore(&side, &earlier, &mut |_| {})?;
    if outcome.has_defects()
        && let Some(base) = open_base()?
    {
        let base_plan = base.plan(context)?;
        let side = Side {
            is_baseline: true,
            ..Side::of_build(&base_plan, &base, &attempt)
        };
        outcome.compare_with(&side, &mut |_| {});
    }
    outcome.seal(&plan.criteria, &attempt)
}

/// Of the last exploration in this directory. A defect must not pass because the next takes another path.
fn earlier_journeys(context: &Context) -> Result<Vec<JourneyText>> {
    let lines = record::verdicts(context.location())?;
    let judged = lines
        .into_iter()
        .filter(|line| line.verdict != record::Verdict::NotPossible);
    let findings = judged
        .filter_map(|line| line.judgement)
        .next_back()
        .map(|last| last.findings);
    let defects = findings.into_iter().flatten().filter(Finding::is_defect);
    let mut files: Vec<PathBuf> = defects.filter_map(|defect| defect.journey).collect();
    files.dedup();
    let mut journeys = Vec::new();
    for file in files {
        let file = ReadPath::from(file.to_string_lossy().into_owned());
        let journey = journey_files::read(&file, &[COMMAND_UNDER_TEST.to_owned()], context)?;
        let mut text = JourneyText::on(journey.lines.first().and_then(|line| line.only_on));
        for line in &journey.lines {
            text.push(&line.words[0], &line.words[1..]);
        }
        journeys.push(text);
    }
    Ok(journeys)
}
