//! The record, arranged for the HTML templates.

use std::io::{self, Write};

use askama::Template;
use base64::prelude::*;
use crew_evidence::record::{
    self, AttemptRecord, Capture, FileKind, HashedFile, Mark, Run, Verdict, VerdictLine,
};
use crew_evidence::text::{cut_in_the_middle, escape_controls};
use crew_evidence::{Context, Finding, Surface};
use sha2::{Digest, Sha256};
use term_act::Still;

use crate::attempt::Attempt;
use crate::frames::{Frame, Frames};
use crate::{Report, strip};

/// Characters of a transcript or a log. The whole stays in the record.
const LONGEST_TEXT: usize = 40_000;
const MOST_HELD: usize = 5;
const MOST_LISTED: usize = 20;
const SCRIPT: &str = include_str!("../page/report.js");

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    own: Body<'a>,
    earlier: Vec<Earlier<'a>>,
}

struct Earlier<'a> {
    line: &'a VerdictLine,
    body: Option<Body<'a>>,
    has_a_report: bool,
}

#[derive(Template)]
#[template(path = "attempt.html")]
struct Body<'a> {
    attempt: &'a Attempt,
    /// Keeps the ids of its steps apart from another attempt's.
    prefix: String,
    /// The findings of each step, with its sheet of crops.
    findings: Vec<(&'a [Finding], Option<Shown>)>,
    journeys: Vec<Journey<'a>>,
    logs: Vec<Result<String, String>>,
}

struct Journey<'a> {
    /// Those that count. An attempt that was made step by step has none.
    runs: Vec<&'a Run>,
    rows: Vec<Vec<Cell<'a>>>,
}

/// A frame, or why it cannot be shown.
type Shown = Result<Frame, String>;

struct Cell<'a> {
    capture: &'a Capture,
    observation: &'a str,
    frames: Vec<Shown>,
    /// The same step on the baseline.
    before: Option<Box<Cell<'a>>>,
    stills: Vec<Still>,
    transcript: Option<Result<String, String>>,
}

pub fn write(
    report: &Report,
    attempt: &Attempt,
    context: &Context,
    to: &mut impl Write,
) -> io::Result<()> {
    let lines = record::verdicts(context.location()).unwrap_or_default();
    let is_earlier = |line: &&VerdictLine| {
        line.attempt != attempt.record.attempt
            && attempt.verdict().is_none_or(|own| line.seq < own.seq)
    };
    let lines: Vec<&VerdictLine> = lines
        .iter()
        .rev()
        .filter(is_earlier)
        .take(MOST_LISTED)
        .collect();
    let read = |line: &&VerdictLine| {
        Attempt::read(&context.clone().with_attempt(Some(line.attempt.clone()))).ok()
    };
    let held: Vec<Option<Attempt>> = lines
        .iter()
        .take(if report.holds_earlier { MOST_HELD } else { 0 })
        .map(read)
        .collect();
    let baseline = report
        .baseline
        .as_ref()
        .and_then(|baseline| AttemptRecord::read(baseline.location()).ok());
    let mut frames = Frames::default();
    let own = Body::of(attempt, String::new(), baseline.as_ref(), &mut frames);
    let earlier = lines.into_iter().enumerate().map(|(nth, line)| Earlier {
        line,
        body: held.get(nth).and_then(Option::as_ref).map(|held| {
            Body::of(
                held,
                format!("verdict-{}-", line.seq),
                baseline.as_ref(),
                &mut frames,
            )
        }),
        has_a_report: context
            .dir()
            .join(format!("report-{}.html", line.attempt))
            .exists(),
    });
    Page {
        own,
        earlier: earlier.collect(),
    }
    .write_into(to)?;
    frames.write(to)
}

impl Page<'_> {
    fn script_hash() -> String {
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    }
}

fn tone(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::NotPossible => "wait",
    }
}

fn mark_tone(mark: &Mark) -> &'static str {
    match mark {
        Mark::Pass => "pass",
        Mark::Fail => "fail",
        Mark::Na => "idle",
    }
}

