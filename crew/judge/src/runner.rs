//! Runs a plan in one new attempt, and records the verdict.

use std::time::Instant;

use crew_evidence::record::{self, Judgement, Run, Verdict, VerdictRequest};
use crew_evidence::text::{clipped, counted};
use crew_evidence::{Code, Context, Failure, Finding, Reply, Result, Severity};
use see_act::{PrivateBrowser, State, Viewport};
use term_act::PrivateTerminal;

use crate::checks::{self, Fault};
use crate::command::Command;
use crate::journey::{Journey, at_line};
use crate::judged::{Judged, Progress};
use crate::plan::{Plan, Subject};
use crate::request::Request;

/// Serves, drives, judges and reports. `progress` hears of each run and step.
pub fn execute(request: Request, context: &Context, progress: &mut dyn FnMut(Progress)) -> Reply<Judged> {
    let judge = || {
        let plan = Plan::new(request, context)?;
        let attempt = record::new_attempt(context.place(), None)?;
        let context = context.clone().with_attempt(Some(attempt)).with_saw(None);
        let mut runner = Runner {
            plan: &plan,
            context,
            progress,
            browser: PrivateBrowser::default(),
            terminal: PrivateTerminal::default(),
            origin: String::new(),
            last_step: 0,
            runs: Vec::new(),
            faults: Vec::new(),
            obstacle: None,
        };
        runner.run_all();
        runner.conclude()
    };
    judge().unwrap_or_else(Reply::from)
}

struct Runner<'a> {
    plan: &'a Plan,
    context: Context,
    progress: &'a mut dyn FnMut(Progress),
    browser: PrivateBrowser,
    terminal: PrivateTerminal,
    /// The web app's, once it has been opened.
    origin: String,
    last_step: u32,
    runs: Vec<Run>,
    faults: Vec<Fault>,
    /// The first thing that made a run impossible.
    obstacle: Option<Failure>,
}

/// What the judge takes from a step.
#[derive(Default)]
struct Seen {
    faults: Vec<Fault>,
    is_evidence: bool,
    observation: String,
}

