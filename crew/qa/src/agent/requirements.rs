//! What an agent's PASS must show. Pure.

use std::collections::BTreeSet;

use crew_evidence::Surface;
use crew_evidence::record::{Capture, FileKind, Mark, Point, Tool};
use crew_session::{Command, origin_of_url};

use super::actions::all_actions_of;
use super::replay::Replay;
use super::script::commands_of;
use crate::invocations::{in_script, invocations, is_a_filter};

/// On each viewport, or in a terminal.
pub const DEFAULT_STEPS: u32 = 8;
/// An answer of so many words that the prompt has too was copied from it.
const WORDS_OF_A_COPY: usize = 5;

pub struct Requirements {
    pub surface: Surface,
    /// It judges the whole rubric. A reproduction need not.
    pub is_full: bool,
    /// How many steps it may take.
    pub steps: u32,
    /// Each way to run the product in a terminal. With none, any program counts but a plain filter.
    pub commands: Vec<Vec<String>>,
    /// The paths or command lines that it must reach.
    pub targets: Vec<String>,
    /// The task or the goal, which may be about the sign-in form itself.
    pub goal: String,
    /// A bug's, as code has replayed it on the candidate.
    pub reproduction: Option<Replay>,
}

/// What the judge did, and what she says of it.
pub struct Claim<'a> {
    /// The app's.
    pub origin: Option<&'a str>,
    pub captures: &'a [Capture],
    /// The steps that ended on a sign-in form.
    pub at_a_sign_in_form: &'a BTreeSet<u32>,
    pub points: &'a [Point],
    /// Her summary, and what she expected and saw.
    pub words: Vec<&'a str>,
    pub missing: usize,
    /// The rubric and the instructions, but not the task.
    pub boilerplate: &'a str,
}

impl Requirements {
    pub fn new(surface: Surface, is_full: bool, steps: u32) -> Self {
        Self {
            surface,
            is_full,
            steps,
            commands: Vec::new(),
            targets: Vec::new(),
            goal: String::new(),
            reproduction: None,
        }
    }

    /// Those of a task's targets that she can reach. A command line must run the product by its name.
    /// A product with no name of its own is what its targets run.
    #[must_use]
    pub fn with_targets(mut self, targets: &[String]) -> Self {
        if self.commands.is_empty() && self.is_full && self.surface == Surface::Terminal {
            let programs = targets
                .iter()
                .filter_map(|target| in_script(target).into_iter().next());
            self.commands = programs.map(|words| words[..1].to_vec()).collect();
        }
        let is_within_reach = |target: &&String| {
            self.surface == Surface::Artifact || self.runs_the_product(&in_script(target))
        };
        self.targets = targets.iter().filter(is_within_reach).cloned().collect();
        self
    }

    /// Opening a page is free, but each command line costs a step, and she needs some of her own.
    pub fn targets_due(&self) -> &[String] {
        match self.surface {
            Surface::Artifact => &self.targets,
            Surface::Terminal => {
                &self.targets[..self.targets.len().min(self.steps.div_ceil(2) as usize)]
            }
        }
    }

    /// What keeps a PASS from standing, in words that follow "this PASS".
    pub fn shortfall(&self, claim: &Claim) -> Option<String> {
        // A page that is missing, however often it is shot, is no frame of the app.
        let is_missing = |url: &String| {
            let mut visits = claim
                .captures
                .iter()
                .filter(|capture| capture.subject == *url);
            self.is_full && visits.any(|capture| capture.outcome["status"] == 404)
        };
        let evidence: Vec<&Capture> = claim
            .captures
            .iter()
            .filter(|capture| capture.evidence && !is_missing(&capture.subject))
            .collect();
        if let Some(lack) = self.lack_of_evidence(&evidence, claim) {
            return Some(lack);
        }
        if !self.is_full {
            return None;
        }
        self.lack_in_points(claim)
            .or_else(|| self.unreached_target(claim))
            .or_else(|| self.lack_of_a_retry(claim))
            .or_else(|| (claim.missing > 0).then(|| "lists something as missing".to_owned()))
    }

