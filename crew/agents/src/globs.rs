//! Which files a role may read or write.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Paths in a repo. `*` stays within a folder, `**` crosses folders, and a folder's
/// name covers all that is in it.
pub struct Globs(GlobSet);

impl Globs {
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Self, String> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern
                .as_ref()
                .trim()
                .trim_start_matches("./")
                .trim_matches('/');
            let pattern = if matches!(pattern, "" | ".") {
                "**"
            } else {
                pattern
            };
            // `app/[id]/page.tsx` is a path as well as a pattern.
            for form in [
                pattern.to_owned(),
                format!("{pattern}/**"),
                globset::escape(pattern),
            ] {
                set.add(
                    GlobBuilder::new(&form)
                        .literal_separator(true)
                        .build()
                        .map_err(|error| error.to_string())?,
                );
            }
        }
        set.build().map(Self).map_err(|error| error.to_string())
    }

    /// Of patterns that were checked when they were given.
    pub fn of(patterns: &[impl AsRef<str>]) -> Self {
        Self::new(patterns).unwrap_or(Self(GlobSet::empty()))
    }

    /// What Tate may write and Hazel may read.
    pub fn public_docs() -> Self {
        Self::of(&["README*", "CHANGELOG*", "docs/**"])
    }

    pub fn cover(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_cover_what_a_person_means_by_them() {
        let globs = Globs::of(&["src/*.rs", "./web/", "app/[id]/page.tsx"]);
        assert!(
            ["src/a.rs", "web/a/b.css", "app/[id]/page.tsx"]
                .iter()
                .all(|path| globs.cover(path))
        );
        assert!(
            !["src/a/b.rs", "website/a", "a.rs"]
                .iter()
                .any(|path| globs.cover(path))
        );
    }
}
