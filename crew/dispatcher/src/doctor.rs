//! `crew doctor`: tries each thing that the crew needs, and gives the fix for what is wrong.

use std::fmt::{self, Display};
use std::fs;
use std::time::Duration;

use clap::ValueEnum;
use crew_agents::{Agents, Config, Role, Sandbox, SandboxKind, Secrecy};
use crew_evidence::text::headline;
use crew_evidence::{Code, Context, Failure, Fencing, IoContext, Reply, Result};
use crew_process::{BoundedCommand, Fence, ProcessEnv, Scratch};
use crew_session::{Command, CommandReply, Drivers};
use serde::Serialize;

use crate::crew::Crew;
use crate::phase::{self, FenceTrial, PhaseInput};
use crate::pipeline::{Progress, TaskInfo, TaskRequest};
use crate::project::Settings;

type CheckFn = fn(&Context) -> Result<String>;

/// Each check's name, whether the crew can do without it, and the check.
const CHECKS: [(&str, bool, CheckFn); 8] = [
    ("browser", false, browser),
    ("fonts", false, fonts),
    ("git", false, git),
    ("node", true, node),
    ("agent", false, agent),
    ("store", false, store),
    ("fence", true, fence),
    ("product", false, products),
];

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    optional: bool,
    detail: String,
    fix: Option<String>,
}

impl Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Check {
            name,
            ok,
            optional,
            detail,
            fix,
        } in &self.checks
        {
            writeln!(
                f,
                "{:<4}  {name:<8} {detail}",
                if *ok {
                    "ok"
                } else if *optional {
                    "warn"
                } else {
                    "FAIL"
                }
            )?;
            if let Some(fix) = fix {
                writeln!(f, "{:15}{fix}", "")?;
            }
        }
        Ok(())
    }
}

pub fn doctor(context: &Context) -> Reply<Diagnosis> {
    let check = |(name, optional, examine): (&'static str, bool, CheckFn)| match examine(context) {
        Ok(detail) => Check {
            name,
            ok: true,
            optional,
            detail,
            fix: None,
        },
        Err(Failure {
            code, error, hint, ..
        }) => Check {
            name,
            ok: false,
            // A task may be about to add the program.
            optional: optional || (name == "product" && code == Code::Missing),
            detail: error,
            fix: Some(hint),
        },
    };
    let checks: Vec<Check> = CHECKS.into_iter().map(check).collect();
    let failed: Vec<&str> = checks
        .iter()
        .filter(|check| !check.ok && !check.optional)
        .map(|check| check.name)
        .collect();
    let failure = (!failed.is_empty()).then(|| {
        Code::Fail.because(
            format!("not ready: {}", failed.join(", ")),
            "The fix is shown under each failed check.",
        )
    });
    Reply::new(None, Some(Diagnosis { checks }), failure)
}

/// The first line that a command prints, if it succeeds.
fn first_line_of(env: &ProcessEnv, context: &Context, command: &[&str]) -> Option<String> {
    let done = BoundedCommand::new(env, Duration::from_secs(30), context.cancel())
        .run(command)
        .ok()
        .filter(|done| done.has_succeeded())?;
    done.stdout.lines().next().map(str::to_owned)
}

fn lacking(what: &str, fix: &str) -> Failure {
    Code::NotPossible.because(what, fix)
}

fn browser(context: &Context) -> Result<String> {
    let scratch = Scratch::new(context.env()).or_cannot("make a folder in", "/tmp".as_ref())?;
    let context = Context::new(context.env().clone(), &scratch.path().join("home"), None);
    let mut drivers = Drivers::default();
    let mut see = |verb: &str, argument: &str| {
        let command = Command::parse(["see-act", verb, argument].map(str::to_owned).into())?;
        let reply = drivers.perform(command, &context);
        if let Some(failure) = reply.failure() {
            return Err(failure.clone());
        }
        let page = reply.body().and_then(CommandReply::browser);
        Ok(page
            .and_then(|page| page.result.clone())
            .unwrap_or_default())
    };
    see("open", "data:text/html,Hello")?;
    let version = see("eval", "/Chrome\\/(\\d+)/.exec(navigator.userAgent)?.[1]")?;
    Ok(format!(
        "Chromium {} took a frame",
        version.as_str().unwrap_or_default()
    ))
}

fn fonts(context: &Context) -> Result<String> {
    let found = first_line_of(
        context.env(),
        context,
        &["fc-match", "--format=%{family}", "sans-serif"],
    )
    .filter(|family| !family.is_empty());
    found
        .map(|family| format!("sans-serif is {family}"))
        .ok_or_else(|| {
            lacking(
                "no font was found, so pages will show no text",
                "On Debian: apt install fontconfig fonts-dejavu-core fonts-liberation",
            )
        })
}

