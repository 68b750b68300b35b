//! The flags of `crew qa`.

use crew_evidence::argument::{ReadPath, Seconds, WritePath};
use schemars::JsonSchema;
use see_act::request::OpenOptions;
use see_act::{RequestPattern, Viewport, Widths};
use serde::{Deserialize, Serialize};
use serve_artifact::Proxy;

use crate::checks::rule_names;
use crate::explore::ExploreOptions;
use crate::selection::Shard;

const SUITES: &str = "Suites";

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// A web app: its URL, or the folder of its build
    #[arg(value_name = "URL|DIR")]
    pub target: Option<String>,
    /// A file of see-act and term-act commands, or a folder of *.journey files
    #[arg(long, value_name = "FILE|DIR")]
    pub journey: Vec<ReadPath>,
    /// desktop, mobile or WxH [default: desktop and mobile]
    #[arg(long)]
    pub viewport: Vec<Viewport>,
    /// Run the journeys on this too, list what differs, and fail only on what is new
    #[arg(long, value_name = "URL|DIR|CMD")]
    pub baseline: Option<String>,
    /// Also examine each page at every width in this range, such as 320..1400
    #[arg(long, value_name = "MIN..MAX")]
    pub widths: Option<Widths>,
    /// With no journey, follow the app's own links to this many pages in all [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub pages: Option<u16>,
    /// Start the app with this shell command, on the free port in $PORT, and end it afterwards
    #[arg(long, value_name = "CMD")]
    pub serve: Option<String>,
    /// The app is ready once this answers below 400 [default: /]
    #[arg(long, value_name = "PATH")]
    pub ready: Option<String>,
    /// With a folder, pass this path to a backend
    #[arg(long, value_name = "PREFIX=URL")]
    pub proxy: Vec<Proxy>,
    /// A shell command to run before each journey on each viewport, with the app's origin in $CREW_URL
    #[arg(long, value_name = "CMD")]
    pub before: Option<String>,
    /// Run each terminal journey in a fresh copy of this folder
    #[arg(long, value_name = "DIR")]
    pub fixture: Option<ReadPath>,
    /// Such a request may fail
    #[arg(long, value_name = "GLOB[=STATUS]")]
    pub allow_request: Vec<RequestPattern>,
    /// A list of known findings, which do not fail the run
    #[arg(long, value_name = "FILE")]
    pub accept: Option<WritePath>,
    /// Write this run's defects to the --accept file
    #[arg(long)]
    pub update_accepted: bool,
    /// Count this rule's notes as defects
    #[arg(long, value_name = "RULE", value_parser = rule_names(), hide_possible_values = true)]
    pub fail_on: Vec<String>,
    /// Leave this rule's findings out
    #[arg(long, value_name = "RULE", value_parser = rule_names())]
    pub ignore: Vec<String>,
    /// How long the app may take to get ready, and --before to finish [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
    /// Read these flags from a TOML file. Those given here win [default: crew-qa.toml, if nothing to judge is named]
    #[arg(long, value_name = "FILE")]
    pub config: Option<ReadPath>,
    /// Run this journey once for each worker, or after each --before, and begin every run from its cookies and storage
    #[arg(long, value_name = "JOURNEY", help_heading = SUITES)]
    pub sign_in: Option<ReadPath>,
    /// How many runs go on at once [default: the number of cores if runs can share nothing, else 1]
    #[arg(long, short, value_name = "N", help_heading = SUITES, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Do only this share of the runs, such as 2/3, for `crew merge` to join
    #[arg(long, value_name = "I/N", help_heading = SUITES)]
    pub shard: Option<Shard>,
    /// Try a run that does not pass again, up to this many times. If it then passes, it is noted as flaky
    #[arg(long, value_name = "N", help_heading = SUITES, value_parser = clap::value_parser!(u8).range(0..=100))]
    pub retries: Option<u8>,
    /// Run only the journeys with all of these words in their path
    #[arg(long, value_name = "WORDS", help_heading = SUITES, value_parser = see_act::request::some_words)]
    pub only: Vec<String>,
    /// Do only the runs that did not pass the last time
    #[arg(long, help_heading = SUITES)]
    pub last_failed: bool,
    /// List the runs, and do none
    #[arg(long, help_heading = SUITES)]
    pub list: bool,
    /// A command to judge instead. In a journey it is {cmd}
    #[arg(last = true, value_name = "CMD")]
    pub command: Vec<String>,
    #[command(flatten, next_help_heading = "Exploring")]
    #[serde(flatten)]
    pub exploring: ExploreOptions,
    #[command(flatten, next_help_heading = "The browser")]
    #[serde(flatten)]
    pub browser: OpenOptions,
}

impl Request {
    /// Whether `--explore` would go with its other flags.
    pub fn can_be_explored(&self) -> bool {
        crate::explore::flag_that_excludes_explore(self).is_none()
    }

    pub fn names_its_subject(&self) -> bool {
        self.target.is_some() || self.serve.is_some() || !self.command.is_empty()
    }

    /// The folder that it names as its target, if it names one.
    pub fn folder(&self, context: &crew_evidence::Context) -> Option<std::path::PathBuf> {
        self.target
            .clone()
            .map(|target| ReadPath::from(target).resolve(context))
            .filter(|path| path.is_dir() && self.serve.is_none())
    }
}
