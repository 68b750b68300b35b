//! The list of known findings: one a line, as `rule message`, with `#` comments.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crew_evidence::{Code, Context, IoContext, Result};

use crate::request::Request;

const HEADING: &str =
    "# Known findings, which do not fail `crew qa --accept`. Format 1: `rule message` on each line.\n";

#[derive(Default)]
pub struct Accepted {
    pub keys: BTreeSet<String>,
    /// Where to write this run's defects, if that was asked.
    pub to_update: Option<PathBuf>,
}

impl Accepted {
    pub fn read(request: &Request, context: &Context) -> Result<Self> {
        let file = match (&request.accept, request.update_accepted) {
            (None, false) => return Ok(Self::default()),
            (None, true) => return Err(Code::BadInput.because("--update-accepted needs a file", "Add --accept FILE.")),
            (Some(file), _) => file,
        };
        let path = file.outside_the_record(context)?;
        let text = match (path.exists(), request.update_accepted) {
            (false, true) => String::new(),
            (false, false) => {
                return Err(
                    Code::BadInput.because(format!("there is no file {file}"), "Make it by adding --update-accepted.")
                );
            }
            (true, _) => fs::read_to_string(&path).or_bad_path("read", file.as_given())?,
        };
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        Ok(Self {
            keys: lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect(),
            to_update: request.update_accepted.then_some(path),
        })
    }

    /// Whether a defect with this key is let off.
    pub fn covers(&self, key: &str) -> bool {
        self.to_update.is_some() || self.keys.iter().any(|known| known.eq_ignore_ascii_case(key))
    }

    pub fn update(&self, keys: &BTreeSet<String>) -> Result<()> {
        let text: String = keys.iter().map(|key| format!("{key}\n")).collect();
        self.to_update.iter().try_for_each(|path| fs::write(path, HEADING.to_owned() + &text).or_cannot("write", path))
    }
}
