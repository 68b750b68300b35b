//! Puts a session's answer in the record.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use base64::prelude::*;
use crew_evidence::record::{FileKind, Outcome, Step};
use crew_evidence::secrets::MaskedReader;
use crew_evidence::{Code, Context, IoContext, Reply, Result, files, text};

use super::{brief, guarded, intent};
use crate::act::StorageState;
use crate::call::{Answer, Screenshot};
use crate::reply::{BrowserReply, Download, State};
use crate::request::{Request, SaveState};

/// Returns the reply, and its body before that was cut short.
pub fn finish(
    mut step: Step,
    request: &Request,
    answer: Answer,
    context: &Context,
) -> Result<(Reply<BrowserReply>, BrowserReply)> {
    let Answer {
        observed: mut whole,
        mut failure,
        frames,
        sheet,
        state,
        masked,
        replay,
        leaves_downloads,
        ..
    } = answer;
    if let (
        Request::State(SaveState {
            file: Some(file), ..
        }),
        Some(state),
    ) = (request, state)
    {
        failure = save(&state, &file.resolve(context)).err();
    }
    step.restate(&intent(&masked.unwrap_or_else(|| guarded(request.clone()))));
    let verb = step.id().action;
    let is_derived = matches!(request, Request::Compose(_));
    let paths = frames
        .into_iter()
        .map(|frame| write_frame(&mut step, &verb, frame, is_derived))
        .collect::<Result<Vec<_>>>()?;
    sheet
        .map(|sheet| write_frame(&mut step, "inspect", sheet, false))
        .transpose()?;
    whole
        .findings
        .iter_mut()
        .flatten()
        .for_each(|finding| finding.step = step.id().step);
    let list = whole
        .findings
        .as_ref()
        .map(|findings| serde_json::to_vec_pretty(findings).unwrap_or_default());
    let findings_file = list
        .map(|list| step.write("findings.json", FileKind::Listing, &list))
        .transpose()?;
    for (number, download) in whole.downloads.iter_mut().enumerate() {
        let kept = keep(&mut step, number, download, context)?;
        if let Some(source) = download.path.as_ref().filter(|_| !leaves_downloads) {
            let _ = fs::remove_file(source);
        }
        download.path = kept;
    }

    let (mut brief, was_cut) = brief::of(&whole, request);
    let mut recorded = brief.clone();
    recorded.downloads.iter_mut().for_each(|download| {
        download.path = download
            .path
            .take()
            .and_then(|path| path.file_name().map(PathBuf::from))
    });
    let mut outcome = Outcome::new(
        whole.url.clone().unwrap_or_default(),
        &recorded,
        failure.clone(),
    );
    let is_users_browser = !matches!(request, Request::Eval(_) | Request::Compose(_));
    outcome.evidence = is_users_browser && !paths.is_empty() && whole.state == Some(State::Ready);
    // An action whose expectation was missed was still taken, and later steps may depend on it.
    let was_taken = failure
        .as_ref()
        .is_none_or(|failure| failure.code == Code::ExpectationMissed);
    outcome.replay = replay
        .filter(|_| was_taken)
        .iter()
        .map(|request| intent(request).line(context.secrets()))
        .collect();

    brief.whole = was_cut
        .then(|| {
            step.write(
                &format!("{verb}-whole.log"),
                FileKind::Listing,
                text::escape_controls(&whole.to_string()).as_bytes(),
            )
        })
        .transpose()?;
    brief.findings_file = findings_file;
    brief.screenshot = paths.first().cloned();
    brief.screenshots = if paths.len() > 1 { paths } else { Vec::new() };
    whole.screenshot.clone_from(&brief.screenshot);
    Ok((
        Reply::new(Some(step.finish(outcome)?), Some(brief), failure),
        whole,
    ))
}

fn write_frame(
    step: &mut Step,
    verb: &str,
    frame: Screenshot,
    is_derived: bool,
) -> Result<PathBuf> {
    let png = BASE64_STANDARD
        .decode(frame.png)
        .map_err(std::io::Error::other)
        .or_cannot("decode", &step.path(verb))?;
    let device = if is_derived {
        "derived".to_owned()
    } else {
        frame.viewport.to_string()
    };
    step.write(&format!("{verb}-{device}.png"), FileKind::Frame, &png)
}

/// Puts a download in the record, with its secrets starred.
fn keep(
    step: &mut Step,
    number: usize,
    download: &Download,
    context: &Context,
) -> Result<Option<PathBuf>> {
    // A browser that we connected to may have saved it on another machine.
    let Some(source) = download.path.as_ref().filter(|path| path.is_file()) else {
        return Ok(None);
    };
    let (stem, extension) = download
        .name
        .rsplit_once('.')
        .unwrap_or((&download.name, ""));
    let place = if number == 0 {
        String::new()
    } else {
        format!("{}-", number + 1)
    };
    let name = format!(
        "download-{place}{}.{}",
        text::slug(stem, "file"),
        text::slug(extension, "bin")
    );
    let content = MaskedReader::new(
        File::open(source).or_cannot("read", source)?,
        context.secrets(),
    );
    step.copy(&name, FileKind::Download, content).map(Some)
}

/// Only its owner may read the file: it signs in whoever has it.
fn save(state: &StorageState, path: &Path) -> Result<()> {
    let json = serde_json::to_string_pretty(state).or_cannot("write", path)?;
    files::replace_privately(path, json + "\n").or_cannot("write", path)
}
