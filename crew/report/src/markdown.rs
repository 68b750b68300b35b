//! The report as Markdown, to suit a pull request.

use crew_evidence::Finding;
use crew_evidence::record::{Capture, Run, VerdictLine};
use crew_evidence::text::{clipped, counted, escape_controls};

use crate::attempt::Attempt;

/// Of each list. Code hosts limit the length of a comment.
const MOST_LINES: usize = 100;

fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.collect();
    if items.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{title}\n\n");
    for item in items.iter().take(MOST_LINES) {
        text += &format!("- {item}\n");
    }
    if items.len() > MOST_LINES {
        let more = items.len() - MOST_LINES;
        text += &format!("- … and {more} more, in the HTML report\n");
    }
    text
}

fn short(text: &str) -> String {
    markdown_text(&clipped(text, 300))
}

fn run_item(run: &Run) -> String {
    format!("**{}** {}", run.verdict, short(&run.to_string()))
}

fn finding_item(finding: &Finding) -> String {
    let mut item = short(&finding.to_string());
    for particular in finding.particulars() {
        item += &format!("<br>{}", short(&particular));
    }
    item
}

fn step_item(attempt: &Attempt, capture: &Capture) -> String {
    let mut item = format!("**{}** {}", capture.step, short(&capture.line));
    if let Some(failure) = &capture.failure {
        item += &format!("<br>**{}**", short(&failure.error));
    }
    format!("{item}<br>{}", short(attempt.observation(capture)))
}

pub(crate) fn of(attempt: &Attempt) -> String {
    let title = format!("## {}", markdown_text(attempt.subject()));
    let mut text = match attempt.verdict() {
        Some(line) => markdown_verdict(&title, line),
        None => format!("{title}: no verdict yet\n"),
    };
    text += &list("### Runs", attempt.counted_runs().map(run_item));
    text += &list("### Findings", attempt.findings.iter().map(finding_item));
    let changes = attempt
        .changes()
        .iter()
        .map(|change| short(&change.to_string()));
    text += &list("### Changes from the baseline", changes);
    let captures = &attempt.record.captures;
    if !captures.is_empty() {
        let heading = format!(
            "<details><summary>{}</summary>",
            counted(captures.len(), "step")
        );
        text += &list(
            &heading,
            captures.iter().map(|capture| step_item(attempt, capture)),
        );
        text += "\n</details>\n";
    }
    text += &format!(
        "\nAttempt {}. {}.\n",
        markdown_text(&attempt.record.attempt.to_string()),
        markdown_text(&attempt.integrity())
    );
    text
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
        lines.push(format!("**{}**\n", markdown_text(reason)));
    }
    lines.push(format!("{}\n", markdown_text(&line.summary)));
    let mut facts = vec![
        ("Expected", line.expected.as_str()),
        ("Actual", &line.actual),
    ];
    for gap in &line.missing {
        facts.push(("Not examined", gap.as_str().unwrap_or_default()));
    }
    if let Some(fence) = &line.fence {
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
