//! `crew qa --init`: a project's `crew-qa.toml` and its first journey.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crew_evidence::{Code, Context, IoContext, Result};
use serde::Serialize;
use serde_json::Value;

use crate::command_line;
use crate::config::{self, FILE_NAME};
use crate::journey_files;
use crate::plan::Plan;
use crate::project_kind;
use crate::request::Request;

const JOURNEYS: &str = "journeys";
const WEB_JOURNEY: &str = r#"# A journey is the commands that you would type, one on each line. It runs on desktop and on mobile.
# Each step is also checked for errors, failed requests and layout defects.
see-act open / --expect-ready

# Go on as a user would, by the words on the page:
#   see-act type Email ada@example.com
#   see-act click "Sign up" --expect Welcome
"#;
const COMMAND_JOURNEY: &str = r#"# A journey is the commands that you would type, one on each line. {cmd} is your program.
term-act probe -- {cmd}

# Go on as a user would:
#   term-act run --expect "Hello, Ada" --expect-exit 0 -- {cmd} greet Ada
"#;

#[derive(Debug, Serialize)]
pub struct FirstFiles {
    written: Vec<PathBuf>,
    /// What must be run before `crew qa`.
    preparation: Option<String>,
    #[serde(skip)]
    can_be_explored: bool,
}

/// The flags that were given go in the file. No file is ever replaced.
pub fn write_first_files(mut request: Request, context: &Context) -> Result<FirstFiles> {
    let folder = context.env().folder();
    if folder.join(FILE_NAME).exists() {
        return Err(Code::BadInput.because(
            format!("{FILE_NAME} exists already"),
            "Edit it, or run it with `crew qa`.",
        ));
    }
    let mut preparation = None;
    if !request.names_its_subject() {
        let hint = "Name it, as in `crew qa --init dist`, `crew qa --init --serve CMD` or `crew qa --init -- CMD`.";
        let guess = project_kind::guess(folder).ok_or_else(|| {
            Code::BadInput.because("nothing in this folder says what there is to judge", hint)
        })?;
        request = config::merge(request, guess.request);
        preparation = guess.preparation;
    }
    // Flags that could not be run are not kept.
    Plan::new(request.clone(), context)?;
    refuse_secrets(&request, context)?;

    let mut written = Vec::new();
    if request.journey.is_empty() && request.pages.is_none() {
        request.journey.push(JOURNEYS.to_owned().into());
        let has_some = folder.join(JOURNEYS).is_dir()
            && journey_files::find(&request.journey[0], context).is_ok();
        if !has_some {
            let text = if request.command.is_empty() {
                WEB_JOURNEY
            } else {
                COMMAND_JOURNEY
            };
            written.push(write_new(
                folder,
                &format!("{JOURNEYS}/first.journey"),
                text,
            )?);
        }
    }
    written.insert(0, write_new(folder, FILE_NAME, &as_toml(&request))?);
    Ok(FirstFiles {
        written,
        preparation,
        can_be_explored: request.can_be_explored(),
    })
}

/// The file is made to be committed.
fn refuse_secrets(request: &Request, context: &Context) -> Result<()> {
    let settings = as_toml(request);
    let mut headers = request.browser.preferences.header.iter();
    if headers.any(command_line::spells_a_credential)
        || context.secrets().mask_long(&settings) != settings
    {
        return Err(Code::BadInput.because(
            format!("these flags hold a secret, which must not go in {FILE_NAME}"),
            "Name a variable in its place: {env:NAME} in a --header, or $NAME in a command in single quotes.",
        ));
    }
    Ok(())
}

fn write_new(folder: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        File::create_new(&path)?.write_all(text.as_bytes())
    };
    write().or_cannot("write", &path)?;
    Ok(name.into())
}

fn as_toml(request: &Request) -> String {
    let mut text =
        "# The flags of `crew qa`, by their own names. `crew qa --help` lists them.\nformat = 1\n"
            .to_owned();
    for (key, value) in crew_evidence::words::given(request) {
        let value = toml::Value::try_from::<&Value>(&value)
            .map_or(value.to_string(), |value| value.to_string());
        text += &format!("{} = {value}\n", key.replace('_', "-"));
    }
    text
}

impl Display for FirstFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for file in &self.written {
            writeln!(f, "wrote {}", file.display())?;
        }
        writeln!(f, "\nNext:")?;
        if let Some(command) = &self.preparation {
            writeln!(f, "  {command}")?;
        }
        writeln!(f, "  crew qa              runs the journeys")?;
        if self.can_be_explored {
            writeln!(
                f,
                "  crew qa --explore    looks for bugs that no journey covers"
            )?;
        }
        Ok(())
    }
}
