//! `probe`: tries a command's help, its version and wrong-on-purpose invocations,
//! and lists what is wrong.
//!
//! It adds only arguments that should make the command refuse or explain itself, and
//! stops guessing as soon as the
//! command shows that it ignores them.

mod help;
mod rules;

use std::path::{Component, Path};

use crew_evidence::argument::{Assignment, Seconds};
use crew_evidence::text::counted;
use crew_evidence::{
    Context, Failure, FailureKind, Finding, IoContext, Reply, Result, Severity, StepId, words,
};
use crew_process::Scratch;

use self::rules::{Invocation, Rule, UNKNOWN_FLAG};
use crate::launch::as_at_a_desk;
use crate::program::Wiring;
use crate::reply::TerminalReply;
use crate::request::{Launch, Probe, Request, Run};
use crate::run::run_wired;

const MOST_SUBCOMMANDS: usize = 12;
const INTERPRETERS: [&str; 9] = [
    "python", "node", "ruby", "perl", "php", "sh", "bash", "deno", "bun",
];

struct Prober<'a> {
    request: &'a Probe,
    command: Vec<String>,
    context: Context,
    findings: Vec<Finding>,
    last: Option<(StepId, TerminalReply)>,
    count: usize,
}

pub fn probe(request: &Probe, context: &Context) -> Result<Reply<TerminalReply>> {
    let secrets = context.secrets();
    let scratch = Scratch::new(context.env()).or_cannot("make a folder in", "/tmp".as_ref())?;
    let (command, folder) = match &request.cwd {
        Some(cwd) => (request.command.clone(), cwd.resolve(context)),
        None => (
            moved_to(scratch.path(), &request.command, context.env().folder()),
            scratch.path().to_owned(),
        ),
    };
    // Help that is shown in a pager would wait for a key.
    let mut env = context.env().clone();
    for name in ["PAGER", "MANPAGER", "GIT_PAGER"] {
        env = env.with_variable(name, "cat");
    }
    // A command that is itself one of ours must not write in this record.
    let env = env
        .with_variable("CREW_DIR", scratch.path().join("evidence"))
        .without_variable("CREW_ATTEMPT");
    let context = context
        .clone()
        .with_env(as_at_a_desk(env.in_folder(&folder)));
    let mut prober = Prober {
        request,
        command,
        context,
        findings: Vec::new(),
        last: None,
        count: 0,
    };
    let failure = prober
        .try_everything(&scratch.path().join("no-such-file.txt"))
        .err();
    let Prober {
        mut findings,
        last,
        count,
        ..
    } = prober;
    findings.sort_by_key(|finding| finding.severity);
    let defects = findings
        .iter()
        .filter(|finding| finding.is_defect())
        .count();
    let notes = vec![format!(
        "{} showed {}",
        counted(count, "invocation"),
        counted(defects, "defect")
    )];
    let (mut id, last) = last.unzip();
    if let Some(id) = &mut id {
        id.action = "probe".to_owned();
        id.line = Request::Probe(request.clone()).intent().line(secrets);
    }
    let reply = if failure.is_some() {
        last
    } else {
        Some(TerminalReply {
            findings: Some(findings),
            notes,
            ..TerminalReply::default()
        })
    };
    Ok(Reply::new(id, reply, failure))
}

/// The command as it works from the scratch folder.
/// Files that it names are linked there, so its words stay as given.
fn moved_to(scratch: &Path, command: &[String], from: &Path) -> Vec<String> {
    let moved = |(index, word): (usize, &String)| {
        let is_on_path = index == 0 && !word.contains('/');
        if is_on_path || !from.join(word).exists() {
            return word.clone();
        }
        let first = Path::new(word)
            .components()
            .find(|part| *part != Component::CurDir);
        match first {
            Some(Component::Normal(name)) if index > 0 => {
                let _ = std::os::unix::fs::symlink(from.join(name), scratch.join(name));
                word.clone()
            }
            Some(_) => from
                .join(word)
                .components()
                .collect::<std::path::PathBuf>()
                .to_string_lossy()
                .into_owned(),
            None => word.clone(),
        }
    };
    command.iter().enumerate().map(moved).collect()
}

