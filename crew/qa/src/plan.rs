//! A request, checked whole before anything runs.

use std::fs;

use crew_evidence::argument::{ReadPath, Seconds};
use crew_evidence::{Code, Context, IoContext, Result, words};
use crew_session::{
    AppSettings, Command, Journey, Placeholders, Subject, at_line, command_from_fixture,
};
use see_act::Viewport;
use see_act::request::OpenOptions;

use crate::accepted::Accepted;
use crate::command_names::CommandNames;
use crate::request::Request;
use crate::verdict::Criteria;
use crate::{explore, journey_files};

pub struct Plan {
    pub request: Request,
    pub subject: Subject,
    pub app: AppSettings,
    /// What `{cmd}` stands for.
    pub command: Vec<String>,
    pub journeys: Vec<Journey>,
    pub sign_in: Option<Journey>,
    /// One run of each journey for each of these. A command has none.
    pub viewports: Vec<Option<Viewport>>,
    pub criteria: Criteria,
    pub baseline: Option<Baseline>,
}

pub struct Baseline {
    pub subject: Subject,
    /// The plan's own, with the baseline's command for `{cmd}`.
    pub journeys: Vec<Journey>,
    pub command: Vec<String>,
}

fn refuse<T>(error: &str, hint: &str) -> Result<T> {
    Err(Code::BadInput.because(error, hint))
}

impl Plan {
    pub fn new(mut request: Request, context: &Context) -> Result<Self> {
        let placeholders = Placeholders {
            command: &[],
            variable: &|name| context.secret(name),
        };
        for header in &mut request.browser.preferences.header {
            header.value = placeholders.fill(&header.value, &[])?.concat();
        }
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
        refuse_misplaced_flags(&request, &subject)?;
        explore::refuse_misplaced_flags(&request, &subject, context)?;
        let first_open =
            see_act::Request::open_with("about:blank", Viewport::Desktop, request.browser.clone());
        first_open.register_secrets(context.secrets());
        first_open.check(context)?;
        let app = app_settings(&request, context)?;
        let in_fixture = |command: &[String]| match &app.fixture {
            Some(folder) => command_from_fixture(folder, command, context),
            None => command.to_vec(),
        };

        let mut files = Vec::new();
        for path in &request.journey {
            files.extend(journey_files::find(path, context)?);
        }
        let mut sign_in = None;
        if let Some(file) = &request.sign_in {
            sign_in = Some(journey_files::read(file, &[], context)?);
            // It may well lie in the folder of journeys, and is not one of them.
            files.retain(|other| {
                other.resolve(context) != file.resolve(context) || request.journey.contains(other)
            });
        }
        let command = in_fixture(&request.command);
        let journeys = journeys_for(&files, &command, context)?;
        let read_at_sign_in = sign_in
            .as_ref()
            .map(Journey::names_read)
            .unwrap_or_default();
        for journey in &journeys {
            journey.refuse_unread_names(&read_at_sign_in)?;
        }

        let is_web = !matches!(subject, Subject::Command);
        let mut baseline = None;
        let mut baseline_names = None;
        if let Some(given) = &request.baseline {
            let subject = if is_web {
                site_at(given, context)?
            } else {
                Subject::Command
            };
            let old_command = if is_web {
                Vec::new()
            } else {
                in_fixture(&baseline_command(given, context)?)
            };
            baseline = Some(Baseline {
                subject,
                journeys: journeys_for(&files, &old_command, context)?,
                command: old_command.clone(),
            });
            baseline_names = Some(CommandNames::of(&command, &old_command));
        }
        let viewports = if !is_web {
            vec![None]
        } else if request.viewport.is_empty() {
            vec![Some(Viewport::Desktop), Some(Viewport::Mobile)]
        } else {
            request.viewport.iter().copied().map(Some).collect()
        };
        refuse_hovering_by_touch(&journeys, &viewports)?;
        let named = request.serve.clone().or(request.target.clone());
        let criteria = Criteria {
            subject_name: named
                .unwrap_or_else(|| words::line(request.command.iter().map(String::as_str))),
            baseline_name: request.baseline.clone(),
            baseline_names,
            ignore: request.ignore.clone(),
            fail_on: request.fail_on.clone(),
            pages: request.pages,
            widths: request.widths,
            accepted: Accepted::read(&request, context)?,
            is_never_run: !is_web
                && !request.exploring.explore
                && !journeys.iter().any(|journey| journey.runs_the_command),
            lacks_backend: matches!(subject, Subject::Folder(_)) && app.proxy.is_empty(),
            invocation: None,
        };
        Ok(Self {
            criteria,
            sign_in,
            request,
            subject,
            app,
            command,
            journeys,
            viewports,
            baseline,
        })
    }

