//! A repo's address, which is a path or a URL.

use std::path::Path;

use crew_evidence::Secrets;
use crew_evidence::secrets::MASK;

/// None for a repo that is reached by a URL.
pub fn local_path(repo: &str) -> Option<&Path> {
    Some(Path::new(repo.strip_prefix("file://").unwrap_or(repo))).filter(|path| path.is_absolute())
}

/// A URL as it may be shown.
pub fn without_password(repo: &str) -> String {
    if let Ok(mut url) = url::Url::parse(repo)
        && url.password().is_some()
        && url.set_password(Some(MASK)).is_ok()
    {
        return url.to_string();
    }
    Secrets::default().mask(repo).into_owned()
}
