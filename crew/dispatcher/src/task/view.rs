//! Tasks as they are shown.

use std::fmt::{self, Display};
use std::path::PathBuf;

use crew_agents::ReviewFinding;
use crew_evidence::record::sha256;
use crew_evidence::text::{clipped, headline};
use crew_evidence::{Code, Result};
use crew_store::queue::{Attendance, State, TaskRow};
use serde::{Serialize, Serializer};

use super::notes::{Entry, Note, timestamp};
use crate::card::Card;
use crate::crew::Crew;
use crate::json::{from_store, to_store};
use crate::pipeline::{Controls, Landing, ParkCode, Phase, Progress, TaskRequest, Workflow};

/// A task, as a list has it.
#[derive(Clone, Debug, Serialize)]
pub struct TaskLine {
    pub id: i64,
    pub project: String,
    /// In a list, only its beginning.
    pub text: String,
    pub workflow: Workflow,
    #[serde(serialize_with = "by_name")]
    pub state: State,
    pub phase: Phase,
    pub park_code: Option<ParkCode>,
    pub reason: Option<String>,
    /// What a person can do about a parked task.
    #[serde(rename = "way_on")]
    pub next_step: Option<String>,
    pub after: Option<i64>,
    /// The commit that it judges, if `crew watch` filed it for a branch that moved.
    pub moved_to: Option<String>,
    pub updated: String,
    #[serde(skip)]
    pub attendance: Attendance,
}

fn by_name<S: Serializer>(state: &State, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(state.name())
}

#[derive(Clone, Debug, Serialize)]
pub struct Task {
    #[serde(flatten)]
    pub line: TaskLine,
    pub created: String,
    /// The queued tasks that wait for it to be done.
    pub followers: Vec<i64>,
    pub notes: Vec<Note>,
    pub card: Option<Card>,
    pub timeline: Vec<Entry>,
    /// The commit that it was built on, and its own newest.
    pub base: Option<String>,
    pub candidate: Option<String>,
    pub landing: Option<Landing>,
    /// Where its card, its roles' replies and its records are kept.
    pub folder: PathBuf,
    pub reports: Vec<PathBuf>,
    /// Of the PASS that its newest commit has.
    #[serde(skip)]
    pub passing_report: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TaskPage {
    pub tasks: Vec<TaskLine>,
    /// The `before` of the next page, if there is one.
    pub next: Option<i64>,
}

/// Security's findings on a task that is parked for them.
pub struct Objections {
    pub findings: Vec<ReviewFinding>,
    /// The files that would land.
    pub files: Vec<String>,
    /// Changes with the findings and with the commit.
    pub fingerprint: String,
}

impl Objections {
    pub(super) fn of(id: i64, progress: &Progress) -> Result<Self> {
        if progress
            .park
            .as_ref()
            .is_none_or(|park| park.code != ParkCode::SecurityFindings)
        {
            let error = format!("task {id} is not parked for security's findings");
            return Err(Code::Refused.because(error, "There is nothing to accept."));
        }
        Ok(Self {
            findings: progress.findings.clone(),
            files: progress.change.files.iter().cloned().collect(),
            fingerprint: sha256(
                to_store(&(id, &progress.candidate, &progress.findings)).as_bytes(),
            ),
        })
    }
}

impl TaskLine {
    fn whole(row: &TaskRow, progress: &Progress) -> Result<Self> {
        let TaskRequest {
            text,
            workflow,
            moved_to,
            ..
        } = from_store(&row.brief)?;
        let park = progress
            .park
            .as_ref()
            .filter(|_| row.state == State::Parked);
        Ok(Self {
            id: row.id,
            project: row.project.clone(),
            text,
            workflow,
            state: row.state,
            phase: progress.phase,
            park_code: park.map(|park| park.code),
            reason: park.map(|park| park.reason.clone()),
            next_step: park.map(|park| park.code.next_step(row.id, &row.project)),
            after: row.follows,
            moved_to: moved_to.map(|snapshot| snapshot.commit),
            updated: timestamp(row.updated),
            attendance: row.attendance,
        })
    }

    fn of(row: &TaskRow) -> Result<Self> {
        let line = Self::whole(row, &from_store(&row.progress)?)?;
        let first = |text: &str, most| clipped(&headline(text), most).into_owned();
        Ok(Self {
            text: first(&line.text, 100),
            reason: line.reason.as_deref().map(|reason| first(reason, 300)),
            ..line
        })
    }

    /// What a person can do about a parked task, with the dashboard's buttons.
    pub fn next_step_on_the_dashboard(&self) -> Option<String> {
        Some(
            self.park_code?
                .advice(self.id, &self.project, &Controls::of_the_dashboard()),
        )
    }

    /// Whether a resume may hand its reason to Wren.
    pub fn can_be_reworked(&self) -> bool {
        self.park_code.is_some()
            && self.moved_to.is_none()
            && (Phase::Gates..=Phase::Merge).contains(&self.phase)
    }

    /// Those that it has been through or may come to.
    /// Few projects publish, so that one shows only once it is reached.
    pub fn phases(&self) -> impl Iterator<Item = Phase> {
        let is_skipped = |phase| {
            self.moved_to.is_some()
                && matches!(
                    phase,
                    Phase::Build | Phase::Review | Phase::Security | Phase::Merge
                )
        };
        let is_shown = move |phase: &Phase| match phase {
            Phase::Publish => self.phase == Phase::Publish || self.moved_to.is_some(),
            phase => !is_skipped(*phase),
        };
        self.workflow.phases().iter().copied().filter(is_shown)
    }

