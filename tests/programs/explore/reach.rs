//! What an exploration reaches, and what it hands back.

use rustix::process::Signal;

use super::{EXPLORE, HEAD, defects, journeys, lines_of, rules};
use crate::support::{Reply, Site, World, eventually, fixture, signal};

const WIZARD: &str = r#"<main id=view></main><script>
    const pages = [
      "<h1>Who</h1><form><input type=email aria-label=Email required><input aria-label=PIN pattern='[0-9]{4}' required><button>Next</button></form>",
      "<h1>How</h1><form><select aria-label=Speed required><option value=''>Choose<option>Slow<option>Fast</select><button>Next</button></form>",
      "<h1>Check</h1><form><label><input type=checkbox required>I agree</label><button>Finish</button></form>",
      "<h1>All done</h1>",
    ];
    let at = 0, speed;
    addEventListener("submit", (event) => {
      event.preventDefault();
      speed ??= document.querySelector("select")?.value;
      if (at === 2 && speed === "Fast") courier.book();
      view.innerHTML = pages[++at];
    });
    view.innerHTML = pages[0]</script>"#;

#[test]
fn the_example_fails_by_its_two_lines_with_a_frame_of_each_screen_and_no_other_step() {
    let world = World::new();
    let found = world.exits(1, &format!("crew qa {} {EXPLORE}", fixture("split")));
    assert_eq!(rules(&found), ["junk-text"]);
    let lines = lines_of(defects(&found)[0]);
    assert!(
        lines.len() == 2 && lines[1].ends_with("--expect-gone NaN"),
        "{lines:?}"
    );
    let explored = &found["explored"];
    assert_eq!(
        (&explored["controls"], &explored["tried"]),
        (&3.into(), &3.into())
    );
    // The replay, the first page and the screens.
    let screens = explored["screens"].as_array().unwrap().len();
    assert_eq!(world.lines("ooda-log.jsonl").len(), 3 + 2 + screens);
    assert!(explored["actions"].as_u64().unwrap() > 50);
    let report = found.file("report");
    assert!(report.contains("Screens reached on desktop") && report.contains("Fair Share (/)"));
    world.exits(
        1,
        &format!("crew qa {} {}", fixture("split"), journeys(&found)),
    );
    world.assert_nothing_runs();
}

#[test]
fn one_option_breaks_the_end_of_a_wizard_and_one_seed_takes_one_path() {
    // One record would know the PIN as a secret the second time, and so could not read that field.
    let worlds = [World::new(), World::new()];
    let [first, second] = worlds.each_ref().map(|world| {
        world.write("app/index.html", format!("{HEAD}{WIZARD}"));
        world.exits(1, &format!("crew qa app {EXPLORE}"))
    });
    let lines = lines_of(defects(&first)[0]);
    assert!(lines.len() == 6 && lines[2].ends_with("Fast"), "{lines:?}");
    assert_eq!(lines, lines_of(defects(&second)[0]));
    for key in ["actions", "states", "screens"] {
        assert_eq!(first["explored"][key], second["explored"][key]);
    }
}

#[test]
fn a_baseline_excuses_only_what_it_has_too_and_a_saved_suite_passes() {
    let world = World::new();
    let old =
        "<h1>Shop</h1><button onclick='old.fault()'>Print</button><a href=about.html>About</a>";
    for (folder, more) in [
        ("old", ""),
        ("new", "<button onclick='fresh.fault()'>Share</button>"),
    ] {
        world.write(
            &format!("{folder}/index.html"),
            format!("{HEAD}{old}{more}"),
        );
        world.write(
            &format!("{folder}/about.html"),
            format!("{HEAD}<h1>About us</h1>"),
        );
    }
    let found = world.exits(1, &format!("crew qa new {EXPLORE} --baseline old --jobs 2"));
    found
        .says("reason", "fresh is not")
        .lacks("reason", "old is not")
        .says("findings", "as in the baseline");

    let mine = world.write(
        "suite/about-us-about-html.journey",
        "see-act wait Shop # mine",
    );
    let passed = world.ok(&format!(
        "crew qa old {EXPLORE} --baseline old --save suite"
    ));
    assert_eq!(
        std::fs::read_to_string(mine).unwrap(),
        "see-act wait Shop # mine"
    );
    let saved = std::fs::read_to_string(passed["saved"]["journeys"][0].as_str().unwrap()).unwrap();
    assert!(
        saved.contains("click link:About --expect \"About us\""),
        "{saved}"
    );
    world.ok("crew qa old --journey suite");
}

