//! `crew ask`: one question to one role, in a throwaway copy of a repo.

use std::fmt::{self, Display};
use std::fs;
use std::path::PathBuf;

use crew_agents::{Answer, Config, Prompt, Role, Sandbox, SandboxKind, Turn, TurnError, terse};
use crew_evidence::{IoContext, Result};
use serde::Serialize;

use crate::crew::Crew;
use crate::git::{self, Checkout};
use crate::project::Settings;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Asked {
    /// Answers from the world outside, with ranked sources
    Researcher,
    /// Answers from the code, with a table of file:line
    Investigator,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Question {
    #[arg(ignore_case = true)]
    role: Asked,
    question: String,
    /// The project to look in [default: the last commit of the repo that you are in, else the only project]
    #[arg(long, value_name = "ID")]
    project: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Answered {
    /// At most 25 lines.
    pub answer: String,
    /// The file that holds the whole reply.
    pub whole: PathBuf,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Display for Answered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}\n\nthe whole reply: {}",
            self.answer,
            self.whole.display()
        )
    }
}

impl Crew {
    /// The project, and the ref of it to look at.
    fn subject_of(&self, question: &Question) -> Result<Option<(Settings, String)>> {
        let on_its_branch = |settings: Settings| {
            Some((settings.clone(), format!("refs/heads/{}", settings.branch)))
        };
        Ok(
            match (
                &question.project,
                git::enclosing_repo(self.env()),
                &self.projects()?[..],
            ) {
                (Some(id), ..) => on_its_branch(self.project(id)?.settings),
                (None, Some(repo), _) => Some((
                    Settings {
                        repo,
                        ..Settings::default()
                    },
                    "HEAD".to_owned(),
                )),
                (None, None, [only]) => on_its_branch(only.settings.clone()),
                (None, None, _) => None,
            },
        )
    }

    pub fn ask(&self, question: &Question) -> Result<Answered> {
        let role = if matches!(question.role, Asked::Researcher) {
            Role::Researcher
        } else {
            Role::Investigator
        };
        crate::task::check_text(&question.question)?;
        let config = Config::read(self.home())?;
        let agent_config = config.agent_config(role, &self.context)?;
        let subject = self.subject_of(question)?;
        let project = subject
            .as_ref()
            .map(|(project, _)| project.clone())
            .unwrap_or_default();
        let mut sandbox = Sandbox::new(
            &self.context,
            config.sandbox_rules(),
            &project.sandbox(),
            SandboxKind::Builder,
        )?;
        let folder = sandbox.path("copy");
        fs::create_dir(&folder).or_cannot("make", &folder)?;
        if let Some((_, reference)) = &subject {
            let git = self.git(&project, self.context.cancel())?;
            Checkout::at(&git, folder.clone()).reset(&git.fetch(reference, "asked")?)?;
            sandbox.may_read(git.objects());
        }
        let prompt = Prompt::new(&agent_config, self.home(), project.surface())?
            .quoting("The question", &question.question)
            .asking_for(&[]);
        let turn = Turn {
            agent_config: &agent_config,
            prompt,
            phase: "ask".to_owned(),
            task: None,
            folder: &folder,
            reads: Vec::new(),
            archive: self.evidence().join("questions"),
            dollars_left: None,
        };
        let (usage, answer) = turn.take(&mut sandbox, &self.context);
        let Answer { text, whole } = answer?;
        let answer = terse(text.lines().filter(|line| !line.trim().is_empty()));
        if answer.is_empty() {
            return Err(TurnError::Failed(format!("{} gave no answer", role.name())).into());
        }
        Ok(Answered {
            answer,
            whole,
            tokens: usage.tokens,
            cost: usage.dollars,
        })
    }
}
