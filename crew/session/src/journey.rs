//! A journey: instrument commands, one a line, quoted as in a shell and run with none. Pure.

use crew_evidence::{Code, Failure, Result, words};
use see_act::Viewport;

use crate::command::{Command, INSTRUMENTS};
use crate::step_loop::{Step, StepPosition};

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

#[derive(Debug)]
pub struct Journey {
    pub name: String,
    pub lines: Vec<Line>,
    /// It names the command under test, if there is one.
    pub runs_the_command: bool,
}

#[derive(Debug)]
pub struct Line {
    /// Counted from 1.
    pub number: usize,
    /// The one viewport that it is for.
    pub only_on: Option<Viewport>,
    pub command: Command,
}

impl Journey {
    pub fn parse(name: &str, text: &str, placeholders: &Placeholders) -> Result<Self> {
        let mut lines = Vec::new();
        let mut rest = text.lines().zip(1..).peekable();
        while let Some((first, number)) = rest.next() {
            let mut typed = first.to_owned();
            while let Some((next, _)) = rest.next_if(|(next, _)| continues(&mut typed, next)) {
                typed.extend(["\n", next]);
            }
            match parse_line(&typed, number, placeholders) {
                Ok(Some(line)) => lines.push(line),
                Ok(None) => {}
                Err(failure) => return Err(at_line(name, number, &failure)),
            }
        }
        if lines.is_empty() {
            return Err(Code::BadInput.because(
                format!("{name} has no commands"),
                "Write one on each line, such as: see-act click Save",
            ));
        }
        let is_named = |word: &String| {
            word.rsplit('/')
                .next()
                .is_some_and(|name| text.contains(name))
        };
        let runs_the_command =
            text.contains(COMMAND_UNDER_TEST) || placeholders.command.iter().all(is_named);
        Ok(Self {
            name: name.to_owned(),
            lines,
            runs_the_command,
        })
    }

    /// The steps of one run. On a web app, the first of them opens `address`.
    pub fn steps(&self, address: Option<&str>, viewport: Option<Viewport>) -> Vec<Step> {
        let mut steps = Vec::new();
        if let (Some(address), Some(viewport)) = (address, viewport) {
            steps.push(Step::open(StepPosition::Start, address, viewport));
        }
        for line in &self.lines {
            let applies = line.only_on.is_none() || line.only_on == viewport;
            // The step loop writes each observation itself.
            if applies && !matches!(line.command, Command::Observe(_)) {
                steps.push(Step {
                    position: StepPosition::Line(line.number),
                    command: line.command.clone(),
                });
            }
        }
        steps
    }
}

pub fn at_line(name: &str, number: usize, failure: &Failure) -> Failure {
    failure
        .code
        .because(format!("{name}, line {number}: {failure}"), &failure.hint)
}

/// Whether a line ends in a backslash, or inside quotes while the next line is
/// no command of its own.
fn continues(typed: &mut String, next: &str) -> bool {
    let trimmed = typed.trim_end();
    let backslashes = trimmed.chars().rev().take_while(|c| *c == '\\').count();
    if backslashes % 2 == 1 {
        let without_it = &trimmed[..trimmed.len() - 1];
        let is_in_a_comment =
            shell_words::split(trimmed).ok() == shell_words::split(without_it).ok();
        if !is_in_a_comment {
            typed.truncate(trimmed.len());
            return true;
        }
    }
    let is_a_command = next
        .split_whitespace()
        .take(3)
        .any(|word| INSTRUMENTS.contains(&word));
    shell_words::split(typed).is_err() && !is_a_command
}

/// None for a blank line or a comment.
fn parse_line(typed: &str, number: usize, placeholders: &Placeholders) -> Result<Option<Line>> {
    let mut words = split_into_words(typed)?;
    let only_on = take_prefixes(&mut words);
    if words.is_empty() && only_on.is_none() {
        return Ok(None);
    }
    let mut filled = Vec::new();
    for word in words {
        filled.extend(placeholders.fill(&word)?);
    }
    Ok(Some(Line {
        number,
        only_on,
        command: Command::parse(filled)?,
    }))
}

