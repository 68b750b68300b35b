//! Starting Chromium.
//! It is driven over a pipe, so it opens no port and exits when its owner does.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};

use crew_evidence::{Code, Failure, Result, text};
use crew_process::ProcessEnv;

use super::BrowserChoice;
use super::installed::{INSTALL, is_a_snap};
use crate::cdp::Transport;

const LOG: &str = "browser.log";

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    // No traffic of the browser's own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-breakpad",
    "--password-store=basic",
    // As users' browsers behave.
    "--site-per-process",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    // One state gives one picture, in any tab.
    "--force-color-profile=srgb",
    "--disable-smooth-scrolling",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-dev-shm-usage",
    "--mute-audio",
    "--allow-pre-commit-input",
    // A screenshot then takes the next frame that is drawn, and not the one after it.
    "--enable-features=CDPScreenshotNewSurface,NetworkServiceInProcess2",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI,\
     SpareRendererForSitePerProcess,Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,HttpsUpgrades,PaintHolding",
];

/// Drawing in software gives the same pixels on every machine. WebGL still works.
const HEADLESS: &[&str] = &["--headless", "--disable-gpu", "--enable-unsafe-swiftshader"];

pub struct Process(Child);

impl Process {
    /// Its profile is thrown away, so there is nothing for it to save first.
    pub fn end(&mut self) {
        crew_process::tree::kill_with_descendants(self.0.id());
        let _ = self.0.wait();
    }
}

pub fn start(
    program: &Path,
    headed: bool,
    scratch: &Path,
    env: &ProcessEnv,
) -> Result<(Transport, Process)> {
    let spawn = || {
        let (commands, to_browser) = io::pipe()?;
        let (from_browser, events) = io::pipe()?;
        let mut command = env.command(program);
        command.args(FLAGS).arg(format!(
            "--user-data-dir={}",
            scratch.join("profile").display()
        ));
        if !headed {
            command.args(HEADLESS);
        }
        if crew_process::is_root() || env.variable("CREW_NO_SANDBOX") == Some("1") {
            command.arg("--no-sandbox");
        }
        command
            .current_dir(scratch)
            .env("TMPDIR", scratch)
            .process_group(0);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(scratch.join(LOG))?);
        crew_process::hand_over_pipes(&mut command, commands, events)?;
        Ok((
            Transport::pipe(to_browser, from_browser),
            Process(command.spawn()?),
        ))
    };
    spawn().map_err(|error| {
        Code::NoBrowser.because(
            format!(
                "cannot start {}: {}",
                program.display(),
                text::in_words(&error)
            ),
            INSTALL,
        )
    })
}

pub fn failure_to_start(choice: &BrowserChoice, scratch: &Path) -> Failure {
    let BrowserChoice::Launch { program, headed } = choice else {
        return Code::NoBrowser.because(
            "the browser hung up as soon as it was reached",
            "Check that it is a Chromium.",
        );
    };
    let log = fs::read_to_string(scratch.join(LOG)).unwrap_or_default();
    let said = text::clipped(
        log.lines()
            .rfind(|line| line.contains("ERROR") || line.contains("FATAL"))
            .unwrap_or(log.trim()),
        300,
    );
    let (why, hint) =
        if log.contains("No usable sandbox") || log.contains("Failed to move to new namespace") {
            (
                "it has no usable sandbox here",
                "Install chromium-sandbox, or set CREW_NO_SANDBOX=1 if you trust the pages.",
            )
        } else if is_a_snap(program) {
            ("it is a snap, which cannot reach our files", INSTALL)
        } else if *headed && log.contains("$DISPLAY") {
            ("there is no display", "Set DISPLAY, or leave out --headed.")
        } else {
            (
                if said.is_empty() {
                    "it did not answer as a Chromium does"
                } else {
                    &said
                },
                INSTALL,
            )
        };
    Code::NoBrowser.because(format!("{} did not start: {why}", program.display()), hint)
}
