//! Files, with the types, ranges and validators that browsers need.

use std::fs::{File, Metadata};
use std::io::{self, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use futures_util::TryStreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use hyper::{HeaderMap, Method, Request, StatusCode, header};
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use crate::access;
use crate::lookup::{self, Answer};
use crate::response::{self, Body, HttpResponse};

/// Up to this size a file is read at once, which is quicker than handing it to another thread.
const CHUNK: u64 = 256 * 1024;

/// What a `Range` header asks for.
enum AskedRange {
    Whole,
    Part(Range<u64>),
    Unsatisfiable,
}

pub(crate) fn respond<B>(root: &Path, request: &Request<B>) -> HttpResponse {
    let headers = request.headers();
    let is_navigation = access::is_navigation(
        response::header(headers, "sec-fetch-mode"),
        response::header(headers, header::ACCEPT),
    );
    match lookup::answer(root, request.uri().path(), is_navigation) {
        Answer::File(file) => send(&file, request),
        Answer::Redirect(mut location) => {
            if let Some(query) = request.uri().query() {
                location += &format!("?{query}");
            }
            response::new(
                StatusCode::TEMPORARY_REDIRECT,
                &[(header::LOCATION, &location)],
                response::full_body(""),
            )
        }
        Answer::NotFoundPage(file) => {
            // With none of the request's headers, as a range or a validator would not fit a 404.
            let mut response = send(&file, &Request::new(()));
            *response.status_mut() = StatusCode::NOT_FOUND;
            response.headers_mut().remove(header::ETAG);
            response
        }
        Answer::NotFound => not_found(),
    }
}

pub(crate) fn not_found() -> HttpResponse {
    response::text(StatusCode::NOT_FOUND, "Not found.")
}

fn send<B>(path: &Path, request: &Request<B>) -> HttpResponse {
    send_as(path, &content_type(path), request)
}

pub(crate) fn send_as<B>(path: &Path, content_type: &str, request: &Request<B>) -> HttpResponse {
    match File::open(path).and_then(|file| send_open(file, content_type, request)) {
        Ok(response) => response,
        Err(error) if error.kind() == io::ErrorKind::NotFound => not_found(),
        Err(error) => response::text(
            StatusCode::INTERNAL_SERVER_ERROR,
            &format!("The file cannot be read: {error}"),
        ),
    }
}

fn send_open<B>(file: File, content_type: &str, request: &Request<B>) -> io::Result<HttpResponse> {
    let metadata = file.metadata()?;
    let headers = request.headers();
    let size = metadata.len();
    let tag = entity_tag(&metadata);
    let mut known = response::header(headers, header::IF_NONE_MATCH)
        .split(',')
        .map(|known| known.trim().trim_start_matches("W/"));
    if known.any(|known| known == tag || known == "*") {
        return Ok(response::new(
            StatusCode::NOT_MODIFIED,
            &[(header::ETAG, &tag)],
            response::full_body(""),
        ));
    }
    let (status, part) = match asked_range(headers, &tag, size) {
        AskedRange::Whole => (StatusCode::OK, 0..size),
        AskedRange::Part(part) => (StatusCode::PARTIAL_CONTENT, part),
        AskedRange::Unsatisfiable => {
            let whole = [(header::CONTENT_RANGE, &*format!("bytes */{size}"))];
            return Ok(response::new(
                StatusCode::RANGE_NOT_SATISFIABLE,
                &whole,
                response::full_body(""),
            ));
        }
    };
    let length = (part.end - part.start).to_string();
    let range = format!("bytes {}-{}/{size}", part.start, part.end.saturating_sub(1));
    let mut described = vec![
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_LENGTH, &length),
        (header::ETAG, &tag),
        (header::ACCEPT_RANGES, "bytes"),
    ];
    if status == StatusCode::PARTIAL_CONTENT {
        described.push((header::CONTENT_RANGE, &range));
    }
    let body = if request.method() == Method::HEAD {
        response::full_body("")
    } else {
        read(file, part)?
    };
    Ok(response::new(status, &described, body))
}

/// There is no `Last-Modified`: it counts whole seconds, and a rebuild is quicker than that.
fn entity_tag(file: &Metadata) -> String {
    format!(
        "\"{:x}-{:x}-{:x}.{:x}\"",
        file.ino(),
        file.len(),
        file.ctime(),
        file.ctime_nsec()
    )
}

/// A header that is malformed, stale or names several ranges gets the whole file.
fn asked_range(headers: &HeaderMap, tag: &str, size: u64) -> AskedRange {
    let condition = response::header(headers, header::IF_RANGE);
    if !condition.is_empty() && condition != tag {
        return AskedRange::Whole;
    }
    let Ok(asked) = http_range_header::parse_range_header(response::header(headers, header::RANGE))
    else {
        return AskedRange::Whole;
    };
    let [range] = asked.ranges.as_slice() else {
        return AskedRange::Whole;
    };
    let start = match range.start {
        http_range_header::StartPosition::Index(start) => start,
        http_range_header::StartPosition::FromLast(length) => size.saturating_sub(length),
    };
    let end = match range.end {
        http_range_header::EndPosition::Index(last) => last.saturating_add(1).min(size),
        http_range_header::EndPosition::LastByte => size,
    };
    if start < end {
        AskedRange::Part(start..end)
    } else {
        AskedRange::Unsatisfiable
    }
}

fn read(mut file: File, part: Range<u64>) -> io::Result<Body> {
    let length = part.end - part.start;
    if length <= CHUNK {
        let mut bytes = vec![0; length as usize];
        file.read_exact_at(&mut bytes, part.start)?;
        return Ok(response::full_body(bytes));
    }
    file.seek(SeekFrom::Start(part.start))?;
    let chunks =
        ReaderStream::with_capacity(tokio::fs::File::from_std(file).take(length), CHUNK as usize);
    Ok(StreamBody::new(chunks.map_ok(Frame::data)).boxed_unsync())
}

pub(crate) fn content_type(path: &Path) -> String {
    let guess = mime_guess::from_path(path)
        .first_raw()
        .unwrap_or("application/octet-stream");
    let is_text =
        guess.starts_with("text/") || guess.ends_with("javascript") || guess.ends_with("json");
    if is_text {
        format!("{guess}; charset=utf-8")
    } else {
        guess.to_owned()
    }
}
