//! A sandboxed frame has no origin, so it asks for its own scripts, styles and pictures as another
//! site would that does not name itself. Only a site that may have such a frame answers these.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use hyper::{HeaderMap, Request};

use crate::lookup::{self, Answer};
use crate::response::header;

#[derive(Default)]
pub(crate) struct SandboxedFrames {
    may_exist: AtomicBool,
}

impl SandboxedFrames {
    /// One may exist once the site has put a page of its own in a frame, or has a page that says so.
    pub(crate) fn note<B>(&self, root: &Path, request: &Request<B>) {
        let headers = request.headers();
        if header(headers, "sec-fetch-mode") != "navigate" || self.may_exist.load(Ordering::Relaxed)
        {
            return;
        }
        let is_own_frame = header(headers, "sec-fetch-dest") == "iframe"
            && header(headers, "sec-fetch-site") == "same-origin";
        let says_so = || match lookup::answer(root, request.uri().path(), true) {
            Answer::File(page) if page.extension().is_some_and(|kind| kind == "html") => {
                fs::read_to_string(page).is_ok_and(|markup| markup.contains("sandbox"))
            }
            _ => false,
        };
        if is_own_frame || says_so() {
            self.may_exist.store(true, Ordering::Relaxed);
        }
    }

    /// The browser lets a page use what it gets for such a request, but not read it.
    pub(crate) fn may_be_asking(&self, headers: &HeaderMap) -> bool {
        let kinds = ["script", "style", "image", "audio", "video"];
        self.may_exist.load(Ordering::Relaxed)
            && header(headers, "sec-fetch-site") == "cross-site"
            && header(headers, "sec-fetch-mode") == "no-cors"
            && kinds.contains(&header(headers, "sec-fetch-dest"))
            && header(headers, "referer").is_empty()
    }
}
