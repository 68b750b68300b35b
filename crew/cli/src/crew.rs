//! The `crew` command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use crew_evidence::argument::{ReadPath, WritePath};
use crew_evidence::record::{self, AttemptSummary, VerdictRequest, ooda};
use crew_evidence::text::counted;
use crew_evidence::{AttemptId, Code, Context, FailureKind, Reply, Result};
use crew_judge::Progress;
use crew_report::{Format, Report};
use crew_session::Command;
use serde::Serialize;

use crate::edge::{self, Common, Program};
use crate::output::{self, Output};

/// Use software as its user would, and judge it from the evidence
#[derive(Parser)]
#[command(
    name = "crew",
    version,
    max_term_width = 120,
    after_help = "\
Exit status: 0 done or PASS, 1 the answer is no or FAIL, 2 bad input or a corrupt record, 3 not possible.

Example:
  crew qa http://localhost:5173 --journey checkout.journey"
)]
struct Crew {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Verb {
    /// Drive a web app or a command, judge it, and write a report
    #[command(
        after_help = "Examples:\n  crew qa\n  crew qa --init\n  crew qa http://localhost:5173 --explore\n  crew qa dist --journey smoke.journey\n  crew qa --serve 'npm run dev -- --port $PORT' --journey journeys\n  crew qa dist --agent claude --goal 'Plan a trip'\n  crew qa --config crew-qa.toml\n  crew qa --journey cli.journey -- ./mytool"
    )]
    Qa {
        /// Write crew-qa.toml, from these flags or from what the folder holds, and a first journey
        #[arg(long, conflicts_with_all = ["config", "agent"])]
        init: bool,
        #[command(flatten)]
        request: Box<crew_judge::Request>,
        #[command(flatten)]
        agent: crew_judge::agent::StandaloneAgent,
    },
    /// Join the shards of a suite into one record, verdict and report
    #[command(
        after_help = "Example:\n  crew qa dist --journey journeys --shard 1/2 --dir shard-1\n  crew merge shard-1 shard-2"
    )]
    Merge {
        /// The phase directory of each shard
        #[arg(value_name = "DIR", required = true)]
        shards: Vec<ReadPath>,
    },
    /// Say what you saw in the latest step
    #[command(after_help = "Example:\n  crew observe \"The list shows three trips\"")]
    Observe {
        /// What the frame or the transcript shows
        #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
        text: String,
    },
    /// Record a verdict and seal the attempt. A PASS needs evidence
    #[command(
        after_help = "Example:\n  crew verdict FAIL --summary \"Saving is broken\" --reason \"Save does nothing\""
    )]
    Verdict(VerdictRequest),
    /// Start or list attempts
    #[command(subcommand)]
    Attempt(AttemptVerb),
    /// Write an attempt's report, with the attempts before it
    Report {
        /// Where to write it, or - for stdout [default: report-<attempt>.html, or .md, .json or .xml, in the phase directory]
        #[arg(short, long, value_name = "FILE")]
        output: Option<WritePath>,
        /// [default: by the ending of --output, else html]
        #[arg(long, ignore_case = true)]
        format: Option<Format>,
    },
    /// Print an attempt as a journey, which `crew qa --journey` replays with no model
    #[command(
        after_help = "It prints the newest attempt, or --attempt. To record afresh, begin one:\n  crew attempt new\n  crew journey > sign-in.journey"
    )]
    Journey,
    /// Check every hash, sequence and seal of the record
    Verify,
    /// Move a torn last line to a file beside it
    Repair,
    /// Write and read the log and the ledger directly. These record claims, never evidence
    #[command(subcommand)]
    Ooda(ooda::Request),
    #[command(flatten)]
    Dispatch(crate::dispatch::Verb),
    /// Show projects and tasks in a browser. Prints `READY port=<n>` and a link that signs you in, and serves on loopback until it is ended
    Dashboard {
        /// [default: a free one]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Serve the instruments and verdicts to an agent, by MCP on stdio
    #[command(after_help = "Example:\n  claude mcp add crew -- crew mcp")]
    Mcp,
    /// Print a short guide that teaches an agent the loop
    #[command(after_help = "Example:\n  crew skill > .claude/skills/crew-qa/SKILL.md")]
    Skill,
    /// Print a shell's completions for all five programs
    #[command(after_help = "Example:\n  source <(crew completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Write the man pages of all five programs
    #[command(after_help = "Example:\n  crew man ~/.local/share/man/man1")]
    Man { folder: WritePath },
}

