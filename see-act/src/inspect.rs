//! `inspect`: measures a page as a designer's eye would, and leaves it as it was.
//!
//! `Eye` does all the talking to the page. What it learns is a `Scene`, and every rule is a pure function of that.

mod causes;
mod doubts;
mod present;
mod stylesheets;
mod survey;
mod sweep;
mod views;

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use crew_evidence::Secrets;
use edit_image::Picture;

use see_act_layout::Inspection;
use see_act_layout::grouping::{self, Group, Key};
use see_act_layout::ink::Ink;
use see_act_layout::rules::{RULES, Rule, Snapshot, off_centre};
use see_act_layout::scene::{Scene, Trait};

use self::present::Gallery;
use self::survey::{Documents, MOST_ELEMENTS};
use self::views::View;
use crate::page::{Page, PageResult};
use crate::request::Widths;

/// Pictures of the window that one look may take to measure icons.
const MOST_VIEWS: usize = 24;
/// For putting the page back, which must happen even after the deadline.
const TIME_TO_TIDY: Duration = Duration::from_secs(10);

/// What one inspection is to do.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    /// The rules to leave out.
    pub ignored: &'a [String],
    /// Examine the page in its own viewport.
    pub here: bool,
    pub widths: Option<Widths>,
    pub explains: bool,
    /// Notes get crops too.
    pub pictures_notes: bool,
}

/// What earlier inspections of one document have learnt, and need not find out again.
#[derive(Default)]
pub struct Recall {
    /// By the look of the holder.
    inks: HashMap<u64, Option<Ink>>,
    doubts: HashMap<Key, doubts::Settled>,
    /// The findings that have been pictured and explained, by their keys.
    told: HashMap<String, crew_evidence::Finding>,
}

impl Recall {
    /// Keeps what has been told, and forgets what was measured.
    pub fn turn_the_page(&mut self) {
        (self.inks, self.doubts) = Default::default();
    }
}

pub struct Inspected {
    pub inspection: Inspection,
    /// The findings that `Recall` had not been told of.
    pub fresh: Vec<crew_evidence::Finding>,
    /// A PNG of their crops.
    pub sheet: Option<Vec<u8>>,
}

struct Eye<'a> {
    page: Page<'a>,
    secrets: &'a Secrets,
    recall: &'a mut Recall,
    brief: Brief<'a>,
    documents: Documents,
    /// Pictures of the page as the latest look found it.
    views: Vec<View>,
    /// The sessions in which style sheets are being followed.
    followed: BTreeSet<String>,
    unexamined: BTreeSet<String>,
    /// The window is not the tab's own, but one width of a sweep.
    is_swept: bool,
}

/// The page at one moment, and what the rules make of it.
struct Look {
    scene: Scene,
    groups: Vec<Group>,
}

pub fn inspect(
    page: &Page,
    secrets: &Secrets,
    brief: Brief,
    recall: &mut Recall,
) -> PageResult<Inspected> {
    let (views, followed, unexamined) = Default::default();
    let mut eye = Eye {
        page: page.clone(),
        secrets,
        recall,
        brief,
        documents: Documents::default(),
        views,
        followed,
        unexamined,
        is_swept: false,
    };
    page.run_everywhere("beginExamining");
    let inspected = eye.examine();
    eye.page = page.with_at_least(TIME_TO_TIDY);
    eye.stop_following_styles();
    eye.page.run_everywhere("endExamining");
    inspected
}

/// How the page stands after `pause`, with no rule applied.
pub fn glance(page: &Page, secrets: &Secrets, pause: Duration) -> PageResult<Inspection> {
    page.within(pause).wait_for(|_| None::<()>)?;
    page.run_everywhere("holdStill");
    let scene = Documents::default().survey(page, secrets);
    page.run_everywhere("endExamining");
    scene.map(|scene| Inspection::new(scene, Vec::new(), Vec::new()))
}

impl Eye<'_> {
    fn examine(&mut self) -> PageResult<Inspected> {
        let (mut gallery, here) = (
            Gallery::default(),
            self.look(if self.brief.here { &RULES } else { &[] })?,
        );
        self.present(
            &here,
            here.groups
                .iter()
                .map(|group| (group, Vec::new()))
                .collect(),
            &mut gallery,
        )?;
        if let Some(widths) = self.brief.widths {
            self.sweep(widths, &mut gallery)?;
        }
        let (found, fresh, crops) = gallery.finish();
        let sheet = (!crops.is_empty())
            .then(|| Picture::sheet(&crops))
            .transpose()?;
        let unexamined = std::mem::take(&mut self.unexamined).into_iter().collect();
        Ok(Inspected {
            inspection: Inspection::new(here.scene, found, unexamined),
            fresh,
            sheet,
        })
    }

    fn look(&mut self, rules: &[&'static Rule]) -> PageResult<Look> {
        let scene = self.survey()?;
        let rules: Vec<&Rule> = rules
            .iter()
            .copied()
            .filter(|rule| !self.brief.ignored.iter().any(|name| name == rule.name))
            .collect();
        let needs_pixels = rules.iter().any(|rule| rule.name == off_centre::RULE.name);
        let inks = if needs_pixels {
            self.measure_icons(&scene)?
        } else {
            HashMap::new()
        };
        let snapshot = Snapshot {
            scene: &scene,
            inks: &inks,
            is_touch: self.page.tab()?.viewport.is_touch(),
            is_swept: self.is_swept,
        };
        let groups = rules
            .iter()
            .flat_map(|rule| grouping::group(&scene, rule, rule.hits(&snapshot)))
            .collect();
        Ok(Look {
            groups: self.settle_doubts(&scene, groups)?,
            scene,
        })
    }

    fn survey(&mut self) -> PageResult<Scene> {
        self.scroll_home();
        self.views.clear();
        let scene = self.documents.survey(&self.page, self.secrets)?;
        let arriving = scene
            .all()
            .filter(|node| scene.node(*node).is(Trait::Arriving))
            .count();
        let gaps = [
            (
                scene.left_out,
                format!("elements, as only the first {MOST_ELEMENTS} are examined"),
            ),
            (
                scene.silent_frames,
                "of the page's frames, which did not answer".to_owned(),
            ),
            (
                arriving,
                "of the page's elements, part way through an animation".to_owned(),
            ),
        ];
        self.unexamined.extend(
            gaps.into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!("{count} {what}")),
        );
        Ok(scene)
    }

    fn measure_icons(&mut self, scene: &Scene) -> PageResult<HashMap<usize, Ink>> {
        let (mut inks, mut missed) = (HashMap::new(), false);
        for holder in off_centre::holders(scene) {
            let look = off_centre::look_of(scene, holder);
            if !self.recall.inks.contains_key(&look) {
                let may_take = self.views.len() < MOST_VIEWS && !self.is_out_of_time();
                match self.patch_of(scene, holder, may_take)? {
                    Some(patch) => drop(self.recall.inks.insert(look, patch.ink())),
                    None => missed |= !may_take,
                }
            }
            inks.extend(
                self.recall
                    .inks
                    .get(&look)
                    .copied()
                    .flatten()
                    .map(|ink| (holder, ink)),
            );
        }
        self.unexamined.extend(missed.then(|| {
            format!("the centring of some icons, which lie beyond the {MOST_VIEWS} windows that are pictured")
        }));
        Ok(inks)
    }

    /// Work that can be left out stops here, to leave time for the answer.
    fn is_out_of_time(&self) -> bool {
        Instant::now() + Duration::from_secs(1) > self.page.deadline
    }
}
