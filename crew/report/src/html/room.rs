//! What keeps a report's size within a bound, however large its attempt is.

use std::collections::BTreeSet;

use askama::Template;

use crate::image_store::ImageStore;

pub struct Room<'a> {
    pub images: ImageStore<'a>,
    pub steps: TextRoom,
    /// For findings, changes and logs, which many steps must not crowd out.
    pub findings: TextRoom,
}

impl Default for Room<'_> {
    fn default() -> Self {
        Self {
            images: ImageStore::default(),
            steps: TextRoom { bytes: 4_500_000 },
            findings: TextRoom { bytes: 1_000_000 },
        }
    }
}

pub struct TextRoom {
    bytes: usize,
}

impl TextRoom {
    /// Few parts are smaller.
    const LEAST_USEFUL: usize = 5_000;

    pub fn is_used_up(&self) -> bool {
        self.bytes < Self::LEAST_USEFUL
    }

    /// The part as HTML, if it fits. It is not made once the room is used up.
    pub fn fit<T: Template>(&mut self, part: impl FnOnce() -> T) -> Option<String> {
        if self.is_used_up() {
            return None;
        }
        let html = part().render().ok()?;
        self.bytes = self.bytes.checked_sub(html.len())?;
        Some(html)
    }
}

/// The parts of a list that fit.
#[derive(Default)]
pub struct Fitted {
    pub html: String,
    pub count: usize,
    pub left_out: usize,
}

impl FromIterator<Option<String>> for Fitted {
    fn from_iter<I: IntoIterator<Item = Option<String>>>(parts: I) -> Self {
        let mut fitted = Self::default();
        for part in parts {
            fitted.count += 1;
            match part {
                Some(html) => fitted.html += &html,
                None => fitted.left_out += 1,
            }
        }
        fitted
    }
}

/// The steps of one attempt that are in the file. Only those are linked to.
pub struct Anchors {
    /// Keeps its ids apart from another attempt's.
    pub prefix: String,
    pub steps: BTreeSet<u32>,
}

impl Anchors {
    pub fn id(&self, step: u32) -> Option<String> {
        self.steps
            .contains(&step)
            .then(|| step_id(&self.prefix, step))
    }
}

pub fn step_id(prefix: &str, step: u32) -> String {
    format!("{prefix}step-{step}")
}
