//! `crew qa --explore`: uses an app with no journey and no model, and writes a journey for each defect.
//!
//! `web` or `terminal` searches, with steps that are not recorded, and each `suspect` that it meets
//! is shrunk into a `Case`. The ordinary judge then replays the case's journey. Only what fails
//! there is a defect, so a verdict never rests on the search's own guesses.

mod app;
mod case;
mod change;
mod clock;
mod options;
mod outcome;
mod saved_suite;
mod shrink;
mod suspect;
mod terminal;
mod web;

use std::collections::BTreeSet;
use std::time::Instant;

use crew_evidence::record::{Explored, SuiteAttempt};
use crew_evidence::{Context, Reply, Result};

use crew_session::Subject;

use self::app::{App, Side};
use self::case::{JourneyText, Shrunk};
pub use self::change::{ExploredBuild, explore_change};
use self::clock::Clock;
pub use self::options::{
    Budget, ExploreOptions, flag_that_excludes_explore, refuse_misplaced_flags,
};
use self::outcome::Outcome;
pub use self::saved_suite::SavedSuite;
pub use self::suspect::RULES;
use self::suspect::Suspect;
use crate::plan::Plan;
use crate::progress::Progress;

use crate::result::QaResult;

/// What a search of one kind of software offers once its budget is spent.
trait Search {
    /// What leads to a suspect.
    type Path;

    fn explored(&self) -> Explored;

    /// What was never reached, or was left alone.
    fn unexamined(&self) -> Vec<String>;

    fn take_suspects(&mut self) -> Vec<Suspect<Self::Path>>;

    /// The shortest journey that could be found by `until`.
    fn shrink(
        &mut self,
        suspect: &Suspect<Self::Path>,
        app: &mut App,
        until: Instant,
    ) -> Result<Shrunk>;

    /// Journeys that between them reach all that was reached.
    fn covering_journeys(&mut self, app: &mut App) -> Result<Vec<JourneyText>>;
}

fn named_few(names: &BTreeSet<String>) -> String {
    const MOST: usize = 8;
    let named: Vec<&str> = names.iter().take(MOST).map(String::as_str).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}

/// Explores the plan's subject, and compares with its baseline if it has one.
pub fn execute(
    plan: &Plan,
    context: &Context,
    progress: &mut dyn FnMut(Progress),
) -> Result<Reply<QaResult>> {
    let attempt = SuiteAttempt::begin(context)?;
    let side = Side::of_subject(plan, &attempt);
    let mut outcome = explore(&side, &[], progress)?;
    if let Some(baseline) = side.baseline().filter(|_| outcome.has_defects()) {
        outcome.compare_with(&baseline, progress);
    }
    outcome.seal(&plan.criteria, &attempt)
}

/// `earlier` are the journeys of defects that an earlier exploration found.
fn explore(
    side: &Side,
    earlier: &[JourneyText],
    progress: &mut dyn FnMut(Progress),
) -> Result<Outcome> {
    let mut outcome = Outcome::new(side);
    let mut app = match App::start(side, 1) {
        Ok(app) => app,
        Err(failure) => return Ok(outcome.stopped_by(failure)),
    };
    if outcome.begin(&mut app)? {
        for journey in earlier {
            outcome.replay_again(journey, &mut app)?;
        }
        let clock = Clock::start(side.plan.request.exploring.budget(), side.cancel());
        if matches!(side.subject, Subject::Command) {
            let search = terminal::search(&mut app, &clock, &mut outcome, progress);
            conclude(search, &mut app, &clock, &mut outcome, progress)?;
        } else {
            let search = web::search(&mut app, &clock, &mut outcome, progress);
            conclude(search, &mut app, &clock, &mut outcome, progress)?;
        }
    }
    outcome.keep_log(app.close());
    Ok(outcome)
}

/// Shrinks and replays each suspect in turn.
fn conclude(
    mut search: impl Search,
    app: &mut App,
    clock: &Clock,
    outcome: &mut Outcome,
    progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    outcome.note_coverage(search.explored(), search.unexamined());
    let suspects = outcome.keep_the_notes_among(search.take_suspects());
    for (index, suspect) in suspects.iter().enumerate() {
        if outcome.has_confirmed(&suspect.fault) {
            continue;
        }
        // A verdict must not be PASS for lack of time, so that is no reason to stop before a defect.
        let may_stop = outcome.has_new_defects(app.side.has_baseline()) || clock.is_interrupted();
        if outcome.is_blocked() || (may_stop && !clock.has_time_to_replay(suspect)) {
            outcome.leave_unreplayed(suspect);
            continue;
        }
        progress(Progress::Replaying {
            place: index + 1,
            count: suspects.len(),
            finding: suspect.to_string(),
        });
        let until = clock.end_of_shrinking(&suspects[index..]);
        match search.shrink(suspect, app, until) {
            Ok(Shrunk::Case(case)) => {
                if std::time::Instant::now() >= until {
                    outcome.note_short_shrinking();
                }
                outcome.replay(*case, app)?;
            }
            Ok(Shrunk::Doubtful(why)) => outcome.keep_as_a_note(suspect.found.clone(), why),
            Ok(Shrunk::Sound) => {}
            Err(failure) => {
                outcome.block(app.explain(failure));
                outcome.leave_unreplayed(suspect);
            }
        }
    }
    if clock.is_interrupted() {
        outcome.note_interruption();
    } else if let Some(folder) = &app.side.plan.request.exploring.save
        && !outcome.is_blocked()
    {
        let journeys = search.covering_journeys(app)?;
        outcome.note_saved(saved_suite::save(&journeys, folder, app)?);
    }
    Ok(())
}
