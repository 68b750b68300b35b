//! `cast`: a step's timed bytes as asciicast 2.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crew_evidence::record::AttemptRecord;
use crew_evidence::{Code, Context, IoContext, Result};
use serde_json::json;

use crate::recording::{EventKind, parse_raw};
use crate::reply::TerminalReply;
use crate::request::Cast;
use crate::utf8::Decoder;

/// The number that begins a name such as `03-git-status.raw`.
fn step_of_raw_file(path: &Path) -> Option<u32> {
    let name = path.file_name()?.to_str()?.strip_suffix(".raw")?;
    let (step, _) = name.split_once('-')?;
    step.parse().ok()
}

pub fn cast(request: &Cast, context: &Context) -> Result<TerminalReply> {
    // By name, because a live program has its file before it has its capture.
    let record = AttemptRecord::read(context.location())?;
    let paths = fs::read_dir(&record.folder)
        .or_cannot("read", &record.folder)?
        .flatten()
        .map(|entry| entry.path());
    let numbered = paths.filter_map(|path| Some((step_of_raw_file(&path)?, path)));
    let (_, path) = numbered
        .filter(|(step, _)| request.step.is_none_or(|asked| asked == *step))
        .max()
        .ok_or_else(|| {
            let which = request
                .step
                .map_or(String::new(), |step| format!(" {step}"));
            Code::BadInput.because(
                format!("attempt {} has no terminal step{which}", record.attempt),
                "Name a step of `run` or `start`.",
            )
        })?;
    let file = fs::read(&path).or_cannot("read", &path)?;
    let (header, events) = parse_raw(&file).ok_or_else(|| {
        Code::Corrupt.because(
            format!("{} is corrupt", path.display()),
            "Run `crew verify`.",
        )
    })?;
    let mut cast = json!({
        "version": 2,
        "width": header.size.columns,
        "height": header.size.rows,
        "env": { "TERM": "xterm-256color" },
    })
    .to_string();
    let mut stdout = Decoder::default();
    let mut stderr = Decoder::default();
    let mut input = Decoder::default();
    for (kind, microseconds, bytes) in events {
        let (code, text) = match kind {
            EventKind::Stdout => ("o", stdout.decode(bytes)),
            EventKind::Stderr => ("o", stderr.decode(bytes)),
            EventKind::Input => ("i", input.decode(bytes)),
            EventKind::Resize => ("r", String::from_utf8_lossy(bytes)),
            EventKind::Gap => ("m", String::from_utf8_lossy(bytes)),
        };
        let text = crate::recording::with_carriage_returns(&text, header.piped);
        let _ = write!(cast, "\n{}", json!([microseconds as f64 / 1e6, code, text]));
    }
    Ok(TerminalReply {
        cast: Some(cast),
        ..TerminalReply::default()
    })
}
