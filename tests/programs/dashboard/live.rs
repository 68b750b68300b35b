//! An open page follows the work, tells the truth about it, and does not disturb its reader.

use super::Dashboard;
use crate::support::{Server, Team, World, kill};

fn with_a_parked_task() -> Team {
    let team = Team::new("");
    team.script("build", "echo \"BLOCKED: Which one, for $CREW_TASK?\"");
    team.run_task("");
    team
}

#[test]
fn an_update_keeps_the_scroll_the_selection_the_focus_and_what_was_typed() {
    let team = with_a_parked_task();
    team.run_task("");
    let _dashboard = Dashboard::opened(&team, "/ --viewport 800x400");
    team.world
        .ok("see-act type 'What is wanted' 'Half a thought'");
    team.world
        .ok("see-act type 'css:#note-1 textarea' 'Half an answer'");
    team.world.eval("document.querySelector('#resume-1').focus(); getSelection().selectAllChildren(document.querySelector('#reason-1'))");
    let place = "[Math.round(document.querySelector('#reason-1').getBoundingClientRect().top), String(getSelection()), document.activeElement.id].join()";
    let before = team.world.eval(place);
    team.run_task("");
    team.world.eval("new Promise(function look(done) { document.querySelector('#parked-3') ? done() : setTimeout(look, 20, done) })");
    assert_eq!(team.world.eval(place), before);
    assert!(
        before
            .as_str()
            .unwrap()
            .contains("Which one, for 1?,resume-1"),
        "{before}"
    );

    team.world.ok("crew task cancel 1");
    team.world.ok("see-act wait --gone 'Which one, for 1?' --expect-value 'What is wanted=Half a thought' --expect-value 'css:#note-1 textarea=Half an answer'");
}

#[test]
fn the_button_under_the_pointer_stays_and_one_that_has_just_moved_takes_no_click() {
    let team = with_a_parked_task();
    team.run_task("");
    let _dashboard = Dashboard::opened(&team, "/ --viewport 1280x1400");
    team.world.ok("see-act hover css:#resume-2");
    let place = "document.querySelector('#resume-2').getBoundingClientRect().top";
    let before = team.world.eval(place);
    team.world.ok("crew task cancel 2");
    team.world.ok("see-act wait 'There is news'");
    assert_eq!(team.world.eval(place), before);

    let clicks_at_once = "new MutationObserver((_, observer) => { if (document.querySelector('#resume-2')) return; observer.disconnect();
        window.wasTaken = document.querySelector('#resume-1').dispatchEvent(new MouseEvent('click', { detail: 1, bubbles: true, cancelable: true }))
        }).observe(document.body, { subtree: true, childList: true })";
    team.world.eval(clicks_at_once);
    team.world
        .ok("see-act hover heading:Overview --expect-gone 'Which one, for 2?'");
    assert_eq!(team.world.eval("wasTaken"), false);
}

#[test]
fn a_dead_worker_and_a_paused_project_are_shown_as_such() {
    let team = Team::new("--quiesced true");
    team.world.ok("crew task add shop Mend");
    let _dashboard = Dashboard::opened(&team, "/");
    team.world
        .ok("see-act wait 'shop is paused' --expect-gone 'crew run'");
    team.world
        .ok("see-act click 'Unpause shop' --expect 'when a worker is free'");
    let mut worker = team.work_until("build");
    team.world
        .ok("see-act wait 'build for under a minute' --timeout 30");
    kill(worker.id());
    worker.wait().unwrap();
    team.world
        .ok("see-act wait 'Its worker stopped during build' --timeout 30");
    assert!(
        team.world
            .plain(0, "crew status")
            .contains("build, no worker")
    );
    team.site.release();
    team.run().is_done();
}

#[test]
fn a_page_says_so_while_the_database_or_the_dashboard_is_down() {
    let server = Server::start();
    let world = World::new()
        .with("CREW_DATABASE_URL", &server.new_database())
        .with("CREW_SHARED_DIR", "../common");
    let team = Team::in_world(world, "");
    let dashboard = Dashboard::opened(&team, "/");
    server.ask("stop");
    team.world
        .ok("see-act wait 'Not live since' --expect 'cannot use' --timeout 30");
    server.ask("start");
    team.world
        .ok("see-act wait --gone 'Not live since' --timeout 30");
    drop(dashboard);
    team.world
        .ok("see-act wait 'the dashboard does not answer' --timeout 30");
}
