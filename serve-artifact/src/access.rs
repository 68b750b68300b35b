//! Which requests may have which files. Pure.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

/// The file that a URL's path names below the root, unless it is withheld.
pub(crate) fn relative_file(url_path: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(url_path).decode_utf8().ok()?;
    let file: PathBuf = decoded.split('/').filter(|name| !name.is_empty()).collect();
    (!decoded.contains('\0') && is_public(&file)).then_some(file)
}

/// No dotfile but `.well-known`, no way up, and none of the server's own code.
pub(crate) fn is_public(file: &Path) -> bool {
    let is_plain = |part| match part {
        Component::Normal(name) => {
            name == ".well-known" || !name.as_encoded_bytes().starts_with(b".")
        }
        _ => false,
    };
    file.components().all(is_plain) && !file.starts_with("server/dist")
}

/// Whether a Host header names this machine.
/// Another name could be a site that has pointed its DNS here.
pub(crate) fn is_own_host(host: &str, allowed: &[String]) -> bool {
    let without_port = |host: &str| match host.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => {
            name.to_ascii_lowercase()
        }
        _ => host.to_ascii_lowercase(),
    };
    let name = without_port(host);
    matches!(name.as_str(), "" | "localhost" | "127.0.0.1" | "[::1]")
        || name.ends_with(".localhost")
        || allowed.iter().any(|allowed| without_port(allowed) == name)
}

/// Whether a browser sent a request for a page of another origin, by its `Origin` and
/// `Sec-Fetch-Site` headers.
pub(crate) fn is_from_another_site(origin: &str, fetch_site: &str, host: &str) -> bool {
    let is_own = origin
        .split_once("://")
        .is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(host));
    matches!(fetch_site, "cross-site" | "same-site") || (!origin.is_empty() && !is_own)
}

/// Whether a person is going to a page, by the `Sec-Fetch-Mode` and `Accept` headers.
/// A dot in the path says nothing.
pub(crate) fn is_navigation(fetch_mode: &str, accept: &str) -> bool {
    if fetch_mode.is_empty() {
        accept.contains("text/html")
    } else {
        fetch_mode == "navigate"
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn dotfiles_and_ways_up_are_withheld_however_they_are_spelt() {
        for path in [
            "/.env",
            "/%2eenv",
            "/a/.git/config",
            "/.well-known/../x",
            "/..%2fx",
            "/a%00",
            "/server/dist/actions.js",
        ] {
            assert_eq!(relative_file(path), None, "{path}");
        }
        assert_eq!(
            relative_file("//caf%C3%A9/a%20b.txt"),
            Some("café/a b.txt".into())
        );
        assert_eq!(
            relative_file("/.well-known/app.json"),
            Some(".well-known/app.json".into())
        );
    }

    #[test]
    fn only_this_machine_and_allowed_names_are_hosts() {
        let allowed = ["Trips.test".to_owned()];
        for (host, is_own) in [
            ("localhost:80", true),
            ("[::1]", true),
            ("trips.TEST:9", true),
            ("localhost.other.test", false),
        ] {
            assert_eq!(is_own_host(host, &allowed), is_own, "{host}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_path_leaves_the_root(path in "(/|\\.|\\.\\.|%2e|%2f|%2F|%5c|%25|%|a|\\.well-known){0,10}") {
            if let Some(file) = relative_file(&path) {
                prop_assert!(file.components().all(|part| matches!(part, Component::Normal(_))));
            }
        }
    }
}
