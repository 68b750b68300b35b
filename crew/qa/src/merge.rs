//! `crew merge`: joins the shards of a suite into one attempt, with one verdict and report.

use std::collections::BTreeMap;

use crew_evidence::argument::ReadPath;
use crew_evidence::record::{self, Attachment, AttemptRecord, FileKind, SuiteAttempt, Transfer};
use crew_evidence::{Code, Context, Reply, Result};

use crate::collector::Collector;
use crate::command_line;
use crate::result::QaResult;
use crate::run_result::Ending;
use crate::seal;
use crate::selection::Shard;
use crate::shard_file::ShardFile;
use crate::verdict::{self, Criteria, RunResults};

struct ReadShard {
    dir: String,
    record: AttemptRecord,
    file: ShardFile,
}

/// The shards that belong together, by their numbers.
#[derive(Default)]
struct Shards {
    sound: BTreeMap<usize, ReadShard>,
    /// Each makes the verdict NOT_POSSIBLE.
    faults: Vec<String>,
    /// The directories with no attempt. A shard with no runs leaves none.
    empty: Vec<String>,
}

/// Each of `dirs` is a phase directory, whose newest attempt is taken. They are only read.
pub fn merge(dirs: &[ReadPath], context: &Context) -> Reply<QaResult> {
    let mut shards = Shards::default();
    for dir in dirs {
        shards.add(dir, context);
    }
    shards.note_the_missing();
    join(shards, context).unwrap_or_else(Reply::from)
}

impl Shards {
    fn add(&mut self, dir: &ReadPath, context: &Context) {
        let context = context.in_dir(dir.as_given());
        let read = record::verify_attempt(context.location())
            .and_then(|_| AttemptRecord::read(context.location()));
        let outcome = match read {
            Ok(record) => self.add_record(dir.to_string(), record),
            Err(failure) if failure.code == Code::Missing => {
                return self.empty.push(dir.to_string());
            }
            Err(failure) => Err(format!("its record does not verify: {failure}")),
        };
        if let Err(why) = outcome {
            self.faults.push(format!("{dir} cannot be merged: {why}"));
        }
    }

    fn add_record(&mut self, dir: String, record: AttemptRecord) -> Result<(), String> {
        let file = ShardFile::read(&record)?;
        if let Some(first) = self.sound.values().next()
            && let Some(difference) = file.suite.difference_from(&first.file.suite)
        {
            return Err(format!("unlike {}, {difference}", first.dir));
        }
        if let Some(twin) = self.sound.get(&file.shard.number) {
            return Err(format!(
                "it is shard {}, and so is {}",
                file.shard, twin.dir
            ));
        }
        self.sound
            .insert(file.shard.number, ReadShard { dir, record, file });
        Ok(())
    }

    fn note_the_missing(&mut self) {
        let mut missing = Vec::new();
        match self.sound.values().next() {
            Some(ReadShard { file, .. }) => {
                let count = file.shard.count;
                let needed =
                    (0..count.min(file.planned.len())).map(|place| Shard::of_place(place, count));
                let absent = needed.filter(|shard| !self.sound.contains_key(&shard.number));
                missing.extend(absent.map(|shard| format!("shard {shard} is missing")));
            }
            None => missing.push("there is no shard to merge".to_owned()),
        }
        if !missing.is_empty() {
            self.faults.extend(missing);
            self.faults.extend(
                self.empty
                    .iter()
                    .map(|dir| format!("{dir} holds no attempt")),
            );
        }
    }
}

fn join(shards: Shards, context: &Context) -> Result<Reply<QaResult>> {
    let attempt = SuiteAttempt::begin(context)?;
    let mut results = RunResults::default();
    let mut criteria = Criteria {
        subject_name: "the suite".to_owned(),
        ..Criteria::default()
    };
    let mut planned = Vec::new();
    let mut logs = Vec::new();
    let mut records = BTreeMap::new();
    let mut by_place: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    // They agree on what the last one here decides, so that is the first shard.
    for (number, ReadShard { record, file, .. }) in shards.sound.into_iter().rev() {
        logs.splice(..0, logs_of(&record, number)?);
        records.insert(number, record);
        criteria = file.criteria;
        planned = file.planned;
        results.is_a_selection = file.results.is_a_selection;
        results.obstacle = file.results.obstacle.or(results.obstacle);
        for result in file.results.runs {
            by_place
                .entry(result.place)
                .or_default()
                .push((number, result));
        }
    }

    criteria.invocation = criteria.invocation.map(command_line::without_shard);

    let mut collector = Collector::new(&attempt);
    for (place, run) in planned.iter().enumerate() {
        for (number, result) in by_place.remove(&place).unwrap_or_default() {
            if result.ending != Ending::NeverBegan {
                collector.add(result, &records[&number], Transfer::Copy)?;
            }
        }
        collector.finish_place(place, run);
    }
    results.runs = collector.into_runs();
    if !shards.faults.is_empty() {
        let hint = "Give the phase directory of every shard once, all from the same commit, journeys and flags.";
        results.bad_shards = Some(Code::NotPossible.because(shards.faults.join("\n"), hint));
    }
    seal::record_and_report(
        verdict::decide(&results, &criteria),
        &criteria,
        logs,
        &attempt,
    )
}

fn logs_of(record: &AttemptRecord, shard: usize) -> Result<Vec<Attachment>> {
    let judgement = record.judgement();
    let files = judgement.iter().flat_map(|judgement| &judgement.files);
    let mut logs = Vec::new();
    for (file, worker) in files.filter(|file| file.kind == FileKind::Log).zip(1..) {
        logs.push(Attachment {
            name: format!("shard-{shard}-app-{worker}.log"),
            kind: FileKind::Log,
            text: String::from_utf8_lossy(&record.content(file)?).into_owned(),
        });
    }
    Ok(logs)
}
