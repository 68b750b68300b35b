//! The report as Markdown, to suit a pull request.

use crew_evidence::record::VerdictLine;
use crew_evidence::text::inert;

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
    inert(text.trim()).chars().map(escape).collect()
}

/// A verdict and its points, under a heading that begins with `title`.
pub fn markdown_verdict(title: &str, line: &VerdictLine) -> String {
    let mut lines = vec![format!("{title}: {}\n", line.verdict)];
    lines.extend(line.reason.iter().map(|reason| format!("**{}**\n", markdown_text(reason))));
    lines.push(format!("{}\n", markdown_text(&line.summary)));
    let missing = line.missing.iter().map(|gap| ("Not examined", gap.as_str().unwrap_or_default()));
    let facts = [("Expected", line.expected.as_str()), ("Actual", &line.actual)]
        .into_iter()
        .chain(missing)
        .chain(line.fence.as_deref().map(|fence| ("Fence", fence)));
    lines.extend(
        facts.filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("- {name}: {}", markdown_text(text))),
    );
    let points = line.points.as_deref().unwrap_or_default();
    lines.extend((!points.is_empty()).then(|| "\n| Point | Mark | Steps | Why |\n|---|---|---|---|".to_owned()));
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
