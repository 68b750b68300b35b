//! `crew qa --agent`: Hazel alone, on any URL, folder or command, with no project and no task.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use crew_agents::{
    AgentConfig, Config, Preset, Prompt, Role, Sandbox, SandboxKind, SandboxSettings, Secrecy,
    Turn, Usage, prompt,
};
use crew_evidence::argument::ReadPath;
use crew_evidence::record::{self, AttemptRecord, Mark, Verdict, VerdictRequest};
use crew_evidence::{
    Code, Context, Failure, FailureKind, Finding, Reply, Result, Severity, Surface, real_path,
    words,
};
use crew_session::origin_of_url;
use url::Url;

use super::attempt::{AgentAttempt, TurnEnd};
use super::instructions::instructions;
use super::outcome::AgentOutcome;
use super::product::ProductUnderTest;
use super::public_docs::{copy_public_docs, possible_docs};
use super::requirements::{DEFAULT_STEPS, Requirements};
use super::terminals::{ProductFence, Terminals};
use crate::app_session::AppSession;
use crate::request::Request;
use crate::result::{AgentDetails, QaResult};

/// The name of whichever agent `crew.toml` gives Hazel.
const CONFIGURED: &str = "hazel";

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "A model as the judge")]
pub struct StandaloneAgent {
    /// Let Hazel drive and judge: claude, codex, gemini, a program, or `hazel` for her agent in crew.toml. Any --journey runs first
    #[arg(long, value_name = "NAME", requires = "goal", conflicts_with_all = ["widths", "pages", "viewport", "update_accepted", "jobs", "shard", "retries", "only", "last_failed", "list", "explore", "budget", "seed", "avoid", "save"])]
    agent: Option<String>,
    /// What a user would come to do
    #[arg(
        long,
        value_name = "TEXT",
        requires = "agent",
        allow_hyphen_values = true
    )]
    goal: Option<String>,
    /// Her steps on each viewport, or invocations in a terminal [default: 8]
    #[arg(long, value_name = "N", requires = "agent", value_parser = clap::value_parser!(u32).range(1..=1000))]
    qa_steps: Option<u32>,
    /// Lets her pages reach a backend elsewhere
    #[arg(long, value_name = "URL", requires = "agent", value_parser = |url: &str| origin_of_url(url).ok_or("give an http:// or https:// URL"))]
    allow_origin: Vec<String>,
}

/// The agent, and what its sandboxes are made from.
struct AgentSetUp {
    config: Config,
    agent: AgentConfig,
    sandbox: SandboxSettings,
}

impl AgentSetUp {
    fn blind_sandbox(&self, context: &Context) -> Result<Sandbox> {
        Sandbox::new(
            context,
            self.config.sandbox_rules(),
            &self.sandbox,
            SandboxKind::Blind,
        )
    }
}

#[derive(Default)]
struct TurnResult {
    usage: Usage,
    /// Why no verdict of hers stands, if none does.
    obstacle: Option<String>,
    /// What code found in her steps.
    defects: Vec<Finding>,
}

impl StandaloneAgent {
    pub fn is_asked_for(&self) -> bool {
        self.agent.is_some()
    }

    /// `repo` is the checkout that holds the working directory, if there is one.
    pub fn judge(
        &self,
        request: Request,
        repo: Option<PathBuf>,
        context: &Context,
    ) -> Reply<QaResult> {
        let result = match self.run(request, repo, context) {
            Ok(result) => result,
            Err(failure) => return failure.into(),
        };
        let failure = match result.verdict {
            Verdict::Pass => None,
            Verdict::Fail => Some(Code::Fail.because(&result.reason, "The report has her steps.")),
            Verdict::NotPossible => {
                Some(Code::NotPossible.because(&result.reason, "`crew doctor` checks the set-up."))
            }
        };
        Reply::new(None, Some(result), failure)
    }

    fn run(&self, request: Request, repo: Option<PathBuf>, context: &Context) -> Result<QaResult> {
        let request = crate::config::with_its_subject(request, context)?;
        let config = Config::read(context.home())?;
        let set_up = AgentSetUp {
            agent: self.agent_config(&config, context)?,
            config,
            sandbox: SandboxSettings {
                repo,
                ..SandboxSettings::default()
            },
        };
        let here = context.env().folder();
        let mut app = Sandbox::new(
            context,
            set_up.config.sandbox_rules(),
            &set_up.sandbox,
            SandboxKind::Builder,
        )?;
        app.may_write(set_up.sandbox.repo.as_deref().unwrap_or(here));
        if let Some(folder) = request.folder(context) {
            app.may_read(folder);
        }
        if let Some(baseline) = request
            .baseline
            .clone()
            .map(|path| ReadPath::from(path).resolve(context))
        {
            app.may_read(baseline);
        }
        let env = app.env(here, Secrecy::Password, |_| false);
        let session = match AppSession::open(request.clone(), context, &env) {
            Ok(session) if session.address().is_some() && session.origin().is_none() => {
                return Err(Code::BadInput.because(
                    "Hazel cannot open a lone file",
                    "Name the folder that holds it.",
                ));
            }
            Err(failure) if failure.kind() == FailureKind::BadInput => return Err(failure),
            session => session,
        };
        let attempt = record::new_attempt(context.location(), None)?;
        let context = context.clone().with_attempt(Some(attempt)).with_saw(None);
        let turn = match session {
            Ok(session) => {
                let open_baseline = || AppSession::open_baseline(request.clone(), &context, &env);
                self.take_turn(session, &open_baseline, &set_up, &context)?
            }
            Err(failure) => TurnResult {
                obstacle: Some(failure.error),
                ..TurnResult::default()
            },
        };
        conclude(&context, self.agent.clone().unwrap_or_default(), turn)
    }

