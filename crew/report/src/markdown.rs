//! The report as Markdown, to suit a pull request.

use crew_evidence::Finding;
use crew_evidence::record::{Capture, VerdictLine};
use crew_evidence::text::{clipped, counted, escape_controls};

use crate::attempt::Attempt;
use crate::faults;
use crate::runs::{self, RunSummary, Standing};

/// In bytes. A GitHub comment holds 65,536 characters, and the rest is left for the headings and the last lines.
const ROOM: usize = 62_000;
const LONGEST_REASON: usize = 2_000;
const MOST_FAULTS_OF_A_STEP: usize = 3;
const MOST_RUNS_NAMED: usize = 3;

/// A text that stays within [`ROOM`]. What matters most is added first.
#[derive(Default)]
struct Comment(String);

impl Comment {
    /// As many of the lines as fit in this share of the room that is left.
    fn fitting(&self, share: f64, lines: &[String]) -> String {
        let room = ROOM.saturating_sub(self.0.len()) as f64 * share;
        let mut text = String::new();
        for (place, line) in lines.iter().enumerate() {
            if (text.len() + line.len()) as f64 >= room {
                return format!(
                    "{text}\n… and {} more, in the HTML report\n",
                    lines.len() - place
                );
            }
            text += line;
            text += "\n";
        }
        text
    }

    fn list(&mut self, title: &str, share: f64, items: &[String]) {
        if !items.is_empty() {
            self.0 += &format!("\n### {title}\n\n{}", self.fitting(share, items));
        }
    }

    fn folded_list(&mut self, title: &str, share: f64, items: &[String]) {
        if !items.is_empty() {
            let items = self.fitting(share, items);
            self.0 += &format!("\n<details><summary>{title}</summary>\n\n{items}\n</details>\n");
        }
    }
}

fn short(text: &str) -> String {
    markdown_text(&clipped(text, 300))
}

/// Its fence is longer than any run of backticks in it.
fn code(command: &str) -> String {
    let runs_of_backticks = command.split(|c| c != '`').map(str::len);
    let fence = "`".repeat(runs_of_backticks.max().unwrap_or(0) + 1);
    let line = escape_controls(command).replace('\n', "\\n");
    format!("{fence} {line} {fence}")
}

fn run_item(attempt: &Attempt, summary: &RunSummary) -> String {
    let run = summary.run;
    let word = match summary.standing {
        Standing::Flaky => "FLAKY".to_owned(),
        _ => run.verdict.to_string(),
    };
    let reason = summary
        .reason(attempt)
        .map(|reason| format!(": {}", short(&reason.text)));
    format!(
        "- **{word}** {}{}",
        short(&run.to_string()),
        reason.unwrap_or_default()
    )
}

fn finding_item(attempt: &Attempt, finding: &Finding) -> String {
    let mut lines = vec![short(&finding.to_string())];
    lines.extend(finding.particulars().iter().map(|fact| short(fact)));
    let runs = attempt.runs_showing(finding);
    let mut names: Vec<String> = runs
        .iter()
        .take(MOST_RUNS_NAMED)
        .map(|(run, _)| short(&run.to_string()))
        .collect();
    if runs.len() > MOST_RUNS_NAMED {
        names.push(format!("and {} more", runs.len() - MOST_RUNS_NAMED));
    }
    if !names.is_empty() {
        lines.push(format!("in {}", names.join(", ")));
    }
    let command = attempt
        .command_showing(finding, finding.step)
        .filter(|_| finding.is_defect());
    lines.extend(command.as_deref().map(code));
    format!("- {}", lines.join("<br>"))
}

fn step_item(attempt: &Attempt, capture: &Capture, faults: &[String]) -> String {
    let mut item = format!("- **{}** {}", capture.step, short(&capture.line));
    for fault in faults.iter().take(MOST_FAULTS_OF_A_STEP) {
        item += &format!("<br>**{}**", short(fault));
    }
    // The `checks` judge's observation only repeats the fault.
    if faults.is_empty() || attempt.judgement().is_none() {
        item += &format!("<br>{}", short(attempt.observation(capture)));
    }
    item
}

