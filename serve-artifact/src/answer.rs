//! Responses, and reading the headers that decide them.

use std::io;

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::header::{self, AsHeaderName, HeaderName, HeaderValue};
use hyper::{HeaderMap, Response, StatusCode};

pub type Body = UnsyncBoxBody<Bytes, io::Error>;
pub type Answer = Response<Body>;

/// A header's text, or nothing.
pub(crate) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

pub(crate) fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into())
        .map_err(|never| match never {})
        .boxed_unsync()
}

/// An answer of our own, which a browser must ask about before it uses it again.
pub(crate) fn new(status: StatusCode, headers: &[(HeaderName, &str)], body: Body) -> Answer {
    let mut answer = Response::new(body);
    *answer.status_mut() = status;
    answer
        .headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    // For a browser that sends no `Sec-Fetch-Site`, as none does to a plain-HTTP name.
    answer.headers_mut().insert(
        "cross-origin-resource-policy",
        HeaderValue::from_static("same-origin"),
    );
    let valid = headers
        .iter()
        .filter_map(|(name, value)| Some((name.clone(), HeaderValue::from_str(value).ok()?)));
    answer.headers_mut().extend(valid);
    answer
}

pub(crate) fn text(status: StatusCode, words: &str) -> Answer {
    new(
        status,
        &[(header::CONTENT_TYPE, "text/plain; charset=utf-8")],
        whole(format!("{words}\n")),
    )
}
