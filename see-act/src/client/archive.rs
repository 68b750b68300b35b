//! The recorder: puts a step's result in the record.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crew_evidence::record::{FINDINGS_FILE, FileKind, Intent, Outcome, Step, Tool};
use crew_evidence::secrets::MaskedReader;
use crew_evidence::{Code, Context, IoContext, Reply, Result, files, text};
use tracing::debug_span;

use super::brief;
use crate::plan::FrameOrigin;
use crate::reply::{BrowserReply, Download, State};
use crate::request::Request;
use crate::screenshot::Screenshot;
use crate::step_result::StepResult;
use crate::storage_state::StorageState;

pub fn intent(request: &Request) -> Intent {
    Intent::new(Tool::SeeAct, request.plan().logged_as, request)
}

/// Returns the reply, and its body before that was cut short.
pub fn finish(
    mut step: Step,
    request: &Request,
    result: StepResult,
    context: &Context,
) -> Result<(Reply<BrowserReply>, BrowserReply)> {
    let _span = debug_span!("archive").entered();
    let plan = request.plan();
    let mut whole = result.reply;
    let mut failure = result.failure;
    if let (Some(file), Some(storage)) = (plan.storage_file, &result.storage) {
        failure = save(storage, &file.resolve(context)).err();
    }
    let recorded_request = result
        .masked
        .unwrap_or_else(|| request.with_sensitive_masked());
    step.restate(&intent(&recorded_request));

    let verb = step.id().action;
    let mut paths = Vec::new();
    for (index, frame) in result.frames.iter().enumerate() {
        let is_a_repeat = result.frames[..index]
            .iter()
            .any(|earlier| earlier.viewport == frame.viewport);
        let name = if is_a_repeat {
            format!("{verb}-{}", index + 1)
        } else {
            verb.clone()
        };
        paths.push(write_frame(&mut step, &name, frame, plan.origin)?);
    }
    if let Some(sheet) = &result.sheet {
        write_frame(&mut step, "inspect", sheet, FrameOrigin::Person)?;
    }
    let mut findings_file = None;
    if let Some(findings) = &mut whole.findings {
        for finding in findings.iter_mut() {
            finding.step = step.id().step;
        }
        let list = serde_json::to_vec_pretty(findings).unwrap_or_default();
        findings_file = Some(step.write(FINDINGS_FILE, FileKind::Listing, &list)?);
    }
    for (number, download) in whole.downloads.iter_mut().enumerate() {
        let kept = keep(&mut step, number, download, context)?;
        if let Some(source) = &download.path
            && !result.leaves_downloads
        {
            let _ = fs::remove_file(source);
        }
        download.path = kept;
    }

    let (mut brief, was_cut) = brief::of(&whole, &plan);
    let url = whole.url.clone().unwrap_or_default();
    let mut outcome = Outcome::new(url, &with_bare_file_names(brief.clone()), failure.clone());
    outcome.evidence = plan.origin == FrameOrigin::Person
        && !paths.is_empty()
        && whole.state == Some(State::Ready);
    // An action whose expectation was missed was still taken, and later steps may depend on it.
    let was_taken = failure
        .as_ref()
        .is_none_or(|failure| failure.code == Code::ExpectationMissed);
    if was_taken && let Some(replay) = &result.replay {
        outcome.replay = vec![intent(replay).line(context.secrets())];
    }

    if was_cut {
        let text = whole.to_string();
        let text = text::escape_controls(&text);
        brief.whole = Some(step.write(
            &format!("{verb}-whole.log"),
            FileKind::Listing,
            text.as_bytes(),
        )?);
    }
    brief.findings_file = findings_file;
    brief.screenshot = paths.first().cloned();
    if paths.len() > 1 {
        brief.screenshots = paths;
    }
    whole.screenshot.clone_from(&brief.screenshot);
    let id = step.finish(outcome)?;
    Ok((Reply::new(Some(id), Some(brief), failure), whole))
}

/// The record may be moved, so it names its downloads without their folder.
fn with_bare_file_names(mut reply: BrowserReply) -> BrowserReply {
    for download in &mut reply.downloads {
        download.path = download
            .path
            .as_deref()
            .and_then(Path::file_name)
            .map(PathBuf::from);
    }
    reply
}

fn write_frame(
    step: &mut Step,
    verb: &str,
    frame: &Screenshot,
    origin: FrameOrigin,
) -> Result<PathBuf> {
    let png = frame.png().or_cannot("decode", &step.path(verb))?;
    let device = match origin {
        FrameOrigin::Derived => "derived".to_owned(),
        FrameOrigin::Person | FrameOrigin::Script => frame.viewport.to_string(),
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
