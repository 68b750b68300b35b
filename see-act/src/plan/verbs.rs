//! The plan of each verb. To add a verb, add its variant to `Request` and its arm here.

use std::borrow::Cow;

use crew_evidence::argument::Seconds;
use crew_evidence::record::Action;

use super::{FrameOrigin, Listing, Look, Plan, Sensitive, Work, replay};
use crate::act::{
    fields, form, keyboard, navigate, pointer, read, script, scroll, select, storage, tabs,
};
use crate::inputs;
use crate::request::Request;
use crate::step::idle;

impl Request {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(crate) fn plan(&self) -> Plan<'_> {
        match self {
            Self::Open(open) => Plan {
                work: Work::Load(open.clone()),
                look: Look::NewPage,
                sensitive: Some(Sensitive::Headers(open)),
                ..Plan::acting(&open.then, Action::Shot)
                    .prepare(|caller| inputs::open(open, caller))
            },
            Self::Aria(aria) => Plan::looking(Look::Outline(aria), Action::Aria)
                .limit(&aria.limit)
                .never_replayed(),
            Self::Shot(shot) => Plan::looking(Look::Shot(shot), Action::Shot)
                .limit(&shot.limit)
                .replay(|facts| replay::shot(shot, facts)),
            Self::Click(click) => Plan::acting(&click.then, Action::Click)
                .prepare(|caller| inputs::click(click, caller))
                .act(|step| pointer::click(step, click))
                .replay(|facts| replay::click(click, facts)),
            Self::Type(typing) => Plan {
                sensitive: Some(Sensitive::TypedText(typing)),
                ..Plan::acting(&typing.then, Action::Type)
                    .prepare(|caller| inputs::typing(typing, caller))
                    .act(|step| fields::type_text(step, typing))
                    .replay(|facts| replay::typing(typing, facts))
            },
            Self::Fill(fill) => Plan {
                sensitive: Some(Sensitive::Form(fill)),
                ..Plan::acting(&fill.then, Action::Type)
                    .prepare(|caller| inputs::fill(fill, caller))
                    .act(|step| form::fill(step, fill))
                    .replay(|facts| replay::fill(fill, facts))
            },
            Self::Read(request) => Plan::acting(&request.then, Action::Aria)
                .prepare(|_| inputs::read(request))
                .act(|step| read::read(step, request))
                .replay(|facts| replay::read(request, facts)),
            Self::Press(press) => Plan::acting(&press.then, Action::Type)
                .act(|step| keyboard::press_keys(step, &press.keys)),
            Self::Select(select) => Plan::acting(&select.then, Action::Type)
                .act(|step| select::select(step, select))
                .replay(|facts| replay::select(select, facts)),
            Self::Hover(hover) => Plan::acting(&hover.then, Action::Click)
                .act(|step| pointer::hover(step, hover))
                .replay(|facts| replay::hover(hover, facts)),
            Self::Drag(drag) => Plan::acting(&drag.then, Action::Click)
                .prepare(|_| inputs::drag(drag))
                .act(|step| pointer::drag(step, drag))
                .replay(|facts| replay::drag(drag, facts)),
            Self::Scroll(request) => Plan::acting(&request.then, Action::Scroll)
                .prepare(|_| inputs::scroll(request))
                .act(|step| scroll::scroll(step, request))
                .replay(|facts| replay::scroll(request, facts)),
            Self::Dialog(dialog) => Plan {
                work: Work::AnswerDialog(Box::new(|step| tabs::answer_dialog(step, dialog))),
                ..Plan::acting(&dialog.then, Action::Click)
            },
            Self::Tab(tab) => Plan::acting(&tab.then, Action::Click)
                .act(|step| tabs::switch(step, tab))
                .listing(Listing::Tabs),
            Self::Back(then) => {
                Plan::acting(then, Action::Click).act(|step| navigate::through_history(step, -1))
            }
            Self::Forward(then) => {
                Plan::acting(then, Action::Click).act(|step| navigate::through_history(step, 1))
            }
            Self::Reload(then) => Plan::acting(then, Action::Click).act(navigate::reload),
            Self::Wait(wait) => {
                let mut plan =
                    Plan::acting(&wait.then, Action::Shot).prepare(|_| inputs::wait(wait));
                plan.expectations = Cow::Owned(wait.expectations());
                if wait.idle {
                    plan = plan.act(idle::wait);
                    plan.time_limit = Seconds::or(wait.then.limit.timeout, idle::DEFAULT_SECONDS);
                }
                plan
            }
            Self::Viewport(request) => Plan::acting(&request.then, Action::Shot)
                .act(|step| tabs::resize(step, request.viewport)),
            Self::Inspect(inspect) => Plan {
                time_limit: inspect.time_limit(),
                ..Plan::looking(Look::Layout(inspect), Action::Shot)
            },
            Self::Route(route) => Plan {
                work: Work::Route(route),
                ..Plan::utility()
            },
            Self::Requests => Plan::utility().listing(Listing::Requests).never_replayed(),
            Self::Console => Plan::utility().listing(Listing::Console).never_replayed(),
            Self::Clipboard => Plan::utility()
                .act(storage::read_clipboard)
                .never_replayed(),
            Self::State(state) => {
                let plan = Plan::utility().prepare(|caller| inputs::save_state(state, caller));
                if state.clear {
                    plan.act(storage::clear)
                } else {
                    Plan {
                        storage_file: state.file.as_ref(),
                        ..plan.act(storage::save).never_replayed()
                    }
                }
            }
            Self::Eval(eval) => Plan {
                origin: FrameOrigin::Script,
                ..Plan::acting(&eval.then, Action::Aria)
                    .act(|step| script::eval(step, &eval.script))
            },
            Self::Compose(compose) => Plan {
                work: Work::Load(Box::default()),
                origin: FrameOrigin::Derived,
                ..Plan::looking(Look::Exhibit, Action::Compose)
                    .limit(&compose.limit)
                    .prepare(|caller| inputs::compose(compose, caller))
                    .never_replayed()
            },
            Self::Close => Plan {
                work: Work::Close,
                ..Plan::utility()
            },
        }
    }
}
