//! The values that a journey gets only while it runs: `{unique}`, and what `read --as` has read.
//!
//! A line is parsed with a mark in place of each, and the value goes into the parsed request.
//! So text from a page can never become a flag, or another word.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crew_evidence::{Code, Result};
use regex::Regex;
use see_act::Request;
use serde_json::Value;

use crate::command::Command;

pub const UNIQUE: &str = "unique";

/// It has only letters and digits around its name, so it is valid in a URL, a glob and a pattern.
static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"crewqa0(\w+?)0value").expect("the pattern is valid"));

#[derive(Clone, Default)]
pub struct RunValues(BTreeMap<String, String>);

/// The text with a mark for each of these names that it has in braces.
pub fn marked(text: &str, names: &[String]) -> String {
    let mut text = text.to_owned();
    for name in names {
        text = text.replace(&format!("{{{name}}}"), &format!("crewqa0{name}0value"));
    }
    text
}

/// The names in braces that have not been marked. `\p{L}` is part of a pattern.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|[^{$])\{([A-Za-z]\w*)\}").expect("the pattern is valid")
    });
    let found = NAME
        .captures_iter(text)
        .filter(|found| !found[0].starts_with(['p', 'P']) || !text.contains('\\'));
    found.filter_map(|found| Some(found.get(1)?.as_str()))
}

pub fn check_name(name: &str) -> Result<()> {
    let is_a_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_a_word && !["cmd", UNIQUE].contains(&name) {
        return Ok(());
    }
    let hint =
        "Begin it with a letter, and use letters, digits and `_`. `cmd` and `unique` are taken.";
    Err(Code::BadInput.because(format!("{name:?} cannot be the name of a value"), hint))
}

impl RunValues {
    /// With a new `{unique}`: a letter and seven letters or digits.
    pub fn fresh() -> Result<Self> {
        const LETTERS: &[u8] = b"abcdefghijkmnpqrstuvwxyz23456789";
        let mut bytes = [0; 8];
        getrandom::fill(&mut bytes).map_err(|error| {
            Code::Io.because(
                format!("there is no source of random numbers: {error}"),
                "Check the system.",
            )
        })?;
        bytes[0] %= 24;
        let unique = bytes
            .iter()
            .map(|byte| char::from(LETTERS[usize::from(*byte) % LETTERS.len()]));
        Ok(Self(BTreeMap::from([(
            UNIQUE.to_owned(),
            unique.collect(),
        )])))
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }

    /// The text as it would read in any run.
    pub fn without_unique(&self, text: &str) -> String {
        match self.0.get(UNIQUE) {
            Some(unique) => text.replace(unique, "{unique}"),
            None => text.to_owned(),
        }
    }

    pub fn fill(&self, command: &Command) -> Result<Command> {
        let mut json = serde_json::to_value(command).unwrap_or_default();
        if !json.to_string().contains("crewqa0") {
            return Ok(command.clone());
        }
        let may_be_code = matches!(command, Command::Term(_) | Command::See(Request::Eval(_)));
        self.fill_json(&mut json, "", may_be_code)?;
        serde_json::from_value(json).map_err(|error| {
            Code::BadInput.because(
                format!("what was read does not fit this line: {error}"),
                "Narrow it with `read --match`.",
            )
        })
    }

    fn fill_json(&self, json: &mut Value, key: &str, may_be_code: bool) -> Result<()> {
        match json {
            Value::String(text) => *text = self.fill_text(text, key, may_be_code)?,
            Value::Array(items) => {
                for item in items {
                    self.fill_json(item, key, may_be_code)?;
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.fill_json(field, key, may_be_code)?;
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
        Ok(())
    }

    fn fill_text(&self, text: &str, key: &str, may_be_code: bool) -> Result<String> {
        let mut filled = String::new();
        let mut end = 0;
        for mark in MARK.captures_iter(text) {
            let (whole, [name]) = mark.extract();
            let start = mark.get(0).map_or(0, |found| found.start());
            let value = self.0.get(name).ok_or_else(|| {
                Code::BadInput.because(
                    format!("{{{name}}} has not been read in this run"),
                    "Read it on this viewport too.",
                )
            })?;
            let is_plain = value
                .chars()
                .all(|c| c.is_alphanumeric() || " -_./:@,+".contains(c));
            filled += &text[end..start];
            end = start + whole.len();
            if matches!(key, "match" | "expect_match" | "regex") {
                filled += &regex::escape(value);
            } else if may_be_code && whole != text && !is_plain && !key.starts_with("expect") {
                let error = format!(
                    "{{{name}}} is {value:?}, which a shell or a script could take for code"
                );
                let hint = "Give it as a word of its own, as in: sh -c 'echo \"$1\"' sh {NAME}";
                return Err(Code::BadInput.because(error, hint));
            } else {
                filled += value;
            }
        }
        Ok(filled + &text[end..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(line: &str, value: &str) -> Result<String> {
        let words = shell_words::split(&marked(line, &["x".to_owned()])).unwrap();
        let mut values = RunValues::fresh()?;
        values.set("x", value);
        Ok(serde_json::to_string(&values.fill(&Command::parse(words)?)?).unwrap())
    }

    #[test]
    fn what_was_read_stays_text() {
        let typed = filled(
            "see-act type Name {x} --expect-match '^{x}{2}'",
            "--enter (1)",
        )
        .unwrap();
        assert!(
            typed.contains(r#""text":"--enter (1)""#) && typed.contains(r#""enter":false"#),
            "{typed}"
        );
        assert!(typed.contains(r#"^\\-\\-enter \\(1\\){2}"#), "{typed}");

        assert!(
            filled("term-act run -- sh -c 'echo {x}'", "A-12")
                .unwrap()
                .contains("echo A-12")
        );
        assert!(
            filled("term-act run -- echo {x}", "$(id)")
                .unwrap()
                .contains("$(id)")
        );
        for line in [
            "term-act run -- sh -c 'echo {x}'",
            "see-act eval 'find(\"{x}\")'",
        ] {
            assert_eq!(filled(line, "$(id)").unwrap_err().code, Code::BadInput);
        }
    }
}
