//! Responses, and reading the headers that decide them.

use std::io;

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::header::{self, AsHeaderName, HeaderName, HeaderValue};
use hyper::{HeaderMap, Response, StatusCode};

pub type Body = UnsyncBoxBody<Bytes, io::Error>;
pub type HttpResponse = Response<Body>;

/// A header's text, or nothing.
pub(crate) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

pub(crate) fn full_body(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into())
        .map_err(|never| match never {})
        .boxed_unsync()
}

/// An answer of our own, which a browser must ask about before it uses it again.
pub(crate) const RESOURCE_POLICY: &str = "cross-origin-resource-policy";

pub(crate) fn new(status: StatusCode, headers: &[(HeaderName, &str)], body: Body) -> HttpResponse {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    // For a browser that sends no `Sec-Fetch-Site`, as none does to a plain-HTTP name.
    response
        .headers_mut()
        .insert(RESOURCE_POLICY, HeaderValue::from_static("same-origin"));
    let valid = headers
        .iter()
        .filter_map(|(name, value)| Some((name.clone(), HeaderValue::from_str(value).ok()?)));
    response.headers_mut().extend(valid);
    response
}

pub(crate) fn text(status: StatusCode, words: &str) -> HttpResponse {
    new(
        status,
        &[(header::CONTENT_TYPE, "text/plain; charset=utf-8")],
        full_body(format!("{words}\n")),
    )
}
