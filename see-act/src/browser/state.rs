//! All that the browser's events have said, and what must be said back at once. It does no I/O.

mod targets;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use crew_evidence::Secrets;
use serde_json::Value;

use super::console::Console;
use super::event_mask::EventMask;
use super::network::{Network, Sender};
use super::scripts::ISOLATED_WORLD;
use super::tabs::{Tab, Tabs};
use super::{Emulation, Routes};
use crate::cdp::commands::*;
use crate::cdp::events::{
    ChooserOpened, DialogOpened, DownloadEvent, Event, FrameInfo, RequestPaused, SheetHeader,
};
use crate::cdp::{JsContext, Listener, Outgoing, SessionId};
use crate::request_filter::{OutgoingRequest, Passage};

/// How long to wait for a navigation or a window that a page asked for to begin.
const ANNOUNCEMENT_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct BrowserState {
    pub is_closed: bool,
    /// The browser context that holds our tabs; none in a browser that is not ours.
    pub context: Option<String>,
    pub emulation: Emulation,
    pub routes: Routes,
    pub mask: EventMask,
    pub tabs: Tabs,
    /// A tab that we asked for is about to attach.
    pub expects_tab: bool,
    /// `open` is leaving a page, whatever that page would like to ask first.
    pub is_leaving: bool,
    /// The tab of each session: its own, its frames' and its workers'.
    pub sessions: HashMap<SessionId, u32>,
    service_workers: HashSet<SessionId>,
    /// By frame.
    pub js_contexts: HashMap<String, JsContext>,
    pub next_element: u32,
    /// Of every page and frame that our tabs have shown.
    visited_origins: BTreeSet<String>,
    /// Those that `open` was given.
    pub opened_origins: BTreeSet<String>,
    /// Every frame that has been in a tab of ours.
    frames: HashSet<String>,
    pub network: Network,
    pub console: Console,
    pub downloads: Vec<DownloadEvent>,
    pub chooser: Option<(SessionId, ChooserOpened)>,
    /// The style sheets, while `inspect` is following them.
    pub sheets: Vec<SheetHeader>,
    pub dragged: Option<Value>,
    /// The pixels of the frame at which this step has aimed its input.
    pub landed_at: Vec<[u32; 2]>,
    pub last_tap: Option<(Instant, Point)>,
    /// Text is inserted at once, but for its last key.
    pub types_quickly: bool,
    step_began: Option<Instant>,
    announced_navigation: Option<Instant>,
    announced_window: Option<Instant>,
}

impl BrowserState {
    pub fn new(secrets: Secrets, routes: Routes) -> Self {
        Self {
            mask: EventMask {
                secrets,
                being_typed: None,
            },
            routes,
            ..Self::default()
        }
    }

    pub fn begin_step(&mut self) {
        self.step_began = Some(Instant::now());
        self.chooser = None;
        self.mask.being_typed = None;
        self.network.begin_step();
    }

    /// The origins whose cookies and storage are ours to save or clear.
    /// In a person's browser, a site that a page only
    /// embeds or links to may hold their own sign-in.
    pub fn own_origins(&self) -> BTreeSet<String> {
        if self.context.is_some() {
            self.visited_origins.clone()
        } else {
            self.opened_origins.clone()
        }
    }

    /// Settling should wait for a navigation that has been asked for and has yet to begin.
    pub fn announce_navigation(&mut self) {
        self.announced_navigation = Some(Instant::now());
    }

    /// Something that this step started outside the page's own script, and that has not finished.
    pub fn unfinished(&self) -> Option<String> {
        let tab = self.tabs.current()?;
        // A frame that moves to another process may never say that it has loaded.
        // Its requests are still followed.
        let is_awaited = |(frame, since): (&String, &Instant)| {
            Some(*since) >= self.step_began
                && (*frame == tab.target || since.elapsed() < ANNOUNCEMENT_TIMEOUT)
        };
        let announcements = [self.announced_navigation, self.announced_window];
        if let Some(url) = self.network.awaited() {
            Some(format!("a request to {url}"))
        } else if tab.loading.iter().any(is_awaited)
            || announcements
                .iter()
                .flatten()
                .any(|since| since.elapsed() < ANNOUNCEMENT_TIMEOUT)
        {
            Some("the page to load".to_owned())
        } else {
            let name = self.running_downloads().next()?;
            Some(format!("the download of {name}"))
        }
    }

