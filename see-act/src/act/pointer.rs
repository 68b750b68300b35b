//! Clicking, hovering and dragging.

use std::path::PathBuf;

use crew_evidence::Code;
use serde::de::IgnoredAny;

use super::locate::{self, Aimed, Purpose};
use super::pointer_device::{Button, Pointer};
use super::{ActionResult, Output, StepContext, keyboard};
use crate::cdp::commands::{InterceptDrags, Point, SetFileInputFiles};
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::Flag;
use crate::request::{Click, Distance, Drag, Hover, Spot, Target};

/// Finds a target and brings the pointer onto it, so that what hovering shows is not
/// taken for the action's doing.
pub(super) fn reach<'a>(
    step: &StepContext<'a>,
    target: &Target,
    near: Option<&str>,
    purpose: Purpose,
) -> PageResult<Aimed<'a>> {
    locate::aim_and(step, target, near, purpose, |aimed| {
        let page = aimed.page.clone();
        let pointer = Pointer::of(&page)?;
        if pointer.is_finger {
            pointer.note_landing(aimed.point);
            return Ok(());
        }
        pointer.approach(aimed.point)?;
        let got_away = || {
            let error =
                format!("\"{target}\" gets away, flickers or is covered as the pointer arrives");
            PageError::NotYet(Code::Covered.because(
                error,
                "That is a defect, if a person cannot catch it either.",
            ))
        };
        let is_in_a_frame = aimed.tree.frames_around(aimed.node).next().is_some();
        if is_in_a_frame || page.run("hoverMayHaveChanged", ())? {
            let number = aimed.tree.row(aimed.node).number;
            aimed.tree = page.read()?;
            aimed.node = aimed.tree.numbered(number).ok_or_else(got_away)?;
        }
        if aimed.run(&page, "staysUnder", aimed.own_point)? {
            pointer.note_landing(aimed.point);
            Ok(())
        } else {
            Err(got_away())
        }
    })
}

pub fn click(step: &StepContext, click: &Click) -> PageResult<ActionResult> {
    let Some(target) = &click.target else {
        return click_spot(step, click, click.at.unwrap_or(Spot(0, 0)));
    };
    let aimed = reach(step, target, click.near.words.as_deref(), Purpose::Click)?;
    let found = aimed.identify(step.secrets)?;
    let before_action = step.begin(&aimed.page, &aimed.tree)?;
    let outcome = click_at(&aimed.page, aimed.point, click, &step.inputs.files);
    let result = ActionResult::input(before_action, outcome).with_target(found);
    let is_plain =
        !click.right && !click.double && click.choose.is_empty() && click.hold.is_empty();
    Ok(match control_that_should_act(&aimed) {
        Some(number) if is_plain => result.with_output(Output::Clicked(number)),
        _ => result,
    })
}

/// The number of the button, or of whatever looks like one, that a click is aimed at.
fn control_that_should_act(aimed: &Aimed) -> Option<u32> {
    let mut around = aimed
        .tree
        .ancestry(aimed.node)
        .map(|node| aimed.tree.row(node));
    let row = around.find(|row| row.has(Flag::Control) || row.has(Flag::Clickable))?;
    (!row.has(Flag::Field)).then_some(row.number)
}

fn refuse_outside_the_window(page: &Page, spot: Spot) -> PageResult<()> {
    let (width, height) = page.tab()?.viewport.size();
    if spot.0 >= width || spot.1 >= height {
        let error = format!("{spot} is outside the window, which is {width}x{height}");
        let hint = "Scroll first, and count from the frame's top left corner.";
        return Err(Code::CutOff.because(error, hint).into());
    }
    Ok(())
}

fn click_spot(step: &StepContext, click: &Click, spot: Spot) -> PageResult<ActionResult> {
    let page = step.page();
    refuse_outside_the_window(&page, spot)?;
    let pointer = Pointer::of(&page)?;
    let point = pointer.of_frame_pixel(spot);
    pointer.note_landing(point);
    pointer.approach(point)?;
    let tree = step.read()?;
    let before_action = step.begin(&page, &tree)?;
    let number: Option<u32> = page.run("numberAt", (point,))?;
    let mut targets = Vec::new();
    if let Some(node) = number.and_then(|number| tree.numbered(number)) {
        targets.push(locate::identify(&page, &tree, node, step.secrets)?);
    }
    let outcome = click_at(&page, point, click, &step.inputs.files);
    Ok(ActionResult {
        targets,
        ..ActionResult::input(before_action, outcome)
    })
}

