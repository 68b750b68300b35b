//! The mains of the four instruments.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use crew_evidence::Context;
use crew_session::Command;

use crate::edge::{self, Common, Program};
use crate::output::{self, Output};

/// Drive Chromium as a person would, one whole step at a time: act, settle, archive a frame, say what happened
#[derive(Parser)]
#[command(
    name = "see-act",
    version,
    max_term_width = 120,
    after_help = "\
Targets: visible words (Save), a role (button:Save, checkbox:), a ref from `aria` (@e7), or css:SELECTOR.
Exit status: 0 done, 1 the answer is no, 2 bad input, 3 not possible.

Example:
  see-act open http://localhost:5173
  see-act type Email ada@example.com
  see-act click \"Sign in\" --expect \"Welcome\""
)]
struct SeeAct {
    #[command(subcommand)]
    request: see_act::Request,
    #[command(flatten)]
    common: Common,
}

/// Drive a CLI or TUI in a terminal, with no sleeps, and archive its transcript
#[derive(Parser)]
#[command(
    name = "term-act",
    version,
    max_term_width = 120,
    after_help = "\
Exit status: 0 the program ran and was recorded, whatever its own status; 1 a time-out or a missed expectation;
2 bad input; 3 it would not start.

Example:
  term-act run --expect-exit 0 -- git status
  term-act start -- python3
  term-act type \"6 * 7\" --enter --expect 42
  term-act stop"
)]
struct TermAct {
    #[command(subcommand)]
    request: term_act::Request,
    #[command(flatten)]
    common: Common,
}

/// Crop, zoom, label, tile and compare frames
#[derive(Parser)]
#[command(
    name = "edit-image",
    version,
    max_term_width = 120,
    after_help = "\
With -o FILE it is a plain image tool. Without, the result is the attempt's next step.
Exit status: 0 done, 1 `diff` found a difference, 2 bad input, 3 not possible.

Example:
  edit-image crop photo.jpg 0,0,640,480 -o corner.png"
)]
struct EditImage {
    #[command(subcommand)]
    request: edit_image::Request,
    #[command(flatten)]
    common: Common,
}

/// Serve a built web app on loopback. Prints `READY port=<n>`, and serves until it is ended
#[derive(Parser)]
#[command(
    name = "serve-artifact",
    version,
    max_term_width = 120,
    after_help = "\
Exit status: 2 bad input, 3 not possible, as when the port is taken.

Example:
  serve-artifact dist --port 8080"
)]
struct ServeArtifact {
    #[command(flatten)]
    request: serve_artifact::Request,
    #[command(flatten)]
    common: Common,
}

macro_rules! instrument {
    ($main:ident, $program:ident, $run:expr) => {
        pub fn $main() -> ExitCode {
            edge::main::<$program>()
        }

        impl Program for $program {
            fn common(&self) -> &Common {
                &self.common
            }

            fn run(self, context: &Context, output: &Output) -> ExitCode {
                $run(self.request, context, output)
            }
        }
    };
}

instrument!(see_act, SeeAct, |request, context, output: &Output| output
    .rendered(edge::perform(Command::See(request), context)));
instrument!(term_act, TermAct, drive_terminal);
instrument!(
    edit_image,
    EditImage,
    |request, context, output: &Output| output
        .rendered(edge::perform(Command::Edit(request), context))
);
instrument!(serve_artifact, ServeArtifact, serve);

fn drive_terminal(request: term_act::Request, context: &Context, output: &Output) -> ExitCode {
    let reply = edge::perform(Command::Term(request), context);
    match reply
        .body()
        .and_then(|rendered| rendered.cast.as_deref())
        .filter(|_| !output.json)
    {
        Some(cast) => output::export_json(cast),
        None => output.rendered(reply),
    }
}

fn serve(request: serve_artifact::Request, context: &Context, output: &Output) -> ExitCode {
    let (mut signals, server) = match edge::stop_signals()
        .and_then(|signals| Ok((signals, serve_artifact::execute(request, context)?)))
    {
        Ok(started) => started,
        Err(failure) => return output.failure(failure),
    };
    output.ready(server.port());
    signals.forever().next();
    ExitCode::SUCCESS
}

pub fn commands() -> [clap::Command; 4] {
    [
        SeeAct::command(),
        TermAct::command(),
        EditImage::command(),
        ServeArtifact::command(),
    ]
}
