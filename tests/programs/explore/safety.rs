//! What an exploration must not do.

use super::EXPLORE;
use crate::support::{Site, World};

/// Each button asks for its own path, which the server remembers.
const BUTTONS: [(&str, &str); 7] = [
    ("Delete note", "GET /a"),
    ("Pay now", "GET /b"),
    ("Tidy up", "DELETE /c"),
    ("Finish", "POST /d"),
    ("Launch rocket", "GET /e"),
    ("Sign out", "GET /f"),
    ("Leave", "POST /logout"),
];

fn site() -> Site {
    let button = |(name, request): (&str, &str)| {
        let (method, path) = request.split_once(' ').unwrap();
        format!(
            "<p><button onclick=\"fetch('{path}', {{ method: '{method}' }}).then(() => said.append('Done. '))\">{name}</button>"
        )
    };
    let elsewhere = "<p><a href=OTHER_SITE/away>Partner</a><p><button onclick=\"location = 'OTHER_SITE/away'\">Visit</button>";
    let site = Site::new(&format!(
        "<h1>Desk</h1>{}{elsewhere}<p id=said>",
        BUTTONS.map(button).concat()
    ));
    for path in ["/a", "/b", "/c", "/d", "/e", "/f", "/logout", "/away"] {
        site.page(path, "");
    }
    site
}

fn asked(site: &Site) -> String {
    let paths = ["/a", "/b", "/c", "/d", "/e", "/f", "/logout", "/away"].into_iter();
    paths
        .filter(|path| !site.requests(path).is_empty())
        .collect()
}

#[test]
fn with_no_way_to_put_the_data_back_it_changes_nothing() {
    let site = site();
    let passed = World::new().ok(&format!("crew qa {} {EXPLORE}", site.origin));
    assert_eq!(asked(&site), "/e");
    passed.says(
        "unexamined",
        "data, which it left alone: Delete note, Finish, Pay now, Tidy up. To try that too, give --before",
    );
}

#[test]
fn with_its_own_data_it_still_stays_signed_in_at_home_and_off_what_is_avoided() {
    let site = site();
    let passed = World::new().ok(&format!(
        "crew qa {} {EXPLORE} --before true --avoid ROCKET",
        site.origin
    ));
    assert_eq!(asked(&site), "/a/b/c/d");
    passed
        .says("unexamined", "Leave, Sign out")
        .says("unexamined", "Partner, Visit");
}

#[test]
fn a_lone_file_does_not_make_a_backend_on_this_machine_its_own() {
    let site = site();
    let world = World::new();
    let origin = &site.origin;
    let page = format!(
        "<h1>Desk</h1><p><a href={origin}/away>Partner</a>
        <p><button onclick=\"fetch('{origin}/d', {{ method: 'POST', mode: 'no-cors' }})\">Finish</button>"
    );
    std::fs::write(world.path("desk.html"), page).unwrap();
    let passed = world.ok(&format!("crew qa desk.html {EXPLORE}"));
    assert_eq!(asked(&site), "");
    passed.says("unexamined", "Finish, Partner");
}

#[test]
fn a_request_that_makes_no_sense_is_refused_with_the_fix() {
    let world = World::new();
    for (flags, fix) in [
        ("http://192.0.2.1 --explore", "--allow-remote"),
        (
            ". --explore --proxy /api=http://192.0.2.1",
            "--allow-remote",
        ),
        (". --budget 5s", "Add --explore"),
        (". --explore --budget soon", "such as 90s"),
        (". --explore --shard 1/2", "--seed"),
    ] {
        let refusal = world.exits(2, &format!("crew qa {flags}"));
        assert!(refusal.0.to_string().contains(fix), "{}", refusal.0);
    }
}