impl Runner<'_> {
    fn run_all(&mut self) {
        for journey in &self.plan.journeys {
            for &viewport in &self.plan.viewports {
                let (began, mut run) =
                    (Instant::now(), Run::new(journey.name.clone(), viewport.map(|viewport| viewport.to_string())));
                (self.progress)(Progress::Run(&run));
                let outcome = self.run(journey, viewport, &mut run);
                self.terminal.stop();
                run.duration_ms = began.elapsed().as_millis() as u64;
                // What fails at its very first step will fail the same way for every journey.
                let is_hopeless = outcome.is_err() && run.steps.len() <= 1 && self.runs.is_empty();
                if let Err(obstacle) = outcome {
                    run.verdict = Verdict::NotPossible;
                    self.obstacle.get_or_insert(obstacle);
                }
                self.runs.push(run);
                if is_hopeless {
                    return;
                }
            }
        }
    }

    /// An error means that it was not possible.
    fn run(&mut self, journey: &Journey, viewport: Option<Viewport>, run: &mut Run) -> Result<()> {
        self.browser.begin_afresh();
        let opening = match (&self.plan.subject, viewport) {
            (Subject::Web(address), Some(viewport)) => Some(Command::See(see_act::Request::open(address, viewport))),
            _ => None,
        };
        let lines = journey.lines.iter().filter(|line| line.only_on.is_none() || line.only_on == viewport);
        let mut has_evidence = false;
        for (number, command) in
            opening.iter().map(|open| (None, open)).chain(lines.map(|line| (Some(line.number), &line.command)))
        {
            let (step, seen, failure) = self.take_step(command.clone()).into_parts();
            // A step that was not possible is no evidence, of a fault either.
            let seen = seen.filter(|_| failure.as_ref().is_none_or(|failure| failure.exit() != 3)).unwrap_or_default();
            has_evidence |= seen.is_evidence;
            self.faults.extend(seen.faults);
            step.iter().for_each(|step| {
                (self.progress)(Progress::Step { number: step.step, line: &step.line, failure: failure.as_ref() })
            });
            // A probe is many steps, and every verb of a live program is one and the same.
            if let Some(step) = step.as_ref().filter(|step| step.step > self.last_step) {
                run.steps.extend(std::mem::replace(&mut self.last_step, step.step) + 1..=step.step);
                let observation = match &failure {
                    Some(failure) if failure.exit() == 3 => format!("NOT POSSIBLE: {failure}"),
                    Some(failure) => format!("It failed: {failure}"),
                    None => seen.observation,
                };
                record::observe(self.context.place(), &observation)?;
            }
            let Some(failure) = failure else { continue };
            let failure = number.map_or(failure.clone(), |number| at_line(&run.to_string(), number, &failure));
            if failure.exit() == 3 {
                return Err(failure);
            }
            run.verdict = Verdict::Fail;
            let step = step.map_or(self.last_step, |step| step.step);
            self.faults.push(Fault::new(checks::FAILED_STEP, Severity::Defect, step, &failure.error, ""));
            return Ok(());
        }
        let has_defect =
            self.faults.iter().any(|fault| fault.finding.is_defect() && run.steps.contains(&fault.finding.step));
        if has_evidence || has_defect {
            return Ok(());
        }
        let hint = "End the journey with a step that waits for the page or the program to finish.";
        Err(Code::NotPossible.because(format!("{run} gave no ready frame or finished transcript"), hint))
    }

    fn take_step(&mut self, command: Command) -> Reply<Seen> {
        let headline = |text: String| clipped(&text.split_whitespace().collect::<Vec<_>>().join(" "), 300).into_owned();
        match command {
            Command::See(request) => {
                let is_a_script = matches!(request, see_act::Request::Eval(_));
                let reply = self.browser.execute(request, &self.context);
                let step = reply.step().map_or(0, |step| step.step);
                reply.map(|observed| {
                    if let (true, Some(url)) =
                        (self.origin.is_empty(), observed.url.as_deref().and_then(|url| url::Url::parse(url).ok()))
                    {
                        self.origin = url.origin().ascii_serialization();
                    }
                    Seen {
                        faults: checks::in_page(&observed, step, &self.origin),
                        is_evidence: observed.state == Some(State::Ready)
                            && observed.screenshot.is_some()
                            && !is_a_script,
                        observation: headline(observed.in_a_sentence()),
                    }
                })
            }
            Command::Term(request) => self.terminal.execute(request, &self.context).map(|shown| Seen {
                // A live program's transcript is finished when the run stops it.
                is_evidence: shown.is_finished() || shown.live || shown.findings.is_some(),
                faults: shown
                    .findings
                    .iter()
                    .flatten()
                    .map(|found| Fault::new(&found.rule, found.severity, found.step, &found.message, ""))
                    .collect(),
                observation: headline(shown.in_a_sentence()),
            }),
            Command::Edit(request) => edit_image::execute(request, &self.context)
                .map(|_| Seen { observation: "Made an exhibit.".to_owned(), ..Seen::default() }),
            Command::Observe => Reply::new(None, None, None),
        }
    }

    fn conclude(mut self) -> Result<Reply<Judged>> {
        drop(self.browser);
        for run in &mut self.runs {
            if self.faults.iter().any(|fault| fault.finding.is_defect() && run.steps.contains(&fault.finding.step)) {
                run.verdict = Verdict::Fail;
            }
        }
        let findings: Vec<Finding> = checks::distinct(self.faults).into_iter().map(|fault| fault.finding).collect();
        let (verdict, failure) = match (checks::reason(&findings), self.obstacle) {
            (Some(reason), _) => {
                (Verdict::Fail, Some(Code::Fail.because(reason, "The report shows each step with its evidence.")))
            }
            (None, Some(obstacle)) => (Verdict::NotPossible, Some(obstacle)),
            (None, None) => (Verdict::Pass, None),
        };
        let steps = self.runs.iter().map(|run| run.steps.len()).sum();
        let defects = findings.iter().filter(|finding| finding.is_defect()).count();
        let found = if defects == 0 { "no defect".to_owned() } else { counted(defects, "defect") };
        let summary = format!("{} in {} showed {found}", counted(steps, "step"), counted(self.runs.len(), "run"));
        let summary = if verdict == Verdict::NotPossible {
            format!("{} could not be judged", self.plan.subject.name())
        } else {
            summary
        };
        let reason = failure.as_ref().map(|failure| failure.error.clone());

        let mut judgement = Judgement::default();
        (judgement.judge, judgement.subject) = (checks::JUDGE.to_owned(), self.plan.subject.name());
        (judgement.runs, judgement.findings) = (self.runs.clone(), findings.clone());
        let place = self.context.place();
        let line = record::record_judgement(
            place,
            VerdictRequest::new(verdict, summary.clone(), reason.clone()),
            judgement,
            &[],
        )?;
        let report = crew_report::write_html(&self.context, None)?;
        let judged = Judged {
            verdict,
            reason: reason.unwrap_or(summary),
            judge: checks::JUDGE.to_owned(),
            attempt: line.attempt,
            report,
            findings,
            runs: self.runs,
        };
        Ok(Reply::new(None, Some(judged), failure))
    }
}
