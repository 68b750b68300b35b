//! How messages travel: NUL-separated over a pipe to a browser of our own, or over a
//! WebSocket to someone else's.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde::Deserialize;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};
use url::{Position, Url};

pub type Sender = Box<dyn FnMut(String) -> io::Result<()> + Send>;

pub struct Transport {
    pub send: Sender,
    /// Blocks for the next message. None once the browser is gone.
    pub receive: Box<dyn FnMut() -> Option<String> + Send>,
}

impl Transport {
    pub fn pipe(mut to_browser: PipeWriter, from_browser: PipeReader) -> Self {
        let mut from_browser = BufReader::with_capacity(1 << 16, from_browser);
        Self {
            send: Box::new(move |message| to_browser.write_all((message + "\0").as_bytes())),
            receive: Box::new(move || {
                let mut message = Vec::new();
                from_browser.read_until(0, &mut message).ok()?;
                message.pop().filter(|end| *end == 0)?;
                Some(
                    String::from_utf8(message).unwrap_or_else(|bytes| {
                        String::from_utf8_lossy(bytes.as_bytes()).into_owned()
                    }),
                )
            }),
        }
    }

    /// Takes a `ws://` address, or the `http://` one that tells it.
    /// Shutting the stream down ends the transport.
    pub fn connect(address: &Url, timeout: Duration) -> io::Result<(Self, TcpStream)> {
        let address = if address.scheme() == "ws" {
            address.clone()
        } else {
            socket_address(address, timeout)?
        };
        let stream = dial(&address, timeout)?;
        let config = Some(
            WebSocketConfig::default()
                .max_frame_size(None)
                .max_message_size(None),
        );
        let (mut reader, _) =
            tungstenite::client::client_with_config(address.as_str(), stream.try_clone()?, config)
                .map_err(|error| io::Error::other(error.to_string()))?;
        stream.set_read_timeout(None)?;
        let mut writer = WebSocket::from_raw_socket(stream.try_clone()?, Role::Client, config);
        let transport = Self {
            send: Box::new(move |message| {
                writer
                    .send(Message::text(message))
                    .map_err(io::Error::other)
            }),
            receive: Box::new(move || {
                Some(reader.read().ok()?.to_text().unwrap_or_default().to_owned())
            }),
        };
        Ok((transport, stream))
    }
}

fn dial(address: &Url, timeout: Duration) -> io::Result<TcpStream> {
    let mut stream = Err(io::ErrorKind::NotFound.into());
    for candidate in address.socket_addrs(|| Some(9222))? {
        stream = stream.or_else(|_: io::Error| TcpStream::connect_timeout(&candidate, timeout));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(timeout))?;
    Ok(stream)
}

fn socket_address(address: &Url, timeout: Duration) -> io::Result<Url> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }
    let agent = ureq::Agent::config_builder()
        // The browser is where the user said, whatever HTTP_PROXY or a redirect may say.
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .build()
        .new_agent();
    let host = &address[Position::BeforeHost..Position::AfterPort];
    let mut response = agent
        .get(format!("http://{host}/json/version"))
        .call()
        .map_err(|error| match error {
            ureq::Error::Protocol(_) => not_a_browser(),
            other => other.into_io(),
        })?;
    let body = response
        .body_mut()
        .with_config()
        .limit(1 << 16)
        .read_to_vec()
        .map_err(|_| not_a_browser())?;
    let version: Version = serde_json::from_slice(&body).map_err(|_| not_a_browser())?;
    version
        .web_socket_debugger_url
        .parse()
        .map_err(|_| not_a_browser())
}

fn not_a_browser() -> io::Error {
    io::Error::other("what answers there is not a browser's debugging port")
}
