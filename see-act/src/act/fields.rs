//! Filling fields.

use crew_evidence::key::{Chord, Key};
use crew_evidence::secrets::MASK;
use crew_evidence::{Code, Secrets};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::drawn_fields::DateUnit;
use super::locate::{Aimed, Purpose};
use super::pointer::reach;
use super::pointer_device::{Button, Pointer};
use super::{ActionResult, Output, StepContext, drawn_fields, keyboard};
use crate::page::{PageError, PageResult};
use crate::page_tree::Flag;
use crate::request::Type;

/// No field with a mask takes more than this.
const LONGEST_MASKED: usize = 40;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FieldFacts {
    takes_text: bool,
    is_focused: bool,
    /// The input's type, if a picker fills it.
    picker: Option<String>,
    is_drawn_slider: bool,
    /// One for each part, if it is a date or a time in parts.
    date_units: Vec<DateUnit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Typing {
    held: String,
    is_password: bool,
    has_lines: bool,
    /// It keeps its own selection, which only keys can change.
    is_editor: bool,
}

/// How a field that is ready for text is given it.
pub(super) enum Entry {
    /// A picker of this input type fills it.
    Picker(String),
    Slider,
    DateInParts(Vec<DateUnit>),
    Keys(Typing),
}

pub fn type_text(step: &StepContext, request: &Type) -> PageResult<ActionResult> {
    let text = step
        .inputs
        .from_env
        .first()
        .or(request.text.as_ref())
        .map_or("", String::as_str);
    let field = reach(
        step,
        &request.target,
        request.near.words.as_deref(),
        Purpose::Type,
    )?;
    let found = field.identify(step.secrets)?;
    let before_action = step.begin(&field.page, &field.tree)?;
    let entry = match focus(&field, request.append, step.secrets) {
        Ok(entry) => entry,
        Err(error) => return Ok(ActionResult::input(before_action, Err(error)).with_target(found)),
    };
    let mut other_value = None;
    let mut enter = || {
        let text = Text {
            words: text,
            appends: request.append,
            is_secret: request.from_env.is_some(),
        };
        other_value = entry.put(&field, text, step.secrets)?;
        if request.enter {
            keyboard::press(&field.page, Key::Enter.into())?;
        }
        Ok(())
    };
    let outcome = enter();
    Ok(ActionResult::input(before_action, outcome)
        .with_target(found)
        .with_output(Output::Typed {
            are_passwords: vec![entry.is_password()],
            other_value,
        }))
}

/// What a field is to be given.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub words: &'a str,
    pub appends: bool,
    pub is_secret: bool,
}

impl Entry {
    pub(super) fn is_password(&self) -> bool {
        matches!(self, Self::Keys(typing) if typing.is_password)
    }

    /// Returns what the field then holds, if that is not what it was given.
    pub(super) fn put(
        &self,
        field: &Aimed,
        text: Text,
        secrets: &Secrets,
    ) -> PageResult<Option<String>> {
        let is_secret = text.is_secret || self.is_password();
        let held = match self {
            Self::Picker(kind) => held_instead_of(field, &pick(field, kind, text.words)?)?,
            Self::Slider => drawn_fields::slide(field, text.words)?,
            Self::DateInParts(units) => drawn_fields::enter_date(field, units, text.words)?,
            Self::Keys(typing) => {
                let wanted = type_keys(field, typing, text.words, text.appends, secrets)?;
                match held_instead_of(field, &wanted)? {
                    Some(held) if !text.appends && !is_secret && is_scrambled(&held, &wanted) => {
                        type_again_slowly(field, &wanted)?
                    }
                    held => held,
                }
            }
        };
        Ok(match held {
            // A field that cuts or respaces a secret still shows most of it.
            Some(held) if is_secret => {
                secrets.infer(&held);
                Some(MASK.to_owned())
            }
            other => other,
        })
    }
}

pub(super) fn focus(field: &Aimed, appends: bool, secrets: &Secrets) -> PageResult<Entry> {
    let facts: FieldFacts = field.run(&field.page, "fieldFacts", ())?;
    if facts.is_drawn_slider {
        return Ok(Entry::Slider);
    }
    if let Some(kind) = facts.picker {
        return Ok(Entry::Picker(kind));
    }
    if !facts.date_units.is_empty() {
        return Ok(Entry::DateInParts(facts.date_units));
    }
    let takes_no_text = |hint| {
        let error = format!("{} takes no text", field.tree.describe(field.node, secrets));
        PageError::from(Code::Refused.because(error, hint))
    };
    let row = field.tree.row(field.node);
    // Pressing a button or a link to find out whether it opens a field could do anything.
    if !facts.takes_text && row.has(Flag::Control) && !row.has(Flag::Field) {
        return Err(takes_no_text(
            "Name a field. To use this control, `click` it.",
        ));
    }
    if !facts.is_focused {
        Pointer::of(&field.page)?.click(field.point, Button::Left, 1)?;
        field.run::<IgnoredAny>(&field.page, "awaitCaret", ())?;
    }
    let typing: Option<Typing> = field.run(&field.page, "beginTyping", appends)?;
    typing.map(Entry::Keys).ok_or_else(|| {
        takes_no_text("Name a field by its label or placeholder. For a list, use `select`.")
    })
}

