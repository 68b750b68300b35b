//! One attempt with an agent as its judge:
//! the prelude, the agent's turn, and the check of its reply.

use std::fs;
use std::path::Path;

use crew_agents::{Sandbox, Turn, TurnError, Usage, doctrine};
use crew_evidence::record::{self, AttemptRecord, Verdict, VerdictRequest};
use crew_evidence::{AttemptId, Context, Finding, IoContext, Result};
use crew_process::daemon::Address;

use super::code_checks::{OpenBase, as_review_findings, new_defects};
use super::command_proxy::{CommandProxy, SOCKET_VARIABLE, TurnState};
use super::input_files::InputFiles;
use super::instructions::instructions;
use super::outcome::{self, AgentOutcome};
use super::product::ProductUnderTest;
use super::requirements::Requirements;
use super::script::Script;

const VERDICTS: [(&str, Verdict); 3] = [
    ("PASS", Verdict::Pass),
    ("FAIL", Verdict::Fail),
    ("NOT_POSSIBLE", Verdict::NotPossible),
];

pub struct AgentAttempt<'a> {
    pub product: ProductUnderTest,
    pub requirements: Requirements,
    /// The caller's own, with the phase directory and the attempt.
    pub context: Context,

    pub open_base: OpenBase<'a>,
    /// Where her steps are recorded when they are taken again on the base.
    pub checks_dir: &'a Path,
    /// Where the files that she makes for her programs are kept, for a later replay.
    pub inputs_dir: Option<&'a Path>,
    /// How a person gives her more steps.
    pub steps_setting: &'a str,
}

/// How a turn ended.
pub struct TurnEnd {
    /// None if the turn did not take place.
    pub usage: Option<Usage>,
    pub outcome: Result<AgentOutcome, TurnError>,
    /// The new defects that code found in her steps.
    pub defects: Vec<Finding>,
}

impl TurnEnd {
    fn before_the_turn(outcome: Result<AgentOutcome, TurnError>) -> Self {
        Self {
            usage: None,
            outcome,
            defects: Vec::new(),
        }
    }
}

impl AgentAttempt<'_> {
    pub fn run(mut self, mut turn: Turn, sandbox: &mut Sandbox) -> TurnEnd {
        turn.reads.push(self.context.dir().to_owned());
        if let Err(failure) = self.product.begin_run(&self.context, &turn.reads) {
            let outcome = AgentOutcome::Impossible(self.requirements.surface, failure.error);
            return TurnEnd::before_the_turn(Ok(outcome));
        }
        let mut policy = self.product.policy(&turn.reads);
        policy.writable.push(sandbox.path(""));

        let socket = sandbox.path("proxy");
        let attempt = self
            .context
            .attempt()
            .map(ToString::to_string)
            .unwrap_or_default();
        sandbox.set(SOCKET_VARIABLE, &socket);
        sandbox.set("CREW_DIR", self.context.dir());
        sandbox.set("CREW_ATTEMPT", &attempt);
        let fencing = sandbox.fencing().min(self.product.fencing);
        let context = self.context.clone().with_fencing(fencing);
        let rubric = doctrine::text(context.home(), self.requirements.surface).unwrap_or_default();
        let boilerplate = instructions(&self.requirements) + &rubric;
        let folder = self.product.terminals.folder();
        let input_files = self.inputs_dir.map(|dir| InputFiles::new(folder, dir));
        let proxy = CommandProxy::new(
            self.product,
            self.requirements,
            boilerplate,
            input_files,
            context.clone().with_policy(policy),
        );
        let taken =
            Address::at(socket.clone()).answer_during(&proxy, || turn.take(sandbox, &self.context));
        let (usage, answer) = match taken.or_cannot("listen at", &socket) {
            Ok(taken) => taken,
            Err(failure) => return TurnEnd::before_the_turn(Err(failure.into())),
        };
        let mut state = proxy.close();
        if let Some(log) = state.product.session.close() {
            let _ = fs::write(turn.archive.join(format!("app-{attempt}.log")), log);
        }
        let base = BaseTrial {
            open: self.open_base,
            record_dir: self.checks_dir,
            inputs_dir: self.inputs_dir,
        };
        let defects = match judge_her_steps(&mut state, base, &context) {
            Ok(defects) => defects,
            Err(failure) => {
                return TurnEnd {
                    usage: Some(usage),
                    ..TurnEnd::before_the_turn(Err(failure.into()))
                };
            }
        };
        let outcome = answer.and_then(|answer| {
            let said = answer.markers().choice("VERDICT", &VERDICTS);
            outcome::check_against_record(&context, said, &state).map_err(|why| {
                TurnError::Failed(format!("{} {why}", turn.agent_config.role.name()))
            })
        });
        let blocking =
            as_review_findings(&defects, &context.dir().join(format!("attempt-{attempt}")));
        let outcome = match outcome::with_defects(outcome, blocking, state.held_pass.is_some()) {
            Ok(AgentOutcome::Unavailable(why)) if state.budget.has_run_out() => {
                Ok(AgentOutcome::Unavailable(format!(
                    "{why}\nShe had used all {} of her steps. {} gives her more",
                    state.requirements.steps, self.steps_setting
                )))
            }
            other => other,
        };
        TurnEnd {
            usage: Some(usage),
            outcome,
            defects,
        }
    }
}

/// How her steps are taken again on the base.
struct BaseTrial<'a> {
    open: OpenBase<'a>,
    record_dir: &'a Path,
    inputs_dir: Option<&'a Path>,
}

/// Returns the new defects in her steps. If she has not sealed her attempt, code may now do so:
/// with her PASS if there are none, and else with a FAIL.
fn judge_her_steps(
    state: &mut TurnState,
    base: BaseTrial,
    context: &Context,
) -> Result<Vec<Finding>> {
    // A record that cannot be read is met when her verdict is checked.
    let (Some(result), Ok(record)) = (state.take_result(), AttemptRecord::read(context.location()))
    else {
        return Ok(Vec::new());
    };
    let session = &state.product.session;
    let script =
        Script::of_record(&result.run.journey, &record, base.inputs_dir).with_text_of(&state.typed);
    let command = state
        .requirements
        .commands
        .first()
        .map_or(&[][..], Vec::as_slice);
    let defects = new_defects(
        result,
        script,
        command,
        &session.criteria,
        base.open,
        &context.in_dir(base.record_dir),
    )?;
    let verdict = if defects.is_empty() {
        state.held_pass.clone()
    } else {
        let reason: Vec<String> = defects.iter().map(ToString::to_string).collect();
        let summary = "Code found a new defect in Hazel's steps".to_owned();
        Some(VerdictRequest::new(
            Verdict::Fail,
            summary,
            Some(reason.join("\n")),
        ))
    };
    if let Some(verdict) = verdict.filter(|_| record.verdict.is_none()) {
        record::record_verdict(context.location(), verdict, || ())?;
    }
    Ok(defects)
}

/// The context of a new attempt in `dir`, named `prefix` and the next free number.
pub fn next_attempt(context: &Context, dir: &Path, prefix: &str) -> Result<Context> {
    let context = context.in_dir(dir);
    let attempt = record::new_attempt(context.location(), next_id(dir, prefix).as_ref())?;
    Ok(context.with_attempt(Some(attempt)))
}

pub(super) fn next_id(dir: &Path, prefix: &str) -> Option<AttemptId> {
    (1..)
        .map(|number| format!("{prefix}{number}"))
        .find(|name| !dir.join(format!("attempt-{name}")).exists())
        .and_then(|name| name.parse().ok())
}
