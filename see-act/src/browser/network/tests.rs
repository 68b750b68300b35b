//! Replays events that `record-events.mjs` saved from a real Chromium.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Network;
use crate::browser::BrowserState;
use crate::cdp::events::Event;
use crate::reply::RequestEntry;

const ORIGIN: &str = "http://127.0.0.1:8000";

#[derive(Deserialize)]
struct SavedEvent {
    ms: u64,
    method: String,
    params: Box<RawValue>,
}

struct Playback {
    state: BrowserState,
    events: VecDeque<SavedEvent>,
    start: Instant,
}

impl Playback {
    /// One scenario, in a step whose input has ended.
    fn of(scenario: &str) -> Self {
        let heading = format!(r#"{{"scenario":"{scenario}"}}"#);
        let events: VecDeque<SavedEvent> = include_str!("events.jsonl")
            .lines()
            .skip_while(|line| *line != heading)
            .skip(1)
            .take_while(|line| !line.starts_with(r#"{"scenario""#))
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert!(!events.is_empty(), "nothing is saved for {scenario}");
        let mut playback = Self {
            state: BrowserState::default(),
            events,
            start: Instant::now(),
        };
        playback.next_step();
        playback
    }

    fn next_step(&mut self) {
        self.network().begin_step();
        self.network().is_giving_input = false;
    }

    fn network(&mut self) -> &mut Network {
        &mut self.state.network
    }

    fn play_one(&mut self) -> String {
        let saved = self.events.pop_front().unwrap();
        let event = Event::parse(&saved.method, &saved.params).unwrap();
        let now = self.start + Duration::from_millis(saved.ms);
        self.state.apply(Some("tab"), event, now);
        saved.method
    }

    fn play_through(&mut self, method: &str) {
        while self.play_one() != method {}
    }

    fn play_all(&mut self) {
        while !self.events.is_empty() {
            self.play_one();
        }
    }

    /// Plays until the next request is sent, and says whether the step waits for anything then.
    fn waits_for_next_request(&mut self) -> bool {
        self.play_through("Network.requestWillBeSent");
        self.network().awaited().is_some()
    }

    fn waits_for_four_requests(&mut self) -> [bool; 4] {
        std::array::from_fn(|_| self.waits_for_next_request())
    }
}

fn lines(entries: Vec<RequestEntry>) -> Vec<String> {
    entries
        .iter()
        .map(|entry| entry.to_string().replace(ORIGIN, ""))
        .collect()
}

#[test]
fn failures_are_counted_and_reported_once() {
    let mut playback = Playback::of("failures");
    playback.play_all();
    let network = playback.network();
    assert_eq!(
        lines(network.take_failures()),
        [
            "failed request: GET /missing → 404 ×2",
            "failed request: GET /reset → net::ERR_EMPTY_RESPONSE",
            "failed request: GET http://localhost:8000/other → blocked by CORS",
        ]
    );
    assert_eq!(network.take_failures(), []);
    assert_eq!(network.listing().len(), 3);
    assert_eq!(network.awaited(), None);
}

#[test]
fn a_request_that_the_page_gives_up_is_no_failure() {
    let mut playback = Playback::of("cancelled");
    playback.play_all();
    let network = playback.network();
    assert_eq!(network.take_failures(), []);
    assert_eq!(lines(network.listing()), ["request: GET /held → cancelled"]);
}

#[test]
fn a_redirect_lists_each_hop_and_is_awaited_to_its_end() {
    let mut playback = Playback::of("redirect");
    assert!(playback.waits_for_next_request());
    assert!(playback.waits_for_next_request());
    assert_eq!(
        playback.network().awaited(),
        Some(&*format!("{ORIGIN}/new"))
    );
    playback.play_all();
    let network = playback.network();
    assert_eq!(
        lines(network.of_this_step()),
        ["request: GET /old → 302", "request: GET /new → 200"]
    );
    assert_eq!(network.awaited(), None);
    assert_eq!(network.take_failures(), []);
}

#[test]
fn a_fetch_is_done_at_its_headers() {
    let mut playback = Playback::of("redirect");
    playback.play_through("Network.responseReceived");
    assert_eq!(playback.network().awaited(), None);
}

#[test]
fn a_poll_is_not_awaited_from_its_third_turn_whatever_its_timestamp() {
    assert_eq!(
        Playback::of("poll").waits_for_four_requests(),
        [true, true, false, false]
    );
}

#[test]
fn a_poll_is_still_known_in_the_next_step() {
    let mut playback = Playback::of("poll");
    for _ in 0..3 {
        playback.play_through("Network.loadingFinished");
    }
    playback.next_step();
    assert!(!playback.waits_for_next_request());
}

#[test]
fn requests_in_a_burst_are_no_poll() {
    let mut playback = Playback::of("poll");
    for (event, ms) in playback.events.iter_mut().zip(0..) {
        event.ms = ms;
    }
    assert_eq!(playback.waits_for_four_requests(), [true; 4]);
}

#[test]
fn requests_that_input_causes_are_no_poll() {
    let mut playback = Playback::of("poll");
    playback.network().is_giving_input = true;
    assert_eq!(playback.waits_for_four_requests(), [true; 4]);
}

#[test]
fn a_long_poll_holds_up_only_the_step_that_began_it() {
    let mut playback = Playback::of("long poll");
    assert!(playback.waits_for_next_request());
    playback.next_step();
    assert_eq!(playback.network().awaited(), None);
    assert_eq!(
        playback.network().lingering(),
        Some(&*format!("{ORIGIN}/held"))
    );
    assert!(!playback.waits_for_next_request());
    assert_eq!(playback.network().lingering(), None);
}

#[test]
fn the_same_request_made_much_later_is_no_long_poll() {
    let mut playback = Playback::of("long poll");
    assert!(playback.waits_for_next_request());
    playback.next_step();
    playback.play_through("Network.responseReceived");
    playback.start += Duration::from_secs(1);
    assert!(playback.waits_for_next_request());
}

#[test]
fn a_body_that_is_cut_off_fails_in_spite_of_its_status() {
    let mut playback = Playback::of("body cut off");
    playback.play_through("Network.responseReceived");
    assert!(playback.network().awaited().is_some());
    assert_eq!(playback.network().take_failures(), []);
    playback.play_all();
    assert_eq!(
        lines(playback.network().take_failures()),
        ["failed request: GET /cut → net::ERR_CONTENT_LENGTH_MISMATCH"]
    );
}

#[test]
fn a_navigation_drops_the_old_documents_requests_and_keeps_its_own() {
    let mut playback = Playback::of("navigation");
    playback.play_through("Network.responseReceived");
    assert_eq!(
        lines(playback.network().listing()),
        ["request: GET /next → 200", "request: GET /held → pending"]
    );
    playback.play_through("Page.frameNavigated");
    assert_eq!(playback.network().lingering(), None);
    assert_eq!(
        playback.network().awaited(),
        Some(&*format!("{ORIGIN}/next"))
    );
    playback.play_all();
    let network = playback.network();
    assert_eq!(network.awaited(), None);
    assert_eq!(lines(network.listing()), ["request: GET /next → 200"]);
    assert_eq!(network.take_failures(), []);
}
