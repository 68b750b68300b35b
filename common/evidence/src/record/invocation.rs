//! How `crew qa` was run, so that a report can say how to run it again.

use serde::{Deserialize, Serialize};

use crate::words;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Invocation {
    /// The arguments of `crew qa`, as they were given.
    pub arguments: Vec<String>,
    pub config: Option<String>,
    /// The HEAD of the git repository around it.
    pub commit: Option<String>,
    /// The arguments and the config's settings, without those that choose what is run.
    pub settings: Vec<String>,
    /// Where the paths in `settings` count from, if that is not where the command was typed.
    pub folder: Option<String>,
    /// Its runs are named for the files of their journeys.
    pub has_journeys: bool,
}

impl Invocation {
    pub fn command(&self) -> String {
        line_of(self.arguments.iter().map(String::as_str))
    }

    /// The command that does one run with the same settings.
    pub fn command_for(&self, journey: Option<&str>, viewport: Option<&str>) -> String {
        let mut arguments: Vec<&str> = self.settings.iter().map(String::as_str).collect();
        let end_of_flags = arguments.iter().position(|word| *word == "--");
        let program = arguments.split_off(end_of_flags.unwrap_or(arguments.len()));
        if let Some(journey) = journey {
            arguments.extend(["--journey", journey]);
        }
        if let Some(viewport) = viewport {
            arguments.extend(["--viewport", viewport]);
        }
        let line = line_of(arguments.into_iter().chain(program));
        match &self.folder {
            Some(folder) => format!("({} && {line})", words::line(["cd", folder])),
            None => line,
        }
    }

    pub(super) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.arguments.iter_mut().chain(&mut self.settings)
    }
}

fn line_of<'a>(arguments: impl Iterator<Item = &'a str>) -> String {
    words::line(["crew", "qa"].into_iter().chain(arguments))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runs_flags_come_before_the_program_and_in_the_configs_folder() {
        let invocation = Invocation {
            settings: ["--before", "make data", "--", "./tool", "--fast"]
                .map(str::to_owned)
                .into(),
            folder: Some("my app".to_owned()),
            ..Invocation::default()
        };
        assert_eq!(
            invocation.command_for(Some("a.journey"), None),
            r#"(cd "my app" && crew qa --before "make data" --journey a.journey -- ./tool --fast)"#
        );
    }
}
