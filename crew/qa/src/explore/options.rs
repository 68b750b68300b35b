//! The flags of `--explore`, and the requests that are refused with it.

use std::fmt::{self, Display};
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use crew_evidence::argument::{BadArgument, WritePath};
use crew_evidence::{Code, Context, Result, text_argument};
use crew_process::Fence;
use crew_session::{Subject, origin_of};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::request::Request;

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExploreOptions {
    /// Use the app with no journey, and write a short journey for each defect
    #[arg(long)]
    pub explore: bool,
    /// How long to explore, such as 90s or 5m. Shrinking may take twice as long again [default: 60s]
    #[arg(long, value_name = "TIME")]
    pub budget: Option<Budget>,
    /// Another number takes another path [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Never press a control with these words
    #[arg(long, value_name = "WORDS", value_parser = see_act::request::some_words)]
    pub avoid: Vec<String>,
    /// Write passing journeys that cover what was reached to this folder
    #[arg(long, value_name = "DIR")]
    pub save: Option<WritePath>,
    /// Explore an app that is not on this machine
    #[arg(long)]
    pub allow_remote: bool,
}

impl ExploreOptions {
    pub fn budget(&self) -> Duration {
        self.budget.unwrap_or_default().0
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// These, with a settings file's under them.
    pub fn or(self, from_file: Self) -> Self {
        Self {
            explore: self.explore || from_file.explore,
            budget: self.budget.or(from_file.budget),
            seed: self.seed.or(from_file.seed),
            avoid: [from_file.avoid, self.avoid].concat(),
            save: self.save.or(from_file.save),
            allow_remote: self.allow_remote || from_file.allow_remote,
        }
    }

    /// The first flag that means nothing without `--explore`.
    pub fn flag_that_needs_explore(&self) -> Option<&'static str> {
        let flags = [
            ("--budget", self.budget.is_some()),
            ("--seed", self.seed.is_some()),
            ("--save", self.save.is_some()),
        ];
        first_given(&flags).filter(|_| !self.explore)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget(Duration);

text_argument!(Budget);

impl Default for Budget {
    fn default() -> Self {
        Self(Duration::from_secs(60))
    }
}

impl FromStr for Budget {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let mut text = text.trim().to_lowercase();
        if text.parse::<f64>().is_ok() {
            text.push('s');
        }
        let allowed = Duration::from_secs(1)..=Duration::from_secs(24 * 3600);
        match humantime::parse_duration(&text) {
            Ok(time) if allowed.contains(&time) => Ok(Self(time)),
            _ => Err("give a time from 1s to 24h, such as 90s or 5m".into()),
        }
    }
}

impl Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

fn first_given(flags: &[(&'static str, bool)]) -> Option<&'static str> {
    let given = flags.iter().find(|(_, is_given)| *is_given);
    given.map(|(flag, _)| *flag)
}

pub fn flag_that_excludes_explore(request: &Request) -> Option<&'static str> {
    let for_suites = [
        ("--shard", request.shard.is_some()),
        ("--retries", request.retries.is_some()),
        ("--only", !request.only.is_empty()),
        ("--last-failed", request.last_failed),
        ("--list", request.list),
        ("--pages", request.pages.is_some()),
        ("--widths", request.widths.is_some()),
    ];
    first_given(&for_suites)
}

pub fn refuse_misplaced_flags(
    request: &Request,
    subject: &Subject,
    context: &Context,
) -> Result<()> {
    let options = &request.exploring;
    if !options.explore {
        return Ok(());
    }
    if let Some(flag) = flag_that_excludes_explore(request) {
        return Err(Code::BadInput.because(
            format!("{flag} does not go with --explore"),
            "Leave out one of the two. To share the work, give each machine its own --seed.",
        ));
    }
    if let Some(folder) = &options.save
        && folder.resolve(context).is_file()
    {
        let error = format!("--save takes a folder, and {folder} is a file");
        return Err(Code::BadInput.because(error, "Name a folder, which need not exist yet."));
    }
    if matches!(subject, Subject::Command) && !Fence::can_isolate() {
        return Err(Code::NotPossible.because(
            "a program is explored only inside a fence, and this system has none",
            "Use Linux 6.2 or later, with Landlock turned on.",
        ));
    }
    let mut addresses: Vec<String> = request.proxy.iter().map(ToString::to_string).collect();
    addresses.extend(request.target.clone());
    addresses.extend(request.baseline.clone());
    match addresses.iter().find_map(|address| remote_host(address)) {
        Some(host) if !options.allow_remote => Err(Code::BadInput.because(
            format!("{host} is not on this machine, and exploring it needs --allow-remote"),
            "Add --allow-remote if the site is yours to test. Exploring presses every control that it finds.",
        )),
        _ => Ok(()),
    }
}

/// `address` is a URL, a path, or `PREFIX=URL`.
fn remote_host(address: &str) -> Option<String> {
    let address = match address.split_once('=') {
        Some((prefix, url)) if prefix.starts_with('/') && !prefix.contains('?') => url,
        _ => address,
    };
    let url = Url::parse(&origin_of(address)?).ok()?;
    (!is_loopback(&url)).then(|| url.host_str().unwrap_or_default().to_owned())
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => IpAddr::from(address).to_canonical().is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_read_as_people_type_it() {
        for typed in [
            "90",
            "90s",
            " 90 S",
            "1m30s",
            "1m 30s",
            "1.5min",
            "90 seconds",
        ] {
            assert_eq!(
                typed.parse(),
                Ok(Budget(Duration::from_secs(90))),
                "{typed}"
            );
        }
        for typed in ["", "0", "-5s", "soon", "25h", "nan", "10ms"] {
            assert!(typed.parse::<Budget>().is_err(), "{typed}");
        }
    }

    #[test]
    fn only_loopback_is_on_this_machine() {
        let here = [
            "http://127.0.0.2:81/?next=http://far.test",
            "localhost:5173",
            "http://app.localhost",
            "http://[::1]/",
            "/api=http://0.0.0.0:3000",
            "/login?next=http://far.test",
            "dist",
        ];
        for address in here {
            assert_eq!(remote_host(address), None, "{address}");
        }
        let elsewhere = [
            "https://localhost.far.test",
            "http://localhost@far.test/",
            "far.test:8080",
            "/api=https://far.test",
            "http://192.0.2.1",
        ];
        for address in elsewhere {
            assert!(remote_host(address).is_some(), "{address}");
        }
    }
}
