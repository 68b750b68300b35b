//! The verbs of `crew` that concern projects, tasks and workers.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Subcommand, ValueEnum};
use crew_dispatcher::{
    Action, Crew, Gc, Init, Listing, NewTask, Project, ProjectFields, Question, Resume, Role, Run,
    Task, Worker,
};
use crew_evidence::{Context, FailureKind, Result, Surface};
use serde::Serialize;

use crate::edge;
use crate::output::Output;

const LONGEST_STOP: Duration = Duration::from_secs(15);

#[derive(Subcommand)]
pub enum Verb {
    /// Make the crew's home, and choose its agent
    #[command(
        after_help = "Examples:\n  crew init --agent claude\n  crew init --agent-command ./my-agent"
    )]
    Init(Init),
    /// Register a repo, and say how it is built, checked and used
    #[command(subcommand)]
    Project(ProjectVerb),
    /// File, read, resume and cancel tasks
    #[command(subcommand)]
    Task(TaskVerb),
    /// Work on the tasks, until Ctrl+C
    #[command(after_help = "Example:\n  crew run --until-idle")]
    Run(Run),
    /// Poll the watched repos, and file a task for each one that has moved
    #[command(
        after_help = "Examples:\n  crew watch --every 5m\n  crew watch --record-dashboard-sha $(git rev-parse HEAD)"
    )]
    Watch(crate::upgrades::WatchRequest),
    /// Show the crew's own releases, or go back to an earlier one
    #[command(subcommand)]
    Release(crate::upgrades::ReleaseVerb),
    /// Copy this home's projects and tasks to the empty PostgreSQL database in CREW_DATABASE_URL
    CopyStore,
    /// Show what is parked, running and queued
    Status,
    /// Show what each role read and cost
    Measure {
        /// One task [default: the latest 50]
        task: Option<i64>,
    },
    /// Put a question to the researcher or the investigator
    #[command(
        after_help = "Example:\n  crew ask investigator \"Where is the session cookie set?\""
    )]
    Ask(Question),
    /// Manage projects and tasks in JSON
    #[command(
        after_help = "Example:\n  crew api updateproject '{\"id\": \"shop\", \"quiesced\": true}'"
    )]
    Api {
        #[arg(ignore_case = true)]
        action: Action,
        /// An object whose keys are the flags' names, with underscores
        #[arg(value_name = "JSON", default_value = "{}")]
        keys: String,
    },
    /// Name the doctrine page of a surface. For any other, print nothing
    #[command(group = clap::ArgGroup::new("form").required(true))]
    Doctrine {
        /// Print its file name
        #[arg(long, value_name = "ENV", group = "form")]
        page: Option<String>,
        /// Print its path in a crew home
        #[arg(long, num_args = 2, value_names = ["HOME", "ENV"], group = "form")]
        path: Vec<String>,
    },
    /// Print a role's built-in file. A copy in the home's roles/ overrides it
    Role {
        #[arg(ignore_case = true)]
        role: Role,
    },
    /// Remove old evidence and releases, but never an unfinished task's
    Gc(Gc),
    /// Try the browser, fonts, git, Node, the agent, the store and the fence
    Doctor,
}

#[derive(Subcommand)]
pub enum ProjectVerb {
    /// Register a repo. Only --repo is required
    #[command(
        after_help = "Example:\n  crew project add shop --repo . --environment-type artifact --setup 'npm ci' \\\n    --build 'npm run build' --artifact dist --gate 'test=npm test'"
    )]
    Add {
        id: String,
        #[command(flatten)]
        fields: ProjectFields,
    },
    /// Change some fields. `null` clears one, and a repeatable flag replaces its whole list
    Update {
        id: String,
        #[command(flatten)]
        fields: ProjectFields,
    },
    /// Remove a project, and cancel its queued and parked tasks
    Remove { id: String },
    /// List the projects
    List,
    /// Show a project's fields
    Show { id: String },
}

#[derive(Subcommand)]
pub enum TaskVerb {
    /// File a task
    #[command(
        after_help = "Example:\n  crew task add shop \"The basket forgets its items on reload\" --workflow bugfix"
    )]
    Add(NewTask),
    /// List tasks, newest first
    List(Listing),
    /// Show where a task stands, and what each phase found
    Show { task: i64 },
    /// Add a note, which every later role reads
    Note {
        task: i64,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Put a parked task back to work, with fresh tries
    Resume(Resume),
    /// End a task. Nothing of it lands
    Cancel { task: i64 },
}

