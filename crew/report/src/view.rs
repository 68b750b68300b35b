//! The record, arranged for the template. Files are read one at a time as they are written out.

use askama::Template;
use base64::prelude::*;
use crew_evidence::Finding;
use crew_evidence::record::{AttemptRecord, Capture, FileKind, HashedFile, Judgement, Run, Verdict, VerdictLine};
use crew_evidence::text::{cut_in_the_middle, inert};

/// Characters of a transcript or a log. The whole stays in the record.
const LONGEST_TEXT: usize = 40_000;

#[derive(Template)]
#[template(path = "report.html")]
pub struct Report<'a> {
    record: &'a AttemptRecord,
    verdict: Option<&'a VerdictLine>,
    judgement: Option<&'a Judgement>,
    sections: Vec<Section<'a>>,
}

/// The steps of one run, or all of them if the attempt was made by hand.
struct Section<'a> {
    run: Option<&'a Run>,
    steps: Vec<&'a Capture>,
}

enum Exhibit {
    Frame(String),
    Text(String),
    /// Why it cannot be shown.
    Lost(String),
}

impl<'a> Report<'a> {
    pub fn of(record: &'a AttemptRecord) -> Self {
        let verdict = record.verdict.as_ref();
        let judgement = verdict.and_then(|verdict| verdict.judgement.as_ref());
        let section = |run: Option<&'a Run>| {
            let steps =
                record.captures.iter().filter(|capture| run.is_none_or(|run| run.steps.contains(&capture.step)));
            Section { run, steps: steps.collect() }
        };
        let sections = judgement
            .map_or_else(|| vec![section(None)], |judgement| judgement.runs.iter().map(Some).map(section).collect());
        Self { record, verdict, judgement, sections }
    }

    fn subject(&self) -> &str {
        let first =
            self.record.captures.iter().map(|capture| capture.subject.as_str()).find(|subject| !subject.is_empty());
        self.judgement.map(|judgement| judgement.subject.as_str()).or(first).unwrap_or("an attempt with no steps")
    }

    fn began(&self) -> String {
        format!("{} UTC", self.record.began.get(..16).unwrap_or_default().replace('T', " "))
    }

    fn findings(&self) -> &[Finding] {
        self.judgement.map_or(&[], |judgement| &judgement.findings)
    }

    fn observation(&self, capture: &Capture) -> Option<&str> {
        // The `checks` judge's observations only repeat what is shown beside them.
        self.record
            .observations
            .get(&capture.step)
            .map(String::as_str)
            .filter(|seen| !seen.is_empty() && self.judgement.is_none())
    }

    fn exhibits(&self, files: &[HashedFile]) -> Vec<Exhibit> {
        let shown =
            files.iter().filter(|file| matches!(file.kind, FileKind::Frame | FileKind::Transcript | FileKind::Log));
        let exhibit = |file: &HashedFile| match self.record.content(file) {
            Ok(png) if file.kind == FileKind::Frame => Exhibit::Frame(BASE64_STANDARD.encode(png)),
            Ok(text) => {
                let mark = format!("[… the rest is in {} …]", file.path);
                Exhibit::Text(
                    inert(&cut_in_the_middle(&String::from_utf8_lossy(&text), LONGEST_TEXT, &mark)).into_owned(),
                )
            }
            Err(failure) => Exhibit::Lost(failure.error),
        };
        shown.map(exhibit).collect()
    }

    fn tone(verdict: &Verdict) -> &'static str {
        match verdict {
            Verdict::Pass => "pass",
            Verdict::Fail => "fail",
            Verdict::NotPossible => "unknown",
        }
    }
}
