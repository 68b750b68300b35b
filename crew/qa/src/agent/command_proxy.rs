//! Performs the commands that a fenced agent sends over a socket, within its policy and its budget.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crew_evidence::record::{AttemptRecord, Capture, Run, Verdict, VerdictRequest};

use crew_evidence::{
    AttemptId, Code, Context, Failure, FailureKind, Reply, Result, StepId, Surface,
};
use crew_process::daemon::{Address, Cancel, Service};
use crew_session::{Command, CommandReply, RenderedReply, Step, TakenStep, origin_of_url};
use serde::{Deserialize, Serialize};

use super::budget::{self, Budget};
use super::code_checks::has_defect;
use super::input_files::InputFiles;
use super::product::ProductUnderTest;
use super::requirements::{Claim, Requirements};
use super::script::position_of;
use super::terminals::Terminals;
use crate::invocations::invocations;
use crate::run_judge::RunJudge;
use crate::run_result::RunResult;

/// Where it is set, the five programs hand their requests to the proxy that listens there.
pub const SOCKET_VARIABLE: &str = "CREW_SOCKET";
/// The agent's own time limit ends a wait long before this.
const LONGEST_CALL: Duration = Duration::from_secs(2 * 86_400);

#[derive(Serialize, Deserialize)]
pub struct Call {
    command: Command,
    /// The values behind `--from-env`.
    secrets: Vec<String>,
    folder: PathBuf,
    dir: PathBuf,
    attempt: Option<AttemptId>,
    saw: Option<String>,
}

type Answer = (Option<StepId>, Option<RenderedReply>, Option<Failure>);

/// Has the proxy at `socket` perform a command.
pub fn forward(socket: &Path, command: Command, context: &Context) -> Reply<RenderedReply> {
    match call_proxy(socket, command, context) {
        Ok((step, body, failure)) => Reply::new(step, body, failure),
        Err(failure) => failure.into(),
    }
}

fn call_proxy(socket: &Path, command: Command, context: &Context) -> Result<Answer> {
    let variables = command.secret_variables().into_iter();
    let call = Call {
        secrets: variables
            .map(|name| context.secret(name))
            .collect::<Result<_>>()?,
        command,
        folder: context.env().folder().to_owned(),
        dir: context.dir().to_owned(),
        attempt: context.attempt().cloned(),
        saw: context.saw().map(str::to_owned),
    };
    Address::at(socket.to_owned())
        .call(&call, LONGEST_CALL)
        .map_err(|why| {
            Code::NotPossible.because(
                format!("the dispatcher is out of reach: {why}"),
                format!("Outside a QA turn, unset {SOCKET_VARIABLE}."),
            )
        })
}

pub struct CommandProxy {
    context: Context,
    terminals: Terminals,
    state: Mutex<TurnState>,
}

/// All that the proxy knows of the agent's turn.
pub struct TurnState {
    pub product: ProductUnderTest,
    pub requirements: Requirements,
    pub budget: Budget,
    /// Why the last PASS that the agent tried to record was refused.
    pub refused_pass: Option<String>,
    /// A PASS that is recorded only if the base has the defects of her steps too.
    pub held_pass: Option<VerdictRequest>,
    /// By step, what she typed into pages. The record lacks the passwords among it.
    pub typed: BTreeMap<u32, see_act::Request>,
    /// Reads each step. A reproduction has none.
    judge: Option<RunJudge>,
    boilerplate: String,
    input_files: Option<InputFiles>,
    at_a_sign_in_form: BTreeSet<u32>,
    /// The newest step, if it needs an observation. One that was not possible needs none.
    to_observe: Option<u32>,
    last_step: u32,
}

impl CommandProxy {
    /// `boilerplate` is what any judge's prompt says.
    pub fn new(
        mut product: ProductUnderTest,
        requirements: Requirements,
        boilerplate: String,
        input_files: Option<InputFiles>,
        context: Context,
    ) -> Self {
        let run = Run::new("Hazel's steps".to_owned(), None);
        let judge = requirements
            .is_full
            .then(|| product.judge(run, true).forgiving(true));
        Self {
            context,
            terminals: product.terminals.clone(),
            state: Mutex::new(TurnState {
                budget: Budget::new(requirements.steps),
                product,
                requirements,
                refused_pass: None,
                held_pass: None,
                typed: BTreeMap::new(),
                judge,
                boilerplate,
                input_files,
                at_a_sign_in_form: BTreeSet::new(),
                to_observe: None,
                last_step: 0,
            }),
        }
    }

