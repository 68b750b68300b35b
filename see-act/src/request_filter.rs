//! Lets a caller hold back the requests that a page would send.

use std::sync::Arc;

/// A request that has yet to leave the browser.
pub struct OutgoingRequest<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub body: &'a str,
    /// It would replace the page of a tab.
    pub is_navigation: bool,
    /// It is a document, a call to a backend or a beacon, as against a file that a page uses.
    pub is_a_call: bool,
    /// The page has been given input since it loaded.
    pub follows_input: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passage {
    Send,
    /// The page is told that it failed.
    HoldBack,
    /// The page is told that it succeeded, with no content.
    Discard,
}

/// It is called on the thread that follows the browser's events, and must not call the browser.
pub type RequestFilter = Arc<dyn Fn(&OutgoingRequest) -> Passage + Send + Sync>;
