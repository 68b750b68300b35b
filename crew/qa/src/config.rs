//! `crew-qa.toml`: the flags of `crew qa`, by their own names, in a file.

use clap::{Args, FromArgMatches};
use crew_evidence::argument::ReadPath;
use crew_evidence::files::Limit;
use crew_evidence::{Code, Context, Failure, Result};
use crew_session::at_line;
use see_act::request::OpenOptions;
use toml::de::{DeTable, DeValue};

use crate::explore::ExploreOptions;
use crate::project_kind;
use crate::request::Request;

pub const FILE_NAME: &str = "crew-qa.toml";

/// A request that names nothing to judge gets the project's file. With none, the failure gives a command that fits.
pub fn with_its_subject(mut request: Request, context: &Context) -> Result<Request> {
    if request.names_its_subject() || request.config.is_some() {
        return Ok(request);
    }
    let mut way_up = String::new();
    for folder in context.env().folder().ancestors() {
        if folder.join(FILE_NAME).is_file() {
            request.config = Some(format!("{way_up}{FILE_NAME}").into());
            return Ok(request);
        }
        // A file above the project is someone else's, and its commands must not run.
        let is_in_a_repo = || {
            folder
                .ancestors()
                .skip(1)
                .any(|above| above.join(".git").exists())
        };
        if folder.join(".git").exists() || !is_in_a_repo() {
            break;
        }
        way_up += "../";
    }
    Err(project_kind::nothing_to_judge(request, context))
}

/// The request with its file's settings under it, and the context moved to that file's folder.
pub fn apply(mut given: Request, context: &Context) -> Result<(Request, Context)> {
    let Some(file) = given.config.take() else {
        return Ok((given, context.clone()));
    };
    let path = file.resolve(context);
    let text = file.read_text(context, Limit::SETTINGS)?;
    let from_file = parse(&file.to_string(), &text)?;
    let env = context
        .env()
        .clone()
        .in_folder(path.parent().unwrap_or(&path));
    let moved = context.clone().with_env(env);
    let given = with_paths_for(given, context, &moved);
    Ok((merge(given, from_file), moved))
}

/// The request with each path that was typed in `here` rewritten to mean the same file in `moved`.
fn with_paths_for(given: Request, here: &Context, moved: &Context) -> Request {
    let rewrite = |path: String| {
        let path = ReadPath::from(path);
        if path.resolve(here) == path.resolve(moved) {
            path.to_string()
        } else {
            path.resolve(here).to_string_lossy().into_owned()
        }
    };
    let rewrite_if_a_file = |word: String| {
        if here.env().folder().join(&word).exists() {
            rewrite(word)
        } else {
            word
        }
    };
    Request {
        target: given.target.map(rewrite_if_a_file),
        command: given.command.into_iter().map(rewrite_if_a_file).collect(),
        baseline: given.baseline.map(rewrite_if_a_file),
        journey: given
            .journey
            .iter()
            .map(|path| rewrite(path.to_string()).into())
            .collect(),
        fixture: given.fixture.map(|path| rewrite(path.to_string()).into()),
        accept: given.accept.map(|path| rewrite(path.to_string()).into()),
        sign_in: given.sign_in.map(|path| rewrite(path.to_string()).into()),
        exploring: ExploreOptions {
            save: given
                .exploring
                .save
                .map(|path| rewrite(path.to_string()).into()),
            ..given.exploring
        },
        browser: OpenOptions {
            state: given
                .browser
                .state
                .map(|path| rewrite(path.to_string()).into()),
            ..given.browser
        },
        ..given
    }
}

pub fn merge(given: Request, mut from_file: Request) -> Request {
    if given.names_its_subject() {
        // A path is only the first page of what `--serve` starts.
        let keeps_its_page = given.serve.is_some() && from_file.serve.is_some();
        from_file
            .target
            .take_if(|page| !keeps_its_page || !page.starts_with('/'));
        from_file.serve = None;
        from_file.command.clear();
        if given.serve.is_none() {
            from_file.ready = None;
        }
    }
    Request {
        target: given.target.or(from_file.target),
        serve: given.serve.or(from_file.serve),
        ready: given.ready.or(from_file.ready),
        command: first_not_empty(given.command, from_file.command),
        journey: first_not_empty(given.journey, from_file.journey),
        viewport: first_not_empty(given.viewport, from_file.viewport),
        baseline: given.baseline.or(from_file.baseline),
        widths: given.widths.or(from_file.widths),
        pages: given.pages.or(from_file.pages),
        proxy: [from_file.proxy, given.proxy].concat(),
        before: given.before.or(from_file.before),
        fixture: given.fixture.or(from_file.fixture),
        allow_request: [from_file.allow_request, given.allow_request].concat(),
        accept: given.accept.or(from_file.accept),
        update_accepted: given.update_accepted || from_file.update_accepted,
        fail_on: [from_file.fail_on, given.fail_on].concat(),
        ignore: [from_file.ignore, given.ignore].concat(),
        timeout: given.timeout.or(from_file.timeout),
        sign_in: given.sign_in.or(from_file.sign_in),
        jobs: given.jobs.or(from_file.jobs),
        shard: given.shard.or(from_file.shard),
        retries: given.retries.or(from_file.retries),
        only: first_not_empty(given.only, from_file.only),
        last_failed: given.last_failed || from_file.last_failed,
        list: given.list || from_file.list,
        exploring: given.exploring.or(from_file.exploring),
        browser: given.browser.or(from_file.browser),
        config: None,
    }
}

