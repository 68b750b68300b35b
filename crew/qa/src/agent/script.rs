//! Steps that code takes on a product: a task's targets, a saved journey, or what a judge once did.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crew_evidence::argument::ReadPath;
use crew_evidence::record::{AttemptRecord, Capture, Run, Tool};
use crew_evidence::{Context, Policy, Result, Surface};
use crew_session::{Command, LinePlace, RunValues, Step, StepPosition, origin_of_url};
use see_act::request::OpenOptions;
use see_act::{Request, Viewport};

use crate::journey_files;

const VIEWPORTS: [Viewport; 2] = [Viewport::Desktop, Viewport::Mobile];

#[derive(Clone)]
pub struct Script {
    /// As the record will name it.
    pub(super) run: Run,
    /// They open paths, so that they can be played on any build.
    pub(super) steps: Vec<Step>,
    /// A step of a journey must succeed. Any other may be a model's mistake.
    pub(super) is_a_journey: bool,
    /// It was written for this change, so whether the base gets through it says nothing.
    pub(super) is_new: bool,
    /// Where the files that its lines name are, if not in the programs' own folder.
    pub(super) folder: Option<PathBuf>,

    /// Holds files to be put in the programs' folder first.
    pub(super) inputs: Option<PathBuf>,
    /// The base gets the same `{unique}`.
    pub(super) values: Option<RunValues>,
}

impl Script {
    fn new(name: &str, viewport: Option<Viewport>, steps: Vec<Step>) -> Self {
        Self {
            run: Run::new(
                name.to_owned(),
                viewport.map(|viewport| viewport.to_string()),
            ),
            steps,
            is_a_journey: false,
            is_new: false,
            folder: None,
            inputs: None,
            values: None,
        }
    }

    /// A path on each viewport, or a command line.
    pub fn of_target(target: &str, surface: Surface) -> Result<Vec<Self>> {
        if surface == Surface::Artifact {
            let open = |viewport| {
                Self::new(
                    target,
                    Some(viewport),
                    vec![Step::open(StepPosition::Start, target, viewport)],
                )
            };
            return Ok(VIEWPORTS.map(open).into());
        }
        let step = Step::run(StepPosition::Start, target)?;
        Ok(vec![Self::new(target, None, vec![step])])
    }

    /// The journeys in a file or a folder, whose `path` is from `root`. They may read nothing outside that.
    /// A web app has no `command`.
    pub fn of_journeys(
        root: &Path,
        path: &Path,
        command: &[String],
        first_page: &str,
        context: &Context,
    ) -> Result<Vec<Self>> {
        let policy = Policy {
            origins: Vec::new(),
            readable: vec![root.to_owned()],
            writable: Vec::new(),
        };
        let context = context
            .clone()
            .with_env(context.env().clone().in_folder(root))
            .with_policy(policy);
        let viewports = if command.is_empty() {
            VIEWPORTS.map(Some).to_vec()
        } else {
            vec![None]
        };
        let mut scripts = Vec::new();
        for file in journey_files::find(
            &ReadPath::from(path.to_string_lossy().into_owned()),
            &context,
        )? {
            let journey = journey_files::read(&file, command, &context)?;
            for viewport in &viewports {
                let steps = journey.steps(
                    viewport.map(|_| first_page),
                    *viewport,
                    &OpenOptions::default(),
                );
                scripts.push(Self {
                    is_a_journey: true,
                    folder: Some(root.to_owned()),
                    values: Some(RunValues::fresh()?),
                    ..Self::new(&journey.name, *viewport, steps)
                });
            }
        }
        Ok(scripts)
    }

    #[must_use]
    pub fn written_for_this_change(self) -> Self {
        Self {
            is_new: true,
            ..self
        }
    }

    /// For a journey that this change has rewritten or removed: its steps may now fail, and all else still counts.
    #[must_use]
    pub fn outdated(mut self) -> Self {
        self.is_a_journey = false;
        self.run.journey += ", as it was";
        self
    }

    /// The journey's path, or the target.
    pub fn name(&self) -> &str {
        &self.run.journey
    }

    /// The steps of an attempt that took place. Each has its number there as its line.
    pub fn of_record(name: &str, record: &AttemptRecord, inputs: Option<&Path>) -> Self {
        let origin = record
            .captures
            .iter()
            .filter(|capture| capture.evidence)
            .find_map(|capture| origin_of_url(&capture.subject));
        let mut steps = Vec::new();
        let is_on_the_product = |capture: &&Capture| {
            capture.tool != Tool::SeeAct
                || (origin.is_some() && origin_of_url(&capture.subject) == origin)
        };
        for capture in record.captures.iter().filter(is_on_the_product) {
            for mut command in commands_of(capture) {
                if let (Command::See(Request::Open(open)), Some(origin)) = (&mut command, &origin)
                    && let Some(path) = open.address.strip_prefix(origin)
                {
                    open.address = format!("/{}", path.trim_start_matches('/'));
                }
                steps.push(Step {
                    position: position_of(capture.step),
                    command,
                });
            }
        }
        Self {
            inputs: inputs.map(Path::to_owned),
            ..Self::new(name, None, steps)
        }
    }

    /// The same steps, with the passwords that the record left out. `typed` is by step.
    pub(super) fn with_text_of(mut self, typed: &BTreeMap<u32, Request>) -> Self {
        for step in &mut self.steps {
            let place = step.position.line();
            match (
                &mut step.command,
                place.and_then(|place| typed.get(&(place.number as u32))),
            ) {
                (Command::See(Request::Type(again)), Some(Request::Type(first))) => {
                    again.text.clone_from(&first.text);
                    again.from_env.clone_from(&first.from_env);
                }
                (Command::See(Request::Fill(again)), Some(Request::Fill(first))) => {
                    for (field, original) in again.fields.iter_mut().zip(&first.fields) {
                        field.1.clone_from(&original.1);
                    }
                }
                _ => {}
            }
        }
        self
    }

    /// The same steps, for a product that other words run.
    pub(super) fn with_command(mut self, old: &[String], new: &[String]) -> Self {
        for step in &mut self.steps {
            if let Command::Term(request) = &mut step.command
                && let Some(words) = request.command_mut().filter(|words| words.starts_with(old))
            {
                words.splice(..old.len(), new.iter().cloned());
            }
        }
        self
    }
}

/// The commands that do a step again.
pub fn commands_of(capture: &Capture) -> Vec<Command> {
    let parse = |line: &String| Command::parse(shell_words::split(line).ok()?).ok();
    capture.replay.iter().filter_map(parse).collect()
}

/// Where a judge's step of this number stands in a script of her steps.
pub fn position_of(step: u32) -> StepPosition {
    StepPosition::Line(LinePlace {
        number: step as usize,
        included: Vec::new(),
    })
}