fn question(point: &str) -> &'static str {
    Surface::ALL
        .iter()
        .flat_map(|surface| surface.points())
        .find(|(id, _)| *id == point)
        .map_or("", |(_, asks)| asks)
}

fn text_of(record: &AttemptRecord, file: &HashedFile) -> Result<String, String> {
    let (text, mark) = (
        record
            .content(file)
            .map_err(|_| format!("{} is missing or was altered, and is not shown", file.path))?,
        format!("[… the rest is in {} …]", file.path),
    );
    Ok(escape_controls(&cut_in_the_middle(
        &String::from_utf8_lossy(&text),
        LONGEST_TEXT,
        &mark,
    ))
    .into_owned())
}

fn is_a_sheet(file: &HashedFile) -> bool {
    file.kind == FileKind::Frame && file.path.contains("-inspect-")
}

impl<'a> Body<'a> {
    fn of(
        attempt: &'a Attempt,
        prefix: String,
        elsewhere: Option<&'a AttemptRecord>,
        frames: &mut Frames<'a>,
    ) -> Self {
        let (record, mut pictured) = (&attempt.record, Vec::new());
        let mut sheet = |step: u32| {
            let file = record
                .step(step)
                .ok()?
                .files
                .iter()
                .find(|file| is_a_sheet(file))
                .filter(|_| !pictured.contains(&step))?;
            pictured.push(step);
            Some(frames.add(record, file))
        };
        let groups = attempt
            .findings
            .chunk_by(|a, b| (a.step, a.severity) == (b.step, b.severity));
        let findings = groups
            .map(|group| {
                (
                    group,
                    group
                        .iter()
                        .find(|finding| finding.r#box.is_some())
                        .and_then(|finding| sheet(finding.step)),
                )
            })
            .collect();
        let counted: Vec<&Run> = attempt.runs().iter().filter(|run| !run.baseline).collect();
        let mut journeys: Vec<Vec<&Run>> = counted
            .chunk_by(|a, b| a.journey == b.journey && a.viewport != b.viewport)
            .map(<[_]>::to_vec)
            .collect();
        journeys.extend((journeys.is_empty() && !record.captures.is_empty()).then(Vec::new));
        let journey = |runs: Vec<&'a Run>| {
            let steps = attempt.steps_of(None).filter(|capture| {
                runs.is_empty()
                    || runs
                        .iter()
                        .any(|run| run.steps.binary_search(&capture.step).is_ok())
            });
            let mut cell = |capture| {
                let before = on_the_baseline(attempt, capture)
                    .map(|old| (record, old))
                    .or_else(|| captured_before(elsewhere?, capture));
                let before = before.map(|(record, old)| Box::new(Cell::of(record, old, frames)));
                // The `checks` judge's observations only repeat what is shown beside them.
                let observation = if attempt.judgement().is_none() {
                    attempt.observation(capture)
                } else {
                    ""
                };
                Cell {
                    observation,
                    before,
                    ..Cell::of(record, capture, frames)
                }
            };
            Journey {
                rows: strip::rows(steps)
                    .into_iter()
                    .map(|row| row.into_iter().map(&mut cell).collect())
                    .collect(),
                runs,
            }
        };
        let logs = attempt
            .judgement()
            .into_iter()
            .flat_map(|judgement| &judgement.files)
            .map(|file| text_of(record, file))
            .collect();
        Self {
            attempt,
            prefix,
            findings,
            journeys: journeys.into_iter().map(journey).collect(),
            logs,
        }
    }

    /// An error that the verdict let pass, such as a 401 before signing in, must not look like a defect.
    fn error_tone(&self) -> &'static str {
        if self
            .attempt
            .verdict()
            .is_some_and(|line| line.verdict == Verdict::Pass)
        {
            "wait"
        } else {
            "fail"
        }
    }

    fn began(&self) -> String {
        format!(
            "{} UTC",
            self.attempt
                .record
                .began
                .get(..16)
                .unwrap_or_default()
                .replace('T', " ")
        )
    }
}

