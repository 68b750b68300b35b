//! Leases. A worker holds a task for one phase, and all that it writes is conditional on its token.

use std::time::Duration;

use super::backend::Value;
use super::tasks::{COLUMNS, Event, State, TaskRow};
use super::{Queue, Result};

/// In both, `t` is the task and `$1` the worker's release.
const MAY_GO_ON: &str = "t.state = 'running' AND t.pinned_to = $1";
const MAY_LAUNCH: &str = "t.state = 'queued' AND $1 <> ''
    AND (t.follows IS NULL OR EXISTS (SELECT 1 FROM tasks f WHERE f.id = t.follows AND f.state = 'done'))";
const IS_NOT_BLOCKED: &str = "(t.is_alone = 0 OR NOT EXISTS (SELECT 1 FROM tasks o WHERE o.project = t.project
    AND o.state = 'running' AND o.id <> t.id AND o.is_alone = 1 AND o.token IS NOT NULL AND o.due > {now}))";
/// `p` is the project.
const HAS_ROOM: &str = "p.quiesced = 0 AND p.simultaneity > (SELECT count(*) FROM tasks r WHERE r.project = p.id AND r.state = 'running')";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    task: i64,
    token: String,
}

/// How a claimed phase ended.
#[derive(Clone, Debug)]
pub struct Completion {
    pub state: State,
    pub progress: String,
    /// What its next phase has had already.
    pub tries: i64,
    /// Its next phase is one that a project has only one of at a time.
    pub is_alone: bool,
    /// Before the next claim.
    pub pause: Duration,
    pub events: Vec<Event>,
}

/// What there is for a worker to wait for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Workload {
    /// Nothing runs, and nothing can launch.
    pub is_idle: bool,
    /// Until a task can be claimed, if nobody changes anything.
    pub wait: Option<Duration>,
}

fn milliseconds(time: Duration) -> Value {
    (time.as_millis() as i64).into()
}

fn may_go_on() -> String {
    format!("{MAY_GO_ON} AND {IS_NOT_BLOCKED}")
}

fn may_launch() -> String {
    format!("{MAY_LAUNCH} AND {IS_NOT_BLOCKED}")
}

fn launching_projects() -> String {
    format!(
        "SELECT p.id FROM projects p WHERE {HAS_ROOM} AND EXISTS (SELECT 1 FROM tasks t WHERE t.project = p.id AND {})",
        may_launch()
    )
}

impl Lease {
    pub fn task(&self) -> i64 {
        self.task
    }
}

impl Queue {
    /// Leases the next phase of a task that `release` launched, or else, if it `launches`,
    /// the first of a queued one.
    pub fn claim(
        &mut self,
        release: &str,
        launches: bool,
        length: Duration,
    ) -> Result<Option<(Lease, TaskRow)>> {
        let due = format!("{} AND t.due <= {{now}}", may_go_on());
        // Most claims need no lock on their project.
        if let Some(claim) = self.lease_first(
            &format!("{due} AND t.is_alone = 0"),
            "",
            release,
            None,
            length,
        )? {
            return Ok(Some(claim));
        }
        let with_one_due = format!("SELECT DISTINCT t.project FROM tasks t WHERE {due}");
        let has_room = format!(
            "{} AND EXISTS (SELECT 1 FROM projects p WHERE p.id = $4 AND {HAS_ROOM})",
            may_launch()
        );
        let capture = ", state = 'running', pinned_to = $1, settings = (SELECT settings FROM projects p WHERE p.id = $4)";
        let mut ways = vec![(with_one_due, due, "")];
        if launches {
            ways.push((launching_projects(), has_room, capture));
        }
        for (projects, condition, also) in &ways {
            for mut row in self.backend.query(projects, &[release.into()])? {
                let project: String = row.take()?;
                let claim = self.in_transaction(|queue| {
                    queue.lock_project(&project)?;
                    queue.lease_first(
                        &format!("t.project = $4 AND {condition}"),
                        also,
                        release,
                        Some(&project),
                        length,
                    )
                })?;
                if claim.is_some() {
                    return Ok(claim);
                }
            }
        }
        Ok(None)
    }

