//! `--sign-in`: a worker signs in once, and again only when the app has ended that session.

use crew_evidence::record::Run;
use crew_evidence::{Code, Context, Failure, Result};
use crew_session::RunValues;
use see_act::{CookieChange, StorageState};

use super::{Event, Side, Worker};
use crate::run::RunSpec;
use crate::run_result::{Ending, RecordedRun, RunResult};
use crate::selection::PlannedRun;

/// After so many runs in a row have replaced the cookie, that is taken for the app's habit.
const REPLACEMENTS_BY_HABIT: u32 = 3;

pub struct SignedIn {
    pub state: StorageState,
    /// Whether the first run from this state began at a sign-in form. Some first pages always show one.
    began_at_a_form: Option<bool>,
}

impl SignedIn {
    pub fn gets_past_the_form(&self) -> bool {
        self.began_at_a_form == Some(false)
    }
}

impl Worker<'_> {
    /// Signs in, unless that is not needed. The inner error says that it failed, which a run of its own reports.
    pub(super) fn sign_in(
        &mut self,
        side: &mut Side,
        planned: &PlannedRun,
        context: &Context,
    ) -> Result<Result<(), Failure>> {
        let plan = self.suite.plan;
        let Some(journey) = plan.sign_in.as_ref().filter(|_| side.signed_in.is_none()) else {
            return Ok(Ok(()));
        };
        let viewport = plan.viewports.first().copied().flatten();
        let run = Run {
            baseline: side.is_baseline,
            sign_in: true,
            ..Run::new(
                journey.name.clone(),
                viewport.map(|viewport| viewport.to_string()),
            )
        };
        let mut retries_left = plan.request.retries.unwrap_or(0);
        loop {
            let context = self.suite.attempt.begin_run(context)?;
            let values = RunValues::fresh()?;
            let spec = RunSpec {
                plan,
                context: &context,
                run: run.clone(),
                journey,
                viewport,
                host: &side.host,
                pages: None,
                values: &values,
                state: None,
                stops_if_signed_out: false,
            };
            let mut result = self.run(&spec, planned, None);
            side.signed_in = self.state_after(&mut result);
            side.generalise(&mut result, &values);
            let has_signed_in = side.signed_in.is_some();
            let is_retried = !has_signed_in && retries_left > 0 && self.needs_a_retry(&[&result]);
            result.run.retried = is_retried;
            self.is_blocked |= result.blocks_later_runs();
            self.report(Event::Run(Box::new(RecordedRun { result, context })));
            if has_signed_in {
                side.has_ever_signed_in = true;
                return Ok(Ok(()));
            }
            if !is_retried {
                // More tries with a wrong password could lock the account.
                self.is_blocked |= !side.has_ever_signed_in;
                let error = format!("{} did not sign in", journey.name);
                return Ok(Err(
                    Code::NotPossible.because(error, "The report shows its steps.")
                ));
            }
            retries_left -= 1;
            self.session.drivers.browser.stop_inspecting();
        }
    }

    fn state_after(&self, result: &mut RunResult) -> Option<SignedIn> {
        if result.ending != Ending::Finished {
            return None;
        }
        match self.session.drivers.browser.storage_state(&self.context) {
            Ok(state) => {
                state.register_secrets(self.context.secrets());
                let gaps = state
                    .left_out
                    .iter()
                    .map(|what| format!("what the sign-in keeps as {what}"));
                result.unexamined.extend(gaps);
                Some(SignedIn {
                    state,
                    began_at_a_form: None,
                })
            }
            Err(failure) => {
                result.end_with(Ending::NotPossible(failure));
                None
            }
        }
    }

    /// A journey that signs out may end the session on the server, for the runs after it too.
    pub(super) fn update_sign_in(
        &mut self,
        side: &mut Side,
        result: &RunResult,
        has_run_out: bool,
    ) {
        let browser = &mut self.session.drivers.browser;
        let Some(signed_in) = &mut side.signed_in else {
            return;
        };
        signed_in
            .began_at_a_form
            .get_or_insert(result.began_at_a_sign_in_form);
        if has_run_out {
            // That run is not kept, and nor is what it swept.
            browser.stop_inspecting();
        }
        let cookies = browser.server_cookies_since(&signed_in.state);
        // Some apps write their cookie anew in every answer, and the old one stays good.
        if side.cookie_replacements < REPLACEMENTS_BY_HABIT {
            side.cookie_replacements = match cookies {
                CookieChange::Replaced => side.cookie_replacements + 1,
                CookieChange::Kept | CookieChange::Lost => 0,
            };
        }
        let may_be_stale = (1..REPLACEMENTS_BY_HABIT).contains(&side.cookie_replacements);
        if has_run_out || may_be_stale || cookies == CookieChange::Lost {
            side.signed_in = None;
        }
    }
}