    /// How many pages a run with no journey opens.
    pub fn most_pages(&self) -> usize {
        self.request.pages.map_or(10, usize::from)
    }
}

fn refuse_misplaced_flags(request: &Request, subject: &Subject) -> Result<()> {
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
    if request.widths.is_some() && !is_web {
        return refuse(
            "--widths is for a web app",
            "Leave it out, or give `term-act run` a --size in a journey.",
        );
    }
    if !is_web && (request.sign_in.is_some() || request.browser != OpenOptions::default()) {
        return refuse(
            "--sign-in and the browser's options are for a web app",
            "Leave them out. For a command, --before can prepare each run.",
        );
    }
    let has_a_fixed_port =
        matches!(subject, Subject::Served { page, .. } if !page.starts_with('/'));
    if has_a_fixed_port && request.jobs > Some(1) {
        return refuse(
            "with --jobs, each worker's app needs a port of its own, and the URL names one for all",
            "Have the app listen on $PORT, and give a /path in place of the URL.",
        );
    }
    if request.last_failed && request.shard.is_some() {
        return refuse(
            "--shard would deal the failed runs out again, and this shard might not get its own",
            "Leave out --shard: in a shard's directory, --last-failed finds only that shard's runs.",
        );
    }
    if request.pages.is_some() && !(is_web && request.journey.is_empty()) {
        return refuse(
            "--pages is for a web app with no journey",
            "Leave out one of the two. A journey may `see-act open /path`.",
        );
    }
    Ok(())
}

fn refuse_hovering_by_touch(journeys: &[Journey], viewports: &[Option<Viewport>]) -> Result<()> {
    for journey in journeys {
        for line in &journey.lines {
            let chooses_a_device = match &line.command {
                Command::See(see_act::Request::Open(open)) => open.viewport.is_some(),
                other => matches!(other, Command::See(see_act::Request::Viewport(_))),
            };
            if chooses_a_device {
                break;
            }
            let runs_on_mobile = viewports.contains(&Some(Viewport::Mobile))
                && line
                    .only_on
                    .is_none_or(|viewport| viewport == Viewport::Mobile);
            if runs_on_mobile && matches!(line.command, Command::See(see_act::Request::Hover(_))) {
                let hint = "Begin the line with `desktop:`, and give a phone its own way there.";
                let failure = Code::BadInput.because("a finger cannot hover", hint);
                return Err(at_line(&journey.name, &line.place, &failure));
            }
        }
    }
    Ok(())
}

fn app_settings(request: &Request, context: &Context) -> Result<AppSettings> {
    let mut fixture = None;
    if let Some(given) = &request.fixture {
        let folder = given.resolve(context);
        fs::read_dir(&folder).or_bad_path("read", given.as_given())?;
        fixture = Some(folder);
    }
    Ok(AppSettings {
        proxy: request.proxy.clone(),
        ready: request.ready.clone(),
        before: request.before.clone(),
        fixture,
        time_limit: Seconds::or(request.timeout, 60),
    })
}

/// With no files, a web app's first page is opened, and a command is probed.
/// A web app has no `command`.
fn journeys_for(files: &[ReadPath], command: &[String], context: &Context) -> Result<Vec<Journey>> {
    if !files.is_empty() {
        return files
            .iter()
            .map(|file| journey_files::read(file, command, context))
            .collect();
    }
    if command.is_empty() {
        return Ok(vec![Journey::first_page()]);
    }
    let placeholders = Placeholders {
        command,
        variable: &|name| context.secret(name),
    };
    let no_include = |_: &str, _: &str| refuse("a probe includes nothing", "Write a journey.");
    Ok(vec![Journey::parse(
        "probe",
        "term-act probe -- {cmd}",
        &placeholders,
        &no_include,
    )?])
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
fn baseline_command(command: &str, context: &Context) -> Result<Vec<String>> {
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
