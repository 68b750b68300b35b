//! A journey: instrument commands, one a line, quoted as in a shell and run with none. Pure.

use crew_evidence::{Code, Failure, Result, words};
use see_act::Viewport;

use crate::command::{Command, PROGRAMS};

pub const COMMAND_UNDER_TEST: &str = "{cmd}";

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
    /// Parses all of it. `under_test` is what `{cmd}` stands for.
    pub fn parse(name: &str, text: &str, under_test: &[String]) -> Result<Self> {
        let mut lines = Vec::new();
        let mut rest = text.lines().zip(1..).peekable();
        while let Some((first, number)) = rest.next() {
            let mut typed = first.to_owned();
            while let Some((next, _)) = rest.next_if(|(next, _)| runs_on(&mut typed, next)) {
                typed.extend(["\n", next]);
            }
            lines.extend(
                parse_line(&typed, number, under_test)
                    .map_err(|failure| at_line(name, number, &failure))?,
            );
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
        let runs_the_command = text.contains(COMMAND_UNDER_TEST) || under_test.iter().all(is_named);
        Ok(Self {
            name: name.to_owned(),
            lines,
            runs_the_command,
        })
    }
}

pub fn at_line(name: &str, number: usize, failure: &Failure) -> Failure {
    failure
        .code
        .because(format!("{name}, line {number}: {failure}"), &failure.hint)
}

/// Whether a line ends in a backslash, or inside quotes that the next line does not look too fresh to close.
fn runs_on(typed: &mut String, next: &str) -> bool {
    let trimmed = typed.trim_end();
    let ends_in_backslash = trimmed.chars().rev().take_while(|c| *c == '\\').count() % 2 == 1;
    // In a comment, the backslash changes nothing.
    if ends_in_backslash
        && shell_words::split(trimmed).ok()
            != shell_words::split(&trimmed[..trimmed.len() - 1]).ok()
    {
        typed.truncate(trimmed.len());
        return true;
    }
    let is_a_command = next
        .split_whitespace()
        .take(3)
        .any(|word| PROGRAMS[..3].contains(&word));
    shell_words::split(typed).is_err() && !is_a_command
}

fn parse_line(typed: &str, number: usize, under_test: &[String]) -> Result<Option<Line>> {
    let unclosed = |_| {
        Code::BadInput.because(
            "a quote is not closed",
            "Close it. An apostrophe needs double quotes around its words.",
        )
    };
    let mut words = shell_words::split(typed.trim()).map_err(unclosed)?;
    let is_curly = |word: &&String| {
        word.starts_with(['“', '”', '‘', '„']) && typed.split_whitespace().any(|bare| bare == *word)
    };
    if let Some(word) = words.iter().find(is_curly) {
        return Err(Code::BadInput.because(
            format!("{word} has a curly quote"),
            "Retype it with straight quotes: \" or '.",
        ));
    }
    let mut only_on = None;
    while let Some(first) = words.first_mut() {
        match first
            .split_once(':')
            .and_then(|(device, rest)| Some((device.parse().ok()?, rest.to_owned())))
        {
            Some((viewport, rest)) => (only_on, *first) = (Some(viewport), rest),
            None if first == "$" || first.is_empty() => drop(words.remove(0)),
            None => break,
        }
    }
    if words.is_empty() && only_on.is_none() {
        return Ok(None);
    }
    Ok(Some(Line {
        number,
        only_on,
        command: Command::parse(with_command(words, under_test)?)?,
    }))
}

/// `{cmd}` alone becomes the command's words. Within a word, as in a script for `sh -c`, it becomes its quoted line.
fn with_command(words: Vec<String>, under_test: &[String]) -> Result<Vec<String>> {
    if under_test.is_empty() && words.iter().any(|word| word == COMMAND_UNDER_TEST) {
        return Err(Code::BadInput.because(
            "{cmd} stands for the command under test, and none was given",
            "Name it last: crew qa --journey FILE -- CMD",
        ));
    }
    let line = words::line(under_test.iter().map(String::as_str));
    let expand = |word: String| match word.as_str() {
        COMMAND_UNDER_TEST => under_test.to_vec(),
        _ if under_test.is_empty() => vec![word],
        _ => vec![word.replace(COMMAND_UNDER_TEST, &line)],
    };
    Ok(words.into_iter().flat_map(expand).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn commands(text: &str) -> Result<Vec<String>> {
        let journey = Journey::parse("j", text, &["my tool".to_owned(), "-v".to_owned()])?;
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
            prop_assert!(commands(&text).map_or_else(|failure| failure.exit() == 2, |lines| !lines.is_empty()));
        }
    }
}
