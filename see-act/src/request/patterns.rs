//! Patterns for URLs and requests.

use std::fmt::{self, Display};
use std::str::FromStr;

use crew_evidence::argument::BadArgument;
use crew_evidence::text_argument;
use regex::Regex;

/// `*` is anything but a slash, `**` is anything, and `{a,b}` is either.
/// It matches a whole URL or its path, with or
/// without the query and the fragment.
#[derive(Clone, Debug)]
pub struct UrlGlob {
    text: String,
    pattern: Regex,
}

/// `GLOB` or `GLOB=STATUS`.
#[derive(Clone, Debug)]
pub struct RequestPattern {
    pub glob: UrlGlob,
    status: Option<u16>,
}

text_argument!(UrlGlob, RequestPattern);

impl UrlGlob {
    pub fn matches(&self, url: &str) -> bool {
        let path = url
            .split_once("://")
            .and_then(|(_, rest)| rest.find('/').map(|at| &rest[at..]))
            .unwrap_or(url);
        let forms = |whole: &str| {
            let until = |marks: &[char]| whole.split(marks).next().unwrap_or(whole);
            [whole, until(&['#']), until(&['?', '#'])]
                .iter()
                .any(|form| self.pattern.is_match(form))
        };
        forms(url) || forms(path)
    }
}

impl FromStr for UrlGlob {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let mut pattern = String::from("^");
        let mut is_in_braces = false;
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '*' if text == "*" || characters.next_if_eq(&'*').is_some() => {
                    pattern.push_str(".*")
                }
                '*' => pattern.push_str("[^/]*"),
                '{' | '}' => {
                    is_in_braces = character == '{';
                    pattern.push(if is_in_braces { '(' } else { ')' });
                }
                ',' if is_in_braces => pattern.push('|'),
                // A browser gives spaces and accents percent-encoded.
                _ if character == ' ' || !character.is_ascii() => {
                    let encoded: String = character
                        .to_string()
                        .bytes()
                        .map(|byte| format!("%{byte:02X}"))
                        .collect();
                    pattern.push_str(&format!("({character}|{encoded})"));
                }
                _ => pattern.push_str(&regex::escape(&character.to_string())),
            }
        }
        let pattern = Regex::new(&(pattern + "$"))
            .ok()
            .filter(|_| !text.is_empty());
        Ok(Self {
            text: text.to_owned(),
            pattern: pattern.ok_or("a glob is like /api/* or **/trips/{new,7}")?,
        })
    }
}

impl Display for UrlGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl RequestPattern {
    /// `status` is None for a request that got no answer.
    pub fn matches(&self, url: &str, status: Option<u16>) -> bool {
        self.status.is_none_or(|wanted| Some(wanted) == status) && self.glob.matches(url)
    }
}

impl FromStr for RequestPattern {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match text
            .rsplit_once('=')
            .map(|(glob, status)| (glob, status.trim().parse()))
        {
            Some((glob, Ok(status @ 100..600))) => Ok(Self {
                glob: glob.parse()?,
                status: Some(status),
            }),
            Some((glob, _)) if !glob.contains('?') => {
                Err("a status is a number from 100 to 599, as in /api/*=404".into())
            }
            _ => Ok(Self {
                glob: text.parse()?,
                status: None,
            }),
        }
    }
}

impl Display for RequestPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.glob,
            self.status
                .map_or(String::new(), |status| format!("={status}"))
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_matches_the_url_or_its_path() {
        let url = "http://127.0.0.1:80/api/caf%C3%A9/7?day=2#map";
        for glob in [
            "**/api/**",
            "/api/*/7",
            "/api/café/{6,7}",
            "**?day=*",
            "**#map",
            "*",
            "http://127.0.0.1:*/**",
        ] {
            assert!(glob.parse::<UrlGlob>().unwrap().matches(url), "{glob}");
        }
        for glob in ["/api/*", "/api", "**/8", "/ap?/**"] {
            assert!(!glob.parse::<UrlGlob>().unwrap().matches(url), "{glob}");
        }
    }

    #[test]
    fn a_status_is_told_from_a_query() {
        assert!(
            "/a?page=2"
                .parse::<RequestPattern>()
                .unwrap()
                .matches("http://h/a?page=2", Some(500))
        );
        assert!(
            !"/a=404"
                .parse::<RequestPattern>()
                .unwrap()
                .matches("http://h/a", Some(500))
        );
        assert!("/a=5xx".parse::<RequestPattern>().is_err());
    }
}
