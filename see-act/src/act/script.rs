//! Running the user's own script in the page.

use crew_evidence::Code;
use serde_json::Value;

use super::{ActionResult, Output, StepContext};
use crate::cdp::commands::{CallFunctionOn, Evaluate};
use crate::page::{Page, PageError, PageResult};

pub fn eval(step: &StepContext, script: &str) -> PageResult<ActionResult> {
    let page = step.page();
    let result = ActionResult {
        before_action: Some(step.read_and_begin(&page)?),
        ..ActionResult::new(Ok(()))
    };
    Ok(result
        .with_note("a script is no person's action, and this step is not evidence")
        .with_result(value_of(&page, script).map(Output::Value)))
}

fn value_of(page: &Page, script: &str) -> PageResult<Value> {
    // REPL mode allows `await` and a second `let`, but leaves a final promise unawaited.
    let mut evaluated = page.call(&Evaluate {
        expression: script.to_owned(),
        repl_mode: true,
        user_gesture: true,
        ..Default::default()
    })?;
    let is_data = evaluated.result.r#type == "object"
        && matches!(
            evaluated.result.subtype.as_str(),
            "" | "array" | "promise" | "proxy"
        );
    if is_data
        && evaluated.exception_details.is_none()
        && let Some(object_id) = evaluated.result.object_id.clone()
    {
        let copy = CallFunctionOn {
            function_declaration: "function () { return this }",
            object_id,
            await_promise: true,
            return_by_value: true,
        };
        match page.call(&copy) {
            Err(PageError::Protocol(_)) => {}
            copied => evaluated = copied?,
        }
    }
    if let Some(thrown) = evaluated.exception_details {
        let error = format!("the script threw {}", thrown.message());
        return Err(Code::ScriptFailed.because(error, "Fix the script.").into());
    }
    let result = evaluated.result;
    Ok(result
        .value
        .or(result.description.map(Into::into))
        .unwrap_or_default())
}