    pub fn close(self) -> TurnState {
        self.state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn perform(&self, call: Call, cancel: &Cancel) -> Result<Reply<RenderedReply>> {
        let context = self.context_for(&call, cancel)?;
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.held_pass.is_some() {
            return Err(Code::Sealed.because("you have given your verdict", "End your turn."));
        }
        require_observation(&call.command, state.to_observe, &context)?;
        if let Command::Verdict(request) = &call.command
            && request.verdict() == Verdict::Pass
            && let Some(reply) = state.vet_pass(request, &context)?
        {
            return Ok(Ok(reply).into());
        }
        let cost = state.budget.cost_of(&call.command)?;
        if let Some(files) = &state.input_files {
            files.before_a_step();
        }
        let reply = state.take_step(&call.command, &context);
        if let Some(files) = &mut state.input_files {
            files.after_a_step();
        }
        if let Some(id) = reply.step()
            && id.step > state.last_step
        {
            let was_possible = reply.failure().map(Failure::kind) != Some(FailureKind::NotPossible);
            state.budget.charge(cost);
            state.last_step = id.step;
            state.to_observe = was_possible.then_some(id.step);
        }
        if let Command::See(see_act::Request::Open(_) | see_act::Request::Viewport(_)) =
            &call.command
            && let Some(CommandReply::Browser(page)) = reply.body()
            && let Some(viewport) = page.viewport
        {
            state.budget.current = viewport.into();
        }
        Ok(reply.map(|body| {
            let mut rendered = body.render();
            if let (Some((kind, left)), Some(json)) = (
                state.budget.left_after(&call.command),
                rendered.json.as_object_mut(),
            ) {
                json.insert("steps_left".to_owned(), left.into());
                rendered.words = format!("{} steps left: {left}\n{}", kind.name(), rendered.words);
            }
            rendered
        }))
    }

    fn context_for(&self, call: &Call, cancel: &Cancel) -> Result<Context> {
        let names_another_attempt =
            call.attempt.is_some() && call.attempt.as_ref() != self.context.attempt();
        if call.dir != self.context.dir() || names_another_attempt {
            return Err(Code::BadInput.because(
                "you may write only in your own attempt",
                "Leave out --dir and --attempt.",
            ));
        }
        let may_read_folder = self
            .context
            .policy()
            .is_some_and(|policy| policy.may_read(&call.folder));
        let folder = if may_read_folder {
            &call.folder
        } else {
            self.terminals.folder()
        };
        let env = match &call.command {
            Command::Term(request) => self.terminals.env_for(request, folder),
            _ => self.context.env(),
        };
        let mut env = env.clone().in_folder(folder);
        // The agent's secrets come from its own environment, never from the dispatcher's.
        for (index, name) in call.command.secret_variables().into_iter().enumerate() {
            env = env.with_variable(name, call.secrets.get(index).cloned().unwrap_or_default());
        }
        let saw = call.saw.clone().filter(|saw| !saw.trim().is_empty());
        Ok(self
            .context
            .clone()
            .with_env(env)
            .with_saw(saw)
            .with_cancel(cancel.clone()))
    }
}

impl TurnState {
    /// Refuses a PASS that falls short. Answers for one that must wait for the base, and lets any other be recorded.
    fn vet_pass(
        &mut self,
        pass: &VerdictRequest,
        context: &Context,
    ) -> Result<Option<RenderedReply>> {
        let captures = AttemptRecord::read(context.location())?.captures;
        self.refused_pass = self.requirements.shortfall(&Claim {
            points: pass.points(),
            words: pass.words().collect(),
            missing: pass.missing().len(),
            ..self.claim(&captures)
        });
        if let Some(lack) = &self.refused_pass {
            let hint = "Make that good and record it again. If you cannot, the verdict is FAIL or NOT_POSSIBLE.";
            return Err(Code::NoEvidence.because(format!("this PASS {lack}"), hint));
        }
        self.follow_up(context);
        let criteria = &self.product.session.criteria;
        if !self
            .judge
            .as_ref()
            .is_some_and(|judge| has_defect(judge.result(), criteria))
        {
            return Ok(None);
        }
        context.location().note_saw()?;
        self.held_pass = Some(pass.clone());
        let words = "PASS is noted. Code found a defect in your steps, so it stands only if the earlier version has that too. End your turn with VERDICT: PASS.";
        Ok(Some(RenderedReply {
            json: serde_json::json!({ "verdict": Verdict::Pass, "held": true, "note": words }),
            words: words.to_owned(),
            pictures: Vec::new(),
            cast: None,
        }))
    }

    /// A claim with nothing said yet.
    pub fn claim<'a>(&'a self, captures: &'a [Capture]) -> Claim<'a> {
        Claim {
            origin: self.product.session.origin(),
            captures,
            at_a_sign_in_form: &self.at_a_sign_in_form,
            points: &[],
            words: Vec::new(),
            missing: 0,
            boilerplate: &self.boilerplate,
        }
    }

