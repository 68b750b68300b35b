//! What a step found: the body of its reply, as JSON and as text.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::sync::Arc;

use crew_evidence::Finding;
use crew_evidence::Secrets;
use crew_evidence::text::{clipped, counted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Inspection;
use crate::request::Viewport;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BrowserReply {
    /// The frame. With `--viewport both`, the first of `screenshots`.
    pub screenshot: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub screenshots: Vec<PathBuf>,
    pub url: Option<String>,
    pub viewport: Option<Viewport>,
    pub state: Option<State>,
    /// The HTTP status of the page that `open` loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// What the action hit.
    pub target: Option<TargetElement>,
    /// How the page differs: `+` a line of the outline came, `-` one went, `~` something was altered.
    pub changes: Vec<String>,
    /// What had changed between the step before and this one's action.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub meanwhile: Vec<String>,
    /// Errors and exceptions since the step before; for `console`, every message.
    pub console: Vec<ConsoleEntry>,
    /// Failed requests since the step before; for `requests`, every request.
    pub requests: Vec<RequestEntry>,
    pub dialog: Option<OpenDialog>,
    /// Every tab, if any opened, closed or became current.
    pub tabs: Vec<TabEntry>,
    pub downloads: Vec<Download>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<String>,
    /// What a field holds, when that is not what was typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scrolled: Option<Scrolled>,
    /// The answer of `eval` or `clipboard`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<serde_json::Value>,
    /// What `inspect` found, defects first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<Vec<Finding>>,
    /// The whole list, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings_file: Option<PathBuf>,
    /// What `inspect` did not examine.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unexamined: Vec<String>,
    /// For a [`PrivateBrowser`](crate::PrivateBrowser) only.
    #[serde(skip)]
    pub inspection: Option<Arc<Inspection>>,
    /// A route was faking the backend.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
    /// Each `--expect` that held before the action, and so proves nothing about it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub already_held: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The whole of what this reply cut short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole: Option<PathBuf>,
    /// The page was compared with how it stood before an action.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub acted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Ready,
    Busy,
    Blank,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TargetElement {
    pub role: String,
    pub name: String,
    pub r#ref: String,
    /// A target that means it alone, with `in` if that is needed.
    pub target: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub r#in: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ConsoleEntry {
    /// `exception`, or the console's own `error`, `warning`, `log` and so on.
    pub level: String,
    pub text: String,
    /// `URL:LINE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub count: u32,
}

impl ConsoleEntry {
    pub const EXCEPTION: &str = "exception";

    pub fn is_exception(&self) -> bool {
        self.level == Self::EXCEPTION
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RequestEntry {
    pub method: String,
    pub url: String,
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The page gave it up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cancelled: bool,
    /// A route answered it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
    /// The step's `--allow-request` covers it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub allowed: bool,
    pub count: u32,
}

impl RequestEntry {
    pub fn has_failed(&self) -> bool {
        !self.cancelled && (self.error.is_some() || self.status.is_some_and(|status| status >= 400))
    }

    /// Browsers ask for this by themselves.
    pub fn is_for_favicon(&self) -> bool {
        self.url
            .split('?')
            .next()
            .and_then(|path| path.rsplit('/').next())
            .is_some_and(|name| name.starts_with("favicon."))
    }

    /// Its status, or why it has none.
    pub fn outcome(&self) -> String {
        match (&self.error, self.status) {
            _ if self.cancelled => "cancelled".to_owned(),
            (Some(error), _) => error.clone(),
            (None, Some(status)) => status.to_string(),
            (None, None) => "pending".to_owned(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OpenDialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub r#type: String,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TabEntry {
    pub tab: u32,
    pub url: String,
    pub current: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Download {
    pub name: String,
    /// Where it is archived; none if it did not finish.
    pub path: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Scrolled {
    pub pane: String,
    /// How far it moved, to the right and down.
    pub x: i64,
    pub y: i64,
    /// It can go no further that way.
    pub at_end: bool,
}

impl BrowserReply {
    /// Outlines, messages and requests were masked as they were read, before anything could cut a secret in two.
    pub fn mask(&mut self, secrets: &Secrets) {
        let texts = (self
            .url
            .iter_mut()
            .chain(&mut self.value)
            .chain(&mut self.notes)
            .chain(&mut self.already_held))
        .chain(self.changes.iter_mut().chain(&mut self.meanwhile))
        .chain(self.target.iter_mut().flat_map(|hit| {
            [&mut hit.name, &mut hit.target]
                .into_iter()
                .chain(&mut hit.r#in)
        }))
        .chain(self.dialog.iter_mut().map(|dialog| &mut dialog.message))
        .chain(self.tabs.iter_mut().map(|tab| &mut tab.url))
        .chain(self.downloads.iter_mut().map(|download| &mut download.name));
        texts.for_each(|text| secrets.mask_in_place(text));
        self.result
            .iter_mut()
            .for_each(|result| secrets.mask_json(result));
    }

    /// What happened, for a log.
    pub fn in_a_sentence(&self) -> String {
        let state = self
            .state
            .map_or(String::new(), |state| format!("The page is {state}. "));
        let effect = match (&self.dialog, &self.scrolled, &self.changes[..]) {
            (Some(dialog), ..) => format!("A dialog asks: {}", dialog.message),
            (_, Some(scrolled), _) => scrolled.to_string(),
            (.., []) if self.acted => "Nothing changed.".to_owned(),
            (.., []) => self.notes.join("; "),
            (.., [first, ..]) if first == crate::page_tree::NEW_PAGE => {
                format!("It shows {}", self.url.as_deref().unwrap_or_default())
            }
            (.., changes) => format!("It changed: {}", changes[..changes.len().min(4)].join("; ")),
        };
        state + &effect
    }

    fn write_page(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(url) = &self.url else { return Ok(()) };
        let state = self.state.map(|state| state.to_string());
        let facts = [
            self.status.map(|status| status.to_string()),
            state,
            self.viewport.map(|viewport| viewport.to_string()),
        ];
        let facts: Vec<String> = facts
            .into_iter()
            .chain([self.simulated.then(|| "simulated".to_owned())])
            .flatten()
            .collect();
        writeln!(f, "page: {} ({})", clipped(url, 300), facts.join(", "))
    }

    fn write_findings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(findings) = &self.findings {
            let defects = findings
                .iter()
                .filter(|finding| finding.is_defect())
                .count();
            writeln!(
                f,
                "{}, {}",
                counted(defects, "defect"),
                counted(findings.len() - defects, "note")
            )?;
        }
        for (finding, number) in self.findings.iter().flatten().zip(1..) {
            writeln!(
                f,
                "{number}. {} {}: {}",
                finding.severity, finding.rule, finding.message
            )?;
            finding
                .particulars()
                .iter()
                .try_for_each(|fact| writeln!(f, "   {fact}"))?;
        }
        self.unexamined
            .iter()
            .try_for_each(|gap| writeln!(f, "not examined: {gap}"))?;
        self.findings_file
            .iter()
            .try_for_each(|path| writeln!(f, "findings: {}", path.display()))
    }

    fn changed_nothing(&self) -> bool {
        let has_moved = self
            .scrolled
            .as_ref()
            .is_some_and(|scrolled| (scrolled.x, scrolled.y) != (0, 0));
        let has_effect = has_moved
            || self.dialog.is_some()
            || !self.downloads.is_empty()
            || !self.tabs.is_empty();
        self.acted && self.changes.is_empty() && !has_effect
    }

    /// The button or link that the action hit, in words, if nothing that a person could see came of it.
    pub fn idle_control(&self) -> Option<String> {
        let hit = self
            .target
            .as_ref()
            .filter(|hit| self.changed_nothing() && ["button", "link"].contains(&&*hit.role))?;
        Some(format!("{} {:?}", hit.role, hit.name))
    }

    fn write_effects(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.changed_nothing() {
            writeln!(f, "nothing changed")?;
        }
        for (title, lines) in [
            ("before the action", &self.meanwhile),
            ("changes", &self.changes),
        ] {
            if !lines.is_empty() && self.outline.is_none() {
                writeln!(f, "{title}:\n  {}", lines.join("\n  "))?;
            }
        }
        self.value.iter().try_for_each(|value| {
            writeln!(
                f,
                "value: {:?}, which is not what was typed",
                clipped(value, 300)
            )
        })?;
        self.scrolled
            .iter()
            .try_for_each(|scrolled| writeln!(f, "{scrolled}"))?;
        self.console
            .iter()
            .try_for_each(|entry| writeln!(f, "{entry}"))?;
        self.requests
            .iter()
            .try_for_each(|entry| writeln!(f, "{entry}"))?;
        if let Some(OpenDialog {
            r#type: kind,
            message,
        }) = &self.dialog
        {
            writeln!(
                f,
                "dialog: {kind} {:?}. Answer it with `see-act dialog accept` or `dismiss`",
                clipped(message, 1000)
            )?;
        }
        for TabEntry { tab, url, current } in &self.tabs {
            writeln!(
                f,
                "tab {tab}: {}{}",
                clipped(url, 200),
                if *current { " (current)" } else { "" }
            )?;
        }
        for Download { name, path } in &self.downloads {
            writeln!(
                f,
                "download: {name} {}",
                path.as_ref()
                    .map_or("(did not finish)".into(), |path| path.to_string_lossy())
            )?;
        }
        Ok(())
    }
}

impl Display for BrowserReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target
            .iter()
            .try_for_each(|hit| writeln!(f, "target: {hit} [ref={}]", hit.r#ref))?;
        self.write_page(f)?;
        self.outline
            .iter()
            .filter(|outline| !outline.is_empty())
            .try_for_each(|outline| writeln!(f, "{outline}"))?;
        match &self.result {
            Some(serde_json::Value::String(text)) => writeln!(f, "result: {text}")?,
            Some(value) => writeln!(f, "result: {value}")?,
            None => {}
        }
        self.write_effects(f)?;
        self.write_findings(f)?;
        self.already_held.iter().try_for_each(|text| {
            writeln!(
                f,
                "note: \"{text}\" already held before the action, so it proves nothing"
            )
        })?;
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "note: {note}"))?;
        self.whole
            .iter()
            .try_for_each(|path| writeln!(f, "whole: {}", path.display()))?;
        let frames = if self.screenshots.is_empty() {
            self.screenshot.as_slice()
        } else {
            &self.screenshots
        };
        frames
            .iter()
            .try_for_each(|path| writeln!(f, "frame: {}", path.display()))
    }
}

impl Display for TargetElement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() {
            f.write_str(&self.role)
        } else {
            write!(f, "{} \"{}\"", self.role, self.name)
        }
    }
}

impl Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ready => "ready",
            Self::Busy => "busy",
            Self::Blank => "blank",
        })
    }
}

fn times(count: u32) -> String {
    if count > 1 {
        format!(" ×{count}")
    } else {
        String::new()
    }
}

impl Display for ConsoleEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.is_exception() { "" } else { "console " };
        let source = self
            .source
            .as_ref()
            .map_or(String::new(), |source| format!(" ({source})"));
        write!(
            f,
            "{label}{}: {}{source}{}",
            self.level,
            self.text.replace('\n', "\n  "),
            times(self.count)
        )
    }
}

impl Display for RequestEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.has_failed() {
            "failed request"
        } else {
            "request"
        };
        let mark = if self.simulated { " (simulated)" } else { "" };
        write!(
            f,
            "{label}: {} {} → {}{mark}{}",
            self.method,
            self.url,
            self.outcome(),
            times(self.count)
        )
    }
}

impl Display for Scrolled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let leg = |by: i64, back, forth| {
            (by != 0).then(|| format!("{} px {}", by.abs(), if by < 0 { back } else { forth }))
        };
        let legs: Vec<String> = [leg(self.y, "up", "down"), leg(self.x, "left", "right")]
            .into_iter()
            .flatten()
            .collect();
        let distance = if legs.is_empty() {
            "0 px".to_owned()
        } else {
            legs.join(" and ")
        };
        write!(
            f,
            "scrolled: {} {distance}{}",
            self.pane,
            if self.at_end {
                ", and it goes no further"
            } else {
                ""
            }
        )
    }
}
