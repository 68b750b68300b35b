//! `--save`: writes the covering journeys that pass, as a first suite.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crew_evidence::argument::WritePath;
use crew_evidence::text::{clipped, counted, slug};
use crew_evidence::{IoContext, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::app::{App, discard};
use super::case::JourneyText;
use crate::verdict;

/// What `--save` wrote.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SavedSuite {
    pub folder: PathBuf,
    pub journeys: Vec<PathBuf>,
    /// How many journeys were left out, as they did not pass.
    pub left_out: usize,
}

impl Display for SavedSuite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = counted(self.journeys.len(), "passing journey");
        write!(f, "saved {count} in {}", self.folder.display())?;
        if self.left_out > 0 {
            write!(f, ", and left out {} that failed", self.left_out)?;
        }
        Ok(())
    }
}

pub fn save(journeys: &[JourneyText], folder: &WritePath, app: &mut App) -> Result<SavedSuite> {
    let mut saved = SavedSuite {
        folder: folder.resolve(&app.context),
        journeys: Vec::new(),
        left_out: 0,
    };
    fs::create_dir_all(&saved.folder).or_cannot("make", &saved.folder)?;
    for journey in journeys {
        if app.side.cancel().is_set() {
            break;
        }
        let replay = app.replay(journey, &journey.title)?;
        discard(&replay.context);
        if !verdict::have_passed(&[&replay.result], &app.side.plan.criteria) {
            saved.left_out += 1;
            continue;
        }
        let title = app.context.secrets().mask(&journey.title).into_owned();
        let names_its_viewport = app.side.journeys_name_their_viewport();
        let text = journey.text(std::slice::from_ref(&title), names_its_viewport);
        let name = slug(&clipped(&title, 40), "start");
        let written = write_new(&saved.folder, &name, &text);
        saved
            .journeys
            .push(written.or_cannot("write in", &saved.folder)?);
    }
    Ok(saved)
}

/// No file is ever replaced. One that has this text already is taken as written.
fn write_new(folder: &Path, name: &str, text: &str) -> io::Result<PathBuf> {
    let mut path = folder.join(format!("{name}.journey"));
    for number in 2.. {
        match File::create_new(&path) {
            Ok(mut file) => return file.write_all(text.as_bytes()).map(|()| path),
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            Err(_) if fs::read(&path).is_ok_and(|held| held == text.as_bytes()) => break,
            Err(_) => path = folder.join(format!("{name}-{number}.journey")),
        }
    }
    Ok(path)
}
