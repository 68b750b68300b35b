//! All five programs are in `crew`, which goes by the name that it is started under.
//! The other four files only start it, as neither cargo nor npm can install a link.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

const NAME: &str = env!("CARGO_BIN_NAME");
const NOT_POSSIBLE: u8 = 3;

pub fn start_crew(variables: &[(&str, &str)]) -> ExitCode {
    let crew = env::current_exe()
        .unwrap_or_default()
        .with_file_name("crew");
    let error = Command::new(&crew)
        .arg0(NAME)
        .args(env::args_os().skip(1))
        .envs(variables.iter().copied())
        .exec();
    eprintln!(
        "NOT POSSIBLE: {NAME} cannot start {}: {error}",
        crew.display()
    );
    eprintln!("hint: Keep the five programs in one folder, and link to them from elsewhere.");
    NOT_POSSIBLE.into()
}