#[derive(Subcommand)]
enum AttemptVerb {
    /// Start an attempt
    New {
        /// Its name [default: the next number]
        id: Option<AttemptId>,
    },
    /// List the attempts, oldest first
    List,
}

/// An observation may quote an outline's `- button`, but a lone `--word` is a mistyped flag.
fn not_a_flag(text: &str) -> Result<String, &'static str> {
    if text.starts_with("--") && !text.contains(' ') {
        Err("there is no such flag")
    } else {
        Ok(text.to_owned())
    }
}

fn command() -> clap::Command {
    <Crew as clap::CommandFactory>::command()
}

/// The command lines of all five programs.
fn programs() -> Vec<clap::Command> {
    let mut programs = vec![command()];
    programs.extend(crate::instruments::commands());
    programs
}

pub fn crew() -> ExitCode {
    edge::main::<Crew>()
}

impl Program for Crew {
    fn common(&self) -> &Common {
        &self.common
    }

    fn insists_on_json(arguments: &[OsString]) -> bool {
        let verb = command()
            .ignore_errors(true)
            .try_get_matches_from(arguments);
        verb.is_ok_and(|found| matches!(found.subcommand_name(), Some("ooda" | "api")))
    }

    fn run(self, context: &Context, output: &Output) -> ExitCode {
        let place = context.location();
        match self.verb {
            Verb::Qa {
                request,
                init: true,
                ..
            } => output.shown(crew_judge::write_first_files(*request, context)),
            Verb::Qa { request, agent, .. } if agent.is_asked_for() => {
                output.remark("Hazel is using it …");
                let repo = crew_dispatcher::enclosing_repo(context.env()).map(Into::into);
                verdict(&agent.judge(*request, repo, context), output)
            }
            Verb::Qa { request, .. } => match edge::cancelled_by_signals(context) {
                Ok(context) => {
                    let mut progress = |progress: Progress| output.remark(&progress.to_string());
                    verdict(
                        &crew_judge::execute(*request, &context, &mut progress),
                        output,
                    )
                }
                Err(failure) => output.failure(failure),
            },
            Verb::Merge { shards } => verdict(&crew_judge::merge(&shards, context), output),
            Verb::Observe { text } => {
                output.rendered(edge::perform(Command::Observe(text), context))
            }
            Verb::Verdict(request) => {
                output.rendered(edge::perform(Command::Verdict(request), context))
            }
            Verb::Attempt(AttemptVerb::New { id }) => {
                let begun =
                    record::new_attempt(place, id.as_ref()).map(|attempt| NewAttempt { attempt });
                output.result(begun, |begun| begun.attempt.to_string())
            }
            Verb::Attempt(AttemptVerb::List) => output.result(
                record::attempts(place).map(|attempts| Attempts {
                    dir: context.dir(),
                    attempts,
                }),
                Attempts::table,
            ),
            Verb::Report { output: to, format } => write_report(to, format, context, output),
            Verb::Journey => print_journey(context, output),
            Verb::Verify => output.result(record::verify(place), |found| {
                let attempts = counted(found.attempts, "attempt");
                let steps = counted(found.steps, "step");
                let files = counted(found.files, "file");
                format!(
                    "the record is sound: {attempts} ({} sealed), {steps}, {files}",
                    found.sealed
                )
            }),
            Verb::Repair => output.result(record::repair(place), |repaired| {
                match &repaired.set_aside[..] {
                    [] => "no line was torn".to_owned(),
                    files => files
                        .iter()
                        .map(|file| format!("moved a torn line to {}\n", file.display()))
                        .collect(),
                }
            }),
            Verb::Ooda(request) => output.rendered(edge::perform(Command::Ooda(request), context)),
            Verb::Dispatch(verb) => verb.run(context, output),
            Verb::Dashboard { port } => {
                output.exit_status(serve_dashboard(port.unwrap_or(0), context, output))
            }
            Verb::Mcp => output.exit_status(crate::mcp::serve(context)),
            Verb::Skill => output.document(include_str!("../skill.md")),
            Verb::Completions { shell } => {
                output.document(&crate::manuals::completions(programs(), shell))
            }
            Verb::Man { folder } => {
                let written = crate::manuals::write_man_pages(programs(), &folder.resolve(context))
                    .map(|folder| ManPages { folder });
                output.result(written, |_| format!("wrote the man pages in {folder}"))
            }
        }
    }
}

