//! Filling fields and choosing options.

use crew_evidence::Code;
use crew_evidence::key::Key;
use crew_evidence::secrets::MASK;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::locate::{Aimed, Purpose};
use super::pointer::{Button, Pointer};
use super::{Acting, keyboard};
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

impl Acting<'_> {
    pub(super) fn type_text(&mut self, request: &Type, text: &str) -> PageResult<()> {
        let field = self.reach(
            &request.target,
            request.near.words.as_deref(),
            Purpose::Type,
        )?;
        let facts: FieldFacts = field.run(&self.page, "fieldFacts", ())?;
        let wanted = match &facts.picker {
            Some(kind) => self.pick(&field, kind, text)?,
            None => self.fill(&field, &facts, text, request.append)?,
        };
        let held = match self.page.run_in::<Option<String>>(
            field.tree.context(field.node),
            "typedValue",
            (),
        ) {
            Err(PageError::Protocol(_)) => None,
            held => held?,
        };
        let is_secret = self.is_password == Some(true) || request.from_env.is_some();
        if let Some(held) =
            held.filter(|held| held.split_whitespace().ne(wanted.split_whitespace()))
        {
            // A field that cuts or respaces a secret still shows most of it.
            if is_secret {
                self.secrets.infer(&held);
            }
            self.answer.observed.value = Some(if is_secret { MASK.to_owned() } else { held });
        }
        if request.enter {
            keyboard::press(&self.page, Key::Enter.into())
        } else {
            Ok(())
        }
    }

    /// Returns what the field should now hold.
    fn fill(
        &mut self,
        field: &Aimed,
        facts: &FieldFacts,
        text: &str,
        appends: bool,
    ) -> PageResult<String> {
        let refusal = |what: &str, hint| {
            PageError::from(Code::Refused.because(
                format!("{} {what}", field.tree.describe(field.node, self.secrets)),
                hint,
            ))
        };
        let row = field.tree.row(field.node);
        // Pressing a button or a link to find out whether it opens a field could do anything.
        if !facts.takes_text && row.has(Flag::Control) && !row.has(Flag::Field) {
            return Err(refusal(
                "takes no text",
                "Name a field. To use this control, `click` it.",
            ));
        }
        if !facts.is_focused {
            Pointer::of(&self.page)?.click(field.point, Button::Left, 1)?;
        }
        let typing: Option<Typing> = field.run(&self.page, "beginTyping", appends)?;
        let typing = typing.ok_or_else(|| {
            refusal(
                "takes no text",
                "Name a field by its label or placeholder. For a list, use `select`.",
            )
        })?;
        self.is_password = Some(typing.is_password);
        if typing.is_password {
            self.secrets.infer(text);
        }
        let is_secret = typing.is_password || !self.secrets.find(text).is_empty();
        if is_secret {
            self.page
                .with_state(|state| state.mask.being_typed = Some(text.to_owned()));
            self.page.run_in::<IgnoredAny>(
                field.tree.context(field.node),
                "beginSecret",
                (text,),
            )?;
        }
        let text = text.replace("\r\n", "\n");
        if text.is_empty() && !appends && !typing.held.is_empty() {
            keyboard::press(&self.page, Key::Delete.into())?;
        }
        // As when pasting, a line end in a field of one line is a space, and does not submit the form.
        keyboard::type_text(
            &self.page,
            &if typing.has_lines {
                text.clone()
            } else {
                text.trim_end_matches('\n').replace('\n', " ")
            },
        )?;
        Ok(if appends { typing.held + &text } else { text })
    }

    fn pick(&mut self, field: &Aimed, kind: &str, text: &str) -> PageResult<String> {
        self.is_password = Some(false);
        if field.run(&self.page, "pickValue", text)? {
            return Ok(text.to_owned());
        }
        let form = match kind {
            "date" => "YYYY-MM-DD",
            "time" => "HH:MM",
            "month" => "YYYY-MM",
            "week" => "YYYY-Www",
            _ => "YYYY-MM-DDTHH:MM",
        };
        Err(Code::Refused
            .because(
                format!("\"{text}\" is not a {kind} that the field takes"),
                format!("Write it as {form}."),
            )
            .into())
    }

    pub(super) fn select(&mut self, request: &Select) -> PageResult<()> {
        let aimed = self.reach(
            &request.target,
            request.near.words.as_deref(),
            Purpose::Type,
        )?;
        if aimed
            .run::<Option<OptionList>>(&self.page, "optionsOf", ())?
            .is_none()
        {
            return self.select_in_custom_list(&aimed, &request.options);
        }
        let name = aimed.tree.describe(aimed.node, self.secrets);
        // Options often arrive after their list.
        let (list, chosen) = self.page.retry(|page| {
            let list: OptionList = aimed.run(page, "optionsOf", ())?;
            let chosen = request
                .options
                .iter()
                .map(|words| list.index_of(words, &name))
                .collect::<PageResult<Vec<usize>>>()?;
            Ok((list, chosen))
        })?;
        match chosen[..] {
            [_, _, ..] if !list.takes_many => {
                return Err(Code::Refused
                    .because(format!("{name} takes one option"), "Name only one.")
                    .into());
            }
            [only] if list.drops_down => self.choose_by_keys(&aimed, &list, only)?,
            _ => {}
        }
        // This finishes what the keys could not: a list of many choices, or a browser whose menu takes no keys.
        match aimed.run::<IgnoredAny>(&self.page, "chooseOptions", &chosen) {
            Err(PageError::Protocol(_)) => Ok(()),
            other => other.map(drop),
        }
    }

    fn choose_by_keys(&self, aimed: &Aimed, list: &OptionList, index: usize) -> PageResult<()> {
        Pointer::of(&self.page)?.click(aimed.point, Button::Left, 1)?;
        if !aimed
            .run::<OptionList>(&self.page, "optionsOf", ())?
            .is_open
        {
            return Ok(());
        }
        let steps = list.options[..index]
            .iter()
            .filter(|option| option.is_offered)
            .count();
        let keys = [Key::Home]
            .into_iter()
            .chain(std::iter::repeat_n(Key::Down, steps))
            .chain([Key::Enter]);
        keys.into_iter()
            .try_for_each(|key| keyboard::press(&self.page, key.into()))
    }

    /// A list that the page draws itself is opened, and its options are clicked.
    fn select_in_custom_list(&mut self, list: &Aimed, options: &[String]) -> PageResult<()> {
        let row = list.tree.row(list.node);
        if &*row.role != "listbox" && !row.states.iter().any(|state| state == "expanded") {
            Pointer::of(&self.page)?.click(list.point, Button::Left, 1)?;
        }
        for name in options {
            let option = self.locate(
                &Target::Role {
                    role: "option".to_owned(),
                    name: name.clone(),
                },
                None,
                Purpose::Click,
            )?;
            let pointer = Pointer::of(&self.page)?;
            pointer.approach(option.point)?;
            pointer.click(option.point, Button::Left, 1)?;
        }
        Ok(())
    }
}

impl OptionList {
    /// By the words that a person sees, then by value, then by part of the words if only one option has it.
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
