//! Git as the person has it.

use crate::support::{Team, World};

/// The project's repo is the person's own checkout if `repo` is `mine`.
fn team_on(repo: &str, gate: &str) -> Team {
    let team = Team::new("");
    let gate = format!(
        "told=({gate}) 2>&1 | curl -sS --noproxy '*' --data-binary @- {}/tell",
        team.site.origin
    );
    let gate = shell_words::quote(&gate);
    team.world.ok(&format!(
        "crew project update shop --repo {repo} --gate {gate}"
    ));
    team
}

#[test]
fn lfs_gives_content_to_gates_and_pointers_to_commits() {
    for repo in ["mine", "shop.git"] {
        let team = team_on(repo, "cat src/old.png src/new.png; git status --porcelain");
        team.commit(&[("src/plain.png", "Older than LFS\n")]);
        team.git("-C mine lfs install --local");
        team.git("-C mine lfs track *.png");
        team.world.write("mine/src/old.png", "Old\n");
        team.push(".gitattributes src/old.png");
        team.script("build", "echo New > src/new.png; touch src/plain.png");
        team.run_task("").is_done();
        assert!(
            team.site.heard()[0].starts_with("Old\nNew\n"),
            "{:?}",
            team.site.heard()
        );
        assert_eq!(
            team.git(&format!("-C {repo} diff --name-only main^ main")),
            "src/new.png"
        );
        assert!(
            team.git(&format!("-C {repo} show main:src/new.png"))
                .contains("oid sha256:")
        );
        team.git("-C mine pull -q origin main");
        assert_eq!(team.world.read("mine/src/new.png"), "New\n");
    }
}

#[test]
fn line_endings_follow_the_attributes_and_an_untouched_file_stays_as_it_was_committed() {
    let team = team_on("shop.git", "od -An -c src/run.bat");
    team.commit(&[("src/old.txt", "One\r\n")]);
    team.world
        .write("mine/.gitattributes", "*.bat text eol=crlf\n*.txt text\n");
    team.push(".gitattributes");
    team.script("build", r"printf 'a\r\n' > src/run.bat; touch src/old.txt");
    team.run_task("").is_done();
    assert!(team.site.heard()[0].contains(r"\r"));
    assert_eq!(
        team.git("-C shop.git diff --name-only main^ main"),
        "src/run.bat"
    );
    assert_eq!(team.git("-C shop.git cat-file -s main:src/run.bat"), "2");
}

#[test]
fn submodules_and_tags_are_there_and_an_edit_to_a_submodule_parks() {
    let team = team_on(
        "shop.git",
        "git submodule update --init; cat src/theme/README.md; git describe --abbrev=0",
    );
    team.git("clone -q --bare shop.git theme.git");
    team.git("-C mine -c protocol.file.allow=always submodule add -q ../theme.git src/theme");
    team.commit(&[]);
    team.git("-C shop.git tag -m First v1.4.0 main");
    team.script(
        "build",
        "greet_with Hello; echo More >> src/theme/README.md",
    );
    team.run_task("").is_parked("scope-violation", "src/theme");
    team.script("build", "greet_with Hello");
    team.resume("").is_done();
    assert!(
        team.site.heard()[0].ends_with("Run `greet NAME`.\nv1.4.0\n"),
        "{:?}",
        team.site.heard()
    );
    assert_eq!(
        team.git("-C shop.git diff --name-only main^ main"),
        "src/greet"
    );
}

#[test]
fn a_commit_has_the_identity_and_the_signature_of_the_persons_repo() {
    let mut team = team_on("mine", "true");
    let key = team.world.path("key");
    let work = format!(
        "[user]\nemail = ada@work.example\nsigningkey = {}\n[commit]\ngpgsign\n[gpg]\nformat = ssh\n",
        key.display()
    );
    let own = format!(
        "[user]\nname = Ada\nemail = ada@home.example\n[includeIf \"gitdir:mine/\"]\npath = {}\n",
        team.world.write("work.inc", work).display()
    );
    let own = team.world.write("gitconfig", own);
    team.world = team.world.with("GIT_CONFIG_GLOBAL", &own.to_string_lossy());
    team.run_task("")
        .is_parked("push-refused", "you sign your commits");
    assert!(!team.kept("turns").exists());

    assert_eq!(
        team.world.shell("ssh-keygen -q -t ed25519 -N '' -f key").1,
        ""
    );
    team.resume("").is_done();
    let commit = team.git("-C mine cat-file commit main");
    assert!(
        commit.contains("committer Ada <ada@work.example>") && commit.contains("SSH SIGNATURE"),
        "{commit}"
    );
}

#[test]
fn a_sha256_repo_works_for_roles_and_for_the_merge() {
    let team = team_on("shop.git", "git log --format=%H -1 | wc -c");
    team.git("init -q -b main --object-format=sha256 long");
    team.world.write("long/src/greet", "echo Helo\n");
    team.git("-C long add -A");
    team.git("-C long commit -qm Begin");
    team.world.ok("crew project update shop --repo long");
    team.run_task("").is_done();
    assert_eq!(team.site.heard(), ["65\n"]);
    assert!(team.world.read("long/src/greet").contains("Hello"));
}

#[test]
fn adding_a_project_says_what_is_skipped() {
    let team = Team::new("");
    team.commit(&[(
        ".gitattributes",
        "vault/** filter=git-crypt\n*.png filter=lfs\n",
    )]);
    team.world.script("mine/.git/hooks/pre-commit", "exit 1");
    let said = team
        .world
        .shell("crew project add own --repo mine --journey journeys 2>&1")
        .1;
    for words in [
        "git hooks (pre-commit)",
        "filter `git-crypt`",
        "has no journeys",
    ] {
        assert!(said.contains(words), "{said}");
    }
    let without_lfs = "mkdir tools; ln -s $(command -v git) tools; crew=$(command -v crew); PATH=$PWD/tools $crew project add lfs --repo mine 2>&1";
    assert!(
        team.world
            .shell(without_lfs)
            .1
            .contains("git-lfs is not on PATH")
    );
}

#[test]
fn gits_settings_in_the_environment_reach_a_gate_without_their_credentials() {
    let world = World::new()
        .with("GIT_CONFIG_COUNT", "2")
        .with("GIT_CONFIG_KEY_0", "http.extraHeader")
        .with("GIT_CONFIG_VALUE_0", "Authorization: Bearer plum-tree-7")
        .with("GIT_CONFIG_KEY_1", "color.ui")
        .with("GIT_CONFIG_VALUE_1", "never");
    let team = Team::in_world(
        world,
        "--gate 'git=git config color.ui && ! env | grep plum-tree'",
    );
    team.run_task("").is_done();
}
