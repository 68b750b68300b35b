//! The record, arranged for the HTML templates.

mod attempt_view;
mod baseline;
mod screen_map;
mod step_view;

use std::io::{self, Write};

use askama::Template;
use base64::prelude::*;
use crew_evidence::Context;
use crew_evidence::record::{self, AttemptRecord, VerdictLine};
use sha2::{Digest, Sha256};

use self::attempt_view::{AttemptView, verdict_class};
use crate::Report;
use crate::attempt::Attempt;
use crate::image_store::ImageStore;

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
    has_a_report: bool,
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
    let mut images = ImageStore::default();
    let own = AttemptView::of(attempt, String::new(), baseline.as_ref(), &mut images);
    let mut earlier = Vec::new();
    for (nth, line) in lines.into_iter().enumerate() {
        let view = held.get(nth).and_then(Option::as_ref).map(|held| {
            let prefix = format!("verdict-{}-", line.seq);
            AttemptView::of(held, prefix, baseline.as_ref(), &mut images)
        });
        let own_report = context.dir().join(format!("report-{}.html", line.attempt));
        earlier.push(EarlierAttempt {
            line,
            view,
            has_a_report: own_report.exists(),
        });
    }
    ReportPage { own, earlier }.write_into(to)?;
    images.write(to)
}

impl ReportPage<'_> {
    fn script_hash() -> String {
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    }
}
