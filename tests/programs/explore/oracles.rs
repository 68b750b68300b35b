//! Each fault that exploring can notice, beside its fixed twin and the honest things that look like it.

use super::{EXPLORE, HEAD, journeys, rules};
use crate::support::{Site, World};

/// The page is written with `BROKEN` true and false. The journeys that the first gives must pass on the second,
/// which must pass an exploration of its own.
#[track_caller]
fn finds(expected: &[&str], page: &str) {
    let world = World::new();
    for (folder, is_broken) in [("broken", true), ("fixed", false)] {
        let script = format!("<script>const BROKEN = {is_broken}</script>");
        world.write(
            &format!("{folder}/index.html"),
            format!("{HEAD}{script}{page}"),
        );
    }
    let found = world.exits(1, &format!("crew qa broken {EXPLORE}"));
    assert_eq!(rules(&found), expected, "{}", found["findings"]);
    world.ok(&format!(
        "crew qa fixed --viewport desktop {}",
        journeys(&found)
    ));
    world.ok(&format!("crew qa fixed {EXPLORE}"));
    world.ok("crew verify");
}

#[test]
fn text_that_is_junk_markup_or_undone_by_a_reload() {
    finds(
        &["junk-text", "not-saved", "rendered-markup"],
        r#"<main><h1>Notes</h1><p>Fix undefined behaviour in the parser</p><code>null</code><ul id=list></ul>
        <form id=form><input id=note aria-label=Note><button>Add note</button></form>
        <select id=unit aria-label=Unit><option>words<option>letters</select><p id=total></p></main><script>
        const notes = JSON.parse(localStorage.notes ?? '["Water the plants"]');
        localStorage.notes = JSON.stringify(notes);
        function draw() {
          list.replaceChildren(...notes.map((text) =>
            Object.assign(document.createElement("li"), { [BROKEN ? "innerHTML" : "textContent"]: text })));
          total.textContent = `Length: ${notes.length * { words: 3, letters: BROKEN ? undefined : 9 }[unit.value]}`;
        }
        unit.onchange = draw;
        form.onsubmit = (event) => {
          event.preventDefault();
          if (note.value.trim()) notes.push(note.value);
          if (!BROKEN) localStorage.notes = JSON.stringify(notes);
          form.reset();
          draw();
        };
        draw()</script>"#,
    );
}

#[test]
fn amounts_that_are_joined_as_text_and_not_added() {
    finds(
        &["junk-text"],
        r#"<main><h1>Costs</h1><form id=form><input id=amount type=number step=0.01 required aria-label=Amount>
        <button>Add cost</button></form><p id=total></p></main><script>
        let sum = 920;
        form.onsubmit = (event) => {
          event.preventDefault();
          sum += BROKEN ? amount.value : amount.valueAsNumber;
          total.textContent = `Total: ${Number(sum).toFixed(2)}`;
          form.reset();
        }</script>"#,
    );
}

#[test]
fn a_layout_that_only_a_long_word_breaks_says_so_and_comes_last() {
    let world = World::new();
    let page = r#"<main><h1>Books</h1><p id=shelf></p><p id=price></p>
        <form id=form><input id=book aria-label=Title><button>Add book</button></form>
        <button onclick="price.textContent = `Total: ${0 / 0}`">Show total</button></main><script>
        shelf.style = "overflow-wrap: normal; font-size: 32px";
        form.onsubmit = (event) => {
          event.preventDefault();
          shelf.textContent = book.value || "Give a title";
          form.reset();
        }</script>"#;
    world.write("app/index.html", format!("{HEAD}{page}"));
    let found = world.exits(1, &format!("crew qa app {EXPLORE}"));
    assert_eq!(found["findings"][0]["rule"], "junk-text", "{found:?}");
    found.says("findings", "once a word as long as a pasted link");
}

#[test]
fn a_field_with_junk_a_deletion_that_is_not_stored_and_a_pager_that_only_redraws() {
    finds(
        &["dead-control", "junk-text", "not-saved"],
        r#"<main><h1>Guests</h1><ul id=list></ul><p id=place></p><button id=next>Next</button>
        <p><button onclick="add()">Add a guest</button></p><p id=edit hidden>
        <input id=meal aria-label=Meal></p></main><script>
        let guests = JSON.parse(localStorage.guests ?? '["Ada Byron", "Idris Khan", "Mei Tanaka", "Noor Haddad"]');
        let page = 1;
        const store = () => (localStorage.guests = JSON.stringify(guests));
        function add() { guests.unshift(`Guest of honour ${guests.length}`); store(); draw() }
        function draw() {
          list.innerHTML = guests.slice(page * 3 - 3, page * 3)
            .map((name) => `<li><span>${name}</span><button>Edit</button><button>Delete</button>`).join("");
          place.textContent = `Page ${page} of 2`;
          next.disabled = page === 2;
        }
        next.onclick = () => { page += !BROKEN; draw() };
        list.onclick = ({ target }) => {
          if (target.textContent === "Edit") { edit.hidden = !edit.hidden; meal.value = BROKEN ? undefined : "Fish" }
          if (target.textContent !== "Delete") return;
          guests = guests.filter((name) => name !== target.parentNode.firstChild.textContent);
          if (!BROKEN) store();
          draw();
        };
        draw()</script>"#,
    );
}

