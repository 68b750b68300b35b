//! Filling fields and choosing options.

use crew_evidence::key::Key;
use crew_evidence::secrets::MASK;
use crew_evidence::{Code, Secrets};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::locate::{self, Aimed, Purpose};
use super::pointer::reach;
use super::pointer_device::{Button, Pointer};
use super::{ActionResult, Output, StepContext, keyboard};
use crate::page::{PageError, PageResult};
use crate::page_tree::{Flag, holds_words};
use crate::request::{Select, Target, Type};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FieldFacts {
    takes_text: bool,
    is_focused: bool,
    /// The input's type, if a picker fills it.
    picker: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Typing {
    held: String,
    is_password: bool,
    has_lines: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OptionList {
    options: Vec<ListOption>,
    takes_many: bool,
    drops_down: bool,
    is_open: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListOption {
    label: String,
    value: String,
    is_offered: bool,
}

/// How a field that is ready for text is given it.
enum Entry {
    /// A picker of this input type fills it.
    Picker(String),
    Keys(Typing),
}

pub fn type_text(step: &StepContext, request: &Type) -> PageResult<ActionResult> {
    let text = step
        .inputs
        .secret
        .as_deref()
        .or(request.text.as_deref())
        .unwrap_or_default();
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
    let is_password = matches!(&entry, Entry::Keys(typing) if typing.is_password);
    let is_secret = is_password || request.from_env.is_some();
    let mut other_value = None;
    let mut enter = || {
        let wanted = match &entry {
            Entry::Picker(kind) => pick(&field, kind, text)?,
            Entry::Keys(typing) => fill(&field, typing, text, request.append, step.secrets)?,
        };
        other_value = value_other_than(&field, &wanted, is_secret, step.secrets)?;
        if request.enter {
            keyboard::press(&field.page, Key::Enter.into())?;
        }
        Ok(())
    };
    let outcome = enter();
    Ok(ActionResult::input(before_action, outcome)
        .with_target(found)
        .with_output(Output::Typed {
            is_password,
            other_value,
        }))
}

fn focus(field: &Aimed, appends: bool, secrets: &Secrets) -> PageResult<Entry> {
    let facts: FieldFacts = field.run(&field.page, "fieldFacts", ())?;
    if let Some(kind) = facts.picker {
        return Ok(Entry::Picker(kind));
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
    }
    let typing: Option<Typing> = field.run(&field.page, "beginTyping", appends)?;
    typing.map(Entry::Keys).ok_or_else(|| {
        takes_no_text("Name a field by its label or placeholder. For a list, use `select`.")
    })
}

/// Returns what the field should now hold.
fn fill(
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

/// What the field holds, if that differs from `wanted` by more than spacing.
fn value_other_than(
    field: &Aimed,
    wanted: &str,
    is_secret: bool,
    secrets: &Secrets,
) -> PageResult<Option<String>> {
    let context = field.tree.context(field.node);
    let held = match field
        .page
        .run_in::<Option<String>>(context, "typedValue", ())
    {
        Ok(Some(held)) => held,
        Ok(None) | Err(PageError::Protocol(_)) => return Ok(None),
        Err(error) => return Err(error),
    };
    if held.split_whitespace().eq(wanted.split_whitespace()) {
        return Ok(None);
    }
    if is_secret {
        // A field that cuts or respaces a secret still shows most of it.
        secrets.infer(&held);
        return Ok(Some(MASK.to_owned()));
    }
    Ok(Some(held))
}

pub fn select(step: &StepContext, request: &Select) -> PageResult<ActionResult> {
    let list = reach(
        step,
        &request.target,
        request.near.words.as_deref(),
        Purpose::Type,
    )?;
    let found = list.identify(step.secrets)?;
    let before_action = step.begin(&list.page, &list.tree)?;
    let outcome = match list.run::<Option<OptionList>>(&list.page, "optionsOf", ()) {
        Ok(Some(_)) => select_in_native_list(&list, &request.options, step.secrets),
        Ok(None) => select_in_custom_list(step, &list, &request.options),
        Err(error) => Err(error),
    };
    Ok(ActionResult::input(before_action, outcome).with_target(found))
}

fn select_in_native_list(aimed: &Aimed, options: &[String], secrets: &Secrets) -> PageResult<()> {
    let name = aimed.tree.describe(aimed.node, secrets);
    // Options often arrive after their list.
    let (list, chosen) = aimed.page.retry(|page| {
        let list: OptionList = aimed.run(page, "optionsOf", ())?;
        let chosen = options
            .iter()
            .map(|words| list.index_of(words, &name))
            .collect::<PageResult<Vec<usize>>>()?;
        Ok((list, chosen))
    })?;
    if chosen.len() > 1 && !list.takes_many {
        return Err(Code::Refused
            .because(format!("{name} takes one option"), "Name only one.")
            .into());
    }
    if let [only] = chosen[..]
        && list.drops_down
    {
        choose_by_keys(aimed, &list, only)?;
    }
    // This finishes what the keys could not:
    // a list of many choices, or a browser whose menu takes no keys.
    match aimed.run::<IgnoredAny>(&aimed.page, "chooseOptions", &chosen) {
        Ok(_) | Err(PageError::Protocol(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

fn choose_by_keys(aimed: &Aimed, list: &OptionList, index: usize) -> PageResult<()> {
    let page = &aimed.page;
    Pointer::of(page)?.click(aimed.point, Button::Left, 1)?;
    if !aimed.run::<OptionList>(page, "optionsOf", ())?.is_open {
        return Ok(());
    }
    keyboard::press(page, Key::Home.into())?;
    for earlier in &list.options[..index] {
        if earlier.is_offered {
            keyboard::press(page, Key::Down.into())?;
        }
    }
    keyboard::press(page, Key::Enter.into())
}

/// A list that the page draws itself is opened, and its options are clicked.
fn select_in_custom_list(step: &StepContext, list: &Aimed, options: &[String]) -> PageResult<()> {
    let row = list.tree.row(list.node);
    if &*row.role != "listbox" && !row.states.iter().any(|state| state == "expanded") {
        Pointer::of(&list.page)?.click(list.point, Button::Left, 1)?;
    }
    for name in options {
        let target = Target::Role {
            role: "option".to_owned(),
            name: name.clone(),
        };
        let option = locate::aim(step, &target, None, Purpose::Click)?;
        let pointer = Pointer::of(&option.page)?;
        pointer.approach(option.point)?;
        pointer.click(option.point, Button::Left, 1)?;
    }
    Ok(())
}

impl OptionList {
    /// By the words that a person sees, then by value, then by part of the words if
    /// only one option has it.
    fn index_of(&self, words: &str, list: &str) -> PageResult<usize> {
        let lower = words.to_lowercase();
        let find = |fits: &dyn Fn(&ListOption) -> bool| {
            (0..self.options.len())
                .filter(|index| fits(&self.options[*index]))
                .collect::<Vec<_>>()
        };
        let exact = [
            find(&|option| option.label == words),
            find(&|option| option.label.to_lowercase() == lower),
            find(&|option| option.value == words),
        ];

        let partial = Some(find(&|option| {
            holds_words(&option.label.to_lowercase(), &lower)
        }))
        .filter(|found| found.len() == 1);
        match exact.into_iter().chain(partial).flatten().next() {
            Some(index) if self.options[index].is_offered => Ok(index),
            Some(_) => Err(PageError::NotYet(Code::Disabled.because(
                format!("the option \"{words}\" of {list} is disabled"),
                "Choose another.",
            ))),
            None => {
                let offered: Vec<&str> = self
                    .options
                    .iter()
                    .filter(|option| option.is_offered)
                    .map(|option| option.label.as_str())
                    .collect();
                let hint = format!(
                    "It offers: {}.",
                    crew_evidence::text::clipped(&offered.join(", "), 400)
                );
                Err(PageError::NotYet(
                    Code::TargetMissing.because(format!("{list} has no option \"{words}\""), hint),
                ))
            }
        }
    }
}