    fn lease_first(
        &mut self,
        condition: &str,
        also: &str,
        release: &str,
        project: Option<&str>,
        length: Duration,
    ) -> Result<Option<(Lease, TaskRow)>> {
        // A newer program may have migrated the queue since it was opened.
        let is_known = format!(
            "(SELECT oldest FROM queue_version) <= {}",
            self.migrations.len()
        );
        let sql = format!(
            "UPDATE tasks SET token = $2, due = {{now}} + $3, tries = tries + 1, updated = {{now}} {also}
             WHERE id = (SELECT t.id FROM tasks t WHERE {condition} ORDER BY t.id LIMIT 1 {{lock_or_skip}})
             AND {is_known} RETURNING {COLUMNS}"
        );
        let token = crate::random_token()?;
        let values: Vec<Value> = [release.into(), (&token).into(), milliseconds(length)]
            .into_iter()
            .chain(project.map(Value::from))
            .collect();
        let task = self
            .backend
            .query(&sql, &values)?
            .pop()
            .map(TaskRow::of)
            .transpose()?;
        Ok(task.map(|task| {
            (
                Lease {
                    task: task.id,
                    token,
                },
                task,
            )
        }))
    }

    /// Sets columns of a task, in which `$3` is the first of `values`. False if the lease is lost.
    fn update_held(&mut self, lease: &Lease, changes: &str, values: &[Value]) -> Result<bool> {
        let sql = format!("UPDATE tasks SET {changes} WHERE id = $1 AND token = $2 RETURNING id");
        Ok(!self
            .backend
            .query(
                &sql,
                &[&[lease.task.into(), (&lease.token).into()], values].concat(),
            )?
            .is_empty())
    }

    pub fn holds(&mut self, lease: &Lease) -> Result<bool> {
        let sql = "SELECT id FROM tasks WHERE id = $1 AND token = $2";
        Ok(!self
            .backend
            .query(sql, &[lease.task.into(), (&lease.token).into()])?
            .is_empty())
    }

    /// False if the lease is lost, as for those below.
    pub fn renew(&mut self, lease: &Lease, length: Duration) -> Result<bool> {
        self.update_held(lease, "due = {now} + $3", &[milliseconds(length)])
    }

    /// Records progress in the middle of a phase, and renews the lease.
    pub fn checkpoint(&mut self, lease: &Lease, progress: &str, length: Duration) -> Result<bool> {
        self.update_held(
            lease,
            "progress = $3, due = {now} + $4",
            &[progress.into(), milliseconds(length)],
        )
    }

    /// Gives a phase back unfinished. It does not count as a try.
    pub fn release(&mut self, lease: &Lease) -> Result<bool> {
        self.update_held(lease, "token = NULL, due = 0, tries = tries - 1", &[])
            .inspect(|_| self.backend.notify())
    }

    pub fn complete(&mut self, lease: &Lease, completion: &Completion) -> Result<bool> {
        let Completion {
            state,
            progress,
            tries,
            is_alone,
            pause,
            events,
        } = completion;
        let changes = "state = $3, progress = $4, tries = $5, is_alone = $6, due = {now} + $7, token = NULL, updated = {now}";
        let values = [
            state.name().into(),
            progress.into(),
            (*tries).into(),
            (*is_alone).into(),
            milliseconds(*pause),
        ];
        if events.is_empty() {
            return self
                .update_held(lease, changes, &values)
                .inspect(|_| self.backend.notify());
        }
        self.in_notifying_transaction(|queue| {
            let is_held = queue.update_held(lease, changes, &values)?;
            if is_held {
                for event in events {
                    queue.insert_event(lease.task, event)?;
                }
            }
            Ok(is_held)
        })
    }

    /// The releases that tasks are running on.
    pub fn releases_in_use(&mut self) -> Result<Vec<String>> {
        let rows = self.backend.query(
            "SELECT DISTINCT pinned_to FROM tasks WHERE state = 'running'",
            &[],
        )?;
        rows.into_iter().map(|mut row| row.take()).collect()
    }

    /// For a worker that calls [`Queue::claim`] with the same arguments.
    pub fn workload(&mut self, release: &str, launches: bool) -> Result<Workload> {
        self.version()?;
        let sql = format!(
            "SELECT (SELECT count(*) FROM tasks t WHERE {MAY_GO_ON}),
                    (SELECT count(*) FROM ({}) AS launching), (SELECT min(t.due) - {{now}} FROM tasks t WHERE {})",
            launching_projects(),
            may_go_on()
        );
        let mut row = self
            .backend
            .query(&sql, &[release.into()])?
            .pop()
            .ok_or(crate::Error::Malformed)?;
        let runs = row.take::<bool>()?;
        let can_launch = row.take::<bool>()? && launches;
        let wait = row.take::<Option<i64>>()?;
        let wait = if can_launch { Some(0) } else { wait };
        Ok(Workload {
            is_idle: !runs && !can_launch,
            wait: wait.map(|wait| Duration::from_millis(wait.max(0) as u64)),
        })
    }
}
