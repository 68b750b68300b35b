//! A build of the product that is ready to be used, by Hazel or by code in her place.

use std::path::PathBuf;

use crew_agents::Sandbox;
use crew_evidence::record::Run;
use crew_evidence::{Context, Fencing, Policy, Result};
use crew_session::{Observation, RunValues, Step, StepLoop};

use super::input_files;
use super::script::Script;
use super::terminals::Terminals;
use crate::app_session::AppSession;
use crate::run_judge::RunJudge;
use crate::run_result::{Ending, RunResult};

pub struct ProductUnderTest {
    pub session: AppSession,
    pub terminals: Terminals,
    /// Backends that its pages may reach.
    pub other_origins: Vec<String>,
    /// Where the prelude's steps are recorded, as they are no judge's.
    pub prelude_dir: PathBuf,
    /// Of the programs that a judge runs.
    pub fencing: Fencing,
    /// Those that it runs in. They come last, to be dropped after it.
    pub sandboxes: Vec<Sandbox>,
}

impl ProductUnderTest {
    /// The app's own comes first.
    pub fn origins(&self) -> Vec<String> {
        let own = self.session.origin().map(str::to_owned);
        own.into_iter().chain(self.other_origins.clone()).collect()
    }

    /// `readable` is what may be read besides the programs' own folder.
    pub fn policy(&self, readable: &[PathBuf]) -> Policy {
        let folder = self.terminals.folder().to_owned();
        Policy {
            origins: self.origins(),
            readable: [readable, std::slice::from_ref(&folder)].concat(),
            writable: vec![folder],
        }
    }

    /// Resets the app and the browser, and runs the prelude.
    pub fn begin_run(&mut self, context: &Context, readable: &[PathBuf]) -> Result<()> {
        let mut policy = self.policy(readable);
        policy.readable.extend(self.session.state_file());
        let prelude = context.in_dir(&self.prelude_dir).with_policy(policy);
        let begun = self
            .session
            .begin_run(&|command| self.terminals.context_for(&prelude, command));
        begun.map_err(|failure| {
            failure.code.because(
                format!("the prelude failed: {failure}"),
                failure.hint.clone(),
            )
        })
    }

    /// From now on each state that a step reaches is inspected, for the judge that this returns.
    pub(super) fn judge(&mut self, run: Run, explains_causes: bool) -> RunJudge {
        let mut result = RunResult::new(run);
        result.origin = self.session.origin().map(str::to_owned);
        let ignored = self.session.criteria.ignore.clone();
        self.session
            .drivers()
            .browser
            .inspect_each_state(None, &ignored, explains_causes, false);
        RunJudge::new(result, true, &self.session.allowed_requests).keeping_layouts(true)
    }

    /// Plays a script from a fresh state, after the `earlier_steps` of the context's attempt.
    pub(super) fn play(
        &mut self,
        script: &Script,
        context: &Context,
        earlier_steps: u32,
        is_base: bool,
    ) -> RunResult {
        let run = Run {
            baseline: is_base,
            ..script.run.clone()
        };
        let begun = self.begin_run(context, script.folder.as_slice());
        if let Some(inputs) = &script.inputs {
            input_files::restore(inputs, self.terminals.folder());
        }
        let mut judge = self.judge(run, !is_base).forgiving(!script.is_a_journey);
        if let Err(failure) =
            begun.and_then(|()| self.follow(script, &mut judge, context, earlier_steps))
        {
            judge.end_with(Ending::NotPossible(failure));
        }
        self.session.drivers().terminal.stop();
        judge.finish()
    }

    fn follow(
        &mut self,
        script: &Script,
        judge: &mut RunJudge,
        context: &Context,
        earlier_steps: u32,
    ) -> Result<()> {
        let mut readable = script.folder.as_slice().to_vec();
        readable.push(context.dir().to_owned());
        let env = context
            .env()
            .clone()
            .in_folder(script.folder.as_deref().unwrap_or(self.terminals.folder()));
        let context = context
            .clone()
            .with_env(env)
            .with_policy(self.policy(&readable));
        let drivers = self.session.drivers();
        drivers.gives_whole_replies = true;
        let mut step_loop = StepLoop {
            drivers,
            values: script.values.clone().map_or_else(RunValues::fresh, Ok)?,
            context_for: &|command| self.terminals.context_for(&context, command),
            observation: Observation::FromReply,
            last_number: earlier_steps,
        };
        for step in &script.steps {
            if judge.is_follow_up_due_before(step) {
                follow_up(judge, &mut step_loop)?;
            }
            if !judge.has_ended() {
                take(step.clone(), judge, &mut step_loop)?;
            }
        }
        follow_up(judge, &mut step_loop)
    }
}

fn take(step: Step, judge: &mut RunJudge, step_loop: &mut StepLoop) -> Result<()> {
    judge.read(&step_loop.take(step)?);
    Ok(())
}

fn follow_up(judge: &mut RunJudge, step_loop: &mut StepLoop) -> Result<()> {
    while let Some(step) = judge.follow_up(|| step_loop.drivers.browser.has_unfinished_work()) {
        take(step, judge, step_loop)?;
    }
    Ok(())
}
