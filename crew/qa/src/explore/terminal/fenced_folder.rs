//! A scratch folder for a program, and the fence that keeps its writing there and keeps it off the network.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crew_evidence::{IoContext, Result};
use crew_process::{Fence, ProcessEnv, Scratch};

const DEVICES: [&str; 6] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];
/// Of the user's folder, so many entries are brought along.
const MOST_ENTRIES: usize = 500;
/// In bytes. A larger file is linked, and so cannot be changed.
const LARGEST_COPY: u64 = 256 << 10;
/// Where tools keep what they need to start, in the home that the program no longer has.
const IN_THE_HOME: [(&str, &str); 4] = [
    ("PYTHONUSERBASE", ".local"),
    ("RUSTUP_HOME", ".rustup"),
    ("PYENV_ROOT", ".pyenv"),
    ("ASDF_DATA_DIR", ".asdf"),
];

/// It goes when it is dropped.
pub struct FencedFolder {
    pub env: ProcessEnv,
    _scratch: Scratch,
}

impl FencedFolder {
    /// The program runs in the copy of `--fixture` if there is one, and otherwise in a likeness of `env`'s folder.
    pub fn new(env: &ProcessEnv, command: &[String], fixture: Option<&Path>) -> Result<Self> {
        let prepare = || -> io::Result<Self> {
            let scratch = Scratch::new(env)?;
            let [home, temporary, work] =
                ["home", "tmp", "work"].map(|name| scratch.path().join(name));
            for folder in [&home, &temporary, &work] {
                fs::create_dir(folder)?;
            }
            if fixture.is_none() {
                mirror(env.folder(), &work, command)?;
            }
            let folder = fixture.unwrap_or(&work);
            let mut writable: Vec<PathBuf> = DEVICES.map(PathBuf::from).into();
            writable.extend([scratch.path(), folder].map(Path::to_owned));
            // A program that is fenced already may read no more than before.
            let readable = env.fence().map_or(vec![PathBuf::from("/")], |outer| {
                [outer.readable.clone(), outer.writable.clone()].concat()
            });
            let fence = Fence {
                readable,
                writable,
                is_isolated: true,
            };
            let env = with_home(env.clone(), &home)
                .in_folder(folder)
                .with_variable("PWD", folder)
                .with_variable("TMPDIR", temporary)
                .within(Some(fence));
            Ok(Self {
                env: term_act::as_at_a_desk(env),
                _scratch: scratch,
            })
        };
        prepare().or_cannot("make a scratch copy of", env.folder())
    }
}

fn with_home(mut env: ProcessEnv, home: &Path) -> ProcessEnv {
    if let Some(real_home) = env.variable("HOME").map(PathBuf::from) {
        for (name, folder) in IN_THE_HOME {
            if env.variable(name).is_none() {
                env = env.with_variable(name, real_home.join(folder));
            }
        }
    }
    env.keeping(|name| !name.starts_with("XDG_") || name.ends_with("_DIRS"))
        .with_variable("HOME", home)
}

/// Small files are copied, so that the program can change them. The rest are linked, and can only be read.
/// What the command names comes first.
fn mirror(from: &Path, to: &Path, command: &[String]) -> io::Result<()> {
    let is_named = |name: &str| {
        command
            .iter()
            .any(|word| word.trim_start_matches("./").split('/').next() == Some(name))
    };
    let mut entries: Vec<_> = fs::read_dir(from)?.flatten().collect();
    entries.sort_by_key(|entry| {
        (
            !is_named(&entry.file_name().to_string_lossy()),
            entry.file_name(),
        )
    });
    for entry in entries.into_iter().take(MOST_ENTRIES) {
        let copy = to.join(entry.file_name());
        let is_small = entry
            .metadata()
            .is_ok_and(|facts| facts.is_file() && facts.len() <= LARGEST_COPY);
        if !is_small || fs::copy(entry.path(), &copy).is_err() {
            let _ = symlink(entry.path(), copy);
        }
    }
    Ok(())
}
