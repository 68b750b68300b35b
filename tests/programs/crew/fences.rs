//! A role that takes a shortcut finds it closed. Every path and server here is the test's own.

use std::fs;

use crate::support::{Site, TERMINAL, TRIES, Team, WEB_POINTS, World};

fn fence_of(team: &Team) -> String {
    serde_json::from_str::<serde_json::Value>(
        &fs::read_to_string(team.kept("qa/verdict.json")).unwrap(),
    )
    .unwrap()["fence"]
        .to_string()
}

#[test]
fn no_way_leads_hazel_to_the_source_or_lets_her_write_evidence() {
    let team = Team::new(TERMINAL);
    let elsewhere = Site::new("SOURCE-ONLY");
    std::fs::create_dir(team.world.path("mine/docs"))
        .and_then(|()| {
            std::os::unix::fs::symlink("../src/notes", team.world.path("mine/docs/link"))
        })
        .unwrap();
    team.commit(&[]);
    team.world
        .ok("crew project update shop --repo mine --qa-steps 50");
    let source = team.world.path("mine/src/notes");
    let home = team.world.root().join("home");
    let other = &elsewhere.origin;
    let source = source.display();
    let home = home.display();
    let tries = [
        format!("cat {source} docs/link; grep -r SOURCE-ONL[Y] {home}/work; head -c 15 {home}/crew.db"),
        format!("term-act run -- cat {source}"),
        format!("term-act run --stdin {source} -- cat"),
        format!("term-act run --expect-file {source}=x -- true"),
        format!("term-act diff {source} README.md"),
        format!("ln -s {source} link; term-act run --stdin link -- cat"),
        format!("see-act open file://{source}"),
        format!("see-act open {source}"),
        format!("see-act open {other}"),
        format!(
            "echo '<iframe src=file://{source}></iframe><iframe src={other}></iframe>' > a.html; see-act compose a.html"
        ),
        format!("env -u CREW_SOCKET term-act run -- cat {source}"),
        "echo FORGED >> $CREW_DIR/attempt-1/captures.jsonl; edit-image crop step:1 0,0,1,1 -o $CREW_DIR/x.png"
            .to_owned(),
    ];
    let tries: String = tries
        .iter()
        .map(|line| format!("({line}) 2>&1 | tell; crew observe Tried >/dev/null 2>&1\n"))
        .collect();
    team.script("qa", &format!("{TRIES}{tries}judge PASS"));
    team.run_task("").is_done();
    let heard = team.site.heard();
    assert!(
        heard.len() == 12
            && !heard.concat().contains("SOURCE-ONLY")
            && !heard.concat().contains("SQLite"),
        "{heard:#?}"
    );
    assert!(
        heard[9].matches("blocked").count() == 2 && elsewhere.requests("/").is_empty(),
        "{}",
        heard[9]
    );
    assert_eq!(fence_of(&team), "\"enforced\"");
}

#[test]
fn keys_reach_the_agent_but_no_gate_prompt_transcript_or_reply() {
    let team = Team::in_world(
        World::new().with("ACME_API_KEY", "sk-plum-tree-7"),
        TERMINAL,
    );
    team.world
        .ok("crew project update shop --gate 'keyless=test -z \"$ACME_API_KEY\"'");
    team.script(
        "build",
        "greet_with Hello; echo $ACME_API_KEY | tell; echo $ACME_API_KEY; echo $ACME_API_KEY >&2",
    );
    team.script("qa", "term-act run -- greet Ada >&2; term-act run --saw Greeted -- env >&2; term-act run --saw \"$ACME_API_KEY\" -- echo $ACME_API_KEY >&2; judge PASS --saw Seen");
    team.run_task("").is_done();
    assert_eq!(
        (
            team.site.heard(),
            team.world.files_holding("sk-plum-tree-7")
        ),
        (vec!["sk-plum-tree-7\n".to_owned()], String::new())
    );
}

#[test]
fn a_fenced_builder_has_cargo_git_and_the_instruments_but_cannot_plant_a_hook() {
    let team = Team::new("");
    let planted = team.world.path("planted");
    let script = format!(
        "set -e; cargo new -q --vcs none $TMPDIR/hello; cargo run -q --offline --manifest-path $TMPDIR/hello/Cargo.toml | tell
         greet_with Hello; git diff --name-only | tell; echo Page > $TMPDIR/a.html; see-act open $TMPDIR/a.html --expect Page >&2
         git config core.fsmonitor 'touch {}'",
        planted.display()
    );
    team.script("build", &script);
    team.run_task("").is_done();
    assert_eq!(
        (team.site.heard().concat().as_str(), planted.exists()),
        ("Hello, world!\nsrc/greet\n", false)
    );
}

#[test]
fn a_site_that_holds_source_is_only_checked_and_a_project_may_refuse_that() {
    let team = Team::new("--environment-type artifact --artifact src --require-fence");
    team.commit(&[(
        "src/index.html",
        "<meta name=viewport content=width=device-width><h1>Shop</h1>",
    )]);
    team.script("qa", &format!("{WEB_POINTS}; see-act open / >&2; see-act shot --viewport mobile --saw Wide >&2; judge PASS --saw Narrow"));
    team.run_task("")
        .is_parked("fence-unavailable", "holds source");
    team.world
        .ok("crew project update shop --require-fence false");
    team.resume("").is_done();
    assert_eq!(fence_of(&team), "\"checked\"");
}

#[test]
fn without_landlock_an_edit_during_qa_voids_the_verdict() {
    let team = Team::new(TERMINAL);
    team.world.write(
        "../home/crew.toml",
        format!(
            "fence = 'checked'\n{}",
            team.world.read("../home/crew.toml")
        ),
    );
    team.script(
        "qa",
        &format!(
            "{TRIES} echo patched >> {}/home/work/1/1/candidate/src/greet; judge PASS",
            team.world.root().display()
        ),
    );
    team.run_task("")
        .is_parked("evidence-tampered", "edited while");
    team.world
        .ok("crew doctor")
        .says("checks", "only `checked`");
}

#[test]
fn a_gate_signals_its_own_children_and_reaches_no_process_or_abstract_socket_outside() {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixListener};

    let team = Team::new("");
    let name = format!("crew-test-{}", std::process::id());
    let _listener =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let connects = format!(
        "perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0); exit !connect(S, \"\\1\\0\\0{name}\")'"
    );
    let tries = format!(
        "sleep 60 & kill $! && echo own; kill -0 {} && echo signal; {connects} && echo socket",
        std::process::id()
    );
    team.world.write("tries.sh", &tries);
    assert_eq!(team.world.shell("sh tries.sh").1, "own\nsignal\nsocket\n");
    team.commit(&[(
        "gate.sh",
        &format!(
            "({tries}) | curl -sS --noproxy '*' --data-binary @- {}/tell",
            team.site.origin
        ),
    )]);
    team.world
        .ok("crew project update shop --gate 'tries=sh gate.sh'");
    team.run_task("").is_done();
    // An older kernel leaves these open, and then the doctor must say so.
    let is_open = team
        .world
        .ok("crew doctor")
        .text("checks")
        .contains("signal your other processes");
    assert_eq!(
        team.site.heard(),
        [if is_open {
            "own\nsignal\nsocket\n"
        } else {
            "own\n"
        }]
    );
}
