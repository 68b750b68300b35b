//! The headers of `open --header`.
//! Each goes to the origin that was opened with it, and to no other.

use std::collections::BTreeMap;

use url::{Origin, Url};

use crate::cdp::commands::NameValue;
use crate::cdp::events::HttpRequest;
use crate::request::Header;

#[derive(Clone, Default)]
pub struct ExtraHeaders(Vec<(Origin, Header)>);

impl ExtraHeaders {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, opened: &Url, headers: &[Header]) {
        self.0.extend(
            headers
                .iter()
                .map(|header| (opened.origin(), header.clone())),
        );
    }

    /// All the headers to send with a request, or None if it gets none of ours.
    /// Each hop of a redirect is asked anew.
    pub fn for_request(&self, request: &HttpRequest) -> Option<Vec<NameValue>> {
        let origin = Url::parse(&request.url).ok()?.origin();
        let mut ours = self
            .0
            .iter()
            .filter(|(opened, _)| *opened == origin)
            .peekable();
        ours.peek()?;
        let own = request
            .headers
            .iter()
            .map(|(name, value)| NameValue::new(name, value));
        let all = own.chain(ours.map(|(_, header)| NameValue::new(&header.name, &header.value)));
        // Of two with one name, the later wins.
        let by_name: BTreeMap<String, NameValue> = all
            .map(|header| (header.name.to_lowercase(), header))
            .collect();
        Some(by_name.into_values().collect())
    }
}
