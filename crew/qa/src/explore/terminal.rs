//! Explores a live program: the keys that its screen and its help name, and then the usual ones.

mod fenced_folder;
mod inputs;
mod screens;
mod session;

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use crew_evidence::record::{Explored, ExploredScreen};
use crew_evidence::{Failure, Result};

pub use self::fenced_folder::FencedFolder;
use self::inputs::{Input, Named};
use self::screens::Screens;
use self::session::{Ending, LiveSession};
use super::app::App;
use super::case::{Case, JourneyText, Shrunk};
use super::clock::Clock;
use super::outcome::{Outcome, ScreenRun};
use super::shrink::{Trial, shrink};
use super::suspect::{FaultKey, Suspect, Suspects};
use super::{Search, named_few};
use crate::finding::KeyedFinding;
use crate::progress::Progress;

const LONGEST_SESSION: usize = 60;
/// A key that keeps changing the screen is pressed so many times in a row, to reach the end of a list.
const MOST_REPEATS: usize = 30;
/// So many inputs in a row that were all tried before on their screens end the search.
const MOST_IDLE_INPUTS: usize = 1500;
const MOST_STATES: usize = 50_000;
const MOST_TRANSCRIPTS: usize = 12;

#[derive(Default)]
pub struct TerminalSearch {
    /// By the hash of a screen: the inputs that have been given there.
    states: HashMap<u64, BTreeSet<usize>>,
    /// Every input that has been on offer.
    inputs: Vec<KnownInput>,
    screens: Screens,
    from_help: Vec<Input>,
    suspects: Suspects<Inputs>,
    inputs_given: usize,
    idle_inputs: usize,
    time_spent: Duration,
    /// It ends at once, so it was probed.
    is_not_live: bool,
}

/// The way to a suspect.
pub struct Inputs {
    all: Vec<Input>,
    /// Those that changed the screen, which are likely to be enough.
    effective: Vec<Input>,
}

struct KnownInput {
    input: Input,
    tries: u32,
    /// How often the program has ended after it.
    endings: u32,
    /// How often the screen has stayed as it was.
    no_effects: u32,
}

pub fn search(
    app: &mut App,
    clock: &Clock,
    outcome: &mut Outcome,
    progress: &mut dyn FnMut(Progress),
) -> TerminalSearch {
    let mut search = TerminalSearch::default();
    let explored = search.explore(app, clock, outcome, progress);
    search.time_spent = clock.elapsed();
    if let Err(failure) = explored.and_then(|()| search.record_screens(app, clock, outcome)) {
        outcome.block(failure);
    }
    search
}

impl TerminalSearch {
    fn explore(
        &mut self,
        app: &mut App,
        clock: &Clock,
        outcome: &mut Outcome,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let has_journeys = !app.side.plan.request.journey.is_empty();
        for journey in app.side.plan.journeys.iter().filter(|_| has_journeys) {
            let mut text = JourneyText::on(None);
            for line in journey.lines_on(None) {
                text.push_users_line(&line.words, app.context.secrets());
            }
            let recorded = clock.pause_for(|| app.replay(&text, &journey.name))?;
            outcome.keep_whole(recorded, &text);
        }
        if !LiveSession::start(app)?.is_live()? {
            self.is_not_live = true;
            let mut probe = JourneyText::on(None);
            probe.push(
                "term-act",
                &["probe", "--bare", "--", "{cmd}"].map(str::to_owned),
            );
            outcome.keep_whole(app.replay(&probe, "probe")?, &probe);
            return Ok(());
        }
        self.from_help = inputs::named_in(&session::help_of(app)?).keys;
        let mut random = fastrand::Rng::with_seed(app.side.plan.request.exploring.seed());
        while !clock.is_spent() && self.idle_inputs < MOST_IDLE_INPUTS {
            let mut session = LiveSession::start(app)?;
            let length = random.usize(LONGEST_SESSION / 4..LONGEST_SESSION);
            self.idle_inputs += 1;
            while session.is_running() && session.given.len() < length && !clock.is_spent() {
                clock.now_and_then(|| progress(self.progress(clock)));
                let input = self.choose(&session, &mut random);
                let repeats = if random.u8(..5) == 0 { MOST_REPEATS } else { 1 };
                for _ in 0..repeats {
                    if !self.give(input, &mut session)? {
                        break;
                    }
                }
            }
            if let Some(found) = session.finding() {
                let inputs = Inputs {
                    all: session.given.clone(),
                    effective: session.effective.clone(),
                };
                let cost = inputs.effective.len();
                self.suspects.add(Suspect::new(found, inputs, cost));
            }
        }
        Ok(())
    }

