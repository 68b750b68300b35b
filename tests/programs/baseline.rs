//! `crew qa` with the eye:
//! each state is inspected, links are followed, and a baseline says what is new.

use crate::support::{Site, World, fixture};

#[test]
fn the_flawed_twin_fails_on_its_icon_with_the_move_and_the_cause() {
    let flawed = fixture("trips-flawed");
    let sound = fixture("trips");
    let reply = World::new().exits(
        1,
        &format!("crew qa {flawed} --baseline {sound} --viewport mobile"),
    );
    reply
        .says("reason", "3 px low")
        .says("changes", "moved 3 px down");
    assert_eq!(
        reply["findings"][0]["cause"]["declaration"],
        "margin-top: 6px"
    );
    for name in ["index.html", "app.js"] {
        let read = |folder: &str| std::fs::read(format!("{folder}/{name}")).unwrap();
        assert_eq!(
            read(&flawed),
            read(&sound),
            "the twins differ only in their style"
        );
    }
}

#[test]
fn a_banner_is_one_change_a_clock_is_none_and_an_old_defect_does_not_fail() {
    let page = "<h1>Trips</h1><p id=clock></p><p style='width: 1500px'>Too wide</p><button>Book</button>
        <script>const tick = () => clock.textContent = Date.now(); tick(); setInterval(tick, 1000)</script>";
    let old = Site::new(page);
    let new = Site::new(&format!(
        "<aside style='height: 60px'>Summer sale</aside>{page}"
    ));
    let reply = World::new().ok(&format!(
        "crew qa {} --baseline {} --viewport desktop",
        new.origin, old.origin
    ));
    assert_eq!(reply["changes"].as_array().unwrap().len(), 1, "{reply:?}");
    reply
        .says("changes", "Summer sale")
        .says("findings", "as in the baseline");
}

#[test]
fn a_state_that_only_the_journey_reaches_is_inspected() {
    let world = World::new();
    let site = Site::new(
        "<button onclick='more.hidden = !more.hidden'>More</button><p id=more hidden style='width: 1500px'>Wide",
    );
    world.write(
        "j",
        "see-act click More --expect Wide\nsee-act click More --expect-gone Wide",
    );
    let reply = world.exits(
        1,
        &format!("crew qa {} --journey j --viewport desktop", site.origin),
    );
    assert_eq!(
        (&reply["findings"][0]["rule"], &reply["findings"][0]["step"]),
        (&"overflow".into(), &2.into())
    );
    world.ok(&format!(
        "crew qa {} --journey j --viewport desktop --ignore overflow",
        site.origin
    ));
}

#[test]
fn with_no_journey_links_are_followed_up_to_the_limit_but_never_one_that_signs_out() {
    let site =
        Site::new("<a href=/logout>Sign out</a> <a href=/about>About</a> <a href=/more>More</a>");
    site.page("/about", "<p style='width: 1500px'>Wide");
    let reply = World::new().exits(
        1,
        &format!("crew qa {} --viewport desktop --pages 2", site.origin),
    );
    reply
        .says("reason", "scrolls sideways")
        .says("unexamined", "1 more page");
    assert!(site.requests("/logout").is_empty() && site.requests("/more").is_empty());
}

#[test]
fn a_command_is_compared_by_its_output_and_status() {
    let world = World::new();
    world.script("old", "echo 'Total: 3'");
    world.script("new", "echo 'Sum: 3'; exit 1");
    world.write("j", "term-act run -- {cmd}");
    world
        .ok("crew qa --journey j --baseline ./old -- ./new")
        .says("changes", "Total: 3")
        .says("changes", "Sum: 3");
    assert_eq!(
        world.ok("crew qa --journey j --baseline ./old -- ./old")["changes"],
        serde_json::json!([])
    );
}