fn git(context: &Context) -> Result<String> {
    const FIX: &str = "Install git 2.38 or later.";
    let version = first_line_of(context.env(), context, &["git", "--version"])
        .ok_or_else(|| lacking("git is not on PATH", FIX))?;
    let numbers: Vec<u32> = version
        .split([' ', '.'])
        .filter_map(|number| number.parse().ok())
        .collect();
    if numbers[..] >= [2, 38][..] {
        Ok(version)
    } else {
        Err(lacking(
            &format!("{version} cannot merge without a checkout"),
            FIX,
        ))
    }
}

fn node(context: &Context) -> Result<String> {
    first_line_of(context.env(), context, &["node", "--version"]).ok_or_else(|| {
        lacking(
            "Node is not on PATH",
            "Install it if an app has server actions, or the agent comes from npm.",
        )
    })
}

fn agent(context: &Context) -> Result<String> {
    let agents = Agents::read(context)?;
    let mut found = Vec::new();
    for agent_config in Role::value_variants().iter().map(|role| agents.of(*role)) {
        if let Some(preset) = agent_config
            .preset
            .filter(|preset| !preset.has_credentials(context.env()))
        {
            return Err(lacking(
                &format!("{preset} is installed, but no key or sign-in was found"),
                preset.how_to_sign_in(),
            ));
        }
        let program = agent_config.program.display().to_string();
        if !found.contains(&program) {
            found.push(program);
        }
    }
    let model = |role| {
        agents
            .of(role)
            .model
            .as_ref()
            .map(|model| format!("; {} is on {model}", role.name()))
    };
    Ok(found.join(", ")
        + &[Role::Wren, Role::Cass]
            .into_iter()
            .filter_map(model)
            .collect::<String>())
}

fn store(context: &Context) -> Result<String> {
    let crew = Crew::open(context)?;
    Ok(format!(
        "{}, in {}",
        crew_evidence::text::counted(crew.projects()?.len(), "project"),
        crew.store_in_words()
    ))
}

/// It must let a program run, and keep it from a file that lies outside.
fn fence(context: &Context) -> Result<String> {
    let config = Config::read(context.home()).unwrap_or_default();
    let settings = Settings::default();
    let sandbox = Sandbox::new(
        context,
        config.sandbox_rules(),
        &settings.sandbox(),
        SandboxKind::Blind,
    )?;
    let other = Scratch::new(context.env()).or_cannot("make a folder in", "/tmp".as_ref())?;
    if sandbox.fencing() != Fencing::Enforced {
        let fix = if config.fence.is_some() {
            "Remove `fence` from crew.toml."
        } else {
            "It needs Linux 5.19 or later with Landlock on, and in a container a profile that allows it."
        };
        return Err(lacking(
            &format!(
                "it is only `{}`: nothing stops a role from reaching files outside its own",
                sandbox.fencing()
            ),
            fix,
        ));
    }
    let can_read = |file: std::path::PathBuf| {
        fs::write(&file, "words\n").is_ok()
            && first_line_of(
                &sandbox.env(&sandbox.home(), Secrecy::Plain, |_| false),
                context,
                &["cat", &file.to_string_lossy()],
            )
            .is_some()
    };
    match (
        can_read(sandbox.path("own")),
        can_read(other.path().join("other")),
    ) {
        (true, false) => {
            let gaps = Fence::gaps().join("; ");
            let gaps = if gaps.is_empty() {
                gaps
            } else {
                format!(". On this kernel a fenced program can still {gaps}")
            };
            Ok(format!(
                "enforced: Landlock kept a program from a file outside it{gaps}"
            ))
        }
        _ => Err(lacking(
            "Landlock is there, but a trial of it failed",
            "Set fence = \"checked\" in crew.toml.",
        )),
    }
}

/// Builds each project's program, and runs it as Hazel would.
fn products(context: &Context) -> Result<String> {
    let (Ok(crew), Ok(agents)) = (Crew::open(context), Agents::read(context)) else {
        return Ok("not tried, for want of a store or an agent".to_owned());
    };
    let mut said = Vec::new();
    let mut is_in_doubt = false;
    for project in crew.projects()? {
        if project.settings.cli.is_none() {
            continue;
        }
        let input = PhaseInput {
            crew: &crew,
            agents: &agents,
            task: TaskInfo {
                id: 0,
                request: &TaskRequest::default(),
                project: &project.settings,
            },
            project_id: &project.id,
            progress: &Progress::default(),
            context,
            checkpoint: &|_| true,
        };
        said.push(match phase::try_product(input)? {
            FenceTrial::Runs => format!("{} runs in Hazel's fence", project.id),
            FenceTrial::NothingToTry(why) | FenceTrial::FailsAnywhere(why) => {
                is_in_doubt = true;
                format!("{} was not seen to run: {}", project.id, headline(&why))
            }
            FenceTrial::Fails(failure) => return Err(failure),
        });
    }
    if said.is_empty() {
        said.push("no project has a program to try".to_owned());
    }
    if is_in_doubt {
        return Err(Code::Missing.because(
            said.join("; "),
            "Check the project's `setup`, `build` and `cli`.",
        ));
    }
    Ok(said.join("; "))
}
