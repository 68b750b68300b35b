//! `crew watch`: polls the watched repos, and files a task for each move, once.

use std::fmt::{self, Display};

use crew_evidence::record::sha256;
use crew_evidence::{Code, Reply, Result};
use crew_store::queue::{Filter, State};
use semver::Version;
use serde::Serialize;

use crate::crew::Crew;
use crate::git::{Git, is_full_id, short};
use crate::json::from_store;
use crate::pipeline::{Progress, Snapshot, TaskRequest, Workflow};
use crate::project::{Channel, DASHBOARD, Project};
use crate::release::Releases;
use crate::upgrade::{Source, crew_needed, is_newer, lineage, too_old, version_at, version_tags};

#[derive(Clone, Debug, Default, Serialize)]
pub struct WatchReport {
    pub projects: Vec<PollResult>,
}

/// What a poll found in one project.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PollResult {
    pub project: String,
    pub found: String,
    /// The tasks that this poll filed.
    pub filed: Vec<i64>,
}

impl Display for PollResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.project, self.found)
    }
}

impl Display for WatchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.projects.is_empty() {
            return f.write_str(
                "no project is watched: give one --watch or --upgrade-from, or run `crew init --dashboard REPO`",
            );
        }
        for result in &self.projects {
            writeln!(f, "{result}")?;
        }
        Ok(())
    }
}

/// A project's repo, as it is seen from outside any task.
struct RepoPoller<'a> {
    crew: &'a Crew,
    project: &'a Project,
    git: Git,
}

impl Crew {
    /// A repo that cannot be read files nothing, and does not keep the others from being polled.
    pub fn watch(&self, only: Option<&str>) -> Reply<WatchReport> {
        let projects =
            match only.map_or_else(|| self.projects(), |id| Ok(vec![self.watched_project(id)?])) {
                Ok(projects) => projects,
                Err(failure) => return failure.into(),
            };
        let mut watched = WatchReport::default();
        let mut trouble = None;
        for project in projects.iter().filter(|project| is_polled(project)) {
            let mut filed = Vec::new();
            let found = RepoPoller::on(self, project)
                .and_then(|poller| poller.poll(&mut filed))
                .unwrap_or_else(|failure| {
                    trouble = Some(
                        Code::Unreachable
                            .because(format!("{} could not be polled", project.id), &failure.hint),
                    );
                    format!("nothing was filed, as {failure}")
                });
            watched.projects.push(PollResult {
                project: project.id.clone(),
                found,
                filed,
            });
        }
        Reply::new(None, Some(watched), trouble)
    }

    fn watched_project(&self, id: &str) -> Result<Project> {
        Some(self.project(id)?).filter(is_polled).ok_or_else(|| {
            Code::BadInput.because(
                format!("{id} is not watched"),
                format!("Run `crew project update {id} --watch`."),
            )
        })
    }

    /// Sets the commit that all of a watched project's later ones must descend from.
    pub fn enrol(&self, project: Option<&str>, sha: &str, is_forced: bool) -> Result<PollResult> {
        let id = project.unwrap_or(DASHBOARD);
        let sha = sha.trim().to_lowercase();
        if !is_full_id(&sha) {
            return Err(Code::BadInput.because(
                format!("{sha:?} is not a full sha"),
                "`git rev-parse HEAD` prints one.",
            ));
        }
        let project = self.watched_project(id)?;
        let poller = RepoPoller::on(self, &project)?;
        poller.tip()?;
        if !poller.git.has_commit(&sha)
            && (poller.fetch(&sha).is_err() || !poller.git.has_commit(&sha))
        {
            return Err(Code::Missing.because(
                format!("the repo of {id} has no commit {sha}"),
                "Push it first.",
            ));
        }
        let before = poller.trusted_base()?;
        if before
            .as_ref()
            .is_some_and(|before| *before != sha && !is_forced)
            || !self.queue(|queue| queue.move_trusted_base(id, before.as_deref(), &sha))?
        {
            let base = poller.trusted_base()?.unwrap_or_default();
            return Err(Code::Refused.because(
                format!("the trusted base of {id} is {base} already"),
                "To move it, add --force.",
            ));
        }
        Ok(PollResult {
            project: project.id.clone(),
            found: format!("the trusted base is {sha}"),
            filed: Vec::new(),
        })
    }

