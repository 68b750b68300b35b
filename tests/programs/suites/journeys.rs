//! Includes, values, the browser's options, and what `crew journey` replays.

use super::SHOP;
use crate::support::{Site, World};

#[test]
fn included_lines_share_the_runs_unique_value_and_what_it_has_read() {
    let world = World::new();
    let site = Site::new(&SHOP.replace(
        "'Added ' + named.value",
        "'Added ' + named.value; tell(named.value)",
    ));
    world.write(
        "journeys/parts/add.steps",
        "\u{feff}include name.steps\r\nsee-act click Add --expect 'Added u{unique}'\r\n",
    );
    world.write("journeys/parts/name.steps", "see-act type Name u{unique}");
    world.write(
        "journeys/a.journey",
        "include parts/add.steps\nsee-act read --match 'Added u(\\w+)' --as id\nsee-act type Name again-{id}\nsee-act click Add --expect-match 'again-{unique}'",
    );
    world.ok(&format!("crew qa {} --journey journeys", site.origin));
    let heard = site.heard();
    assert_eq!(heard[1], heard[0].replacen('u', "again-", 1));
    assert_ne!(heard[0], heard[2]);

    world.write(
        "journeys/parts/name.steps",
        "\nsee-act click Nothing --timeout 0.2",
    );
    world
        .exits(
            1,
            &format!(
                "crew qa {} --journey journeys --viewport desktop",
                site.origin
            ),
        )
        .says(
            "reason",
            "line 1: journeys/parts/add.steps, line 1: journeys/parts/name.steps, line 2: ",
        );
    world.write("journeys/parts/name.steps", "include ../a.journey");
    world
        .exits(2, &format!("crew qa {} --journey journeys", site.origin))
        .says("error", "includes itself");
}

#[test]
fn the_options_of_open_hold_for_every_run_and_come_from_the_file_too() {
    let world = World::new();
    let site = Site::new(
        "<script>document.write(['<p>', navigator.language, matchMedia('(prefers-color-scheme: dark)').matches, new Date().getFullYear(), localStorage.who].join(' '))</script>",
    );
    let stored = format!(
        r#"{{"cookies": [], "origins": [{{"origin": "{}", "localStorage": [{{"name": "who", "value": "Ada"}}]}}]}}"#,
        site.origin
    );
    world.write("qa/state.json", stored);
    world.write("qa/j", "see-act wait 'de-DE true 2031 Ada' --timeout 2");
    world.write("qa/crew-qa.toml", "journey = 'j'\nstate = 'state.json'\nlocale = 'fr-FR'\ncolor-scheme = 'dark'\ntime = 2031-04-09T12:00:00Z");
    world.ok(&format!(
        "crew qa {} --config qa/crew-qa.toml --locale de-DE --header 'X-Api-Key: plum-tree-4471'",
        site.origin
    ));
    assert_eq!(
        site.requests("/")
            .iter()
            .filter(|head| head.contains("plum-tree-4471"))
            .count(),
        2
    );
    assert_eq!(world.files_holding("plum-tree-4471"), "");
    world.exits(2, "crew qa --locale de-DE -- true");
}

#[test]
fn a_recorded_journey_keeps_the_first_opens_options_and_warns_of_what_it_leaves_out() {
    let world = World::new();
    world.write(
        "site/index.html",
        "<h1>Shop</h1><script>localStorage.language ??= navigator.language</script><button onclick='this.remove()'><script>document.write(localStorage.language)</script></button>",
    );
    world.ok("see-act open site --locale de-DE");
    world.exits(1, "see-act click Nothing --timeout 0.2");
    world.ok("see-act aria");
    world.ok("see-act click de-DE --expect Shop");
    let said = world.plain(0, "crew journey");
    for warning in [
        "step 2 (see-act click Nothing",
        "step 3 (see-act aria) is left out",
        "\"Shop\", which held before",
        "from step 1 on it checks nothing",
    ] {
        assert!(said.contains(warning), "{said}");
    }
    world.write("j", world.ok("crew journey").text("journey"));
    world.ok("crew qa site --journey j --viewport desktop");
}

#[test]
fn a_recorded_journey_keeps_terminal_input_that_missed_its_expectation() {
    let world = World::new();
    world.exits(1, "term-act run --expect Wrong -- touch made");
    world.ok("term-act start -- sh -c 'read a; read b; echo Got $a $b'");
    world.exits(
        1,
        "term-act type apple --enter --expect Wrong --timeout 0.2",
    );
    world.ok("term-act type pear --enter --expect 'Got apple pear'");
    world.ok("term-act stop");
    let recorded = world.ok("crew journey");
    recorded
        .lacks("journey", "Wrong")
        .says("journey", "run -- touch made")
        .says("warnings", "type apple");
    world.write("j", recorded.text("journey"));
    world.ok("crew qa --journey j -- sh");
}
