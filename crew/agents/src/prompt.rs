//! What each role is told. Text that someone else wrote is always quoted.

use std::path::Path;

use crew_evidence::Surface;
use crew_evidence::text::cut_in_the_middle;

use crate::config::AgentConfig;
use crate::doctrine;
use crate::markers::Handoff;

/// In characters.
const LONGEST_QUOTE: usize = 300_000;

pub const EXPERIENTIAL: &str = "experiential: yes|no";
pub const LAYER: &str = "layer: artifact|engine|docs";
pub const CARD: &str = r#"card: {"goal": "One sentence", "files": ["src/**"], "rules": ["CONTRIBUTING.md"], "acceptance": [{"cmd": "a shell command", "expect": "exit 0"}], "live": [{"gate": "one of the project's gates", "flags": "its arguments"}]}"#;
pub const NOT_DONE: &str = "not_done: what you left undone, if anything";
pub const REVIEW: [&str; 2] = [
    r#"finding: {"id": "a-short-stable-name", "blocking": true, "text": "Where, the harm, and what would settle it"}"#,
    "VERDICT: PASS|NEEDS_WORK",
];
pub const JUDGEMENT: &str = "VERDICT: PASS|FAIL|NOT_POSSIBLE";

/// The name and an example of the marker that lists what to capture.
pub fn targets(surface: Surface) -> (&'static str, &'static str) {
    match surface {
        Surface::Artifact => ("capture_targets", r#"capture_targets: ["/path"]"#),
        Surface::Terminal => ("terminal_targets", r#"terminal_targets: ["tool --help"]"#),
    }
}

pub struct Prompt(String);

impl Prompt {
    pub fn new(
        agent_config: &AgentConfig,
        home: &Path,
        surface: Option<Surface>,
    ) -> crew_evidence::Result<Self> {
        let doctrine = surface
            .map(|surface| doctrine::text(home, surface))
            .transpose()?;
        let doctrine = doctrine.map(|text| format!("\n{text}")).unwrap_or_default();
        Ok(Self(format!(
            "{}\n{doctrine}",
            agent_config.definition.text
        )))
    }

    /// An empty section is left out.
    #[must_use]
    pub fn section(mut self, title: &str, body: impl AsRef<str>) -> Self {
        if !body.as_ref().trim().is_empty() {
            self.0 += &format!("\n# {title}\n\n{}\n", body.as_ref().trim_end());
        }
        self
    }

    #[must_use]
    pub fn quoting(self, title: &str, text: impl AsRef<str>) -> Self {
        self.section(title, quoted(text.as_ref()))
    }

    /// Another role's return block, and where the rest is.
    #[must_use]
    pub fn passing_on(self, title: &str, passed: Option<&Handoff>) -> Self {
        let body = passed
            .filter(|passed| !passed.block.is_empty())
            .map(|passed| {
                format!(
                    "{}\nThe whole reply: {}",
                    quoted(&passed.block),
                    passed.whole.display()
                )
            });
        self.section(title, body.unwrap_or_default())
    }

    /// Ends it with the marker lines that are wanted.
    pub fn asking_for(self, markers: &[&str]) -> String {
        let lines = markers
            .iter()
            .copied()
            .chain(["BLOCKED: why, only if you cannot go on without a person"])
            .collect::<Vec<_>>()
            .join("\n");
        let rule = "Nobody is there to answer a question. Only the first 25 lines of your final reply are passed on, so be terse, and give \
            paths in place of contents. End it with those of these lines that apply. Each is one line, from the first column, with no \
            emphasis and no code fence around it. Where there is a `|`, give one of the choices.";
        self.section("Your reply", format!("{rule}\n\n{}", quoted(&lines)))
            .0
    }
}

/// In a code fence that nothing in the text can close.
pub fn quoted(text: &str) -> String {
    let text = cut_in_the_middle(
        text.trim_end(),
        LONGEST_QUOTE,
        "[… too long to show whole; the rest is in your checkout …]",
    );
    let fence = "`".repeat(
        text.split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or(0)
            .max(2)
            + 1,
    );
    if text.is_empty() {
        String::new()
    } else {
        format!("{fence}\n{text}\n{fence}")
    }
}
