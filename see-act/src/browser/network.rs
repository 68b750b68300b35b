//! Requests: which have failed, and which a step should wait for.
//! It reads no clock, and is told the time.

mod polls;
mod sockets;

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use crew_evidence::text::{self, clipped};

use self::polls::{PollKey, Polls};
use super::SCRATCH_PATH;
use super::counted_log::CountedLog;
use super::event_mask::EventMask;
use super::routes::{Routes, Treatment};
use crate::cdp::events::{HttpResponse, RequestEnded, RequestSent};
use crate::reply::{RequestEntry, RequestKind};

/// Of the requests between two steps, and of the bodies that are being followed.
const MOST_REQUESTS: usize = 100_000;

struct PendingRequest {
    entry: RequestEntry,
    session: String,
    frame: String,
    loader: String,
    poll_key: PollKey,
    step: u64,
    sent_at: Instant,
    is_awaited: bool,
    /// The page had been given input when it sent this.
    follows_input: bool,
    treatment: Treatment,
    /// Its body may never be read, and then it never ends.
    is_done_at_headers: bool,
}

/// Where a request comes from, and what is done to it.
pub struct Sender<'a> {
    pub session: &'a str,
    pub mask: &'a EventMask,
    pub routes: &'a Routes,
}

/// A request, from any step, that has not ended.
pub struct Unanswered {
    pub id: String,
    /// Its method and its URL without the query.
    pub endpoint: String,
    /// That URL, if only the body is still to come, which the page may not care for.
    pub unread_body: Option<String>,
    pub frame: String,
    pub kind: RequestKind,
    /// It is meant to change something, and a person's input led to it.
    pub is_an_action: bool,
    pub sent_at: Instant,
}

#[derive(Default)]
pub struct Network {
    pending: HashMap<String, PendingRequest>,
    /// Those that are done at their headers. Their bodies may yet break off.
    bodies: HashMap<String, PendingRequest>,
    polls: Polls,
    /// Endpoints that a page called by itself, and that `wait --idle` gave up on.
    pub long_polls: HashSet<String>,
    step: u64,
    /// While input is being given, whatever starts is taken to be its doing.
    pub is_giving_input: bool,
    pub has_had_input: bool,
    /// Since the last input began.
    pub has_used_a_socket: bool,
    /// The page has sent something since the last input began, other than a poll.
    pub has_sent: bool,
    /// Grows whenever an awaited request ends.
    pub answers: u64,
    /// The status of the page that each frame last asked for.
    pub statuses: HashMap<String, u16>,
    all: CountedLog<RequestEntry, 10_000>,
    of_this_step: CountedLog<RequestEntry, MOST_REQUESTS>,
    unreported_failures: CountedLog<RequestEntry, MOST_REQUESTS>,
    /// The endpoints of requests that outlived their step, and ended with no answer.
    abandoned: Vec<String>,
}

impl Network {
    pub fn begin_step(&mut self) {
        self.step += 1;
        self.is_giving_input = true;
        self.of_this_step = CountedLog::default();
        self.polls.begin_step();
    }

    pub fn begin_input(&mut self) {
        self.has_had_input = true;
        self.has_sent = false;
        self.has_used_a_socket = false;
    }

    pub fn begin_document(&mut self) {
        self.polls = Polls::default();
        self.bodies.clear();
        self.has_had_input = false;
    }

    pub fn sent(&mut self, sent: RequestSent, sender: &Sender, now: Instant) {
        if let Some(redirect) = &sent.redirect_response {
            self.responded(&sent.request_id, redirect, now);
        }
        let url = &sent.request.url;
        let is_followed = ["http", "ws", "file"]
            .iter()
            .any(|scheme| url.starts_with(scheme));
        if !is_followed || url.ends_with(SCRATCH_PATH) || sent.r#type == "Preflight" {
            return;
        }
        let kind = kind_of(&sent.r#type);
        let treatment = match kind {
            RequestKind::WebSocket => Treatment::Real,
            _ => sender.routes.treatment(url),
        };
        let entry = RequestEntry {
            method: sent.request.method,
            url: clipped(&sender.mask.mask(url), 500).into_owned(),
            kind,
            simulated: treatment == Treatment::Faked,
            ..RequestEntry::default()
        };
        let poll_key = PollKey::of(url, &sent.request.post_data);
        let is_background = matches!(
            sent.r#type.as_str(),
            "EventSource" | "Ping" | "Media" | "Prefetch" | "CSPViolationReport"
        );
        let is_poll = self.polls.is_poll(poll_key, self.is_giving_input, now);
        let is_long_poll = !self.has_had_input && self.long_polls.contains(&endpoint(&entry));
        if !is_poll && !matches!(kind, RequestKind::Image | RequestKind::Font) {
            self.has_sent = true;
        }
        let request = PendingRequest {
            entry,
            session: sender.session.to_owned(),
            frame: sent.frame_id,
            loader: sent.loader_id,
            poll_key,
            step: self.step,
            sent_at: now,
            is_awaited: !is_background && !is_poll && !is_long_poll,
            follows_input: self.has_had_input,
            treatment,
            is_done_at_headers: sent.r#type == "Fetch",
        };
        self.pending.insert(sent.request_id, request);
    }

