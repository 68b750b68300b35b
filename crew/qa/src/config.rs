//! `crew-qa.toml`: the flags of `crew qa`, by their own names, in a file.

use clap::{Args, FromArgMatches};
use crew_evidence::argument::ReadPath;
use crew_evidence::files::Limit;
use crew_evidence::{Code, Context, Failure, Result};
use toml::de::{DeTable, DeValue};

use crate::journey::at_line;
use crate::request::Request;

/// The request with its file's settings under it, and the context moved to that file's folder.
pub fn apply(given: Request, context: &Context) -> Result<(Request, Context)> {
    let Some(file) = &given.config else {
        return Ok((given, context.clone()));
    };
    let path = file.resolve(context);
    let filed = parse(
        &file.to_string(),
        &file.read_text(context, Limit::SETTINGS)?,
    )?;
    let moved = context.clone().with_env(
        context
            .env()
            .clone()
            .in_folder(path.parent().unwrap_or(&path)),
    );
    let from_here = |path: String| {
        let path = ReadPath::from(path);
        if path.resolve(context) == path.resolve(&moved) {
            path.to_string()
        } else {
            path.resolve(context).to_string_lossy().into_owned()
        }
    };
    let if_a_file = |word: String| {
        if context.env().folder().join(&word).exists() {
            from_here(word)
        } else {
            word
        }
    };
    let names_its_subject =
        given.target.is_some() || given.serve.is_some() || !given.command.is_empty();
    let (target, serve, ready, command) = if names_its_subject {
        let ready = given
            .ready
            .or(filed.ready.filter(|_| given.serve.is_some()));
        (
            given.target.map(if_a_file),
            given.serve,
            ready,
            given.command.into_iter().map(if_a_file).collect(),
        )
    } else {
        (
            filed.target,
            filed.serve,
            given.ready.or(filed.ready),
            filed.command,
        )
    };
    let journey: Vec<ReadPath> = given
        .journey
        .iter()
        .map(|path| from_here(path.to_string()).into())
        .collect();
    let request = Request {
        target,
        serve,
        ready,
        command,
        journey: if journey.is_empty() {
            filed.journey
        } else {
            journey
        },
        viewport: if given.viewport.is_empty() {
            filed.viewport
        } else {
            given.viewport
        },
        baseline: given.baseline.map(if_a_file).or(filed.baseline),
        widths: given.widths.or(filed.widths),
        pages: given.pages.or(filed.pages),
        proxy: [filed.proxy, given.proxy].concat(),
        before: given.before.or(filed.before),
        fixture: given
            .fixture
            .map(|path| from_here(path.to_string()).into())
            .or(filed.fixture),
        allow_request: [filed.allow_request, given.allow_request].concat(),
        accept: given
            .accept
            .map(|path| from_here(path.to_string()).into())
            .or(filed.accept),
        update_accepted: given.update_accepted || filed.update_accepted,
        fail_on: [filed.fail_on, given.fail_on].concat(),
        ignore: [filed.ignore, given.ignore].concat(),
        timeout: given.timeout.or(filed.timeout),
        config: None,
    };
    Ok((request, moved))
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
        at_line(
            name,
            text.bytes()
                .take(offset)
                .filter(|byte| *byte == b'\n')
                .count()
                + 1,
            &failure,
        )
    };
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let is_curly = text
            .get(offset..)
            .and_then(|rest| rest.lines().next())
            .is_some_and(|line| line.contains(['“', '”', '‘', '’']));
        at(
            offset,
            Code::BadInput.because(
                if is_curly {
                    "it has a curly quote"
                } else {
                    error.message()
                },
                "Write it as key = \"value\", with straight quotes.",
            ),
        )
    })?;
    let (mut words, mut command) = (Vec::new(), Vec::new());
    for (key, value) in table.get_ref() {
        let setting = words_of(
            &key.get_ref().to_lowercase().replace('_', "-"),
            value.get_ref(),
        )
        .map_err(|failure| at(key.span().start, failure))?;
        flags()
            .try_get_matches_from(&setting)
            .map_err(|error| at(key.span().start, error.into()))?;
        (if setting.first().is_some_and(|first| first == "--") {
            &mut command
        } else {
            &mut words
        })
        .extend(setting);
    }
    Ok(Request::from_arg_matches(
        &flags().try_get_matches_from(words.into_iter().chain(command))?,
    )?)
}

/// One setting as the words that would be typed for it.
fn words_of(key: &str, value: &DeValue) -> Result<Vec<String>> {
    let word = |value: &DeValue| match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => Ok(number.to_string()),
        DeValue::Float(number) => Ok(number.to_string()),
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
        _ if value.is_bool() => Ok((value.as_bool() == Some(true))
            .then(|| format!("--{key}"))
            .into_iter()
            .collect()),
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
