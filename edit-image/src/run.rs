//! A request from its sources to its result: a file, or the attempt's next step.

use std::fmt::{self, Display};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread;

use crew_evidence::argument::WritePath;
use crew_evidence::record::{Action, AttemptRecord, FileKind, Intent, Outcome, Source, Step, Tool};
use crew_evidence::{Code, Context, IoContext, Reply, Result};
use image::RgbaImage;
use schemars::JsonSchema;
use serde::Serialize;

use crate::codec;
use crate::request::{Input, Output, Request};

/// The picture that a request made.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Edited {
    /// Where it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<PathBuf>,
    pub width: u32,
    pub height: u32,
}

impl Display for Edited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "picture: {}x{}", self.width, self.height)?;
        self.screenshot.iter().try_for_each(|path| write!(f, " {}", path.display()))
    }
}

pub fn execute(request: Request, context: &Context) -> Reply<Edited> {
    run(&request, context).unwrap_or_else(Reply::from)
}

fn run(request: &Request, context: &Context) -> Result<Reply<Edited>> {
    let (inputs, Output { output }, action) = match request {
        Request::Crop(crop) => (vec![&crop.image], &crop.to, Action::Crop),
    };
    let output = output.as_ref().map(|output| destination(output, &inputs, context)).transpose()?;
    let loaded = load_all(&inputs, output.is_none(), context)?;
    let (images, sources): (Vec<RgbaImage>, Vec<Option<Source>>) = loaded.into_iter().unzip();
    let picture = match request {
        Request::Crop(crop) => crop.area.inside(&images[0])?.cut_from(&images[0]),
    };
    let png = codec::encode(&picture)?;
    let mut edited = Edited { screenshot: None, width: picture.width(), height: picture.height() };
    if let Some(output) = output {
        context.place().note_saw()?;
        fs::write(&output, png).or_bad_path("write", &output)?;
        edited.screenshot = Some(output);
        return Ok(Reply::new(None, Some(edited), None));
    }
    let mut step = Step::begin(context.place(), &Intent::new(Tool::EditImage, action, request))?;
    let mut outcome = Outcome::new(inputs.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "), &edited, None);
    outcome.sources = sources.into_iter().flatten().collect();
    edited.screenshot = Some(step.write(&format!("{}-derived.png", step.id().action), FileKind::Frame, &png)?);
    Ok(Reply::new(Some(step.finish(outcome)?), Some(edited), None))
}

/// Where `-o` points, unless that is a source or evidence.
fn destination(output: &WritePath, inputs: &[&Input], context: &Context) -> Result<PathBuf> {
    let path = output.outside_the_record(context)?;
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let is_it =
        |input: &&Input| matches!(input, Input::File(file) if identity(&file.resolve(context)) == identity(&path));
    if path.exists() && inputs.iter().any(is_it) {
        return Err(
            Code::BadInput.because(format!("{output} is a source, and is never overwritten"), "Give -o another name.")
        );
    }
    Ok(path)
}

/// Decoding is most of the work, so the images share it out among the cores.
fn load_all(inputs: &[&Input], hashes: bool, context: &Context) -> Result<Vec<(RgbaImage, Option<Source>)>> {
    let load = |input: &&Input| {
        let bytes = content(input, context)?;
        Ok((codec::decode(&bytes, &input.to_string())?, hashes.then(|| Source::new(input.to_string(), &bytes))))
    };
    let (first, second) = inputs.split_at(inputs.len() / 2);
    thread::scope(|scope| {
        let first = scope.spawn(|| first.iter().map(load).collect::<Vec<_>>());
        let second: Vec<_> = second.iter().map(load).collect();
        first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).into_iter().chain(second).collect()
    })
}

fn content(input: &Input, context: &Context) -> Result<Vec<u8>> {
    match input {
        Input::File(file) => fs::read(file.resolve(context)).or_bad_path("read", file.as_given()),
        Input::Step(step) => {
            let record = AttemptRecord::read(context.place())?;
            let frame = record.step(*step)?.file(FileKind::Frame);
            let no_frame = || Code::BadInput.because(format!("step {step} has no frame"), "Name a step that took one.");
            record.content(frame.ok_or_else(no_frame)?)
        }
    }
}
