//! The archive, the npm package and the GitHub Action, made from the build under test.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{PROGRAMS, World, fixture, in_project, programs};

#[track_caller]
fn sh(world: &World, exit: i32, script: &str) -> String {
    let (status, said) = world.shell(script);
    assert_eq!(status, Some(exit), "{script}: {said}");
    said
}

/// One job of a workflow. Returns its log.
#[track_caller]
fn job(world: &World, exit: i32, inputs: &str) -> String {
    let runner = in_project("tests/action.mjs");
    sh(
        world,
        exit,
        &format!(
            "PATH=$PWD/tools:{}; node {} $PWD/github {inputs}",
            env!("PATH"),
            runner.display()
        ),
    )
}

/// Packing takes long, so one test does it.
#[test]
fn each_package_works_for_an_ordinary_user_with_no_rust_and_in_the_action() {
    let world = World::new();
    // The release build is stripped too.
    sh(
        &world,
        0,
        &format!(
            "mkdir built; for name in {}; do strip -o built/$name {}/$name; done",
            PROGRAMS.join(" "),
            programs().display()
        ),
    );
    sh(
        &world,
        0,
        &format!(
            "COMPRESSION=1 {} $PWD/built $PWD/out",
            in_project("scripts/dist").display()
        ),
    );
    sh(
        &world,
        0,
        "mkdir archive && tar -xzf out/*.tar.gz --strip-components 1 -C archive && test -f archive/share/man/man1/see-act.1",
    );
    sh(
        &world,
        0,
        "npm install --global --prefix npm --cache npm-cache --offline --no-audit --no-update-notifier ./out/*.tgz",
    );
    assert!(
        !world
            .read("npm/lib/node_modules/crew-qa/package.json")
            .contains("scripts")
    );
    sh(
        &world,
        0,
        &format!("cp -R {} site; mkdir -m 777 user", fixture("trips")),
    );
    fs::set_permissions(world.root(), fs::Permissions::from_mode(0o755)).unwrap();
    let as_nobody = if rustix::process::geteuid().is_root() {
        "setpriv --reuid 65534 --regid 65534 --clear-groups"
    } else {
        ""
    };
    let uses = "set -e; crew qa site --viewport mobile; term-act run --expect hi -- echo hi; \
        for name in see-act serve-artifact edit-image; do $name --version | grep $name; done";
    for package in ["archive", "npm"] {
        let variables =
            format!("HOME=$PWD/user PATH=$PWD/{package}/bin:/usr/bin:/bin CREW_NO_SANDBOX=1");
        assert!(
            sh(
                &world,
                0,
                &format!("{as_nobody} env -i {variables} sh -c '{uses}'")
            )
            .contains("PASS")
        );
    }

    world.write(
        "app/a.journey",
        "term-act run --expect '$HOME and `id`' -- {cmd}",
    );
    world.write("app/b.journey", "term-act run --expect Never -- {cmd}");
    let suite = "package=$(echo out/*.tgz) working-directory=app \"args=--journey . -- echo '\\$HOME and \\`id\\`'\"";
    job(&world, 0, &format!("{suite} shard=1/3"));
    assert!(job(&world, 3, &format!("{suite} merge=true")).contains("verdict=NOT_POSSIBLE"));
    job(&world, 1, &format!("{suite} shard=2/3"));
    job(&world, 0, &format!("{suite} shard=3/3"));
    fs::remove_file(world.path("github/summary.md")).unwrap();
    assert!(job(&world, 1, "package=$(echo out/*.tar.gz) merge=true").contains("verdict=FAIL"));
    assert!(
        world
            .read("github/summary.md")
            .contains("Runs: 1 failed, 1 passed")
    );
    assert!(
        world
            .read("github/artifacts/crew-qa-report/junit.xml")
            .contains("Never")
    );
    assert!(
        world
            .path("github/artifacts/crew-qa-report/report.html")
            .exists()
    );
}

#[test]
fn with_no_package_the_action_builds_once_and_caches_even_if_the_job_fails() {
    let world = World::new();
    // A real build takes minutes.
    let installs = format!(
        "echo $1 >>builds; for root; do :; done; ln -s {} $root/bin",
        programs().display()
    );
    world.script("tools/cargo", &installs);
    assert!(job(&world, 2, "").contains("name one thing to judge"));
    world.write("crew-qa.toml", "command = ['echo']\njourney = 'a.journey'");
    world.write("a.journey", "term-act run --expect hi -- {cmd} hi");
    assert!(job(&world, 0, "").contains("verdict=PASS"));
    assert_eq!(world.read("builds"), "install\n");
    job(&world, 3, "merge=true");
}

#[test]
fn a_program_that_is_parted_from_crew_says_so() {
    let world = World::new();
    let said = sh(
        &world,
        3,
        &format!("cp {}/see-act . && ./see-act close", programs().display()),
    );
    assert!(
        said.contains("Keep the five programs in one folder"),
        "{said}"
    );
}
