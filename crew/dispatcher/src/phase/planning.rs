//! Triage and map: deciding what to build, and what proof it needs.

use crew_agents::{Markers, ReplyError, Role, prompt};
use crew_evidence::Surface;

use super::product::program_name;
use super::{PhaseResult, PhaseRun, bad_reply};
use crate::card::Card;
use crate::pipeline::{Layer, Outcome, ParkCode, PhaseError, Snapshot, Workflow};
use crate::release::Releases;
use crate::upgrade::{Lineage, crew_needed, lineage, too_old};

const MOST_TARGETS: usize = 20;

fn targets(markers: &Markers, surface: Option<Surface>) -> Result<Vec<String>, ReplyError> {
    let Some(surface) = surface else {
        return Ok(Vec::new());
    };
    let targets = markers
        .json::<Vec<String>>(prompt::targets(surface).0)?
        .concat();
    let is_usable = |target: &&String| match surface {
        Surface::Artifact => target.starts_with('/') && !target.starts_with("//"),
        Surface::Terminal => shell_words::split(target).is_ok_and(|words| !words.is_empty()),
    };
    match targets.iter().find(|target| !is_usable(target)) {
        Some(target) => Err(format!(
            "gave the target {target:?}, where the form is {}",
            prompt::targets(surface).1
        )),
        None => Ok(targets.into_iter().take(MOST_TARGETS).collect()),
    }
}

impl PhaseRun<'_> {
    fn product_in_words(&self) -> String {
        let project = self.task.project;
        let program = program_name(project);
        let gates = project.gate.iter().map(|gate| {
            format!(
                "- The gate `{}` runs in every round: `{}`",
                gate.name, gate.value
            )
        });
        let live = project.live_gate.iter().map(|gate| {
            format!(
                "- The gate `{}` runs if the card names it in `live`: `{}`",
                gate.name, gate.value
            )
        });
        let facts = [
            program.map(|name| format!("- Its program is on PATH as `{name}`.")),
            project
                .build
                .as_ref()
                .map(|build| format!("- It is built by `{build}`.")),
        ];
        facts
            .into_iter()
            .flatten()
            .chain(gates)
            .chain(live)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The trusted base, or None if that has passed the move.
    /// Much may have changed since the task was filed.
    fn base_of_a_move(&self, moved_to: &Snapshot, tip: &Snapshot) -> PhaseResult<Option<Snapshot>> {
        let trusted = self.trusted_base()?;
        let Lineage::Follows(base) =
            lineage(&self.git, trusted.as_deref(), moved_to, tip).map_err(PhaseError::Parked)?
        else {
            return Ok(None);
        };
        let running = Releases::of(self.context).current()?.version;
        match crew_needed(&self.git, moved_to, &running).map_err(PhaseError::Parked)? {
            Some(needed) => Err(PhaseError::Parked(too_old(&needed, &running))),
            None => Ok(Some(self.git.snapshot_at(&base)?)),
        }
    }

    /// What would stop the task later is found before a model is paid.
    fn require_working_git(&self, base: &Snapshot) -> PhaseResult<()> {
        if let Some(why) = self.git.lack_of_lfs(base) {
            return Err(PhaseError::Parked(
                ParkCode::BaselineUnavailable.because(why),
            ));
        }
        if self.git.signs_commits()
            && self.task.request.moved_to.is_none()
            && let Err(failure) = self.git.commit(&base.tree, &[], "A trial of signing")
        {
            let why = format!("you sign your commits, and the crew cannot: {failure}");
            return Err(PhaseError::Parked(ParkCode::PushRefused.because(why)));
        }
        Ok(())
    }

    pub(super) fn triage(&mut self) -> PhaseResult {
        let tip = self.tip()?;
        let task_request = self.input.task.request;
        let surface = self.task.project.surface();
        let is_a_bug = task_request.workflow == Workflow::Bugfix;
        let (subject, change, base) = match &task_request.moved_to {
            Some(moved_to) => {
                let Some(base) = self.base_of_a_move(moved_to, &tip)? else {
                    return Ok(Outcome::Finished(
                        "done: not needed, as a later commit is the trusted base".to_owned(),
                    ));
                };
                (moved_to, self.git.diff(&base, moved_to)?, base)
            }
            None => (&tip, String::new(), tip.clone()),
        };
        self.require_working_git(&base)?;
        self.require_fenced_product(&base)?;
        let wanted = [
            Some(prompt::EXPERIENTIAL),
            surface.map(|surface| prompt::targets(surface).1),
            is_a_bug.then_some(prompt::LAYER),
        ];
        let prompt = self
            .prompt(Role::Sage)?
            .section("The project", self.product_in_words())
            .quoting("The change, which is in your checkout already", change)
            .asking_for(&wanted.into_iter().flatten().collect::<Vec<_>>());
        let answer = self.ask_in_copy(Role::Sage, prompt, subject)?;
        let markers = answer.markers();
        let layers = [
            ("artifact", Layer::Artifact),
            ("engine", Layer::Engine),
            ("docs", Layer::Docs),
        ];
        let read = || {
            Ok(Outcome::Triaged {
                is_experiential: markers.choice("experiential", &[("yes", true), ("no", false)])?,
                layer: is_a_bug
                    .then(|| markers.choice("layer", &layers))
                    .transpose()?,
                targets: targets(&markers, surface)?,
                said: answer.handoff(),
                base,
            })
        };
        read().map_err(bad_reply(Role::Sage))
    }

    pub(super) fn map(&mut self) -> PhaseResult {
        let progress = self.input.progress;
        let project = self.input.task.project;
        let wanted = [
            Some(prompt::CARD),
            project.surface().map(|surface| prompt::targets(surface).1),
        ];
        let prompt = self
            .prompt(Role::Mara)?
            .section("The project", self.product_in_words())
            .passing_on("What Sage found", Some(&progress.triage))
            .quoting("The bug, reproduced", progress.reproduction.as_deref().unwrap_or_default())
            .section("The baseline", progress.baseline.join("\n"))
            .section("The card", "Only `goal` and `files` are required. Tate writes the public docs, so leave those out. Add targets only if Sage missed some.")
            .asking_for(&wanted.into_iter().flatten().collect::<Vec<_>>());
        let answer = self.ask_in_copy(Role::Mara, prompt, &progress.base)?;
        let read = || {
            let markers = answer.markers();
            let json = markers
                .json("card")?
                .pop()
                .ok_or("gave no line `card: {…}`")?;
            let card = Card::from_json(json, project)
                .map_err(|why| format!("gave a card that cannot be used: {why}"))?;
            // The budget of rounds is a person's to raise.
            let card = Card {
                max_rounds: card.max_rounds.min(Card::open("").max_rounds),
                ..card
            };
            Ok(Outcome::Mapped {
                card: Box::new(card),
                targets: targets(&markers, project.surface())?,
                spec: answer.handoff(),
            })
        };
        read().map_err(bad_reply(Role::Mara))
    }
}
