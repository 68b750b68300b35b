//! A request, checked whole before anything runs.

use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::argument::ReadPath;
use crew_evidence::{Code, Context, IoContext, Result, words};
use see_act::Viewport;
use walkdir::WalkDir;

use crate::accepted::Accepted;
use crate::fixture;
use crate::journey::{Journey, at_line};
use crate::request::Request;

pub enum Subject {
    /// A URL or a file, as `see-act open` takes it.
    Page(String),
    Folder(PathBuf),
    /// A shell command that serves the app, and the path or URL to begin at.
    Served {
        command: String,
        page: String,
    },
    Command,
}

pub struct Plan {
    pub request: Request,
    pub subject: Subject,
    pub journeys: Vec<Journey>,
    /// One run of each journey for each of these. A command has none.
    pub viewports: Vec<Option<Viewport>>,
    pub fixture: Option<PathBuf>,
    pub accepted: Accepted,
}

fn refuse<T>(error: &str, hint: &str) -> Result<T> {
    Err(Code::BadInput.because(error, hint))
}

impl Plan {
    pub fn new(request: Request, context: &Context) -> Result<Self> {
        let subject = subject_of(&request, context)?;
        let is_web = !matches!(subject, Subject::Command);
        if !request.proxy.is_empty() && !matches!(subject, Subject::Folder(_)) {
            return refuse(
                "--proxy is for a folder that we serve",
                "Name the build's folder, or let the app's own server proxy.",
            );
        }
        if request.ready.is_some() && request.serve.is_none() {
            return refuse("--ready is for an app that --serve starts", "Add --serve CMD, or leave out --ready.");
        }
        let fixture = request
            .fixture
            .as_ref()
            .map(|folder| {
                fs::read_dir(folder.resolve(context))
                    .map(|_| folder.resolve(context))
                    .or_bad_path("read", folder.as_given())
            })
            .transpose()?;
        let command = fixture
            .as_ref()
            .map_or(request.command.clone(), |folder| fixture::command_from(folder, &request.command, context));
        let files =
            request.journey.iter().map(|path| journey_files(path, context)).collect::<Result<Vec<_>>>()?.concat();
        let mut journeys =
            files.iter().map(|file| read_journey(file, &command, context)).collect::<Result<Vec<_>>>()?;
        if journeys.is_empty() {
            journeys.push(if is_web {
                Journey { name: "first page".to_owned(), lines: Vec::new() }
            } else {
                Journey::parse("probe", "term-act probe -- {cmd}", &command)?
            });
        }
        let viewports = match &request.viewport[..] {
            _ if !is_web => vec![None],
            [] => vec![Some(Viewport::Desktop), Some(Viewport::Mobile)],
            asked => asked.iter().copied().map(Some).collect(),
        };
        Ok(Self { accepted: Accepted::read(&request, context)?, request, subject, journeys, viewports, fixture })
    }

    pub fn subject_name(&self) -> String {
        let named = self.request.serve.clone().or(self.request.target.clone());
        named.unwrap_or_else(|| words::line(self.request.command.iter().map(String::as_str)))
    }

    /// The variables that hold the journeys' secrets.
    pub fn secret_variables(&self) -> impl Iterator<Item = &str> {
        self.journeys.iter().flat_map(|journey| &journey.lines).filter_map(|line| line.command.secret_variable())
    }
}

fn subject_of(request: &Request, context: &Context) -> Result<Subject> {
    match (&request.serve, request.target.as_deref(), request.command.is_empty()) {
        (Some(command), page, true) if page.is_none_or(|page| page.starts_with('/') || page.starts_with("http://")) => {
            Ok(Subject::Served { command: command.clone(), page: page.unwrap_or("/").to_owned() })
        }
        (None, Some(address), true) => {
            see_act::Request::open(address, Viewport::Desktop).check(context)?;
            let path = ReadPath::from(address.to_owned()).resolve(context);
            Ok(if path.is_dir() { Subject::Folder(path) } else { Subject::Page(address.to_owned()) })
        }
        (None, None, false) => Ok(Subject::Command),
        _ => refuse(
            "name one thing to judge",
            "Give a URL, a folder, --serve CMD (with a /path to begin at, if you like), or `--` and a command.",
        ),
    }
}

/// The file itself, or the `*.journey` files in and below a folder, by name.
fn journey_files(given: &ReadPath, context: &Context) -> Result<Vec<ReadPath>> {
    let folder = given.resolve(context);
    if !folder.is_dir() {
        return Ok(vec![given.clone()]);
    }
    let is_journey = |path: &&Path| path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("journey"));
    let entries = WalkDir::new(&folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'));
    let entries = entries.collect::<Result<Vec<_>, _>>().or_bad_path("read", given.as_given())?;
    let names = entries.iter().filter_map(|entry| entry.path().strip_prefix(&folder).ok()).filter(is_journey);
    let files: Vec<ReadPath> =
        names.map(|name| given.as_given().join(name).to_string_lossy().into_owned().into()).collect();
    if files.is_empty() {
        refuse(&format!("{given} holds no journey"), "A journey's name ends in .journey.")
    } else {
        Ok(files)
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
