//! Drives Chromium one whole step at a time:
//! act as a person could, settle, archive the evidence, say what happened.
//!
//! A request goes from `client`, which records it, over a socket to `session`,
//! which owns the browser.
//! `plan` decides all that depends on its verb. [`PrivateBrowser::step`] drives without recording.

mod act;
mod browser;
mod call;
mod cdp;
mod client;
mod daemon;
mod inputs;
mod inspect;
mod overview;
mod page;
mod page_tree;
mod plan;
mod reply;
pub mod request;
mod request_filter;
mod screenshot;
mod session;
mod signs;
mod step;
mod step_result;
mod storage_state;

pub use client::{PrivateBrowser, execute};
pub use daemon::{DAEMON_MODE, serve_daemon};
pub use inputs::with_http;
pub use overview::{Control, ControlRow, Field, FieldKind, Overview, TextLine};
pub use reply::{BrowserReply, ConsoleEntry, RequestEntry, RequestKind, State};
pub use request::{Request, RequestPattern, Viewport, Widths};
pub use request_filter::{OutgoingRequest, Passage, RequestFilter};
pub use screenshot::Screenshot;
pub use see_act_layout::{Inspection, Sighting, rule_names};
pub use signs::{IdleClick, Link, LinkKind, PageSigns, StackTrace};
pub use step_result::{Capture, StepResult};
pub use storage_state::{CookieChange, StorageState};

/// What tells one page of an app from another:
/// its URL without a fragment, unless that is a route such as `#/settings`.
pub fn page_of(url: &str) -> String {
    let page = match url.split_once('#') {
        Some((page, fragment))
            if !fragment.trim_start_matches('!').starts_with('/') || fragment == "/" =>
        {
            page
        }
        _ => url,
    };
    page.strip_suffix("index.html")
        .filter(|folder| folder.ends_with('/'))
        .unwrap_or(page)
        .to_owned()
}
