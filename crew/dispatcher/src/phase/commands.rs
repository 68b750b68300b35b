//! The project's own commands: set-up, the build and the gates.
//! A model wrote what they run, so they are fenced.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crew_agents::{ReviewFinding, Sandbox, Secrecy, last_lines};
use crew_evidence::argument::Assignment;
use crew_evidence::{IoContext, Result, text};
use crew_process::{BoundedCommand, Ending, ProcessEnv, Status};
use tracing::{debug, debug_span};

use super::{PhaseResult, PhaseRun};
use crate::card::{Card, Grade};
use crate::git::Checkout;
use crate::pipeline::Snapshot;
use crate::project::Settings;

#[derive(Debug, PartialEq)]
pub struct Gate {
    pub name: String,
    pub command: String,
    pub exit: u8,
}

/// A command that did not do what it must, as a blocking finding.
pub type CommandFailure = Option<ReviewFinding>;

impl Gate {
    pub fn new(name: &str, command: &str) -> Self {
        Self {
            name: name.to_owned(),
            command: command.to_owned(),
            exit: 0,
        }
    }

    /// Those that a round must pass.
    pub fn all(project: &Settings, card: &Card) -> Vec<Self> {
        let mut due: Vec<&Assignment> = project.gate.iter().collect();
        if card.grade == Grade::Release {
            due.extend(&project.release_gate);
        }
        if card.hardware {
            due.extend(&project.hardware_gate);
        }
        let mut gates: Vec<Self> = due
            .iter()
            .map(|gate| Self::new(&gate.name, &gate.value))
            .collect();
        gates.extend(card.acceptance.iter().zip(1..).map(|(test, number)| Self {
            exit: test.expect.0,
            ..Self::new(&format!("acceptance-{number}"), &test.cmd)
        }));
        for live in &card.live {
            let Some(gate) = project
                .gate_named(&live.gate)
                .filter(|gate| card.hardware || !project.hardware_gate.contains(gate))
            else {
                continue;
            };
            let gate = Self::new(
                &gate.name,
                format!(
                    "{} {}",
                    gate.value.trim_end(),
                    shell_words::join(live.arguments())
                )
                .trim_end(),
            );
            if !gates.contains(&gate) {
                gates.push(gate);
            }
        }
        gates
    }
}

