//! Holds what Hazel said against what the record shows. No evidence, no PASS.

use std::fs;

use crew_agents::{ReplyError, ReviewFinding};
use crew_evidence::record::{
    self, AttemptRecord, Capture, FileKind, Mark, Point, Tool, Verdict, VerdictLine,
};
use crew_evidence::text::clipped;
use crew_evidence::{Code, Context, Surface};

use super::Standard;
use crate::pipeline::{Outcome, ParkCode, Pass, PhaseError};

pub enum Closeout {
    /// With the SHA-256 of the seal.
    Passed(String),
    Faulted(Vec<ReviewFinding>),
    /// The product would not show itself.
    Impossible(String),
    /// She could not look, or passed it without looking.
    Unavailable(String),
    Tampered(String),
}

/// What keeps a PASS from standing, in words that follow "this PASS".
pub fn shortfall(
    standard: Standard,
    origins: &[String],
    captures: &[Capture],
    points: &[Point],
    missing: usize,
) -> Option<String> {
    let evidence = |tool: Tool| {
        captures
            .iter()
            .filter(move |capture| capture.evidence && capture.tool == tool)
    };
    let is_of_the_app = |capture: &&Capture| {
        crate::project::origin_of(&capture.subject).as_ref() == origins.first()
    };
    let frames = || {
        evidence(Tool::SeeAct)
            .filter(is_of_the_app)
            .flat_map(|capture| &capture.files)
            .filter(|file| file.kind == FileKind::Frame)
    };
    let unseen: Vec<&str> = ["desktop", "mobile"]
        .into_iter()
        .filter(|name| !frames().any(|file| file.path.ends_with(&format!("-{name}.png"))))
        .collect();
    let is_judged = |id: &&str| {
        points.iter().any(|point| {
            point.id == *id && (point.mark != Mark::Na || !point.text.trim().is_empty())
        })
    };
    let unjudged: Vec<&str> = standard
        .surface
        .points()
        .iter()
        .map(|(id, _)| *id)
        .filter(|id| !is_judged(id))
        .collect();
    match standard.surface {
        Surface::Terminal if evidence(Tool::TermAct).next().is_none() => {
            Some("has no finished transcript".to_owned())
        }
        Surface::Artifact if unseen.len() > usize::from(!standard.is_full) => Some(format!(
            "has no ready frame of the app on {}",
            unseen.join(" or ")
        )),
        _ if !standard.is_full => None,
        _ if !unjudged.is_empty() => Some(format!("does not judge {}", unjudged.join(", "))),
        _ if points.iter().all(|point| point.mark == Mark::Na) => {
            Some("calls every point not applicable".to_owned())
        }
        _ => (missing > 0).then(|| "lists something as missing".to_owned()),
    }
}

/// An error means that the phase is to be tried again.
pub fn close(
    context: &Context,
    said: Result<Verdict, ReplyError>,
    standard: Standard,
    origins: &[String],
    refused_pass: Option<String>,
) -> Result<Closeout, ReplyError> {
    let record = match record::verify(context.location())
        .and_then(|_| AttemptRecord::read(context.location()))
    {
        Err(failure) if failure.code == Code::Corrupt => {
            return Ok(Closeout::Tampered(failure.error));
        }
        record => record.map_err(|failure| format!("left no record: {failure}"))?,
    };
    let line = match (said?, &record.verdict, refused_pass) {
        (Verdict::Pass, None, Some(lack)) => {
            return Ok(Closeout::Unavailable(format!("the PASS {lack}")));
        }
        (said, None, _) => {
            return Err(format!(
                "said {said}, and recorded no verdict with `crew verdict`"
            ));
        }
        (said, Some(line), _) if said != line.verdict => {
            return Err(format!(
                "said {said}, and the record holds {}",
                line.verdict
            ));
        }
        (_, Some(line), _) => line,
    };
    let (reason, points) = (
        line.reason.clone().unwrap_or_default(),
        line.points.as_deref().unwrap_or_default(),
    );
    let is_impossible = ["rendering impossible:", "execution impossible:"]
        .iter()
        .any(|words| reason.trim().to_lowercase().starts_with(words));
    let has_evidence = record
        .captures
        .iter()
        .any(|capture| !capture.files.is_empty() && capture.exit < 2);
    Ok(match (line.verdict, seal_hash(&record)) {
        (Verdict::NotPossible, _) => {
            Closeout::Unavailable(format!("the verdict is NOT_POSSIBLE: {reason}"))
        }
        (Verdict::Fail, _) if is_impossible => Closeout::Impossible(reason),
        (Verdict::Fail, _) if !standard.is_full && !has_evidence => {
            Closeout::Unavailable("the reproduction has no frame or transcript".to_owned())
        }
        (Verdict::Fail, _) => Closeout::Faulted(findings(line, &record)),
        (Verdict::Pass, None) => {
            Closeout::Unavailable("the PASS is only a claim, and sealed no evidence".to_owned())
        }
        (Verdict::Pass, Some(hash)) => shortfall(
            standard,
            origins,
            &record.captures,
            points,
            line.missing.len(),
        )
        .map_or(Closeout::Passed(hash), |lack| {
            Closeout::Unavailable(format!("the PASS {lack}"))
        }),
    })
}

