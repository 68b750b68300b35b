//! The result of one inspection:
//! its findings, and the scene, which can be compared with a baseline.

use std::collections::HashSet;
use std::fmt;

use crew_evidence::{Change, Finding};

use crate::compare::{self, Pairing};
use crate::geometry::Rect;
use crate::grouping::Group;
use crate::rules::Hit;
use crate::scene::{ElementId, Scene};

/// One state of a page, as `inspect` found it.
pub struct Inspection {
    scene: Scene,
    found: Vec<GroupedFinding>,
    unexamined: Vec<String>,
}

/// A finding, as a judge needs it.
pub struct Sighting {
    pub finding: Finding,
    /// Identifies it in any run, wherever its element sits.
    pub key: String,
    /// Whether the baseline has this rule on this element. None if the baseline lacks the element.
    pub is_old: Option<bool>,
}

#[derive(Clone)]
pub struct GroupedFinding {
    pub finding: Finding,
    pub key: String,
    members: Vec<Member>,
}

/// One of the like elements that share a finding.
#[derive(Clone)]
struct Member {
    element_id: ElementId,
    element: String,
    stable_selector: String,
    fault: String,
    area: Rect,
}

impl Member {
    fn of(scene: &Scene, hit: &Hit) -> Self {
        let element = scene.describe(hit.node);
        let stable_selector = scene.stable_selector(hit.node);
        Self {
            element_id: scene.element_id(hit.node),
            element,
            stable_selector,
            fault: hit.fault.clone(),
            area: hit.area,
        }
    }
}

impl GroupedFinding {
    /// The finding for a group, as yet with no selector, widths or cause.
    pub fn of(scene: &Scene, group: &Group) -> Self {
        let members = group
            .hits
            .iter()
            .map(|hit| Member::of(scene, hit))
            .collect();
        Self::from_members(
            Finding::new(group.rule.name, group.severity(), 0, ""),
            members,
        )
    }

    /// Completes a finding from its members, of which there is at least one.
    fn from_members(mut finding: Finding, members: Vec<Member>) -> Self {
        let Member {
            element,
            stable_selector,
            fault,
            area,
            ..
        } = &members[0];
        let more = if members.len() > 1 {
            format!(" (and {} more like it)", members.len() - 1)
        } else {
            String::new()
        };
        finding.message = format!("{element} {fault}{more}");
        finding.count = Some(members.len()).filter(|count| *count > 1);
        finding.element = Some(element.clone());
        finding.r#box = Some((*area).into());
        Self {
            key: format!("{} {element} in {stable_selector}", finding.rule),
            finding,
            members,
        }
    }

    fn sighting(self, is_old: Option<bool>) -> Sighting {
        Sighting {
            finding: self.finding,
            key: self.key,
            is_old,
        }
    }
}

impl Inspection {
    pub fn new(scene: Scene, found: Vec<GroupedFinding>, unexamined: Vec<String>) -> Self {
        Self {
            scene,
            found,
            unexamined,
        }
    }

    /// What it did not examine, and why.
    pub fn unexamined(&self) -> &[String] {
        &self.unexamined
    }

    /// Its findings. A group is split if the baseline has the fault on only some of them.
    pub fn sightings(&self, baseline: Option<&Self>) -> Vec<Sighting> {
        let Some(baseline) = baseline.filter(|_| !self.found.is_empty()) else {
            return self
                .found
                .iter()
                .map(|found| found.clone().sighting(None))
                .collect();
        };
        let twins = Pairing::of(&baseline.scene, &self.scene).twins(&baseline.scene, &self.scene);
        let faulty: HashSet<(&str, &ElementId)> = baseline
            .found
            .iter()
            .flat_map(|found| {
                found
                    .members
                    .iter()
                    .map(|member| (found.finding.rule.as_str(), &member.element_id))
            })
            .collect();
        let mut sightings = Vec::new();
        for found in &self.found {
            let is_old = |member: &Member| {
                twins
                    .get(&member.element_id)
                    .map(|twin| faulty.contains(&(found.finding.rule.as_str(), twin)))
            };
            for age in [Some(false), None, Some(true)] {
                let members: Vec<Member> = found
                    .members
                    .iter()
                    .filter(|member| is_old(member) == age)
                    .cloned()
                    .collect();
                let Some(lead) = members.first() else {
                    continue;
                };
                let mut finding = found.finding.clone();
                if lead.element_id != found.members[0].element_id {
                    finding.selector = Some(lead.stable_selector.clone());
                    finding.cause = None;
                }
                sightings.push(GroupedFinding::from_members(finding, members).sighting(age));
            }
        }
        sightings
    }

    /// How it differs from a baseline.
    /// `later` is that baseline a moment on, which shows what changes by itself.
    pub fn changes_from(&self, baseline: &Self, later: Option<&Self>) -> Vec<Change> {
        compare::changes(
            &baseline.scene,
            &self.scene,
            later.map(|later| &later.scene),
        )
    }
}

impl fmt::Debug for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.found.iter().map(|found| &found.key))
            .finish()
    }
}
