//! What is served, and which part answers each request.

use std::path::{Path, PathBuf};

use crew_evidence::{Code, Result};
use crew_process::Surroundings;
use hyper::body::Incoming;
use hyper::{Method, Request, StatusCode, header};

use crate::answer::{self, Answer};
use crate::{files, paths};

pub struct Site {
    folder: PathBuf,
    root: PathBuf,
    pub(crate) allowed_hosts: Vec<String>,
}

impl Site {
    /// A built app: `folder/client/dist` if that exists, else the folder.
    pub fn app(folder: &Path, _around: &Surroundings) -> Result<Self> {
        let mut site = Self::files(folder)?;
        // Decided once: a rebuild removes `client/dist` for a moment, and must not expose what lies above it.
        if folder.join("client/dist").is_dir() {
            site.root = site.folder.join("client/dist");
        }
        Ok(site)
    }

    /// A folder as it is.
    pub fn files(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            let error = format!("{} is not a folder", folder.display());
            return Err(Code::BadInput.because(error, "Build the app first, and name the folder that the build made."));
        }
        Ok(Self { folder: folder.to_owned(), root: folder.to_owned(), allowed_hosts: Vec::new() })
    }

    pub(crate) async fn answer(&self, request: Request<Incoming>) -> Answer {
        let host = answer::header(request.headers(), header::HOST);
        if !paths::is_own_host(host, &self.allowed_hosts) {
            return answer::text(StatusCode::FORBIDDEN, "This host name is not served. Allow it with --allow-host.");
        }
        match *request.method() {
            Method::GET | Method::HEAD => files::answer(&self.root, &request),
            _ => answer::text(StatusCode::METHOD_NOT_ALLOWED, "Files can only be read."),
        }
    }
}
