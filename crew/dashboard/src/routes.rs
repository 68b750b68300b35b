//! What each address does.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::{Form, Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::sse::{Event, Sse};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use crew_dispatcher::{Action, Crew, Listing};
use crew_evidence::{Code, IoContext, Result};
use serde::Deserialize;
use serde_json::json;

use crate::pages::{self, Confirmation, Overview, Refusal, TaskList, TaskPage};
use crate::{Shared, guard, sign_in};

type App = State<Arc<Shared>>;

pub fn all(shared: Arc<Shared>) -> Router {
    let style = [
        crew_report::STYLE,
        include_str!("../templates/dashboard.css"),
    ]
    .concat();
    Router::new()
        .route(
            "/",
            get(|app| answer(app, |crew| page(&Overview::of(crew)?))),
        )
        .route("/tasks", get(list).post(file))
        .route(
            "/tasks/{id}",
            get(|app, Path(id)| answer(app, move |crew| page(&TaskPage::of(crew, id)?))),
        )
        .route("/tasks/{id}/accept", get(confirm).post(accept))
        .route("/tasks/{id}/{verb}", post(act))
        .route("/tasks/{id}/reports/{*name}", get(report))
        .route("/changes", get(changes))
        .route(
            "/style.css",
            get(([(header::CONTENT_TYPE, "text/css")], style)),
        )
        .route(
            "/live.js",
            get((
                [(header::CONTENT_TYPE, "text/javascript")],
                include_str!("../page/live.js"),
            )),
        )
        .fallback(|app| {
            answer(app, |_| {
                Err(Code::Missing
                    .because("there is no such page", "The overview leads to them all."))
            })
        })
        .layer(axum::middleware::from_fn_with_state(
            shared.clone(),
            sign_in::require,
        ))
        .layer(axum::middleware::from_fn(guard::guard))
        .with_state(shared)
}

fn page(template: &impl Template) -> Result<Response> {
    Ok(Html(
        template
            .render()
            .map_err(std::io::Error::other)
            .or_cannot("write", "a page".as_ref())?,
    )
    .into_response())
}

/// The store is synchronous, so its work is done off the server's thread.
async fn answer(
    State(shared): App,
    work: impl FnOnce(&Crew) -> Result<Response> + Send + 'static,
) -> Response {
    let refusal = |failure: crew_evidence::Failure| {
        let status = match (failure.code, failure.exit()) {
            (Code::Missing, _) => StatusCode::NOT_FOUND,
            (_, 1) => StatusCode::CONFLICT,
            (_, 2) => StatusCode::BAD_REQUEST,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Html(Refusal { failure }.to_string())).into_response()
    };
    let done =
        tokio::task::spawn_blocking(move || work(&shared.crew).unwrap_or_else(refusal)).await;
    done.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

async fn list(app: App, Query(listing): Query<Listing>) -> Response {
    answer(app, move |crew| {
        page(&TaskList {
            page: crew.tasks(&listing)?,
            listing,
        })
    })
    .await
}

/// Does what `crew api` would, and goes to the task.
async fn change(app: App, action: Action, keys: serde_json::Value) -> Response {
    answer(app, move |crew| {
        Ok(Redirect::to(&format!(
            "/tasks/{}",
            crew.api(action, &keys.to_string())?["id"]
        ))
        .into_response())
    })
    .await
}

#[derive(Deserialize)]
struct Filing {
    project: String,
    text: String,
    workflow: String,
}

async fn file(
    app: App,
    Form(Filing {
        project,
        text,
        workflow,
    }): Form<Filing>,
) -> Response {
    change(
        app,
        Action::CreateTask,
        json!({ "project": project, "text": text.replace("\r\n", "\n"), "workflow": workflow }),
    )
    .await
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Resume,
    Rework,
    Cancel,
    Note,
}

async fn act(
    app: App,
    Path((id, verb)): Path<(i64, Verb)>,
    Form(form): Form<HashMap<String, String>>,
) -> Response {
    let (action, keys) = match verb {
        Verb::Resume => (Action::ResumeTask, json!({ "id": id })),
        Verb::Rework => (Action::ResumeTask, json!({ "id": id, "rework": true })),
        Verb::Cancel => (Action::CancelTask, json!({ "id": id })),
        Verb::Note => (
            Action::NoteTask,
            json!({ "id": id, "text": form.get("text").map(|text| text.replace("\r\n", "\n")) }),
        ),
    };
    change(app, action, keys).await
}

async fn confirm(app: App, Path(id): Path<i64>) -> Response {
    answer(app, move |crew| page(&Confirmation::of(crew, id)?)).await
}

#[derive(Deserialize)]
struct Acceptance {
    /// The fingerprint of the findings that the confirmation showed.
    #[serde(default)]
    findings: String,
}

async fn accept(app: App, Path(id): Path<i64>, Form(acceptance): Form<Acceptance>) -> Response {
    answer(app, move |crew| {
        crew.accept_task(id, &acceptance.findings)?;
        Ok(Redirect::to(&format!("/tasks/{id}")).into_response())
    })
    .await
}

/// Only what the task itself lists can be had, and it runs in an origin of its own.
async fn report(app: App, Path((id, name)): Path<(i64, String)>) -> Response {
    answer(app, move |crew| {
        let task = crew.task(id)?;
        let file = task
            .reports
            .iter()
            .find(|file| pages::report_name(&task, file) == name);
        let file = file.ok_or_else(|| {
            Code::Missing.because(
                format!("task {id} has no report {name}"),
                "`crew gc` may have removed it.",
            )
        })?;
        let kind = if name.ends_with(".html") {
            "text/html; charset=utf-8"
        } else {
            "text/plain; charset=utf-8"
        };
        let headers = [
            (header::CONTENT_TYPE, kind),
            (
                header::CONTENT_SECURITY_POLICY,
                "sandbox allow-scripts allow-forms; frame-ancestors 'none'",
            ),
        ];
        Ok((headers, std::fs::read(file).or_cannot("read", file)?).into_response())
    })
    .await
}

/// An event at once, for what changed while the page was loading, and one for each change after that.
async fn changes(State(shared): App) -> impl IntoResponse {
    let mut changes = shared.changes.clone();
    changes.mark_changed();
    Sse::new(futures_util::stream::unfold(
        changes,
        |mut changes| async move {
            changes.changed().await.ok()?;
            let count = changes.borrow_and_update().to_string();
            Some((Ok::<_, Infallible>(Event::default().data(count)), changes))
        },
    ))
}