    fn lack_of_evidence(&self, evidence: &[&Capture], claim: &Claim) -> Option<String> {
        let has_used_it = evidence
            .iter()
            .any(|capture| self.uses_the_product(capture, claim));
        match self.surface {
            Surface::Terminal if !evidence.iter().any(|capture| capture.tool == Tool::TermAct) => {
                Some("has no finished transcript".to_owned())
            }
            Surface::Terminal => {
                let name = self
                    .commands
                    .first()
                    .map(|words| format!(", `{}`", words.join(" ")));
                (!has_used_it).then(|| {
                    format!(
                        "has no step that ran the product{}",
                        name.unwrap_or_default()
                    )
                })
            }
            Surface::Artifact => {
                let unseen = unseen_viewports(evidence, claim.origin);
                let may_be_unseen = if self.is_full { 0 } else { 1 };
                if unseen.len() > may_be_unseen {
                    return Some(format!(
                        "has no ready frame of the app on {}",
                        unseen.join(" or ")
                    ));
                }
                let is_past_the_form =
                    |capture: &&Capture| self.is_past_the_sign_in(capture, claim);
                let past: Vec<&Capture> =
                    evidence.iter().copied().filter(is_past_the_form).collect();
                let unseen = unseen_viewports(&past, claim.origin);
                (unseen.len() > may_be_unseen)
                    .then(|| format!("saw only a sign-in form on {}", unseen.join(" and ")))
            }
        }
    }

    fn is_past_the_sign_in(&self, capture: &Capture, claim: &Claim) -> bool {
        let goal = plain_words(&self.goal);
        let is_about_it = [
            "sign in", "signin", "log in", "login", "sign up", "password",
        ]
        .iter()
        .any(|words| goal.contains(words));
        // A goal that says how to sign in, on the way to something else, is not about it.
        let has_been_used = || {
            claim
                .captures
                .iter()
                .any(|other| other.evidence && !claim.at_a_sign_in_form.contains(&other.step))
        };
        let has_tried_it = || {
            claim
                .captures
                .iter()
                .any(|other| ["type", "fill"].contains(&other.action.as_str()))
        };
        !claim.at_a_sign_in_form.contains(&capture.step)
            || (is_about_it && (has_been_used() || has_tried_it()))
    }

    fn uses_the_product(&self, capture: &Capture, claim: &Claim) -> bool {
        match self.surface {
            Surface::Artifact => {
                capture.tool == Tool::SeeAct
                    && origin_of_url(&capture.subject).as_deref() == claim.origin
            }
            Surface::Terminal => {
                capture.tool == Tool::TermAct && self.runs_the_product(&programs_run_by(capture))
            }
        }
    }

    pub fn runs_the_product(&self, programs: &[Vec<String>]) -> bool {
        let is_it = |words: &Vec<String>| {
            self.commands
                .iter()
                .any(|command| words.starts_with(command))
        };
        let could_be_it = |words: &Vec<String>| !self.is_full || !is_a_filter(words);
        if self.commands.is_empty() {
            programs.is_empty() || programs.iter().any(could_be_it)
        } else {
            programs.iter().any(is_it)
        }
    }

    fn lack_in_points(&self, claim: &Claim) -> Option<String> {
        let mut unjudged: Vec<&str> = self.surface.points().iter().map(|(id, _)| *id).collect();
        for point in claim.points {
            if point.mark != Mark::Na || !point.text.trim().is_empty() {
                unjudged.retain(|id| *id != point.id);
            }
        }
        if !unjudged.is_empty() {
            return Some(format!("does not judge {}", unjudged.join(", ")));
        }
        if claim.points.iter().all(|point| point.mark == Mark::Na) {
            return Some("calls every point not applicable".to_owned());
        }
        let boilerplate = plain_words(claim.boilerplate);
        let is_copied = |text: &str| {
            let text = plain_words(text);
            let has_a_question = self
                .surface
                .points()
                .iter()
                .any(|(_, asks)| text.contains(&plain_words(asks)));
            text.is_empty()
                || has_a_question
                || (text.split(' ').count() >= WORDS_OF_A_COPY && boilerplate.contains(&text))
        };
        if claim.words.iter().any(|text| is_copied(text)) {
            return Some(
                "has a summary, --expected or --actual that is not in your own words".to_owned(),
            );
        }
        let shows_the_product = |step: &u32| {
            let capture = claim.captures.iter().find(|capture| capture.step == *step);
            capture.is_some_and(|capture| {
                !capture.files.is_empty()
                    && self.uses_the_product(capture, claim)
                    && self.is_past_the_sign_in(capture, claim)
            })
        };
        for point in claim.points {
            if is_copied(&point.text) {
                return Some(format!("does not answer {} in your own words", point.id));
            }
            if point.mark != Mark::Na && !point.steps.iter().any(shows_the_product) {
                return Some(format!(
                    "cites no step for {} that shows the product itself",
                    point.id
                ));
            }
        }
        None
    }

