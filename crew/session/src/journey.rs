//! A journey: instrument commands, one a line, quoted as in a shell and run with none. Pure.

mod placeholders;
#[cfg(test)]
mod tests;
mod words;

use std::fmt::{self, Display};
use std::path::PathBuf;

use crew_evidence::{Code, Failure, Result};
use see_act::request::OpenOptions;
use see_act::{Request, Viewport};
use serde::{Deserialize, Serialize};

pub use self::placeholders::{COMMAND_UNDER_TEST, Placeholders, variable_placeholder};
use crate::command::Command;
use crate::run_values;
use crate::step_loop::{Step, StepPosition};

/// With all that it includes. Files that include each other many times over stop here.
const MOST_LINES: usize = 100_000;

#[derive(Debug, Default)]
pub struct Journey {
    pub name: String,
    pub lines: Vec<Line>,
    /// Its commands as they were typed, with those that it includes.
    pub source: String,
    /// It names the command under test, if there is one.
    pub runs_the_command: bool,
}

#[derive(Debug)]
pub struct Line {
    pub place: LinePlace,
    /// The one viewport that it is for.
    pub only_on: Option<Viewport>,
    pub command: Command,
    /// As they were typed, with their placeholders.
    pub words: Vec<String>,
}

/// Where a command was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinePlace {
    /// In the journey's own file, from 1.
    pub number: usize,
    /// If that line is an `include`, each file and line that leads on to the command.
    pub included: Vec<(String, usize)>,
}

pub struct IncludedFile {
    pub name: String,
    pub real_path: PathBuf,
    pub text: String,
}

/// Reads the file that an `include` names. It is given the name of the including file first.
pub type ReadInclude<'a> = &'a dyn Fn(&str, &str) -> Result<IncludedFile>;

struct Parser<'a> {
    placeholders: &'a Placeholders<'a>,
    read_include: ReadInclude<'a>,
    /// The files that are being included.
    open_files: Vec<PathBuf>,
    /// `unique`, and what the lines so far have read.
    late_names: Vec<String>,
    source: String,
    lines_read: usize,
}

impl Journey {
    /// It only opens the first page.
    pub fn first_page() -> Self {
        Self {
            name: "first page".to_owned(),
            runs_the_command: true,
            ..Self::default()
        }
    }

    pub fn parse(
        name: &str,
        text: &str,
        placeholders: &Placeholders,
        read_include: ReadInclude,
    ) -> Result<Self> {
        let mut parser = Parser {
            placeholders,
            read_include,
            open_files: Vec::new(),
            late_names: vec![run_values::UNIQUE.to_owned()],
            source: String::new(),
            lines_read: 0,
        };
        let lines = parser.parse_file(name, text)?;
        if lines.is_empty() {
            return Err(Code::BadInput.because(
                format!("{name} has no commands"),
                "Write one on each line, such as: see-act click Save",
            ));
        }
        let source = parser.source;
        let is_named = |word: &String| {
            word.rsplit('/')
                .next()
                .is_some_and(|name| source.contains(name))
        };
        let runs_the_command =
            source.contains(COMMAND_UNDER_TEST) || placeholders.command.iter().all(is_named);
        Ok(Self {
            name: name.to_owned(),
            lines,
            source,
            runs_the_command,
        })
    }

    /// What its `read --as` lines name.
    pub fn names_read(&self) -> Vec<&str> {
        self.lines
            .iter()
            .filter_map(|line| line.command.name_of_value())
            .collect()
    }

    /// A misspelt `{name}` would be plain text, which `--expect-gone` never finds.
    /// Braces are text only where no value is read at all, or in code.
    pub fn refuse_unread_names(&self, read_at_sign_in: &[&str]) -> Result<()> {
        let reads_values = !self.names_read().is_empty();
        for line in &self.lines {
            let request = match &line.command {
                Command::See(Request::Eval(_) | Request::Route(_)) => continue,
                Command::See(request) => request,
                _ => continue,
            };
            for word in crew_evidence::words::of(request) {
                let mut names = run_values::names_in(&word);
                if let Some(name) =
                    names.find(|name| reads_values || read_at_sign_in.contains(name))
                {
                    let error = format!("no earlier line of this journey reads {{{name}}}");
                    let hint = "Check its spelling, or add a `read --as`. What the sign-in reads is not carried over.";
                    return Err(at_line(
                        &self.name,
                        &line.place,
                        &Code::BadInput.because(error, hint),
                    ));
                }
            }
        }
        Ok(())
    }

