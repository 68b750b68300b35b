//! Which of the browsers on this machine to use.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::{Code, Result};
use crew_process::ProcessEnv;

pub const INSTALL: &str = "Install Chrome, or run `npx playwright install --only-shell chromium` (on Debian: apt install chromium-headless-shell). Or set CREW_BROWSER to a Chromium's path.";

/// The oldest major version that we have seen to work. In 143, a frame from another site gets no script of ours.
const OLDEST: u32 = 147;

/// These start soonest, and have no window.
const SHELLS: &[&str] = &[
    "chromium-headless-shell",
    "chrome-headless-shell",
    "headless_shell",
];
/// Chrome comes first, since `chromium` may be a development snapshot.
const BROWSERS: &[&str] = &[
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
];

pub fn find(env: &ProcessEnv, headed: bool) -> Result<PathBuf> {
    if let Some(chosen) = setting(env, "CREW_BROWSER") {
        let error = format!("CREW_BROWSER is {chosen}, and there is no such program");
        return env
            .find(chosen)
            .ok_or_else(|| Code::NoBrowser.because(error, "Set it to a Chromium, or unset it."));
    }
    let names = || SHELLS.iter().filter(|_| !headed).chain(BROWSERS).copied();
    let on_path = || names().filter_map(|name| env.find(name));
    on_path()
        .find(|program| !is_a_snap(program))
        .or_else(|| downloaded(env, &names().collect::<Vec<_>>()))
        .or_else(|| on_path().next())
        .ok_or_else(|| Code::NoBrowser.because("no Chromium, Chrome or Edge is installed", INSTALL))
}

fn setting<'a>(env: &'a ProcessEnv, name: &str) -> Option<&'a str> {
    env.variable(name).filter(|value| !value.is_empty())
}

/// A snap has a /tmp of its own, so the profile and the downloads are out of our reach.
pub fn is_a_snap(program: &Path) -> bool {
    const LONGEST_SCRIPT: u64 = 20_000;
    let real = fs::canonicalize(program).unwrap_or_default();
    // On Ubuntu, chromium-browser is a script that starts the snap.
    let starts_one = || {
        let is_short = real
            .metadata()
            .is_ok_and(|facts| facts.len() < LONGEST_SCRIPT);
        is_short && fs::read_to_string(&real).is_ok_and(|script| script.contains("/snap/bin/"))
    };
    real.ends_with("snap") || real.starts_with("/snap") || starts_one()
}

/// The newest that Playwright has installed, as in `chromium-1200/chrome-linux64/chrome`.
fn downloaded(env: &ProcessEnv, names: &[&str]) -> Option<PathBuf> {
    let cache = || match setting(env, "XDG_CACHE_HOME") {
        Some(cache) => Some(PathBuf::from(cache)),
        None => Some(Path::new(setting(env, "HOME")?).join(".cache")),
    };
    let root = match setting(env, "PLAYWRIGHT_BROWSERS_PATH") {
        Some(root) => env.folder().join(root),
        None => cache()?.join("ms-playwright"),
    };
    let entries = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    };
    let mut found = Vec::new();
    for folder in entries(&root) {
        let Some(revision) = revision_of(&folder) else {
            continue;
        };
        for platform in entries(&folder) {
            let programs = names.iter().map(|name| platform.join(name)).enumerate();
            let present = programs.filter(|(_, program)| program.is_file());
            found.extend(present.map(|(place, program)| (Reverse(revision), place, program)));
        }
    }
    found.into_iter().min().map(|(_, _, program)| program)
}

/// None for another browser, and for a development build.
fn revision_of(folder: &Path) -> Option<u32> {
    let (name, revision) = folder.file_name()?.to_str()?.rsplit_once('-')?;
    let is_stable = ["chromium", "chromium_headless_shell"].contains(&name);
    revision.parse().ok().filter(|_| is_stable)
}

/// A user agent that names no version of Chrome is let pass.
pub fn refuse_an_old_one(user_agent: &str) -> Result<()> {
    let major = || {
        user_agent
            .split_once("Chrome/")?
            .1
            .split('.')
            .next()?
            .parse::<u32>()
            .ok()
    };
    match major() {
        Some(major) if major < OLDEST => Err(Code::NoBrowser.because(
            format!("this browser is Chromium {major}, and crew-qa needs {OLDEST} or later"),
            "Update it, or set CREW_BROWSER to the path of a newer one.",
        )),
        _ => Ok(()),
    }
}
