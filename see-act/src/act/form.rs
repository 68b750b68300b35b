//! `fill`: the fields of a form, one after another, in one step.

use crew_evidence::key::Key;
use crew_evidence::text::clipped;
use crew_evidence::{Code, Failure};

use super::fields::{self, Text, letters};
use super::locate::{Aimed, Purpose};
use super::pointer::reach;
use super::pointer_device::{Button, Pointer};
use super::{ActionResult, Output, StepContext, keyboard, select};
use crate::overview::FieldKind;
use crate::page::{PageError, PageResult};
use crate::page_tree::{Flag, Tree};
use crate::request::{Fill, Target, TargetText};
use crate::step::settle::settle;

const CHECKED: &str = "checked";
const UNCHECKED: &str = "unchecked";

/// A field that has been set, with what it held then.
struct SetField<'a> {
    target: &'a Target,
    kind: FieldKind,
    number: u32,
    held: String,
}

struct Form<'a> {
    step: &'a StepContext<'a>,
    near: Option<&'a str>,
    result: ActionResult,
    are_passwords: Vec<bool>,
    set_fields: Vec<SetField<'a>>,
}

pub fn fill(step: &StepContext, request: &Fill) -> PageResult<ActionResult> {
    let mut form = Form {
        step,
        near: request.near.words.as_deref(),
        result: ActionResult::new(Ok(())),
        are_passwords: Vec::new(),
        set_fields: Vec::new(),
    };
    let outcome = form.set_all(request);
    let output = Output::Typed {
        are_passwords: form.are_passwords,
        other_value: None,
    };
    Ok(ActionResult {
        outcome,
        ..form.result
    }
    .with_output(output))
}

impl<'a> Form<'a> {
    fn set_all(&mut self, request: &'a Fill) -> PageResult<()> {
        let plain = request
            .fields
            .iter()
            .map(|TargetText(target, value)| (target, value, false));
        let secret = request.from_env.iter().zip(&self.step.inputs.from_env);
        let secret = secret.map(|(TargetText(target, _), value)| (target, value, true));
        for (target, value, is_secret) in plain.chain(secret) {
            let text = Text {
                words: value,
                appends: false,
                is_secret,
            };
            self.set(target, text)
                .map_err(|error| naming(target, error))?;
        }
        self.check_that_none_was_changed()?;
        if request.enter {
            keyboard::press(&self.step.page(), Key::Enter.into())?;
        }
        Ok(())
    }

    fn set(&mut self, target: &'a Target, text: Text) -> PageResult<()> {
        let field = reach(self.step, target, self.near, Purpose::Choose)?;
        self.result.targets.push(field.identify(self.step.secrets)?);
        if self.result.before_action.is_none() {
            self.result.before_action = Some(self.step.begin(&field.page, &field.tree)?);
            self.result.gave_input = true;
        }
        let row = field.tree.row(field.node);
        self.are_passwords.push(row.has(Flag::Password));
        let kind: FieldKind = field.run(&field.page, "kindOfField", ())?;
        let mut number = row.number;
        match (kind, checked_state(text.words)) {
            (FieldKind::Text, _) => self.type_text(&field, target, text)?,
            (FieldKind::List, _) => select::choose(self.step, &field, &[text.words.to_owned()])?,
            (FieldKind::Checkbox | FieldKind::Radio, Some(state)) => self.toggle(&field, state)?,
            (FieldKind::Checkbox, None) => {
                return Err(refusal(
                    "it is a checkbox",
                    "Give it `checked` or `unchecked`.",
                ));
            }
            (FieldKind::Radio | FieldKind::Radios, _) => {
                number = self.choose_radio(target, text.words)?
            }
        }
        // The next field may depend on this one, as a list of cities does on the country.
        settle(&self.step.page())?;
        if let Some(held) = held_by(&self.step.read()?, number) {
            self.set_fields.retain(|earlier| earlier.number != number);
            self.set_fields.push(SetField {
                target,
                kind,
                number,
                held,
            });
        }
        Ok(())
    }

