//! The report of a suite: what failed comes first, and says how to see it again.

use super::{RED_STEPS, reader_of};
use crate::support::{Site, World};

const VISIBLE_RUNS: &str = "[...document.querySelectorAll('.runs li')].filter((run) => run.checkVisibility()).map((run) => run.querySelector('a').innerText).join()";

/// Six journeys on desktop, of which `c` and `f` throw the same exception, and `e` misses an expectation.
fn suite(world: &World) -> Site {
    let site = Site::new(
        "<h1>Shop</h1><button onclick=out.append(1)>More</button> <button onclick=prices.load()>Prices</button><p id=out></p><script>fetch('/status/401')</script>",
    );
    let more = "see-act click More";
    let prices = "see-act click Prices";
    let misses = "see-act click More --expect Never --timeout 0.2";
    for (name, line) in [
        ("a", more),
        ("b", more),
        ("c", prices),
        ("d", more),
        ("e", misses),
        ("f", prices),
    ] {
        world.write(&format!("app/journeys/{name}.journey"), line);
    }
    let config = format!(
        "target = '{}'\njourney = ['journeys']\nviewport = ['desktop']\nheader = ['X-Key: k9']",
        site.origin
    );
    world.write("app/crew-qa.toml", config);
    world.shell("git init -q && git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m First");
    world.exits(1, "crew qa --config app/crew-qa.toml");
    site
}

#[test]
fn failures_lead_in_red_with_their_runs_and_a_command_and_the_rest_is_folded_and_filtered() {
    let world = World::new();
    let _site = suite(&world);
    let reader = reader_of(&world, "");
    let (_, commit) = world.shell("git rev-parse HEAD");
    reader.ok(&format!(
        "see-act wait 'crew qa --config app/crew-qa.toml' --expect '3 failed' --expect {commit}"
    ));
    let on_desktop = |names: &str| {
        Vec::from_iter(
            names
                .chars()
                .map(|name| format!("journeys/{name}.journey on desktop")),
        )
        .join(",")
    };
    assert_eq!(reader.eval(VISIBLE_RUNS), on_desktop("cef"));
    assert_eq!(
        reader.eval("document.querySelector('.runs').getBoundingClientRect().top < innerHeight"),
        true
    );
    assert_eq!(
        reader
            .eval("[...document.querySelectorAll('.journey')].map((part) => +part.open).join('')"),
        "111000"
    );
    assert_eq!(reader.eval(RED_STEPS), "6,10,12");
    assert_eq!(reader.eval("[...document.querySelectorAll('.fail')].some((part) => part.textContent.includes('401'))"), false);
    assert_eq!(
        reader.eval("document.querySelector('.places').innerText.match(/\\w.journey/g).join()"),
        "c.journey,f.journey"
    );

    reader.ok("see-act click Copy --in 'prices is not defined' --expect Copied");
    let command = reader.ok("see-act clipboard").text("result");
    assert!(!command.contains("k9"), "{command}");
    let (status, said) = world.shell(&format!("export CREW_DIR=$PWD/again; {command}"));
    assert!(
        status == Some(1) && said.contains("prices is not defined") && !said.contains("e.journey"),
        "{command}: {said}"
    );

    reader.ok("see-act click '3 passed'");
    assert_eq!(reader.eval(VISIBLE_RUNS), on_desktop("abd"));
    reader.ok("see-act type 'Filter the runs' 'D.JOUR desk'");
    assert_eq!(reader.eval(VISIBLE_RUNS), on_desktop("d"));
    reader.ok("see-act click 'link:d.journey on desktop' --expect 'Step 7'");
    reader.ok("see-act click 'All 6'");
    reader.ok("see-act type 'Filter the runs' prices");
    assert_eq!(reader.eval(VISIBLE_RUNS), on_desktop("cf"));
    reader.ok("see-act type 'Filter the runs' zzz --expect 'No run matches'");

    let junit = world.plain(0, "crew report --format junit -o -");
    let bodies: Vec<&str> = junit
        .split("<failure ")
        .skip(1)
        .map(|rest| rest.split("</failure>").next().unwrap())
        .collect();
    let blames = |body: &&str| {
        ["prices is not", "Never", "c.journey", "f.journey"].map(|words| body.contains(words))
    };
    assert_eq!(
        Vec::from_iter(bodies.iter().map(blames)),
        [
            [true, false, true, false],
            [false, true, false, false],
            [true, false, false, true]
        ],
        "{junit}"
    );
}

#[test]
fn each_run_that_is_flaky_or_not_possible_has_its_own_reason() {
    let world = World::new();
    world.write(
        "j/a.journey",
        "term-act run --expect-exit 0 -- sh -c 'test -e seen || { touch seen; exit 7; }'",
    );
    world.write("j/b.journey", "term-act run -- no-such-thing");
    world.write("j/c.journey", "term-act run -- nor-this-one");
    world.exits(3, "crew qa --journey j --retries 1 --jobs 1 -- true");
    let junit = world.plain(0, "crew report --format junit -o -");
    let cases: Vec<&str> = junit.split("<testcase ").skip(1).collect();
    assert!(
        cases[0].contains("no-such-thing") && !cases[0].contains("nor-this"),
        "{junit}"
    );
    assert!(
        cases[1].contains("nor-this-one") && !cases[1].contains("no-such"),
        "{junit}"
    );
    assert!(
        cases[2].contains("<flakyFailure") && !cases[2].contains("<failure"),
        "{junit}"
    );
    assert!(
        world
            .plain(0, "crew report --format markdown -o -")
            .contains("Runs: 2 not possible, 1 flaky")
    );
}

#[test]
fn a_long_attempt_keeps_its_late_failure_within_a_comment_and_within_the_bound() {
    let world = World::new();
    let floods = "term-act run -- sh -c 'yes \"<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<\" | head -n 400'\n";
    world.write(
        "long.journey",
        floods.repeat(120) + "term-act run --expect Never -- echo last",
    );
    world.exits(1, "crew qa --journey long.journey -- true");
    let markdown = world.plain(0, "crew report --format markdown -o -");
    let place = |words| {
        markdown
            .find(words)
            .unwrap_or_else(|| panic!("{words}: {markdown}"))
    };
    assert!(markdown.len() < 65_536 && place("- **121** ") < place("- **1** "));
    let html = world.plain(0, "crew report -o -");
    assert!(
        html.len() < 5_000_000
            && html.contains("id=\"step-121\"")
            && html.contains("did not fit in this file")
    );
}