fn split_into_words(typed: &str) -> Result<Vec<String>> {
    let Ok(words) = shell_words::split(typed.trim()) else {
        return Err(Code::BadInput.because(
            "a quote is not closed",
            "Close it. An apostrophe needs double quotes around its words.",
        ));
    };
    for word in &words {
        let is_unquoted = || typed.split_whitespace().any(|bare| bare == word);
        if word.starts_with(['“', '”', '‘', '„']) && is_unquoted() {
            return Err(Code::BadInput.because(
                format!("{word} has a curly quote"),
                "Retype it with straight quotes: \" or '.",
            ));
        }
    }
    Ok(words)
}

/// Takes off a pasted `$` prompt, and a prefix such as `mobile:`, whose viewport it returns.
fn take_prefixes(words: &mut Vec<String>) -> Option<Viewport> {
    let mut only_on = None;
    while let Some(first) = words.first_mut() {
        if let Some((prefix, rest)) = first.split_once(':')
            && let Ok(viewport) = prefix.parse()
        {
            only_on = Some(viewport);
            *first = rest.to_owned();
        } else if first == "$" || first.is_empty() {
            words.remove(0);
        } else {
            break;
        }
    }
    only_on
}

impl Placeholders<'_> {
    /// `{cmd}` alone becomes the command's words.
    /// Within a word, as in a script for `sh -c`, it becomes its quoted line.
    fn fill(&self, word: &str) -> Result<Vec<String>> {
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
            filled += &self.with_command_line(before);
            filled += &(self.variable)(name)?;
            rest = after;
        }
        filled += &self.with_command_line(rest);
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn commands(text: &str) -> Result<Vec<String>> {
        let placeholders = Placeholders {
            command: &["my tool".to_owned(), "-v".to_owned()],
            variable: &|name| match name {
                "PW" => Ok("a 'b' {cmd} {env:PW}".to_owned()),
                _ => Err(Code::BadInput.because(format!("{name} is not set"), "Set it.")),
            },
        };
        let journey = Journey::parse("j", text, &placeholders)?;
        Ok(journey
            .lines
            .iter()
            .map(|line| format!("{:?} {:?}", line.only_on, line.command))
            .collect())
    }

    #[test]
    fn a_journey_as_people_save_it_reads_like_a_clean_one() {
        let clean = commands(
            "see-act click \"Add trip\" --expect Saved\nmobile: term-act run -- 'my tool' -v x\n",
        )
        .unwrap();
        for saved in [
            "see-act click 'Add trip' --expect Saved\r\n\r\n  # it's a comment \\\r\nMobile:term-act run -- {cmd} x",
            "$ See-Act CLICK\t\"Add trip\" \\  \r\n\t--expect Saved # so is this\n\u{a0}\n$ mobile: $ term-act run --json -- {cmd} x\n",
        ] {
            assert_eq!(commands(saved).unwrap(), clean, "{saved:?}");
        }
    }

    #[test]
    fn a_variable_is_put_in_as_it_is_and_stays_within_its_word() {
        let parsed = commands("term-act run -- curl u:{env:PW}@h '{env: x}' {env:").unwrap();
        let words = r#""curl", "u:a 'b' {cmd} {env:PW}@h", "{env: x}", "{env:""#;
        assert!(parsed[0].contains(words), "{parsed:?}");
    }

    #[test]
    fn quoted_text_may_run_over_lines() {
        assert!(commands("see-act type Notes \"one\ntwo\"").unwrap()[0].contains("one\\ntwo"));
    }

    #[test]
    fn a_bad_line_is_named_with_its_number_and_its_fault() {
        for (line, fault) in [
            ("see-act clik Save", "clik"),
            ("see-act click \"Save\nsee-act click \"Add", "not closed"),
            ("see-act click “Add trip”", "curly"),
            ("see-act click Save --dir x", "--dir"),
            ("see-act open / --connect http://127.0.0.1:1", "--connect"),
            ("see-act click {env:OTHER}", "OTHER is not set"),
            ("rm -rf x", "not an instrument"),
            ("mobile:", "not an instrument"),
        ] {
            let error = commands(&format!("# first\n\n{line}\n")).unwrap_err().error;
            assert!(
                error.starts_with("j, line 3: ") && error.contains(fault),
                "{error}"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_is_a_journey_or_bad_input(text in "(see-act |click |mobile:|\\$ |\\{cmd\\}|[\"'\\\\#“é: \r\n]){0,14}") {
            prop_assert!(commands(&text).map_or_else(|failure| failure.code == Code::BadInput, |lines| !lines.is_empty()));
        }
    }
}
