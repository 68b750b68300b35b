use super::backend::{Column, Row, Value};
use super::{Queue, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Queued,
    /// Launched, whether or not a worker holds it at this moment.
    Running,
    Parked,
    Done,
    Cancelled,
}

impl State {
    pub const ALL: [Self; 5] = [
        Self::Parked,
        Self::Running,
        Self::Queued,
        Self::Done,
        Self::Cancelled,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Parked => "parked",
            Self::Done => "done",
            Self::Cancelled => "cancelled",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|state| state.name().eq_ignore_ascii_case(name))
    }

    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

impl Column for State {
    fn from_value(value: Value) -> Option<Self> {
        Self::named(&String::from_value(value)?)
    }
}

/// Whether a worker has a running task. It means nothing in any other state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    /// A worker holds its lease, or has only just ended a phase.
    Held,
    /// The lease ran out.
    Abandoned,
    /// Its phase failed, and is tried again after a pause.
    Pausing,
    Unclaimed,
}

impl Column for Attendance {
    fn from_value(value: Value) -> Option<Self> {
        match String::from_value(value)?.as_str() {
            "held" => Some(Self::Held),
            "abandoned" => Some(Self::Abandoned),
            "pausing" => Some(Self::Pausing),
            "unclaimed" => Some(Self::Unclaimed),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub project: String,
    pub brief: String,
    pub progress: String,
    /// It stays queued until this task is done.
    pub follows: Option<i64>,
    /// No second task is ever filed under this name.
    pub filed_as: Option<String>,
    /// It waits for a person from the start.
    pub is_parked: bool,
    /// Its first phase is one that a project has only one of at a time.
    pub is_alone: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskRow {
    pub id: i64,
    pub project: String,
    pub brief: String,
    pub follows: Option<i64>,
    pub state: State,
    pub progress: String,
    /// The project's, as they were at launch.
    pub settings: Option<String>,
    pub pinned_to: Option<String>,
    /// How often its phase has been claimed.
    pub tries: i64,
    /// Its phase is one that a project has only one of at a time.
    pub is_alone: bool,
    pub created: i64,
    pub updated: i64,
    pub attendance: Attendance,
}

pub(super) const COLUMNS: &str = "id, project, brief, follows, state, progress, settings, pinned_to, tries, is_alone, created, updated,
    CASE WHEN token IS NOT NULL AND due > {now} THEN 'held'
         WHEN token IS NOT NULL THEN 'abandoned'
         WHEN due > {now} THEN 'pausing'
         WHEN updated > {now} - 2000 THEN 'held'
         ELSE 'unclaimed' END";

impl TaskRow {
    pub(super) fn of(mut row: Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            project: row.take()?,
            brief: row.take()?,
            follows: row.take()?,
            state: row.take()?,
            progress: row.take()?,
            settings: row.take()?,
            pinned_to: row.take()?,
            tries: row.take()?,
            is_alone: row.take()?,
            created: row.take()?,
            updated: row.take()?,
            attendance: row.take()?,
        })
    }
}

/// One page of tasks.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub project: Option<String>,
    pub state: Option<State>,
    /// Only those with a lower id.
    pub before: Option<i64>,
    pub limit: i64,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Order {
    #[default]
    LastFiledFirst,
    LastChangedFirst,
}

/// Something that was said of a task, or spent on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub kind: String,
    pub body: String,
}

impl Queue {
    /// The new task's id. None if its project does not exist, or its name has been used.
    pub fn add_task(&mut self, task: &NewTask) -> Result<Option<i64>> {
        let sql = "INSERT INTO tasks (project, brief, progress, follows, filed_as, state, tries, is_alone, due, created, updated)
                   VALUES ($1, $2, $3, $4, $5, $6, 0, $7, 0, {now}, {now}) ON CONFLICT (filed_as) DO NOTHING RETURNING id";
        let values = [
            (&task.project).into(),
            (&task.brief).into(),
            (&task.progress).into(),
            task.follows.into(),
            task.filed_as.as_ref().into(),
            if task.is_parked {
                State::Parked
            } else {
                State::Queued
            }
            .name()
            .into(),
            task.is_alone.into(),
        ];
        // An insert that is turned away would still use up an id, and wake every worker.
        if task
            .filed_as
            .as_deref()
            .map(|name| self.task_filed_as(name))
            .transpose()?
            .flatten()
            .is_some()
        {
            return Ok(None);
        }
        self.in_notifying_transaction(|queue| match queue.lock_project(&task.project)? {
            Some(_) => queue
                .backend
                .query(sql, &values)?
                .pop()
                .map(|mut row| row.take())
                .transpose(),
            None => Ok(None),
        })
    }