/// A baseline's run follows the one that it repeats, step for step.
fn on_the_baseline<'a>(attempt: &'a Attempt, capture: &Capture) -> Option<&'a Capture> {
    let (pair, nth) = attempt
        .runs()
        .windows(2)
        .filter(|pair| pair[1].baseline)
        .find_map(|pair| Some((pair, pair[0].steps.binary_search(&capture.step).ok()?)))?;
    attempt
        .record
        .step(*pair[1].steps.get(nth)?)
        .ok()
        .filter(|old| {
            old.action == capture.action
                && (old.action != "open" || strip::page(old) == strip::page(capture))
        })
}

fn captured_before<'a>(
    baseline: &'a AttemptRecord,
    capture: &Capture,
) -> Option<(&'a AttemptRecord, &'a Capture)> {
    let is_the_same = |old: &&Capture| {
        (&old.action, strip::page(old), strip::viewport(old))
            == (
                &capture.action,
                strip::page(capture),
                strip::viewport(capture),
            )
    };
    Some((baseline, baseline.captures.iter().find(is_the_same)?))
}

impl<'a> Cell<'a> {
    fn of(record: &'a AttemptRecord, capture: &'a Capture, frames: &mut Frames<'a>) -> Self {
        let own = capture.files.iter().filter(|file| {
            file.kind == FileKind::Frame && (capture.action == "inspect" || !is_a_sheet(file))
        });
        let raw = capture.file(FileKind::Raw).filter(|file| {
            record
                .folder
                .join(&file.path)
                .metadata()
                .is_ok_and(|file| file.len() < 1 << 22)
        });
        Self {
            capture,
            observation: "",
            frames: own.map(|file| frames.add(record, file)).collect(),
            before: None,
            stills: raw
                .and_then(|file| {
                    term_act::stills(&record.content(file).ok()?, capture.action == "start")
                })
                .unwrap_or_default(),
            transcript: capture
                .file(FileKind::Transcript)
                .map(|file| text_of(record, file)),
        }
    }

    fn viewport(&self) -> &str {
        strip::viewport(self.capture)
    }

    /// Its command line, without what the report says elsewhere.
    fn line(&self) -> String {
        let line = strip::without_viewport(self.capture);
        if self.capture.action == "open" {
            line.replacen(&self.capture.subject, &strip::page(self.capture), 1)
        } else {
            line
        }
    }

    /// The baseline's frame, if it differs from this step's own.
    fn frame_before(&self) -> Option<&Frame> {
        let (own, old) = (
            self.frames.first()?.as_ref().ok()?,
            self.before.as_ref()?.frames.first()?.as_ref().ok()?,
        );
        (own.id != old.id).then_some(old)
    }

    /// How a program ended.
    fn ending(&self) -> Option<String> {
        let outcome = &self.capture.outcome;
        outcome["exit_code"]
            .as_i64()
            .map(|code| format!("exit {code}"))
            .or(outcome["ended"].as_str().map(str::to_owned))
    }

    fn changes(&self) -> Vec<&str> {
        let changes: Vec<&str> = self.capture.outcome["changes"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|change| change.as_str())
            .collect();
        if changes.is_empty() && self.capture.outcome["acted"] == true {
            vec!["nothing changed"]
        } else {
            changes
        }
    }

    /// Console errors and failed requests.
    fn errors(&self) -> Vec<String> {
        let entries = |key: &str| {
            self.capture.outcome[key]
                .as_array()
                .filter(|_| self.capture.action != key)
                .into_iter()
                .flatten()
        };
        let text = |value: &serde_json::Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let console = entries("console")
            .map(|entry| format!("{}: {}", text(&entry["level"]), text(&entry["text"])));
        let answer = |entry: &serde_json::Value| {
            text(if entry["status"].is_null() {
                &entry["error"]
            } else {
                &entry["status"]
            })
        };
        console
            .chain(entries("requests").map(|entry| {
                format!(
                    "{} {} → {}",
                    text(&entry["method"]),
                    text(&entry["url"]),
                    answer(entry)
                )
            }))
            .collect()
    }
}
