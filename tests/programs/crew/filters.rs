use crate::support::Team;

const WRITES_A_SECRET: &str =
    "greet_with Hello; mkdir -p src/vault; echo heliotrope > 'src/vault/new key'";

#[track_caller]
fn assert_nothing_was_pushed(team: &Team) {
    assert!(
        !team
            .git("-C shop.git log --all --patch")
            .contains("heliotrope")
    );
}

#[test]
fn a_file_that_a_filter_should_store_is_never_pushed_even_if_the_change_lifts_the_filter() {
    let team = Team::new("--land branch");
    team.commit(&[("src/.gitattributes", "vault/** filter=git-crypt\n")]);
    team.script("build", WRITES_A_SECRET);
    team.run_task("")
        .is_parked("filtered-file", "src/vault/new key (filter=git-crypt)");
    team.script(
        "build",
        &format!("{WRITES_A_SECRET}; rm src/.gitattributes"),
    );
    team.resume("").is_parked("filtered-file", "git-crypt");
    assert_nothing_was_pushed(&team);
    team.script("build", "greet_with Hello");
    team.resume("").is_done();
}

#[test]
fn a_filter_counts_if_only_the_persons_repo_names_it_or_the_branch_gains_it_meanwhile() {
    let team = Team::new("");
    team.script("build", WRITES_A_SECRET);
    team.world
        .write("shop.git/info/attributes", "*key filter=own\n");
    team.run_task("").is_parked("filtered-file", "filter=own");
    team.world.write("shop.git/info/attributes", "");
    team.world.ok("crew task resume 1");
    let mut worker = team.work_until("security");
    team.commit(&[(".gitattributes", "src/vault/* filter=sops\n")]);
    team.site.release();
    worker.wait().unwrap();
    team.task(1).is_parked("filtered-file", "filter=sops");
    assert_nothing_was_pushed(&team);
}
