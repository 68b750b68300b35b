//! Which of an app's own links `crew qa` follows when it has no journey. Pure.

use url::Url;

/// Opening such a link would change something, which only a journey may do.
const DESTRUCTIVE: [&str; 8] = [
    "logout",
    "signout",
    "logoff",
    "signoff",
    "delete",
    "remove",
    "destroy",
    "unsubscribe",
];
const PAGE_EXTENSIONS: [&str; 7] = ["html", "htm", "xhtml", "php", "asp", "aspx", "jsp"];

/// The pages that are known, as paths, in the order in which they were first linked.
#[derive(Default)]
pub struct Crawl {
    pages: Vec<String>,
    visited: usize,
}

impl Crawl {
    /// Learns of a page that is open, and of those that it links to.
    pub fn note(&mut self, url: &str, links: &[(String, String)]) {
        let Ok(here) = Url::parse(url) else { return };
        if self.pages.is_empty() {
            self.pages.push(path_of(&here));
            self.visited = 1;
        }
        for (link, words) in links {
            if let Ok(link) = Url::parse(link)
                && is_worth_following(&link, words, &here)
            {
                self.add(path_of(&link));
            }
        }
    }

    fn add(&mut self, path: String) {
        let page = see_act::page_of(&path);
        if !self
            .pages
            .iter()
            .any(|known| see_act::page_of(known) == page)
        {
            self.pages.push(path);
        }
    }

    /// The next page to open, if fewer than `most` have been.
    pub fn next(&mut self, most: usize) -> Option<String> {
        if self.visited >= most {
            return None;
        }
        let next = self.pages.get(self.visited)?.clone();
        self.visited += 1;
        Some(next)
    }

    pub fn unvisited(&self) -> usize {
        self.pages.len() - self.visited
    }
}

fn path_of(url: &Url) -> String {
    let path = &url[url::Position::BeforePath..];
    if see_act::page_of(path).contains('#') {
        path
    } else {
        &url[url::Position::BeforePath..url::Position::AfterQuery]
    }
    .to_owned()
}

fn is_worth_following(link: &Url, words: &str, here: &Url) -> bool {
    let letters = format!("{}{words}", &link[url::Position::BeforePath..])
        .to_lowercase()
        .replace(|c: char| !c.is_alphabetic(), "");
    let extension = link
        .path()
        .rsplit('/')
        .next()
        .and_then(|name| name.rsplit_once('.'))
        .map(|(_, extension)| extension.to_lowercase());
    let is_a_file = extension.is_some_and(|extension| {
        extension.len() <= 5
            && extension.starts_with(char::is_alphabetic)
            && !PAGE_EXTENSIONS.contains(&extension.as_str())
    });
    link.origin() == here.origin()
        && !link.path().starts_with("//")
        && !is_a_file
        && !DESTRUCTIVE.iter().any(|word| letters.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_page_of_the_app_is_opened_once_and_nothing_that_would_change_it() {
        let links = [
            ("/index.html#top", "Top"),
            ("/about#team", "About"),
            ("/about", "About"),
            ("/#/settings", "Settings"),
            ("/docs/v1.2", "Docs"),
            ("/terms.PDF", "Terms"),
            ("/session?do=end", "Log out"),
            ("/trips/3/delete", "Bin"),
            (":81/other", "Elsewhere"),
            ("/last.html", "Last"),
        ];
        let mut crawl = Crawl::default();
        crawl.note(
            "http://h/",
            &links.map(|(path, words)| (format!("http://h{path}"), words.to_owned())),
        );
        assert_eq!(
            Vec::from_iter(std::iter::from_fn(|| crawl.next(4))),
            ["/about", "/#/settings", "/docs/v1.2"]
        );
        assert_eq!(crawl.unvisited(), 1);
    }
}
