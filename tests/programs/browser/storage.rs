//! Saved states, and the page's clock.

use super::Visit;
use crate::support::World;

const KEEPER: &str = r#"<h1>Keeper</h1><p id=out></p><button onclick="keep()">Keep</button><script>
const opening = indexedDB.open("auth", 3), store = (mode) => opening.result.transaction("users", mode).objectStore("users");
opening.onupgradeneeded = () => opening.result.createObjectStore("users").createIndex("by", ["name", "id"]);
opening.onsuccess = show;
function show() {
  store().get(["me", 1]).onsuccess = async ({ target: { result: me } }) => (out.textContent = !me ? "Nobody" : [
    me.name, me.since.getUTCFullYear(), me.key[1], me.roles.get("shop").has("admin"), me.self === me, await me.photo.text(),
    store().indexNames[0], sessionStorage.tab, localStorage.theme].join(" "));
}
async function keep() {
  sessionStorage.tab = "one";
  localStorage.theme = "dark";
  const me = { name: "Ada", since: new Date("2031-04-09"), key: new Uint8Array([1, 7]), photo: new Blob(["smile"]),
    roles: new Map([["shop", new Set(["admin"])]]), seal: await crypto.subtle.generateKey({ name: "HMAC", hash: "SHA-256" }, false, ["sign"]) };
  me.self = me;
  store("readwrite").put(me, ["me", 1]).onsuccess = show;
}
</script>"#;

#[test]
fn a_state_carries_session_storage_and_indexeddb_and_names_what_it_cannot() {
    let kept = "'Ada 2031 7 true true smile by one dark'";
    let visit = Visit::with(World::new(), KEEPER, "--expect Nobody");
    visit.ok(&format!("click Keep --expect {kept}"));
    visit
        .ok("state saved.json")
        .says("notes", "left out: a CryptoKey");
    visit.ok("close");
    // The second time, the page has the database open.
    for _ in 0..2 {
        visit.ok(&format!(
            "open {} --state saved.json --expect {kept}",
            visit.site.origin
        ));
    }
    visit.refused("back").says("error", "no earlier page");
    assert_eq!(visit.site.requests("/.crew-qa-scratch").len(), 0);
}

#[test]
fn a_clock_that_is_set_runs_on_in_the_page_its_frames_and_its_workers() {
    let visit = Visit::to("<h1>Clock</h1>");
    visit
        .site
        .script("/worker.js", "postMessage(new Date().getFullYear())");
    visit.site.page(
        "/frame",
        "<script>document.write('Frame ' + new Date().getFullYear())</script>",
    );
    visit.site.page(
        "/",
        r#"<p id=now></p><p id=more></p><iframe src="/frame"></iframe><script>
        const began = Date.now();
        now.textContent = [new Date().toISOString().slice(0, 15), new Intl.DateTimeFormat("en").format(), new Date(0).getUTCFullYear(), new Date() instanceof Date].join(" ");
        new Worker("/worker.js").onmessage = ({ data }) => setTimeout(() => (more.textContent = `Worker ${data} ${Date.now() > began}`), 20);
        </script>"#,
    );
    let expected = "--expect '2031-04-08T15:0 4/9/2031 1970 true' --expect 'Worker 2031 true' --expect 'Frame 2031'";
    visit.ok(&format!(
        "open / --time 2031-04-09 --timezone Asia/Tokyo {expected}"
    ));
    visit.ok(&format!("reload {expected}"));
    visit.ok("open / --time 1999-12-31T12:00Z --expect 1999-12-31T12:0 --expect 'Worker 1999'");
    visit.exits(2, "open / --time tomorrow");
}
