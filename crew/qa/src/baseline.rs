//! `--baseline`: what a journey showed on the subject, set against what it shows on the baseline.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use crew_evidence::record::{AttemptRecord, FileKind, Run};
use crew_evidence::{Change, ChangeKind, Context, Result, words};
use see_act::Inspection;

use crate::journey::COMMAND_UNDER_TEST;
use crate::stage::Stage;
use crate::trip::{Stop, Trail};

/// Long enough for a clock with seconds to tick.
const A_TICK: Duration = Duration::from_millis(1100);

/// The changes of all runs. One is told once, however many steps and viewports show it.
#[derive(Default)]
pub struct Changes {
    pub all: Vec<Change>,
    /// Those that have been told, and those that turned out to pass by themselves.
    weighed: HashSet<String>,
}

impl Changes {
    /// Compares one stop of the baseline, which the browser still shows, with the subject's at the same place.
    pub fn at_stop(&mut self, baseline: &Stop, subject: &Trail, stage: &Stage) {
        let Some((stop, before)) = subject
            .stops
            .iter()
            .find(|stop| stop.waypoint == baseline.waypoint)
            .zip(baseline.inspection.as_deref())
        else {
            return;
        };
        let Some(after) = stop.inspection.as_deref() else {
            return;
        };
        let mut changes = after.changes_from(before, None);
        let may_pass = |change: &Change| {
            !matches!(change.kind, ChangeKind::Added | ChangeKind::Removed)
                && !self.weighed.contains(&change.message)
        };
        if changes.iter().any(may_pass) {
            let lasting = after.changes_from(before, stage.browser.look_again(A_TICK).as_ref());
            self.weighed.extend(
                changes
                    .into_iter()
                    .filter(|change| !lasting.contains(change))
                    .map(|change| change.message),
            );
            changes = lasting;
        }
        self.add(changes, stop.step, &subject.run);
    }

    /// Compares the transcripts of two finished runs, and how far each got.
    pub fn between(
        &mut self,
        baseline: &Trail,
        subject: &Trail,
        names: &Names,
        context: &Context,
    ) -> Result<()> {
        let record = AttemptRecord::read(context.location())?;
        let transcripts = |run: &Run| {
            let captures = record
                .captures
                .iter()
                .filter(|capture| run.steps.contains(&capture.step));
            let files = captures
                .filter_map(|capture| Some((capture.step, capture.file(FileKind::Transcript)?)));
            files
                .map(|(step, file)| {
                    Ok((
                        step,
                        names.blur(&String::from_utf8_lossy(&record.content(file)?)),
                    ))
                })
                .collect::<Result<Vec<_>>>()
        };
        let mut unpaired = transcripts(&baseline.run)?;
        for (step, after) in transcripts(&subject.run)? {
            if let Some(twin) = unpaired
                .iter()
                .position(|(_, before)| before.lines().next() == after.lines().next())
            {
                self.add(
                    term_act::transcript_changes(&unpaired.remove(twin).1, &after),
                    step,
                    &subject.run,
                );
            }
        }
        if let Some((step, failure)) = baseline
            .stumble
            .as_ref()
            .filter(|_| subject.stumble.is_none())
        {
            let message = format!(
                "the baseline does not get as far, so nothing later is compared: {failure}"
            );
            self.add(
                vec![Change::new(
                    ChangeKind::Behaviour,
                    subject.run.journey.clone(),
                    message,
                )],
                *step,
                &subject.run,
            );
        }
        Ok(())
    }

    fn add(&mut self, changes: Vec<Change>, step: u32, run: &Run) {
        for mut change in changes
            .into_iter()
            .filter(|change| self.weighed.insert(change.message.clone()))
        {
            (change.step, change.viewport) = (step, run.viewport.clone());
            self.all.push(change);
        }
    }
}

/// The baseline's state at the same place in the journey.
pub fn counterpart<'a>(stop: &Stop, baseline: &'a Trail) -> Option<&'a Inspection> {
    baseline
        .stops
        .iter()
        .find(|other| other.waypoint == stop.waypoint)?
        .inspection
        .as_deref()
}

/// The ways in which two commands name themselves. That they differ is no change.
#[derive(Default)]
pub struct Names(Vec<String>);

impl Names {
    pub fn of(subject: &[String], baseline: &[String]) -> Self {
        let mut names = Vec::new();
        for (command, other) in [(subject, baseline), (baseline, subject)]
            .into_iter()
            .filter(|(command, _)| !command.is_empty())
        {
            let file_name = |word: &String| {
                Path::new(word)
                    .file_name()
                    .map(|name| name.to_string_lossy().into_owned())
            };
            let own = command
                .iter()
                .filter(|word| !other.contains(word) && !word.starts_with('-'));
            let short = own.clone().filter_map(file_name).filter(|name| {
                !other
                    .iter()
                    .filter_map(file_name)
                    .any(|theirs| theirs == *name)
            });
            names.extend(
                [words::line(command.iter().map(String::as_str))]
                    .into_iter()
                    .chain(own.cloned())
                    .chain(short),
            );
        }
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        Self(names)
    }

    /// Text with each of them, as a whole word, replaced by `{cmd}`.
    pub fn blur(&self, text: &str) -> String {
        self.0
            .iter()
            .filter(|name| !name.is_empty())
            .fold(text.to_owned(), |text, name| {
                let (mut blurred, mut rest) = (String::new(), text.as_str());
                while let Some((before, after)) = rest.split_once(name.as_str()) {
                    let is_in_a_word = before.ends_with(char::is_alphanumeric)
                        || after.starts_with(char::is_alphanumeric)
                        || (before.ends_with('{') && after.starts_with('}'));
                    blurred.extend([
                        before,
                        if is_in_a_word {
                            name
                        } else {
                            COMMAND_UNDER_TEST
                        },
                    ]);
                    rest = after;
                }
                blurred + rest
            })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn two_commands_read_alike_by_any_of_their_names() {
        let names = super::Names::of(
            &["sh".into(), "new/tool2".into()],
            &["sh".into(), "old/tool".into()],
        );
        let blurred = [
            "$ sh new/tool2 -v\nusage: tool2; tools",
            "$ sh old/tool -v\nusage: tool; tools",
        ]
        .map(|text| names.blur(text));
        assert_eq!(blurred, ["$ {cmd} -v\nusage: {cmd}; tools"; 2]);
    }
}