    pub fn running_downloads(&self) -> impl Iterator<Item = &str> {
        self.downloads
            .iter()
            .filter(|download| download.is_running())
            .map(|download| download.suggested_filename.as_str())
    }

    fn navigated(&mut self, session: Option<&str>, frame: FrameInfo) {
        self.network.forget_frame(&frame.id, &frame.loader_id);
        if frame.security_origin.starts_with("http") {
            self.visited_origins.insert(frame.security_origin);
        }
        let Some(tab) = self.tab_of(session).filter(|tab| tab.target == frame.id) else {
            return;
        };
        tab.is_unreachable = frame.unreachable_url.is_some();
        tab.has_crashed = false;
        tab.pending_url = None;
        tab.url = frame
            .unreachable_url
            .unwrap_or(frame.url + &frame.url_fragment);
        tab.loader = frame.loader_id;
        tab.loading.retain(|loading, _| *loading == frame.id);
        self.network.begin_document();
    }

    fn stopped_loading(&mut self, session: Option<&str>, frame: &str) {
        let Some(tab) = self.tab_of(session) else {
            return;
        };
        tab.loading.remove(frame);
        if tab.target == frame {
            tab.pending_url = None;
            tab.loading.clear();
        }
    }

    fn passage_of(&self, paused: &RequestPaused) -> Passage {
        let Some(filter) = &self.routes.filter else {
            return Passage::Send;
        };
        let kind = paused.resource_type.as_str();
        let is_in_a_main_frame = self.tabs.iter().any(|tab| tab.target == paused.frame_id);
        filter(&OutgoingRequest {
            method: &paused.request.method,
            url: &paused.request.url,
            body: &paused.request.post_data,
            is_navigation: kind == "Document" && is_in_a_main_frame,
            is_a_call: matches!(kind, "Document" | "XHR" | "Fetch" | "Ping"),
            follows_input: self.network.has_had_input,
        })
    }

    fn set_dialog(&mut self, session: Option<&str>, dialog: Option<DialogOpened>) {
        if let Some(tab) = self.tab_of(session) {
            tab.dialog = dialog;
        }
    }

    fn tab_of(&mut self, session: Option<&str>) -> Option<&mut Tab> {
        self.tabs.numbered_mut(*self.sessions.get(session?)?)
    }
}

