//! How many runs go on at once when `--jobs` does not say.

use std::num::NonZero;
use std::thread;

use crew_session::{Command, Journey, Subject};
use see_act::Request;
use serve_artifact::Site;

use crate::plan::Plan;

/// One job takes the same path for the same seed, so a `--seed` asks for that.
pub fn for_exploring(plan: &Plan) -> usize {
    let may_use_each_core =
        plan.request.exploring.seed.is_none() && what_runs_share(plan).is_none();
    let by_default = if may_use_each_core { cores().min(4) } else { 1 };
    plan.request.jobs.map_or(by_default, usize::from)
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// What two runs of this plan might both change. None if they can share nothing.
pub fn what_runs_share(plan: &Plan) -> Option<&'static str> {
    let has_fixture = plan.app.fixture.is_some();
    let subjects = [
        Some(&plan.subject),
        plan.baseline.as_ref().map(|baseline| &baseline.subject),
    ];
    for subject in subjects.into_iter().flatten() {
        match subject {
            Subject::Folder(folder) if plan.app.proxy.is_empty() && !Site::has_actions(folder) => {}
            Subject::Command if has_fixture => {}
            Subject::Command => return Some("the files in this folder"),
            Subject::Page(_) | Subject::Folder(_) | Subject::Served { .. } => {
                return Some("the app's data");
            }
        }
    }
    if plan.app.before.is_some() && !has_fixture {
        return Some("whatever --before resets");
    }
    let mut journeys = plan.journeys.iter().chain(&plan.sign_in);
    journeys.find_map(|journey| shared_by(journey, has_fixture))
}

fn shared_by(journey: &Journey, has_fixture: bool) -> Option<&'static str> {
    journey.lines.iter().find_map(|line| match &line.command {
        Command::See(Request::Open(open)) if open.address.starts_with("http") => {
            Some("the site that a journey opens")
        }
        Command::See(Request::State(state)) if state.file.is_some() && !has_fixture => {
            Some("the state that a journey saves")
        }
        Command::Term(_) | Command::Edit(_) if !has_fixture => Some("the files in this folder"),
        _ => None,
    })
}
