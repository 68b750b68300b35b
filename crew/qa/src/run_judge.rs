//! Accounts for one run. Each step, request and page ends as sound, as a finding, or listed as
//! unexamined. Pure.

mod linked_page;
mod model_steps;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use crew_evidence::{Code, Failure, FailureKind, Finding, Severity};
use crew_session::{Command, CommandReply, Step, StepPosition, TakenStep, at_line, origin_of};
use see_act::{BrowserReply, Request, RequestPattern, State};

use crate::checks;
use crate::crawl::Crawl;
use crate::finding::{FindingKey, KeyedFinding};
use crate::run_result::{Ending, EvidenceStep, RunResult};

/// A page that opens more dialogs than this in a row is left with one open.
const MOST_DISMISSALS: u32 = 3;

pub struct RunJudge {
    result: RunResult,
    /// With no journey, the app's links are followed.
    has_lines: bool,
    /// The steps are a model's, so one that fails is its own mistake, and the run goes on.
    forgives: bool,
    allowed: Vec<RequestPattern>,
    crawl: Crawl,
    /// Each step's whole layout is large, and only a comparison with a baseline needs it.
    keeps_layouts: bool,
    layout_keys: HashSet<(FindingKey, bool, Vec<[u32; 2]>)>,
    has_evidence: bool,
    /// The latest step in the browser, while its page may have more to show.
    open_page: Option<OpenPage>,
    /// The message of the dialog that is open.
    dialog: Option<String>,
    /// The latest page that the app's server was reached for.
    last_page: Option<String>,
    /// The first page's outline, without its refs.
    first_outline: Option<String>,
    passed_over: Vec<usize>,
    has_seen_a_sign_in_form: bool,
    has_seen_another_page: bool,
    /// Since a page was last opened.
    has_filled_a_field: bool,
    /// The latest program is a shell, or a line for one.
    is_in_a_shell: bool,
}

struct OpenPage {
    position: StepPosition,
    /// The step's own `--allow-request`, which also covers what it began.
    allowed: Vec<RequestPattern>,
    /// It is busy, or is blank for no known reason.
    is_unready: bool,
    /// A step on this page has ended before all that it began did.
    has_been_busy: bool,
    has_been_waited_for: bool,
    shows_loading: bool,
    dismissals: u32,
}

impl RunJudge {
    pub fn new(result: RunResult, has_lines: bool, allowed: &[RequestPattern]) -> Self {
        Self {
            result,
            has_lines,
            forgives: false,
            allowed: allowed.to_vec(),
            crawl: Crawl::default(),
            keeps_layouts: false,
            layout_keys: HashSet::new(),
            has_evidence: false,
            open_page: None,
            dialog: None,
            last_page: None,
            first_outline: None,
            passed_over: Vec::new(),
            has_seen_a_sign_in_form: false,
            has_seen_another_page: false,
            has_filled_a_field: false,
            is_in_a_shell: false,
        }
    }

    #[must_use]
    pub fn keeping_layouts(self, keeps_layouts: bool) -> Self {
        Self {
            keeps_layouts,
            ..self
        }
    }

    #[must_use]
    pub fn forgiving(self, forgives: bool) -> Self {
        Self { forgives, ..self }
    }

    /// So far.
    pub fn result(&self) -> &RunResult {
        &self.result
    }

    pub fn origin(&self) -> Option<&str> {
        self.result.origin.as_deref()
    }

    pub fn last_page_reached(&self) -> Option<String> {
        self.last_page.clone()
    }

    pub fn has_ended(&self) -> bool {
        self.result.ending != Ending::Finished
    }

    pub fn end_with(&mut self, ending: Ending) {
        self.result.ending = ending;
    }

    /// A journey waits for its first page, and does not abandon what a page has begun.
    pub fn is_follow_up_due_before(&self, step: &Step) -> bool {
        let Some(page) = &self.open_page else {
            return false;
        };
        let is_starting = page.position == StepPosition::Start && page.is_unready;
        match &step.command {
            Command::See(Request::Close) => true,
            Command::See(request) if request.leaves_the_page() => {
                is_starting || page.has_been_busy || (self.forgives && page.is_unready)
            }
            _ => is_starting,
        }
    }

    /// Takes these pages in place of those that links lead to.
    pub fn follow_only(&mut self, pages: &[String]) {
        self.crawl = Crawl::of_only(pages);
    }

