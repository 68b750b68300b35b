//! A parked task's page has its whole reason, and advice in the words of its own buttons.

use super::Dashboard;
use crate::support::{TERMINAL, Team, World};

/// Opens the task on a phone, where the reason and the buttons must need no scrolling.
#[track_caller]
fn shows(team: &Team, code: &str, buttons: &str) -> Dashboard {
    let task = team.task(1);
    assert_eq!(task["park_code"], code, "{}", task.0);
    let dashboard = Dashboard::opened(team, "/tasks/1 --viewport mobile");
    let text_of = |id: &str| {
        team.world
            .eval(&format!("document.querySelector('#{id}-1').textContent"))
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        text_of("reason"),
        format!("{code}: {}", task.text("reason"))
    );
    assert!(
        !text_of("advice").contains("crew task"),
        "{}",
        text_of("advice")
    );
    let in_view = "[...document.querySelectorAll('button')].filter((button) => button.getBoundingClientRect().bottom < innerHeight).map((button) => button.innerText).join(', ')";
    assert_eq!(
        team.world.eval(in_view),
        format!("{buttons}Add the note, Cancel the task")
    );
    team.world.ok("see-act inspect");
    dashboard
}

#[test]
fn a_merge_conflict_goes_back_to_wren_with_the_answer() {
    let team = Team::new("");
    team.world.ok("crew task add shop Mend");
    let mut worker = team.work_until("review");
    team.commit(&[("src/greet", "#!/bin/sh\necho Howdy $1\n")]);
    team.site.release();
    worker.wait().unwrap();
    let _dashboard = shows(&team, "merge-conflict", "Resume, Send back to Wren, ");
    team.world.ok("see-act type 'A note' 'Keep Hello'");
    team.world
        .ok("see-act click 'button:Send back to Wren' --expect queued");
    team.run().is_done();
    assert!(team.prompts("build")[1].contains("Keep Hello"));
}

#[test]
fn a_refused_push_is_resumed() {
    let team = Team::new("");
    team.world.script(
        "shop.git/hooks/pre-receive",
        "echo 'Protected branch'; exit 1",
    );
    team.run_task("");
    let _dashboard = shows(&team, "push-refused", "Resume, Send back to Wren, ");
    team.world.script("shop.git/hooks/pre-receive", "true");
    team.world.ok("see-act click button:Resume");
    team.run().is_done();
    team.world.ok("see-act wait 'Merged into main'");
}

#[test]
fn spending_that_ran_out() {
    let world = World::new().with("ANTHROPIC_API_KEY", "dummy");
    let path = format!("{}:/usr/bin:/bin", world.path("agent").display());
    let team = Team::in_world(world.with("PATH", &path), "--cost-cap 1");
    let result = r#"{"type": "result", "subtype": "success", "result": "experiential: no", "total_cost_usd": 1.5}"#;
    team.world
        .script("agent/claude", &format!("cat >/dev/null; echo '{result}'"));
    team.world.ok("crew init --agent claude");
    team.run_task("");
    shows(&team, "spend-exhausted", "Resume, ");
}

#[test]
fn a_publish_that_failed_says_that_the_change_is_merged() {
    let team = Team::new(&format!("{TERMINAL} --publish-dir site"));
    team.world
        .ok("crew project update shop --build 'test ${PWD##*/} != published && sh build.sh'");
    team.run_task("");
    let _dashboard = shows(&team, "publish-unverified", "Resume, ");
    team.world.ok("see-act wait 'Merged into main'");
}

#[test]
fn an_upgrade_with_no_source() {
    let team = Team::new("--upgrade-from on-demand --install true");
    team.run_task("--workflow upgrade");
    shows(&team, "upgrade-bad-source", "Resume, ");
}

#[test]
fn a_round_that_security_holds_is_no_pass() {
    let team = Team::new("");
    team.script("security", r#"echo 'VERDICT: NEEDS_WORK'; echo 'finding: {"id": "eval", "blocking": true, "text": "It runs its argument"}'"#);
    team.run_task("");
    let _dashboard = shows(
        &team,
        "security-findings",
        "Send back to Wren, Accept and land, ",
    );
    let rounds =
        "[...document.querySelectorAll('#rounds .badge')].map((badge) => badge.innerText).join()";
    assert_eq!(team.world.eval(rounds), "held by security");
    team.world.ok("see-act click 'button:Send back to Wren'");
    assert_eq!(team.world.eval(rounds), "sent back");
}
