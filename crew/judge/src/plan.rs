//! A request, checked whole before anything runs.

use std::fs;

use crew_evidence::argument::ReadPath;
use crew_evidence::{Code, Context, IoContext, Result, words};
use see_act::Viewport;

use crate::journey::{Journey, at_line};
use crate::request::Request;

pub enum Subject {
    /// What `see-act open` takes.
    Web(String),
    Command(Vec<String>),
}

pub struct Plan {
    pub subject: Subject,
    pub journeys: Vec<Journey>,
    /// One run of each journey for each of these. A command has none.
    pub viewports: Vec<Option<Viewport>>,
}

impl Subject {
    pub fn name(&self) -> String {
        match self {
            Self::Web(address) => address.clone(),
            Self::Command(command) => words::line(command.iter().map(String::as_str)),
        }
    }
}

impl Plan {
    pub fn new(request: Request, context: &Context) -> Result<Self> {
        let mut journeys = request
            .journey
            .iter()
            .map(|file| read_journey(file, &request.command, context))
            .collect::<Result<Vec<_>>>()?;
        let (subject, viewports) = match (request.target, request.command.is_empty()) {
            (Some(address), true) => {
                see_act::Request::open(&address, Viewport::Desktop).check(context)?;
                let viewports = if request.viewport.is_empty() {
                    vec![Viewport::Desktop, Viewport::Mobile]
                } else {
                    request.viewport
                };
                (Subject::Web(address), viewports.into_iter().map(Some).collect())
            }
            (None, false) => (Subject::Command(request.command), vec![None]),
            _ => {
                return Err(
                    Code::BadInput.because("name one thing to judge", "Give a URL or a folder, or `--` and a command.")
                );
            }
        };
        if journeys.is_empty() {
            journeys.push(match &subject {
                Subject::Web(_) => Journey { name: "first page".to_owned(), lines: Vec::new() },
                Subject::Command(command) => Journey::parse("probe", "term-act probe -- {cmd}", command)?,
            });
        }
        Ok(Self { subject, journeys, viewports })
    }
}

fn read_journey(file: &ReadPath, command: &[String], context: &Context) -> Result<Journey> {
    let text = fs::read_to_string(file.resolve(context)).or_bad_path("read", file.as_given())?;
    let journey = Journey::parse(&file.to_string(), &text, command)?;
    for line in &journey.lines {
        let secret = line.command.secret_variable().map(|name| context.secret(name));
        secret.transpose().map_err(|failure| at_line(&journey.name, line.number, &failure))?;
    }
    Ok(journey)
}