    fn type_text(&mut self, field: &Aimed, target: &Target, text: Text) -> PageResult<()> {
        let secrets = self.step.secrets;
        let entry = fields::focus(field, false, secrets)?;
        // A click may have passed the focus on to a field that hides its text.
        if let Some(is_password) = self.are_passwords.last_mut() {
            *is_password |= entry.is_password();
        }
        let Some(held) = entry.put(field, text, secrets)? else {
            return Ok(());
        };
        let shown = clipped(&secrets.mask(&held), 200).into_owned();
        let is_only_formatted = !held.is_empty() && letters(&held).contains(&letters(text.words));
        if !is_only_formatted {
            let hint = "If the field is meant to cut or change such text, use `type`.";
            return Err(refusal(&format!("it holds {shown:?} instead"), hint));
        }
        self.result
            .notes
            .push(format!("{target} shows its text as {shown:?}"));
        Ok(())
    }

    fn toggle(&self, field: &Aimed, state: &str) -> PageResult<()> {
        let number = field.tree.row(field.node).number;
        // A box that the page has drawn anew, or taken away, has nothing more to say.
        let is_set = |tree: &Tree| held_by(tree, number).is_none_or(|held| held == state);
        if is_set(&field.tree) {
            return Ok(());
        }
        Pointer::of(&field.page)?.click(field.point, Button::Left, 1)?;
        settle(&self.step.page())?;
        self.step.page().retry(|page| {
            if is_set(&page.read()?) {
                return Ok(());
            }
            let error = format!("a click did not leave it {state}");
            let hint =
                "A radio button is unchecked by checking another. Otherwise that is the defect.";
            Err(PageError::NotYet(Code::Refused.because(error, hint)))
        })
    }

    /// Checks the button with these words, of those near the group's own. Returns its number.
    fn choose_radio(&self, group: &Target, words: &str) -> PageResult<u32> {
        let near = match group {
            Target::Words(caption) | Target::Role { name: caption, .. } => Some(caption.as_str()),
            Target::Ref(_) | Target::Css(_) => self.near,
        };
        let button = Target::Role {
            role: "radio".to_owned(),
            name: words.to_owned(),
        };
        let button = reach(
            self.step,
            &button,
            near.filter(|near| !near.is_empty()),
            Purpose::Click,
        )?;
        self.toggle(&button, CHECKED)?;
        Ok(button.tree.row(button.node).number)
    }

    /// A later field may have reset an earlier one.
    fn check_that_none_was_changed(&self) -> PageResult<()> {
        if self.set_fields.len() < 2 {
            return Ok(());
        }
        let tree = self.step.read()?;
        for field in &self.set_fields {
            let Some(held) = held_by(&tree, field.number) else {
                continue;
            };
            // Leaving a field of text may only format it.
            let is_lost = held != field.held && (field.kind != FieldKind::Text || held.is_empty());
            if is_lost {
                let hint = "Name it after the field that resets it.";
                let error = refusal("the page reset it when a later field was set", hint);
                return Err(naming(field.target, error));
            }
        }
        Ok(())
    }
}

fn checked_state(value: &str) -> Option<&'static str> {
    [CHECKED, UNCHECKED]
        .into_iter()
        .find(|state| value.trim().eq_ignore_ascii_case(state))
}

/// None if the field is gone.
fn held_by(tree: &Tree, number: u32) -> Option<String> {
    tree.numbered(number)
        .map(|node| tree.value_of(node).to_owned())
}

fn refusal(error: &str, hint: &str) -> PageError {
    Code::Refused.because(error, hint).into()
}

fn naming(target: &Target, error: PageError) -> PageError {
    match error {
        PageError::NotYet(failure) | PageError::No(failure) => PageError::No(Failure {
            error: format!("cannot set \"{target}\": {failure}"),
            ..failure
        }),
        other => other,
    }
}