    pub fn responded(&mut self, id: &str, response: &HttpResponse, now: Instant) {
        let Some(request) = self.pending.get_mut(id) else {
            return;
        };
        request.entry.status = Some(response.status);
        let entry = request.entry.clone();
        if entry.kind == RequestKind::Document {
            self.statuses.insert(request.frame.clone(), response.status);
        }
        let is_a_stream = entry.kind == RequestKind::WebSocket
            || response.mime_type == "text/event-stream"
            || response.mime_type.starts_with("multipart/");
        if is_a_stream {
            self.complete(id, now);
        } else if request.is_done_at_headers {
            // The page script waits for the bodies that are read.
            if let Some(request) = self.complete(id, now)
                && self.bodies.len() < MOST_REQUESTS
            {
                self.bodies.insert(id.to_owned(), request);
            }
        }
        self.record(entry);
    }

    pub fn ended(&mut self, ended: &RequestEnded, now: Instant) {
        let mut entry = if let Some(request) = self.complete(&ended.request_id, now) {
            if ended.canceled {
                self.note_if_abandoned(&request);
            }
            request.entry
        } else if let Some(request) = self.bodies.remove(&ended.request_id) {
            request.entry
        } else {
            return;
        };
        // A body that breaks off is a failure too, whatever its status was.
        let broke_off = entry.status.is_some_and(|status| status < 400) && !ended.canceled;
        if ended.error_text.is_empty() || (entry.status.is_some() && !broke_off) {
            return;
        }
        entry.cancelled = ended.canceled;
        entry.error = Some(match (&ended.cors_error_status, &ended.blocked_reason) {
            (Some(_), _) => "blocked by CORS".to_owned(),
            (_, Some(reason)) => format!("blocked: {reason}"),
            _ => ended.error_text.clone(),
        });
        self.record(entry);
    }

    /// Stops following a request.
    pub fn forget(&mut self, id: &str) {
        self.pending.remove(id);
    }

    fn complete(&mut self, id: &str, now: Instant) -> Option<PendingRequest> {
        let request = self.pending.remove(id)?;
        if request.step < self.step {
            self.polls.note_late_answer(request.poll_key, now);
        } else if request.is_awaited {
            self.answers += 1;
        }
        Some(request)
    }

    fn record(&mut self, entry: RequestEntry) {
        if entry.has_failed() && !entry.is_for_favicon() {
            self.unreported_failures.add(entry.clone());
        }
        self.of_this_step.add(entry.clone());
        self.all.add(entry);
    }

    fn note_if_abandoned(&mut self, request: &PendingRequest) {
        if request.is_expected_to_end()
            && request.step < self.step
            && request.entry.status.is_none()
            && request.entry.kind == RequestKind::Fetch
        {
            self.abandoned.push(endpoint(&request.entry));
        }
    }

    /// Chromium sends no more events for the requests of a document that is gone.
    pub fn forget_frame(&mut self, frame: &str, except_loader: &str) {
        self.forget_all(|request| request.frame == frame && request.loader != except_loader);
    }

    pub fn forget_session(&mut self, session: &str) {
        self.forget_all(|request| request.session == session);
    }

    fn forget_all(&mut self, is_gone: impl Fn(&PendingRequest) -> bool) {
        let gone: Vec<_> = self
            .pending
            .extract_if(|_, request| is_gone(request))
            .collect();
        for (_, request) in gone {
            self.note_if_abandoned(&request);
        }
    }