    /// Enrols the branch's tip, unless there is a base. Returns the base.
    pub(crate) fn enrol_the_tip(&self, project: &Project) -> Result<String> {
        let poller = RepoPoller::on(self, project)?;
        let tip = poller.tip()?.commit;
        self.queue(|queue| queue.move_trusted_base(&project.id, None, &tip))?;
        Ok(poller.trusted_base()?.unwrap_or(tip))
    }
}

fn is_polled(project: &Project) -> bool {
    project.is_watched() || project.settings.upgrade_from.is_some()
}

impl<'a> RepoPoller<'a> {
    fn on(crew: &'a Crew, project: &'a Project) -> Result<Self> {
        Ok(Self {
            crew,
            project,
            git: crew.git(&project.settings, crew.context.cancel())?,
        })
    }

    fn branch(&self) -> String {
        format!("refs/heads/{}", self.project.settings.branch)
    }

    fn fetch(&self, reference: &str) -> Result<Snapshot> {
        self.git.fetch(
            reference,
            &format!("watch/{}", short(&sha256(reference.as_bytes()))),
        )
    }

    fn tip(&self) -> Result<Snapshot> {
        self.fetch(&self.branch())
    }

    fn trusted_base(&self) -> Result<Option<String>> {
        self.crew
            .queue(|queue| queue.trusted_base(&self.project.id))
    }

    /// None if it is at the trusted base. Then nothing is fetched.
    fn new_tip(&self) -> Result<Option<Snapshot>> {
        let branch = self.branch();
        let (_, tip) = self
            .git
            .remote_refs(&branch)?
            .into_iter()
            .find(|(name, _)| *name == branch)
            .ok_or_else(|| {
                Code::Missing.because(
                    format!("the repo lists no {branch}"),
                    "Check the project's repo and branch.",
                )
            })?;
        if Some(tip) == self.trusted_base()? {
            return Ok(None);
        }
        self.tip().map(Some)
    }

    fn tagged_versions(&self) -> Result<Vec<Version>> {
        Ok(version_tags(&self.git)?
            .into_iter()
            .map(|(version, _)| version)
            .collect())
    }

    fn poll(&self, filed: &mut Vec<i64>) -> Result<String> {
        let _span = tracing::debug_span!("poll", project = self.project.id).entered();
        let running = Releases::of(&self.crew.context).current()?.version;
        let task = match self.project.settings.upgrade_from {
            None => self.file_a_move(&running, filed)?,
            Some(Channel::Branch) => self.file_the_tip(&running, filed)?,
            Some(Channel::Tags) => {
                let released = self
                    .tagged_versions()?
                    .into_iter()
                    .filter(|version| version.pre.is_empty());
                let newest = released.max().filter(|newest| is_newer(newest, &running));
                newest
                    .map(|newest| self.file_the_tag(newest, filed))
                    .transpose()?
            }
            Some(Channel::OnDemand) => None,
        };
        let Some(id) = task else {
            return Ok("nothing new".to_owned());
        };
        let task = self.crew.task(id)?;
        let verb = if filed.contains(&id) {
            "filed"
        } else {
            "filed already"
        };
        let why = task
            .line
            .reason
            .iter()
            .chain(&task.line.next_step)
            .map(|line| format!("\n  {line}"))
            .collect::<String>();
        Ok(format!(
            "{verb}: {}; {}{why}",
            task.line.text,
            task.headline()
        ))
    }

    /// The task of that name, whoever filed it.
    fn file(
        &self,
        name: String,
        task_request: &TaskRequest,
        progress: Progress,
        after: Option<i64>,
        filed: &mut Vec<i64>,
    ) -> Result<i64> {
        if let Some(id) = self.crew.file(
            &self.project.id,
            task_request,
            progress,
            after,
            Some(name.clone()),
        )? {
            filed.push(id);
        }
        let gone = || Code::Missing.because("the project has just been removed", "Add it again.");
        Ok(self
            .crew
            .queue(|queue| queue.task_filed_as(&name))?
            .ok_or_else(gone)?
            .id)
    }

    fn file_an_upgrade(&self, name: String, source: &Source, filed: &mut Vec<i64>) -> Result<i64> {
        let task_request = TaskRequest {
            text: source.to_string(),
            workflow: Workflow::Upgrade,
            ..TaskRequest::default()
        };
        self.file(name, &task_request, Progress::default(), None, filed)
    }

