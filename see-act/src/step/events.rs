//! What the browser's events have said since the step before.

use std::path::Path;

use crate::act::StepContext;
use crate::browser::BrowserState;
use crate::plan::Listing;
use crate::reply::{ConsoleEntry, Download, OpenDialog, RequestEntry, TabEntry};
use crate::request::Viewport;

#[derive(Default)]
pub struct Events {
    pub url: Option<String>,
    pub viewport: Option<Viewport>,
    pub is_simulated: bool,
    pub dialog: Option<OpenDialog>,
    pub tabs: Vec<TabEntry>,
    pub downloads: Vec<Download>,
    pub console: Vec<ConsoleEntry>,
    pub requests: Vec<RequestEntry>,
    pub notes: Vec<String>,
    pub unexamined: Vec<String>,
}

/// Takes what is new out of the browser's state, and brings `known_tabs` up to date.
pub fn collect(
    step: &StepContext,
    listing: Option<Listing>,
    known_tabs: &mut Vec<(u32, bool)>,
    downloads: &Path,
) -> Events {
    let mut events = step.page().with_state(|state| {
        let mut events = Events {
            url: state.tabs.current().map(|tab| tab.url.clone()),
            viewport: state.tabs.current().map(|tab| tab.viewport),
            is_simulated: !state.routes.is_empty(),
            dialog: open_dialog(state),
            tabs: tabs(state),
            downloads: take_finished_downloads(state, downloads),
            ..Events::default()
        };
        if state.chooser.take().is_some() {
            events.notes.push(
                "a file chooser opened; answer it by adding --choose FILE to the click".to_owned(),
            );
        }
        // A listing leaves the errors for the next step to report, so that a judge misses none.
        match listing {
            Some(Listing::Console) => {
                events.console = state.console.listing();
                if events.console.is_empty() {
                    events
                        .notes
                        .push("nothing was written to the console".to_owned());
                }
            }
            Some(Listing::Requests) => {
                events.requests = state.network.listing();
                if events.requests.is_empty() {
                    events.notes.push("no request was made".to_owned());
                }
            }
            Some(Listing::Tabs) | None => {
                events.console = state.console.take_errors();
                events.unexamined = state.network.take_unaccounted();
                events.requests = state.network.take_failures();
            }
        }
        events
    });

    let tabs: Vec<(u32, bool)> = events
        .tabs
        .iter()
        .map(|tab| (tab.tab, tab.current))
        .collect();
    let tabs_changed = tabs != *known_tabs && tabs.len().max(known_tabs.len()) > 1;
    if !tabs_changed && listing != Some(Listing::Tabs) {
        events.tabs.clear();
    }
    *known_tabs = tabs;

    let allowed = &step.expectations.allow_request;
    for entry in &mut events.requests {
        entry.allowed = allowed
            .iter()
            .any(|pattern| pattern.matches(&entry.url, entry.status));
    }
    events
}

pub fn open_dialog(state: &BrowserState) -> Option<OpenDialog> {
    let dialog = state.tabs.with_dialog()?.dialog.clone()?;
    Some(OpenDialog {
        r#type: dialog.r#type,
        message: dialog.message,
    })
}

fn tabs(state: &BrowserState) -> Vec<TabEntry> {
    let current = state.tabs.current().map(|tab| tab.number);
    state
        .tabs
        .iter()
        .map(|tab| TabEntry {
            tab: tab.number,
            url: tab.url.clone(),
            current: current == Some(tab.number),
        })
        .collect()
}

fn take_finished_downloads(state: &mut BrowserState, folder: &Path) -> Vec<Download> {
    let is_own_browser = state.context.is_some();
    let finished = state
        .downloads
        .extract_if(.., |download| !download.is_running());
    finished
        .map(|download| {
            let path = if is_own_browser {
                Some(folder.join(download.guid))
            } else {
                download.file_path
            };
            Download {
                name: download.suggested_filename,
                path: path.filter(|_| download.state == "completed"),
            }
        })
        .collect()
}
