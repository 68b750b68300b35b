//! Answers about a live program that has ended, from the record.

use std::path::PathBuf;

use crew_evidence::record::{AttemptRecord, FileKind};
use crew_evidence::secrets::MaskedStream;
use crew_evidence::{Code, Context, Reply, Result};
use serde::{Deserialize, Serialize};

use crate::live::{Recent, missed};
use crate::request::{Request, Wait};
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

pub fn answer(request: &Request, context: &Context) -> Result<Reply<TerminalReply>> {
    let start_one = "Start one with `term-act start -- CMD`.";
    let last = |record: AttemptRecord| {
        let capture = record
            .captures
            .iter()
            .rfind(|capture| capture.action == "start")?;
        let mut aftermath: Aftermath = serde_json::from_value(capture.outcome.clone()).ok()?;
        aftermath.shown.transcript = capture
            .file(FileKind::Transcript)
            .map(|file| record.folder.join(&file.path));
        Some((record.id_of(capture), aftermath))
    };
    let Some((
        mut id,
        Aftermath {
            mut shown,
            recent,
            folder,
        },
    )) = AttemptRecord::read(context.location()).ok().and_then(last)
    else {
        return Err(Code::NoTerminal.because("there is no live terminal", start_one));
    };
    shown.styles = shown.styles.filter(|_| request.wants_styles());
    let failure = match request {
        Request::Screen(_) | Request::Stop => None,
        Request::Wait(wait) => {
            // The record has only the masked output.
            let text = wait
                .text
                .as_ref()
                .map(|text| MaskedStream::new(context.secrets()).starred(text));
            let folders = [folder.as_path(), context.env().folder()];
            missed(
                &Wait {
                    text,
                    ..wait.clone()
                }
                .unmet(&recent, &shown, folders, context.secrets()),
                &shown,
            )
        }
        _ => {
            return Err(Code::NoTerminal.because(
                format!("there is no live terminal: its program {}", shown.past()),
                start_one,
            ));
        }
    };
    (id.line, id.action) = (
        request.intent().line(context.secrets()),
        request.intent().verb().to_owned(),
    );
    Ok(Reply::new(Some(id), Some(shown), failure))
}
