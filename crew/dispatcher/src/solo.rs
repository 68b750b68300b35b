//! `crew qa --agent`: Hazel alone, on any URL, folder or command, with no project and no task.

use std::fmt::{self, Display};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use crew_agents::{
    AgentConfig, Config, Preset, Prompt, Role, Sandbox, SandboxKind, Secrecy, Turn, Usage, prompt,
};
use crew_evidence::record::{self, AttemptRecord, Mark, Point, Verdict, VerdictRequest};
use crew_evidence::{
    AttemptId, Code, Context, Finding, Reply, Result, Severity, Surface, real_path, words,
};
use crew_judge::AppSession;
use serde::Serialize;

use crate::git::enclosing_repo;
use crate::hazel::{self, Closeout, Sitting, Standard};
use crate::project::{Settings, origin_of};

/// The name of whichever agent `crew.toml` gives Hazel.
const CONFIGURED: &str = "hazel";

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "A model as the judge")]
pub struct Solo {
    /// Let Hazel drive and judge: claude, codex, gemini, a program, or `hazel` for her agent in crew.toml. Any --journey runs first
    #[arg(long, value_name = "NAME", requires = "goal", conflicts_with_all = ["baseline", "widths", "pages", "viewport", "accept", "fail_on", "ignore"])]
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
    #[arg(long, value_name = "URL", requires = "agent", value_parser = |url: &str| origin_of(url).ok_or("give an http:// or https:// URL"))]
    allow_origin: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Opinion {
    pub verdict: Verdict,
    /// Why it did not pass; for a PASS, her summary.
    pub reason: String,
    pub judge: String,
    pub attempt: AttemptId,
    pub report: PathBuf,
    /// One for each point that failed.
    pub findings: Vec<Finding>,
    pub points: Vec<Point>,
    pub fence: Option<String>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Display for Opinion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.points.iter().try_for_each(|point| {
            writeln!(f, "{:<4}  {:<15}  {}", point.mark, point.id, point.text)
        })?;
        writeln!(
            f,
            "\n{}: {}\nreport: {}",
            self.verdict,
            self.reason,
            self.report.display()
        )?;
        writeln!(
            f,
            "to replay it with no model: crew journey --attempt {} > saved.journey",
            self.attempt
        )
    }
}

impl Solo {
    pub fn is_asked_for(&self) -> bool {
        self.agent.is_some()
    }

    /// Exits as `crew qa` does.
    pub fn judge(&self, request: crew_judge::Request, context: &Context) -> Reply<Opinion> {
        match self.opinion(request, context) {
            Ok(opinion) => {
                let failure = match opinion.verdict {
                    Verdict::Pass => None,
                    Verdict::Fail => {
                        Some(Code::Fail.because(&opinion.reason, "The report has her steps."))
                    }
                    Verdict::NotPossible => Some(
                        Code::NotPossible
                            .because(&opinion.reason, "`crew doctor` checks the set-up."),
                    ),
                };
                Reply::new(None, Some(opinion), failure)
            }
            Err(failure) => failure.into(),
        }
    }

    fn agent_config(&self, config: &Config, context: &Context) -> Result<AgentConfig> {
        let name = self.agent.as_deref().unwrap_or(CONFIGURED);
        match (Preset::from_str(name, true), context.env().find(name)) {
            _ if name.eq_ignore_ascii_case(CONFIGURED) => config.clone(),
            (Ok(preset), _) => config.clone().with_agent(Role::Hazel, Some(preset), None),
            (_, Some(program)) => {
                config.clone().with_agent(Role::Hazel, None, Some(program.to_string_lossy().into_owned()))
            }
            _ => {
                return Err(Code::BadInput.because(
                    format!("there is no agent named {name}"),
                    "Give claude, codex, gemini, the path of a program, or `hazel` for her agent in crew.toml.",
                ));
            }
        }
        .agent_config(Role::Hazel, context)
    }

