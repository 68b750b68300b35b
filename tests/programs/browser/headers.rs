use super::Visit;
use crate::support::{Site, World};

fn sent(site: &Site, path: &str, header: &str) -> Vec<bool> {
    site.requests(path)
        .iter()
        .map(|head| head.to_lowercase().contains(header))
        .collect()
}

#[test]
fn a_header_goes_to_the_origin_that_was_opened_and_to_no_other() {
    let other = Site::new("<h1>Elsewhere</h1>");
    let elsewhere = other.origin.replace("127.0.0.1", "localhost");
    other.page("/frame", "<img src=/from-frame>");
    let page = format!(
        "<iframe src={elsewhere}/frame></iframe><iframe src=/own-frame></iframe><img src={0}/other-port><img src=/redirect?{0}/redirected>
         <a href=/popup target=_blank>More</a><script>fetch('/api', {{ method: 'POST', body: 'Hi' }}); new Worker(URL.createObjectURL(new Blob([`fetch('${{origin}}/from-worker')`])))</script>",
        other.origin
    );
    let visit = Visit::with(
        World::new(),
        &page,
        "--header 'Authorization: Bearer medlar-41' --header 'Cookie: id=7'",
    );
    crate::support::eventually("the worker asks", || {
        !visit.site.requests("/from-worker").is_empty()
    });
    visit.ok("click More");
    visit.ok(&format!("open {}/redirect?{elsewhere}/", visit.site.origin));
    visit.exits(
        1,
        &format!("open {elsewhere}/redirect?{}/back", visit.site.origin),
    );
    for header in ["authorization: bearer medlar-41", "cookie: id=7"] {
        for path in ["/", "/own-frame", "/api", "/from-worker", "/popup", "/back"] {
            assert_eq!(sent(&visit.site, path, header), [true], "{path} {header}");
        }
        for path in ["/", "/frame", "/from-frame", "/other-port", "/redirected"] {
            assert_eq!(sent(&other, path, header), [false], "{path} {header}");
        }
    }
}
