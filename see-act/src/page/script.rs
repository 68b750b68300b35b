//! Calls to our script in the page.

use std::time::Duration;

use crew_evidence::Code;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::trace_span;

use super::{Page, PageError, PageResult};
use crate::browser::BrowserState;
use crate::cdp::commands::Evaluate;
use crate::cdp::events::RemoteObject;
use crate::cdp::{self, JsContext};

/// `arguments` is a tuple, or `()` for none.
fn invocation(function: &str, arguments: &impl Serialize) -> String {
    format!(
        "{function}(...({} ?? []))",
        serde_json::to_string(arguments).unwrap_or_default()
    )
}

impl Page<'_> {
    /// The main frame's context.
    /// While the tab waits for another page it has none, as it answers no script.
    pub fn main_context(&self) -> PageResult<JsContext> {
        let ready = |state: &mut BrowserState| {
            let tab = self.tab_in(state).filter(|tab| tab.pending_url.is_none())?;
            state.js_contexts.get(&tab.target).cloned()
        };
        self.wait_for(ready)?
            .ok_or_else(|| match self.tab().ok().and_then(|tab| tab.pending_url) {
                Some(url) => PageError::NotYet(Code::Timeout.because(
                    format!("the page is still waiting for {url}"),
                    "Allow more time with --timeout.",
                )),
                None => PageError::Unresponsive,
            })
    }

    pub fn run<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: impl Serialize,
    ) -> PageResult<T> {
        self.run_in(&self.main_context()?, function, arguments)
    }

    /// The answer travels as one string, which is several times quicker than the
    /// protocol's own copying of objects.
    pub fn run_in<T: DeserializeOwned>(
        &self,
        js_context: &JsContext,
        function: &str,
        arguments: impl Serialize,
    ) -> PageResult<T> {
        let _span = trace_span!("script", function).entered();
        let expression = format!(
            "(async () => JSON.stringify((await {}) ?? null))()",
            invocation(function, &arguments)
        );
        let answer = self.evaluate(
            js_context,
            Evaluate {
                expression,
                await_promise: true,
                return_by_value: true,
                ..Default::default()
            },
        )?;
        let json = answer
            .value
            .as_ref()
            .and_then(|value| value.as_str())
            .unwrap_or_default();
        cdp::parse(json).map_err(|error| {
            PageError::Protocol(format!("{function} gave no answer that we know: {error}"))
        })
    }

    /// Runs a function in every frame of the tab. A frame that is gone or hangs is passed over.
    ///
    /// It must be awaited: input and screenshots travel by other ways than scripts,
    /// and would overtake it.
    pub fn run_everywhere(&self, function: &str) {
        let _span = trace_span!("script", function).entered();
        let page = self.within(Duration::ZERO);
        let js_contexts = self.contexts();
        let send = |js_context: &JsContext| {
            let command = Evaluate {
                expression: format!("(async () => void await {function}())()"),
                await_promise: true,
                context_id: Some(js_context.context),
                ..Default::default()
            };
            self.link.send(Some(&js_context.session), &command)
        };
        let pending_replies: Vec<_> = js_contexts.iter().map(send).collect();
        for (js_context, pending) in js_contexts.iter().zip(pending_replies) {
            let _ = page.reply_from(js_context, pending);
        }
    }

    pub fn contexts(&self) -> Vec<JsContext> {
        self.with_state(|state| {
            state
                .js_contexts
                .values()
                .filter(|js_context| state.sessions.get(&js_context.session) == Some(&self.number))
                .cloned()
                .collect()
        })
    }

    /// A function's result, left in the page.
    pub fn handle(
        &self,
        js_context: &JsContext,
        function: &str,
        arguments: impl Serialize,
        command: Evaluate,
    ) -> PageResult<RemoteObject> {
        self.evaluate(
            js_context,
            Evaluate {
                expression: invocation(function, &arguments),
                ..command
            },
        )
    }

    fn evaluate(&self, js_context: &JsContext, command: Evaluate) -> PageResult<RemoteObject> {
        let pending = self.link.send(
            Some(&js_context.session),
            &Evaluate {
                context_id: Some(js_context.context),
                ..command
            },
        );
        let evaluated = self.reply_from(js_context, pending)?;
        evaluated
            .exception_details
            .map_or(Ok(evaluated.result), |thrown| {
                Err(PageError::Protocol(thrown.message()))
            })
    }
}
