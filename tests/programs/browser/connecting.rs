//! `--connect`, in a whole Chromium that a person is using.

use std::process::{Child, Stdio};

use super::Visit;
use crate::support::{Site, World, eventually};

struct PersonsBrowser(Child);

impl PersonsBrowser {
    /// Also returns its debugging address.
    fn showing(world: &World, page: &str) -> (Self, String) {
        let preferences =
            serde_json::json!({ "download": { "default_directory": world.path("Downloads") } });
        world.write("profile/Default/Preferences", preferences.to_string());
        world.write("Downloads/.keep", "");
        let flags = "--headless=new --no-sandbox --no-first-run --no-proxy-server --disable-background-networking \
            --password-store=basic --remote-debugging-port=0 --user-data-dir=profile \
            '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1'";
        let mut command = world.command(&format!(
            "term-act run --pipe --timeout 600 --dir other -- chromium {flags} {page}"
        ));
        let browser = Self(command.stdout(Stdio::null()).spawn().unwrap());
        eventually("it listens", || {
            world.read("profile/DevToolsActivePort").contains('\n')
        });
        let port = world
            .read("profile/DevToolsActivePort")
            .lines()
            .next()
            .unwrap()
            .to_owned();
        (browser, format!("http://127.0.0.1:{port}"))
    }
}

impl Drop for PersonsBrowser {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_persons_downloads_cookies_and_storage_stay_their_own() {
    let bank = Site::new(
        "<script>document.cookie = 'bank=1'; localStorage.bank = 1; tell('in'); fetch('/held').then(() => location = '/file.csv')</script>",
    );
    bank.page(
        "/widget",
        "<script>tell(document.cookie + ' ' + localStorage.bank)</script>",
    );
    let banks_origin = bank.origin.replace("127.0.0.1", "localhost");
    let page = format!(
        "<script>document.cookie = 'shop=1'; localStorage.shop = 1</script><a download=orders.txt href=data:,Two>Export</a>
         <iframe src={banks_origin}/widget></iframe><a href={banks_origin}/widget>Pay</a>"
    );
    let visit = Visit {
        world: World::new(),
        site: Site::new(&page),
    };
    let (_browser, address) = PersonsBrowser::showing(&visit.world, &banks_origin);
    eventually("the person is signed in", || {
        !bank.requests("/held").is_empty()
    });
    visit.ok(&format!("open {} --connect {address}", visit.site.origin));

    let ours = visit.ok("click Export");
    assert_eq!(
        std::fs::read_to_string(ours["downloads"][0]["path"].as_str().unwrap()).unwrap(),
        "Two"
    );
    bank.release();
    eventually("their download is in their folder", || {
        visit.world.read("Downloads/file.csv") == "a,b\n"
    });
    visit.ok("click Pay").lacks("downloads", "file.csv");
    assert_eq!(visit.world.files_holding("a,b"), "");

    visit.ok("state state.json");
    let state = visit.world.read("state.json");
    assert!(
        state.matches("\"shop\"").count() == 2 && !state.contains("bank"),
        "{state}"
    );
    visit.ok("state --clear");
    visit.ok("reload");
    assert_eq!(bank.heard().last().unwrap(), "bank=1 1");
}
