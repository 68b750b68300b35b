//! A request from its sources to its result: a file, or the attempt's next step.

use std::fmt::{self, Display};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crew_evidence::argument::WritePath;
use crew_evidence::files::{self, Limit};
use crew_evidence::record::{Action, AttemptRecord, FileKind, Intent, Outcome, Source, Step, Tool};
use crew_evidence::{Code, Context, IoContext, Reply, Result};
use image::RgbaImage;
use schemars::JsonSchema;
use serde::Serialize;

use crate::diff::{self, Comparison};
use crate::request::{Input, Label, Nup, Output, Request};
use crate::text::TextRenderer;
use crate::{Area, codec, in_parallel, tiling, zoom};

/// The picture that a request made.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Edited {
    /// Where it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<PathBuf>,
    pub width: u32,
    pub height: u32,
    #[serde(flatten)]
    pub(crate) comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Display for Edited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(comparison) = &self.comparison {
            comparison.fmt(f)?;
        }
        for note in &self.notes {
            writeln!(f, "note: {note}")?;
        }
        write!(f, "picture: {}x{}", self.width, self.height)?;
        if let Some(path) = &self.screenshot {
            write!(f, " {}", path.display())?;
        }
        Ok(())
    }
}

pub fn execute(request: Request, context: &Context) -> Reply<Edited> {
    run(&request, context).unwrap_or_else(Reply::from)
}

fn run(request: &Request, context: &Context) -> Result<Reply<Edited>> {
    let (inputs, Output { output }, action) = match request {
        Request::Crop(crop) => (vec![&crop.image], &crop.to, Action::Crop),
        Request::Zoom(zoom) => (vec![&zoom.image], &zoom.to, Action::Zoom),
        Request::Label(label) => (vec![&label.image], &label.to, Action::Label),
        Request::Nup(nup) => (nup.images.iter().collect(), &nup.to, Action::Nup),
        Request::Diff(diff) => (vec![&diff.before, &diff.after], &diff.to, Action::Nup),
    };
    let output = output
        .as_ref()
        .map(|output| destination(output, &inputs, context))
        .transpose()?;
    let loaded = load_all(&inputs, output.is_none(), context)?;
    let (images, sources): (Vec<RgbaImage>, Vec<Option<Source>>) = loaded.into_iter().unzip();
    let (picture, comparison, notes) = draw(request, images, context)?;
    let png = codec::encode(&picture)?;
    let failure = comparison.as_ref().and_then(Comparison::failure);
    let mut edited = Edited {
        screenshot: None,
        width: picture.width(),
        height: picture.height(),
        comparison,
        notes,
    };
    if let Some(output) = output {
        context.location().note_saw()?;
        files::replace(&output, png).or_bad_path("write", &output)?;
        edited.screenshot = Some(output);
        return Ok(Reply::new(None, Some(edited), failure));
    }
    let mut step = Step::begin(
        context.location(),
        &Intent::new(Tool::EditImage, action, request),
    )?;
    let names: Vec<String> = inputs.iter().map(ToString::to_string).collect();
    let mut outcome = Outcome::new(names.join(" "), &edited, failure.clone());
    outcome.sources = sources.into_iter().flatten().collect();
    edited.screenshot = Some(step.write(
        &format!("{}-derived.png", step.id().action),
        FileKind::Frame,
        &png,
    )?);
    Ok(Reply::new(
        Some(step.finish(outcome)?),
        Some(edited),
        failure,
    ))
}

fn draw(
    request: &Request,
    mut images: Vec<RgbaImage>,
    context: &Context,
) -> Result<(RgbaImage, Option<Comparison>, Vec<String>)> {
    let font = match request {
        Request::Label(Label { font, .. }) | Request::Nup(Nup { font, .. }) => font.as_ref(),
        Request::Crop(_) | Request::Zoom(_) | Request::Diff(_) => None,
    };
    let mut renderer = TextRenderer::new(font, context)?;
    let no_image = || Code::BadInput.because("no image was named", "Name at least one.");
    let [image, others @ ..] = &mut images[..] else {
        return Err(no_image());
    };
    let mut comparison = None;
    let picture = match request {
        Request::Crop(crop) => crop.area.inside(Area::of(image))?.cut_from(image),
        Request::Zoom(asked) => zoom::zoom(image, asked)?,
        Request::Label(label) => tiling::label(image, label, &mut renderer)?,
        Request::Nup(nup) => tiling::nup(&images, nup, &mut renderer)?,
        Request::Diff(asked) => {
            let after = others.first_mut().ok_or_else(no_image)?;
            let (sheet, found) = diff::diff(image, after, asked, &mut renderer)?;
            comparison = Some(found);
            sheet
        }
    };
    Ok((picture, comparison, renderer.note().into_iter().collect()))
}

/// Where `-o` points, unless that is a source or evidence.
fn destination(output: &WritePath, inputs: &[&Input], context: &Context) -> Result<PathBuf> {
    let path = output.outside_the_record(context)?;
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let is_the_output = |input: &&Input| match input {
        Input::File(file) => identity(&file.resolve(context)) == identity(&path),
        Input::Step(_) => false,
    };
    if path.exists() && inputs.iter().any(is_the_output) {
        return Err(Code::BadInput.because(
            format!("{output} is a source, and is never overwritten"),
            "Give -o another name.",
        ));
    }
    Ok(path)
}

/// Decoding is most of the work, so the images share it out among the cores.
fn load_all(
    inputs: &[&Input],
    hashes: bool,
    context: &Context,
) -> Result<Vec<(RgbaImage, Option<Source>)>> {
    let load = |input: &&Input| {
        let bytes = content(input, context)?;
        Ok((
            codec::decode(&bytes, &input.to_string())?,
            hashes.then(|| Source::new(input.to_string(), &bytes)),
        ))
    };
    let (first, second) = inputs.split_at(inputs.len() / 2);
    let (first, second) = in_parallel(
        || first.iter().map(load).collect::<Vec<_>>(),
        || second.iter().map(load).collect::<Vec<_>>(),
    );
    first.into_iter().chain(second).collect()
}

fn content(input: &Input, context: &Context) -> Result<Vec<u8>> {
    match input {
        Input::File(file) => file.read_bytes(
            context,
            Limit {
                kind: "an image",
                megabytes: 1024,
            },
        ),
        Input::Step(step) => {
            let record = AttemptRecord::read(context.location())?;
            let frame = record.step(*step)?.file(FileKind::Frame);
            let no_frame = || {
                Code::BadInput.because(
                    format!("step {step} has no frame"),
                    "Name a step that took one.",
                )
            };
            record.content(frame.ok_or_else(no_frame)?)
        }
    }
}
