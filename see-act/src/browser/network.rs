//! Requests: which have failed, and which a step should wait for.
//! It reads no clock, and is told the time.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use crew_evidence::text::clipped;

use super::SCRATCH_PATH;
use super::counted_log::CountedLog;
use super::event_mask::EventMask;
use crate::cdp::events::{HttpResponse, RequestEnded, RequestSent};
use crate::reply::RequestEntry;

/// A request made this often, unprompted and spaced out, is a poll.
const TURNS_OF_A_POLL: u32 = 3;
const LEAST_SPACING: Duration = Duration::from_millis(20);
/// A request made this soon after the same one from an earlier step was answered is
/// the next turn of a long poll.
const LONG_POLL_GAP: Duration = Duration::from_millis(250);

struct PendingRequest {
    entry: RequestEntry,
    session: String,
    frame: String,
    loader: String,
    kind: String,
    poll_key: u64,
    step: u64,
    is_awaited: bool,
}

/// What is known of the requests that share a [`poll_key`].
#[derive(Default)]
struct PollStats {
    turns: u32,
    last_turn: Option<Instant>,
    /// When one that an earlier step had started was answered.
    outlived_its_step: Option<Instant>,
}

#[derive(Default)]
pub struct Network {
    pending: HashMap<String, PendingRequest>,
    polls: HashMap<u64, PollStats>,
    faked: HashSet<String>,
    step: u64,
    /// While input is being given, whatever starts is taken to be its doing.
    pub is_giving_input: bool,
    /// Grows whenever an awaited request ends.
    pub answers: u64,
    /// The status of the page that each frame last asked for.
    pub statuses: HashMap<String, u16>,
    all: CountedLog<RequestEntry, 10_000>,
    of_this_step: CountedLog<RequestEntry, 2_000>,
    unreported_failures: CountedLog<RequestEntry, 500>,
}

impl Network {
    pub fn begin_step(&mut self) {
        self.step += 1;
        self.is_giving_input = true;
        self.of_this_step = CountedLog::default();
        self.polls.retain(|_, stats| stats.turns >= TURNS_OF_A_POLL);
    }

    pub fn sent(&mut self, session: &str, sent: RequestSent, mask: &EventMask, now: Instant) {
        if let Some(redirect) = &sent.redirect_response {
            self.responded(&sent.request_id, redirect, now);
        }
        let url = &sent.request.url;
        if !(url.starts_with("http") || url.starts_with("file"))
            || url.ends_with(SCRATCH_PATH)
            || sent.r#type == "Preflight"
        {
            return;
        }
        let poll_key = poll_key(url, &sent.request.post_data);
        let is_background = matches!(
            sent.r#type.as_str(),
            "EventSource" | "WebSocket" | "Ping" | "Media" | "Prefetch" | "CSPViolationReport"
        );
        let is_awaited = !is_background && !self.is_poll(poll_key, now);
        let entry = RequestEntry {
            method: sent.request.method,
            url: clipped(&mask.mask(url), 500).into_owned(),
            ..RequestEntry::default()
        };
        let request = PendingRequest {
            entry,
            session: session.to_owned(),
            frame: sent.frame_id,
            loader: sent.loader_id,
            kind: sent.r#type,
            poll_key,
            step: self.step,
            is_awaited,
        };
        self.pending.insert(sent.request_id, request);
    }

    /// Counts a request as one more turn of its kind, and says whether that kind is a poll.
    fn is_poll(&mut self, poll_key: u64, now: Instant) -> bool {
        if self.polls.len() > 10_000 {
            self.polls.clear();
        }
        let stats = self.polls.entry(poll_key).or_default();
        let earlier_turn_ended = stats.outlived_its_step.take();
        if self.is_giving_input {
            return false;
        }
        if earlier_turn_ended.is_some_and(|ended| now.duration_since(ended) < LONG_POLL_GAP) {
            stats.turns = TURNS_OF_A_POLL;
        }
        if stats
            .last_turn
            .is_none_or(|last| now.duration_since(last) >= LEAST_SPACING)
        {
            stats.turns += 1;
        }
        stats.last_turn = Some(now);
        stats.turns >= TURNS_OF_A_POLL
    }

    pub fn faked(&mut self, id: &str) {
        self.faked.insert(id.to_owned());
    }

    pub fn responded(&mut self, id: &str, response: &HttpResponse, now: Instant) {
        let Some(request) = self.pending.get_mut(id) else {
            return;
        };
        request.entry.status = Some(response.status);
        request.entry.simulated = self.faked.remove(id);
        if request.kind == "Document" {
            self.statuses.insert(request.frame.clone(), response.status);
        }
        // A fetch whose body is never read never ends.
        // The page script follows the bodies that are read.
        let is_done = request.kind == "Fetch"
            || response.mime_type == "text/event-stream"
            || response.mime_type.starts_with("multipart/");
        let entry = request.entry.clone();
        self.record(entry);
        if is_done {
            self.complete(id, now);
        }
    }

    pub fn ended(&mut self, ended: &RequestEnded, now: Instant) {
        let Some(PendingRequest { mut entry, .. }) = self.complete(&ended.request_id, now) else {
            return;
        };
        // A body that breaks off is a failure too, whatever its status was.
        let broke_off = entry.status.is_some_and(|status| status < 400) && !ended.canceled;
        if ended.error_text.is_empty() || (entry.status.is_some() && !broke_off) {
            return;
        }
        entry.simulated = self.faked.remove(&ended.request_id);
        entry.cancelled = ended.canceled;
        entry.error = Some(match (&ended.cors_error_status, &ended.blocked_reason) {
            (Some(_), _) => "blocked by CORS".to_owned(),
            (_, Some(reason)) => format!("blocked: {reason}"),
            _ => ended.error_text.clone(),
        });
        self.record(entry);
    }

    fn complete(&mut self, id: &str, now: Instant) -> Option<PendingRequest> {
        let request = self.pending.remove(id)?;
        if request.step < self.step {
            self.polls
                .entry(request.poll_key)
                .or_default()
                .outlived_its_step = Some(now);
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

    /// Chromium sends no more events for the requests of a document that is gone.
    pub fn forget_frame(&mut self, frame: &str, except_loader: &str) {
        self.pending
            .retain(|_, request| request.frame != frame || request.loader == except_loader);
    }

    pub fn forget_session(&mut self, session: &str) {
        self.pending.retain(|_, request| request.session != session);
    }

    pub fn forget_polls(&mut self) {
        self.polls.clear();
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
        let lingers = |request: &&PendingRequest| {
            request.is_awaited && matches!(request.kind.as_str(), "Fetch" | "XHR")
        };
        self.pending
            .values()
            .find(lingers)
            .map(|request| request.entry.url.as_str())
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

/// Equal for the turns of one poll, which differ at most by a timestamp or a random number.
fn poll_key(url: &str, body: &str) -> u64 {
    let steady = |text: &str| -> Vec<String> {
        let is_volatile = |piece: &&str| {
            piece.bytes().filter(u8::is_ascii_digit).count() >= 10
                && !piece.contains(char::is_alphabetic)
        };
        text.split(['=', '&', '?', ':', ',', '}', '/'])
            .filter(|piece| !is_volatile(piece))
            .map(str::to_owned)
            .collect()
    };
    BuildHasherDefault::<DefaultHasher>::default().hash_one((steady(url), steady(body)))
}

#[cfg(test)]
mod tests;
