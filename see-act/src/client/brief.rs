//! Cuts a reply to a size that respects a model's context.

use crew_evidence::text::clipped;

use crate::plan::{Listing, Look, Plan};
use crate::reply::BrowserReply;

/// In characters.
const OUTLINE_ON_OPEN: usize = 6_000;
const ASKED_FOR: usize = 20_000;
const CHANGES: usize = 600;
const CHANGES_ON_A_NEW_PAGE: usize = 3_000;
const FAULTS: usize = 1_500;
const FINDINGS: usize = 12_000;
const MEANWHILE: usize = 250;
const LONGEST_LINE: usize = 400;

/// The short form, and whether anything was left out of it.
pub fn of(whole: &BrowserReply, plan: &Plan) -> (BrowserReply, bool) {
    let mut brief = whole.clone();
    let mut was_cut = cut_lines(
        &mut brief.changes,
        if whole.is_a_new_page() {
            CHANGES_ON_A_NEW_PAGE
        } else {
            CHANGES
        },
    );
    was_cut |= cut_lines(&mut brief.meanwhile, MEANWHILE);
    if let Some(outline) = &mut brief.outline {
        let mut lines = outline.lines().map(str::to_owned).collect();
        was_cut |= cut_lines(
            &mut lines,
            if matches!(plan.look, Look::NewPage) {
                OUTLINE_ON_OPEN
            } else {
                ASKED_FOR
            },
        );
        *outline = lines.join("\n");
    }
    let is_listing = matches!(plan.listing, Some(Listing::Console | Listing::Requests));
    let left_out = [
        ("messages", cut_entries(&mut brief.console, is_listing)),
        ("requests", cut_entries(&mut brief.requests, is_listing)),
    ];
    for (kind, count) in left_out.into_iter().filter(|(_, count)| *count > 0) {
        brief.notes.push(format!(
            "{count} {} {kind} are left out",
            if is_listing { "older" } else { "more" }
        ));
        was_cut = true;
    }
    if let Some(findings) = &mut brief.findings {
        let kept = fitting(findings.iter().map(size_as_json), FINDINGS).min(findings.len());
        let left_out = findings.split_off(kept).len();
        if left_out > 0 {
            brief.notes.push(format!(
                "{left_out} more findings are only in the findings file"
            ));
        }
    }
    if let Some(result) = brief
        .result
        .as_mut()
        .filter(|result| result.to_string().chars().count() > ASKED_FOR)
    {
        *result = clipped(
            &result
                .as_str()
                .map_or_else(|| result.to_string(), str::to_owned),
            ASKED_FOR / 2,
        )
        .into();
        was_cut = true;
    }
    (brief, was_cut)
}

/// How many of the items fit, but always one.
fn fitting(sizes: impl Iterator<Item = usize>, budget: usize) -> usize {
    let totals = sizes.scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    totals.take_while(|total| *total <= budget).count().max(1)
}

fn cut_lines(lines: &mut Vec<String>, budget: usize) -> bool {
    if lines
        .iter()
        .map(|line| line.chars().count() + 1)
        .sum::<usize>()
        <= budget
    {
        return false;
    }
    for line in lines.iter_mut() {
        *line = clipped(line, LONGEST_LINE.min(budget)).into_owned();
    }
    let kept = fitting(lines.iter().map(|line| line.chars().count() + 1), budget);
    let left_out = lines.split_off(kept).len();
    if left_out > 0 {
        lines.push(format!("… {left_out} more lines"));
    }
    true
}

/// Keeps the first faults of a step, or the newest entries of a listing. Returns how many went.
fn cut_entries<T: serde::Serialize>(entries: &mut Vec<T>, is_listing: bool) -> usize {
    let total = entries.len();
    if is_listing {
        entries.drain(
            ..total.saturating_sub(fitting(entries.iter().rev().map(size_as_json), ASKED_FOR)),
        );
    } else {
        entries.truncate(fitting(entries.iter().map(size_as_json), FAULTS));
    }
    total - entries.len()
}

fn size_as_json(entry: &impl serde::Serialize) -> usize {
    serde_json::to_string(entry).map_or(0, |json| json.chars().count())
}
