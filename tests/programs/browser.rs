//! `see-act`. Pages `tell` their server what really happened to them.

mod acting;
mod connecting;
mod faults;
mod forms;
mod frames;
mod headers;
mod inspecting;
mod options;
mod reading;
mod settling;
mod sight;
mod storage;
mod widgets;

use crate::support::{Reply, Site, World};

/// A page that is open in a browser of its own.
struct Visit {
    world: World,
    site: Site,
}

impl Visit {
    fn to(page: &str) -> Self {
        Self::with(World::new(), page, "")
    }

    fn with(world: World, page: &str, flags: &str) -> Self {
        let visit = Self {
            world,
            site: Site::new(page),
        };
        visit.ok(&format!("open {} {flags}", visit.site.origin));
        visit
    }

    /// Replaces the page, and opens it.
    fn show(&self, page: &str) -> Reply {
        self.site.page("/", page);
        self.ok(&format!("open {}/", self.site.origin))
    }

    #[track_caller]
    fn ok(&self, words: &str) -> Reply {
        self.exits(0, words)
    }

    #[track_caller]
    fn exits(&self, exit: i32, words: &str) -> Reply {
        self.world.exits(exit, &format!("see-act {words}"))
    }

    #[track_caller]
    fn refused(&self, words: &str) -> Reply {
        self.exits(1, &format!("{words} --timeout 0.2"))
    }

    #[track_caller]
    fn heard(&self, wanted: &[&str]) {
        assert_eq!(self.site.heard(), wanted);
    }
}
