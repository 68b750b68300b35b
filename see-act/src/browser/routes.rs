//! What is done to requests on their way out:
//! faking a backend, keeping to a policy, adding headers.

use std::time::Duration;

use base64::prelude::*;

use super::headers::ExtraHeaders;
use crate::cdp::Outgoing;
use crate::cdp::commands::*;
use crate::cdp::events::RequestPaused;
use crate::request::Route;
use crate::request_filter::{Passage, RequestFilter};

/// A blank page that every origin has, from which to reach its storage without loading the app.
pub const SCRATCH_PATH: &str = "/.crew-qa-scratch";

/// What the routes do to a request.
#[derive(Clone, Copy, PartialEq)]
pub enum Treatment {
    Real,
    Delayed,
    Faked,
}

#[derive(Clone, Default)]
pub struct Routes {
    routes: Vec<Route>,
    pub serves_scratch: bool,
    /// A request that it does not allow is blocked.
    pub policy: Option<crew_evidence::Policy>,
    pub filter: Option<RequestFilter>,
    pub headers: ExtraHeaders,
}

impl Routes {
    /// Adds, replaces or clears.
    pub fn apply(&mut self, route: &Route) {
        let glob = |route: &Route| route.glob.as_ref().map(ToString::to_string);
        self.routes
            .retain(|known| route.glob.is_some() && glob(known) != glob(route));
        if !route.clear {
            self.routes.push(route.clone());
        }
    }

    pub fn only_the_filter(&self) -> Self {
        Self {
            filter: self.filter.clone(),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.routes.is_empty()
    }

    /// The newest route wins.
    fn route_for(&self, url: &str) -> Option<&Route> {
        self.routes
            .iter()
            .rfind(|route| route.glob.as_ref().is_some_and(|glob| glob.matches(url)))
    }

    /// Going by the URL also covers a request that a service worker passes on as its own.
    pub fn treatment(&self, url: &str) -> Treatment {
        match self.route_for(url) {
            None => Treatment::Real,
            Some(route) if route.abort || route.status.is_some() => Treatment::Faked,
            Some(_) => Treatment::Delayed,
        }
    }

    pub fn aborts_any(&self) -> bool {
        self.routes.iter().any(|route| route.abort)
    }

    pub fn describe(&self) -> Vec<String> {
        let describe = |route: &Route| {
            let late = route.delay.map(|delay| format!("{delay} ms late"));
            let faults = [
                route.status.map(|status| status.to_string()),
                route.abort.then(|| "no answer".to_owned()),
                late,
            ];
            Some(format!(
                "{} → {}",
                route.glob.as_ref()?,
                faults.into_iter().flatten().collect::<Vec<_>>().join(", ")
            ))
        };
        self.routes.iter().filter_map(describe).collect()
    }

    /// Turns interception on or off for a session.
    /// A cached answer cannot be faked or blocked, so the cache may go too.
    pub fn commands(&self, session: &str) -> [Outgoing; 2] {
        let session = Some(session);
        let cache_disabled = !self.is_empty() || self.serves_scratch || self.policy.is_some();
        let is_on = cache_disabled || !self.headers.is_empty() || self.filter.is_some();
        let switch = if is_on {
            Outgoing::new(session, &EnableFetch {})
        } else {
            Outgoing::new(session, &DisableFetch {})
        };
        [
            switch,
            Outgoing::new(session, &SetCacheDisabled { cache_disabled }),
        ]
    }

    /// What to do with a request.
    pub fn answer(
        &self,
        session: Option<&str>,
        paused: &RequestPaused,
        passage: Passage,
    ) -> Outgoing {
        let url = &paused.request.url;
        let fail = |error_reason| {
            let request_id = paused.request_id.clone();
            Outgoing::new(
                session,
                &FailRequest {
                    request_id,
                    error_reason,
                },
            )
        };
        let pass_on = || {
            let command = ContinueRequest {
                request_id: paused.request_id.clone(),
                headers: self.headers.for_request(&paused.request),
            };
            Outgoing::new(session, &command)
        };
        let fake = |status, body| Outgoing::new(session, &fulfil(paused, status, body));

        if self.serves_scratch && url.ends_with(SCRATCH_PATH) {
            return fake(200, "<link rel=icon href=data:,>");
        }
        if self
            .policy
            .as_ref()
            .is_some_and(|policy| !policy.may_load(url))
        {
            return fail("BlockedByClient");
        }
        match passage {
            Passage::HoldBack => return fail("BlockedByClient"),
            Passage::Discard => return fake(204, ""),
            Passage::Send => {}
        }
        let Some(route) = self.route_for(url) else {
            return pass_on();
        };
        let is_preflight = paused.request.method == "OPTIONS"
            && header(paused, "access-control-request-method").is_some();
        let answer = match route.status {
            Some(_) if is_preflight => return fake(204, ""),
            Some(status) => fake(status, route.body.as_deref().unwrap_or_default()),
            None if route.abort => fail("ConnectionRefused"),
            None => pass_on(),
        };
        answer.after(route.delay.map(|delay| Duration::from_millis(delay.into())))
    }
}

fn header<'a>(paused: &'a RequestPaused, name: &str) -> Option<&'a str> {
    paused
        .request
        .headers
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.as_str())
}

/// The page's origin may read the fake, as it may read the real backend.
fn fulfil(paused: &RequestPaused, response_code: u16, body: &str) -> FulfillRequest {
    let content_type = match body.trim_start().chars().next() {
        Some('{' | '[') => "application/json",
        Some('<') => "text/html; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    let echo = |name| header(paused, name).unwrap_or("*");
    let headers = [
        ("Content-Type", content_type),
        ("Cache-Control", "no-cache"),
        ("Access-Control-Allow-Origin", echo("origin")),
        ("Access-Control-Allow-Credentials", "true"),
        (
            "Access-Control-Allow-Methods",
            echo("access-control-request-method"),
        ),
        (
            "Access-Control-Allow-Headers",
            echo("access-control-request-headers"),
        ),
    ];
    FulfillRequest {
        request_id: paused.request_id.clone(),
        response_code,
        response_phrase: "Simulated",
        response_headers: headers
            .map(|(name, value)| NameValue::new(name, value))
            .into(),
        body: BASE64_STANDARD.encode(body),
    }
}
