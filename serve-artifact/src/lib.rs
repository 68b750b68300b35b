//! Serves a built web app on loopback, as its real host would.

mod access;
mod actions;
mod files;
mod lookup;
mod node;
mod proxy;
mod response;
mod sandboxed_frames;
mod server;
mod site;

use crew_evidence::argument::{ReadPath, Seconds};
use crew_evidence::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use proxy::Proxy;
pub use server::Server;
pub use site::Site;

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// The built app. DIR/client/dist is served if it exists, else DIR
    #[arg(id = "folder", value_name = "DIR")]
    folder: ReadPath,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Pass this path, and all below it, to a backend. WebSockets and streams too
    #[arg(long, value_name = "PREFIX=URL")]
    #[serde(default)]
    proxy: Vec<Proxy>,
    /// How long a server action may take [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    /// Answer under this host name too, besides localhost
    #[arg(long, value_name = "NAME")]
    #[serde(default)]
    allow_host: Vec<String>,
}

/// Starts the server. It listens by the time this returns, and stops when it is dropped.
pub fn execute(request: Request, context: &Context) -> Result<Server> {
    let mut site =
        Site::app(&request.folder.resolve(context), context.env())?.with_proxies(request.proxy);
    site.action_timeout = Seconds::or(request.timeout, site.action_timeout.as_secs());
    site.allowed_hosts = request.allow_host;
    site.serve_on(request.port.unwrap_or(0))
}

/// Whether a request to a server on loopback names a foreign host, or comes from another site's page. A person may
/// still follow a link to it.
pub fn is_foreign_request(is_get: bool, headers: &hyper::HeaderMap) -> bool {
    !access::is_own_host(response::header(headers, "host"), &[])
        || site::is_for_another_site(is_get, headers)
}
