//! Runs a plan in one new attempt. Workers take its runs, and their results are put in the plan's order.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use crew_evidence::record::{self, Attachment, FileKind, Run, SuiteAttempt, Transfer};
use crew_evidence::{Code, Context, Failure, Reply, Result};
use crew_session::interrupted;

use crate::collector::Collector;
use crate::plan::Plan;
use crate::progress::Progress;
use crate::request::Request;
use crate::result::{Listing, QaReply};
use crate::run_result::{Ending, RecordedRun};
use crate::selection::{self, PlannedRun, Shard};
use crate::shard_file::ShardFile;
use crate::verdict::{self, RunResults};
use crate::worker::{self, Event, Suite};
use crate::{command_line, config, explore, jobs, seal};

/// With fewer runs than this, running them at once would save little.
const RUNS_WORTH_A_HINT: usize = 4;

/// Serves, drives, judges and reports. It stops early, and still reports, once the context is cancelled.
pub fn execute(
    request: Request,
    context: &Context,
    progress: &mut dyn FnMut(Progress),
) -> Reply<QaReply> {
    judge(request, context, progress).unwrap_or_else(Reply::from)
}

fn judge(
    request: Request,
    context: &Context,
    progress: &mut dyn FnMut(Progress),
) -> Result<Reply<QaReply>> {
    let request = config::with_its_subject(request, context)?;
    let typed_flag = request.exploring.flag_that_needs_explore();
    let (whole, moved) = config::apply(request.clone(), context)?;
    let invocation = command_line::of(&request, context, &whole, &moved);
    let context = moved;
    let mut plan = Plan::new(whole, &context)?;
    plan.criteria.invocation = Some(invocation);
    let request = &plan.request;
    if request.exploring.explore {
        let reply = explore::execute(&plan, &context, progress)?;
        return Ok(reply.map(Box::new).map(QaReply::Judged));
    }
    // A settings file may keep these for the runs that do explore.
    if let Some(flag) = typed_flag {
        let hint = format!("Add --explore, or leave out {flag}.");
        return Err(Code::BadInput.because(format!("{flag} is for --explore"), hint));
    }
    let all_runs = selection::select(&plan, &earlier_runs(request, &context)?)?;
    let mut runs = all_runs.clone();
    if let Some(shard) = request.shard {
        runs.retain(|planned| Shard::of_place(planned.place, shard.count) == shard);
    }
    if request.list || runs.is_empty() {
        return Ok(Ok(QaReply::Listing(Listing::of(&runs))).into());
    }

    let workers = worker_count(&plan, runs.len(), progress);
    let attempt = SuiteAttempt::begin(&context)?;
    let suite = Suite {
        plan: &plan,
        attempt: &attempt,
        runs: &runs,
        runs_taken: AtomicUsize::new(0),
    };
    let (mut results, mut attachments) = run_suite(&suite, workers, progress)?;
    results.is_a_selection = all_runs.len() < plan.journeys.len() * plan.viewports.len();
    if let Some(shard) = request.shard {
        attachments.push(ShardFile::attachment(
            shard, &plan, &all_runs, &results, &context,
        ));
        results.is_a_selection = true;
    }
    let decision = verdict::decide(&results, &plan.criteria);
    if let Some(examination) = &decision.examination {
        plan.criteria.accepted.update(examination)?;
    }
    let reply = seal::record_and_report(decision, &plan.criteria, attachments, &attempt)?;
    Ok(reply.map(Box::new).map(QaReply::Judged))
}

/// What `--last-failed` goes by.
fn earlier_runs(request: &Request, context: &Context) -> Result<Vec<Run>> {
    if !request.last_failed {
        return Ok(Vec::new());
    }
    let judgements = record::verdicts(context.location())?
        .into_iter()
        .filter_map(|line| line.judgement);
    Ok(judgements.flat_map(|judgement| judgement.runs).collect())
}

fn worker_count(plan: &Plan, runs: usize, progress: &mut dyn FnMut(Progress)) -> usize {
    let cores = jobs::cores();
    let jobs = match (plan.request.jobs, jobs::what_runs_share(plan)) {
        (Some(jobs), _) => usize::from(jobs),
        (None, None) => cores,
        (None, Some(shared)) => {
            if cores > 1 && runs >= RUNS_WORTH_A_HINT {
                progress(Progress::Hint(format!(
                    "the runs go one at a time, as they may share {shared}. If that does no harm, add --jobs {cores}."
                )));
            }
            1
        }
    };
    jobs.min(runs)
}

