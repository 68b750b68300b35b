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
    "secrets",
    "looks",
    "survey",
    "examine"
);
pub const MAIN_WORLD_SCRIPT: &str = concat!(
    "(() => {",
    joined!("main-world/wrap", "main-world/timers", "main-world/effects"),
    "})()"
);
