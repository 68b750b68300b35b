//! Passes a prefix to a backend, with its streams and WebSockets.

use std::fmt::{self, Display};
use std::io;
use std::str::FromStr;

use crew_evidence::argument::BadArgument;
use crew_evidence::text_argument;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::header::{self, HeaderValue};
use hyper::{Request, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

use crate::access;
use crate::response::{self, HttpResponse};

/// `PREFIX=URL`.
#[derive(Clone, Debug)]
pub struct Proxy {
    prefix: String,
    /// `host:port`.
    backend: String,
    /// The URL's own path, which goes in front of each request's.
    base: String,
}

text_argument!(Proxy);

impl FromStr for Proxy {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let wanted =
            "a proxy is PREFIX=URL with a plain http:// URL, such as /api=http://127.0.0.1:3000";
        let (prefix, url) = text
            .split_once('=')
            .filter(|(prefix, _)| prefix.starts_with('/'))
            .ok_or(wanted)?;
        let url = url
            .parse::<Uri>()
            .ok()
            .filter(|url| matches!(url.scheme_str(), Some("http" | "ws")))
            .ok_or(wanted)?;
        let prefix = prefix.trim_end_matches('/');
        let base = url.path().trim_end_matches('/');
        let backend = format!(
            "{}:{}",
            url.host().ok_or(wanted)?,
            url.port_u16().unwrap_or(80)
        );
        // `/api=http://host/api` means the same place, not `/api/api`.
        Ok(Self {
            prefix: prefix.to_owned(),
            backend,
            base: base.strip_suffix(prefix).unwrap_or(base).to_owned(),
        })
    }
}

impl Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.prefix.is_empty() {
            "/"
        } else {
            &self.prefix
        };
        write!(f, "{prefix}=http://{}{}", self.backend, self.base)
    }
}

impl Proxy {
    /// The one with the longest prefix. `/api` covers `/api/trips`, but not `/apiary`.
    pub(crate) fn for_path<'a>(proxies: &'a [Self], path: &str) -> Option<&'a Self> {
        let covers = |proxy: &&Self| {
            path.strip_prefix(&proxy.prefix)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        proxies
            .iter()
            .filter(covers)
            .max_by_key(|proxy| proxy.prefix.len())
    }

    pub(crate) async fn forward(&self, request: Request<Incoming>) -> HttpResponse {
        self.try_forward(request).await.unwrap_or_else(|error| {
            response::text(
                StatusCode::BAD_GATEWAY,
                &format!(
                    "The backend at {} does not answer: {}.",
                    self.backend,
                    crew_evidence::text::in_words(&error)
                ),
            )
        })
    }

    async fn try_forward(&self, mut request: Request<Incoming>) -> io::Result<HttpResponse> {
        let stream = TcpStream::connect(&self.backend).await?;
        stream.set_nodelay(true)?;
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream))
            .await
            .map_err(io::Error::other)?;
        tokio::spawn(connection.with_upgrades());
        let browser_side = hyper::upgrade::on(&mut request);
        let target = request
            .uri()
            .path_and_query()
            .map_or("/", |target| target.as_str());
        *request.uri_mut() = format!("{}{target}", self.base)
            .parse()
            .map_err(io::Error::other)?;
        // A local backend checks Origin against Host, so it must see the browser's.
        // A remote one needs its own name.
        if !access::is_own_host(&self.backend, &[]) {
            request.headers_mut().insert(
                header::HOST,
                HeaderValue::from_str(&self.backend).map_err(io::Error::other)?,
            );
        }
        let mut response = sender
            .send_request(request)
            .await
            .map_err(io::Error::other)?;
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            let backend_side = hyper::upgrade::on(&mut response);
            tokio::spawn(async move {
                let browser = browser_side.await.ok()?;
                let backend = backend_side.await.ok()?;
                tokio::io::copy_bidirectional(
                    &mut TokioIo::new(browser),
                    &mut TokioIo::new(backend),
                )
                .await
                .ok()
            });
        } else {
            for hop_by_hop in ["connection", "keep-alive"] {
                response.headers_mut().remove(hop_by_hop);
            }
            *response.version_mut() = hyper::Version::HTTP_11;
        }
        let location = response::header(response.headers(), header::LOCATION)
            .strip_prefix(&format!("http://{}{}/", self.backend, self.base));
        if let Some(through_us) =
            location.and_then(|path| HeaderValue::from_str(&format!("/{path}")).ok())
        {
            response.headers_mut().insert(header::LOCATION, through_us);
        }
        Ok(response.map(|body| body.map_err(io::Error::other).boxed_unsync()))
    }
}