impl PhaseRun<'_> {
    /// Runs a shell command, keeps its log, and says what is wrong if it does not exit as it must.
    pub(super) fn run_command(&self, gate: &Gate, env: &ProcessEnv) -> Result<CommandFailure> {
        let _span = debug_span!("command", name = gate.name).entered();
        let limit = Duration::from_secs(self.task.project.command_timeout.into());
        let done = BoundedCommand::new(env, limit, self.context.cancel())
            .logged()
            .run(&["/bin/sh", "-c", &gate.command])
            .or_cannot("run a command in", env.folder())?;
        debug!(ending = %done.ending, "the command ended");
        if done.ending == Ending::Ended(Status::Exited(gate.exit.into())) {
            return Ok(None);
        }
        let log = self.mask(&done.stderr);
        let round = self.progress.history().len() + 1;
        let path = self.task_path("logs").join(format!(
            "{round}-{}-{}.log",
            self.progress.phase,
            text::slug(&gate.name, "gate")
        ));
        fs::create_dir_all(self.task_path("logs"))
            .and_then(|()| fs::write(&path, &log))
            .or_cannot("write", &path)?;
        let wanted = if gate.exit == 0 {
            String::new()
        } else {
            format!(", where {} was wanted", gate.exit)
        };
        let said = format!(
            "`{}` {}{wanted}. Its log is {}\n{}",
            self.mask(&gate.command),
            done.ending,
            path.display(),
            last_lines(&log, 20)
        );
        Ok(Some(ReviewFinding::blocking(
            format!("gate:{}", gate.name),
            said.trim_end().to_owned(),
        )))
    }

    pub(super) fn command_env(sandbox: &Sandbox, checkout: &Checkout) -> ProcessEnv {
        sandbox.env(&checkout.root, Secrecy::Password, |_| false)
    }

    /// Builds a tree in a checkout that no role has touched.
    pub(super) fn make_product(
        &self,
        checkout: &Checkout,
        tree: &Snapshot,
        sandbox: &Sandbox,
    ) -> Result<CommandFailure> {
        let project = self.task.project;
        let has_been_built = checkout.root.exists();
        if let Some(failure) = self.prepare(checkout, tree)? {
            return Ok(Some(failure));
        }
        let Some(build) = &project.build else {
            return Ok(None);
        };
        // What an earlier round built must not be taken for this one's.
        for product in [&project.artifact, &project.cli].into_iter().flatten() {
            let path = Path::new(product);
            if has_been_built && path.file_name().is_some() {
                checkout.clear(path)?;
            }
        }
        self.run_command(
            &Gate::new("build", build),
            &Self::command_env(sandbox, checkout),
        )
    }

    /// With the project's program first on PATH.
    pub(super) fn with_product(&self, mut sandbox: Sandbox, checkout: &Checkout) -> Sandbox {
        if let Some(cli) = &self.task.project.cli
            && let Some(folder) = checkout.root.join(cli).parent()
        {
            sandbox.put_on_path(folder);
        }
        sandbox
    }

    /// What is wrong before any command is run.
    fn findings_before_commands(&self, tree: &Snapshot) -> Vec<ReviewFinding> {
        let is_marked = |file: &&String| {
            self.git
                .content(tree, file)
                .is_some_and(|text| text.lines().any(|line| line.starts_with("<<<<<<< ")))
        };
        let marked: Vec<&str> = self
            .progress
            .conflicts
            .iter()
            .filter(is_marked)
            .map(String::as_str)
            .collect();
        let mut findings = Vec::new();
        for live in self.progress.card.iter().flat_map(|card| &card.live) {
            if self.task.project.gate_named(&live.gate).is_none() {
                findings.push(ReviewFinding::blocking(
                    format!("gate:{}", live.gate),
                    "the card names this gate, and the project no longer has it".to_owned(),
                ));
            }
        }
        if !marked.is_empty() {
            findings.push(ReviewFinding::blocking(
                "gate:conflicts".to_owned(),
                format!("there are conflict markers in {}", marked.join(", ")),
            ));
        }
        findings
    }

    /// The build, the gates, and then the checks of `tree` against `base`.
    pub(super) fn run_gates(
        &mut self,
        tree: &Snapshot,
        base: &Snapshot,
    ) -> PhaseResult<Vec<ReviewFinding>> {
        let project = self.input.task.project;
        let mut findings = self.findings_before_commands(tree);
        let card = self.progress.card.as_ref();
        let gates = card
            .map(|card| Gate::all(project, card))
            .unwrap_or_default();
        let has_commands = !gates.is_empty() || project.build.is_some() || project.setup.is_some();
        if !findings.is_empty() || (!has_commands && project.surface().is_none()) {
            return Ok(findings);
        }
        let build = match self.build_product("candidate", tree)? {
            Ok(build) => build,
            Err(failure) => return Ok(vec![failure]),
        };
        let env = Self::command_env(&build.sandbox, &build.checkout);
        let built = (gates.len() > 1)
            .then(|| build.checkout.tree())
            .transpose()?;
        for gate in &gates {
            // One that fixes files, as a formatter does, must not turn the next one green.
            if let Some(built) = &built {
                build.checkout.restore(built)?;
            }
            if let Some(failure) = self.run_command(gate, &env)? {
                findings.push(failure);
            }
        }
        if !findings.is_empty() {
            return Ok(findings);
        }
        // A gate may have changed what was built.
        let findings = self.run_checks(tree, gates.is_empty().then_some(build), base)?;
        if !findings.is_empty() {
            return Ok(findings);
        }
        self.explore(tree, base)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_gate_runs_only_when_its_kind_is_due_and_live_flags_stay_arguments() {
        let project = json!({ "gate": ["test=make test"], "live_gate": ["smoke=./smoke"], "release_gate": ["abi=./abi"], "hardware_gate": ["rig=./rig"] });
        let project: Settings = serde_json::from_value(project).unwrap();
        let live = json!([{ "gate": "smoke", "flags": ["; rm x"] }, { "gate": "rig" }]);
        let mut card = Card::from_json(
            json!({ "goal": "Go", "files": ["a"], "live": live }),
            &project,
        )
        .unwrap();
        let commands = |card: &Card| {
            Gate::all(&project, card)
                .into_iter()
                .map(|gate| gate.command)
                .collect::<Vec<_>>()
        };
        assert_eq!(commands(&card), ["make test", "./smoke '; rm x'"]);
        card.grade = Grade::Release;
        card.hardware = true;
        assert_eq!(
            commands(&card),
            ["make test", "./abi", "./rig", "./smoke '; rm x'"]
        );
    }
}
