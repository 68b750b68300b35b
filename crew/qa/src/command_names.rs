//! The ways in which a command and its baseline name themselves. That they differ is no change.
//! Pure.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::path::Path;

use crew_evidence::words;
use crew_session::COMMAND_UNDER_TEST;
use serde::{Deserialize, Serialize};

/// The longest first.
#[derive(Default, Serialize, Deserialize)]
pub struct CommandNames(Vec<String>);

impl CommandNames {
    pub fn of(subject: &[String], baseline: &[String]) -> Self {
        let mut names = own_names(subject, baseline);
        names.extend(own_names(baseline, subject));
        names.retain(|name| !name.is_empty());
        names.sort_by_key(|name| Reverse(name.len()));
        Self(names)
    }

    /// Text with each of them, as a whole word, replaced by `{cmd}`.
    pub fn normalise(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for name in &self.0 {
            text = replace_name(&text, name);
        }
        text
    }
}

/// The command's whole line, and each of its words and file names that the other command lacks.
fn own_names(command: &[String], other: &[String]) -> Vec<String> {
    let mut names = vec![words::line(command.iter().map(String::as_str))];
    for word in command {
        if other.contains(word) || word.starts_with('-') {
            continue;
        }
        names.push(word.clone());
        if let Some(name) = file_name(word)
            && !other.iter().any(|theirs| file_name(theirs) == Some(name))
        {
            names.push(name.to_owned());
        }
    }
    names
}

fn file_name(word: &str) -> Option<&str> {
    Path::new(word).file_name().and_then(OsStr::to_str)
}

fn replace_name(text: &str, name: &str) -> String {
    let mut replaced = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(name) {
        let is_in_a_word =
            before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        let is_in_a_placeholder = before.ends_with('{') && after.starts_with('}');
        replaced += before;
        replaced += if is_in_a_word || is_in_a_placeholder {
            name
        } else {
            COMMAND_UNDER_TEST
        };
        rest = after;
    }
    replaced + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn two_commands_read_alike_by_any_of_their_names() {
        let names = super::CommandNames::of(
            &["sh".into(), "new/tool2".into()],
            &["sh".into(), "old/tool".into()],
        );
        for text in [
            "$ sh new/tool2 -v\nusage: tool2; tools",
            "$ sh old/tool -v\nusage: tool; tools",
        ] {
            assert_eq!(names.normalise(text), "$ {cmd} -v\nusage: {cmd}; tools");
        }
    }
}
