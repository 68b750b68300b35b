//! The verdict of `crew qa` is true: broken pages fail, and sound ones that look like them pass.

use crate::support::{Reply, Site, World};

/// On one viewport. An empty journey is none.
#[track_caller]
fn judged(exit: i32, site: &Site, journey: &str) -> Reply {
    let world = World::new();
    let mut line = format!("crew qa {} --viewport desktop", site.origin);
    if !journey.is_empty() {
        world.write("j", journey);
        line += " --journey j";
    }
    world.exits(exit, &line)
}

fn defects(reply: &Reply) -> Vec<String> {
    let findings = reply["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["severity"] == "defect")
        .map(|finding| {
            format!(
                "{}: {}",
                finding["rule"].as_str().unwrap(),
                finding["message"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn an_action_that_never_ends_fails_even_if_the_journey_moves_on() {
    let site = Site::new("<button onclick=\"fetch('/held', { method: 'POST' })\">Save</button>");
    site.page("/next", "<h1>Next</h1>");
    let reply = judged(1, &site, "see-act click Save\nsee-act open /next");
    assert_eq!(defects(&reply), ["hang: on /, POST /held gets no answer"]);
}

#[test]
fn a_debounced_request_is_awaited_and_its_own_line_may_allow_it() {
    let site = Site::new(
        "<input aria-label=Search oninput=\"clearTimeout(this.t); this.t = setTimeout(() => fetch('/status/500'), 1200)\"><p>Apple",
    );
    let reply = judged(
        1,
        &site,
        "see-act type Search Ap\nsee-act wait Apple\nsee-act close",
    );
    assert_eq!(defects(&reply), ["failed-request: GET /status/500 → 500"]);
    judged(0, &site, "see-act type Search Ap --allow-request /status/*");
}

#[test]
fn an_app_that_is_slow_to_start_is_judged_once_it_has() {
    let site = Site::new(
        "<p id=out>Loading…</p><script>setTimeout(() => out.innerHTML = '<a href=/gone>Go</a>', 6000)</script>",
    );
    assert_eq!(
        defects(&judged(1, &site, "")),
        ["failed-request: GET /gone → 404"]
    );
}

#[test]
fn each_link_ends_as_a_page_a_finding_or_a_line_of_unexamined() {
    let site = Site::new(
        "<p><a href=/gone-a>A</a> <a href=/gone-b>B</a> <a href=/dropped>C</a> <a href=/export>D</a> <a href=/asks>E</a> \
         <a href=/blog/offers>F</a> <a href=/logout>G</a> <a href=OTHER_SITE/>H</a> <a href=/status/403>I</a> \
         <a href=/off aria-disabled=true>J</a> <a href=/off style=pointer-events:none>K</a>",
    );
    site.page(
        "/asks",
        "<h1>Asks</h1><script>confirm('Sure?') || asked.fails()</script>",
    );
    site.page(
        "/blog/offers",
        "<h1>Offers</h1><script>offers.fails()</script>",
    );
    let reply = judged(1, &site, "");
    assert_eq!(
        defects(&reply)
            .iter()
            .map(|line| line.split(" at ").next().unwrap())
            .collect::<Vec<_>>(),
        [
            "failed-request: GET /gone-a → 404",
            "failed-request: GET /gone-b → 404",
            "failed-request: GET /dropped → net::ERR_EMPTY_RESPONSE",
            "exception: ReferenceError: asked is not defined",
            "exception: ReferenceError: offers is not defined",
        ]
    );
    for gap in [
        "/export, which is a file",
        "/logout",
        "other sites: localhost",
        "/status/403, which needs a sign-in",
    ] {
        reply.says("unexamined", gap);
    }
    assert_eq!(
        [site.requests("/off"), site.requests("/logout")].concat(),
        [""; 0]
    );
}

#[test]
fn a_request_fails_the_run_whatever_its_kind_and_however_many_others_are_allowed() {
    let site = Site::new(
        "<h1>Shop</h1><script src=/status/403></script><script>
        new WebSocket(`ws://${location.host}/status/500`);
        fetch('/cut').then((answer) => answer.json()).catch(() => {});
        fetch('/status/401');
        fetch('/maybe', { method: 'HEAD' });
        fetch('/status/502').then(() => { for (let n = 0; n < 520; n++) fetch('/thumbs/' + n) });
        </script>",
    );
    let line = format!(
        "crew qa {} --viewport desktop --allow-request /thumbs/*",
        site.origin
    );
    let mut found = defects(&World::new().exits(1, &line));
    found.sort();
    assert_eq!(
        found,
        [
            "failed-request: GET /cut → net::ERR_CONTENT_LENGTH_MISMATCH",
            "failed-request: GET /status/403 → 403",
            "failed-request: GET /status/502 → 502",
            "failed-request: WebSocket /status/500 → 500",
        ]
    );
}

#[test]
fn workers_run_and_a_route_behind_one_is_not_blamed_on_the_app() {
    let site = Site::new(
        "<button onclick=\"fetch('/api').then((answer) => answer.status, () => 'none').then((got) => out.textContent = `Got ${got}`)\">Load</button>
        <p id=out></p><p id=shared></p><script>
        new SharedWorker('/shared.js').port.onmessage = ({ data }) => shared.textContent = data;
        navigator.serviceWorker.oncontrollerchange = () => out.textContent = 'Offline too';
        navigator.serviceWorker.register('/service.js')</script>",
    );
    site.script(
        "/shared.js",
        "onconnect = ({ ports }) => ports[0].postMessage('Connected')",
    );
    site.script("/service.js", "onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))");
    judged(
        0,
        &site,
        "see-act wait 'Offline too' --expect Connected
        see-act route /api --status 503
        see-act click Load --expect 'Got 503'
        see-act route /api --abort
        see-act click Load --expect 'Got none'",
    );
}

#[test]
fn a_button_is_dead_only_if_nothing_at_all_comes_of_it() {
    let sound = [
        ("Sends", "onclick=\"fetch('/')\""),
        ("Stores", "onclick='localStorage.a = 1'"),
        ("Restores", "onclick=\"localStorage.setItem('a', 1)\""),
        ("Copies", "onclick=\"navigator.clipboard.writeText('a')\""),
        ("Focuses", "onclick=field.focus()"),
        (
            "Later",
            "onclick=\"setTimeout(() => out.append('Done'), 900)\"",
        ),
        ("Redraws", "onclick='out.innerHTML += String()'"),
        (
            "Restyles",
            "onclick=\"document.styleSheets[0].insertRule('p { color: red }')\"",
        ),
        ("Flashes", "onclick='out.animate({ opacity: 0 }, 300)'"),
        ("Chosen", "class='tab active'"),
        ("Pressed", "aria-pressed=true"),
    ];
    let buttons = sound.map(|(name, markup)| format!("<p><button {markup}>{name}</button>"));
    let site = Site::new(&format!(
        "<style></style>{}<form><input id=field required aria-label=Name><button>Submits</button></form><p id=out></p><a href=/>Home</a>
        <p><button class=kit-active onclick=\"console.log('todo')\">Save</button> <a href='javascript:void 0'>Help</a> <b style=cursor:pointer>Send</b>",
        buttons.concat()
    ));
    let names = sound
        .iter()
        .map(|(name, _)| *name)
        .chain(["Submits", "Home", "Save", "Help", "Send"]);
    let journey: Vec<String> = names.map(|name| format!("see-act click {name}")).collect();
    assert_eq!(
        defects(&judged(1, &site, &journey.join("\n"))),
        [
            "dead-control: a click on button \"Save\" changed nothing",
            "dead-control: a click on link \"Help\" changed nothing",
            "dead-control: a click on generic \"Send\" changed nothing"
        ]
    );
}

#[test]
fn the_end_of_an_earlier_ripple_is_no_effect_of_a_dead_button() {
    let site = Site::new(
        r#"<label style=cursor:pointer><input type=radio onclick="label.append(ripple)">Card</label>
        <p><button onclick="ripple.remove()">Call me</button></p><script>
        const label = document.querySelector("label"), ripple = document.createElement("div");
        ripple.style.position = "absolute";
        ripple.innerHTML = "<div class=kit-wave></div>"</script>"#,
    );
    assert_eq!(
        defects(&judged(
            1,
            &site,
            "see-act click Card\nsee-act click 'Call me'"
        )),
        ["dead-control: a click on button \"Call me\" changed nothing"]
    );
}

#[test]
fn a_missed_expectation_quotes_the_whole_phrase_and_says_if_the_baseline_misses_it_too() {
    let world = World::new();
    world.write(
        "site/index.html",
        "<h1>Errands for the week</h1><span><b>2</b> <span>items</span> left</span>",
    );
    world.write("a.journey", "see-act wait '3 items left' --timeout 0.2");
    world
        .exits(
            1,
            "crew qa site --baseline site --journey a.journey --viewport desktop",
        )
        .says(
            "reason",
            "has only \"2 items left\" (it fails on the baseline too)",
        );
    assert!(
        world
            .read("../phase/verdict.json")
            .contains("showed 1 defect")
    );
}

#[test]
fn a_stack_trace_fails_as_an_error_and_not_as_an_example() {
    let site = Site::new(
        "<h1>Guide</h1><h2>Errors</h2><pre>Traceback (most recent call last):</pre><a href=/node>Next</a> <a href=/java>Last</a>",
    );
    site.page(
        "/node",
        "<pre>TypeError: no\n    at run (/app/index.js:3:9)</pre>",
    );
    site.page("/java", "<a href=/>Home</a><div role=alert>NullPointerException at shop.Cart.add(Cart.java:12)</div>");
    assert_eq!(
        defects(&judged(1, &site, "")),
        [
            "crash: the page shows a stack trace: at run (/app/index.js:3:9)",
            "crash: the page shows a stack trace: at shop.Cart.add(Cart.java:12)"
        ]
    );
}

#[test]
fn a_pass_says_what_it_never_saw() {
    let site = Site::new(
        "<input type=password aria-label=Word><button onclick=\"alert('No')\">Enter</button>",
    );
    judged(0, &site, "")
        .says("reason", "saw only a sign-in form")
        .says("unexamined", "behind the sign-in form");
    let waiting = Site::new("<a href=/>Home</a><p>Loading…");
    judged(0, &waiting, "").says("unexamined", "still shows a spinner");
    judged(0, &site, "see-act click Enter").says("unexamined", "the dialog \"No\"");
}

#[test]
fn a_mistake_in_the_journey_is_bad_input_and_no_defect() {
    let site = Site::new("<label>Photo <input type=file></label>");
    for line in [
        "see-act click Photo --choose none.png",
        "see-act scroll top 100",
        "see-act click css:a[[",
    ] {
        let reply = judged(2, &site, &format!("{line}\nsee-act shot"));
        assert_eq!(defects(&reply), [""; 0]);
        reply
            .says("error", "line 1")
            .says("unexamined", "line 2, which was not reached");
    }
    let world = World::new();
    world.write("j", "see-act hover Photo");
    world
        .exits(2, &format!("crew qa {} --journey j", site.origin))
        .says("hint", "desktop:");
}

#[test]
fn a_page_that_ends_its_server_is_named() {
    let world = World::new();
    world.write(
        "app.mjs",
        "import { createServer } from 'node:http';
        createServer(({ url }, answer) => {
          answer.setHeader('Content-Type', 'text/html');
          answer.end('<a href=/report>Report</a>', () => url === '/report' && process.exit(1));
        }).listen(process.env.PORT, '127.0.0.1');",
    );
    world
        .exits(3, "crew qa --serve 'node app.mjs' --viewport desktop")
        .says("reason", "after /report was opened");
}

#[test]
fn one_declaration_is_one_defect_on_every_page_and_viewport_and_two_are_two() {
    let page = |title: &str| {
        format!(
            "<style>main {{ margin-left: 300px }} main > * {{ width: 200px }} aside {{ min-width: 3000px }}</style>
            <p><a href=/b>B</a><main><h1>{title} dashboard</h1><p>{title} totals</p><button>Export</button></main>"
        )
    };
    let site = Site::new(&page("Quarterly"));
    site.page("/b", &(page("Weekly") + "<aside>Wide</aside>"));
    let reply = World::new().exits(
        1,
        &format!(
            "crew qa {} --viewport mobile --viewport 400x800",
            site.origin
        ),
    );
    assert_eq!(defects(&reply).len(), 2, "{:?}", defects(&reply));
    assert_eq!(
        reply["findings"][0]["cause"]["declaration"],
        "margin-left: 300px"
    );
    assert_eq!(
        reply["findings"][1]["cause"]["declaration"],
        "min-width: 3000px"
    );
}

#[test]
fn a_folder_does_not_differ_from_itself_and_its_sandboxed_frame_has_its_assets() {
    let world = World::new();
    world.write(
        "app/index.html",
        "<p id=out></p><script>out.textContent = `Share ${location}`; throw location.host</script><iframe sandbox=allow-scripts src=demo.html></iframe>",
    );
    world.write("app/demo.html", "<p>Demo</p><script src=demo.js></script>");
    world.write("app/demo.js", "document.write('Drawn')");
    world.write("j", "see-act wait Drawn");
    let reply = world.ok("crew qa app --baseline app --journey j --viewport desktop");
    assert_eq!(reply.text("changes"), "");
}

#[test]
fn a_commands_verdict_depends_on_neither_the_caller_nor_an_earlier_journey() {
    let world = World::new().with("CI", "true").with("FORCE_COLOR", "1");
    world.write(
        "js/a.journey",
        "term-act start -- cat\nterm-act type hello --enter\nterm-act stop",
    );
    world.write(
        "js/b.journey",
        "term-act run --expect '[]' -- {cmd} -c 'echo \"[$CI$FORCE_COLOR]\"'",
    );
    world.write(
        "js/c.journey",
        "term-act run --env CI=1 --expect '[1]' -- {cmd} -c 'echo \"[$CI]\"'",
    );
    world.ok("crew qa --journey js -- sh");
}

#[test]
fn a_link_that_only_the_app_shell_answers_is_listed() {
    let world = World::new();
    world.write(
        "app/index.html",
        "<h1>Home</h1><a href=/pricing>Pricing</a>",
    );
    world.ok("crew qa app --viewport desktop").says(
        "unexamined",
        "/pricing, which shows the same as the first page",
    );
}

#[test]
fn a_module_that_is_answered_with_a_page_fails() {
    let site = Site::new("<h1>Shop</h1><script type=module src='/'></script>");
    judged(1, &site, "").says("reason", "failed-request: Failed to load module script");
}
