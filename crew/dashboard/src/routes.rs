//! What each address does.

use std::convert::Infallible;
use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::{Form, Path, Query, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::sse::{Event, Sse};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use crew_dispatcher::{Crew, Listing};
use crew_evidence::{Code, Failure, FailureKind, IoContext, Result};
use serde::Deserialize;

use crate::actions::{self, Fields, Verb};
use crate::pages::{self, Acceptance, Cancellation, Overview, Refusal, TaskList, TaskPage};
use crate::{Shared, guard, sign_in};

type App = State<Arc<Shared>>;

pub fn all(shared: Arc<Shared>) -> Router {
    let style = [
        crew_report::STYLE,
        include_str!("../templates/dashboard.css"),
    ]
    .concat();
    let script = |text: &'static str| get(([(header::CONTENT_TYPE, "text/javascript")], text));
    Router::new()
        .route("/", get(overview))
        .route("/tasks", get(list_tasks).post(file_task))
        .route(
            "/tasks/{id}",
            get(|app, Path(id)| answer(app, move |crew| page(&TaskPage::of(crew, id)?))),
        )
        .route("/tasks/{id}/{verb}", get(confirm).post(change_task))
        .route("/tasks/{id}/reports/{*name}", get(report))
        .route("/projects/{id}/unpause", post(unpause_project))
        .route("/changes", get(changes))
        .route(
            "/style.css",
            get(([(header::CONTENT_TYPE, "text/css")], style)),
        )
        .route("/live.js", script(include_str!("../page/live.js")))
        .route("/morph.js", script(include_str!("../page/morph.js")))
        .route("/times.js", script(include_str!("../page/times.js")))
        .fallback(StatusCode::NOT_FOUND)
        .layer(axum::middleware::map_response(
            with_a_page_for_a_bad_request,
        ))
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

fn no_such_page() -> Failure {
    Code::Missing.because("there is no such page", "The overview links to every page.")
}

/// `typed` is what the form held, which is given back.
fn error_page(failure: Failure, typed: String) -> Response {
    let status = match failure.kind() {
        FailureKind::BadInput if failure.code == Code::Missing => StatusCode::NOT_FOUND,
        FailureKind::BadInput => StatusCode::BAD_REQUEST,
        FailureKind::Negative => StatusCode::CONFLICT,
        FailureKind::NotPossible => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, Html(Refusal { failure, typed }.to_string())).into_response()
}

/// axum refuses an address or a form that it cannot read in plain text, in a programmer's words.
async fn with_a_page_for_a_bad_request(response: Response) -> Response {
    let kind = response.headers().get(header::CONTENT_TYPE);
    let is_a_page = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    if is_a_page || !response.status().is_client_error() {
        return response;
    }
    let failure = match response.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Code::BadInput.because("that text is too long", "Go back, and shorten it.")
        }
        StatusCode::UNPROCESSABLE_ENTITY | StatusCode::UNSUPPORTED_MEDIA_TYPE => {
            Code::BadInput.because("that form cannot be read", "Load its page again.")
        }
        _ => no_such_page(),
    };
    error_page(failure, String::new())
}

/// The store is synchronous, so its work is done off the server's thread.
async fn off_thread(work: impl FnOnce() -> Response + Send + 'static) -> Response {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

async fn answer(
    State(shared): App,
    work: impl FnOnce(&Crew) -> Result<Response> + Send + 'static,
) -> Response {
    off_thread(move || {
        work(&shared.crew).unwrap_or_else(|failure| error_page(failure, String::new()))
    })
    .await
}

/// Does what a form asks for, and goes on to the address that `action` returns.
async fn act(
    State(shared): App,
    address: Uri,
    fields: Fields,
    action: impl FnOnce(&Crew, &Fields) -> Result<String> + Send + 'static,
) -> Response {
    off_thread(move || {
        let act = || action(&shared.crew, &fields);
        let done = if fields.nonce.is_empty() {
            act()
        } else {
            shared
                .repeats
                .act_once(format!("{address} {fields:?}"), act)
        };
        match done {
            Ok(next) => Redirect::to(&next).into_response(),
            Err(failure) => error_page(failure, fields.text),
        }
    })
    .await
}

/// A form sends each of its fields, empty or not.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ListQuery {
    project: String,
    state: String,
    search: String,
    before: Option<i64>,
    limit: Option<u16>,
}

impl ListQuery {
    fn into_listing(self) -> Result<Listing> {
        let given = |text: String| Some(text).filter(|text| !text.trim().is_empty());
        let state = given(self.state)
            .map(|name| crew_dispatcher::State::named(&name).ok_or_else(no_such_page));
        Ok(Listing {
            project: given(self.project),
            state: state.transpose()?,
            search: given(self.search),
            before: self.before,
            limit: self.limit,
        })
    }
}

async fn overview(app: App, Query(query): Query<ListQuery>) -> Response {
    answer(app, move |crew| {
        page(&Overview::of(crew, query.into_listing()?.project)?)
    })
    .await
}

async fn list_tasks(app: App, Query(query): Query<ListQuery>) -> Response {
    answer(app, move |crew| {
        page(&TaskList::of(crew, query.into_listing()?)?)
    })
    .await
}

async fn confirm(app: App, Path((id, verb)): Path<(i64, Verb)>) -> Response {
    answer(app, move |crew| match verb {
        Verb::Accept => page(&Acceptance::of(crew, id)?),
        Verb::Cancel => page(&Cancellation::of(crew, id)?),
        _ => Ok(Redirect::to(&format!("/tasks/{id}")).into_response()),
    })
    .await
}

async fn file_task(app: App, address: Uri, Form(fields): Form<Fields>) -> Response {
    act(app, address, fields, actions::file_task).await
}

async fn change_task(
    app: App,
    address: Uri,
    Path((id, verb)): Path<(i64, Verb)>,
    Form(fields): Form<Fields>,
) -> Response {
    act(app, address, fields, move |crew, fields| {
        actions::change_task(crew, id, verb, fields)
    })
    .await
}

async fn unpause_project(app: App, address: Uri, Path(id): Path<String>) -> Response {
    act(app, address, Fields::default(), move |crew, _| {
        actions::unpause_project(crew, &id)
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
