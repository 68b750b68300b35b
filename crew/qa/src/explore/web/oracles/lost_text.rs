//! A form that forgets what was typed, when it is refused or gone back to.

use super::{Sighting, expect_value};
use crate::explore::suspect::{LOST_TEXT, general, markers_in};
use crate::explore::web::forms::Form;
use crate::explore::web::page::{Page, PageControl};
use crate::explore::web::step::{Step, markers_typed_for};
use crate::explore::web::words::{GOES_BACK, GOES_ON};

pub fn lost_text(steps: &[Step]) -> Option<Sighting> {
    let (step, earlier) = steps.split_last()?;
    let (form, when) = if step.is_a_click() && GOES_BACK.are_in(step.name()) {
        let can_go_back = |step: &&Step| step.writes.is_empty() || GOES_ON.are_in(step.name());
        let has_a_way_back = |step: &&Step| {
            step.after
                .has_control(|control| GOES_BACK.are_in(&control.name))
        };
        let mut in_the_wizard = earlier
            .iter()
            .rev()
            .take_while(can_go_back)
            .take_while(has_a_way_back);
        let forward = in_the_wizard.find(|forward| {
            forward
                .submitted_form()
                .is_some_and(|form| step.after.form(&form.key).is_some())
        })?;
        let has_gone_on = GOES_ON.are_in(forward.name()) && !forward.is_turned_back();
        (
            forward.submitted_form().filter(|_| has_gone_on)?,
            format!("after {:?} and {:?}", forward.name(), step.name()),
        )
    } else {
        // A lone field may be cleared on purpose, to be typed anew.
        let form = step
            .submitted_form()
            .filter(|form| form.text_fields().count() > 1)?;
        let was_taken = markers_typed_for(steps)
            .iter()
            .any(|marker| step.after.keeps(marker) && !step.before.keeps(marker));
        if !step.is_refused() || was_taken {
            return None;
        }
        (form, "when the form is refused".to_owned())
    };
    let (field, text) = forgetful_field(form, &step.after)?;
    let message = format!("{when}, {:?} loses what was typed", field.facts.name);
    let key = format!("{} on {}", general(&when), step.after.section());
    Some(Sighting::expecting(
        LOST_TEXT,
        &key,
        &message,
        expect_value(&field.facts, text, &step.after)?,
    ))
}

/// A field that held our text when its form was submitted, and lacks it on this page.
fn forgetful_field<'a>(form: &'a Form, page: &'a Page) -> Option<(&'a PageControl, &'a str)> {
    let again = page.form(&form.key)?;
    form.fields
        .iter()
        .zip(&again.fields)
        .find_map(|(then, now)| {
            let holds = |marker: &str| {
                now.facts
                    .value
                    .to_lowercase()
                    .contains(&marker.to_lowercase())
            };
            let is_lost = markers_in(&then.facts.value)
                .next()
                .is_some_and(|marker| !holds(marker));
            is_lost.then_some((now, then.facts.value.as_str()))
        })
}