    fn opinion(&self, request: crew_judge::Request, context: &Context) -> Result<Opinion> {
        let (config, here) = (Config::read(context.home())?, context.env().folder());
        let (agent_config, repo) = (
            self.agent_config(&config, context)?,
            enclosing_repo(context.env()),
        );
        let project = Settings {
            repo: repo.clone().unwrap_or_default(),
            ..Settings::default()
        };
        let mut app = Sandbox::new(context, &config, &project.sandbox(), SandboxKind::Builder)?;
        app.may_write(repo.as_deref().map_or(here, Path::new));
        request
            .folder(context)
            .into_iter()
            .for_each(|folder| app.may_read(folder));
        let session = match AppSession::open(
            request,
            context,
            &app.env(here, Secrecy::Password, |_| false),
        ) {
            Ok(session) if session.address().is_some() && session.origin().is_none() => {
                return Err(Code::BadInput.because(
                    "Hazel cannot open a lone file",
                    "Name the folder that holds it.",
                ));
            }
            Err(failure) if failure.exit() == 2 => return Err(failure),
            session => session,
        };
        let context = context
            .clone()
            .with_attempt(Some(record::new_attempt(context.location(), None)?))
            .with_saw(None);
        let (usage, obstacle) = match session {
            Ok(session) => self.sit(session, &agent_config, &config, &project, &context)?,
            Err(failure) => (None, Some(failure.error)),
        };
        conclude(
            &context,
            self.agent.clone().unwrap_or_default(),
            usage.unwrap_or_default(),
            obstacle,
        )
    }

    /// Returns what it cost, and why no verdict of hers stands, if none does.
    fn sit(
        &self,
        session: AppSession,
        agent_config: &AgentConfig,
        config: &Config,
        project: &Settings,
        context: &Context,
    ) -> Result<(Option<Usage>, Option<String>)> {
        let (mut hers, mut programs) = (
            Sandbox::new(context, config, &project.sandbox(), SandboxKind::Blind)?,
            Sandbox::new(context, config, &project.sandbox(), SandboxKind::Blind)?,
        );
        let (here, folder) = (
            real_path(context.env().folder()),
            session.fixture().map_or(hers.path("docs"), Path::to_owned),
        );
        let mut docs = docs_in(&here);
        docs.retain(|file| !folder.join(file).exists());
        hazel::lay_out_docs(&here, &docs, &folder)?;
        let is_in_the_fixture = |word: &str| {
            session
                .fixture()
                .is_some_and(|copy| Path::new(word).is_relative() && copy.join(word).exists())
        };
        [&mut hers, &mut programs]
            .into_iter()
            .for_each(|sandbox| sandbox.may_write(&folder));
        let command: Vec<String> = session
            .command()
            .iter()
            .enumerate()
            .map(|(nth, word)| {
                // It must name the copy, and never the user's own file of that name.
                if is_in_the_fixture(word) && (nth > 0 || word.contains('/')) {
                    word.clone()
                } else {
                    admit(word, nth == 0, &mut programs, project, context)
                }
            })
            .collect();
        let (surface, product) = match session
            .address()
            .and_then(|address| url::Url::parse(address).ok().filter(url::Url::has_host))
        {
            _ if !command.is_empty() => (
                Surface::Terminal,
                format!(
                    "The command is: {}",
                    words::line(command.iter().map(String::as_str))
                ),
            ),
            page => (
                Surface::Artifact,
                format!(
                    "Begin with: see-act open {}",
                    words::line([page
                        .as_ref()
                        .map_or("/", |page| &page[url::Position::BeforePath..])])
                ),
            ),
        };
        let standard = Standard {
            surface,
            is_full: true,
            steps: self.qa_steps.unwrap_or(project.qa_steps),
        };
        let prompt = Prompt::new(agent_config, context.home(), Some(surface))?
            .quoting("What you have come to do", self.goal.as_deref().unwrap_or_default())
            .section(
                "The product",
                format!("{product}\n\nThere is no baseline. Say in your summary that you judged on the rubric alone."),
            )
            .section("Your instruments", hazel::guide(standard))
            .asking_for(&[prompt::JUDGEMENT]);
        let turn = Turn {
            agent_config,
            prompt,
            phase: "qa".to_owned(),
            task: None,
            folder: &folder,
            reads: Vec::new(),
            archive: context.dir().join("turns"),
            dollars_left: None,
        };
        let (terminal, fencing) = (
            programs.env(&folder, Secrecy::Plain, |_| false),
            hers.fencing().min(programs.fencing()),
        );
        let sitting = Sitting {
            session,
            standard,
            context: context.clone(),
            terminal,
            other_origins: self.allow_origin.clone(),
            fencing,
            prelude_dir: &context.dir().join("prelude"),
        };
        let (usage, closeout) = sitting.hold(turn, &mut hers);
        let obstacle = match closeout {
            Ok(Closeout::Passed(_) | Closeout::Faulted(_)) => None,
            Ok(
                Closeout::Impossible(why) | Closeout::Unavailable(why) | Closeout::Tampered(why),
            ) => Some(why),
            Err(error) => Some(crew_evidence::Failure::from(error).error),
        };
        Ok((usage, obstacle))
    }
}

