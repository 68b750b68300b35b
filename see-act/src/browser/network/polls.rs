//! Tells the turns of a poll from requests that a step should wait for.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

/// A request made this often, unprompted and spaced out, is a poll.
const TURNS_OF_A_POLL: u32 = 3;
const LEAST_SPACING: Duration = Duration::from_millis(20);
/// A request made this soon after the same one from an earlier step was answered is
/// the next turn of a long poll.
const LONG_POLL_GAP: Duration = Duration::from_millis(250);
const MOST_KEYS: usize = 10_000;

/// Equal for the turns of one poll, which differ at most by a timestamp or a random number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PollKey(u64);

#[derive(Default)]
struct PollStats {
    turns: u32,
    last_turn: Option<Instant>,
    /// When one that an earlier step had started was answered.
    outlived_its_step: Option<Instant>,
}

#[derive(Default)]
pub struct Polls(HashMap<PollKey, PollStats>);

impl PollKey {
    pub fn of(url: &str, body: &str) -> Self {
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
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one((steady(url), steady(body))))
    }
}

impl Polls {
    pub fn begin_step(&mut self) {
        self.0.retain(|_, stats| stats.turns >= TURNS_OF_A_POLL);
    }

    /// Counts a request as one more turn of its kind, and says whether that kind is a poll.
    pub fn is_poll(&mut self, key: PollKey, is_giving_input: bool, now: Instant) -> bool {
        if self.0.len() > MOST_KEYS {
            self.0.clear();
        }
        let stats = self.0.entry(key).or_default();
        let earlier_turn_ended = stats.outlived_its_step.take();
        if is_giving_input {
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

    pub fn note_late_answer(&mut self, key: PollKey, now: Instant) {
        self.0.entry(key).or_default().outlived_its_step = Some(now);
    }
}
