//! It waits for what the action set going, and for nothing else.

use super::Visit;
use crate::support::eventually;

#[test]
fn the_frame_waits_for_all_that_the_action_set_going() {
    let visit = Visit::to("");
    visit.site.page("/next", "<p>Arrived");
    for work in [
        "setTimeout(arrive, 300)",
        "requestAnimationFrame(() => requestAnimationFrame(arrive))",
        "fetch('/next').then(r => r.text()).then(() => setTimeout(() => fetch('/next?2').then(arrive), 50))",
        "const x = new XMLHttpRequest(); x.onload = arrive; x.open('GET', '/next'); x.send()",
        "Object.assign(new Image(), { onerror: arrive, src: '/next' })",
        "out.ontransitionend = arrive; out.style.translate = '9px'",
        "setTimeout(() => location = '/next', 100)",
    ] {
        visit.show(&format!("<button onclick=\"{work}\">Go</button><p id=out style='transition:translate .9s;translate:0'></p><script>const arrive=()=>out.textContent='Arrived'</script>"));
        assert!(
            visit
                .ok("click Go")
                .says("state", "ready")
                .text("changes")
                .contains("Arrived"),
            "{work}"
        );
    }
}

#[test]
fn what_never_ends_leaves_a_step_ready() {
    let visit = Visit::to("");
    for restless in [
        "new EventSource('/events')",
        "fetch('/events')",
        "(function turn() { out.textContent++; requestAnimationFrame(turn) })()",
        "(async () => { for (;;) { await fetch('/status/204?t=' + Date.now()); await new Promise(r => setTimeout(r, 50)) } })()",
        "out.animate({ rotate: '1turn' }, { duration: 500, iterations: Infinity })",
    ] {
        visit.show(&format!(
            "<button>Go</button><p id=out>0</p><script>{restless}</script>"
        ));
        assert_eq!(visit.ok("click Go")["state"], "ready", "{restless}");
    }
}

#[test]
fn a_poll_that_sends_input_events_gets_no_wait_after_the_journey() {
    let world = crate::support::World::new();
    world.write(
        "app/index.html",
        "<button onclick=\"out.textContent='Saved'\">Save</button><p id=out></p><script>
        (async () => { for (;;) { await new Promise(r => setTimeout(r, 20)); out.dispatchEvent(new Event('input')) } })()</script>",
    );
    world.write("save.journey", "see-act click Save --expect Saved");
    let passed = world.ok("crew qa app --journey save.journey --viewport desktop");
    assert_eq!(passed["runs"][0]["steps"], serde_json::json!([1, 2]));
}

#[test]
fn a_page_that_is_still_loading_is_busy_and_no_evidence() {
    let visit = Visit::to(
        "<button onclick=\"out.textContent='Loading'; fetch('/held').then(() => out.textContent='Loaded')\">Go</button><p id=out></p>",
    );
    visit
        .ok("click Go --attempt slow")
        .says("state", "busy")
        .says("notes", "/held");
    visit.ok("shot").says("state", "busy");
    visit.world.exits(1, "crew verdict PASS --summary Fine");
    visit.site.release();
    visit.ok("wait Loaded").says("state", "ready");
}

#[test]
fn a_link_to_a_silent_server_is_busy_and_the_next_open_works() {
    let visit = Visit::to("<a href=/held>Go</a>");
    visit.ok("click Go --no-settle");
    eventually("the request is made", || {
        !visit.site.requests("/held").is_empty()
    });
    visit.refused("click Go").says("error", "/held");
    visit
        .exits(3, "open /held --timeout 0.5")
        .says("error", "in time");
    visit.show("<p>Back").says("outline", "Back");
}

#[test]
fn blank_means_that_nothing_is_drawn() {
    const WEBGL: &str = "<canvas id=c></canvas><script>{const gl = c.getContext('webgl'); gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT)}</script>";
    let visit = Visit::to("");
    for (page, state) in [
        ("<div style=height:3000px></div>", "blank"),
        ("<p style=color:#fff>Hi", "blank"),
        ("<svg><circle r=40 /></svg>", "ready"),
        (WEBGL, "ready"),
    ] {
        assert_eq!(visit.show(page)["state"], state, "{page}");
    }
    visit.show("<a href=http://127.0.0.1:1/>Go</a>");
    visit
        .ok("click Go")
        .says("state", "blank")
        .says("notes", "error page");
}

#[test]
fn waiting_until_idle_fails_on_what_leaves_a_person_stuck_and_lists_the_rest() {
    let visit = Visit::to("");
    let idle = "wait --idle --timeout 1";
    for (work, stuck) in [
        ("fetch('/held', { method: 'PUT' })", Some("PUT")),
        (
            "this.textContent = 'Fetching…'; fetch('/held')",
            Some("GET"),
        ),
        (
            "fetch('/held?body', { method: 'POST' }).then((answer) => answer.text())",
            Some("POST"),
        ),
        ("fetch('/held')", None),
        ("location = '/held'", Some("GET")),
    ] {
        visit.show(&format!("<button onclick=\"{work}\">Go</button>"));
        visit.ok("click Go --no-settle");
        match stuck {
            Some(method) => visit
                .exits(1, idle)
                .says("error", method)
                .says("error", "/held gets no answer"),
            None => visit
                .ok(idle)
                .says("unexamined", "may be a long poll")
                .says("state", "ready"),
        };
    }
    visit.show("<p>Loading…");
    visit
        .exits(1, idle)
        .says("error", "shows only that it is loading");
}