fn docs_in(root: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(root)
        .max_depth(1)
        .into_iter()
        .chain(walkdir::WalkDir::new(root.join("docs")))
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned()))
        .collect()
}

/// Lets her programs use a word of the command that names a file, and returns the word as it works from her folder.
fn admit(
    word: &str,
    is_the_program: bool,
    programs: &mut Sandbox,
    project: &Settings,
    context: &Context,
) -> String {
    let env = context.env();
    let Some(file) = (if is_the_program {
        env.find(word)
    } else {
        Some(env.folder().join(word)).filter(|file| file.is_file())
    }) else {
        return word.to_owned();
    };
    let (real, mut magic) = (real_path(&file), [0; 4]);
    let is_compiled = fs::File::open(&real)
        .and_then(|mut file| file.read_exact(&mut magic))
        .is_ok()
        && magic == *b"\x7fELF";
    let is_installed = is_the_program && !word.contains('/');
    programs.may_read(&real);
    // A script is its own source, and may need the files around it.
    if !is_compiled && !is_installed {
        programs.may_run(&real);
        project
            .local_repo()
            .filter(|repo| real.starts_with(repo))
            .into_iter()
            .for_each(|repo| programs.may_read(repo));
        programs.breach();
    }
    if is_installed {
        word.to_owned()
    } else {
        file.components()
            .collect::<PathBuf>()
            .to_string_lossy()
            .into_owned()
    }
}

fn conclude(
    context: &Context,
    judge: String,
    usage: Usage,
    obstacle: Option<String>,
) -> Result<Opinion> {
    if let Some(why) = obstacle.clone() {
        // This is refused if she has sealed the attempt herself. The reply still says that her verdict does not stand.
        let _ = record::record_verdict(
            context.location(),
            VerdictRequest::new(
                Verdict::NotPossible,
                "Hazel could not judge it".to_owned(),
                Some(why),
            ),
            || (),
        );
    }
    let line = AttemptRecord::read(context.location())?
        .verdict
        .ok_or_else(|| {
            Code::NotPossible.because(
                obstacle.clone().unwrap_or_default(),
                "`crew verify` checks the record.",
            )
        })?;
    let points = line.points.unwrap_or_default();
    let finding = |point: &Point| {
        Finding::new(
            &point.id,
            Severity::Defect,
            point.steps.first().copied().unwrap_or(0),
            &point.text,
        )
    };
    Ok(Opinion {
        verdict: if obstacle.is_some() {
            Verdict::NotPossible
        } else {
            line.verdict
        },
        reason: obstacle.or(line.reason).unwrap_or(line.summary),
        judge,
        attempt: line.attempt,
        report: crew_report::write_html(context, None)?,
        findings: points
            .iter()
            .filter(|point| point.mark == Mark::Fail)
            .map(finding)
            .collect(),
        points,
        fence: line.fence,
        tokens: usage.tokens,
        cost: usage.dollars,
    })
}
