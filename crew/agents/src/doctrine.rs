//! Each surface's doctrine page. Every prompt gets its page from here.

use std::path::{Path, PathBuf};

use crew_evidence::Surface;

use crate::home::read_settings;

pub fn doctrine_page(surface: Surface) -> String {
    format!("{surface}-ux.md")
}

pub fn doctrine_path(home: &Path, surface: Surface) -> PathBuf {
    home.join("docs").join(doctrine_page(surface))
}

pub fn built_in(surface: Surface) -> &'static str {
    match surface {
        Surface::Artifact => include_str!("../doctrine/artifact-ux.md"),
        Surface::Terminal => include_str!("../doctrine/terminal-ux.md"),
    }
}

/// The home's own page, which a team may edit.
pub fn text(home: &Path, surface: Surface) -> crew_evidence::Result<String> {
    let path = doctrine_path(home, surface);
    if path.exists() {
        read_settings(&path)
    } else {
        Ok(built_in(surface).to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_page_explains_exactly_the_points_of_its_rubric() {
        for surface in Surface::ALL {
            let explained: Vec<_> = built_in(surface)
                .lines()
                .filter_map(|line| line.strip_prefix("**`")?.split('`').next())
                .collect();
            assert_eq!(
                explained,
                surface
                    .points()
                    .iter()
                    .map(|(id, _)| *id)
                    .collect::<Vec<_>>()
            );
        }
    }
}
