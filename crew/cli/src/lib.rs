//! The command lines of all five programs. Only this crate reads the environment or prints.

mod crew;
mod dispatch;
mod edge;
mod instruments;
mod manuals;
mod mcp;
mod output;
mod upgrades;

use std::path::PathBuf;
use std::process::ExitCode;

/// Is whichever of the five programs it was started as.
pub fn main() -> ExitCode {
    let started_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    match started_as.file_name().and_then(|name| name.to_str()) {
        Some("see-act") => instruments::see_act(),
        Some("term-act") => instruments::term_act(),
        Some("serve-artifact") => instruments::serve_artifact(),
        Some("edit-image") => instruments::edit_image(),
        _ => crew::crew(),
    }
}