    /// The lines that a run on this viewport takes.
    pub fn lines_on(&self, viewport: Option<Viewport>) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(move |line| {
            let applies = line.only_on.is_none() || line.only_on == viewport;
            // The step loop writes each observation itself.
            applies && !matches!(line.command, Command::Observe(_))
        })
    }

    /// The steps of one run. On a web app, the first of them opens `address`.
    pub fn steps(
        &self,
        address: Option<&str>,
        viewport: Option<Viewport>,
        options: &OpenOptions,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        for line in self.lines_on(viewport) {
            steps.push(Step {
                position: StepPosition::Line(line.place.clone()),
                command: line.command.clone(),
            });
        }
        if let (Some(address), Some(viewport)) = (address, viewport) {
            // An app may need these to load at all, or may remember the language that it first saw.
            let own_options = match steps.first().map(|step| &step.command) {
                Some(Command::See(Request::Open(open))) if open.address.starts_with('/') => {
                    open.options.clone()
                }
                _ => OpenOptions::default(),
            };
            let open = Request::open_with(address, viewport, own_options.or(options.clone()));
            let start = Step {
                position: StepPosition::Start,
                command: Command::See(open),
            };
            steps.insert(0, start);
        }
        steps
    }
}

impl Parser<'_> {
    fn parse_file(&mut self, name: &str, text: &str) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        for (number, typed) in words::logical_lines(text) {
            let parsed = self.parse_line(name, number, &typed);
            lines.extend(parsed.map_err(|failure| at_line(name, number, &failure))?);
        }
        Ok(lines)
    }

    /// A blank line or a comment gives none, and an `include` many.
    fn parse_line(&mut self, file: &str, number: usize, typed: &str) -> Result<Vec<Line>> {
        let mut words = words::split_into_words(typed)?;
        let only_on = words::take_prefixes(&mut words);
        if words.is_empty() && only_on.is_none() {
            return Ok(Vec::new());
        }
        self.lines_read += 1;
        if self.lines_read > MOST_LINES {
            let error = format!("a journey may have {MOST_LINES} lines, with all that it includes");
            return Err(Code::BadInput.because(error, "Split it into several."));
        }
        self.source += &format!("{only_on:?} {}\n", words.join(" "));
        if let Some((verb, paths)) = words.split_first()
            && verb.eq_ignore_ascii_case("include")
        {
            return self.include(file, number, paths, only_on);
        }
        let mut filled = Vec::new();
        for word in &words {
            filled.extend(self.placeholders.fill(word, &self.late_names)?);
        }
        let command = Command::parse(filled)?;
        if let Some(name) = command.name_of_value() {
            run_values::check_name(name)?;
            self.late_names.push(name.to_owned());
        }
        let place = LinePlace {
            number,
            included: Vec::new(),
        };
        Ok(vec![Line {
            place,
            only_on,
            command,
            words,
        }])
    }

    fn include(
        &mut self,
        from: &str,
        number: usize,
        paths: &[String],
        only_on: Option<Viewport>,
    ) -> Result<Vec<Line>> {
        let [path] = paths else {
            let hint = "Give its path from this file's folder, in quotes if it has a space.";
            return Err(Code::BadInput.because("include takes one file", hint));
        };
        let file = (self.read_include)(from, path)?;
        if self.open_files.contains(&file.real_path) {
            let error = format!("{} includes itself", file.name);
            return Err(Code::BadInput.because(error, "Remove one include of the loop."));
        }
        self.open_files.push(file.real_path);
        let mut lines = self.parse_file(&file.name, &file.text)?;
        self.open_files.pop();
        lines.retain(|line| only_on.is_none() || line.only_on.is_none() || line.only_on == only_on);
        for line in &mut lines {
            line.only_on = line.only_on.or(only_on);
            line.place
                .included
                .insert(0, (file.name.clone(), line.place.number));
            line.place.number = number;
        }
        Ok(lines)
    }
}

impl Display for LinePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        for (file, number) in &self.included {
            write!(f, ": {file}, line {number}")?;
        }
        Ok(())
    }
}

pub fn at_line(name: &str, line: impl Display, failure: &Failure) -> Failure {
    failure
        .code
        .because(format!("{name}, line {line}: {failure}"), &failure.hint)
}
