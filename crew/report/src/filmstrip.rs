//! Lays steps out as a filmstrip, with the same step on each viewport in one row. Pure.

use crew_evidence::record::Capture;

use crate::outcome::viewport;

/// The steps in one row, one for each viewport that has it.
pub type Row<'a> = Vec<&'a Capture>;

/// A page's place in its app, which is the same on any host.
pub fn page(capture: &Capture) -> String {
    url::Url::parse(&capture.subject)
        .ok()
        .filter(url::Url::has_host)
        .map_or(capture.subject.clone(), |url| {
            url[url::Position::BeforePath..].to_owned()
        })
}

pub fn without_viewport(capture: &Capture) -> String {
    match viewport(capture) {
        "" => capture.line.clone(),
        own => capture.line.replace(&format!(" --viewport {own}"), ""),
    }
}

/// What a step did, which is the same on any viewport or host.
fn row_key(capture: &Capture) -> String {
    if capture.action == "open" {
        page(capture)
    } else {
        without_viewport(capture)
    }
}

pub fn rows<'a>(steps: impl Iterator<Item = &'a Capture>) -> Vec<Row<'a>> {
    let mut rows: Vec<(String, Row)> = Vec::new();
    // The viewport of the step before, and the row after its own.
    let mut last_viewport = "";
    let mut next = 0;
    for capture in steps {
        let row_key = row_key(capture);
        let own = viewport(capture);
        let is_free = |row: &Row| {
            !own.is_empty()
                && row
                    .iter()
                    .all(|other| ![own, ""].contains(&viewport(other)))
        };
        let from = if own == last_viewport {
            next
        } else {
            rows.iter()
                .rposition(|(_, row)| !is_free(row) && !viewport(row[0]).is_empty())
                .map_or(0, |last| last + 1)
        };
        let at = match rows
            .iter()
            .skip(from)
            .position(|(known, row)| *known == row_key && is_free(row))
        {
            Some(offset) => from + offset,
            None => {
                let at = if own == last_viewport {
                    next
                } else {
                    rows.len()
                };
                rows.insert(at, (row_key, Vec::new()));
                at
            }
        };
        rows[at].1.push(capture);
        last_viewport = own;
        next = at + 1;
    }
    rows.into_iter().map(|(_, row)| row).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_step_of_one_viewport_alone_gets_a_row_in_its_place() {
        let steps = [
            ("a", "desktop"),
            ("b", "desktop"),
            ("a", "desktop"),
            ("a", "mobile"),
            ("menu", "mobile"),
            ("b", "mobile"),
            ("a", "mobile"),
            ("run", ""),
            ("run", ""),
        ];
        let capture = |((line, viewport), step): (&(&str, &str), u32)| {
            let fields = json!({ "format": 1, "step": step, "time": "", "duration_ms": 0, "tool": "see-act", "action": "click", "logged_as": "click", "request": {},
                "line": line, "exit": 0, "evidence": true, "subject": "", "files": [], "summary": "", "outcome": { "viewport": viewport } });
            serde_json::from_value(fields).unwrap()
        };
        let captures: Vec<Capture> = steps.iter().zip(1..).map(capture).collect();
        let numbers: Vec<Vec<u32>> = rows(captures.iter())
            .iter()
            .map(|row| row.iter().map(|capture| capture.step).collect())
            .collect();
        assert_eq!(
            json!(numbers),
            json!([[1, 4], [5], [2, 6], [3, 7], [8], [9]])
        );
    }
}
