//! A double click that submits a form twice.

use super::{Proof, Sighting};
use crate::explore::suspect::{DOUBLE_SUBMIT, general, markers_in};
use crate::explore::web::page::general_name;
use crate::explore::web::step::{Move, Step};
use crate::explore::web::words::{COMMITS, SAVES};

pub fn submitted_twice(steps: &[Step]) -> Option<Sighting> {
    let place = steps
        .iter()
        .rposition(|step| matches!(step.made, Some(Move::DoubleClick(_))))?;
    let (double, page) = (&steps[place], &steps.last()?.after);
    if steps[place + 1..]
        .iter()
        .any(|step| step.is_lasting() || !step.values().is_empty())
    {
        return None;
    }
    let was_sent_twice = double
        .writes
        .iter()
        .any(|request| request.count > 1 && request.method == "POST");
    let saves_in_the_page = double.writes.is_empty()
        && double.failed_requests.is_empty()
        && (SAVES.are_in(double.name()) || COMMITS.are_in(double.name()));
    let typed = steps[..place].iter().rev().flat_map(Step::values);
    let marker = typed
        .flat_map(|(_, value)| markers_in(value))
        .find(|marker| {
            let lines: Vec<_> = page
                .lines_with(marker)
                .filter(|line| !line.is_notice && !line.is_complaint)
                .collect();
            let is_repeated = lines
                .iter()
                .skip(1)
                .any(|line| general(&line.text) == general(&lines[0].text));
            is_repeated
                && lines.len() > double.before.lines_with(marker).count()
                && (was_sent_twice || saves_in_the_page)
        });
    if marker.is_none() && !(was_sent_twice && place + 1 == steps.len()) {
        return None;
    }
    let message = format!("a double click on {:?} submits twice", double.name());
    let key = format!(
        "{} on {}",
        general_name(double.name()),
        double.before.section()
    );
    let marker = marker.map(str::to_owned);
    Some(Sighting::defect(
        DOUBLE_SUBMIT,
        &key,
        &message,
        Proof::SingleClick { marker },
    ))
}