impl BrowserState {
    /// Takes in an event that arrived at `now`. Returns the commands that must follow at once.
    pub(super) fn apply(
        &mut self,
        session: Option<&str>,
        event: Event,
        now: Instant,
    ) -> Vec<Outgoing> {
        let own = session.unwrap_or_default();
        let sender = Sender {
            session: own,
            mask: &self.mask,
            routes: &self.routes,
        };
        match event {
            Event::Attached(attached) => return self.attached(session, attached),
            Event::Detached(detached) => self.detached(&detached.session_id),
            Event::Crashed(_nothing) => match self.tab_of(session) {
                Some(tab) if tab.session == own => tab.has_crashed = true,
                _ => self
                    .js_contexts
                    .retain(|_, js_context| js_context.session != own),
            },

            Event::ContextCreated(created) if created.context.name == ISOLATED_WORLD => {
                self.js_contexts.insert(
                    created.context.aux_data.frame_id,
                    JsContext {
                        session: own.to_owned(),
                        context: created.context.id,
                    },
                );
            }
            Event::ContextCreated(_) => {}
            Event::ContextDestroyed(gone) => self.js_contexts.retain(|_, js_context| {
                js_context.session != own || js_context.context != gone.execution_context_id
            }),
            Event::ContextsCleared(_nothing) => self
                .js_contexts
                .retain(|_, js_context| js_context.session != own),
            Event::SheetAdded(added) => self.sheets.push(added.header),
            Event::ConsoleCalled(call) => self.console.called(&call, &self.mask),
            // A service worker that passes a request on throws when a route aborts it.
            Event::ExceptionThrown(thrown)
                if self.service_workers.contains(own)
                    && self.routes.aborts_any()
                    && thrown
                        .exception_details
                        .message()
                        .contains("Failed to fetch") => {}
            Event::ExceptionThrown(thrown) => {
                self.console.threw(&thrown.exception_details, &self.mask)
            }
            Event::ExceptionRevoked(revoked) => self.console.revoked(revoked.exception_id),
            Event::Logged(logged) => self.console.logged(&logged.entry, &self.mask),

            Event::NavigationRequested(asked) => {
                self.announced_navigation = (asked.disposition == "currentTab").then_some(now)
            }
            Event::WindowOpened(_nothing) => self.announced_window = Some(now),
            Event::NavigationStarted(started) => {
                let is_new_document = !started
                    .navigation_type
                    .to_lowercase()
                    .contains("samedocument");
                if let Some(tab) = self
                    .tab_of(session)
                    .filter(|tab| tab.target == started.frame_id && is_new_document)
                {
                    tab.pending_url = Some(started.url);
                    tab.loading.insert(started.frame_id, now);
                }
            }
            Event::LoadingStarted(frame) => {
                self.frames.insert(frame.frame_id.clone());
                self.announced_navigation = None;
                if let Some(tab) = self.tab_of(session) {
                    tab.loading.insert(frame.frame_id, now);
                }
            }
            Event::LoadingStopped(frame) => self.stopped_loading(session, &frame.frame_id),
            Event::FrameDetached(frame) if frame.reason != "swap" => {
                self.stopped_loading(session, &frame.frame_id);
                self.network.forget_frame(&frame.frame_id, "");
            }
            Event::FrameDetached(_) => {}
            Event::Navigated(navigated) => self.navigated(session, navigated.frame),
            Event::NavigatedWithin(moved) => {
                self.announced_navigation = None;
                if let Some(tab) = self
                    .tab_of(session)
                    .filter(|tab| tab.target == moved.frame_id)
                {
                    tab.url = moved.url;
                }
            }

            Event::DialogOpened(dialog) if dialog.r#type == "beforeunload" && self.is_leaving => {
                return vec![Outgoing::new(
                    session,
                    &HandleDialog {
                        accept: true,
                        prompt_text: None,
                    },
                )];
            }
            Event::DialogOpened(dialog) => self.set_dialog(session, Some(dialog)),
            Event::DialogClosed(_nothing) => self.set_dialog(session, None),
            Event::ChooserOpened(chooser) => self.chooser = Some((own.to_owned(), chooser)),
            Event::DragBegan(drag) => self.dragged = Some(drag.data),

            Event::RequestSent(sent) => self.network.sent(sent, &sender, now),
            Event::ResponseReceived(received) | Event::SocketAnswered(received) => self
                .network
                .responded(&received.request_id, &received.response, now),
            Event::RequestFinished(ended) | Event::RequestFailed(ended) => {
                self.network.ended(&ended, now)
            }
            Event::SocketCreated(socket) => self.network.socket_created(socket, &sender, now),
            Event::SocketUsed(_nothing) => {
                self.network.has_sent = true;
                self.network.has_used_a_socket |= self.network.has_had_input;
            }
            Event::SocketFailed(socket) => self.network.socket_failed(socket, now),
            Event::SocketClosed(socket) => self.network.socket_closed(&socket, now),
            Event::RequestPaused(paused) => {
                let passage = self.passage_of(&paused);
                return vec![self.routes.answer(session, &paused, passage)];
            }

            // A person's browser also tells of the downloads in their own tabs.
            Event::DownloadBegan(download)
                if self.context.is_none() && !self.frames.contains(&download.frame_id) => {}
            Event::DownloadBegan(download) => {
                self.announced_navigation = None;
                self.downloads.push(DownloadEvent {
                    state: "inProgress".to_owned(),
                    ..download
                });
            }
            Event::DownloadProgressed(progress) => {
                if let Some(known) = self
                    .downloads
                    .iter_mut()
                    .find(|known| known.guid == progress.guid)
                {
                    known.state = progress.state;
                    known.file_path = progress.file_path;
                }
            }
        }
        Vec::new()
    }
}

impl Listener for BrowserState {
    fn on_event(&mut self, session: Option<&str>, event: Event) -> Vec<Outgoing> {
        self.apply(session, event, Instant::now())
    }

    fn on_close(&mut self) {
        self.is_closed = true;
    }
}