fn seal_hash(record: &AttemptRecord) -> Option<String> {
    fs::read(record.folder.join("seal.json"))
        .ok()
        .map(|seal| record::sha256(&seal))
}

/// One for each failed point. The first also carries the verdict's own words.
fn findings(line: &VerdictLine, record: &AttemptRecord) -> Vec<ReviewFinding> {
    let cited = |step: &u32| {
        record
            .step(*step)
            .ok()
            .map(|capture| format!("\nstep {step}: {}", capture.line))
    };
    let failed = line
        .points
        .iter()
        .flatten()
        .filter(|point| point.mark == Mark::Fail);
    let mut findings: Vec<(&str, String)> = failed
        .map(|point| {
            (
                point.id.as_str(),
                point.text.clone() + &point.steps.iter().filter_map(cited).collect::<String>(),
            )
        })
        .collect();
    findings.extend(
        findings
            .is_empty()
            .then(|| ("verdict", line.summary.clone())),
    );
    let particulars =
        [("expected", &line.expected), ("actual", &line.actual)].map(|(name, text)| {
            if text.is_empty() {
                String::new()
            } else {
                format!("\n{name}: {text}")
            }
        });
    findings[0].1 = format!(
        "{}\n{}{}\nevidence: {}",
        line.reason.as_deref().unwrap_or_default(),
        findings[0].1,
        particulars.concat(),
        record.folder.display()
    );
    findings
        .into_iter()
        .map(|(id, text)| {
            ReviewFinding::blocking(format!("qa:{id}"), clipped(&text, 3000).into_owned())
        })
        .collect()
}

impl Closeout {
    /// For the pipeline. `tree` is what was judged.
    pub fn outcome(
        self,
        context: &Context,
        surface: Surface,
        tree: &str,
    ) -> Result<Outcome, PhaseError> {
        let (dir, attempt) = (
            context.dir().to_owned(),
            context
                .attempt()
                .cloned()
                .ok_or(PhaseError::Failed("no attempt was begun".to_owned()))?,
        );
        let (code, why) = match self {
            Self::Passed(sha256) => {
                return Ok(Outcome::Passed(Pass {
                    tree: tree.to_owned(),
                    dir,
                    attempt,
                    sha256,
                }));
            }
            Self::Faulted(findings) => return Ok(Outcome::Faulted(findings)),
            Self::Impossible(why) if why.to_lowercase().starts_with("rendering") => {
                (ParkCode::QaRenderingImpossible, why)
            }
            Self::Impossible(why)
                if why.to_lowercase().starts_with("execution") || surface == Surface::Terminal =>
            {
                (ParkCode::QaExecutionImpossible, why)
            }
            Self::Impossible(why) => (ParkCode::QaRenderingImpossible, why),
            Self::Unavailable(why) => (ParkCode::loop_unavailable(surface), why),
            Self::Tampered(why) => (ParkCode::EvidenceTampered, why),
        };
        Err(PhaseError::Parked(code.because(format!(
            "{why}\nThat is attempt {attempt} of {}",
            dir.display()
        ))))
    }
}

/// The verdict of a PASS, if its record is still as it was sealed.
pub fn confirm(pass: &Pass, context: &Context) -> Result<VerdictLine, String> {
    let context = context
        .in_dir(&pass.dir)
        .with_attempt(Some(pass.attempt.clone()));
    let record = record::verify(context.location())
        .and_then(|_| AttemptRecord::read(context.location()))
        .map_err(|failure| failure.error)?;
    let is_the_same = seal_hash(&record).as_ref() == Some(&pass.sha256);
    record.verdict.filter(|_| is_the_same).ok_or_else(|| {
        format!(
            "{} is not sealed as it was when it passed",
            record.folder.display()
        )
    })
}
