//! A PostgreSQL URL, read as psql reads it.

use std::fmt::{self, Display};
use std::path::Path;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, TlsFiles, TlsVerification};
use crate::Error;
use crate::queue::Result;

/// Each has a variable too, such as PGSSLMODE.
const TLS_KEYS: [&str; 4] = ["sslmode", "sslrootcert", "sslcert", "sslkey"];
const TIME_TO_CONNECT: Duration = Duration::from_secs(10);
/// After so long with no answer from the server's machine, a connection counts as lost.
const SILENCE: Duration = Duration::from_secs(20);

/// Where a shared queue is. It displays without its password.
#[derive(Clone)]
pub struct Database {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl Database {
    /// `variable` reads the environment, for what the URL does not say of TLS.
    pub fn at(url: &str, variable: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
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
        let (ours, others): (Vec<&str>, Vec<&str>) = query.split('&').partition(|pair| {
            pair.split_once('=')
                .is_some_and(|(key, _)| TLS_KEYS.contains(&key))
        });
        let setting = |key: &str| {
            let in_url = ours
                .iter()
                .rev()
                .find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
            let in_url =
                in_url.map(|value| percent_decode_str(value).decode_utf8_lossy().into_owned());
            let value = in_url.or_else(|| variable(&format!("PG{}", key.to_uppercase())));
            value.filter(|value| !value.is_empty())
        };
        let file = |key: &str, usual: &str| {
            let in_home = || Some(format!("{}/.postgresql/{usual}", variable("HOME")?));
            setting(key).or_else(|| in_home().filter(|file| Path::new(file).is_file()))
        };
        let files = TlsFiles {
            roots: file("sslrootcert", "root.crt"),
            certificate: file("sslcert", "postgresql.crt"),
            key: file("sslkey", "postgresql.key"),
        };
        let usual = if files.roots.as_deref() == Some("system") {
            "verify-full"
        } else {
            "prefer"
        };
        let (mode, verification) = match setting("sslmode").as_deref().unwrap_or(usual) {
            "disable" => (SslMode::Disable, TlsVerification::None),
            "allow" | "prefer" => (SslMode::Prefer, TlsVerification::None),
            "require" if files.roots.is_none() => (SslMode::Require, TlsVerification::None),
            "require" | "verify-ca" => (SslMode::Require, TlsVerification::Issuer),
            "verify-full" => (SslMode::Require, TlsVerification::IssuerAndName),
            _ => {
                return Err(Error::BadUrl(
                    "its sslmode, or PGSSLMODE, is not disable, prefer, require, verify-ca or verify-full"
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
        let is_local = config
            .get_hosts()
            .iter()
            .all(|host| matches!(host, Host::Unix(_)));
        config
            .ssl_mode(if is_local { SslMode::Disable } else { mode })
            .connect_timeout(timeout)
            .keepalives_idle(SILENCE)
            .tcp_user_timeout(SILENCE);
        Ok(Self {
            config,
            tls: tls::connector(verification, &files).map_err(Error::BadUrl)?,
        })
    }

    /// The driver's own time limit ends where the server has accepted the socket, so
    /// this one covers the rest.
    pub(super) fn time_to_connect(&self) -> Duration {
        let for_one_host = self
            .config
            .get_connect_timeout()
            .copied()
            .unwrap_or_default();
        for_one_host * self.config.get_hosts().len() as u32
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
            Database::at(url, &|_| None)
                .map_or_else(|error| error.to_string(), |found| found.to_string())
        });
        assert_eq!(said[0], "the database crew at db.example:6543");
        assert!(
            said.iter().all(|said| !said.contains("hunter2")),
            "{said:?}"
        );
    }
}