fn click_at(page: &Page, point: Point, click: &Click, files: &[PathBuf]) -> PageResult<()> {
    let button = if click.right {
        Button::Right
    } else {
        Button::Left
    };
    let times = if click.double { 2 } else { 1 };
    keyboard::holding(page, &click.hold, |modifiers| {
        Pointer::of(page)?
            .with_modifiers(modifiers)
            .click(point, button, times)
    })?;
    if !files.is_empty() {
        choose_files(page, files)?;
    }
    Ok(())
}

fn choose_files(page: &Page, files: &[PathBuf]) -> PageResult<()> {
    let Some((session, chooser)) = page.wait_for(|state| state.chooser.take())? else {
        let hint = "Click the control that opens one.";
        return Err(Code::Refused
            .because("the click opened no file chooser", hint)
            .into());
    };
    if files.len() > 1 && chooser.mode != "selectMultiple" {
        return Err(Code::Refused
            .because("this file chooser takes one file", "Give --choose once.")
            .into());
    }
    let command = SetFileInputFiles {
        files: files.to_vec(),
        backend_node_id: chooser.backend_node_id,
    };
    page.call_in(&session, &command)?;
    Ok(())
}

pub fn hover(step: &StepContext, hover: &Hover) -> PageResult<ActionResult> {
    if step.page().tab()?.viewport.is_touch() {
        let hint = "Tap it with `click`. If only hovering reveals something, a phone's user cannot reach it.";
        return Err(Code::Refused.because("a finger cannot hover", hint).into());
    }
    let aimed = locate::aim(
        step,
        &hover.target,
        hover.near.words.as_deref(),
        Purpose::Hover,
    )?;
    let found = aimed.identify(step.secrets)?;
    let before_action = step.begin(&aimed.page, &aimed.tree)?;
    let outcome = Pointer::of(&aimed.page).and_then(|pointer| {
        pointer.note_landing(aimed.point);
        pointer.approach(aimed.point)
    });
    Ok(ActionResult::input(before_action, outcome).with_target(found))
}

pub fn drag(step: &StepContext, drag: &Drag) -> PageResult<ActionResult> {
    let mut destination = None;
    let mut onto = None;
    if let Some(target) = &drag.onto {
        let (tree, node) = locate::to_read(step, target, None)?;
        destination = Some(locate::identify(&step.page(), &tree, node, step.secrets)?);
        onto = Some(Target::Ref(tree.row(node).number));
    }
    if let Some(spot) = drag.to {
        refuse_outside_the_window(&step.page(), spot)?;
    }
    let aimed = reach(
        step,
        &drag.target,
        drag.near.words.as_deref(),
        Purpose::Click,
    )?;
    let found = aimed.identify(step.secrets)?;
    let before_action = step.begin(&aimed.page, &aimed.tree)?;
    let outcome = carry_and_drop(&aimed, |pointer| match (&onto, drag.to) {
        (Some(onto), _) => Ok(locate::aim(step, onto, None, Purpose::See)?.point),
        (None, Some(spot)) => Ok(pointer.of_frame_pixel(spot)),
        (None, None) => Ok(pointer.moved(aimed.point, drag.by.unwrap_or(Distance(0, 0)))),
    });
    let mut result = ActionResult::input(before_action, outcome).with_target(found);
    result.targets.extend(destination);
    Ok(result)
}

/// `destination` is asked once the source has been lifted.
fn carry_and_drop(
    source: &Aimed,
    destination: impl FnOnce(&Pointer) -> PageResult<Point>,
) -> PageResult<()> {
    let page = &source.page;
    let from = source.point;
    page.with_state(|state| state.dragged = None);
    page.call(&InterceptDrags { enabled: true })?;
    let pointer = Pointer::of(page)?;
    pointer.down(from, Button::Left, 1)?;
    // Many lists lift an item only once it has been held, so that a finger can still scroll.
    page.run_in::<IgnoredAny>(source.tree.context(source.node), "holdPress", ())?;
    // Far enough to count as a drag before the destination is scrolled into view.
    let lifted = Point {
        x: from.x + 6.0,
        y: from.y + 6.0,
    };
    let dropped = pointer.carry(from, lifted, 2).and_then(|()| {
        let to = destination(&pointer)?;
        pointer.note_landing(to);
        pointer.drop_at(lifted, to)
    });
    if dropped.is_err() {
        pointer.up(lifted, Button::Left, 1)?;
    }
    page.call(&InterceptDrags { enabled: false })?;
    dropped
}
