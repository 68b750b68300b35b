//! A landed task in Markdown, to suit a pull request. Pure.

use crew_evidence::record::VerdictLine;
use crew_evidence::text::{counted, headline};
use crew_report::markdown_text as plain;

use crate::pipeline::{Landing, Progress, TaskInfo};
use crate::task::Note;

pub fn markdown(
    task: TaskInfo,
    progress: &Progress,
    landing: &Landing,
    verdict: Option<&VerdictLine>,
    notes: &[Note],
) -> String {
    let change = &progress.change;
    let goal = progress.card.as_ref().map_or("", |card| &card.goal);
    let mut lines = vec![
        format!(
            "## Task {}: {}\n",
            task.id,
            plain(task.request.text.trim().lines().next().unwrap_or_default())
        ),
        format!("{}\n", plain(goal)),
        format!(
            "{}, +{} −{}, as commit {} on {}.\n",
            counted(change.files.len(), "file"),
            change.added,
            change.removed,
            landing.commit,
            plain(&landing.branch)
        ),
    ];
    if !progress.not_done.is_empty() {
        lines.push(format!("**Not done:** {}\n", plain(&progress.not_done)));
    }
    lines.push("| Round | Verdict | Findings |\n|---|---|---|".to_owned());
    for round in progress.history() {
        let findings = round.findings.iter().map(|finding| {
            format!(
                "{}: {}",
                plain(&finding.id),
                plain(&headline(&finding.text))
            )
        });
        lines.push(format!(
            "| {} | {} | {} |",
            round.round,
            round.verdict,
            findings.collect::<Vec<_>>().join("<br>")
        ));
    }
    lines.push(match verdict {
        Some(verdict) => format!(
            "\n{}\nIt judged tree {}.",
            crew_report::markdown_verdict("### QA", verdict),
            landing.candidate_tree
        ),
        None => "\nNo experiential QA was needed, and none was done.".to_owned(),
    });
    if landing.merged_tree != landing.candidate_tree {
        lines.push(format!(
            "The branch had moved. The gates passed again on the merged tree, {}.",
            landing.merged_tree
        ));
    }
    if !notes.is_empty() {
        lines.push("\n### Notes\n".to_owned());
    }
    lines.extend(
        notes
            .iter()
            .map(|note| format!("- {}", plain(&note.line()))),
    );
    lines.join("\n") + "\n"
}
