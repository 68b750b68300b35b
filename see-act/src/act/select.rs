//! Choosing options.

use crew_evidence::key::Key;
use crew_evidence::{Code, Secrets};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::locate::{Aimed, Purpose};
use super::pointer::reach;
use super::pointer_device::{Button, Pointer};
use super::{ActionResult, StepContext, drawn_list, keyboard};
use crate::page::{PageError, PageResult};
use crate::page_tree::{collapse, fold, holds_words};
use crate::request::Select;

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

pub fn select(step: &StepContext, request: &Select) -> PageResult<ActionResult> {
    let list = reach(
        step,
        &request.target,
        request.near.words.as_deref(),
        Purpose::Choose,
    )?;
    let found = list.identify(step.secrets)?;
    let before_action = step.begin(&list.page, &list.tree)?;
    let outcome = choose(step, &list, &request.options);
    Ok(ActionResult::input(before_action, outcome).with_target(found))
}

pub(super) fn choose(step: &StepContext, list: &Aimed, options: &[String]) -> PageResult<()> {
    match list.run::<Option<OptionList>>(&list.page, "optionsOf", ())? {
        Some(_) => select_in_native_list(list, options, step.secrets),
        None => drawn_list::select(step, list, options),
    }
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

impl OptionList {
    /// By the words that a person sees, then by value, then by part of the words if
    /// only one option has it.
    fn index_of(&self, words: &str, list: &str) -> PageResult<usize> {
        let lower = fold(words);
        let find = |fits: &dyn Fn(&ListOption) -> bool| {
            (0..self.options.len())
                .filter(|index| fits(&self.options[*index]))
                .collect::<Vec<_>>()
        };
        let exact = [
            find(&|option| collapse(&option.label) == collapse(words)),
            find(&|option| fold(&option.label) == lower),
            find(&|option| option.value == words),
        ];

        let partial = Some(find(&|option| holds_words(&fold(&option.label), &lower)))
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