impl Verb {
    pub fn run(self, context: &Context, output: &Output) -> ExitCode {
        let crew = || Crew::open(context);
        match self {
            Self::Init(request) => output.shown(crew_dispatcher::init(&request, context)),
            Self::Project(verb) => with_crew(context, output, |crew| verb.run(crew, output)),
            Self::Task(verb) => with_crew(context, output, |crew| verb.run(crew, output)),
            Self::Run(request) => output
                .shown(run_worker(request, context, output).and_then(|()| crew()?.status(None))),
            Self::Watch(request) => with_crew(context, output, |crew| request.run(crew, output)),
            Self::Release(verb) => verb.run(context, output),
            Self::CopyStore => output.shown(crew_dispatcher::copy_store(context)),
            Self::Status => output.shown(crew().and_then(|crew| crew.status(None))),
            Self::Measure { task } => output.shown(crew().and_then(|crew| crew.measure(task))),
            Self::Ask(question) => output.shown(crew().and_then(|crew| crew.ask(&question))),
            Self::Api { action, keys } => output
                .result(crew().and_then(|crew| crew.api(action, &keys)), |_| {
                    String::new()
                }),
            Self::Doctrine { page, path } => {
                let surface = page
                    .as_ref()
                    .or(path.get(1))
                    .and_then(|name| Surface::from_str(name, false).ok());
                let found = surface.map(|surface| match path.first() {
                    Some(home) => {
                        crew_dispatcher::doctrine_path(&context.env().folder().join(home), surface)
                    }
                    None => PathBuf::from(crew_dispatcher::doctrine_page(surface)),
                });
                output.result(Ok(DoctrinePage { page: found }), |found| {
                    found
                        .page
                        .as_ref()
                        .map(|page| page.display().to_string())
                        .unwrap_or_default()
                })
            }
            Self::Role { role } => output.document(role.file()),
            Self::Doctor => output.reply(&crew_dispatcher::doctor(context), ToString::to_string),
            Self::Gc(request) => output.shown(crew().and_then(|crew| crew.gc(&request))),
        }
    }
}

#[derive(Serialize)]
struct DoctrinePage {
    page: Option<PathBuf>,
}

#[derive(Serialize)]
struct ProjectList {
    projects: Vec<Project>,
}

impl ProjectList {
    fn in_words(&self) -> String {
        if self.projects.is_empty() {
            return "no projects".to_owned();
        }
        let line = |project: &Project| format!("{}: {}\n", project.id, project.in_brief());
        self.projects.iter().map(line).collect()
    }
}

fn with_crew(context: &Context, output: &Output, run: impl FnOnce(&Crew) -> ExitCode) -> ExitCode {
    match Crew::open(context) {
        Ok(crew) => run(&crew),
        Err(failure) => output.failure(failure),
    }
}

fn run_worker(request: Run, context: &Context, output: &Output) -> Result<()> {
    let is_release_worker = request.is_release_worker();
    let mut signals = edge::stop_signals()?;
    let worker = Worker::new(request, context)?;
    let stopper = worker.stopper();
    let stop_output = output.clone();
    let stop = move || {
        stopper.stop();
        std::thread::sleep(LONGEST_STOP);
        stop_output.remark(
            "The store does not answer. Leaving all the same; this worker's leases will run out.",
        );
        std::process::exit(FailureKind::NotPossible.exit().into())
    };
    if is_release_worker {
        let stop = stop.clone();
        // Its stdin closes when the worker that started it ends.
        std::thread::spawn(move || {
            if io::copy(&mut io::stdin(), &mut io::sink()).is_ok() {
                stop();
            }
        });
    }
    std::thread::spawn(move || {
        if signals.forever().next().is_some() {
            stop();
        }
    });
    worker.run(&mut |line| output.remark(&line.to_string()))
}

impl ProjectVerb {
    fn run(self, crew: &Crew, output: &Output) -> ExitCode {
        let warn = |project: &Project| {
            for warning in crew.warnings_for(project) {
                output.remark(&format!("warning: {warning}"));
            }
        };
        match self {
            Self::Add { id, fields } => output.shown(crew.add_project(&id, &fields).inspect(warn)),
            Self::Update { id, fields } => output.shown(crew.update_project(&id, &fields).inspect(warn)),
            Self::Show { id } => output.shown(crew.project(&id)),
            Self::Remove { id } => output.result(crew.remove_project(&id), |_| {
                format!(
                    "removed the project {id}, and cancelled any task of it that was queued or parked"
                )
            }),
            Self::List => {
                let list = crew.projects().map(|projects| ProjectList { projects });
                output.result(list, ProjectList::in_words)
            }
        }
    }
}

impl TaskVerb {
    fn run(self, crew: &Crew, output: &Output) -> ExitCode {
        match self {
            Self::Add(request) => output.result(crew.add_task(request), Task::headline),
            Self::List(listing) => output.shown(crew.tasks(&listing)),
            Self::Show { task } => output.shown(crew.task(task)),
            Self::Note { task, text } => output.result(crew.note_task(task, &text), |task| {
                format!("noted; {}", task.headline())
            }),
            Self::Resume(request) => output.result(crew.resume_task(&request), Task::headline),
            Self::Cancel { task } => output.result(crew.cancel_task(task), Task::headline),
        }
    }
}
