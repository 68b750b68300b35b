//! The one place where a command is handed to its instrument.

use crew_evidence::{Context, Reply, record};
use see_act::{BrowserReply, PrivateBrowser};
use term_act::{PrivateTerminal, TerminalReply};

use crate::command::Command;
use crate::reply::CommandReply;

/// A browser and a terminal that no other process shares.
#[derive(Default)]
pub struct Drivers {
    pub browser: PrivateBrowser,
    pub terminal: PrivateTerminal,
    /// Otherwise the browser's replies are cut to suit a model's context.
    pub gives_whole_replies: bool,
}

impl Drivers {
    pub fn perform(&mut self, command: Command, context: &Context) -> Reply<CommandReply> {
        dispatch(command, Some(self), context)
    }
}

impl Command {
    /// Performs it with the daemons of the phase directory.
    pub fn execute(self, context: &Context) -> Reply<CommandReply> {
        dispatch(self, None, context)
    }
}

fn dispatch(
    command: Command,
    drivers: Option<&mut Drivers>,
    context: &Context,
) -> Reply<CommandReply> {
    match command {
        Command::See(request) => in_browser(request, drivers, context)
            .map(Box::new)
            .map(CommandReply::Browser),
        Command::Term(request) => in_terminal(request, drivers, context)
            .map(Box::new)
            .map(CommandReply::Terminal),
        Command::Edit(request) => edit_image::execute(request, context)
            .map(Box::new)
            .map(CommandReply::Image),
        Command::Observe(text) => {
            let observed = record::observe(context.location(), &text);
            Reply::from(observed).map(CommandReply::Observation)
        }
        Command::Verdict(request) => {
            let stop_the_live_program = || {
                let context = context.clone().with_saw(None);
                in_terminal(term_act::Request::Stop, drivers, &context);
            };
            let line = record::record_verdict(context.location(), request, stop_the_live_program);
            Reply::from(line).map(Box::new).map(CommandReply::Verdict)
        }
        Command::Ooda(request) => Reply::from(request.execute(context)).map(CommandReply::Ooda),
    }
}

fn in_browser(
    request: see_act::Request,
    drivers: Option<&mut Drivers>,
    context: &Context,
) -> Reply<BrowserReply> {
    match drivers {
        Some(drivers) if drivers.gives_whole_replies => drivers.browser.execute(request, context),
        Some(drivers) => drivers.browser.execute_briefly(request, context),
        None => see_act::execute(request, context),
    }
}

fn in_terminal(
    request: term_act::Request,
    drivers: Option<&mut Drivers>,
    context: &Context,
) -> Reply<TerminalReply> {
    match drivers {
        Some(drivers) => drivers.terminal.execute(request, context),
        None => term_act::execute(request, context),
    }
}
