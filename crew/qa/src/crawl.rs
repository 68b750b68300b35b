//! Which of an app's own links `crew qa` follows when it has no journey. Pure.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crew_evidence::text::counted;
use see_act::{Link, LinkKind};
use url::Url;

/// Opening a link with such a word would change something, which only a journey may do.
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
/// How many of the links that are left for one reason are named.
const NAMED_LINKS: usize = 5;

/// The pages that are known, as paths, in the order in which they were first linked.
#[derive(Default)]
pub struct Crawl {
    pages: Vec<String>,
    known: HashSet<String>,
    visited: usize,
    left_alone: BTreeMap<Reason, BTreeSet<String>>,
    /// It learns of no more pages.
    is_closed: bool,
    /// Why the remaining pages are not opened, if that is not for lack of `--pages`.
    stopped: Option<&'static str>,
}

/// Why a link is not followed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Destructive,
    File,
    OtherSite,
}

impl Crawl {
    pub fn of_only(pages: &[String]) -> Self {
        Self {
            pages: pages.to_vec(),
            is_closed: true,
            ..Self::default()
        }
    }

    /// Learns of a page that is open, and of those that it links to.
    pub fn note(&mut self, url: &str, links: &[Link]) {
        let Some(here) = Url::parse(url).ok().filter(|_| !self.is_closed) else {
            return;
        };
        if self.pages.is_empty() {
            self.pages.push(path_of(&here));
            self.visited = 1;
        }
        self.known.insert(see_act::page_of(&path_of(&here)));
        for link in links {
            let Ok(url) = Url::parse(&link.url) else {
                continue;
            };
            let leads_here = see_act::page_of(url.as_str()) == see_act::page_of(here.as_str());
            if link.kind == LinkKind::Disabled || leads_here || !url.scheme().starts_with("http") {
                continue;
            }
            let path = path_of(&url);
            match reason_to_leave(link, &url, &here) {
                Some(Reason::OtherSite) => self.leave(
                    Reason::OtherSite,
                    &url[url::Position::BeforeHost..url::Position::AfterPort],
                ),
                Some(reason) => self.leave(reason, url.path()),
                None if self.known.insert(see_act::page_of(&path)) => self.pages.push(path),
                None => {}
            }
        }
    }

    fn leave(&mut self, reason: Reason, name: &str) {
        self.left_alone
            .entry(reason)
            .or_default()
            .insert(name.to_owned());
    }

    /// The next page to open, if fewer than `most` have been.
    pub fn next(&mut self, most: usize) -> Option<String> {
        if self.visited >= most || self.stopped.is_some() {
            return None;
        }
        let next = self.pages.get(self.visited)?.clone();
        self.visited += 1;
        Some(next)
    }

    pub fn stop(&mut self, why: &'static str) {
        self.stopped = Some(why);
    }

    /// Every link that was not followed, by its reason.
    pub fn unexamined(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        let unvisited = self.pages.len() - self.visited;
        if unvisited > 0 {
            let pages = counted(unvisited, "more page");
            gaps.push(match self.stopped {
                Some(why) => format!("{pages} that links lead to, {why}"),
                None => format!("{pages} that links lead to; --pages allows more"),
            });
        }
        for (reason, names) in &self.left_alone {
            let kind = match reason {
                Reason::Destructive => "links that sign out or change something",
                Reason::File => "links to files",
                Reason::OtherSite => "links to other sites",
            };
            let named: Vec<&str> = names.iter().take(NAMED_LINKS).map(String::as_str).collect();
            let mut gap = format!("{kind}: {}", named.join(", "));
            if names.len() > NAMED_LINKS {
                gap += &format!(" and {} more", names.len() - NAMED_LINKS);
            }
            gaps.push(gap);
        }
        gaps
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

fn reason_to_leave(link: &Link, url: &Url, here: &Url) -> Option<Reason> {
    if url.origin() != here.origin() || url.path().starts_with("//") {
        Some(Reason::OtherSite)
    } else if link.kind == LinkKind::Action
        || is_destructive(&url[url::Position::BeforePath..])
        || is_destructive(&link.words)
    {
        Some(Reason::Destructive)
    } else if link.kind == LinkKind::File || names_a_file(url) {
        Some(Reason::File)
    } else {
        None
    }
}

pub fn names_a_file(url: &Url) -> bool {
    let name = url.path().rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= 5
            && extension.starts_with(char::is_alphabetic)
            && !PAGE_EXTENSIONS.contains(&extension.to_lowercase().as_str())
    })
}

/// Letters count only within a word, as in `doLogout`, or as whole words, as in `log-out`.
fn is_destructive(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !matches!(*word, "" | "me"))
        .collect();
    let is_in = |word: &&str, verb: &str| {
        let is_done = word.strip_prefix(verb) == Some("d");
        (word.starts_with(verb) || word.ends_with(verb)) && !is_done
    };
    DESTRUCTIVE.iter().any(|verb| {
        words.iter().any(|word| is_in(word, verb))
            || words.windows(2).any(|pair| pair.concat() == *verb)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_page_of_the_app_is_opened_once_and_every_other_link_is_listed() {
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
        let links = links.map(|(path, words)| Link {
            url: format!("http://h{path}"),
            words: words.to_owned(),
            kind: LinkKind::Page,
        });
        let mut crawl = Crawl::default();
        crawl.note("http://h/", &links);
        assert_eq!(
            Vec::from_iter(std::iter::from_fn(|| crawl.next(4))),
            ["/about", "/#/settings", "/docs/v1.2"]
        );
        assert_eq!(
            crawl.unexamined(),
            [
                "1 more page that links lead to; --pages allows more",
                "links that sign out or change something: /session, /trips/3/delete",
                "links to files: /terms.PDF",
                "links to other sites: h:81"
            ]
        );
    }

    #[test]
    fn only_words_are_destructive_and_not_letters_that_meet_by_chance() {
        for text in [
            "/doLogout",
            "/log/out",
            "Sign me out",
            "/a?do=deleteItem",
            "/sign_off",
        ] {
            assert!(is_destructive(text), "{text}");
        }
        for text in [
            "/blog/offers",
            "/catalog/outlet",
            "Design office",
            "/deleted-items",
            "/code/letes",
        ] {
            assert!(!is_destructive(text), "{text}");
        }
    }
}