    fn unreached_target(&self, claim: &Claim) -> Option<String> {
        let reaches = |target: &str, capture: &Capture| match self.surface {
            Surface::Artifact => {
                let asked = capture
                    .request
                    .get("address")
                    .and_then(|address| address.as_str());
                let was_asked_for = asked.is_some_and(|address| page(address) == page(target));
                let is_gone =
                    was_asked_for && matches!(capture.outcome["status"].as_u64(), Some(404 | 410));
                let is_there = was_asked_for || page(&capture.subject) == page(target);
                let is_the_form = ["login", "signin", "sign-in"]
                    .iter()
                    .any(|word| target.to_lowercase().contains(word));
                is_gone
                    || (is_there
                        && capture.evidence
                        && (is_the_form || self.is_past_the_sign_in(capture, claim)))
            }
            Surface::Terminal => {
                let ran = programs_run_by(capture);
                let is_run = |wanted: &Vec<String>| {
                    ran.iter().any(|words| {
                        words[0] == wanted[0] && wanted.iter().all(|word| words.contains(word))
                    })
                };
                invocations(&shell_words::split(target).unwrap_or_default())
                    .iter()
                    .all(is_run)
            }
        };
        let is_reached = |target: &&String| {
            claim
                .captures
                .iter()
                .any(|capture| reaches(target, capture))
        };
        let target = self
            .targets_due()
            .iter()
            .find(|target| !is_reached(target))?;
        Some(format!("never reached the target `{target}`"))
    }

    /// The bug must have been tried again: in a replay that she cites, or by her own steps.
    fn lack_of_a_retry(&self, claim: &Claim) -> Option<String> {
        let replay = self.reproduction.as_ref()?;
        let mut cited = claim.points.iter().flat_map(|point| &point.replays);
        if replay.refused.is_empty() && cited.any(|step| replay.steps.contains(step)) {
            return None;
        }
        let hers = all_actions_of(claim.captures);
        let mut rest = hers.iter();
        for (place, action) in replay.actions.iter().enumerate() {
            // The fix may have renamed what a refused step named, so any step of its kind will do.
            let is_renamed = replay.refused.contains(&place);
            if !rest.any(|own| {
                own == action || (is_renamed && own.words.get(..2) == action.words.get(..2))
            }) {
                let other_way = match replay.steps.last() {
                    Some(last) if replay.refused.is_empty() => {
                        format!(", or look at the replay and cite it in a point, as in 1,r{last}")
                    }
                    _ => String::new(),
                };
                return Some(format!(
                    "never tried the bug again: take its steps in order, with {}{other_way}",
                    action.line()
                ));
            }
        }
        None
    }
}

/// The words of each program that a step ran, those typed into a live shell too.
fn programs_run_by(capture: &Capture) -> Vec<Vec<String>> {
    let own = shell_words::split(&capture.line)
        .ok()
        .and_then(|words| Command::parse_any(words).ok());
    let mut programs = Vec::new();
    for command in own.into_iter().chain(commands_of(capture)) {
        match command {
            Command::Term(term_act::Request::Type(typing)) => {
                programs.extend(in_script(&typing.text.unwrap_or_default()))
            }
            Command::Term(request) => {
                programs.extend(invocations(request.command().unwrap_or_default()))
            }
            _ => {}
        }
    }
    let has_started = capture
        .files
        .iter()
        .any(|file| file.kind == FileKind::Transcript);
    if has_started { programs } else { Vec::new() }
}

/// A URL or a path, without its origin, its query or a last slash.
fn page(address: &str) -> String {
    let origin = origin_of_url(address).unwrap_or_default();
    let page = see_act::page_of(address.strip_prefix(&origin).unwrap_or(address));
    page.split('?')
        .next()
        .unwrap_or_default()
        .trim_end_matches('/')
        .to_owned()
}

/// In lower case, with one space between words and no other marks.
fn plain_words(text: &str) -> String {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ")
}

fn unseen_viewports(evidence: &[&Capture], origin: Option<&str>) -> Vec<&'static str> {
    let mut unseen = vec!["desktop", "mobile"];
    for capture in evidence {
        if capture.tool != Tool::SeeAct || origin_of_url(&capture.subject).as_deref() != origin {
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