/// Returns what the field should now hold.
fn type_keys(
    field: &Aimed,
    typing: &Typing,
    text: &str,
    appends: bool,
    secrets: &Secrets,
) -> PageResult<String> {
    let page = &field.page;
    if typing.is_password {
        secrets.infer(text);
    }
    if typing.is_password || !secrets.find(text).is_empty() {
        page.with_state(|state| state.mask.being_typed = Some(text.to_owned()));
        page.run_in::<IgnoredAny>(field.tree.context(field.node), "beginSecret", (text,))?;
    }
    let text = text.replace("\r\n", "\n");
    if typing.is_editor {
        let key = if appends { Key::End } else { Key::Char('a') };
        keyboard::press(
            page,
            Chord {
                ctrl: true,
                ..key.into()
            },
        )?;
        // An editor learns of a new selection a moment later.
        page.run::<IgnoredAny>("nextFrame", ())?;
    }
    if text.is_empty() && !appends && !typing.held.is_empty() {
        keyboard::press(page, Key::Delete.into())?;
    }
    if typing.has_lines {
        keyboard::type_text(page, &text)?;
    } else {
        // As when pasting, a line end in a field of one line is a space, and does
        // not submit the form.
        keyboard::type_text(page, &text.trim_end_matches('\n').replace('\n', " "))?;
    }
    Ok(if appends {
        format!("{}{text}", typing.held)
    } else {
        text
    })
}

/// Returns what the field should now hold.
fn pick(field: &Aimed, kind: &str, text: &str) -> PageResult<String> {
    if field.run(&field.page, "pickValue", text)? {
        return Ok(text.to_owned());
    }
    let form = match kind {
        "date" => "YYYY-MM-DD",
        "time" => "HH:MM",
        "month" => "YYYY-MM",
        "week" => "YYYY-Www",
        _ => "YYYY-MM-DDTHH:MM",
    };
    let error = format!("\"{text}\" is not a {kind} that the field takes");
    Err(Code::Refused
        .because(error, format!("Write it as {form}."))
        .into())
}

/// A value without what formatting adds or changes.
pub(super) fn letters(text: &str) -> String {
    text.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

/// Whether letters came out of order or were lost among a mask's marks. A field that only
/// formats, cuts or filters the text has not scrambled it.
fn is_scrambled(held: &str, wanted: &str) -> bool {
    let mut typed = wanted.chars();
    let is_filtered = held.chars().all(|kept| typed.any(|key| key == kept));
    wanted.len() <= LONGEST_MASKED && letters(held) != letters(wanted) && !is_filtered
}

/// A mask moves its caret a moment after each key, which no person outruns.
/// Returns what the field then holds, if that is not `text`.
fn type_again_slowly(field: &Aimed, text: &str) -> PageResult<Option<String>> {
    let page = &field.page;
    // The move that follows the last quick key would undo the selection.
    field.run::<IgnoredAny>(page, "awaitCaret", ())?;
    if field.run(page, "selectAllAgain", ())? {
        let keys = [Key::Backspace]
            .into_iter()
            .chain(text.chars().map(Key::Char));
        for key in keys {
            keyboard::press(page, key.into())?;
            page.run::<IgnoredAny>("nextFrame", ())?;
            field.run::<IgnoredAny>(page, "awaitCaret", ())?;
        }
    }
    held_instead_of(field, text)
}

/// What the field holds, if that is not `wanted`.
fn held_instead_of(field: &Aimed, wanted: &str) -> PageResult<Option<String>> {
    let context = field.tree.context(field.node);
    match field
        .page
        .run_in::<Option<String>>(context, "typedValueOnceDrawn", ())
    {
        Ok(held) => Ok(held.filter(|held| !reads_the_same(held, wanted))),
        Err(PageError::Protocol(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Indentation counts. Blank lines do not, as a rich-text editor has one after each paragraph.
fn reads_the_same(held: &str, wanted: &str) -> bool {
    fn lines(text: &str) -> Vec<&str> {
        let trimmed = text.lines().map(str::trim_end);
        trimmed.filter(|line| !line.is_empty()).collect()
    }
    let is_one_line = !held.contains('\n');
    lines(held) == lines(wanted)
        || (is_one_line && held.split_whitespace().eq(wanted.split_whitespace()))
}
