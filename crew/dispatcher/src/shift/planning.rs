//! Triage and map: deciding what to build, and what proof it needs.

use crew_evidence::Surface;

use super::{Shift, Worked, nonsense};
use crate::card::Card;
use crate::markers::{Markers, Nonsense};
use crate::pipeline::{Layer, Outcome, Workflow};
use crate::prompt;
use crate::role::Role;

const MOST_TARGETS: usize = 20;

fn targets(markers: &Markers, surface: Option<Surface>) -> Result<Vec<String>, Nonsense> {
    let Some(surface) = surface else { return Ok(Vec::new()) };
    let targets = markers.json::<Vec<String>>(prompt::targets(surface).0)?.concat();
    let is_usable = |target: &&String| match surface {
        Surface::Artifact => target.starts_with('/') && !target.starts_with("//"),
        Surface::Terminal => shell_words::split(target).is_ok_and(|words| !words.is_empty()),
    };
    match targets.iter().find(|target| !is_usable(target)) {
        Some(target) => Err(format!("gave the target {target:?}, where the form is {}", prompt::targets(surface).1)),
        None => Ok(targets.into_iter().take(MOST_TARGETS).collect()),
    }
}

impl Shift<'_> {
    fn product_in_words(&self) -> String {
        let project = self.terms.project;
        let program = project.cli.as_deref().and_then(|cli| cli.rsplit('/').next());
        let gates =
            project.gate.iter().map(|gate| format!("- The gate `{}` runs in every round: `{}`", gate.name, gate.value));
        let live = project
            .live_gate
            .iter()
            .map(|gate| format!("- The gate `{}` runs if the card names it in `live`: `{}`", gate.name, gate.value));
        let facts = [
            program.map(|name| format!("- Its program is on PATH as `{name}`.")),
            project.build.as_ref().map(|build| format!("- It is built by `{build}`.")),
        ];
        facts.into_iter().flatten().chain(gates).chain(live).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn triage(&mut self) -> Worked {
        let (base, surface, is_a_bug) =
            (self.tip()?, self.terms.project.surface(), self.terms.brief.workflow == Workflow::Bugfix);
        let wanted = [
            Some(prompt::EXPERIENTIAL),
            surface.map(|surface| prompt::targets(surface).1),
            is_a_bug.then_some(prompt::LAYER),
        ];
        let prompt = self
            .prompt(Role::Sage)?
            .section("The project", self.product_in_words())
            .asking_for(&wanted.into_iter().flatten().collect::<Vec<_>>());
        let answer = self.consult(Role::Sage, prompt, &base)?;
        let (markers, layers) =
            (answer.markers(), [("artifact", Layer::Artifact), ("engine", Layer::Engine), ("docs", Layer::Docs)]);
        let read = || {
            Ok(Outcome::Triaged {
                is_experiential: markers.choice("experiential", &[("yes", true), ("no", false)])?,
                layer: is_a_bug.then(|| markers.choice("layer", &layers)).transpose()?,
                targets: targets(&markers, surface)?,
                said: answer.passed(),
                base,
            })
        };
        read().map_err(nonsense(Role::Sage))
    }

    pub(super) fn map(&mut self) -> Worked {
        let (progress, project) = (self.orders.progress, self.orders.terms.project);
        let wanted = [Some(prompt::CARD), project.surface().map(|surface| prompt::targets(surface).1)];
        let prompt = self
            .prompt(Role::Mara)?
            .section("The project", self.product_in_words())
            .passing_on("What Sage found", Some(&progress.triage))
            .quoting("The bug, reproduced", progress.reproduction.as_deref().unwrap_or_default())
            .section("The baseline", progress.baseline.join("\n"))
            .section("The card", "Only `goal` and `files` are required. Tate writes the public docs, so leave those out. Add targets only if Sage missed some.")
            .asking_for(&wanted.into_iter().flatten().collect::<Vec<_>>());
        let answer = self.consult(Role::Mara, prompt, &progress.base)?;
        let read = || {
            let markers = answer.markers();
            let json = markers.json("card")?.pop().ok_or("gave no line `card: {…}`")?;
            let card =
                Card::from_json(json, project).map_err(|why| format!("gave a card that cannot be used: {why}"))?;
            // The budget of rounds is a person's to raise.
            let card = Card { max_rounds: card.max_rounds.min(Card::open("").max_rounds), ..card };
            Ok(Outcome::Mapped {
                card: Box::new(card),
                targets: targets(&markers, project.surface())?,
                spec: answer.passed(),
            })
        };
        read().map_err(nonsense(Role::Mara))
    }
}
