//! Answers about a live program that has ended, from the record.

use std::path::PathBuf;

use crew_evidence::record::{AttemptRecord, FileKind};
use crew_evidence::secrets::MaskedStream;
use crew_evidence::{Code, Context, Reply, Result, StepId};
use serde::{Deserialize, Serialize};

use crate::expectation::{Recent, missed};
use crate::request::{LiveVerb, Request, Wait};
use crate::shown::TerminalReply;

/// What the capture of a live program keeps of its last moment.
#[derive(Serialize, Deserialize)]
pub struct Aftermath {
    #[serde(flatten)]
    pub shown: TerminalReply,
    pub recent: Recent,
    pub folder: PathBuf,
}

impl std::fmt::Display for Aftermath {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        TerminalReply {
            styles: None,
            ..self.shown.clone()
        }
        .fmt(f)
    }
}

/// The attempt's last live program, if it had one.
fn read_last(context: &Context) -> Option<(StepId, Aftermath)> {
    let record = AttemptRecord::read(context.location()).ok()?;
    let capture = record
        .captures
        .iter()
        .rfind(|capture| capture.action == "start")?;
    let mut ended = Aftermath::deserialize(&capture.outcome).ok()?;
    ended.shown.transcript = capture
        .file(FileKind::Transcript)
        .map(|file| record.folder.join(&file.path));
    Some((record.id_of(capture), ended))
}

pub fn answer(
    request: &Request,
    verb: LiveVerb,
    context: &Context,
) -> Result<Reply<TerminalReply>> {
    let start_one = "Start one with `term-act start -- CMD`.";
    let Some((mut id, ended)) = read_last(context) else {
        return Err(Code::NoTerminal.because("there is no live terminal", start_one));
    };
    let mut shown = ended.shown;
    if !request.wants_styles() {
        shown.styles = None;
    }
    let failure = match verb {
        LiveVerb::Screen(_) | LiveVerb::Stop => None,
        LiveVerb::Wait(wait) => {
            // The record has only the masked output.
            let text = wait
                .text
                .as_ref()
                .map(|text| MaskedStream::new(context.secrets()).starred(text));
            let masked_wait = Wait {
                text,
                ..wait.clone()
            };
            let folders = [ended.folder.as_path(), context.env().folder()];
            let unmet = masked_wait.unmet(&ended.recent, &shown, folders, context.secrets());
            missed(&unmet, &shown)
        }
        LiveVerb::Start(_) | LiveVerb::Input(..) => {
            let error = format!("there is no live terminal: its program {}", shown.past());
            return Err(Code::NoTerminal.because(error, start_one));
        }
    };
    id.line = request.intent().line(context.secrets());
    id.action = request.intent().verb().to_owned();
    Ok(Reply::new(Some(id), Some(shown), failure))
}
