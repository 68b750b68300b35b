//! Projects and `crew.toml`.

use serde_json::json;

use crate::support::{Team, World};

#[test]
fn a_field_is_left_alone_cleared_by_null_or_refused_by_name() {
    let team = Team::new("--visual-protocol false --gate a=true --gate b=true --simultaneity 7");
    let shown = team
        .world
        .ok("crew project update shop --visual-protocol null --quiesced");
    assert_eq!(
        json!([
            shown["visual_protocol"],
            shown["quiesced"],
            shown["gate"],
            shown["branch"]
        ]),
        json!([null, true, ["a=true", "b=true"], "main"])
    );
    let wrong = json!({ "simultaneity": "7", "gate": ["nameless"], "colour": 1, "artifact": "../out", "branch": "--force", "repo": "--upload-pack=x", "land": "pr", "qa_notes": "none.md" });
    for (field, value) in wrong.as_object().unwrap() {
        let keys = json!({ "id": "shop", "quiesced": false, field: value });
        team.world
            .exits(2, &format!("crew api updateproject '{keys}'"))
            .says("error", field);
    }
    assert_eq!(team.world.ok("crew project show shop").0, shown.0);
}

#[test]
fn a_project_that_is_removed_and_added_again_inherits_no_task_and_no_repo() {
    let team = Team::new("");
    team.script("review", "echo 'BLOCKED: who owns this?'");
    team.run_task("").is_parked("role-blocked", "who owns this");
    team.world.ok("crew project remove shop");
    team.git("clone -q --bare shop.git other.git");
    team.world.ok("crew project add shop --repo other.git");
    team.world.exits(1, "crew task resume 1");
    team.script("review", "echo 'VERDICT: PASS'");
    assert_eq!(team.run_task("")["state"], "cancelled");
    team.task(2).is_done();
    let commits =
        ["shop", "other"].map(|repo| team.git(&format!("-C {repo}.git rev-list --count main")));
    assert_eq!(commits, ["1", "2"]);
}

#[test]
fn what_would_stop_a_role_is_reported_before_any_task_is_claimed() {
    let team = Team::new("");
    team.world.ok("crew task add shop Mend");
    let cases = [
        (3, "command = ['no-such-agent']", "no-such-agent"),
        (
            2,
            "command = ['true']\n\n[roles.cass]\nmodle = 'x'",
            "line 4: unknown field `modle`",
        ),
        (2, "command = ['true']\n[roles.wern]", "wern"),
        (
            2,
            "agent = 'claude'\ncommand = ['true']\n[roles.wren]\nmodel = 'gpt-6'",
            "gpt-6",
        ),
        (
            2,
            "agent = 'claude'\ncommand = ['true']\n[roles.cass]\nmodel = 'opus'",
            "both run on opus",
        ),
        (2, "format = 2", "format 2"),
    ];
    for (exit, config, words) in cases {
        team.world.write("../home/crew.toml", config);
        team.world
            .exits(exit, "crew run --until-idle")
            .says("error", words);
    }
    team.world.exits(1, "crew doctor").says("error", "agent");
    assert_eq!(team.world.ok("crew task show 1")["state"], "queued");
}

#[test]
fn init_keeps_a_persons_edits_and_their_role_file_and_doctrine_are_used() {
    let team = Team::new("--environment-type terminal");
    team.world
        .write("../home/docs/terminal-ux.md", "Our own doctrine");
    team.world.write(
        "../home/roles/sage.md",
        "\u{feff}---\r\nModel: tiny\r\n---\r\nYou are our Sage.",
    );
    team.world
        .write("../home/crew.toml", "# Ours\r\ntimeout = 99\r\n");
    team.world.ok("crew init --agent-command agent/agent");
    team.script("triage", "echo BLOCKED: on $CREW_MODEL");
    team.run_task("").is_parked("role-blocked", "on tiny");
    assert!(
        team.prompts("triage")[0].starts_with("You are our Sage.\n\nOur own doctrine")
            && team.world.read("../home/crew.toml").contains("# Ours")
    );
}

#[test]
fn doctor_names_each_thing_that_is_missing_with_its_fix() {
    let reply = World::new()
        .with("PATH", "/nowhere")
        .exits(1, "crew doctor");
    assert_eq!(reply["error"], "not ready: browser, fonts, git, agent");
    reply
        .says("checks", "apt install chromium")
        .says("checks", "crew init --agent");
}