#[test]
fn a_form_that_forgets_or_submits_twice() {
    finds(
        &["double-submit", "lost-text"],
        r#"<main><h1>Orders</h1><form id=form><input id=who aria-label=Name><input id=where aria-label=Street>
        <button id=go>Place order</button></form><p id=said role=alert class=error></p><ul id=list></ul></main><script>
        form.onsubmit = (event) => {
          event.preventDefault();
          said.textContent = who.value.trim() ? "" : "Please give a name.";
          if (said.textContent) return BROKEN && form.reset();
          const item = Object.assign(document.createElement("li"), { textContent: who.value });
          go.disabled = !BROKEN;
          setTimeout(() => { list.append(item); form.reset(); go.disabled = false }, 150);
        }</script>"#,
    );
}

#[test]
fn a_dead_button_a_dead_menu_item_and_a_dialog_that_stays() {
    finds(
        &["dead-control", "dead-control", "stuck-dialog"],
        r#"<main><h1>Report</h1><p id=said>Ready</p>
        <button onclick="if (!BROKEN) said.append(' Exported.')">Export</button>
        <button onclick="navigator.clipboard.writeText('link')">Copy link</button>
        <button>Clear filters</button><button>Previous</button><button tabindex=-1>Step two</button>
        <span role=button tabindex=0>Sea view <b style="cursor: pointer" onclick="parentNode.remove()">×</b></span>
        <a href=#report onclick="return false">This report</a><button disabled>Merge</button>
        <button aria-haspopup=menu onclick="menu.hidden = !menu.hidden">More</button>
        <div id=menu role=menu hidden onclick="hidden = true">
          <button role=menuitem onclick="if (!BROKEN) said.append(' Copied.')">Duplicate</button>
          <button role=menuitem onclick="note.textContent = 'With a cover'">Add a cover</button>
          <button role=menuitem>Light</button></div>
        <button onclick="help.showModal()">Help</button></main>
        <dialog id=help><h2>How it works</h2><p id=note></p>
        <button onclick="localStorage.seen = 1; if (!BROKEN) help.close()">Close</button></dialog>"#,
    );
}

#[test]
fn a_spinner_that_stays_and_a_back_that_does_nothing() {
    finds(
        &["broken-back", "endless-spinner"],
        r##"<style>i { display: inline-block; animation: turn 20s linear infinite } @keyframes turn { to { rotate: 1turn } }</style>
        <nav><i>*</i><a href="#/">Home</a><a href="#/stock">Stock</a></nav><main id=view></main><script>
        function draw() {
          view.innerHTML = location.hash === "#/stock"
            ? "<h1>In stock</h1><button onclick='count()'>Count</button><p id=said></p>"
            : "<h1>Welcome</h1><p>Coming soon…</p>";
        }
        function count() {
          said.textContent = "Loading…";
          const line = said;
          if (!BROKEN) setTimeout(() => { line.textContent = "There are 3" }, 900);
        }
        addEventListener("click", (event) => event.target.href && setTimeout(draw));
        if (!BROKEN) addEventListener("popstate", draw);
        draw()</script>"##,
    );
}

#[test]
fn a_refusal_with_a_message_is_no_defect_and_a_journey_through_one_allows_it() {
    let site = Site::new(
        r#"<main><h1>Join</h1><form id=form><input id=code aria-label=Code><button>Apply</button></form><p id=said></p>
        <button id=help hidden onclick="support.open()">Get help</button></main><script>
        form.onsubmit = async (event) => {
          event.preventDefault();
          await fetch("/status/422", { method: "POST" });
          said.textContent = "We do not know that code.";
          help.hidden = false;
        }</script>"#,
    );
    let world = World::new();
    let found = world.exits(
        1,
        &format!("crew qa {} {EXPLORE} --before true", site.origin),
    );
    assert_eq!(rules(&found), ["exception"]);
    let lines = super::lines_of(super::defects(&found)[0]);
    assert_eq!(
        lines,
        [
            "see-act click button:Apply --allow-request \"/status/*=422\"",
            "see-act click \"button:Get help\""
        ]
    );
}

#[test]
fn an_address_that_was_made_up_and_a_page_that_was_closed_are_no_defects() {
    let world = World::new();
    let page = r#"<main id=main><h1>Feeds</h1><form id=form><input id=feed type=url aria-label=Feed><button>Load</button></form>
        <ul id=list></ul><button onclick="main.replaceChildren()">Close all</button></main><nav>Reader</nav><script>
        form.onsubmit = (event) => {
          event.preventDefault();
          const say = (text) => list.append(Object.assign(document.createElement("li"), { textContent: text }));
          fetch(feed.value).then(() => say("Loaded"), () => say(`No answer from ${feed.value}`));
        }</script>"#;
    world.write("reader/index.html", format!("{HEAD}{page}"));
    let browser = crate::support::in_project("tests/apps/browser");
    let (exit, said) = world.shell(&format!(
        "CREW_BROWSER={} crew qa reader {EXPLORE}",
        browser.display()
    ));
    assert_eq!(exit, Some(0), "{said}");
}

#[test]
fn what_does_not_show_again_from_a_fresh_start_is_only_a_note() {
    // The server answers the second request for the script with one that works.
    let site = Site::new(
        "<h1>Shop</h1><button onclick=\"import('/buy.js')\">Look</button><p id=said></p>",
    );
    site.script("/buy.js", "basket.add()");
    let world = World::new();
    let run = world.spawn(&format!("crew qa --json {} {EXPLORE}", site.origin));
    crate::support::eventually("the script has been sent", || {
        !site.requests("/buy.js").is_empty()
    });
    site.script("/buy.js", "said.append('Here')");
    let reply = crate::support::Reply::of(run);
    assert_eq!(reply["verdict"], "PASS");
    reply
        .says("findings", "basket is not defined")
        .says("findings", "did not show it");
}