fn first_not_empty<T>(first: Vec<T>, second: Vec<T>) -> Vec<T> {
    if first.is_empty() { second } else { first }
}

fn flags() -> clap::Command {
    Request::augment_args(
        clap::Command::new("crew qa")
            .no_binary_name(true)
            .disable_help_flag(true),
    )
}

fn parse(name: &str, text: &str) -> Result<Request> {
    let at = |offset: usize, failure: Failure| {
        let line_ends = text.bytes().take(offset).filter(|byte| *byte == b'\n');
        at_line(name, line_ends.count() + 1, &failure)
    };
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let rest_of_line = text.get(offset..).and_then(|rest| rest.lines().next());
        let is_curly = rest_of_line.is_some_and(|line| line.contains(['“', '”', '‘', '’']));
        let message = if is_curly {
            "it has a curly quote"
        } else {
            error.message()
        };
        let hint = "Write it as key = \"value\", with straight quotes.";
        at(offset, Code::BadInput.because(message, hint))
    })?;
    let mut words = Vec::new();
    let mut command = Vec::new();
    for (key, value) in table.get_ref() {
        let offset = key.span().start;
        let flag = key.get_ref().to_lowercase().replace('_', "-");
        let setting = words_of(&flag, value.get_ref()).map_err(|failure| at(offset, failure))?;
        flags()
            .try_get_matches_from(&setting)
            .map_err(|error| at(offset, error.into()))?;
        if flag == "command" {
            command.extend(setting);
        } else {
            words.extend(setting);
        }
    }
    words.extend(command);
    Ok(Request::from_arg_matches(
        &flags().try_get_matches_from(words)?,
    )?)
}

/// One setting as the words that would be typed for it.
fn words_of(key: &str, value: &DeValue) -> Result<Vec<String>> {
    let word = |value: &DeValue| match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => Ok(number.to_string()),
        DeValue::Float(number) => Ok(number.to_string()),
        DeValue::Datetime(time) => Ok(time.to_string()),
        _ => Err(Code::BadInput.because(
            format!("{key} cannot hold that"),
            "Give it a string, a number or a list of strings. The file has no [sections].",
        )),
    };
    let values = || {
        value.as_array().map_or_else(
            || word(value).map(|word| vec![word]),
            |all| all.iter().map(|item| word(item.get_ref())).collect(),
        )
    };
    let flags = flags();
    let known: Vec<&str> = flags
        .get_arguments()
        .map(|flag| flag.get_long().unwrap_or(flag.get_id().as_str()))
        .filter(|known| *known != "config")
        .collect();
    match key {
        "format" if values()? == ["1"] => Ok(Vec::new()),
        "format" => {
            Err(Code::BadInput.because("this program knows only format 1", "Upgrade crew-qa."))
        }
        "target" => values(),
        "command" if value.is_str() => Err(Code::BadInput.because(
            "command is a list of words",
            "Write it as command = [\"python3\", \"tool.py\"].",
        )),
        "command" => Ok([vec!["--".to_owned()], values()?].concat()),
        _ if !known.contains(&key) => Err(Code::BadInput.because(
            format!("there is no setting named {key}"),
            format!("There are {}.", known.join(", ")),
        )),
        _ if value.as_bool() == Some(true) => Ok(vec![format!("--{key}")]),
        _ if value.as_bool() == Some(false) => Ok(Vec::new()),
        _ => Ok(values()?
            .iter()
            .map(|value| format!("--{key}={value}"))
            .collect()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let read = |text| format!("{:?}", parse("c", text).unwrap());
        let saved = "# Ours\r\n\r\nformat = 1\r\n\tCOMMAND = ['t', '-v']\r\nallow_request = [\"/a=404\"]\r\nTimeout = 5.0\r\n";
        assert_eq!(
            read(saved),
            read("allow-request = '/a=404'\ntimeout = 5\ncommand = ['t', '-v']")
        );
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (line, fault) in [
            ("jorney = 'a'", "jorney"),
            ("serve = “npm start”", "curly"),
            ("viewport = 'tablet'", "tablet"),
            ("[qa]", "qa"),
            ("format = 2", "format 1"),
        ] {
            let error = parse("c", &format!("timeout = 5\n\n{line}\n"))
                .unwrap_err()
                .error;
            assert!(
                error.starts_with("c, line 3: ") && error.contains(fault),
                "{error}"
            );
        }
    }
}