#[test]
fn it_starts_from_the_users_journeys_and_their_password_stays_out_of_its_own() {
    let world = World::new();
    world.write(
        "app/index.html",
        format!(
            "{HEAD}<h1>Vault</h1><input type=password aria-label=Key oninput=\"inside.hidden = value !== 'plum-tree-7'\">
            <p id=inside hidden><button onclick='safe.open()'>Look</button></p>"
        ),
    );
    world.write(
        "journeys/key.steps",
        "see-act type Key plum-tree-7 --expect Look",
    );
    world.write("journeys/in.journey", "include key.steps");
    let found = world.exits(1, &format!("crew qa app {EXPLORE} --journey journeys"));
    assert_eq!(
        lines_of(defects(&found)[0]),
        [
            "see-act type Key {env:SECRET_1} --expect Look",
            "see-act click button:Look"
        ]
    );
    assert_eq!(world.files_holding("plum-tree-7"), "");

    world.write("journeys/in.journey", "see-act wait Nowhere --timeout 0.2");
    let failed = world.exits(1, &format!("crew qa app {EXPLORE} --journey journeys"));
    assert_eq!(rules(&failed), ["failed-step"]);
}

#[test]
fn it_explores_behind_a_sign_in_and_on_a_phone() {
    let site = Site::new(
        "<h1>Shop</h1><p id=out><button onclick=\"document.cookie = 'in=1'; location.reload()\">Enter</button></p>
        <p id=inside><button onclick='innerWidth < 500 ? phone.only() : this.after(`!`)'>Look</button></p>
        <script>(document.cookie ? out : inside).remove()</script>",
    );
    let world = World::new();
    world.write("in.journey", "see-act click Enter --expect Look");
    let flags = format!("{} --sign-in in.journey", site.origin);
    let found = world.exits(1, &format!("crew qa {flags} --explore --budget 5m"));
    assert_eq!(
        lines_of(defects(&found)[0]),
        ["mobile: see-act click button:Look"]
    );
    world.exits(1, &format!("crew qa {flags} {}", journeys(&found)));
}

#[test]
fn ctrl_c_keeps_what_was_found_and_never_gives_a_pass() {
    // Each page leads to another that is new, so only the budget could end it.
    let endless = "<h1>Shop</h1><a id=on>On</a><script>on.href = `/?${location.search}x`; new Image().src = '/seen' + location.search.length</script>";
    for (button, verdict) in [
        ("<button onclick='basket.add()'>Look</button>", "FAIL"),
        ("", "NOT_POSSIBLE"),
    ] {
        let site = Site::new(&format!("{button}{endless}"));
        for length in 0..2000 {
            site.page(&format!("/seen{length}"), "");
        }
        let world = World::new();
        let run = world.spawn(&format!("crew qa --json {} {EXPLORE}", site.origin));
        eventually("it has gone some way", || {
            !site.requests("/seen24").is_empty()
        });
        signal(run.id(), Signal::INT);
        let reply = Reply::of(run);
        assert_eq!(reply["verdict"], verdict);
        reply.says("unexamined", "interrupted");
        assert!(
            defects(&reply)
                .iter()
                .all(|defect| !lines_of(defect).is_empty())
        );
        world.ok("crew verify");
        world.assert_nothing_runs();
    }
}