    pub fn next_page(&mut self, most: usize) -> Option<String> {
        if self.has_ended() {
            return None;
        }
        self.crawl.next(most)
    }

    /// For a step that is not taken, as the run has ended.
    pub fn pass_over(&mut self, step: &Step) {
        self.passed_over
            .extend(step.position.line().map(|place| place.number));
        self.passed_over.dedup();
    }

    /// The step that would show the end of what the open page has begun, if one is needed.
    pub fn follow_up(&mut self, has_unfinished_work: impl FnOnce() -> bool) -> Option<Step> {
        if self.has_ended() {
            return None;
        }
        let page = self.open_page.as_mut()?;
        let request = if self.dialog.is_some() {
            // A journey answers its own dialogs.
            if self.has_lines {
                return None;
            }
            if page.dismissals == MOST_DISMISSALS {
                self.note_open_dialog();
                return None;
            }
            page.dismissals += 1;
            page.has_been_waited_for = false;
            Request::dismiss_dialog()
        } else if !page.has_been_waited_for && (page.is_unready || has_unfinished_work()) {
            page.has_been_waited_for = true;
            page.has_been_busy = false;
            Request::wait_until_idle(page.allowed.clone())
        } else {
            if page.shows_loading {
                let page = self.last_page.as_deref().unwrap_or("the page");
                self.result.unexamined.push(format!(
                    "whatever {page} is waiting for, as it still shows a spinner or the like"
                ));
            }
            return None;
        };
        Some(Step {
            position: StepPosition::After(Box::new(page.position.clone())),
            command: Command::See(request),
        })
    }

    fn note_open_dialog(&mut self) {
        if let Some(message) = &self.dialog {
            let gap = format!("whatever follows the dialog \"{message}\", which was left open");
            self.result.unexamined.push(gap);
        }
    }

    /// Returns the step, if it counts as evidence.
    pub fn read(&mut self, taken: &TakenStep) -> Option<&EvidenceStep> {
        if self.forgives && taken.reply.failure().is_none() {
            // The browser or the app is there after all.
            self.result.ending = Ending::Finished;
        }
        self.note_command(&taken.step.command);
        let steps_before = self.result.steps.len();
        self.result.run.steps.extend(taken.numbers.clone());
        if let Some(reply) = browser_reply(taken) {
            // A lone file is served by the browser driver, so its origin is known only now.
            if self.result.origin.is_none() {
                self.result.origin = reply.url.as_deref().and_then(origin_of);
            }
            if taken.step.position == StepPosition::Start && reply.state == Some(State::Ready) {
                self.first_outline = reply.outline_without_refs();
            }
            self.dialog = reply.dialog.as_ref().map(|dialog| dialog.message.clone());
        }
        match &taken.step.position {
            StepPosition::Start | StepPosition::Line(_) => self.read_journey_step(taken),
            StepPosition::Target(page) => self.read_linked_page(page, taken),
            StepPosition::After(_) => self.read_follow_up(taken),
        }
        self.result.steps.get(steps_before)
    }

    fn read_journey_step(&mut self, taken: &TakenStep) {
        let Some(failure) = taken.reply.failure() else {
            self.keep(taken);
            return self.note_open_page(taken);
        };
        if self.forgives {
            return self.forgive(taken, failure);
        }
        // A step that was not possible proves no fault.
        // A page's own status is told once, as the failed step.
        if failure.kind() == FailureKind::Negative && failure.code != Code::HttpStatus {
            self.keep(taken);
            // The failure itself says that the click changed nothing.
            self.result.findings.retain(|found| {
                found.finding.rule != checks::DEAD_CONTROL
                    || found.finding.step != taken.last_number()
            });
        }
        self.result.ending = self.ending_at(taken, failure);
    }

    fn read_follow_up(&mut self, taken: &TakenStep) {
        self.keep(taken);
        if let (Some(page), Some(reply)) = (&mut self.open_page, browser_reply(taken)) {
            page.is_unready = reply.state != Some(State::Ready);
            page.shows_loading = reply.signs.shows_loading;
        }
        match taken.reply.failure() {
            None => {}
            Some(failure) if failure.code == Code::DialogOpen => {}
            Some(failure) if failure.code == Code::Timeout => {
                let page = self.last_page.as_deref().unwrap_or("the page");
                let found = checks::hang(page, &failure.error, taken.last_number(), self.origin());
                self.result.findings.push(found);
                self.open_page = None;
            }
            Some(failure) => self.result.ending = self.not_possible(taken, failure),
        }
    }

