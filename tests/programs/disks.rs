//! A disk that is full or cannot be written.
//! Each is a real mount, in a namespace of the test's own.

use crate::support::{TERMINAL, Team, World, fixture};

/// Runs a script in which `disk` is a file system of 16 MB.
/// `fill` leaves so many kB of it free, and `try` prints a status.
fn on_a_small_disk(world: &World, script: &str) -> String {
    let tools = r#"disk=$PWD/disk; mkdir "$disk"; mount -t tmpfs -o size=16m none "$disk" || exit
fill() { rm -f "$disk/ballast"; cat /dev/zero >"$disk/ballast" 2>/dev/null; truncate -s "-$1K" "$disk/ballast"; }
try() { "$@"; echo "status $? of $1 $2"; }"#;
    world.write("script", format!("{tools}\n{script}"));
    let (exit, said) = world.shell("unshare --map-root-user --mount sh script");
    assert!(
        exit == Some(0) && !said.contains("panicked") && !said.contains("os error"),
        "{said}"
    );
    said
}

#[test]
fn a_step_on_a_full_disk_says_so_and_the_record_goes_on_once_there_is_room() {
    let script = format!(
        r#"export CREW_DIR=$disk/phase
see-act open {} >/dev/null
for free in 0 4 8 16; do
    fill $free
    try term-act run -- seq 100000 >>said
    try see-act shot >>said
done
fill 0; try crew verdict PASS --summary Fine >>said
rm "$disk/ballast"; grep ^status said
crew repair && term-act run -- true && crew verdict PASS --summary Fine && see-act close && crew verify"#,
        fixture("trips")
    );
    let said = on_a_small_disk(&World::new(), &script);
    let statuses: Vec<_> = said
        .lines()
        .filter(|line| line.starts_with("status "))
        .collect();
    assert!(
        statuses.len() == 9 && statuses.iter().all(|line| line.starts_with("status 3")),
        "{said}"
    );
    assert_eq!(
        said.to_lowercase().matches("no space left").count(),
        9,
        "{said}"
    );
}

#[test]
fn a_task_that_meets_a_full_disk_lands_whole_once_there_is_room() {
    let team = Team::new(TERMINAL);
    team.world.ok("crew task add shop Mend");
    let script = r#"cp -R "$CREW_HOME" "$disk/home"; export CREW_HOME=$disk/home
for free in 0 100 200 300; do
    fill $free
    timeout --preserve-status 2 crew run --until-idle
    crew task resume 1
done
rm "$disk/ballast"; crew task resume 1; crew run --until-idle; crew task show 1"#;
    let said = on_a_small_disk(&team.world, script);
    assert!(said.contains("task 1 of shop is done"), "{said}");
    assert!(
        team.on_main("src/greet").contains("Hello")
            && team.git("-C shop.git rev-list --count main") == "2"
    );
}

#[test]
fn a_home_that_cannot_be_written_is_named_with_the_fix_and_plain_tools_need_none() {
    let script = format!(
        r#"export CREW_HOME=$disk/home; unset CREW_DIR
term-act run -- true >/dev/null; mount -o remount,ro "$disk"
try term-act run -- true; try see-act open {}; try crew task add shop Mend; try crew init
try edit-image crop {} 0,0,8,8 -o small.png; try crew verify"#,
        fixture("trips"),
        crate::support::in_project("docs/images/off-centre.png").display()
    );
    let said = on_a_small_disk(&World::new(), &script);
    let statuses: String = said
        .lines()
        .filter_map(|line| line.strip_prefix("status ")?.get(..1))
        .collect();
    assert_eq!(statuses, "333303", "{said}");
    assert_eq!(
        said.lines()
            .filter(|line| line.starts_with("NOT POSSIBLE") && line.contains("disk/home"))
            .count(),
        5,
        "{said}"
    );
}
