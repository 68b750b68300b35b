//! One task's page.

use std::path::{Path, PathBuf};

use askama::Template;
use crew_dispatcher::{Crew, Landing, ReviewFinding, Round, State, Tally, Task, Wait};
use crew_evidence::Result;

use super::task_state::TaskState;

const LONGEST_TITLE: usize = 140;

#[derive(Template)]
#[template(path = "task.html")]
pub struct TaskPage {
    task: Task,
    state: TaskState,
    spent: Tally,
    rounds: Vec<RoundView>,
    /// Newest first.
    reports: Vec<ReportLink>,
    /// The passing one, else the newest.
    leading_report: Option<ReportLink>,
}

struct ReportLink {
    title: String,
    name: String,
}

struct RoundView {
    number: u32,
    findings: Vec<ReviewFinding>,
    /// The words on its badge, and the CSS class that colours that.
    badge: (&'static str, &'static str),
}

impl TaskPage {
    pub fn of(crew: &Crew, id: i64) -> Result<Self> {
        let task = crew.task(id)?;
        let mut objections = Vec::new();
        if task.line.can_be_accepted() {
            objections = crew.objections(id)?.findings;
        }
        let mut files: Vec<&PathBuf> = task.reports.iter().collect();
        files.sort_by_cached_key(|file| {
            std::cmp::Reverse(file.metadata().and_then(|facts| facts.modified()).ok())
        });
        let newest = files
            .iter()
            .copied()
            .find(|file| file.extension().is_some_and(|ending| ending == "html"));
        let leading = task.passing_report.as_ref().or(newest);
        Ok(Self {
            state: TaskState::of(crew, task.line.clone())?,
            spent: crew.measure(Some(id))?.total,
            rounds: rounds(
                task.card.as_ref().map_or(&[], |card| &card.history),
                objections,
            ),
            reports: files
                .iter()
                .map(|file| ReportLink::of(&task, file))
                .collect(),
            leading_report: leading.map(|file| ReportLink::of(&task, file)),
            task,
        })
    }

    fn title(&self) -> String {
        let first_line = self
            .task
            .line
            .text
            .trim()
            .lines()
            .next()
            .unwrap_or_default();
        crew_evidence::text::clipped(first_line, LONGEST_TITLE).into_owned()
    }

    /// What became of its change. One that has landed may still fail to be published.
    fn result(&self) -> Option<String> {
        let task = &self.task;

        let Some(Landing { branch, commit, .. }) = &task.landing else {
            let last = task
                .timeline
                .last()
                .filter(|_| task.line.state == State::Done);
            return last.map(|entry| entry.text.clone());
        };
        Some(if *branch == Landing::own_branch(task.line.id) {
            format!("Pushed to the branch `{branch}` as `{commit:.12}`. It is not merged.")
        } else {
            format!("Merged into `{branch}` as `{commit:.12}`.")
        })
    }
}

/// A round that passed and was then sent back is in the history twice.
/// `objections` are security's, where the task is parked for them.
fn rounds(history: &[Round], objections: Vec<ReviewFinding>) -> Vec<RoundView> {
    let view = |entries: &[Round]| {
        let is_blocked = entries.iter().any(|entry| !entry.blocking.is_empty());
        RoundView {
            number: entries[0].round,
            findings: entries
                .iter()
                .flat_map(|entry| entry.findings.clone())
                .collect(),
            badge: if is_blocked {
                ("sent back", "fail")
            } else {
                ("passed review", "pass")
            },
        }
    };
    let mut views: Vec<RoundView> = history
        .chunk_by(|a, b| a.round == b.round)
        .map(view)
        .collect();
    if let Some(last) = views.last_mut().filter(|_| !objections.is_empty()) {
        last.findings.extend(objections);
        last.badge = ("held by security", "fail");
    }
    views
}

impl ReportLink {
    fn of(task: &Task, file: &Path) -> Self {
        let name = report_name(task, file);
        let title = match name.trim_end_matches(".html").split_once("/report-") {
            Some(("qa", attempt)) => format!("QA, attempt {attempt}"),
            Some(("checks", attempt)) => format!("Code's checks, attempt {attempt}"),
            Some((_, attempt)) => format!("Reproduction, attempt {attempt}"),
            None => "Summary, in Markdown".to_owned(),
        };
        Self { title, name }
    }
}

pub fn report_name(task: &Task, file: &Path) -> String {
    file.strip_prefix(&task.folder)
        .unwrap_or(file)
        .to_string_lossy()
        .into_owned()
}
