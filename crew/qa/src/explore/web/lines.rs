//! Turns a move into the line of a journey that makes it on the page as it stands.

use crew_evidence::key::Key;
use crew_evidence::words;
use see_act::request::{
    Click, Dialog, DialogAnswer, Expectations, Fill, Hover, Near, Press, Select, Target,
    TargetText, Type, Wait,
};
use see_act::{Control, FieldKind, PrivateBrowser, Request};

use super::forms::field_kind;
use super::guard::{Guard, Reason};
use super::page::{ControlId, Page};
use super::step::Move;
use crate::explore::case::has_a_placeholder;

/// Why a move is not made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NotMade {
    NotOffered,
    LeftAlone(Reason),
    /// The page would not let a person do it, or it cannot be put in a journey.
    Refused,
}

pub struct LineWriter<'a> {
    pub page: &'a Page,
    pub browser: &'a PrivateBrowser,
    pub guard: &'a Guard,
}

impl LineWriter<'_> {
    /// Also returns what it clicks.
    pub fn line_for(&self, wanted: &Move) -> Result<(Request, Option<Control>), NotMade> {
        let then = Expectations::default();
        let mut clicked = None;
        let request = match wanted {
            Move::Click(id) | Move::DoubleClick(id) => {
                let control = self.control(id)?;
                let (target, near) = self.target(control)?;
                clicked = Some(control.clone());
                Request::Click(Click {
                    target: Some(target),
                    near,
                    at: None,
                    double: matches!(wanted, Move::DoubleClick(_)),
                    right: false,
                    hold: Vec::new(),
                    choose: Vec::new(),
                    then,
                })
            }
            Move::Hover(id) => {
                let row = self.page.find(id).ok_or(NotMade::NotOffered)?;
                let (target, near) = self.target(&row.facts)?;
                Request::Hover(Hover { target, near, then })
            }
            Move::Fill { values, enter } => self.fill(values, *enter)?,
            Move::Escape => Request::Press(Press {
                keys: vec![Key::Escape.into()],
                then,
            }),
            Move::Back => Request::Back(then),
            Move::Reload if self.page.is_from_a_post => return Err(NotMade::Refused),
            Move::Reload => Request::Reload(then),
        };
        if words::of(&request)
            .iter()
            .any(|word| has_a_placeholder(word))
        {
            return Err(NotMade::Refused);
        }
        Ok((request, clicked))
    }

    fn control(&self, id: &ControlId) -> Result<&Control, NotMade> {
        let control = &self.page.find(id).ok_or(NotMade::NotOffered)?.facts;
        match self.guard.reason_to_leave(control) {
            Some(reason) => Err(NotMade::LeftAlone(reason)),
            None => Ok(control),
        }
    }

    fn target(&self, control: &Control) -> Result<(Target, Near), NotMade> {
        let (mut target, mut words) = self.browser.target_of(control).ok_or(NotMade::Refused)?;
        // Of equal matches, one behind a dialog is never taken, and any link to the same place will do.
        let is_a_rival = |other: &Control| {
            let leads_elsewhere = control.href.is_none() || other.href != control.href;
            other.number != control.number
                && other.role == control.role
                && other.name == control.name
                && leads_elsewhere
        };
        let by_role = format!("{}:{}", control.role, control.name).parse();
        let is_whole = !control.name.is_empty() && !control.name.ends_with('…');
        if let Ok(by_role @ Target::Role { .. }) = by_role
            && self.page.shown.is_modal
            && is_whole
            && !control.name.contains(crew_evidence::secrets::MASK)
            && !self.page.has_control(is_a_rival)
        {
            target = by_role;
            words = None;
        }
        Ok((target, Near { words }))
    }

    fn fill(&self, values: &[(ControlId, String)], enter: bool) -> Result<Request, NotMade> {
        let mut fields = Vec::new();
        let mut near = Near::default();
        let mut last_kind = None;
        for (id, value) in values {
            let control = self.control(id)?;
            last_kind = field_kind(control);
            if last_kind == Some(FieldKind::List)
                && let Some(reason) = self.guard.reason_to_decline(value)
            {
                return Err(NotMade::LeftAlone(reason));
            }
            let (target, own_near) = self.target(control)?;
            near.words = near.words.or(own_near.words);
            fields.push(TargetText(target, value.clone()));
        }
        let then = Expectations::default();
        Ok(match (&fields[..], last_kind) {
            ([TargetText(target, text)], Some(FieldKind::Text)) => Request::Type(Type {
                target: target.clone(),
                text: Some(text.clone()),
                near,
                from_env: None,
                enter,
                append: false,
                then,
            }),
            ([TargetText(target, option)], Some(FieldKind::List)) if !enter => {
                Request::Select(Select {
                    target: target.clone(),
                    options: vec![option.clone()],
                    near,
                    then,
                })
            }
            // A journey would split a name that holds `=` at the wrong place.
            _ if fields.iter().any(
                |field| matches!(&field.0, Target::Role { name, .. } if name.contains('=')),
            ) =>
            {
                return Err(NotMade::Refused);
            }
            _ => Request::Fill(Fill {
                fields,
                from_env: Vec::new(),
                enter,
                near,
                then,
            }),
        })
    }
}

pub fn answer(answer: DialogAnswer, text: Option<String>) -> Request {
    Request::Dialog(Dialog {
        answer,
        text,
        then: Expectations::default(),
    })
}

pub fn wait_for(then: Expectations) -> Request {
    Request::Wait(Wait {
        text: None,
        gone: false,
        idle: false,
        then,
    })
}

pub fn ready() -> Expectations {
    Expectations {
        expect_ready: true,
        ..Expectations::default()
    }
}
