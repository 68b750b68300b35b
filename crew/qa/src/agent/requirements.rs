//! What an agent's PASS must show. Pure.

use crew_evidence::Surface;
use crew_evidence::record::{Capture, FileKind, Mark, Point, Tool};
use crew_session::origin_of_url;

/// On each viewport, or in a terminal.
pub const DEFAULT_STEPS: u32 = 8;

#[derive(Clone, Copy)]
pub struct Requirements {
    pub surface: Surface,
    /// It judges the whole rubric. A reproduction need not.
    pub is_full: bool,
    /// How many steps it may take.
    pub steps: u32,
}

impl Requirements {
    /// What keeps a PASS from standing, in words that follow "this PASS".
    /// The first of `origins` is the app's.
    pub fn shortfall(
        self,
        origins: &[String],
        captures: &[Capture],
        points: &[Point],
        missing: usize,
    ) -> Option<String> {
        let evidence: Vec<&Capture> = captures.iter().filter(|capture| capture.evidence).collect();
        match self.surface {
            Surface::Terminal => {
                if !evidence.iter().any(|capture| capture.tool == Tool::TermAct) {
                    return Some("has no finished transcript".to_owned());
                }
            }
            Surface::Artifact => {
                let unseen = unseen_viewports(&evidence, origins.first());
                let may_be_unseen = if self.is_full { 0 } else { 1 };
                if unseen.len() > may_be_unseen {
                    return Some(format!(
                        "has no ready frame of the app on {}",
                        unseen.join(" or ")
                    ));
                }
            }
        }
        if !self.is_full {
            return None;
        }
        let mut unjudged: Vec<&str> = self.surface.points().iter().map(|(id, _)| *id).collect();
        for point in points {
            if point.mark != Mark::Na || !point.text.trim().is_empty() {
                unjudged.retain(|id| *id != point.id);
            }
        }
        if !unjudged.is_empty() {
            Some(format!("does not judge {}", unjudged.join(", ")))
        } else if points.iter().all(|point| point.mark == Mark::Na) {
            Some("calls every point not applicable".to_owned())
        } else if missing > 0 {
            Some("lists something as missing".to_owned())
        } else {
            None
        }
    }
}

fn unseen_viewports(evidence: &[&Capture], origin: Option<&String>) -> Vec<&'static str> {
    let mut unseen = vec!["desktop", "mobile"];
    for capture in evidence {
        if capture.tool != Tool::SeeAct || origin_of_url(&capture.subject).as_ref() != origin {
            continue;
        }
        for frame in capture
            .files
            .iter()
            .filter(|file| file.kind == FileKind::Frame)
        {
            unseen.retain(|name| !frame.path.ends_with(&format!("-{name}.png")));
        }
    }
    unseen
}