    fn agent_config(&self, config: &Config, context: &Context) -> Result<AgentConfig> {
        let name = self.agent.as_deref().unwrap_or(CONFIGURED);
        let config = config.clone();
        let config = if name.eq_ignore_ascii_case(CONFIGURED) {
            config
        } else if let Ok(preset) = Preset::from_str(name, true) {
            config.with_agent(Role::Hazel, Some(preset), None)
        } else if let Some(program) = context.env().find(name) {
            config.with_agent(
                Role::Hazel,
                None,
                Some(program.to_string_lossy().into_owned()),
            )
        } else {
            return Err(Code::BadInput.because(
                format!("there is no agent named {name}"),
                "Give claude, codex, gemini, the path of a program, or `hazel` for her agent in crew.toml.",
            ));
        };
        config.agent_config(Role::Hazel, context)
    }

    fn take_turn(
        &self,
        session: AppSession,
        open_baseline: &dyn Fn() -> Result<AppSession>,
        set_up: &AgentSetUp,
        context: &Context,
    ) -> Result<TurnResult> {
        let mut hers = set_up.blind_sandbox(context)?;
        let folder = session.fixture().map_or(hers.path("docs"), Path::to_owned);
        hers.may_write(&folder);

        let here = real_path(context.env().folder());
        let mut docs = possible_docs(&here);
        docs.retain(|file| !folder.join(file).exists());
        copy_public_docs(&here, &docs, &folder)?;

        let has_baseline = session.criteria.baseline_name.is_some();
        let product = self.fenced(session, &folder, set_up, context)?;

        let command = product
            .terminals
            .product
            .as_ref()
            .map(|fence| fence.command.clone());
        let surface = if command.is_some() {
            Surface::Terminal
        } else {
            Surface::Artifact
        };
        let beginning = how_to_begin(command.as_deref(), product.session.address());
        let goal = self.goal.clone().unwrap_or_default();
        let requirements = Requirements {
            commands: Vec::from_iter(command),
            goal: goal.clone(),
            ..Requirements::new(surface, true, self.qa_steps.unwrap_or(DEFAULT_STEPS))
        };
        let no_baseline = "You have no baseline to look at. Say in your summary that you judged on the rubric alone.";
        let prompt = Prompt::new(&set_up.agent, context.home(), Some(surface))?
            .quoting("What you have come to do", goal)
            .section("The product", format!("{beginning}\n\n{no_baseline}"))
            .section("Your instruments", instructions(&requirements))
            .asking_for(&[prompt::JUDGEMENT]);
        let turn = Turn {
            agent_config: &set_up.agent,
            prompt,
            phase: "qa".to_owned(),
            task: None,
            folder: &folder,
            reads: Vec::new(),
            archive: context.dir().join("turns"),
            dollars_left: None,
        };

        let mut open_base = || {
            if !has_baseline {
                return Ok(None);
            }
            let session = open_baseline()?;
            let folder = session.fixture().map_or(folder.clone(), Path::to_owned);
            self.fenced(session, &folder, set_up, context).map(Some)
        };
        let attempt = AgentAttempt {
            product,
            requirements,
            context: context.clone(),
            open_base: &mut open_base,
            checks_dir: &context.dir().join("checks"),
            inputs_dir: None,
            steps_setting: "--qa-steps",
        };
        let TurnEnd {
            usage,
            outcome,
            defects,
        } = attempt.run(turn, &mut hers);
        let obstacle = match outcome {
            Ok(AgentOutcome::Passed(_) | AgentOutcome::Failed(_)) => None,
            Ok(
                AgentOutcome::Impossible(_, why)
                | AgentOutcome::Unavailable(why)
                | AgentOutcome::Tampered(why),
            ) => Some(why),
            Err(error) => Some(Failure::from(error).error),
        };
        Ok(TurnResult {
            usage: usage.unwrap_or_default(),
            obstacle,
            defects,
        })
    }