    fn note_open_page(&mut self, taken: &TakenStep) {
        let Command::See(request) = &taken.step.command else {
            return;
        };
        let Some(reply) = browser_reply(taken) else {
            self.open_page = None;
            return;
        };
        let is_explained = self.result.findings.iter().any(|found| {
            found.finding.step == taken.last_number() && checks::explains_a_blank_page(found)
        });
        let was_busy = self
            .open_page
            .as_ref()
            .is_some_and(|page| page.has_been_busy);
        let is_busy = reply.state == Some(State::Busy);
        self.open_page = Some(OpenPage {
            position: taken.step.position.clone(),
            allowed: request.allowed_requests(),
            is_unready: is_busy || (reply.state == Some(State::Blank) && !is_explained),
            has_been_busy: is_busy || (was_busy && !request.leaves_the_page()),
            has_been_waited_for: false,
            shows_loading: reply.signs.shows_loading,
            dismissals: 0,
        });
    }

    /// Adds a step and its findings to the result.
    fn keep(&mut self, taken: &TakenStep) {
        let number = taken.reply.step().map_or(0, |id| id.step);
        if is_evidence(taken) {
            self.excuse_a_slow_first_paint(taken);
            self.has_evidence = true;
        }
        let reply = browser_reply(taken);
        if let Some(reply) = reply {
            if self.forgives {
                self.keep_page(
                    &model_steps::as_a_model_met_it(reply, self.has_filled_a_field),
                    taken.last_number(),
                );
            } else {
                self.keep_page(reply, taken.last_number());
            }
        }
        if let Some(reply) = taken.reply.body().and_then(CommandReply::terminal) {
            self.result.findings.extend(checks::in_terminal(
                reply,
                number,
                self.forgives && self.is_in_a_shell,
            ));
        }
        self.result.steps.push(EvidenceStep {
            position: taken.step.position.clone(),
            number: taken.last_number(),
            inspected_page: reply.and_then(|reply| self.inspected_page(taken, reply)),
            inspection: reply
                .and_then(|reply| reply.inspection.clone())
                .filter(|_| self.keeps_layouts),
        });
    }

    /// None for a line's own `inspect`.
    fn inspected_page(&self, taken: &TakenStep, reply: &BrowserReply) -> Option<String> {
        let is_automatic = !matches!(taken.step.command, Command::See(Request::Inspect(_)));
        let url = reply
            .url
            .as_deref()
            .filter(|_| is_automatic && reply.inspection.is_some())?;
        Some(see_act::page_of(&checks::without_origin(
            url,
            self.origin(),
        )))
    }

    /// A page that takes a moment to draw is slow, not blank.
    fn excuse_a_slow_first_paint(&mut self, taken: &TakenStep) {
        let slow_step = match &taken.step.position {
            StepPosition::After(earlier) => self.result.step_at(earlier).map(|step| step.number),
            _ if self.forgives && !leaves_the_page(taken) => {
                self.result.steps.last().map(|step| step.number)
            }
            _ => None,
        };
        let is_first_evidence = !self.has_evidence && self.has_lines && !self.forgives;
        self.result.findings.retain(|found| {
            let is_excused = is_first_evidence || Some(found.finding.step) == slow_step;
            found.finding.rule != checks::BLANK || !is_excused
        });
    }

