//! The report as Markdown, to suit a pull request.

use crew_evidence::record::VerdictLine;
use crew_evidence::text::{clipped, counted, escape_controls};

use crate::attempt::Attempt;

/// Of each list. A forge takes only so long a comment.
const MOST_LINES: usize = 100;

fn list(title: &str, items: Vec<String>) -> String {
    let more = items
        .len()
        .checked_sub(MOST_LINES + 1)
        .map(|more| format!("- … and {} more, in the HTML report\n", more + 1));
    let lines: String = items
        .iter()
        .take(MOST_LINES)
        .map(|item| format!("- {item}\n"))
        .chain(more)
        .collect();
    if lines.is_empty() {
        lines
    } else {
        format!("\n{title}\n\n{lines}")
    }
}

pub(crate) fn of(attempt: &Attempt) -> String {
    let (title, short) = (
        format!("## {}", markdown_text(attempt.subject())),
        |text: &str| markdown_text(&clipped(text, 300)),
    );
    let finding = |finding: &crew_evidence::Finding| {
        [finding.to_string()]
            .into_iter()
            .chain(finding.particulars())
            .map(|line| short(&line))
            .collect::<Vec<_>>()
            .join("<br>")
    };
    let step = |capture: &crew_evidence::record::Capture| {
        let failure = capture.failure.as_ref().map_or(String::new(), |failure| {
            format!("<br>**{}**", short(&failure.error))
        });
        format!(
            "**{}** {}{failure}<br>{}",
            capture.step,
            short(&capture.line),
            short(attempt.observation(capture))
        )
    };
    let steps = format!(
        "<details><summary>{}</summary>",
        counted(attempt.record.captures.len(), "step")
    );
    [
        attempt.verdict().map_or_else(
            || format!("{title}: no verdict yet\n"),
            |line| markdown_verdict(&title, line),
        ),
        list(
            "### Runs",
            attempt
                .runs()
                .iter()
                .filter(|run| !run.baseline)
                .map(|run| format!("**{}** {}", run.verdict, short(&run.to_string())))
                .collect(),
        ),
        list(
            "### Findings",
            attempt.findings.iter().map(finding).collect(),
        ),
        list(
            "### Changes from the baseline",
            attempt
                .changes()
                .iter()
                .map(|change| short(&change.to_string()))
                .collect(),
        ),
        list(&steps, attempt.record.captures.iter().map(step).collect()),
        if attempt.record.captures.is_empty() {
            String::new()
        } else {
            "\n</details>\n".to_owned()
        },
        format!(
            "\nAttempt {}. {}.\n",
            markdown_text(&attempt.record.attempt.to_string()),
            markdown_text(&attempt.integrity())
        ),
    ]
    .concat()
}

/// Text that Markdown shows as it is, on one line, even in a table.
pub fn markdown_text(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' => "<br>".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        // A word joiner keeps a forge from calling whoever has that name.
        '@' => "@&#8288;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    escape_controls(text.trim()).chars().map(escape).collect()
}

/// A verdict and its points, under a heading that begins with `title`.
pub fn markdown_verdict(title: &str, line: &VerdictLine) -> String {
    let mut lines = vec![format!("{title}: {}\n", line.verdict)];
    lines.extend(
        line.reason
            .iter()
            .map(|reason| format!("**{}**\n", markdown_text(reason))),
    );
    lines.push(format!("{}\n", markdown_text(&line.summary)));
    let missing = line
        .missing
        .iter()
        .map(|gap| ("Not examined", gap.as_str().unwrap_or_default()));
    let facts = [
        ("Expected", line.expected.as_str()),
        ("Actual", &line.actual),
    ]
    .into_iter()
    .chain(missing)
    .chain(line.fence.as_deref().map(|fence| ("Fence", fence)));
    lines.extend(
        facts
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| format!("- {name}: {}", markdown_text(text))),
    );
    let points = line.points.as_deref().unwrap_or_default();
    lines.extend(
        (!points.is_empty())
            .then(|| "\n| Point | Mark | Steps | Why |\n|---|---|---|---|".to_owned()),
    );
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