fn head(attempt: &Attempt, summaries: &[RunSummary]) -> Vec<String> {
    let title = format!("## {}", short(attempt.subject()));
    let verdict = match attempt.verdict() {
        Some(line) => markdown_verdict(&title, line),
        None => format!("{title}: no verdict yet\n"),
    };
    let mut lines: Vec<String> = verdict.lines().map(str::to_owned).collect();
    let counts: Vec<String> = runs::counts(summaries)
        .iter()
        .map(|(standing, count)| format!("{count} {}", standing.name()))
        .collect();
    if !counts.is_empty() {
        lines.push(format!("- Runs: {}", counts.join(", ")));
    }
    if let Some(invocation) = attempt.invocation() {
        lines.push(format!("- Command: {}", code(&invocation.command())));
        lines.extend(
            invocation
                .commit
                .iter()
                .map(|commit| format!("- Commit: {}", short(commit))),
        );
    }
    lines
}

pub(crate) fn of(attempt: &Attempt) -> String {
    let summaries = runs::summaries(attempt);
    let runs = |has_passed: bool| -> Vec<String> {
        let these = summaries
            .iter()
            .filter(|summary| (summary.standing == Standing::Passed) == has_passed);
        these.map(|summary| run_item(attempt, summary)).collect()
    };
    let findings = |is_defect: bool| -> Vec<String> {
        let these = attempt
            .findings
            .iter()
            .filter(|finding| finding.is_defect() == is_defect);
        these
            .map(|finding| finding_item(attempt, finding))
            .collect()
    };
    let changes: Vec<String> = attempt
        .changes()
        .iter()
        .map(|change| format!("- {}", short(&change.to_string())))
        .collect();
    let mut failed_steps = Vec::new();
    let mut other_steps = Vec::new();
    for capture in &attempt.record.captures {
        if attempt.run_of(capture.step).is_some_and(|run| run.baseline) {
            continue;
        }
        let faults = faults::of(attempt, capture);
        let steps = if faults.is_empty() {
            &mut other_steps
        } else {
            &mut failed_steps
        };
        steps.push(step_item(attempt, capture, &faults));
    }
    let passed = runs(true);
    let notes = findings(false);

    let mut comment = Comment::default();
    comment.0 = comment.fitting(0.3, &head(attempt, &summaries));
    comment.list("Runs that did not pass", 0.4, &runs(false));
    comment.list("Defects", 0.6, &findings(true));
    comment.list("Failed steps", 0.8, &failed_steps);
    comment.list("Changes from the baseline", 0.5, &changes);
    comment.folded_list(&counted(notes.len(), "note"), 0.4, &notes);
    comment.folded_list(
        &format!("{} that passed", counted(passed.len(), "run")),
        0.5,
        &passed,
    );
    comment.folded_list(
        &format!("{} that went well", counted(other_steps.len(), "step")),
        1.0,
        &other_steps,
    );
    let name = short(&attempt.record.attempt.to_string());
    format!(
        "{}\nAttempt {name}. {}.\n",
        comment.0,
        short(&attempt.integrity())
    )
}

/// Text that Markdown shows as it is, on one line, even in a table.
pub fn markdown_text(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' => "<br>".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        // A word joiner keeps a code host from notifying whoever has that name.
        '@' => "@&#8288;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    escape_controls(text.trim()).chars().map(escape).collect()
}

/// A verdict and its points, under a heading that begins with `title`.
pub fn markdown_verdict(title: &str, line: &VerdictLine) -> String {
    let mut lines = vec![format!("{title}: {}\n", line.verdict)];
    if let Some(reason) = &line.reason {
        lines.push(format!(
            "**{}**\n",
            markdown_text(&clipped(reason, LONGEST_REASON))
        ));
    }
    lines.push(format!("{}\n", markdown_text(&line.summary)));
    let mut facts = vec![
        ("Expected", line.expected.as_str()),
        ("Actual", &line.actual),
    ];
    for gap in &line.missing {
        facts.push(("Not examined", gap.as_str().unwrap_or_default()));
    }
    if let Some(fence) = line.fence.as_deref().filter(|fence| *fence != "none") {
        facts.push(("Fence", fence));
    }
    for (name, text) in facts {
        if !text.is_empty() {
            lines.push(format!("- {name}: {}", markdown_text(text)));
        }
    }
    let points = line.points.as_deref().unwrap_or_default();
    if !points.is_empty() {
        lines.push("\n| Point | Mark | Steps | Why |\n|---|---|---|---|".to_owned());
    }
    for point in points {
        let steps: Vec<String> = point.steps.iter().map(u32::to_string).collect();
        lines.push(format!(
            "| {} | {} | {} | {} |",
            markdown_text(&point.id),
            point.mark,
            steps.join(", "),
            markdown_text(&point.text)
        ));
    }
    lines.join("\n") + "\n"
}