fn verdict<T: Serialize + std::fmt::Display>(reply: &Reply<T>, output: &Output) -> ExitCode {
    match (reply.body(), output.json) {
        // The verdict gives the reason already, so only the way on is left to say.
        (Some(judged), false) => {
            output.remark("");
            output.reply(&Reply::from(Ok(judged)), ToString::to_string);
            reply
                .failure()
                .filter(|failure| failure.kind() == FailureKind::NotPossible)
                .inspect(|failure| output.remark(&format!("hint: {}", failure.hint)));
            reply.exit().into()
        }
        _ => output.reply(reply, ToString::to_string),
    }
}

fn write_report(
    to: Option<WritePath>,
    format: Option<Format>,
    context: &Context,
    output: &Output,
) -> ExitCode {
    let name = to.as_ref().map(ToString::to_string).unwrap_or_default();
    let format = format.or(Format::of_file(&name)).unwrap_or_default();
    let report = Report::new(format);
    if name == "-" && output.json && format != Format::Json {
        let error = "--json and -o - both want stdout";
        return output
            .failure(Code::BadInput.because(error, "Leave out --json, or add --format json."));
    }
    if name == "-" {
        return match report.text(context) {
            Ok(json) if format == Format::Json => output::export_json(&json),
            Ok(text) => output::export(&crew_evidence::text::escape_controls(&text)),
            Err(failure) => output.failure(failure),
        };
    }
    let to = to.map(|to| to.outside_the_record(context)).transpose();
    let written = to
        .and_then(|to| report.write(context, to.as_deref()))
        .map(|report| WrittenReport { report });
    output.result(written, |written| written.report.display().to_string())
}

fn print_journey(context: &Context, output: &Output) -> ExitCode {
    let recorded = crew_judge::recorded_journey(context);
    for warning in recorded.iter().flat_map(|recorded| &recorded.warnings) {
        output.remark(&format!("warning: {warning}"));
    }
    match recorded {
        Ok(recorded) if !output.json => {
            let attempts = record::attempts(context.location()).unwrap_or_default();
            if let ([_, .., newest], None) = (&attempts[..], context.attempt()) {
                let name = &newest.attempt;
                output.remark(&format!(
                    "This is attempt {name}. `crew attempt list` lists the others, for --attempt."
                ));
            }
            output::export(&crew_evidence::text::escape_controls(&recorded.journey))
        }
        recorded => output.result(recorded, |_| String::new()),
    }
}

fn serve_dashboard(port: u16, context: &Context, output: &Output) -> Result<()> {
    let dashboard = crew_dashboard::Dashboard::listen(port, context)?;
    output.ready_with_link(dashboard.port(), &dashboard.link());
    dashboard.serve()
}

#[derive(Serialize)]
struct NewAttempt {
    attempt: AttemptId,
}

#[derive(Serialize)]
struct WrittenReport {
    report: PathBuf,
}

#[derive(Serialize)]
struct ManPages {
    folder: PathBuf,
}

#[derive(Serialize)]
struct Attempts<'a> {
    dir: &'a Path,
    attempts: Vec<AttemptSummary>,
}

impl Attempts<'_> {
    fn table(&self) -> String {
        let row = |attempt: &AttemptSummary| {
            let verdict = attempt.verdict.map_or("open".to_owned(), |verdict| {
                format!("{verdict}{}", if attempt.sealed { ", sealed" } else { "" })
            });
            format!(
                "{:<10} {}  {:>9}  {verdict}\n",
                attempt.attempt,
                attempt.began.get(..19).unwrap_or_default(),
                counted(attempt.steps, "step")
            )
        };
        format!(
            "{}{} in {}",
            self.attempts.iter().map(row).collect::<String>(),
            counted(self.attempts.len(), "attempt"),
            self.dir.display()
        )
    }
}
