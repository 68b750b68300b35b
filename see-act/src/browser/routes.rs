//! What is done to requests on their way out:
//! faking a backend, keeping to a policy, adding headers.

use std::time::Duration;

use base64::prelude::*;

use super::headers::ExtraHeaders;
use crate::cdp::Outgoing;
use crate::cdp::commands::*;
use crate::cdp::events::RequestPaused;
use crate::request::Route;

/// A blank page that every origin has, from which to reach its storage without loading the app.
pub const SCRATCH_PATH: &str = "/.crew-qa-scratch";

#[derive(Clone, Default)]
pub struct Routes {
    routes: Vec<Route>,
    pub serves_scratch: bool,
    /// A request that it does not allow is blocked.
    pub policy: Option<crew_evidence::Policy>,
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

    pub fn is_empty(&self) -> bool {
        self.routes.is_empty()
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
        let is_on = cache_disabled || !self.headers.is_empty();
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

    /// What to do with a request, and whether its answer is then a fake. The newest route wins.
    pub fn answer(&self, session: Option<&str>, paused: &RequestPaused) -> (Outgoing, bool) {
        let request_id = paused.request_id.clone();
        let url = &paused.request.url;
        if self.serves_scratch && url.ends_with(SCRATCH_PATH) {
            return (
                Outgoing::new(session, &fulfil(paused, 200, "<link rel=icon href=data:,>")),
                true,
            );
        }
        if self
            .policy
            .as_ref()
            .is_some_and(|policy| !policy.may_load(url))
        {
            return (
                Outgoing::new(
                    session,
                    &FailRequest {
                        request_id,
                        error_reason: "BlockedByClient",
                    },
                ),
                false,
            );
        }
        let headers = self.headers.for_request(&paused.request);
        let Some(route) = self
            .routes
            .iter()
            .rfind(|route| route.glob.as_ref().is_some_and(|glob| glob.matches(url)))
        else {
            return (
                Outgoing::new(
                    session,
                    &ContinueRequest {
                        request_id,
                        headers,
                    },
                ),
                false,
            );
        };
        let is_preflight = paused.request.method == "OPTIONS"
            && header(paused, "access-control-request-method").is_some();
        let answer = match route.status {
            Some(_) if is_preflight => {
                return (Outgoing::new(session, &fulfil(paused, 204, "")), true);
            }
            Some(status) => Outgoing::new(
                session,
                &fulfil(paused, status, route.body.as_deref().unwrap_or_default()),
            ),
            None if route.abort => Outgoing::new(
                session,
                &FailRequest {
                    request_id,
                    error_reason: "ConnectionRefused",
                },
            ),
            None => Outgoing::new(
                session,
                &ContinueRequest {
                    request_id,
                    headers,
                },
            ),
        };
        (
            answer.after(route.delay.map(|delay| Duration::from_millis(delay.into()))),
            route.abort || route.status.is_some(),
        )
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
