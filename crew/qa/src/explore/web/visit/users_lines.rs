//! The lines of the user's own journeys, from whose states the search goes on.

use crew_evidence::{Failure, FailureKind, Finding, Result, Severity};
use crew_session::Command;
use see_act::Request;

use super::Visit;
use crate::explore::app::{App, discard};
use crate::explore::web::step::Step;
use crate::finding::KeyedFinding;

impl Visit {
    /// Runs the next line of the user's journey, with nothing held back.
    pub fn take_users_line(&mut self, app: &mut App) -> Result<()> {
        let Some((index, taken)) = &mut self.start.journey else {
            return Ok(());
        };
        let journey = &app.side.plan.journeys[*index];
        let Some(line) = journey.lines_on(Some(self.start.viewport)).nth(*taken) else {
            return Ok(());
        };
        *taken += 1;
        let mut step = self.new_step();
        app.guard.trust(true);
        app.session.drivers.browser.type_quickly(false);
        let failure = self.perform_users(app, &line.command, &mut step);
        app.session.drivers.browser.type_quickly(true);
        app.guard.trust(false);
        if let Some(failure) = failure? {
            if failure.kind() == FailureKind::BadInput {
                return Err(crew_session::at_line(&journey.name, &line.place, &failure));
            }
            let message = crew_session::at_line(&journey.name, &line.place, &failure).error;
            let found = KeyedFinding::new(Finding::FAILED_STEP, Severity::Defect, 0, &message);
            // The crew's own starting pages are only hints.
            let is_the_users = !app.side.plan.request.journey.is_empty();
            step.findings = Vec::from_iter(is_the_users.then_some(found));
            step.is_stuck = true;
        }
        step.lines.clear();
        self.finish(app, step);
        Ok(())
    }

    fn perform_users(
        &mut self,
        app: &mut App,
        command: &Command,
        step: &mut Step,
    ) -> Result<Option<Failure>> {
        match self.values.fill(command)? {
            Command::See(request)
                if !matches!(request, Request::State(_) | Request::Compose(_)) =>
            {
                let mut result = self.perform(app, request);
                if let (Some(name), Some(read)) = (command.name_of_value(), &result.reply.result) {
                    self.values.set(name, read.as_str().unwrap_or_default());
                }
                self.absorb(app, &mut result, step);
                Ok(result.failure)
            }
            // These work only on a record.
            Command::Edit(_) => Ok(None),
            other => {
                let context = app.side.attempt.begin_run(&app.context)?;
                let reply = app.session.drivers.perform(other, &context);
                discard(&context);
                Ok(reply.failure().cloned())
            }
        }
    }
}
