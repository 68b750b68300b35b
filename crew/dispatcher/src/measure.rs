//! `crew measure`: what each role read and cost, and how little of it was passed up.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use crew_agents::{Role, Usage};
use crew_evidence::Result;
use crew_store::queue::{Event, Filter};
use serde::{Deserialize, Serialize};

use crate::crew::Crew;
use crate::json::{from_store, to_store};
use crate::pipeline::Progress;

const KIND: &str = "turn";
const LATEST_TASKS: i64 = 50;
/// Characters that one task should pass up, in all.
const PASSED_UP_TARGET: u64 = 15_000;

/// One turn's.
#[derive(Serialize, Deserialize)]
pub struct Spending {
    pub role: Role,
    #[serde(flatten)]
    pub usage: Usage,
}

/// A sum over turns. It is null if any of them is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tally {
    pub calls: usize,
    /// Read by the roles: what was delegated.
    pub characters: u64,
    pub images: Option<u64>,
    pub tokens: Option<u64>,
    /// In US dollars.
    pub cost: Option<f64>,
    /// The characters of their return blocks, which never hold an image.
    pub passed_up: u64,
    pub seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct TaskMeasures {
    pub id: i64,
    pub rounds: usize,
    pub stalls: u32,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Clone, Debug, Serialize)]
pub struct Measures {
    pub roles: BTreeMap<Role, Tally>,
    pub tasks: Vec<TaskMeasures>,
    pub total: Tally,
    pub passed_up_target: u64,
}

impl Tally {
    fn of<'a>(turns: impl IntoIterator<Item = &'a Spending>) -> Self {
        let all: Vec<Usage> = turns.into_iter().map(|turn| turn.usage).collect();
        Self {
            calls: all.len(),
            characters: all.iter().map(|usage| usage.characters).sum(),
            images: all.iter().map(|usage| usage.images).sum(),
            tokens: all.iter().map(|usage| usage.tokens).sum(),
            cost: all
                .iter()
                .try_fold(0.0, |sum, usage| Some(sum + usage.dollars?)),
            passed_up: all.iter().map(|usage| usage.passed_up).sum(),
            seconds: all.iter().map(|usage| usage.milliseconds).sum::<u64>() as f64 / 1000.0,
        }
    }

    pub fn cost_in_words(&self) -> String {
        self.cost
            .map_or("unknown".to_owned(), |cost| format!("${cost:.2}"))
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known =
            |count: Option<u64>| count.map_or("unknown".to_owned(), |count| count.to_string());
        write!(
            f,
            "{:>5} {:>11} {:>8} {:>10} {:>8} {:>10}",
            self.calls,
            self.characters,
            known(self.images),
            known(self.tokens),
            self.cost_in_words(),
            self.passed_up
        )
    }
}

impl Display for Measures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "             calls  characters   images     tokens     cost  passed up  rounds  stalls"
        )?;
        for (role, tally) in &self.roles {
            writeln!(f, "{role:<12} {tally}")?;
        }
        for TaskMeasures {
            id,
            rounds,
            stalls,
            tally,
        } in &self.tasks
        {
            writeln!(
                f,
                "task {id:<7} {tally} {rounds:>7} {stalls:>7}{}",
                if tally.passed_up > PASSED_UP_TARGET {
                    "  over the target"
                } else {
                    ""
                }
            )?;
        }
        let Tally {
            characters,
            passed_up,
            ..
        } = self.total;
        writeln!(
            f,
            "\nThe roles read {characters} characters and passed up {passed_up}, with no image. The target is that a task passes up at most {PASSED_UP_TARGET}."
        )
    }
}

impl Crew {
    pub(crate) fn record_spending(&self, task: i64, spending: &Spending) -> Result<()> {
        self.queue(|queue| {
            queue.add_event(
                task,
                &Event {
                    kind: KIND.to_owned(),
                    body: to_store(spending),
                },
            )
        })
    }

    /// Of one task, or else of the latest fifty.
    pub fn measure(&self, task: Option<i64>) -> Result<Measures> {
        let rows = match task {
            Some(id) => vec![self.task_row(id)?],
            None => self.queue(|queue| {
                queue.tasks(&Filter {
                    limit: LATEST_TASKS,
                    ..Filter::default()
                })
            })?,
        };
        let mut tasks = Vec::new();
        let mut turns = Vec::new();
        for row in rows {
            let progress: Progress = from_store(&row.progress)?;
            let own: Vec<Spending> = self
                .events(row.id, KIND)?
                .into_iter()
                .map(|(_, turn)| turn)
                .collect();
            tasks.push(TaskMeasures {
                id: row.id,
                rounds: progress.history().len(),
                stalls: progress.stalls,
                tally: Tally::of(&own),
            });
            turns.extend(own);
        }
        let roles = turns
            .iter()
            .map(|turn| {
                (
                    turn.role,
                    Tally::of(turns.iter().filter(|other| other.role == turn.role)),
                )
            })
            .collect();
        Ok(Measures {
            roles,
            tasks,
            total: Tally::of(&turns),
            passed_up_target: PASSED_UP_TARGET,
        })
    }
}
