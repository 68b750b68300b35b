//! The scripts that every document is given.

use std::time::SystemTime;

use crate::request::ClockTime;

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
    "cover",
    "fields",
    "widgets",
    "virtual",
    "screenshot",
    "settle",
    "click",
    "signs",
    "links",
    "hover",
    "storage",
    "databases",
    "secrets",
    "looks",
    "survey",
    "examine",
    "overview"
);
pub const MAIN_WORLD_SCRIPT: &str = concat!(
    "(() => {",
    joined!("main-world/wrap", "main-world/timers", "main-world/effects"),
    "})()"
);

/// Makes a document's or a worker's clock run on from this time, as from now.
pub fn clock(time: &ClockTime) -> String {
    let set_at = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_millis();
    let source = joined!("main-world/clock");
    format!("(() => {{ {source} setClock(\"{time}\", {set_at}) }})()")
}