    /// The product, with its programs running in `folder`.
    fn fenced(
        &self,
        session: AppSession,
        folder: &Path,
        set_up: &AgentSetUp,
        context: &Context,
    ) -> Result<ProductUnderTest> {
        let mut programs = set_up.blind_sandbox(context)?;
        programs.may_write(folder);
        let (command, scripts) = grant_command(&session, &mut programs, context);
        let env = |programs: &Sandbox| programs.env(folder, Secrecy::Plain, |_| false);
        let mut terminals = Terminals::all_in(env(&programs));
        let mut tree = None;
        for script in scripts {
            programs.may_run(&script);
            tree = tree_of(&script, set_up.sandbox.repo.as_deref())
                .filter(|tree| programs.may_show_the_product(tree));
        }
        if !command.is_empty() {
            let tree = tree.filter(|tree| !folder.starts_with(tree));
            terminals.product = Some(ProductFence {
                command,
                env: env(&programs),
                tree,
            });
        }
        Ok(ProductUnderTest {
            session,
            terminals,
            other_origins: self.allow_origin.clone(),
            prelude_dir: context.dir().join("prelude"),
            fencing: programs.fencing(),
            sandboxes: vec![programs],
        })
    }
}

/// Where a script may load code from: its repo, or else its package.
fn tree_of(script: &Path, repo: Option<&Path>) -> Option<PathBuf> {
    let folder = script.parent()?;
    let package = if folder.ends_with("bin") {
        folder.parent()?
    } else {
        folder
    };
    Some(
        repo.filter(|repo| script.starts_with(repo))
            .unwrap_or(package)
            .to_owned(),
    )
}

fn how_to_begin(command: Option<&[String]>, address: Option<&str>) -> String {
    if let Some(command) = command {
        return format!(
            "The command is: {}",
            words::line(command.iter().map(String::as_str))
        );
    }
    let url = address.and_then(|address| Url::parse(address).ok());
    let path = match &url {
        Some(url) if url.has_host() => &url[url::Position::BeforePath..],
        _ => "/",
    };
    format!("Begin with: see-act open {}", words::line([path]))
}

/// Lets her programs use the compiled files that the command names. Returns the command as it works
/// from her folder, and its scripts, which are their own source.
fn grant_command(
    session: &AppSession,
    programs: &mut Sandbox,
    context: &Context,
) -> (Vec<String>, Vec<PathBuf>) {
    let mut scripts = Vec::new();
    let env = context.env();
    let mut command = session.command().to_vec();
    for (index, word) in command.iter_mut().enumerate() {
        let is_found_on_path = index == 0 && !word.contains('/');
        let is_in_the_fixture = session
            .fixture()
            .is_some_and(|copy| Path::new(word).is_relative() && copy.join(&word).exists());
        // It must name the copy, and never the user's own file of that name.
        if is_in_the_fixture && !is_found_on_path {
            continue;
        }
        let file = if index == 0 {
            env.find(word)
        } else {
            Some(env.folder().join(&word)).filter(|file| file.is_file())
        };
        let Some(file) = file else {
            continue;
        };
        let real = real_path(&file);
        if is_compiled(&real) {
            programs.may_read(&real);
        } else {
            scripts.push(real);
        }
        if is_found_on_path {
            continue;
        }
        let tidy: PathBuf = file.components().collect();
        *word = tidy.to_string_lossy().into_owned();
    }
    (command, scripts)
}

fn is_compiled(program: &Path) -> bool {
    let mut magic = [0; 4];
    let read = fs::File::open(program).and_then(|mut file| file.read_exact(&mut magic));
    read.is_ok() && magic == *b"\x7fELF"
}

fn conclude(context: &Context, judge: String, turn: TurnResult) -> Result<QaResult> {
    let TurnResult {
        usage,
        obstacle,
        defects,
    } = turn;
    if obstacle.is_some() {
        let summary = "Hazel could not judge it".to_owned();
        let request = VerdictRequest::new(Verdict::NotPossible, summary, obstacle.clone());
        // This is refused if she has sealed the attempt herself.
        // The reply still says that her verdict does not stand.
        let _ = record::record_verdict(context.location(), request, || ());
    }
    let Some(line) = AttemptRecord::read(context.location())?.verdict else {
        return Err(Code::NotPossible.because(
            obstacle.unwrap_or_default(),
            "`crew verify` checks the record.",
        ));
    };
    let points = line.points.unwrap_or_default();
    let has_defects = !defects.is_empty();
    let mut findings = defects;
    for point in points.iter().filter(|point| point.mark == Mark::Fail) {
        let step = point.steps.first().copied().unwrap_or(0);
        findings.push(Finding::new(&point.id, Severity::Defect, step, &point.text));
    }
    Ok(QaResult {
        explored: None,
        saved: None,
        verdict: if obstacle.is_some() {
            Verdict::NotPossible
        } else if has_defects {
            Verdict::Fail
        } else {
            line.verdict
        },
        reason: obstacle.or(line.reason).unwrap_or(line.summary),
        judge,
        attempt: line.attempt,
        report: crew_report::write_html(context, None)?,
        findings,
        changes: Vec::new(),
        unexamined: Vec::new(),
        runs: Vec::new(),
        agent: Some(AgentDetails {
            points,
            fence: line.fence,
            tokens: usage.tokens,
            cost: usage.dollars,
        }),
    })
}