impl Prober<'_> {
    fn try_everything(&mut self, missing_file: &Path) -> Result<()> {
        let help = self.invoke(&["--help"], Wiring::TwoTerminals, None)?;
        let has_help = !self.check(Rule::Help, &help);
        if !help.reply.is_finished() {
            return Ok(());
        }
        let refusal = self.invoke(&[UNKNOWN_FLAG], Wiring::TwoTerminals, None)?;
        let reads_its_flags = !self.check(Rule::SilentError, &refusal) && refusal.was_refused();
        let version = self.invoke(&["--version"], Wiring::TwoTerminals, None)?;
        let has_version = !self.check(Rule::Version, &version);
        for (flag, rule, works) in [
            ("--help", Rule::Help, has_help),
            ("--version", Rule::Version, has_version),
        ] {
            if !works {
                continue;
            }
            let first = self.invoke(&[flag], Wiring::Pipes, None)?;
            if !first.reply.is_finished() {
                let (name, severity) = rule.name_and_severity();
                self.report(name, severity, &first, "does not end when it is piped");
                continue;
            }
            let second = self.invoke(&[flag], Wiring::Pipes, None)?;
            self.check(Rule::PipedEscapes, &first);
            self.check(Rule::UnstableOutput(&first), &second);
        }
        if has_help {
            self.try_conventions(&help)?;
        }
        if reads_its_flags {
            self.try_what_the_help_names(&help.text, missing_file)?;
        }
        if self.request.bare {
            self.invoke(&[], Wiring::TwoTerminals, None)?;
        }
        Ok(())
    }

    fn try_conventions(&mut self, help: &Invocation) -> Result<()> {
        // `-h` halts the machine in one program and sorts in another, so it is tried only
        // where it is said to be help.
        match help::short_help(&help.text) {
            help::ShortHelp::Listed => {
                let short = self.invoke(&["-h"], Wiring::TwoTerminals, None)?;
                self.check(Rule::ShortHelp, &short);
            }
            help::ShortHelp::Absent => {
                self.report("short-help", Severity::Note, help, "does not list -h")
            }
            help::ShortHelp::Taken => {}
        }
        if help.facts.has_colour {
            let plain =
                self.invoke(&["--help"], Wiring::TwoTerminals, "NO_COLOR=1".parse().ok())?;
            self.check(Rule::NoColor, &plain);
        }
        let unread = self.invoke(&["--help"], Wiring::ClosedPipe, None)?;
        self.check(Rule::ClosedPipe, &unread);
        Ok(())
    }

    fn try_what_the_help_names(&mut self, help: &str, missing_file: &Path) -> Result<()> {
        let subcommands = help::subcommands(help);
        let is_interpreter = |word: &String| {
            let name = word.rsplit('/').next().unwrap_or(word);
            INTERPRETERS.contains(&name.trim_end_matches(|c: char| !c.is_alphabetic()))
        };
        // With other arguments in front, one more might complete a real invocation.
        let is_bare = matches!(&self.command[..], [_])
            || matches!(&self.command[..], [first, _] if is_interpreter(first));
        if subcommands.is_empty() && is_bare && help::takes_a_file(help) {
            let missing = self.invoke(&[&missing_file.to_string_lossy()], Wiring::Pipes, None)?;
            self.check(Rule::MissingFile(missing_file), &missing);
        }
        for name in subcommands.into_iter().take(MOST_SUBCOMMANDS) {
            let own_help = self.invoke(&[name, "--help"], Wiring::TwoTerminals, None)?;
            // Some tools hand `--help` to a manual that may not be installed.
            if !help::speaks_of_a_manual(&own_help.text) {
                self.check(Rule::Help, &own_help);
            }
            if help::is_usage_of(name, &own_help.text) && !help::sounds_destructive(name) {
                let refusal = self.invoke(&[name, UNKNOWN_FLAG], Wiring::TwoTerminals, None)?;
                self.check(Rule::SilentErrorInSubcommand, &refusal);
                if !refusal.was_refused() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Records one invocation as a step, and judges it by the rules that hold for all.
    fn invoke(
        &mut self,
        added: &[&str],
        wiring: Wiring,
        variable: Option<Assignment>,
    ) -> Result<Invocation, Failure> {
        let command = self
            .command
            .iter()
            .cloned()
            .chain(added.iter().map(|word| (*word).to_owned()))
            .collect();
        let timeout = self
            .request
            .timeout
            .or_else(|| Seconds::try_from(10.0).ok());
        let run = Run {
            pipe: wiring.is_piped(),
            timeout,
            launch: Launch {
                command,
                env: variable.into_iter().collect(),
                ..Launch::default()
            },
            ..Run::default()
        };
        let replay = self
            .last
            .is_none()
            .then(|| Request::Probe(self.request.clone()));
        let (reply, facts) = run_wired(&run, wiring, replay, &self.context)?;
        let (id, reply, failure) = reply.into_parts();
        let step = id.as_ref().map_or(0, |id| id.step);
        let reply = reply.unwrap_or_default();
        self.context = self
            .context
            .clone()
            .with_attempt(id.as_ref().map(|id| id.attempt.clone()))
            .with_saw(Some(reply.in_a_sentence()));
        self.last = id.map(|id| (id, reply.clone()));
        self.count += 1;
        if let Some(failure) = failure
            && failure.kind() == FailureKind::NotPossible
        {
            return Err(failure);
        }
        let name = Path::new(self.request.command.last().map_or("", String::as_str))
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let file_names = added
            .iter()
            .map(|word| word.rsplit('/').next().unwrap_or(word));
        let line = words::line([&*name].into_iter().chain(file_names));
        let invocation = Invocation {
            step,
            line,
            text: format!("{}\n{}", reply.stdout, reply.stderr),
            reply,
            facts,
        };
        if wiring != Wiring::ClosedPipe {
            self.check(Rule::Crash, &invocation);
            self.check(Rule::TerminalState, &invocation);
        }
        Ok(invocation)
    }

    /// Returns whether the rule is broken.
    fn check(&mut self, rule: Rule, invocation: &Invocation) -> bool {
        let (name, severity) = rule.name_and_severity();
        let Some(problem) = rule.problem_in(invocation) else {
            return false;
        };
        self.report(name, severity, invocation, &problem);
        true
    }

    /// One problem is one finding, however many invocations show it.
    /// Each subcommand's help and errors count apart.
    fn report(&mut self, rule: &str, severity: Severity, invocation: &Invocation, problem: &str) {
        let is_known = self
            .findings
            .iter()
            .any(|known| known.rule == rule && known.message.ends_with(problem));
        if is_known && !matches!(rule, "help" | "silent-error") {
            return;
        }
        let message = format!("`{}` {problem}", invocation.line);
        self.findings
            .push(Finding::new(rule, severity, invocation.step, message));
    }
}
