//! The card: what one task may change, and how it is proved.

use crew_agents::{Globs, ReviewFinding};
use crew_evidence::files::{self, Limit};
use crew_evidence::{Code, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::{parse_strictly, to_store};
use crate::project::Settings;

/// In characters, of a task's text, a note and a card.
pub(crate) const LONGEST_TEXT: usize = 100_000;
const MOST_ROUNDS: u32 = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Card {
    #[serde(default)]
    pub id: Value,
    pub goal: String,
    #[serde(default)]
    pub(crate) grade: Grade,
    /// Gates that need hardware may run. Only a person sets it.
    #[serde(default)]
    pub hardware: bool,
    pub files: Vec<String>,
    /// Files that Wren reads before she edits.
    #[serde(default)]
    pub rules: Vec<String>,
    #[serde(default)]
    pub(crate) acceptance: Vec<Acceptance>,
    #[serde(default)]
    pub(crate) live: Vec<Live>,
    /// Counted from 1.
    #[serde(default)]
    pub round: u32,
    /// The fix rounds that may follow the first.
    #[serde(default = "usual_rounds")]
    pub max_rounds: u32,
    #[serde(default)]
    pub history: Vec<Round>,
}

fn usual_rounds() -> u32 {
    2
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    #[default]
    Task,
    Release,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub cmd: String,
    #[serde(default)]
    pub expect: ExpectedExit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ExpectedExit(pub u8);

impl TryFrom<String> for ExpectedExit {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let code = text
            .trim()
            .to_lowercase()
            .strip_prefix("exit")
            .and_then(|code| code.trim().parse().ok());
        code.map(Self)
            .ok_or("give an exit status, as in \"exit 0\"")
    }
}

impl From<ExpectedExit> for String {
    fn from(expected: ExpectedExit) -> Self {
        format!("exit {}", expected.0)
    }
}

/// One of the project's gates, run once more with these arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Live {
    pub gate: String,
    #[serde(default)]
    pub flags: Option<Flags>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "flags are a string or a list of strings")]
pub enum Flags {
    Line(String),
    Words(Vec<String>),
}

impl Live {
    pub fn arguments(&self) -> Vec<String> {
        match &self.flags {
            Some(Flags::Line(line)) => {
                shell_words::split(line).unwrap_or_else(|_| vec![line.clone()])
            }
            Some(Flags::Words(words)) => words.clone(),
            None => Vec::new(),
        }
    }
}

/// How one round ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub round: u32,
    /// PASS or NEEDS_WORK.
    pub verdict: String,
    /// The ids of the findings that blocked.
    pub blocking: Vec<String>,
    pub findings: Vec<ReviewFinding>,
    /// The git tree that was judged.
    pub diff_hash: String,
}

impl Card {
    pub fn acceptance_commands(&self) -> impl Iterator<Item = &str> {
        self.acceptance.iter().map(|test| test.cmd.as_str())
    }

    /// A chore's, which allows every file.
    pub(crate) fn open(goal: &str) -> Self {
        Self {
            id: Value::Null,
            goal: goal.to_owned(),
            grade: Grade::Task,
            hardware: false,
            files: vec!["**".to_owned()],
            rules: Vec::new(),
            acceptance: Vec::new(),
            live: Vec::new(),
            round: 1,
            max_rounds: usual_rounds(),
            history: Vec::new(),
        }
    }

    /// A card as a person or Mara wrote it. Its rounds begin afresh.
    pub(crate) fn from_json(json: Value, project: &Settings) -> Result<Self, String> {
        let card: Self = parse_strictly(json)?;
        if card.goal.trim().is_empty() || card.files.is_empty() {
            return Err("it needs a `goal`, and at least one glob in `files`".to_owned());
        }
        if card.max_rounds > MOST_ROUNDS {
            return Err(format!("max_rounds: the most is {MOST_ROUNDS}"));
        }
        Globs::new(&card.files).map_err(|why| format!("files: {why}"))?;
        if let Some(path) = card
            .rules
            .iter()
            .find(|path| !crate::project::is_within(path))
        {
            return Err(format!("rules: {path} is not a path within the repo"));
        }
        if let Some(live) = card
            .live
            .iter()
            .find(|live| project.gate_named(&live.gate).is_none())
        {
            return Err(format!("live: the project has no gate named {}", live.gate));
        }
        let card = Self {
            round: 1,
            history: Vec::new(),
            ..card
        };
        if to_store(&card).chars().count() > LONGEST_TEXT {
            return Err(format!("it has more than {LONGEST_TEXT} characters"));
        }
        Ok(card)
    }

    pub(crate) fn read(path: &std::path::Path, project: &Settings) -> Result<Self> {
        let json = serde_json::from_str(&files::read_text(
            path,
            path,
            Limit {
                kind: "a card",
                megabytes: 1,
            },
        )?)
        .map_err(|error| error.to_string());
        json.and_then(|json| Self::from_json(json, project))
            .map_err(|why| {
                let hint = r#"The least that a card holds is {"goal": "…", "files": ["src/**"]}."#;
                Code::BadInput.because(format!("{} is not a card: {why}", path.display()), hint)
            })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_bad_card_is_refused_by_the_key_that_is_wrong() {
        let wrong = [
            ("file", json!(["a"])),
            ("files", json!(["{"])),
            ("rules", json!(["../secret"])),
            ("live", json!([{ "gate": "none" }])),
            (
                "acceptance",
                json!([{ "cmd": "true", "expect": "success" }]),
            ),
        ];
        for (key, value) in wrong {
            let mut card = json!({ "goal": "Greet", "files": ["src"] });
            card[key] = value;
            assert!(
                Card::from_json(card, &Settings::default())
                    .unwrap_err()
                    .contains(key),
                "{key}"
            );
        }
    }
}