    /// Whether a resume may land it as it is.
    pub fn can_be_accepted(&self) -> bool {
        self.park_code == Some(ParkCode::SecurityFindings)
    }

    /// Where it stands, in a word or three.
    pub fn standing(&self) -> String {
        match (self.state, self.park_code, self.after) {
            (_, Some(code), _) => code.to_string(),
            (State::Running, ..) if self.attendance == Attendance::Abandoned => {
                format!("{}, no worker", self.phase)
            }
            (State::Running, ..) => self.phase.to_string(),
            (State::Queued, _, Some(earlier)) if self.phase == self.workflow.phases()[0] => {
                format!("after {earlier}")
            }
            _ => String::new(),
        }
    }
}

impl TaskPage {
    pub(crate) fn of(rows: &[TaskRow], limit: usize) -> Result<Self> {
        let tasks: Vec<_> = rows
            .iter()
            .take(limit)
            .map(TaskLine::of)
            .collect::<Result<_>>()?;
        Ok(Self {
            next: tasks
                .last()
                .filter(|_| rows.len() > limit)
                .map(|last| last.id),
            tasks,
        })
    }
}

impl Display for TaskPage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest =
            |length: &dyn Fn(&TaskLine) -> usize| self.tasks.iter().map(length).max().unwrap_or(0);
        let ids = widest(&|task| task.id.to_string().len());
        let projects = widest(&|task| task.project.len());
        let standings = widest(&|task| task.standing().len());
        for task in &self.tasks {
            writeln!(
                f,
                "{:>ids$}  {:<projects$}  {:<9}  {:<standings$}  {}",
                task.id,
                task.project,
                task.state.name(),
                task.standing(),
                task.text
            )?;
        }
        match self.next {
            Some(next) => writeln!(f, "… and older ones, with --before {next}"),
            None if self.tasks.is_empty() => writeln!(f, "no tasks"),
            None => Ok(()),
        }
    }
}

impl Task {
    /// For the reply to a command that changed it.
    pub fn headline(&self) -> String {
        let TaskLine {
            id, project, state, ..
        } = &self.line;
        let mut headline = format!("task {id} of {project} is {}", state.name());
        let standing = self.line.standing();
        if !standing.is_empty() {
            headline += &format!(" ({standing})");
        }
        if *state == State::Cancelled {
            for id in &self.followers {
                headline += &format!(
                    "\ntask {id} follows it, and will never start: `crew task cancel {id}`"
                );
            }
        }
        headline
    }
}

impl Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indented =
            |text: &str, by: usize| text.trim().replace('\n', &format!("\n{}", " ".repeat(by)));
        writeln!(
            f,
            "{}\n{}: {}",
            self.headline(),
            self.line.workflow,
            indented(&clipped(&self.line.text, 2000), 2)
        )?;
        if let (Some(reason), Some(next_step)) = (&self.line.reason, &self.line.next_step) {
            writeln!(f, "\nwhy: {}\nnext: {next_step}", indented(reason, 5))?;
        }
        writeln!(f)?;
        for entry in &self.timeline {
            writeln!(f, "  {:<9}  {}", entry.phase, indented(&entry.text, 13))?;
        }
        for note in &self.notes {
            writeln!(f, "note: {}", indented(&note.line(), 6))?;
        }
        for report in &self.reports {
            writeln!(f, "report: {}", report.display())?;
        }
        if self.folder.exists() {
            writeln!(
                f,
                "prompts, replies and evidence: {}",
                self.folder.display()
            )
        } else {
            Ok(())
        }
    }
}

impl Crew {
    pub(crate) fn whole_reason(&self, id: i64) -> Result<Option<String>> {
        let row = self.task_row(id)?;
        Ok(TaskLine::whole(&row, &from_store(&row.progress)?)?.reason)
    }

    pub fn task(&self, id: i64) -> Result<Task> {
        let row = self.task_row(id)?;
        let folder = self.task_folder(id);
        let progress: Progress = from_store(&row.progress)?;
        let files = ["reproduce", "checks", "qa", ""]
            .into_iter()
            .flat_map(|name| {
                walkdir::WalkDir::new(folder.join(name))
                    .max_depth(1)
                    .sort_by_file_name()
            })
            .flatten();
        let commit = |commit: &String| Some(commit.clone()).filter(|commit| !commit.is_empty());
        let reports: Vec<PathBuf> = files
            .filter(|file| file.file_name().to_string_lossy().starts_with("report"))
            .map(walkdir::DirEntry::into_path)
            .collect();
        let passing_report = progress
            .standing_pass()
            .map(|pass| folder.join(format!("qa/report-{}.html", pass.attempt)))
            .filter(|report| reports.contains(report));
        Ok(Task {
            line: TaskLine::whole(&row, &progress)?,
            created: timestamp(row.created),
            followers: self
                .queue(|queue| queue.followers(id))?
                .iter()
                .map(|follower| follower.id)
                .collect(),
            notes: self.notes(id)?,
            timeline: self.timeline(id)?,
            base: commit(&progress.base.commit),
            candidate: commit(&progress.candidate.commit)
                .filter(|_| progress.candidate != progress.base),
            landing: progress
                .landing
                .filter(|_| row.state == State::Done || progress.phase > Phase::Merge),
            card: progress.card,
            reports,
            passing_report,
            folder,
        })
    }
}