    fn progress(&self, clock: &Clock) -> Progress {
        Progress::Exploring {
            states: self.states.len(),
            findings: self.suspects.defects(),
            time_left: clock.budget_left(),
        }
    }

    fn number_of(&mut self, input: &Input) -> usize {
        let known = self.inputs.iter().position(|known| known.input == *input);
        known.unwrap_or_else(|| {
            self.inputs.push(KnownInput {
                input: input.clone(),
                tries: 0,
                endings: 0,
                no_effects: 0,
            });
            self.inputs.len() - 1
        })
    }

    /// By chance, with more of it for what is named, untried here, and has done something before.
    fn choose(&mut self, session: &LiveSession, random: &mut fastrand::Rng) -> usize {
        self.screens.note(session.screen(), &session.given);
        let Named { keys, answers } = inputs::named_in(session.screen());
        let (named, usual) = if session.is_at_a_prompt() {
            (answers, inputs::usual_answers())
        } else {
            (
                [keys, self.from_help.clone()].concat(),
                inputs::usual_keys(),
            )
        };
        let weighted = named
            .iter()
            .map(|input| (input, 8.0))
            .chain(usual.iter().map(|input| (input, 1.0)));
        let offers: Vec<(usize, f64)> = weighted
            .map(|(input, weight)| (self.number_of(input), weight))
            .collect();
        let given_here = self.states.get(&session.state());
        let weight_of = |(number, weight): &(usize, f64)| {
            let known = &self.inputs[*number];
            let is_new_here = given_here.is_none_or(|given| !given.contains(number));
            let in_vain = f64::from(known.endings + known.no_effects) / f64::from(known.tries + 1);
            let for_ending = if known.endings > 0 && known.endings * 2 > known.tries {
                0.1
            } else {
                1.0
            };
            weight * if is_new_here { 6.0 } else { 1.0 } * (1.05 - in_vain) * for_ending
        };
        let mut point = random.f64() * offers.iter().map(weight_of).sum::<f64>();
        let chosen = offers.iter().find(|offer| {
            point -= weight_of(offer);
            point <= 0.0
        });
        chosen.unwrap_or(&offers[0]).0
    }

    /// Returns whether the screen changed, and the program still runs.
    fn give(&mut self, number: usize, session: &mut LiveSession) -> Result<bool> {
        let before = session.state();
        let has_room = self.states.len() < MOST_STATES;
        let is_new = has_room && self.states.entry(before).or_default().insert(number);
        self.idle_inputs = if is_new { 0 } else { self.idle_inputs + 1 };
        let input = &self.inputs[number].input;
        if session.is_at_a_prompt() {
            session.give_all(std::slice::from_ref(input))?;
        } else {
            session.give_all(&input.key_by_key())?;
        }
        self.inputs_given += 1;
        let has_changed = session.state() != before;
        let known = &mut self.inputs[number];
        known.tries += 1;
        known.endings += u32::from(!session.is_running());
        known.no_effects += u32::from(session.is_running() && !has_changed);
        Ok(has_changed && session.is_running())
    }