/// Also returns the logs of the workers' apps.
fn run_suite(
    suite: &Suite,
    workers: usize,
    progress: &mut dyn FnMut(Progress),
) -> Result<(RunResults, Vec<Attachment>)> {
    let mut coordinator = Coordinator {
        suite,
        is_parallel: workers > 1,
        progress,
        collector: Collector::new(suite.attempt),
        waiting: BTreeMap::new(),
        done: HashSet::new(),
        unfinished: suite.runs,
        app_logs: BTreeMap::new(),
        obstacles: BTreeMap::new(),
    };
    let (sender, events) = mpsc::channel();
    thread::scope(|scope| {
        for number in 1..=workers {
            let sender = sender.clone();
            scope.spawn(move || worker::work(number, suite, sender));
        }
        drop(sender);
        let outcome = events
            .into_iter()
            .try_for_each(|event| coordinator.receive(event));
        // If the record cannot be written, no more runs are begun.
        suite.runs_taken.store(suite.runs.len(), Ordering::Relaxed);
        outcome
    })?;
    coordinator.finish()
}

struct Coordinator<'a> {
    suite: &'a Suite<'a>,
    is_parallel: bool,
    progress: &'a mut dyn FnMut(Progress),
    collector: Collector<'a>,
    /// By place: the runs that have ended before an earlier one.
    waiting: BTreeMap<usize, Vec<RecordedRun>>,
    /// The places for which no more runs will come.
    done: HashSet<usize>,
    /// The planned runs that the collector has not finished.
    unfinished: &'a [PlannedRun],
    /// By worker.
    app_logs: BTreeMap<usize, String>,
    obstacles: BTreeMap<usize, Failure>,
}

impl Coordinator<'_> {
    fn receive(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Progress(_) if self.is_parallel => {}
            Event::Progress(mut progress) => {
                if let Progress::Step { number, .. } = &mut progress {
                    *number += self.collector.step_count();
                }
                (self.progress)(progress);
            }
            Event::Run(recorded) => {
                let result = &recorded.result;
                if self.is_parallel && !result.run.baseline {
                    let has_passed = verdict::have_passed(&[result], &self.suite.plan.criteria);
                    let run = result.run.clone();
                    (self.progress)(Progress::Ended { run, has_passed });
                }
                self.waiting
                    .entry(result.place)
                    .or_default()
                    .push(*recorded);
            }
            Event::Done(place) => {
                self.done.insert(place);
            }
            Event::Stopped {
                worker,
                app_log,
                obstacle,
            } => {
                self.app_logs.extend(app_log.map(|log| (worker, log)));
                self.obstacles
                    .extend(obstacle.map(|failure| (worker, failure)));
            }
        }
        self.collect()
    }

    /// Adds every run whose turn has come.
    fn collect(&mut self) -> Result<()> {
        while let [planned, later @ ..] = self.unfinished {
            for recorded in self.waiting.remove(&planned.place).unwrap_or_default() {
                let record = recorded.record()?;
                self.collector
                    .add(recorded.result, &record, Transfer::Move)?;
            }
            if !self.done.contains(&planned.place) {
                break;
            }
            self.collector.finish_place(planned.place, &planned.run);
            self.unfinished = later;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(RunResults, Vec<Attachment>)> {
        self.done
            .extend(self.unfinished.iter().map(|planned| planned.place));
        self.collect()?;
        let context = self.suite.attempt.context();
        let mut results = RunResults {
            runs: self.collector.into_runs(),
            ..RunResults::default()
        };
        if results
            .runs
            .iter()
            .any(|result| result.ending == Ending::NeverBegan)
        {
            let interruption = context.cancel().is_set().then(interrupted);
            results.obstacle = interruption.or(self.obstacles.into_values().next());
        } else {
            for (worker, failure) in self.obstacles {
                (self.progress)(Progress::Hint(format!(
                    "the other workers did the runs of worker {worker}, because {failure}"
                )));
            }
        }
        let log = |(worker, text): (usize, String)| Attachment {
            name: if worker == 1 {
                "app.log".to_owned()
            } else {
                format!("app-{worker}.log")
            },
            kind: FileKind::Log,
            text: context.secrets().mask(&text).into_owned(),
        };
        Ok((results, self.app_logs.into_iter().map(log).collect()))
    }
}
