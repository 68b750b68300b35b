//! `diff`: how two transcripts differ, leaving aside what differs in every run.

use std::time::Duration;

use crew_evidence::argument::ReadPath;
use crew_evidence::files::Limit;
use crew_evidence::record::{AttemptRecord, FileKind};
use crew_evidence::text::{clipped, cut_in_the_middle, without_bom};
use crew_evidence::{Change, ChangeKind, Code, Context, Reply, Result};
use regex::Regex;
use similar::TextDiff;

use crate::reply::TerminalReply;
use crate::request::Diff;

/// Text that differs in every run, and what stands in for it.
const VOLATILE: [(&str, &str); 5] = [
    (
        r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?",
        "<time>",
    ),
    (r"\b\d{1,2}:\d\d:\d\d([.,]\d+)?\b", "<time>"),
    (
        r"\b(\d+m ?)?\d+(\.\d+)? ?(ns|µs|us|ms|s|secs?|seconds?)\b",
        "<duration>",
    ),
    (
        r#"(?m)(^|[\s"'=:(])(/private)?(/var/tmp|/tmp|/var/folders/[^/\s]+/[^/\s]+/T)/[^/\s"']+"#,
        "$1<tmp>",
    ),
    (r"/(\.?tmp\.?|scratch-)[A-Za-z0-9_]{6,}\b", "/<tmp>"),
];

pub fn diff(request: &Diff, context: &Context) -> Result<Reply<TerminalReply>> {
    let before = normalised(read(&request.before, context)?);
    let after = normalised(read(&request.after, context)?);
    let differences = TextDiff::configure()
        .timeout(Duration::from_secs(5))
        .diff_lines(&before, &after);
    let unified = differences
        .unified_diff()
        .context_radius(2)
        .header(&request.before.to_string(), &request.after.to_string())
        .to_string();
    let diff = Some(cut_in_the_middle(&unified, 20_000, "[… more differences …]").into_owned());
    let failure = (before != after).then(|| {
        Code::Different.because(
            "the transcripts differ",
            "Lines with - are the first's, and with + the second's.",
        )
    });
    let mut notes = Vec::new();
    if failure.is_none() {
        notes.push("they are alike, times and temporary paths aside".to_owned());
    }
    Ok(Reply::new(
        None,
        Some(TerminalReply {
            diff,
            notes,
            ..TerminalReply::default()
        }),
        failure,
    ))
}

/// Each run of lines that differs between two transcripts of one command, leaving aside
/// what differs in every run.
pub fn transcript_changes(before: &str, after: &str) -> Vec<Change> {
    const LONGEST_QUOTE: usize = 200;
    let [before, after] = [before, after].map(|transcript| normalised(transcript.to_owned()));
    let [old, new] = [&before, &after].map(|transcript| transcript.lines().collect::<Vec<_>>());
    let command = new.first().map_or("", |line| line.trim_start_matches("$ "));
    let quote = |lines: &[&str]| format!("{:?}", clipped(&lines.join("\n"), LONGEST_QUOTE));
    let differences = TextDiff::configure()
        .timeout(Duration::from_secs(5))
        .diff_slices(&old, &new);
    let change = |op: &similar::DiffOp| {
        let removed = &old[op.old_range()];
        let added = &new[op.new_range()];
        if removed == added {
            return None;
        }
        let section = new[..op.new_range().start]
            .iter()
            .rev()
            .find_map(|line| line.strip_prefix("--- "))?;
        let place = section
            .strip_prefix("<duration>: ")
            .map_or(section.to_owned(), |input| {
                format!("the screen after `{input}`")
            });
        let (kind, what) = if section == "end" {
            (
                ChangeKind::Behaviour,
                format!("it ends with {}, not {}", quote(added), quote(removed)),
            )
        } else if removed.is_empty() {
            (
                ChangeKind::Added,
                format!("{place} gained {}", quote(added)),
            )
        } else if added.is_empty() {
            (
                ChangeKind::Removed,
                format!("{place} lost {}", quote(removed)),
            )
        } else {
            (
                ChangeKind::Reworded,
                format!(
                    "{place} changed from {} to {}",
                    quote(removed),
                    quote(added)
                ),
            )
        };
        Some(Change::new(
            kind,
            command.to_owned(),
            format!("`{command}`: {what}"),
        ))
    };
    differences.ops().iter().filter_map(change).collect()
}

fn read(transcript: &ReadPath, context: &Context) -> Result<String> {
    let bytes = match transcript
        .to_string()
        .strip_prefix("step:")
        .and_then(|step| step.parse().ok())
    {
        Some(step) => {
            let record = AttemptRecord::read(context.location())?;
            let none = || {
                Code::BadInput.because(
                    format!("step {step} has no transcript"),
                    "Name a terminal step.",
                )
            };
            record.content(
                record
                    .step(step)?
                    .file(FileKind::Transcript)
                    .ok_or_else(none)?,
            )?
        }
        None => transcript.read_bytes(
            context,
            Limit {
                kind: "a transcript",
                megabytes: 1024,
            },
        )?,
    };
    Ok(without_bom(&String::from_utf8_lossy(&bytes)).replace("\r\n", "\n"))
}

fn normalised(transcript: String) -> String {
    let mut text = transcript;
    for (pattern, stand_in) in VOLATILE {
        if let Ok(pattern) = Regex::new(pattern) {
            text = pattern.replace_all(&text, stand_in).into_owned();
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_and_temporary_paths_go_and_other_numbers_stay() {
        let text = "2031-04-09T10:00:01.5Z 9:41:07 in 1m 2.5s: 3 sets to /tmp/x1/tmpab12cd34/out, not src/tmp/a";
        assert_eq!(
            super::normalised(text.into()),
            "<time> <time> in <duration>: 3 sets to <tmp>/<tmp>/out, not src/tmp/a"
        );
    }
}