    fn journeys_to_screens(&self) -> Vec<JourneyText> {
        let screens = self.screens.all().take(MOST_TRANSCRIPTS);
        let journey = |screen: &screens::Screen| {
            let mut journey =
                session::journey(&screen.inputs, Ending::Shows(screen.words.as_deref()));
            journey.title.clone_from(&screen.name);
            journey
        };
        screens.map(journey).collect()
    }

    /// A PASS rests on one transcript for each kind of screen.
    fn record_screens(&self, app: &mut App, clock: &Clock, outcome: &mut Outcome) -> Result<()> {
        for screen in self.screens.all().take(MOST_TRANSCRIPTS) {
            let journey = session::journey(&screen.inputs, Ending::Shows(None));
            let mut recorded = app.replay(&journey, "screens")?;
            // Whatever it shows again is a suspect already.
            recorded.result.take_findings();
            if recorded.result.has_failed_step() {
                recorded
                    .result
                    .end_with(crate::run_result::Ending::Finished);
            }
            let inputs: Vec<String> = screen.inputs.iter().map(Input::to_string).collect();
            let screens = vec![ExploredScreen {
                name: screen.name.clone(),
                viewport: None,
                step: 1,
                parent: None,
                reached_by: inputs.join(" "),
            }];
            outcome.keep_screens(ScreenRun { recorded, screens });
            if !clock.has_time_for_screens() {
                break;
            }
        }
        Ok(())
    }
}

impl Search for TerminalSearch {
    type Path = Inputs;

    fn explored(&self) -> Explored {
        Explored {
            states: self.states.len(),
            controls: self.inputs.len(),
            tried: self.inputs.iter().filter(|known| known.tries > 0).count(),
            actions: self.inputs_given,
            duration_ms: self.time_spent.as_millis() as u64,
            ..Explored::default()
        }
    }

    fn unexamined(&self) -> Vec<String> {
        if self.is_not_live {
            return vec!["what the command does with other arguments: it ends at once, so it was only probed".to_owned()];
        }
        let untried = self.inputs.iter().filter(|known| known.tries == 0);
        let untried: BTreeSet<String> = untried.map(|known| known.input.to_string()).collect();
        let mut gaps =
            vec!["whatever needs the network, or writes outside its own folder".to_owned()];
        if !untried.is_empty() {
            gaps.push(format!(
                "inputs that it did not get to: {}",
                named_few(&untried)
            ));
        }
        gaps
    }

    fn take_suspects(&mut self) -> Vec<Suspect<Inputs>> {
        self.suspects.take()
    }

    fn shrink(
        &mut self,
        suspect: &Suspect<Inputs>,
        app: &mut App,
        until: Instant,
    ) -> Result<Shrunk> {
        let is_it = |found: &KeyedFinding| FaultKey::of(found) == suspect.fault;
        let mut trial = |inputs: &[Input]| -> Result<_, Failure> {
            if Instant::now() >= until {
                return Ok(Trial::OutOfTime);
            }
            let mut session = LiveSession::start(app)?;
            session.give_all(inputs)?;
            Ok(match session.finding().filter(is_it) {
                Some(_) => Trial::Shows(session.given.clone()),
                None => Trial::DoesNotShow,
            })
        };
        let shortest_known = match trial(&suspect.path.effective)? {
            Trial::Shows(inputs) => inputs,
            Trial::DoesNotShow | Trial::OutOfTime => suspect.path.all.clone(),
        };
        let inputs = shrink(shortest_known, |_, _| true, trial)?;
        let ending = Ending::for_rule(&suspect.found.finding.rule);
        Ok(Shrunk::Case(Box::new(Case {
            found: suspect.found.clone(),
            fault: suspect.fault.clone(),
            ends_in_an_expectation: ending == Ending::Restored,
            journey: session::journey(&inputs, ending),
        })))
    }

    fn covering_journeys(&mut self, _: &mut App) -> Result<Vec<JourneyText>> {
        Ok(self.journeys_to_screens())
    }
}
