//! Routes, saved state, settings, and other people's browsers.

use std::process::{Command, Stdio};

use serde_json::json;

use super::Visit;
use crate::support::{Site, World, eventually};

#[test]
fn a_route_fakes_a_backend_until_it_is_cleared() {
    let page = "<button onclick=\"out.textContent='Loading'; fetch('OTHER_SITE/status/200', { method: 'PUT' }).then(async r => r.status + await r.text(), () => 'no answer').then(t => out.textContent=t)\">Go</button><p id=out></p>";
    let visit = Visit {
        world: World::new(),
        site: Site::new(page),
    };
    visit.ok("route '/status/*' --status 503 --body ' later'");
    visit.ok(&format!("open {}", visit.site.origin));
    assert_eq!(
        visit.ok("click Go --expect '503 later'")["requests"][0]["simulated"],
        true
    );
    visit.ok("route '/status/*' --abort");
    assert_eq!(visit.ok("click Go --expect 'no answer'")["simulated"], true);
    visit.ok("route '/status/*' --delay 600000");
    visit
        .ok("click Go --no-settle --expect Loading")
        .says("state", "busy");
    assert_eq!(visit.site.requests("/status/200"), [""; 0]);
    visit.ok("route --clear");
    visit.ok("click Go").says("requests", "blocked by CORS");
}

#[test]
fn saved_state_signs_another_browser_in() {
    let visit = Visit::to(
        "<p id=out></p><script>out.textContent=`as ${document.cookie} ${localStorage.user}`</script>",
    );
    visit.ok("eval 'document.cookie = `id=7`; localStorage.user = `Ada`'");
    visit.ok("state saved.json");
    let saved: serde_json::Value = serde_json::from_str(&visit.world.read("saved.json")).unwrap();
    assert_eq!(
        saved["origins"],
        json!([{ "origin": visit.site.origin, "localStorage": [{ "name": "user", "value": "Ada" }] }])
    );
    visit.ok("state --clear");
    visit.ok("reload --expect 'as undefined'");
    visit.ok("close");
    assert_eq!(
        visit.ok(&format!(
            "open {} --state saved.json --expect 'as id=7 Ada'",
            visit.site.origin
        ))["tabs"],
        json!([])
    );
}

#[test]
fn settings_reach_the_page_and_its_popups() {
    let page = "<a href=/ target=_blank>Again</a><script>tell([navigator.language, new Date(0).getHours(), /Mobile/.test(navigator.userAgent), screen.width,
        ...['prefers-color-scheme: dark', 'prefers-reduced-motion'].map(q => matchMedia(`(${q})`).matches)])</script>";
    let flags = "--viewport mobile --locale de-DE --timezone Asia/Tokyo --color-scheme dark --reduced-motion --header 'X-Preview: a: b'";
    let visit = Visit::with(World::new(), page, flags);
    visit.ok("click Again");
    visit.heard(&["de-DE,9,true,390,true,true"; 2]);
    assert!(
        visit
            .site
            .requests("/tell")
            .iter()
            .all(|head| head.contains("X-Preview: a: b"))
    );
    visit
        .exits(2, "open / --timezone Mars/Olympus")
        .says("hint", "--timezone");
    visit.ok("open /");
}

#[test]
fn eval_answers_and_is_no_evidence() {
    let visit = Visit::to("<p>Hi");
    assert_eq!(
        visit.ok("eval --attempt scripted 'let n = await Promise.resolve(6); ({ n: n * 7 })'")["result"],
        json!({ "n": 42 })
    );
    visit
        .exits(1, "eval 'nope()'")
        .says("error", "nope is not defined");
    visit.world.exits(1, "crew verdict PASS --summary Fine");
}

#[test]
fn folders_and_files_are_served_and_an_error_status_exits_1() {
    let world = World::new();
    world.write("app/index.html", "<h1>Shell</h1>");
    world.write("app/a b.html", "<h1>Alone</h1>");
    world.exits(2, "see-act open /settings");
    world.ok("see-act open app").says("outline", "Shell");
    world.ok("see-act open /home").says("url", "/home");
    world
        .ok("see-act open 'app/a b.html'")
        .says("outline", "Alone");
    let site = Site::new("");
    for status in [404, 500] {
        assert_eq!(
            world.exits(1, &format!("see-act open {}/status/{status}", site.origin))["status"],
            status
        );
    }
}

#[test]
fn a_browser_that_we_connect_to_keeps_running_with_its_own_tabs() {
    let visit = Visit {
        world: World::new(),
        site: Site::new("<button data-tell=hit>Go</button>"),
    };
    let flags = [
        "--no-sandbox",
        "--remote-debugging-port=0",
        "--disable-background-networking",
        "--user-data-dir=profile",
        "about:blank",
    ];
    let mut theirs = visit
        .world
        .command("term-act run --pipe --timeout 600 --dir other -- chromium-headless-shell");
    let mut theirs = theirs.args(flags).stdout(Stdio::null()).spawn().unwrap();
    eventually("it listens", || {
        visit
            .world
            .read("profile/DevToolsActivePort")
            .contains('\n')
    });
    let port = visit
        .world
        .read("profile/DevToolsActivePort")
        .lines()
        .next()
        .unwrap()
        .to_owned();
    for _ in 0..2 {
        visit.ok(&format!(
            "open {} --connect http://127.0.0.1:{port}",
            visit.site.origin
        ));
        visit.ok("click Go");
        visit.ok("close");
    }
    visit.heard(&["hit", "hit"]);
    theirs.kill().unwrap();
    theirs.wait().unwrap();
}

#[test]
fn a_headed_browser_needs_a_display_and_works_on_one() {
    let world = World::new().with("DISPLAY", "").with("WAYLAND_DISPLAY", "");
    let site = Site::new("<button data-tell=hit>Go</button>");
    world
        .exits(3, &format!("see-act open {} --headed", site.origin))
        .says("hint", "--headed");
    let mut screen = Command::new("Xvfb")
        .args(["-displayfd", "1", "-nolisten", "tcp", "-terminate"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let display = std::io::BufRead::lines(std::io::BufReader::new(screen.stdout.take().unwrap()))
        .next()
        .unwrap()
        .unwrap();
    let visit = Visit {
        world: world.with("DISPLAY", &format!(":{display}")),
        site,
    };
    assert_eq!(
        visit
            .ok(&format!("open {} --headed", visit.site.origin))
            .frame()
            .dimensions(),
        (1280, 800)
    );
    visit.ok("click Go");
    visit.heard(&["hit"]);
    visit.ok("close");
    crate::support::signal(screen.id(), rustix::process::Signal::TERM);
    screen.wait().unwrap();
}
