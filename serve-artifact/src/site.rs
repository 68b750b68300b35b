//! What is served, and which part answers each request.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crew_evidence::{Code, Result};
use crew_process::ProcessEnv;
use hyper::body::Incoming;
use hyper::{Method, Request, StatusCode, header};

use crate::actions::{self, Actions};
use crate::response::{self, HttpResponse};
use crate::sandboxed_frames::SandboxedFrames;
use crate::{Proxy, access, files};

pub struct Site {
    root: PathBuf,
    actions: Option<Actions>,
    proxies: Vec<Proxy>,
    sandbox: SandboxedFrames,
    pub(crate) action_timeout: Duration,
    pub(crate) allowed_hosts: Vec<String>,
}

impl Site {
    /// A built app: `folder/client/dist` if that exists, else the folder.
    pub fn app(folder: &Path, env: &ProcessEnv) -> Result<Self> {
        let mut site = Self::files(folder)?;
        // Decided once: a rebuild removes `client/dist` for a moment, and must not
        // expose what lies above it.
        if folder.join("client/dist").is_dir() {
            site.root = folder.join("client/dist");
        }
        site.actions = Some(Actions::new(folder, env));
        Ok(site)
    }

    /// Whether the build has code of its own for the server, which may keep data between requests.
    pub fn has_actions(folder: &Path) -> bool {
        folder.join(actions::FOLDER).is_dir()
    }

    /// A folder as it is.
    pub fn files(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            let error = format!("{} is not a folder", folder.display());
            return Err(Code::BadInput.because(
                error,
                "Build the app first, and name the folder that the build made.",
            ));
        }
        Ok(Self {
            root: folder.to_owned(),
            actions: None,
            proxies: Vec::new(),
            sandbox: SandboxedFrames::default(),
            action_timeout: Duration::from_secs(30),
            allowed_hosts: Vec::new(),
        })
    }

    #[must_use]
    pub fn with_proxies(self, proxies: Vec<Proxy>) -> Self {
        Self { proxies, ..self }
    }

    pub(crate) async fn respond(&self, request: Request<Incoming>) -> HttpResponse {
        let host = response::header(request.headers(), header::HOST);
        if !access::is_own_host(host, &self.allowed_hosts) {
            return response::text(
                StatusCode::FORBIDDEN,
                "This host name is not served. Allow it with --allow-host.",
            );
        }
        let path = request.uri().path();
        if let Some(proxy) = Proxy::for_path(&self.proxies, path) {
            return proxy.forward(request).await;
        }
        let is_get = request.method() == Method::GET;
        self.sandbox.note(&self.root, &request);
        if is_get && !path.starts_with("/__blobs/") && self.sandbox.may_be_asking(request.headers())
        {
            let mut response = files::respond(&self.root, &request);
            response.headers_mut().remove(response::RESOURCE_POLICY);
            return response;
        }
        if is_for_another_site(is_get, request.headers()) {
            return response::text(
                StatusCode::FORBIDDEN,
                "Another site's page may not use this server.",
            );
        }
        match (
            request.method(),
            &self.actions,
            path.strip_prefix("/__blobs/"),
        ) {
            (&Method::POST, Some(actions), _) if path.ends_with("/actions") => {
                actions.respond(request, self.action_timeout).await
            }
            (&Method::GET | &Method::HEAD, Some(actions), Some(key)) => actions.blob(key, &request),
            (&Method::GET | &Method::HEAD, ..) => files::respond(&self.root, &request),
            _ => response::text(StatusCode::METHOD_NOT_ALLOWED, "Files can only be read."),
        }
    }
}

pub(crate) fn is_for_another_site(is_get: bool, headers: &hyper::HeaderMap) -> bool {
    let header_text = |name| response::header(headers, name);
    let is_navigation = is_get && header_text("sec-fetch-mode") == "navigate";
    !is_navigation
        && access::is_from_another_site(
            header_text("origin"),
            header_text("sec-fetch-site"),
            header_text("host"),
        )
}