    pub fn task(&mut self, id: i64) -> Result<Option<TaskRow>> {
        Ok(self.tasks_where("id = $1", &[id.into()])?.pop())
    }

    pub fn task_filed_as(&mut self, name: &str) -> Result<Option<TaskRow>> {
        Ok(self.tasks_where("filed_as = $1", &[name.into()])?.pop())
    }

    /// The queued tasks that a person filed to wait for this one.
    pub fn followers(&mut self, id: i64) -> Result<Vec<TaskRow>> {
        self.tasks_where(
            "state = 'queued' AND follows = $1 AND filed_as IS NULL ORDER BY id",
            &[id.into()],
        )
    }

    /// They no longer wait for it.
    pub fn release_followers(&mut self, id: i64) -> Result<()> {
        let sql = "UPDATE tasks SET follows = NULL WHERE state = 'queued' AND follows = $1";
        self.in_notifying_transaction(|queue| queue.backend.query(sql, &[id.into()]).map(drop))
    }

    pub fn tasks(&mut self, filter: &Filter) -> Result<Vec<TaskRow>> {
        let mut values = vec![
            filter.before.unwrap_or(i64::MAX).into(),
            filter.limit.into(),
        ];
        // A range of ids would make the planner pass over the index that has the order of changes.
        let (id, order) = match filter.order {
            Order::LastFiledFirst => ("id", "id DESC"),
            Order::LastChangedFirst => ("id + 0", "updated DESC, id DESC"),
        };
        let mut condition = format!("{id} < $1");
        for (column, wanted) in [
            ("project", filter.project.as_deref()),
            ("state", filter.state.map(State::name)),
        ] {
            if let Some(wanted) = wanted {
                values.push(wanted.into());
                condition += &format!(" AND {column} = ${}", values.len());
            }
        }
        self.tasks_where(&format!("{condition} ORDER BY {order} LIMIT $2"), &values)
    }

    fn tasks_where(&mut self, condition: &str, values: &[Value]) -> Result<Vec<TaskRow>> {
        self.backend
            .query(
                &format!("SELECT {COLUMNS} FROM tasks WHERE {condition}"),
                values,
            )?
            .into_iter()
            .map(TaskRow::of)
            .collect()
    }

    /// A person's change to a task's state, progress and `is_alone`.
    /// It voids any lease, and the phase gets fresh tries.
    /// The answer is None if there is no such task.
    pub fn amend_task<E>(
        &mut self,
        id: i64,
        amend: impl FnOnce(&mut TaskRow) -> std::result::Result<Event, E>,
    ) -> Result<Option<std::result::Result<(), E>>> {
        self.in_notifying_transaction(|queue| {
            let Some(mut task) = queue.tasks_where("id = $1 {lock}", &[id.into()])?.pop() else { return Ok(None) };
            match amend(&mut task) {
                Ok(event) => queue.insert_event(id, &event)?,
                Err(refusal) => return Ok(Some(Err(refusal))),
            }
            if task.state == State::Cancelled {
                // No person chose that these wait, so none would know to cancel them.
                let sql = "UPDATE tasks SET follows = NULL WHERE state = 'queued' AND follows = $1 AND filed_as IS NOT NULL";
                queue.backend.query(sql, &[id.into()])?;
            }
            let sql = "UPDATE tasks SET state = $2, progress = $3, is_alone = $4, tries = 0, token = NULL, due = 0, updated = {now} WHERE id = $1";
            let values = [id.into(), task.state.name().into(), (&task.progress).into(), task.is_alone.into()];
            queue.backend.query(sql, &values).map(|_| Some(Ok(())))
        })
    }

    pub fn add_event(&mut self, task: i64, event: &Event) -> Result<()> {
        self.in_notifying_transaction(|queue| queue.insert_event(task, event))
    }

    pub(super) fn insert_event(&mut self, task: i64, event: &Event) -> Result<()> {
        let sql = "INSERT INTO events (task, time, kind, body) VALUES ($1, {now}, $2, $3)";
        self.backend
            .query(
                sql,
                &[task.into(), (&event.kind).into(), (&event.body).into()],
            )
            .map(drop)
    }

    /// The time and body of a task's events of one kind, oldest first.
    pub fn events(&mut self, task: i64, kind: &str) -> Result<Vec<(i64, String)>> {
        let rows = self.backend.query(
            "SELECT time, body FROM events WHERE task = $1 AND kind = $2 ORDER BY id",
            &[task.into(), kind.into()],
        )?;
        rows.into_iter()
            .map(|mut row| Ok((row.take()?, row.take()?)))
            .collect()
    }
}
