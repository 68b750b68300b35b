//! The scripts that every document is given.

macro_rules! joined {
    ($($file:literal),+) => { concat!($(include_str!(concat!("../../page/", $file, ".js"))),+) };
}

pub const ISOLATED_WORLD: &str = "crew-qa";
pub const ISOLATED_SCRIPT: &str = joined!(
    "dom",
    "roles",
    "names",
    "sight",
    "read",
    "scroll",
    "aim",
    "fields",
    "screenshot",
    "settle",
    "hover",
    "storage",
    "secrets",
    "looks",
    "survey",
    "examine"
);
pub const TIMERS_SCRIPT: &str = joined!("timers");
