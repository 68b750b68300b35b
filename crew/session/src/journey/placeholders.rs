//! What stands in a journey for other text: `{cmd}`, `{env:NAME}`, `{unique}` and names from `read --as`. Pure.

use crew_evidence::{Code, Result, words};

use crate::run_values;

pub const COMMAND_UNDER_TEST: &str = "{cmd}";
const VARIABLE_START: &str = "{env:";

/// How a journey names a variable of the environment.
pub fn variable_placeholder(name: &str) -> String {
    format!("{VARIABLE_START}{name}}}")
}

/// What the placeholders in a journey stand for.
pub struct Placeholders<'a> {
    /// For `{cmd}`.
    pub command: &'a [String],
    /// For `{env:NAME}`.
    pub variable: &'a dyn Fn(&str) -> Result<String>,
}

impl Placeholders<'_> {
    /// `{cmd}` alone becomes the command's words.
    /// Within a word, as in a script for `sh -c`, it becomes its quoted line.
    ///
    /// The `late` names get their values only during a run, and are marked for that.
    pub fn fill(&self, word: &str, late: &[String]) -> Result<Vec<String>> {
        if word == COMMAND_UNDER_TEST {
            if self.command.is_empty() {
                return Err(Code::BadInput.because(
                    "{cmd} stands for the command under test, and none was given",
                    "Name it last: crew qa --journey FILE -- CMD",
                ));
            }
            return Ok(self.command.to_vec());
        }
        let mut filled = String::new();
        let mut rest = word;
        while let Some((before, name, after)) = split_at_variable(rest) {
            filled += &self.with_command_line(&run_values::marked(before, late));
            filled += &(self.variable)(name)?;
            rest = after;
        }
        filled += &self.with_command_line(&run_values::marked(rest, late));
        Ok(vec![filled])
    }

    fn with_command_line(&self, text: &str) -> String {
        if self.command.is_empty() {
            return text.to_owned();
        }
        let line = words::line(self.command.iter().map(String::as_str));
        text.replace(COMMAND_UNDER_TEST, &line)
    }
}

/// The text before the first `{env:NAME}`, the name, and the text after it.
fn split_at_variable(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices(VARIABLE_START).find_map(|(start, _)| {
        let before = &text[..start];
        let (name, after) = text[start + VARIABLE_START.len()..].split_once('}')?;
        let is_a_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        // `${env:NAME}` belongs to PowerShell and to editors.
        (is_a_name && !before.ends_with('$')).then_some((before, name, after))
    })
}