    fn file_the_tag(&self, version: Version, filed: &mut Vec<i64>) -> Result<i64> {
        self.file_an_upgrade(format!("crew:git@{version}"), &Source::Tag(version), filed)
    }

    fn file_the_tip(&self, running: &Version, filed: &mut Vec<i64>) -> Result<Option<i64>> {
        let is_older = |tip: &Snapshot| {
            version_at(&self.git, tip).is_some_and(|version| is_newer(running, &version))
        };
        let tip = self.new_tip()?.filter(|tip| !is_older(tip));
        tip.map(|tip| {
            self.file_an_upgrade(format!("crew:repo:{}", tip.commit), &Source::Repo, filed)
        })
        .transpose()
    }

    fn file_a_move(&self, running: &Version, filed: &mut Vec<i64>) -> Result<Option<i64>> {
        let Some(tip) = self.new_tip()? else {
            return Ok(None);
        };
        let trusted = self.trusted_base()?;
        if self.is_being_published(&tip)? || trusted.as_ref() == Some(&tip.commit) {
            return Ok(None);
        }
        let needed = lineage(&self.git, trusted.as_deref(), &tip, &tip)
            .and_then(|_| crew_needed(&self.git, &tip, running));
        let (after, park) = match needed {
            Ok(Some(needed)) => match self.file_the_crews_upgrade(&needed, running, filed)? {
                Some(upgrade) => (Some(upgrade), None),
                None => (None, Some(too_old(&needed, running))),
            },
            vetted => (None, vetted.err()),
        };
        let mut name = format!("watch:{}:{}", self.project.id, tip.commit);
        // A branch that is wound back comes to a commit whose task is done.
        if self
            .crew
            .queue(|queue| queue.task_filed_as(&name))?
            .is_some_and(|task| task.state == State::Done)
        {
            name += &format!(":from:{}", trusted.unwrap_or_default());
        }
        let text = format!(
            "Publish {} of {}",
            short(&tip.commit),
            self.project.settings.branch
        );
        let task_request = TaskRequest {
            text,
            workflow: Workflow::Chore,
            hardware: false,
            moved_to: Some(tip),
        };
        self.file(
            name,
            &task_request,
            Progress {
                park,
                ..Progress::default()
            },
            after,
            filed,
        )
        .map(Some)
    }

    /// Whether the move is the crew's own merge, which its task goes on to publish.
    fn is_being_published(&self, tip: &Snapshot) -> Result<bool> {
        let running = Filter {
            project: Some(self.project.id.clone()),
            state: Some(State::Running),
            limit: 100,
            ..Filter::default()
        };
        let tasks = self.crew.queue(|queue| queue.tasks(&running))?;
        let mut landings = tasks
            .iter()
            .filter_map(|task| from_store::<Progress>(&task.progress).ok()?.landing);
        Ok(self.project.settings.publish_dir.is_some()
            && landings.any(|landing| landing.commit == tip.commit))
    }

    /// The task to wait for. None if no project is the crew's own, no release will do, or
    /// a person has cancelled it.
    fn file_the_crews_upgrade(
        &self,
        needed: &Version,
        running: &Version,
        filed: &mut Vec<i64>,
    ) -> Result<Option<i64>> {
        let projects = self.crew.projects()?;
        let Some(own) = projects
            .iter()
            .find(|project| project.settings.upgrade_from.is_some())
        else {
            return Ok(None);
        };
        let poller = RepoPoller::on(self.crew, own)?;
        let upgrade = match own.settings.upgrade_from {
            Some(Channel::Branch) => poller.file_the_tip(running, filed)?,
            channel => {
                let will_do =
                    |tag: &Version| tag == needed || (tag.pre.is_empty() && is_newer(tag, needed));
                let enough = poller.tagged_versions()?.into_iter().filter(will_do);
                let chosen = if channel == Some(Channel::Tags) {
                    enough.max()
                } else {
                    enough.min()
                };
                chosen
                    .map(|version| poller.file_the_tag(version, filed))
                    .transpose()?
            }
        };
        let upgrade = upgrade.map(|id| self.crew.task_row(id)).transpose()?;
        Ok(upgrade
            .filter(|task| task.state != State::Cancelled)
            .map(|task| task.id))
    }
}
