//! Finds and reads the files that `--journey` names.

use std::path::{Path, PathBuf};

use crew_evidence::argument::ReadPath;
use crew_evidence::files::{self, Limit};
use crew_evidence::{Code, Context, IoContext, Result, real_path};
use crew_session::{IncludedFile, Journey, Placeholders, at_line};
use walkdir::{DirEntry, WalkDir};

const LIMIT: Limit = Limit {
    kind: "a journey",
    megabytes: 4,
};

/// The file itself, or the `*.journey` files in and below a folder, by name.
pub fn find(given: &ReadPath, context: &Context) -> Result<Vec<ReadPath>> {
    let folder = given.resolve(context);
    if !folder.is_dir() {
        return Ok(vec![given.clone()]);
    }
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(&folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
    {
        let entry = entry.or_bad_path("read", given.as_given())?;
        if let Ok(name) = entry.path().strip_prefix(&folder)
            && name
                .extension()
                .is_some_and(|kind| kind.eq_ignore_ascii_case("journey"))
        {
            let path = given.as_given().join(name);
            files.push(ReadPath::from(path.to_string_lossy().into_owned()));
        }
    }
    if files.is_empty() {
        return Err(Code::BadInput.because(
            format!("{given} holds no journey"),
            "A journey's name ends in .journey.",
        ));
    }
    Ok(files)
}

/// `command` is what `{cmd}` stands for.
pub fn read(file: &ReadPath, command: &[String], context: &Context) -> Result<Journey> {
    let text = file.read_text(context, LIMIT)?;
    let placeholders = Placeholders {
        command,
        variable: &|name| context.secret(name),
    };
    let read_include = |from: &str, path: &str| {
        ReadPath::from(beside(from, path).to_string_lossy().into_owned()).readable(context)?;
        included_file(from, path, context.env().folder())
    };
    let journey = Journey::parse(&file.to_string(), &text, &placeholders, &read_include)?;
    // An app may log a secret, or an earlier journey show it, before the line that types it.
    for line in &journey.lines {
        line.command.register_secrets(context.secrets());
        for name in line.command.secret_variables() {
            context
                .secret(name)
                .map_err(|failure| at_line(&journey.name, &line.place, &failure))?;
        }
    }
    Ok(journey)
}

fn beside(file: &str, path: &str) -> PathBuf {
    Path::new(file)
        .with_file_name("")
        .join(path)
        .components()
        .collect()
}

/// `path` is from the folder of the file `from`, whose own path is from `folder`.
fn included_file(from: &str, path: &str, folder: &Path) -> Result<IncludedFile> {
    let name = beside(from, path);
    let real_path = real_path(&folder.join(&name));
    Ok(IncludedFile {
        text: files::read_text(&real_path, &name, LIMIT)?,
        name: name.to_string_lossy().into_owned(),
        real_path,
    })
}

/// Refuses a journey file that would not parse.
pub fn check_journey(file: &Path) -> Result<()> {
    let text = files::read_text(file, file, LIMIT)?;
    let placeholders = Placeholders {
        command: &[],
        variable: &|name| Ok(name.to_owned()),
    };
    let read_include = |from: &str, path: &str| included_file(from, path, Path::new(""));
    Journey::parse(&file.to_string_lossy(), &text, &placeholders, &read_include)?;
    Ok(())
}
