//! Pages that never become ready, and Back.

use see_act::TextLine;

use super::{Proof, Sighting, expect_text};
use crate::checks::BLANK;
use crate::explore::suspect::{BROKEN_BACK, SPINNER};
use crate::explore::web::lines;
use crate::explore::web::page::is_fit_to_expect;
use crate::explore::web::step::{Move, Step};
use crate::explore::web::words::HIDES;

pub fn never_ready(step: &Step) -> Option<Sighting> {
    if !step.is_never_ready {
        return None;
    }
    let (before, page) = (&step.before, &step.after);
    let place = page.route_in_words();
    let key = format!("on {}", page.section());
    if page.is_blank {
        let message = format!("the page {} is blank", page.url);
        return Some(Sighting::defect(BLANK, &message, &message, Proof::Judge));
    }
    if page.shown.is_loading {
        // With no request behind it and no word of loading, it may be on show, as in a gallery of components.
        let has_only_arrived = step
            .control
            .as_ref()
            .is_none_or(|control| control.role != "button")
            && step.values().is_empty();
        let is_in_doubt = has_only_arrived && !step.has_called && !page.says_that_it_loads();
        let message = format!("{place} shows that it is loading, and never ends");
        let mut sighting = Sighting::expecting(SPINNER, &key, &message, lines::ready());
        let is_a_button = !has_only_arrived && !step.name().is_empty();
        sighting.likeness =
            is_a_button.then(|| format!("{SPINNER} {} {}", step.name(), before.shown.heading));
        return Some(sighting.a_note_if(is_in_doubt));
    }
    // A list may be empty and say nothing. A page that has lost its heading too is broken.
    let is_its_heading = |line: &TextLine| line.is_heading && line.text == before.shown.heading;
    let has_lost_its_heading =
        !before.shown.heading.is_empty() && !page.shown.lines.iter().any(is_its_heading);
    let puts_it_away = step.control.as_ref().is_some_and(|control| {
        let mut its_row = control.row.iter().flat_map(|row| &row.texts);
        let is_for_the_headings_item = its_row.any(|text| *text == before.shown.heading);
        HIDES.are_in(&control.name) || (step.deletes() && is_for_the_headings_item)
    });
    let is_in_doubt = step.made.is_none() || !has_lost_its_heading || puts_it_away;
    let message = format!("{place} is empty, but for its header and navigation");
    Some(Sighting::expecting(BLANK, &key, &message, lines::ready()).a_note_if(is_in_doubt))
}

/// Back gives the earlier address, and nothing of what was there.
pub fn broken_back(steps: &[Step]) -> Option<Sighting> {
    let [.., forward, back] = steps else {
        return None;
    };
    let (earlier, left, now) = (&forward.before, &back.before, &back.after);
    // Back does not undo what a link within the page has opened or folded.
    let is_a_jump = see_act::page_of(&left.url) == see_act::page_of(&earlier.url)
        && left.shown.heading == earlier.shown.heading;
    let is_a_plain_return = back.made == Some(Move::Back)
        && forward.is_a_click()
        && forward.writes.is_empty()
        && now.url == earlier.url
        && left.url != earlier.url
        && !is_a_jump
        && !earlier.shown.is_modal
        && !earlier.is_from_a_post;
    if !is_a_plain_return || now.is_blank {
        return None;
    }
    let mut its_own = earlier.lines_beyond(left);
    its_own.retain(|line| !line.is_notice && !left.shows(&line.text));
    let has_any = its_own.iter().any(|line| now.has_line(&line.text));
    if has_any || !(now.shown.is_empty || now.lines_beyond(left).is_empty()) {
        return None;
    }
    its_own
        .retain(|line| is_fit_to_expect(line) && !line.text.contains(|c: char| c.is_ascii_digit()));
    let expected = its_own
        .iter()
        .find(|line| line.is_heading)
        .or(its_own.first())?;
    let shown = if now.shown.is_empty {
        "is empty"
    } else {
        "still shows the page that was left"
    };
    let message = format!(
        "after Back from {}, {} {shown}",
        left.route_in_words(),
        now.route_in_words()
    );
    // An app that does not follow Back at all has one fault, however many pages it has.
    let key = if now.shown.is_empty {
        format!("to {}", now.route())
    } else {
        shown.to_owned()
    };
    Some(Sighting::expecting(
        BROKEN_BACK,
        &key,
        &message,
        expect_text(&expected.text),
    ))
}
