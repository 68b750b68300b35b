//! The record, arranged for the HTML templates.

mod attempt_view;
mod baseline;
mod findings;
mod journeys;
mod room;
mod run_list;
mod screen_map;
mod step_view;

use std::io::{self, Write};

use askama::Template;
use base64::prelude::*;
use crew_evidence::Context;
use crew_evidence::record::{self, AttemptRecord, Verdict, VerdictLine};
use sha2::{Digest, Sha256};

use self::attempt_view::AttemptView;
use self::room::Room;
use crate::Report;
use crate::attempt::Attempt;

/// Of the earlier attempts, so many are inside the file, and so many are listed.
const MOST_HELD: usize = 5;
const MOST_LISTED: usize = 20;
const SCRIPT: &str = include_str!("../page/report.js");

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    own: AttemptView<'a>,
    earlier: Vec<EarlierAttempt<'a>>,
}

struct EarlierAttempt<'a> {
    line: &'a VerdictLine,
    view: Option<AttemptView<'a>>,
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
    let mut held: Vec<Option<Attempt>> = Vec::new();
    if report.holds_earlier {
        for line in lines.iter().take(MOST_HELD) {
            let context = context.clone().with_attempt(Some(line.attempt.clone()));
            held.push(Attempt::read(&context).ok());
        }
    }
    let baseline = report
        .baseline
        .as_ref()
        .and_then(|baseline| AttemptRecord::read(baseline.location()).ok());
    let mut room = Room::default();
    let own = AttemptView::of(attempt, "", baseline.as_ref(), &mut room);
    let mut earlier = Vec::new();
    for (nth, line) in lines.into_iter().enumerate() {
        let held = held
            .get(nth)
            .and_then(Option::as_ref)
            .filter(|_| !room.steps.is_used_up());
        let prefix = format!("verdict-{}-", line.seq);
        let view = held.map(|held| AttemptView::of(held, &prefix, baseline.as_ref(), &mut room));
        earlier.push(EarlierAttempt { line, view });
    }
    ReportPage { own, earlier }.write_into(to)?;
    room.images.write(to)
}

/// The CSS class that colours it.
fn verdict_class(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::NotPossible => "wait",
    }
}

impl ReportPage<'_> {
    fn script_hash() -> String {
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    }
}