    /// A request that this step started and that has not been answered.
    pub fn awaited(&self) -> Option<&str> {
        self.pending
            .values()
            .find(|request| request.is_awaited && request.step == self.step)
            .map(|request| request.entry.url.as_str())
    }

    /// A call to a backend, from an earlier step, that has not been answered.
    pub fn lingering(&self) -> Option<&str> {
        self.pending
            .values()
            .find(|request| request.is_awaited && request.entry.kind == RequestKind::Fetch)
            .map(|request| request.entry.url.as_str())
    }

    /// Oldest first.
    pub fn unanswered(&self) -> Vec<Unanswered> {
        let mut unanswered = Vec::new();
        for (id, request) in self.pending.iter().chain(&self.bodies) {
            if request.is_expected_to_end() {
                unanswered.push(Unanswered {
                    id: id.clone(),
                    endpoint: endpoint(&request.entry),
                    unread_body: self
                        .bodies
                        .contains_key(id)
                        .then(|| without_query(&request.entry.url).to_owned()),
                    frame: request.frame.clone(),
                    kind: request.entry.kind,
                    is_an_action: request.follows_input && request.entry.method != "GET",
                    sent_at: request.sent_at,
                });
            }
        }
        unanswered.sort_by_key(|request| request.sent_at);
        unanswered
    }

    /// No later step waits for this request. If it may be a long poll, none waits for its like.
    pub fn give_up_on(&mut self, id: &str, may_be_a_poll: bool) {
        if let Some(request) = self.pending.get_mut(id).or(self.bodies.get_mut(id)) {
            request.is_awaited = false;
            if may_be_a_poll && !request.follows_input {
                self.long_polls.insert(endpoint(&request.entry));
            }
        }
    }

    pub fn has_unreported(&self) -> bool {
        !self.unreported_failures.is_empty() || !self.abandoned.is_empty()
    }

    /// The requests whose outcome no reply will give. Call it before [`Self::take_failures`].
    pub fn take_unaccounted(&mut self) -> Vec<String> {
        let mut gaps = Vec::new();
        for endpoint in std::mem::take(&mut self.abandoned) {
            gaps.push(format!(
                "{endpoint}, which the page left before it was answered"
            ));
        }
        if self.unreported_failures.dropped > 0 {
            let requests = text::counted(self.unreported_failures.dropped, "failed request");
            gaps.push(format!("{requests}, as a step keeps only {MOST_REQUESTS}"));
        }
        gaps
    }

    pub fn of_this_step(&self) -> Vec<RequestEntry> {
        counted(self.of_this_step.folded())
    }

    pub fn take_failures(&mut self) -> Vec<RequestEntry> {
        counted(std::mem::take(&mut self.unreported_failures).folded())
    }

    /// All that were answered, then those that are not yet.
    pub fn listing(&self) -> Vec<RequestEntry> {
        let unanswered = self
            .pending
            .values()
            .filter(|request| request.entry.status.is_none());
        counted(
            self.all
                .folded()
                .into_iter()
                .chain(unanswered.map(|request| (request.entry.clone(), 1)))
                .collect(),
        )
    }
}

fn counted(entries: Vec<(RequestEntry, u32)>) -> Vec<RequestEntry> {
    entries
        .into_iter()
        .map(|(entry, count)| RequestEntry { count, ..entry })
        .collect()
}

impl PendingRequest {
    /// One that a route holds back is late on purpose.
    fn is_expected_to_end(&self) -> bool {
        self.is_awaited && self.treatment == Treatment::Real && !self.entry.is_for_favicon()
    }
}

fn endpoint(entry: &RequestEntry) -> String {
    format!("{} {}", entry.method, without_query(&entry.url))
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

fn kind_of(resource_type: &str) -> RequestKind {
    match resource_type {
        "Document" => RequestKind::Document,
        "Script" => RequestKind::Script,
        "Stylesheet" => RequestKind::Stylesheet,
        "Font" => RequestKind::Font,
        "Image" => RequestKind::Image,
        "Fetch" | "XHR" => RequestKind::Fetch,
        "WebSocket" => RequestKind::WebSocket,
        _ => RequestKind::Other,
    }
}

#[cfg(test)]
mod tests;
