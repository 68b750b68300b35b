//! A suspect with the journey that should show it, and whether a replay did. Pure.

use crew_evidence::{Code, Finding, Secrets, words};
use crew_session::{Journey, Placeholders, variable_placeholder};
use see_act::Viewport;

use super::suspect::{FaultKey, LONG_WORD_START};
use crate::checks::HANG;
use crate::finding::KeyedFinding;
use crate::run_result::{Ending, RunResult};

/// The lines of a journey that is yet to be written.
#[derive(Clone, Default, PartialEq)]
pub struct JourneyText {
    /// What it does, in a few words.
    pub title: String,
    pub viewport: Option<Viewport>,
    lines: Vec<String>,
    /// How many of the first lines come from a journey of the user's.
    pub users_lines: usize,
    /// The secrets that those lines spelt out. The text names a variable for each.
    hidden: Vec<String>,
}

/// What is left of a suspect once it has been shrunk.
pub enum Shrunk {
    Case(Box<Case>),
    /// No journey can show it, for this reason.
    Doubtful(&'static str),
    Sound,
}

pub struct Case {
    pub found: KeyedFinding,
    pub fault: FaultKey,
    pub journey: JourneyText,
    /// The last line says what should be so. Otherwise the judge finds the fault by itself.
    pub ends_in_an_expectation: bool,
}

fn variable_name(index: usize) -> String {
    format!("SECRET_{}", index + 1)
}

/// Whether text from a page or a program would be taken for a placeholder in a journey.
pub fn has_a_placeholder(text: &str) -> bool {
    ["{cmd}", "{env:", "{unique}", "crewqa0"]
        .iter()
        .any(|placeholder| text.contains(placeholder))
}

impl JourneyText {
    pub fn on(viewport: Option<Viewport>) -> Self {
        Self {
            viewport,
            ..Self::default()
        }
    }

    /// It only opens the first page, or starts the program.
    pub fn of_the_start(viewport: Option<Viewport>) -> Self {
        let mut journey = Self::on(viewport);
        journey.title = "the start".to_owned();
        let line = match viewport {
            Some(_) => "see-act wait --idle",
            None => "term-act start -- {cmd}",
        };
        journey.lines.push(line.to_owned());
        journey
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn types_a_long_word(&self) -> bool {
        self.lines.iter().any(|line| line.contains(LONG_WORD_START))
    }

    /// `words` are a verb and its arguments.
    pub fn push(&mut self, program: &str, words: &[String]) {
        let words = [program]
            .into_iter()
            .chain(words.iter().map(String::as_str));
        self.lines.push(words::line(words));
    }

    /// These come before any other line.
    pub fn push_users_line(&mut self, words: &[String], secrets: &Secrets) {
        let words: Vec<String> = words.iter().map(|word| self.hide(word, secrets)).collect();
        self.lines
            .push(words::line(words.iter().map(String::as_str)));
        self.users_lines += 1;
    }

    fn hide(&mut self, word: &str, secrets: &Secrets) -> String {
        let mut word = word.to_owned();
        for span in secrets.find(&word).into_iter().rev() {
            let placeholder = variable_placeholder(&variable_name(self.hidden.len()));
            self.hidden.push(word[span.clone()].to_owned());
            word.replace_range(span, &placeholder);
        }
        word
    }

    /// As its file has it. A journey that was found on one of several viewports is kept to that one.
    pub fn text(&self, remarks: &[String], names_its_viewport: bool) -> String {
        let mut text = String::new();
        let variables = (0..self.hidden.len()).map(|index| {
            let name = variable_name(index);
            format!("Export {name} with the secret that it stands for.")
        });
        for remark in remarks.iter().cloned().chain(variables) {
            // A backslash at the end of a line would join the next to it.
            let words: Vec<&str> = remark.split_whitespace().collect();
            let line = words.join(" ").replace(char::is_control, "");
            text += &format!("# {}\n", line.trim_end_matches('\\'));
        }
        let prefix = match self.viewport {
            Some(viewport) if names_its_viewport => format!("{viewport}: "),
            _ => String::new(),
        };
        for line in &self.lines {
            text += &format!("{prefix}{line}\n");
        }
        text
    }

    /// `command` is what `{cmd}` stands for, and `variable` reads the environment.
    pub fn parse(
        &self,
        name: &str,
        command: &[String],
        variable: &dyn Fn(&str) -> crew_evidence::Result<String>,
    ) -> crew_evidence::Result<Journey> {
        let variable = |name: &str| {
            let mut hidden = self.hidden.iter().enumerate();
            match hidden.find(|(index, _)| variable_name(*index) == name) {
                Some((_, secret)) => Ok(secret.clone()),
                None => variable(name),
            }
        };
        let placeholders = Placeholders {
            command,
            variable: &variable,
        };
        let no_include = |_: &str, _: &str| {
            Err(Code::BadInput.because("a found journey includes nothing", "Write its lines."))
        };
        Journey::parse(name, &self.text(&[], false), &placeholders, &no_include)
    }
}

impl Case {
    pub fn is_the_layout_of_a_long_word(&self) -> bool {
        self.found.finding.selector.is_some() && self.journey.types_a_long_word()
    }

    /// For a defect that the judge found by itself, in a run of this journey.
    pub fn of_the_judge(found: KeyedFinding, journey: &JourneyText) -> Self {
        Self {
            fault: FaultKey::of(&found),
            found,
            journey: journey.clone(),
            ends_in_an_expectation: false,
        }
    }

    /// The finding as the replay showed it, if it did.
    pub fn shown_by(&self, replay: &RunResult) -> Option<KeyedFinding> {
        let rule = self.found.finding.rule.as_str();
        let same = replay.all_findings().find(|found| {
            let is_as_grave = found.finding.severity <= self.found.finding.severity;
            let is_a_hang_too = rule == HANG && found.finding.rule == HANG;
            is_as_grave && (is_a_hang_too || FaultKey::of(found) == self.fault)
        });
        if let Some(found) = same {
            return Some(found.clone());
        }
        let Ending::FailedStep { step, failure } = &replay.ending else {
            return None;
        };
        let is_at_the_last_line = replay.lines_not_reached == 0;
        let has_failed_so = match failure.code {
            _ if rule == Finding::FAILED_STEP => true,
            Code::ExpectationMissed => self.ends_in_an_expectation,
            Code::Timeout => rule == HANG,
            _ => false,
        };
        let mut found = self.found.clone();
        found.finding.step = *step;
        (is_at_the_last_line && has_failed_so).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_in_a_users_line_is_replayed_but_never_written() {
        let secrets = Secrets::default();
        secrets.mark("plum-tree-7");
        let mut journey = JourneyText::on(Some(Viewport::Mobile));
        let words = ["see-act", "fill", "Key=plum-tree-7"].map(str::to_owned);
        journey.push_users_line(&words, &secrets);

        let text = journey.text(&["It broke:\nsee-act eval 1 \\".to_owned()], true);
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(lines[0], "# It broke: see-act eval 1 ");
        assert_eq!(lines[2], "mobile: see-act fill Key={env:SECRET_1}");
        let parsed = journey.parse("j", &[], &|_| unreachable!()).unwrap();
        assert!(format!("{:?}", parsed.lines[0].command).contains("plum-tree-7"));
    }
}
