//! Shell completions and man pages, made from the flags' own definitions.

use std::path::{Path, PathBuf};

use clap_complete::Shell;
use crew_evidence::{IoContext, Result};

/// One script for all five programs.
pub fn completions(programs: Vec<clap::Command>, shell: Shell) -> String {
    let mut script = Vec::new();
    for mut program in programs {
        let name = program.get_name().to_owned();
        clap_complete::generate(shell, &mut program, name, &mut script);
    }
    String::from_utf8_lossy(&script).into_owned()
}

/// A page for each program and each verb.
pub fn write_man_pages(programs: Vec<clap::Command>, folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(folder).or_bad_path("write in", folder)?;
    for program in programs {
        clap_mangen::generate_to(program, folder).or_bad_path("write in", folder)?;
    }
    Ok(folder.to_owned())
}
