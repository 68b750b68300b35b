//! A request, checked whole before anything runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crew_evidence::argument::{ReadPath, Seconds};
use crew_evidence::files::{self, Limit};
use crew_evidence::{Code, Context, IoContext, Result, words};
use see_act::Viewport;
use walkdir::WalkDir;

use crate::accepted::Accepted;
use crate::baseline::Names;
use crate::fixture;
use crate::journey::{Journey, at_line};
use crate::request::Request;

const JOURNEY: Limit = Limit {
    kind: "a journey",
    megabytes: 4,
};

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
    pub baseline: Option<Baseline>,
}

pub struct Baseline {
    pub subject: Subject,
    /// The plan's own, with the baseline's command for `{cmd}`.
    pub journeys: Vec<Journey>,
    pub names: Names,
}

fn refuse<T>(error: &str, hint: &str) -> Result<T> {
    Err(Code::BadInput.because(error, hint))
}

impl Plan {
    pub fn new(request: Request, context: &Context) -> Result<Self> {
        let subject = subject_of(&request, context)?;
        let given = [
            &request.target,
            &request.baseline,
            &request.serve,
            &request.before,
        ];
        for words in given.into_iter().flatten().chain(&request.command) {
            context.secrets().learn_from(words);
        }
        let is_web = !matches!(subject, Subject::Command);
        if !request.proxy.is_empty() && !matches!(subject, Subject::Folder(_)) {
            return refuse(
                "--proxy is for a folder that we serve",
                "Name the build's folder, or let the app's own server proxy.",
            );
        }
        if request.ready.is_some() && request.serve.is_none() {
            return refuse(
                "--ready is for an app that --serve starts",
                "Add --serve CMD, or leave out --ready.",
            );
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
        if request.widths.is_some() && !is_web {
            return refuse(
                "--widths is for a web app",
                "Leave it out, or give `term-act run` a --size in a journey.",
            );
        }
        if request.pages.is_some() && !(is_web && request.journey.is_empty()) {
            return refuse(
                "--pages is for a web app with no journey",
                "Leave out one of the two. A journey may `see-act open /path`.",
            );
        }
        let files = request
            .journey
            .iter()
            .map(|path| journey_files(path, context))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let placed = |command: &[String]| {
            fixture.as_ref().map_or(command.to_vec(), |folder| {
                fixture::command_from(folder, command, context)
            })
        };
        let journeys_for = |command: &[String]| match &files[..] {
            [] if is_web => Ok(vec![Journey {
                name: "first page".to_owned(),
                lines: Vec::new(),
                runs_the_command: true,
            }]),
            [] => Ok(vec![Journey::parse(
                "probe",
                "term-act probe -- {cmd}",
                command,
            )?]),
            files => files
                .iter()
                .map(|file| read_journey(file, command, context))
                .collect::<Result<Vec<_>>>(),
        };
        let command = placed(&request.command);
        let journeys = journeys_for(&command)?;
        let baseline = |given: &String| {
            let (subject, words) = if is_web {
                (site_at(given, context)?, Vec::new())
            } else {
                (Subject::Command, placed(&words_of(given, context)?))
            };
            Ok::<_, crew_evidence::Failure>(Baseline {
                subject,
                journeys: journeys_for(&words)?,
                names: Names::of(&command, &words),
            })
        };
        let baseline = request.baseline.as_ref().map(baseline).transpose()?;
        let viewports = match &request.viewport[..] {
            _ if !is_web => vec![None],
            [] => vec![Some(Viewport::Desktop), Some(Viewport::Mobile)],
            asked => asked.iter().copied().map(Some).collect(),
        };
        Ok(Self {
            accepted: Accepted::read(&request, context)?,
            request,
            subject,
            journeys,
            viewports,
            fixture,
            baseline,
        })
    }

    pub fn time_limit(&self) -> Duration {
        Seconds::or(self.request.timeout, 60)
    }

    /// How many pages a run with no journey opens.
    pub fn most_pages(&self) -> usize {
        self.request.pages.map_or(10, usize::from)
    }

    pub fn subject_name(&self) -> String {
        let named = self.request.serve.clone().or(self.request.target.clone());
        named.unwrap_or_else(|| words::line(self.request.command.iter().map(String::as_str)))
    }
}

fn subject_of(request: &Request, context: &Context) -> Result<Subject> {
    match (
        &request.serve,
        request.target.as_deref(),
        request.command.is_empty(),
    ) {
        (Some(command), page, true)
            if page.is_none_or(|page| page.starts_with('/') || page.starts_with("http://")) =>
        {
            Ok(Subject::Served {
                command: command.clone(),
                page: page.unwrap_or("/").to_owned(),
            })
        }
        (None, Some(address), true) => site_at(address, context),
        (None, None, false) => Ok(Subject::Command),
        _ => refuse(
            "name one thing to judge",
            "Give a URL, a folder, --serve CMD (with a /path to begin at, if you like), or `--` and a command.",
        ),
    }
}

fn site_at(address: &str, context: &Context) -> Result<Subject> {
    see_act::Request::open(address, Viewport::Desktop).check(context)?;
    let path = ReadPath::from(address.to_owned()).resolve(context);
    Ok(if path.is_dir() {
        Subject::Folder(path)
    } else {
        Subject::Page(address.to_owned())
    })
}

/// A command that is given as one argument: a file's name, else words quoted as in a shell.
fn words_of(command: &str, context: &Context) -> Result<Vec<String>> {
    if ReadPath::from(command.to_owned())
        .resolve(context)
        .is_file()
    {
        return Ok(vec![command.to_owned()]);
    }
    match shell_words::split(command) {
        Ok(words) if !words.is_empty() => Ok(words),
        _ => refuse(
            "--baseline is no command",
            "Give it in one pair of quotes, as in --baseline 'python3 old/tool.py'.",
        ),
    }
}

/// The file itself, or the `*.journey` files in and below a folder, by name.
fn journey_files(given: &ReadPath, context: &Context) -> Result<Vec<ReadPath>> {
    let folder = given.resolve(context);
    if !folder.is_dir() {
        return Ok(vec![given.clone()]);
    }
    let is_journey = |path: &&Path| {
        path.extension()
            .is_some_and(|kind| kind.eq_ignore_ascii_case("journey"))
    };
    let entries = WalkDir::new(&folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        });
    let entries = entries
        .collect::<Result<Vec<_>, _>>()
        .or_bad_path("read", given.as_given())?;
    let names = entries
        .iter()
        .filter_map(|entry| entry.path().strip_prefix(&folder).ok())
        .filter(is_journey);
    let files: Vec<ReadPath> = names
        .map(|name| {
            given
                .as_given()
                .join(name)
                .to_string_lossy()
                .into_owned()
                .into()
        })
        .collect();
    if files.is_empty() {
        refuse(
            &format!("{given} holds no journey"),
            "A journey's name ends in .journey.",
        )
    } else {
        Ok(files)
    }
}

fn read_journey(file: &ReadPath, command: &[String], context: &Context) -> Result<Journey> {
    let text = file.read_text(context, JOURNEY)?;
    let journey = Journey::parse(&file.to_string(), &text, command)?;
    // An app may log a secret, or an earlier journey show it, before the line that types it.
    for line in &journey.lines {
        line.command.register_secrets(context.secrets());
        let secret = line
            .command
            .secret_variable()
            .map(|name| context.secret(name));
        secret
            .transpose()
            .map_err(|failure| at_line(&journey.name, line.number, &failure))?;
    }
    Ok(journey)
}

/// Refuses a journey file that would not parse.
pub fn check_journey(file: &Path) -> Result<()> {
    let text = files::read_text(file, file, JOURNEY)?;
    Journey::parse(&file.to_string_lossy(), &text, &[]).map(drop)
}
