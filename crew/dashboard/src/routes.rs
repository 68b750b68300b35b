//! What each address does.

use std::convert::Infallible;
use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::{Form, Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::sse::{Event, Sse};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use crew_dispatcher::{Crew, Listing, NewTask, Resume, Task, Workflow};
use crew_evidence::{Code, Failure, FailureKind, IoContext, Result};
use serde::Deserialize;
use serde::de::IntoDeserializer;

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
        .route("/tasks", get(list_tasks).post(add_task))
        .route(
            "/tasks/{id}",
            get(|app, Path(id)| answer(app, move |crew| page(&TaskPage::of(crew, id)?))),
        )
        .route("/tasks/{id}/accept", get(confirm).post(accept))
        .route("/tasks/{id}/{verb}", post(change_task))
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
                    .because("there is no such page", "The overview links to every page."))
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
    let html = template.render().map_err(std::io::Error::other);
    Ok(Html(html.or_cannot("write", "a page".as_ref())?).into_response())
}

fn error_page(failure: Failure) -> Response {
    let status = match failure.kind() {
        FailureKind::BadInput if failure.code == Code::Missing => StatusCode::NOT_FOUND,
        FailureKind::BadInput => StatusCode::BAD_REQUEST,
        FailureKind::Negative => StatusCode::CONFLICT,
        FailureKind::NotPossible => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, Html(Refusal { failure }.to_string())).into_response()
}

/// The store is synchronous, so its work is done off the server's thread.
async fn answer(
    State(shared): App,
    work: impl FnOnce(&Crew) -> Result<Response> + Send + 'static,
) -> Response {
    let done =
        tokio::task::spawn_blocking(move || work(&shared.crew).unwrap_or_else(error_page)).await;
    done.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

async fn list_tasks(app: App, Query(listing): Query<Listing>) -> Response {
    answer(app, move |crew| {
        page(&TaskList {
            page: crew.tasks(&listing)?,
            listing,
        })
    })
    .await
}

fn redirect_to(task: &Task) -> Response {
    Redirect::to(&format!("/tasks/{}", task.line.id)).into_response()
}

/// Browsers send a text area's line ends as CRLF.
fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
}

#[derive(Deserialize)]
struct NewTaskForm {
    project: String,
    text: String,
    /// Parsed later, so that an unknown one gets the dashboard's own error page.
    workflow: String,
}

async fn add_task(app: App, Form(form): Form<NewTaskForm>) -> Response {
    answer(app, move |crew| {
        let workflow = Workflow::deserialize(form.workflow.into_deserializer()).map_err(
            |why: serde::de::value::Error| {
                Code::BadInput.because(format!("workflow: {why}"), "Choose one from the list.")
            },
        )?;
        let task = crew.add_task(NewTask {
            project: form.project,
            text: with_unix_line_ends(&form.text),
            workflow,
            ..NewTask::default()
        })?;
        Ok(redirect_to(&task))
    })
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

#[derive(Deserialize)]
struct NoteForm {
    #[serde(default)]
    text: String,
}

async fn change_task(
    app: App,
    Path((id, verb)): Path<(i64, Verb)>,
    Form(form): Form<NoteForm>,
) -> Response {
    answer(app, move |crew| {
        let resume = |rework| Resume {
            id,
            rework,
            ..Resume::default()
        };
        let task = match verb {
            Verb::Resume => crew.resume_task(&resume(false)),
            Verb::Rework => crew.resume_task(&resume(true)),
            Verb::Cancel => crew.cancel_task(id),
            Verb::Note => crew.note_task(id, &with_unix_line_ends(&form.text)),
        };
        Ok(redirect_to(&task?))
    })
    .await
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

/// An event at once, for what changed while the page was loading, and one for
/// each change after that.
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
