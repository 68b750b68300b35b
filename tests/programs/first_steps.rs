//! A new user's first commands: `crew qa` with nothing after it, `--init`, and finding a browser.

use crate::support::World;

const SERVER: &str = "require('http').createServer((_, answer) => answer.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Shop</h1>')).listen(process.env.PORT)";

#[test]
fn it_suggests_a_command_then_keeps_it_and_then_needs_none_anywhere_in_the_repo() {
    let world = World::new().with("npm_config_update_notifier", "false");
    world.exits(2, "crew qa").says("hint", "Give a URL");
    world.exits(2, "crew qa --init");
    world.write(
        "package.json",
        "\u{feff}{\r\n\"scripts\": {\"dev\": \"node server.js\"}}",
    );
    world.write("server.js", SERVER);
    world.exits(2, "crew qa --viewport mobile").says(
        "hint",
        "crew qa --viewport mobile --serve \"npm run dev\" --explore",
    );
    for flags in [
        "--fixture nowhere",
        "--header 'X-Key: k9'",
        "--before 'reset --secret quince-1'",
    ] {
        world.exits(2, &format!("crew qa --init {flags}"));
    }
    world
        .ok("crew qa --init --viewport mobile --allow-request '/a\"b=404' --timeout 45")
        .says("written", "journeys/first.journey");
    let written = world.read("crew-qa.toml");
    world.exits(2, "crew qa --init");
    assert_eq!(world.read("crew-qa.toml"), written);
    assert_eq!(
        world.ok("crew qa")["runs"][0]["journey"],
        "journeys/first.journey"
    );

    let (status, said) = world.shell("cd journeys && crew qa --list");
    assert!(
        status == Some(2) && said.contains("no crew-qa.toml here"),
        "{said}"
    );
    let (status, said) = world.shell("git init -q && cd journeys && crew qa --list");
    assert_eq!(
        (status, said.trim()),
        (Some(0), "journeys/first.journey on mobile")
    );
}

#[test]
fn a_plain_vite_app_is_also_offered_its_build_where_everything_is_tried() {
    let world = World::new();
    world.write(
        "package.json",
        r#"{"scripts": {"dev": "vite", "build": "vite build"}}"#,
    );
    // With no index.html, a framework renders the pages on a server.
    world.exits(2, "crew qa").lacks("hint", "dist");
    world.write("index.html", "");
    world
        .exits(2, "crew qa")
        .says("hint", "--serve 'npm run dev -- --port $PORT' --explore")
        .says("hint", "npm run build && crew qa dist --explore");
}

#[test]
fn init_takes_a_command_and_leaves_journeys_that_are_there() {
    let world = World::new();
    world.ok("crew qa --init -- git");
    world.ok("crew qa");
    std::fs::remove_file(world.path("crew-qa.toml")).unwrap();
    world.write("journeys/first.journey", "# Mine");
    assert_eq!(
        world.ok("crew qa --init -- git").text("written"),
        "crew-qa.toml"
    );
    assert_eq!(world.read("journeys/first.journey"), "# Mine");
}

#[test]
fn stable_chrome_comes_before_chromium_and_playwrights_before_a_snap() {
    let world = World::new();
    let browser = |path: &str, remark: &str| {
        world.script(path, &format!("echo 'ERROR: I am {path}' >&2 # {remark}"))
    };
    let chosen = |words: &str| {
        let (_, said) = world.shell("crew=$(command -v crew); unset CREW_BROWSER XDG_CACHE_HOME PLAYWRIGHT_BROWSERS_PATH; HOME=$PWD PATH=$PWD/bin $crew qa about:blank");
        assert!(said.contains(words), "{words}: {said}");
    };
    chosen("no Chromium, Chrome or Edge is installed");
    browser("bin/chromium-browser", "exec /snap/bin/chromium");
    chosen("it is a snap");
    browser(".cache/ms-playwright/chromium-999/chrome-linux/chrome", "");
    browser(
        ".cache/ms-playwright/chromium-1200/chrome-linux64/chrome",
        "",
    );
    browser(
        ".cache/ms-playwright/chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell",
        "",
    );
    browser(
        ".cache/ms-playwright/chromium_tip_of_tree-1400/chrome-linux64/chrome",
        "",
    );
    chosen("I am .cache/ms-playwright/chromium_headless_shell-1200");
    browser("bin/chromium", "");
    chosen("I am bin/chromium");
    browser("bin/google-chrome", "");
    chosen("I am bin/google-chrome");
}

#[test]
fn a_browser_that_is_too_old_is_refused() {
    let world = World::new();
    world.script(
        "old",
        "exec chromium-headless-shell --user-agent='Mozilla/5.0 HeadlessChrome/110.0.1.2' \"$@\"",
    );
    let program = world.path("old");
    let world = world.with("CREW_BROWSER", program.to_str().unwrap());
    world
        .exits(3, "see-act open about:blank")
        .says("error", "is Chromium 110, and crew-qa needs");
}
