//! `--sign-in`, against a server that keeps its sessions.

use super::{outcome, runs};
use crate::support::World;

const PASSWORD: &str = "plum-tree-4471";

/// `/out` ends the session and clears its cookie. `/forget` ends it and leaves the cookie.
/// `/renew` replaces it.
const SERVER: &str = r#"import { createServer } from "node:http";
import { appendFileSync } from "node:fs";
const sessions = new Set();
const head = '<!doctype html><meta name="viewport" content="width=device-width"><title>Desk</title>';
createServer((request, response) => {
  const url = new URL(request.url, "http://desk"), id = /id=(\w+)/.exec(request.headers.cookie)?.[1];
  const send = (body, headers) => response.writeHead(200, { "content-type": "text/html", ...headers }).end(head + body);
  if (url.pathname == "/in" && request.headers.pw == process.env.PW) {
    const made = `session7${Math.random().toString(36).slice(2)}`;
    sessions.add(made);
    appendFileSync("sign-ins", "x");
    return send("", { "set-cookie": `id=${made}; HttpOnly` });
  }
  if (url.pathname == "/out" || url.pathname == "/forget") {
    sessions.delete(id);
    return send("<h1>Goodbye</h1>", url.pathname == "/out" ? { "set-cookie": "id=; Max-Age=0" } : {});
  }
  if (url.pathname == "/renew") {
    sessions.delete(id);
    sessions.add(`${id}x`);
    return send(`<h1>Renewed ${id}</h1>`, { "set-cookie": `id=${id}x; HttpOnly` });
  }
  if (url.pathname == "/public") return send("<h1>Welcome</h1>");
  if (sessions.has(id)) return send(`<h1>Desk of ${url.pathname}</h1><a href=/notes>Notes</a><script>document.write("<p>Tab " + sessionStorage.tab)</script>`);
  send(`<label>Password <input type=password onchange="sessionStorage.tab = 1; fetch('/in', { headers: { pw: value } }).then(() => location.reload())"></label>`);
}).listen(process.env.PORT, "127.0.0.1");"#;

const QA: &str =
    "crew qa --serve 'node server.mjs' --viewport desktop --sign-in journeys/in.journey";

fn desk(journeys: &[(&str, &str)]) -> World {
    let world = World::new().with("PW", PASSWORD);
    world.write("server.mjs", SERVER);
    world.write(
        "journeys/in.journey",
        "see-act type Password --from-env PW --enter --expect Desk --timeout 3",
    );
    for (name, more) in journeys {
        world.write(
            &format!("journeys/{name}.journey"),
            format!("see-act wait 'Tab 1' --timeout 3\n{more}"),
        );
    }
    world
}

#[test]
fn one_sign_in_serves_a_workers_journeys_and_the_crawl() {
    let world = desk(&[
        ("a", "see-act eval 'sessionStorage.tab = 2'"),
        ("b", ""),
        ("c", ""),
    ]);
    let alone = world.ok(&format!("{QA} --journey journeys"));
    assert_eq!(runs(&alone), ["a PASS", "b PASS", "c PASS"]);
    assert_eq!(world.read("sign-ins"), "x");
    assert_eq!(
        outcome(&world.ok(&format!("{QA} --journey journeys --jobs 3"))),
        outcome(&alone)
    );

    world.write("sign-ins", "");
    world.ok(&format!("{QA} --journey journeys --before true"));
    assert_eq!(world.read("sign-ins"), "xxx");

    let crawl = world.ok(QA).lacks("unexamined", "sign-in").file("report");
    assert!(crawl.contains("Desk of /notes"));
    assert_eq!(world.files_holding(PASSWORD), "");
}

#[test]
fn a_journey_that_signs_out_does_not_sign_the_later_ones_out() {
    let world = desk(&[
        ("a", "see-act open /out"),
        ("b", ""),
        ("c", "see-act open /forget"),
        ("d", ""),
    ]);
    let reply = world.ok(&format!("{QA} --journey journeys"));
    assert_eq!(runs(&reply), ["a PASS", "b PASS", "c PASS", "d PASS"]);
    assert_eq!(world.read("sign-ins"), "xxx");
    world.ok("crew verify");
}

#[test]
fn a_sign_in_that_fails_is_the_one_failure_and_no_journey_runs() {
    let world = desk(&[("a", ""), ("b", "")]);
    world.write(
        "journeys/in.journey",
        "see-act type Password wrong-word --enter --expect Desk --timeout 0.5",
    );
    let reply = world.exits(1, &format!("{QA} --journey journeys"));
    assert_eq!(
        runs(&reply),
        ["in FAIL", "a NOT_POSSIBLE", "b NOT_POSSIBLE"]
    );
    assert_eq!(
        outcome(&world.exits(1, &format!("{QA} --journey journeys --jobs 2"))),
        outcome(&reply)
    );
}

#[test]
fn a_session_that_a_journey_replaces_is_made_again_and_its_cookie_is_masked() {
    let world = desk(&[]);
    let signs_in = world.read("journeys/in.journey");
    world.write("journeys/in.journey", format!("see-act open /\n{signs_in}"));
    world.write("journeys/a.journey", "see-act open /renew --expect Renewed");
    world.write(
        "journeys/b.journey",
        "see-act open / --expect Desk --timeout 3",
    );
    world.write("qa.toml", "serve = 'false'\ntarget = '/public'");
    let reply = world.ok(&format!("{QA} --journey journeys --config qa.toml"));
    assert!(reply.file("report").contains("/public"));
    assert_eq!(world.files_holding("Renewed session7"), "");
}

#[test]
fn mistakes_that_could_pass_for_a_verdict_exit_2() {
    let world = desk(&[("a", "see-act wait --expect-gone {team}")]);
    let signs_in = world.read("journeys/in.journey");
    world.write(
        "journeys/in.journey",
        signs_in + "\nsee-act read heading: --as team",
    );
    world.write(
        "typo",
        "see-act read Desk --as year\nsee-act wait --expect-gone 'now {yaer}'",
    );
    for (flags, words) in [
        ("--journey journeys", "reads {team}"),
        (
            "--journey typo",
            "line 2: no earlier line of this journey reads {yaer}",
        ),
        ("--shard 2/2 --last-failed", "Leave out --shard"),
        ("--header 'Authorization: Bearer {env:UNSET}'", "UNSET"),
        ("--timezone Europe/Lisboa", "Lisboa"),
    ] {
        let said = world.plain(2, &format!("{QA} {flags}"));
        assert!(said.contains(words), "{said}");
    }
}
