//! Rewrites a request so that another run can repeat it:
//! refs do not last, and passwords are not kept.

use crew_evidence::secrets::{MASK, PASSWORD_VARIABLE};

use crate::act::FoundTarget;
use crate::request::{
    Click, Drag, Fill, Hover, Near, Read, Request, Scroll, Select, Shot, Target, Type,
};

/// What the step found out about its request.
pub struct ReplayFacts<'a> {
    /// In the order in which the request names them.
    pub targets: &'a [FoundTarget],
    /// Whether each field that was reached hides its text.
    pub are_passwords: &'a [bool],
}

impl ReplayFacts<'_> {
    /// If the request's first target is a ref, puts a lasting target in its place.
    fn replace_ref(&self, target: Option<&mut Target>, near: &mut Near) {
        if let Some(target @ Target::Ref(_)) = target
            && let Some(found) = self.targets.first()
        {
            *target = found.lasting.clone();
            near.words = found.near.clone();
        }
    }
}

pub fn shot(shot: &Shot, facts: &ReplayFacts) -> Request {
    let mut shot = shot.clone();
    facts.replace_ref(shot.target.as_mut(), &mut shot.near);
    Request::Shot(shot)
}

pub fn click(click: &Click, facts: &ReplayFacts) -> Request {
    let mut click = click.clone();
    facts.replace_ref(click.target.as_mut(), &mut click.near);
    Request::Click(click)
}

pub fn typing(typing: &Type, facts: &ReplayFacts) -> Request {
    let mut typing = typing.clone();
    facts.replace_ref(Some(&mut typing.target), &mut typing.near);
    if typing.text.is_some() {
        match facts.are_passwords.first() {
            Some(true) => {
                typing.text = None;
                typing.from_env = Some(PASSWORD_VARIABLE.to_owned());
            }
            Some(false) => {}
            None => typing.text = Some(MASK.to_owned()),
        }
    }
    Request::Type(typing)
}

pub fn fill(fill: &Fill, facts: &ReplayFacts) -> Request {
    let mut fill = fill.with_passwords_masked(facts.are_passwords);
    let fields = fill.fields.iter_mut().chain(&mut fill.from_env);
    for (field, found) in fields.zip(facts.targets) {
        if matches!(field.0, Target::Ref(_)) {
            field.0 = found.lasting.clone();
        }
    }
    Request::Fill(fill)
}

pub fn read(read: &Read, facts: &ReplayFacts) -> Request {
    let mut read = read.clone();
    facts.replace_ref(read.target.as_mut(), &mut read.near);
    Request::Read(read)
}

pub fn select(select: &Select, facts: &ReplayFacts) -> Request {
    let mut select = select.clone();
    facts.replace_ref(Some(&mut select.target), &mut select.near);
    Request::Select(select)
}

pub fn hover(hover: &Hover, facts: &ReplayFacts) -> Request {
    let mut hover = hover.clone();
    facts.replace_ref(Some(&mut hover.target), &mut hover.near);
    Request::Hover(hover)
}

pub fn drag(drag: &Drag, facts: &ReplayFacts) -> Request {
    let mut drag = drag.clone();
    facts.replace_ref(Some(&mut drag.target), &mut drag.near);
    if matches!(drag.onto, Some(Target::Ref(_)))
        && let Some(found) = facts.targets.get(1)
    {
        drag.onto = Some(found.lasting.clone());
    }
    Request::Drag(drag)
}

pub fn scroll(scroll: &Scroll, facts: &ReplayFacts) -> Request {
    let mut scroll = scroll.clone();
    facts.replace_ref(scroll.to.as_mut(), &mut scroll.near);
    Request::Scroll(scroll)
}