    fn keep_page(&mut self, reply: &BrowserReply, step: u32) {
        let result = &mut self.result;
        let origin = result.origin.as_deref();
        result
            .findings
            .extend(checks::in_page(reply, step, origin, &self.allowed));
        if let Some(inspection) = &reply.inspection {
            for found in checks::in_layout(inspection, None, step, origin) {
                // Each later state of a page has the same faults again.
                let finding = &found.finding;
                if self.layout_keys.insert((
                    found.key.clone(),
                    finding.is_defect(),
                    finding.widths.clone(),
                )) {
                    result.layout_findings.push(found);
                }
            }
        }
        for gap in &reply.unexamined {
            result.unexamined.push(checks::without_origin(gap, origin));
        }
        for request in &reply.requests {
            if checks::is_beyond_this_machine(request, reply, origin) {
                result.unreachable_sites.extend(origin_of(&request.url));
            }
        }
        let Some(url) = &reply.url else { return };
        if origin_of(url).as_deref() == origin {
            self.last_page = Some(checks::without_origin(url, origin));
        }
        if reply.signs.is_sign_in_form {
            self.has_seen_a_sign_in_form = true;
        } else if reply.state == Some(State::Ready) {
            self.has_seen_another_page = true;
        }
        if !self.has_lines {
            if reply.signs.is_sign_in_form && !self.has_seen_another_page {
                result
                    .unexamined
                    .push(checks::BEHIND_THE_SIGN_IN.to_owned());
            }
            self.crawl.note(url, &reply.signs.links);
        }
    }

    fn not_possible(&self, taken: &TakenStep, failure: &Failure) -> Ending {
        Ending::NotPossible(located(&self.result.run.to_string(), taken, failure))
    }

    fn ending_at(&mut self, taken: &TakenStep, failure: &Failure) -> Ending {
        // A program that ends before its journey does has failed, though the
        // driver could not go on. Bad input is the journey's own mistake.
        if failure.kind() != FailureKind::Negative && failure.code != Code::NoTerminal {
            return self.not_possible(taken, failure);
        }
        let step = taken.last_number();
        let journey = &self.result.run.journey.clone();
        let in_this_run = located(&self.result.run.to_string(), taken, failure);
        let mut found = KeyedFinding::new(
            Finding::FAILED_STEP,
            Severity::Defect,
            step,
            &in_this_run.error,
        );
        // Every journey opens the same first page, so that failure has no journey in its key.
        if taken.step.position.line().is_some() {
            found.key = FindingKey::new(&format!("{} {journey}: {failure}", Finding::FAILED_STEP));
        }
        self.result.findings.push(found);
        Ending::FailedStep {
            step,
            failure: located(journey, taken, failure),
        }
    }

    pub fn finish(mut self) -> RunResult {
        let run = self.result.run.to_string();
        if !self.has_ended() && !self.has_evidence && !self.forgives {
            self.result.ending = Ending::NotPossible(Code::NotPossible.because(
                format!("{run} gave no ready frame or finished transcript"),
                "End the journey with a step that waits for the page or the program to finish.",
            ));
        }
        self.note_open_dialog();
        let gaps = &mut self.result.unexamined;
        gaps.extend(self.crawl.unexamined());
        match self.passed_over[..] {
            [] => {}
            [only] => gaps.push(format!("{run}, line {only}, which was not reached")),
            [first, .., last] => gaps.push(format!(
                "{run}, lines {first} to {last}, which were not reached"
            )),
        }
        self.result.lines_not_reached = self.passed_over.len();
        self.result.saw_only_a_sign_in_form =
            self.has_seen_a_sign_in_form && !self.has_seen_another_page;
        let ending = std::mem::replace(&mut self.result.ending, Ending::Finished);
        self.result.end_with(ending);
        self.result
    }
}

fn located(name: &str, taken: &TakenStep, failure: &Failure) -> Failure {
    match &taken.step.position {
        StepPosition::Start => failure.clone(),
        position => match position.line() {
            Some(line) => at_line(name, line, failure),
            None => failure
                .code
                .because(format!("{position}: {failure}"), &failure.hint),
        },
    }
}

fn leaves_the_page(taken: &TakenStep) -> bool {
    matches!(&taken.step.command, Command::See(request) if request.leaves_the_page())
}

fn browser_reply(taken: &TakenStep) -> Option<&BrowserReply> {
    taken.reply.body()?.browser()
}

/// Whether a PASS may rest on it.
fn is_evidence(taken: &TakenStep) -> bool {
    let is_a_script = matches!(
        taken.step.command,
        Command::See(Request::Eval(_) | Request::Compose(_))
    );
    match taken.reply.body() {
        Some(CommandReply::Browser(reply)) => {
            reply.state == Some(State::Ready) && reply.screenshot.is_some() && !is_a_script
        }
        // A live program's transcript is finished when the run stops it.
        Some(CommandReply::Terminal(reply)) => {
            reply.is_finished() || reply.live || reply.findings.is_some()
        }
        _ => false,
    }
}
