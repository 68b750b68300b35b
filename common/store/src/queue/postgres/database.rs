//! A PostgreSQL URL, read as psql reads it.

use std::fmt::{self, Display};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use postgres::config::{Host, SslMode};
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, TlsVerification};
use crate::Error;
use crate::queue::Result;

const TIME_TO_CONNECT: Duration = Duration::from_secs(10);
/// After so long with no answer from the server's machine, a connection counts as lost.
const SILENCE: Duration = Duration::from_secs(20);

/// Where a shared queue is. It displays without its password.
#[derive(Clone)]
pub struct Database {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Database {
    pub fn at(url: &str) -> Result<Self> {
        // The parser's own words could quote a piece of the password.
        let malformed = || {
            Error::BadUrl(
                "it is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE".to_owned(),
            )
        };
        let (place, query) = url.trim().split_once('?').unwrap_or((url.trim(), ""));
        if !place.starts_with("postgres://") && !place.starts_with("postgresql://")
            || place.matches('@').count() > 1
        {
            return Err(malformed());
        }
        let (ours, others): (Vec<&str>, Vec<&str>) = query
            .split('&')
            .partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
        let value = |key| ours.iter().rev().find_map(|pair| pair.strip_prefix(key));
        let roots = value("sslrootcert=").map(|path| percent_decode_str(path).decode_utf8_lossy());
        let usual = if roots.as_deref() == Some("system") {
            "verify-full"
        } else {
            "prefer"
        };
        let (mode, verification) = match value("sslmode=").unwrap_or(usual) {
            "disable" => (SslMode::Disable, TlsVerification::None),
            "allow" | "prefer" => (SslMode::Prefer, TlsVerification::None),
            "require" if roots.is_none() => (SslMode::Require, TlsVerification::None),
            "require" | "verify-ca" => (SslMode::Require, TlsVerification::Issuer),
            "verify-full" => (SslMode::Require, TlsVerification::IssuerAndName),
            _ => {
                return Err(Error::BadUrl(
                    "its sslmode is not disable, prefer, require, verify-ca or verify-full"
                        .to_owned(),
                ));
            }
        };
        let mut config: Config = format!("{place}?{}", others.join("&"))
            .parse()
            .map_err(|_| malformed())?;
        if config.get_hosts().is_empty() {
            return Err(malformed());
        }
        let timeout = config
            .get_connect_timeout()
            .copied()
            .unwrap_or(TIME_TO_CONNECT);
        config
            .ssl_mode(mode)
            .connect_timeout(timeout)
            .keepalives_idle(SILENCE)
            .tcp_user_timeout(SILENCE);
        Ok(Self {
            config,
            tls: tls::connector(verification, roots.as_deref()).map_err(Error::BadUrl)?,
        })
    }

    /// The driver's own time limit ends where the server has accepted the socket, so
    /// this one covers the rest.
    pub(super) fn connect(&self) -> Result<Client> {
        let Self { config, tls } = self.clone();
        let (answer, answered) = std::sync::mpsc::channel();
        let timeout = config.get_connect_timeout().copied().unwrap_or_default()
            * config.get_hosts().len() as u32;
        std::thread::spawn(move || drop(answer.send(config.connect(tls))));
        let silent =
            |_| Error::Postgres(format!("it did not answer within {} s", timeout.as_secs()));
        Ok(answered.recv_timeout(timeout).map_err(silent)??)
    }
}

impl Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => String::new(),
        };
        let name = self
            .config
            .get_dbname()
            .or(self.config.get_user())
            .unwrap_or_default();
        write!(
            f,
            "the database {name} at {host}:{}",
            self.config.get_ports().first().unwrap_or(&5432)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_piece_of_the_password_is_shown_whether_or_not_the_url_is_sound() {
        let urls = [
            "postgres://ada:hunter2@db.example:6543/crew?sslmode=require",
            "postgres://db.example/crew?password=hunter2",
            "postgres://ada:x@hunter2@db.example/crew",
            "postgres://ada:x/hunter2@db.example/crew",
            "postgres://ada:x?hunter2@db.example/crew",
            "postgres://ada:hunter2/crew",
            "mysql://ada:hunter2@db.example/crew",
            "postgres://ada:hunter2@db.example/crew?sslmode=maybe",
        ];
        let said = urls.map(|url| {
            Database::at(url).map_or_else(|error| error.to_string(), |found| found.to_string())
        });
        assert_eq!(said[0], "the database crew at db.example:6543");
        assert!(
            said.iter().all(|said| !said.contains("hunter2")),
            "{said:?}"
        );
    }
}
