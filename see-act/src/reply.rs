//! The body of a step's reply.

mod text;

use std::path::PathBuf;
use std::sync::Arc;

use crew_evidence::Finding;
use crew_evidence::Secrets;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Inspection;
use crate::request::Viewport;
use crate::signs::PageSigns;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BrowserReply {
    /// The frame. With `--viewport both`, or after a toast that has gone, the first of `screenshots`.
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
    /// Each point that it was aimed at, in pixels of the frame.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub landed_at: Vec<[u32; 2]>,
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
    /// What `inspect` did not examine, and what was never seen to end.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unexamined: Vec<String>,
    /// For a [`PrivateBrowser`](crate::PrivateBrowser) only.
    #[serde(skip)]
    pub inspection: Option<Arc<Inspection>>,
    /// For a [`PrivateBrowser`](crate::PrivateBrowser) that inspects each state.
    #[serde(skip)]
    pub signs: PageSigns,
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

    /// The browser would not use a script or a style sheet, as when a server sends its app shell for one.
    pub fn tells_of_a_wrong_file_type(&self) -> bool {
        let refusals = [
            "Failed to load module script",
            "Refused to apply style",
            "Refused to execute script",
        ];
        self.source.is_none()
            && self.text.contains("MIME type")
            && refusals.iter().any(|words| self.text.starts_with(words))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RequestEntry {
    pub method: String,
    pub url: String,
    pub status: Option<u16>,
    /// What the page wanted it for.
    pub kind: RequestKind,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RequestKind {
    Document,
    Script,
    Stylesheet,
    Font,
    Image,
    /// `fetch` or `XMLHttpRequest`.
    Fetch,
    WebSocket,
    #[default]
    Other,
}

impl RequestEntry {
    /// The browser found no such host, or has no network.
    pub fn found_no_host(&self) -> bool {
        let errors = [
            "net::ERR_NAME_NOT_RESOLVED",
            "net::ERR_NAME_RESOLUTION_FAILED",
            "net::ERR_INTERNET_DISCONNECTED",
        ];
        self.error
            .as_deref()
            .is_some_and(|error| errors.contains(&error))
    }

    /// A fence kept the page from asking another site.
    pub fn was_fenced_off(&self) -> bool {
        self.error.as_deref().is_some_and(|error| {
            error == "blocked: inspector" || error.starts_with("net::ERR_BLOCKED_BY_CLIENT")
        })
    }

    /// Nothing listens at its address.
    pub fn was_refused(&self) -> bool {
        self.error.as_deref() == Some("net::ERR_CONNECTION_REFUSED")
    }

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
        let mut texts: Vec<&mut String> = Vec::new();
        texts.extend(&mut self.url);
        texts.extend(&mut self.value);
        texts.extend(&mut self.notes);
        texts.extend(&mut self.unexamined);
        texts.extend(&mut self.already_held);
        texts.extend(&mut self.changes);
        texts.extend(&mut self.meanwhile);
        if let Some(target) = &mut self.target {
            texts.push(&mut target.name);
            texts.push(&mut target.target);
            texts.extend(&mut target.r#in);
        }
        if let Some(dialog) = &mut self.dialog {
            texts.push(&mut dialog.message);
        }
        texts.extend(self.tabs.iter_mut().map(|tab| &mut tab.url));
        texts.extend(self.downloads.iter_mut().map(|download| &mut download.name));
        for text in texts {
            secrets.mask_in_place(text);
        }
        if let Some(result) = &mut self.result {
            secrets.mask_json(result);
        }
    }

    /// Equal for two pages that read the same.
    pub fn outline_without_refs(&self) -> Option<String> {
        let pieces = self.outline.as_ref()?.split("[ref=e");
        Some(
            pieces
                .map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()))
                .collect(),
        )
    }

    pub fn is_a_new_page(&self) -> bool {
        self.changes
            .first()
            .is_some_and(|change| change.starts_with(crate::page_tree::NEW_PAGE))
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
}
