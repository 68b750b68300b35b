//! Which part performs each verb. This is the one place that matches on every [`Request`].

use super::{
    Cast, Click, Diff, Look, Paste, Press, Probe, Request, Resize, Run, Scroll, SendSignal, Start,
    Then, Type, Wait,
};

#[derive(Clone, Copy)]
pub(crate) enum Route<'a> {
    Run(&'a Run),
    Probe(&'a Probe),
    Diff(&'a Diff),
    Cast(&'a Cast),
    Live(LiveVerb<'a>),
}

/// A verb for the program that is kept alive.
#[derive(Clone, Copy)]
pub(crate) enum LiveVerb<'a> {
    Start(&'a Start),
    Input(Input<'a>, &'a Then),
    Screen(&'a Look),
    Wait(&'a Wait),
    Stop,
}

/// Something to send to a live program.
/// Afterwards its screen settles, and expectations are checked.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Type(&'a Type),
    Press(&'a Press),
    Paste(&'a Paste),
    Click(&'a Click),
    Scroll(&'a Scroll),
    Signal(&'a SendSignal),
    Resize(&'a Resize),
}

impl Request {
    pub(crate) fn route(&self) -> Route<'_> {
        let input = |input, then| Route::Live(LiveVerb::Input(input, then));
        match self {
            Self::Run(run) => Route::Run(run),
            Self::Probe(probe) => Route::Probe(probe),
            Self::Diff(diff) => Route::Diff(diff),
            Self::Cast(cast) => Route::Cast(cast),
            Self::Start(start) => Route::Live(LiveVerb::Start(start)),
            Self::Screen(look) => Route::Live(LiveVerb::Screen(look)),
            Self::Wait(wait) => Route::Live(LiveVerb::Wait(wait)),
            Self::Stop => Route::Live(LiveVerb::Stop),
            Self::Type(typing) => input(Input::Type(typing), &typing.then),
            Self::Press(press) => input(Input::Press(press), &press.then),
            Self::Paste(paste) => input(Input::Paste(paste), &paste.then),
            Self::Click(click) => input(Input::Click(click), &click.then),
            Self::Scroll(scroll) => input(Input::Scroll(scroll), &scroll.then),
            Self::Signal(signal) => input(Input::Signal(signal), &signal.then),
            Self::Resize(resize) => input(Input::Resize(resize), &resize.then),
        }
    }
}

impl<'a> Route<'a> {
    pub fn live_verb(self) -> Option<LiveVerb<'a>> {
        match self {
            Self::Live(verb) => Some(verb),
            Self::Run(_) | Self::Probe(_) | Self::Diff(_) | Self::Cast(_) => None,
        }
    }

    /// Whether it starts a program, and so begins a step of the record.
    pub fn begins_a_step(self) -> bool {
        match self {
            Self::Run(_) | Self::Probe(_) => true,
            Self::Diff(_) | Self::Cast(_) => false,
            Self::Live(verb) => matches!(verb, LiveVerb::Start(_)),
        }
    }
}
