//! Which file answers a path, as on a static host.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::access;

const INDEX_FILE: &str = "index.html";
const NOT_FOUND_FILE: &str = "404.html";

/// The path in a link's `href`. Scripts and comments match too, so that links in them do not.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?is-u)<script\b.*?</script|<!--.*?-->|<a\s(?:[^>]*?\s)?href\s*=\s*["']?([^"'\s>?#]+)"#,
    )
    .expect("the pattern is valid")
});

pub(crate) enum Answer {
    File(PathBuf),
    Redirect(String),
    /// The site's own page for a path that it lacks.
    NotFoundPage(PathBuf),
    NotFound,
}

enum Entry {
    File(PathBuf),
    Folder,
    Withheld,
    Nothing,
}

pub(crate) fn answer(root: &Path, url_path: &str, is_navigation: bool) -> Answer {
    match own_answer(root, url_path) {
        Some(answer) => answer,
        None if is_navigation => fallback(root),
        None => Answer::NotFound,
    }
}

/// None if the site has nothing at this path.
fn own_answer(root: &Path, url_path: &str) -> Option<Answer> {
    let Some(relative) = access::relative_file(url_path) else {
        return Some(Answer::NotFound);
    };
    match entry(root, &relative) {
        Entry::File(file) => return Some(Answer::File(file)),
        Entry::Withheld => return Some(Answer::NotFound),
        Entry::Folder | Entry::Nothing => {}
    }
    // A page's relative links depend on the slash at the end of its path.
    let bare = url_path.trim_matches(['/', '\\']);
    let ends_in_a_slash = url_path.ends_with('/');
    let index = entry(root, &relative.join(INDEX_FILE));
    let mut page = relative.into_os_string();
    page.push(".html");
    match (index, entry(root, Path::new(&page))) {
        (Entry::File(index), _) if ends_in_a_slash => Some(Answer::File(index)),
        (_, Entry::File(page)) if !ends_in_a_slash => Some(Answer::File(page)),
        (Entry::File(_), _) => Some(Answer::Redirect(format!("/{bare}/"))),
        (_, Entry::File(_)) => Some(Answer::Redirect(format!("/{bare}"))),
        (Entry::Withheld, _) => Some(Answer::NotFound),
        _ => None,
    }
}

/// A single-page app answers every path with its index. In a site of many pages, that would hide dead links.
fn fallback(root: &Path) -> Answer {
    let index = match entry(root, Path::new(INDEX_FILE)) {
        Entry::File(file) => fs::read(&file).ok().map(|markup| (file, markup)),
        _ => None,
    };
    let not_found_page = match entry(root, Path::new(NOT_FOUND_FILE)) {
        Entry::File(file) => Some(file),
        _ => None,
    };
    match (index, not_found_page) {
        // A copy of the index is how a single-page app gets its shell from GitHub Pages.
        (Some((index, markup)), Some(page)) if fs::read(&page).is_ok_and(|its| its == markup) => {
            Answer::File(index)
        }
        (_, Some(page)) => Answer::NotFoundPage(page),
        (Some((index, markup)), None) if !links_to_another_page(root, &index, &markup) => {
            Answer::File(index)
        }
        _ => Answer::NotFound,
    }
}

fn links_to_another_page(root: &Path, index: &Path, markup: &[u8]) -> bool {
    let is_another_page = |href: &str| {
        let path = format!("/{}", href.trim_start_matches("./"));
        match own_answer(root, &path) {
            Some(Answer::File(file)) => {
                file != index
                    && file
                        .extension()
                        .is_some_and(|kind| kind == "html" || kind == "htm")
            }
            Some(Answer::Redirect(_)) => true,
            _ => false,
        }
    };
    LINK.captures_iter(markup)
        .filter_map(|link| str::from_utf8(link.get(1)?.as_bytes()).ok())
        .filter(|href| *href != ".")
        .any(is_another_page)
}

/// Symbolic links are resolved on every request, because a rebuild may have replaced any of
/// them, the root included.
fn entry(root: &Path, relative: &Path) -> Entry {
    let Ok(root) = root.canonicalize() else {
        return Entry::Nothing;
    };
    let Ok(file) = root.join(relative).canonicalize() else {
        return Entry::Nothing;
    };
    if !file.strip_prefix(root).is_ok_and(access::is_public) {
        return Entry::Withheld;
    }
    match file.metadata() {
        Ok(found) if found.is_file() => Entry::File(file),
        Ok(found) if found.is_dir() => Entry::Folder,
        _ => Entry::Withheld,
    }
}