    /// What code found in her steps.
    pub fn take_result(&mut self) -> Option<RunResult> {
        self.judge.take().map(RunJudge::finish)
    }

    fn take_step(&mut self, command: &Command, context: &Context) -> Reply<CommandReply> {
        let mut step = Step {
            position: position_of(self.last_step + 1),
            command: command.clone(),
        };
        if self
            .judge
            .as_ref()
            .is_some_and(|judge| judge.is_follow_up_due_before(&step))
        {
            self.follow_up(context);
        }
        let drivers = self.product.session.drivers();
        // She gets a reply that is cut to suit her, and code reads the whole of it.
        let (reply, whole) = match command {
            Command::See(request) => match drivers.browser.perform(request.clone(), context) {
                Ok((brief, whole)) => (brief.map(Box::new).map(CommandReply::Browser), whole),
                Err(failure) => return failure.into(),
            },
            other => (drivers.perform(other.clone(), context), None),
        };
        let Some(number) = reply.step().map(|id| id.step) else {
            return reply;
        };
        step.position = position_of(number);
        if let Command::See(request @ (see_act::Request::Type(_) | see_act::Request::Fill(_))) =
            command
        {
            self.typed.insert(number, request.clone());
        }
        let is_a_form = whole
            .as_ref()
            .is_some_and(|whole| whole.signs.is_sign_in_form);
        if is_a_form {
            self.at_a_sign_in_form.insert(number);
        }
        // A page of her own, or another site's, is not the product.
        let origin = self.product.session.origin();
        let is_the_product = |page: &see_act::BrowserReply| {
            origin.is_some()
                && !matches!(command, Command::See(see_act::Request::Compose(_)))
                && page
                    .url
                    .as_ref()
                    .is_none_or(|url| origin_of_url(url).as_deref() == origin)
        };
        match whole.filter(is_the_product) {
            Some(whole) => {
                let body = CommandReply::Browser(Box::new(whole));
                self.read(
                    step,
                    Reply::new(reply.step().cloned(), Some(body), reply.failure().cloned()),
                    number,
                );
                reply
            }
            None if self.may_be_the_product(command) => self.read(step, reply, number),
            None => reply,
        }
    }

    /// What another program of hers does is no fault of the product's.
    fn may_be_the_product(&self, command: &Command) -> bool {
        let Command::Term(request) = command else {
            return false;
        };
        self.requirements.surface == Surface::Terminal
            && request
                .command()
                .is_none_or(|words| self.requirements.runs_the_product(&invocations(words)))
    }

    fn read(&mut self, step: Step, reply: Reply<CommandReply>, number: u32) -> Reply<CommandReply> {
        let taken = TakenStep {
            step,
            reply,
            numbers: number..number + 1,
        };
        if let Some(judge) = &mut self.judge {
            judge.read(&taken);
        }
        taken.reply
    }

    /// Sees the end of what her last step began. That is recorded apart, and counts for her step.
    fn follow_up(&mut self, context: &Context) {
        let apart = context.in_dir(&self.product.prelude_dir);
        loop {
            let drivers = self.product.session.drivers();
            let has_work = || drivers.browser.has_unfinished_work();
            let Some(step) = self
                .judge
                .as_mut()
                .and_then(|judge| judge.follow_up(has_work))
            else {
                return;
            };
            drivers.gives_whole_replies = true;
            let reply = drivers.perform(step.command.clone(), &apart);
            self.read(step, reply, self.last_step);
        }
    }
}

/// Refuses to move on from a step until the agent has said what it shows.
fn require_observation(
    command: &Command,
    to_observe: Option<u32>,
    context: &Context,
) -> Result<()> {
    if matches!(command, Command::Observe(text) if text.trim().is_empty()) {
        return Err(Code::BadInput.because(
            "the observation is empty",
            "Say what the frame or the transcript shows.",
        ));
    }
    let Some(step) = to_observe else {
        return Ok(());
    };
    if !budget::moves_on(command) || context.saw().is_some() {
        return Ok(());
    }
    let observations = AttemptRecord::read(context.location())?.observations;
    if observations
        .get(&step)
        .is_none_or(|text| text.trim().is_empty())
    {
        let hint = "Look at its frame or transcript, then say what is there with `crew observe TEXT`, or with --saw TEXT on this call.";
        return Err(Code::Refused.because(format!("step {step} has no observation yet"), hint));
    }
    Ok(())
}

impl Service for CommandProxy {
    type Call = Call;
    type Answer = Answer;

    fn answer(&self, call: Call, cancel: &Cancel) -> Answer {
        self.perform(call, cancel)
            .unwrap_or_else(Reply::from)
            .into_parts()
    }

    fn is_finished(&self) -> bool {
        false
    }

    fn shut_down(&self) {}
}
