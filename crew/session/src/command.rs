//! Any request that an instrument takes, parsed from the words that one would type.

use clap::{Parser, Subcommand};
use crew_evidence::record::{VerdictRequest, ooda};
use crew_evidence::{Code, Result, Secrets};
use serde::{Deserialize, Serialize};

/// A command line, a line of a journey, an MCP call or a fenced agent's forwarded call.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(
    clippy::large_enum_variant,
    reason = "most commands are the large one, and a box would hide them from patterns"
)]
pub enum Command {
    See(see_act::Request),
    Term(term_act::Request),
    Edit(edit_image::Request),
    Observe(String),
    Verdict(VerdictRequest),
    Ooda(ooda::Request),
}

pub const INSTRUMENTS: [&str; 3] = ["see-act", "term-act", "edit-image"];

/// The flags that every program takes, of which a journey may use only the harmless ones.
#[derive(Parser)]
#[command(
    disable_help_flag = true,
    disable_help_subcommand = true,
    arg_required_else_help = false
)]
struct Line<R: Subcommand> {
    #[command(subcommand)]
    request: R,
    #[arg(long, global = true, hide = true)]
    json: bool,
    #[arg(long, global = true, hide = true, allow_hyphen_values = true)]
    saw: Option<String>,
    #[arg(long, global = true, hide = true)]
    dir: Option<String>,
    #[arg(long, global = true, hide = true)]
    attempt: Option<String>,
}

#[derive(Subcommand)]
enum CrewVerb {
    Observe { text: String },
}

impl Command {
    /// Parses a line of a journey, and refuses what a journey may not do.
    pub fn parse(words: Vec<String>) -> Result<Self> {
        let command = Self::parse_any(words)?;
        if matches!(&command, Self::See(request) if request.connects()) {
            return Err(Code::BadInput.because(
                "a journey may not name --connect",
                "`crew qa` drives a browser of its own.",
            ));
        }
        Ok(command)
    }

    /// Parses a command line of the record.
    pub fn parse_any(mut words: Vec<String>) -> Result<Self> {
        for word in words.iter_mut().take(2) {
            word.make_ascii_lowercase();
        }
        match words.first().map_or("", String::as_str) {
            "see-act" => request(&words).map(Self::See),
            "term-act" => request(&words).map(Self::Term),
            "edit-image" => request(&words).map(Self::Edit),
            "crew" => request(&words).map(|CrewVerb::Observe { text }| Self::Observe(text)),
            other => Err(Code::BadInput.because(
                format!("`{other}` is not an instrument"),
                "Begin the line with see-act, term-act or edit-image. To run a program: term-act run -- CMD.",
            )),
        }
    }

    /// Learns the secrets that its own words give away.
    pub fn register_secrets(&self, secrets: &Secrets) {
        match self {
            Self::See(request) => request.register_secrets(secrets),
            Self::Term(request) => request.register_secrets(secrets),
            Self::Edit(_) | Self::Observe(_) | Self::Verdict(_) | Self::Ooda(_) => {}
        }
    }

    /// The variables that `--from-env` names.
    pub fn secret_variables(&self) -> Vec<&str> {
        match self {
            Self::See(request) => request.secret_variables(),
            Self::Term(request) => Vec::from_iter(request.secret_variable()),
            Self::Edit(_) | Self::Observe(_) | Self::Verdict(_) | Self::Ooda(_) => Vec::new(),
        }
    }

    /// The name that `read --as` gives to what it reads.
    pub fn name_of_value(&self) -> Option<&str> {
        match self {
            Self::See(see_act::Request::Read(read)) => read.name.as_deref(),
            _ => None,
        }
    }
}

fn request<R: Subcommand>(words: &[String]) -> Result<R> {
    let line = Line::<R>::try_parse_from(words)?;
    if line.dir.is_some() || line.attempt.is_some() {
        return Err(Code::BadInput.because(
            "a journey may not name --dir or --attempt",
            "Give those to `crew qa` itself.",
        ));
    }
    Ok(line.request)
}
