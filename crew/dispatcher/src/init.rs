//! `crew init`: makes a crew home ready for work. It keeps whatever a person has edited.

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};

use crew_agents::{Agents, CONFIG_FILE, Config, Preset, doctrine, read_settings, shared_folder};
use crew_evidence::{Code, Context, IoContext, Result, Surface, files, real_path};
use serde::Serialize;

use crate::crew::Crew;
use crate::project::{DASHBOARD, PUBLISHED, Project, ProjectFields};

const TEMPLATE: &str = r#"format = 1
# timeout = 1800    # seconds, for one turn of any role

# Each of sage, mara, wren, tate, cass, hazel, security, researcher and investigator may have its own.
# [roles.cass]
# agent = "codex"
# model = "strong"  # a model's name, or a tier: strong, second or quick
# timeout = 600
"#;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Init {
    /// The agent that plays the roles
    #[arg(long, ignore_case = true)]
    agent: Option<Preset>,
    /// Any other agent: a program that reads a prompt on stdin and answers on stdout. With --agent, where that one is
    #[arg(long, value_name = "PROGRAM")]
    agent_command: Option<String>,
    /// Register this repo as the watched artifact project `dashboard`, and trust its HEAD
    #[arg(long, value_name = "REPO")]
    dashboard: Option<String>,
}

#[derive(Serialize)]
pub struct Initialised {
    pub home: PathBuf,
    pub config: PathBuf,
    pub doctrine: Vec<PathBuf>,
    /// With --dashboard, its trusted base.
    pub dashboard_sha: Option<String>,
    /// What would keep `crew run` from starting.
    pub warning: Option<String>,
}

impl Display for Initialised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "the crew's home is {}\nsettings: {}",
            self.home.display(),
            self.config.display()
        )?;
        for page in &self.doctrine {
            writeln!(f, "doctrine: {}", page.display())?;
        }
        if let Some(sha) = &self.dashboard_sha {
            writeln!(f, "dashboard: `crew watch` files what follows {sha}")?;
        }
        if let Some(warning) = &self.warning {
            writeln!(f, "warning: {warning}")?;
        }
        writeln!(f, "next: crew project add ID --repo PATH")
    }
}

pub fn init(request: &Init, context: &Context) -> Result<Initialised> {
    let home = context.home();
    let config = context.home().join(CONFIG_FILE);
    Config::read(home)?;
    let command = request
        .agent_command
        .as_deref()
        .map(|given| command_words(given, context))
        .transpose()?;
    let crew = Crew::open(context)?;
    let dashboard_sha = request
        .dashboard
        .as_deref()
        .map(|repo| add_dashboard(&crew, repo))
        .transpose()?;
    fs::create_dir_all(home).or_cannot("make", home)?;
    let mut text = if config.exists() {
        read_settings(&config)?
    } else {
        TEMPLATE.to_owned()
    };
    if request.agent.is_some() || command.is_some() {
        text = with_agent(&text, request.agent, command)
            .map_err(|error| Code::BadInput.because(error.to_string(), "Fix crew.toml."))?;
    }
    files::replace(&config, text).or_cannot("write", &config)?;
    let pages = Surface::ALL.map(|surface| {
        (
            doctrine::doctrine_path(home, surface),
            doctrine::built_in(surface),
        )
    });
    for (path, text) in pages.iter().filter(|(path, _)| !path.exists()) {
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| files::replace(path, text))
            .or_cannot("write", path)?;
    }
    let warning = Agents::read(context)
        .err()
        .map(|failure| format!("{failure}. {}", failure.hint));
    Ok(Initialised {
        home: home.to_owned(),
        config,
        doctrine: pages.map(|(path, _)| path).into(),
        dashboard_sha,
        warning,
    })
}

/// One that is there already keeps its settings and its base.
fn add_dashboard(crew: &Crew, repo: &str) -> Result<String> {
    let is_the_same = |project: &Project| {
        project.settings.repo == repo
            || Path::new(&project.settings.repo) == real_path(&crew.env().folder().join(repo))
    };
    let published = shared_folder(&crew.context).join(PUBLISHED).join(DASHBOARD);
    let project = match crew.project(DASHBOARD) {
        Ok(known) if is_the_same(&known) => known,
        _ => crew.add_project(DASHBOARD, &ProjectFields::for_artifact(repo, &published))?,
    };
    crew.enrol_the_tip(&project)
}

/// A program's path, or a command in shell quoting. A path in it is made absolute, as roles start elsewhere.
fn command_words(given: &str, context: &Context) -> Result<Vec<String>> {
    let folder = context.env().folder();
    let words = if folder.join(given).is_file() {
        vec![given.to_owned()]
    } else {
        shell_words::split(given).unwrap_or_default()
    };
    if words.is_empty() {
        return Err(Code::BadInput.because(
            "--agent-command names no program",
            "Give its path, or a command in one pair of quotes.",
        ));
    }
    let whole = |word: String| match folder.join(&word) {
        path if path.is_file() => path
            .components()
            .collect::<PathBuf>()
            .to_string_lossy()
            .into_owned(),
        _ => word,
    };
    Ok(words.into_iter().map(whole).collect())
}

fn with_agent(
    text: &str,
    agent: Option<Preset>,
    command: Option<Vec<String>>,
) -> Result<String, toml_edit::TomlError> {
    let mut document: toml_edit::DocumentMut = text.parse()?;
    document["agent"] = agent
        .map(|agent| toml_edit::value(agent.to_string()))
        .unwrap_or_default();
    document["command"] = command
        .map(|words| toml_edit::value(toml_edit::Array::from_iter(words)))
        .unwrap_or_default();
    Ok(document.to_string())
}
