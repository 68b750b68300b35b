//! Performs any command, and gives its answer both as JSON and in words.

use crew_evidence::{Context, Reply, record};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::command::Command;
use crate::stage::Stage;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Said {
    pub json: Value,
    pub words: String,
}

impl Said {
    fn new<T: Serialize>(reply: Reply<T>, in_words: impl FnOnce(&T) -> String) -> Reply<Self> {
        reply.map(|body| Self { words: in_words(&body), json: serde_json::to_value(body).unwrap_or_default() })
    }
}

impl Command {
    /// Performs it with the phase directory's own browser and terminal.
    pub fn execute(self, context: &Context) -> Reply<Said> {
        self.perform(None, context)
    }

    /// With a stage, it uses the browser and terminal of that.
    pub(crate) fn perform(self, stage: Option<&mut Stage>, context: &Context) -> Reply<Said> {
        match (self, stage) {
            (Self::See(request), None) => Said::new(see_act::execute(request, context), ToString::to_string),
            (Self::See(request), Some(stage)) => {
                Said::new(stage.browser.execute_briefly(request, context), ToString::to_string)
            }
            (Self::Term(request), None) => Said::new(term_act::execute(request, context), ToString::to_string),
            (Self::Term(request), Some(stage)) => {
                Said::new(stage.terminal.execute(request, context), ToString::to_string)
            }
            (Self::Edit(request), _) => Said::new(edit_image::execute(request, context), ToString::to_string),
            (Self::Observe(text), _) => Said::new(Reply::from(record::observe(context.place(), &text)), |id| {
                format!("observed step {} of attempt {}", id.step, id.attempt)
            }),
            (Self::Verdict(request), stage) => {
                let stop = || drop(Self::Term(term_act::Request::Stop).perform(stage, &context.clone().with_saw(None)));
                Said::new(Reply::from(record::record_verdict(context.place(), request, stop)), |line| {
                    format!("{} is recorded, and attempt {} is sealed", line.verdict, line.attempt)
                })
            }
            (Self::Ooda(request), _) => Said::new(Reply::from(request.execute(context)), |_| String::new()),
        }
    }
}
