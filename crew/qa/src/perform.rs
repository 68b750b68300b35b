//! Performs any command, and gives its answer both as JSON and in words.

use crew_evidence::{Context, Reply, record};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::command::Command;
use crate::stage::Stage;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RenderedReply {
    pub json: Value,
    pub words: String,
}

impl RenderedReply {
    fn new<T: Serialize>(reply: Reply<T>, in_words: impl FnOnce(&T) -> String) -> Reply<Self> {
        reply.map(|body| Self {
            words: in_words(&body),
            json: serde_json::to_value(body).unwrap_or_default(),
        })
    }
}

impl Command {
    /// Performs it with the phase directory's own browser and terminal.
    pub fn execute(self, context: &Context) -> Reply<RenderedReply> {
        self.perform(None, context)
    }

    /// With a stage, it uses the browser and terminal of that.
    pub(crate) fn perform(
        self,
        stage: Option<&mut Stage>,
        context: &Context,
    ) -> Reply<RenderedReply> {
        match (self, stage) {
            (Self::See(request), None) => {
                RenderedReply::new(see_act::execute(request, context), ToString::to_string)
            }
            (Self::See(request), Some(stage)) => RenderedReply::new(
                stage.browser.execute_briefly(request, context),
                ToString::to_string,
            ),
            (Self::Term(request), None) => {
                RenderedReply::new(term_act::execute(request, context), ToString::to_string)
            }
            (Self::Term(request), Some(stage)) => RenderedReply::new(
                stage.terminal.execute(request, context),
                ToString::to_string,
            ),
            (Self::Edit(request), _) => {
                RenderedReply::new(edit_image::execute(request, context), ToString::to_string)
            }
            (Self::Observe(text), _) => RenderedReply::new(
                Reply::from(record::observe(context.location(), &text)),
                |id| format!("observed step {} of attempt {}", id.step, id.attempt),
            ),
            (Self::Verdict(request), stage) => {
                let stop = || {
                    drop(
                        Self::Term(term_act::Request::Stop)
                            .perform(stage, &context.clone().with_saw(None)),
                    )
                };
                RenderedReply::new(
                    Reply::from(record::record_verdict(context.location(), request, stop)),
                    |line| {
                        format!(
                            "{} is recorded, and attempt {} is sealed",
                            line.verdict, line.attempt
                        )
                    },
                )
            }
            (Self::Ooda(request), _) => {
                RenderedReply::new(Reply::from(request.execute(context)), |_| String::new())
            }
        }
    }
}
