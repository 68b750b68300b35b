//! Answers about a live program that has ended, from the record.

use std::path::PathBuf;

use crew_evidence::record::{AttemptRecord, FileKind};
use crew_evidence::secrets::MaskedStream;
use crew_evidence::{Code, Context, Reply, Result, StepId};
use serde::{Deserialize, Serialize};

use crate::expectation::{RecentOutput, expectation_failure};
use crate::reply::TerminalReply;
use crate::request::{LiveVerb, Request, Wait};

/// What the capture of a live program keeps of its last moment.
#[derive(Serialize, Deserialize)]
pub struct EndedSession {
    #[serde(flatten)]
    pub reply: TerminalReply,
    pub recent: RecentOutput,
    pub folder: PathBuf,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<FailedCommand>,
}

/// A command to a live program, after its `start`.
#[derive(Serialize, Deserialize)]
pub struct FailedCommand {
    pub line: String,
    pub error: String,
}

impl std::fmt::Display for EndedSession {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        TerminalReply {
            styles: None,
            ..self.reply.clone()
        }
        .fmt(f)
    }
}

/// The attempt's last live program, if it had one.
fn read_last(context: &Context) -> Option<(StepId, EndedSession)> {
    let record = AttemptRecord::read(context.location()).ok()?;
    let capture = record
        .captures
        .iter()
        .rfind(|capture| capture.action == "start")?;
    let mut ended = EndedSession::deserialize(&capture.outcome).ok()?;
    ended.reply.transcript = capture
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
    let mut reply = ended.reply;
    if !request.wants_styles() {
        reply.styles = None;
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
            let unmet = masked_wait.unmet(&ended.recent, &reply, folders, context.secrets());
            expectation_failure(&unmet, &reply)
        }
        LiveVerb::Start(_) | LiveVerb::Input(..) => {
            let error = format!("there is no live terminal: its program {}", reply.past());
            return Err(Code::NoTerminal.because(error, start_one));
        }
    };
    id.line = request.intent().line(context.secrets());
    id.action = request.intent().verb().to_owned();
    Ok(Reply::new(Some(id), Some(reply), failure))
}
