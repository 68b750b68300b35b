//! Everything about a request that can be refused before it becomes a step.

use std::fs;
use std::path::Path;

use crew_evidence::argument::ReadPath;
use crew_evidence::files::Limit;
use crew_evidence::{Code, Context, IoContext, Policy, Result};
use url::Url;

use crate::call::{Call, Destination, Opening};
use crate::request::{Click, Direction, Open, Request, Scroll, Type};

pub fn call(
    request: Request,
    context: &Context,
    has_origin: impl FnOnce() -> bool,
) -> Result<Call> {
    let secret = request
        .secret_variable()
        .map(|name| context.secret(name))
        .transpose()?;
    let opening = |destination, state| {
        Some(Opening {
            destination,
            state,
            env: context.env().clone(),
            policy: context.policy().cloned(),
        })
    };
    let (mut files, mut opens) = (Vec::new(), None);
    match &request {
        Request::Open(open) => {
            let state = open
                .state
                .as_ref()
                .map(|file| saved_state(file, context))
                .transpose()?;
            check_connect(open)?;
            let destination = match context.policy() {
                Some(policy) => allowed_destination(open, policy)?,
                None => destination(&open.address, context, has_origin)?,
            };
            opens = opening(destination, state);
        }
        Request::Compose(compose) => {
            let url = Url::from_file_path(existing_file(&compose.file, context)?)
                .map(String::from)
                .unwrap_or_default();
            opens = opening(Destination::Url(url), None);
        }
        Request::Click(Click {
            target: None,
            at: None,
            ..
        }) => return Err(incomplete("a target or --at")),
        Request::Click(click) => {
            files = click
                .choose
                .iter()
                .map(|file| existing_file(file, context))
                .collect::<Result<_>>()?
        }
        Request::Type(Type {
            text: None,
            from_env: None,
            ..
        }) => return Err(incomplete("text or --from-env")),
        Request::Scroll(Scroll {
            direction: None,
            to: None,
            ..
        }) => return Err(incomplete("a direction or --to")),
        Request::Scroll(Scroll {
            direction: Some(Direction::Top | Direction::Bottom),
            pixels: Some(_),
            ..
        }) => {
            return Err(Code::BadInput.because(
                "top and bottom take no distance",
                "Use `up` or `down` with it.",
            ));
        }
        Request::State(state) => drop(
            state
                .file
                .as_ref()
                .map(|file| file.outside_the_record(context))
                .transpose()?,
        ),
        _ => {}
    }
    Ok(Call {
        request,
        secret,
        secrets: context.secrets().clone(),
        files,
        opening: opens,
    })
}

fn incomplete(needed: &str) -> crew_evidence::Failure {
    Code::BadInput.because(
        format!("the request needs {needed}"),
        "Add it and try again.",
    )
}

fn check_connect(open: &Open) -> Result<()> {
    match open.connect.as_deref().map(Url::parse) {
        Some(Ok(url)) if matches!(url.scheme(), "http" | "ws") => Ok(()),
        Some(_) => Err(Code::BadInput.because(
            "--connect needs an http:// or ws:// URL",
            "Give one such as http://127.0.0.1:9222.",
        )),
        None => Ok(()),
    }
}

fn existing_file(file: &ReadPath, context: &Context) -> Result<std::path::PathBuf> {
    let path = file.readable(context)?;
    fs::metadata(&path)
        .or_bad_path("read", file.as_given())
        .map(|_| path)
}

fn saved_state(file: &ReadPath, context: &Context) -> Result<crate::act::StorageState> {
    let text = file.read_text(
        context,
        Limit {
            kind: "a saved state",
            megabytes: 64,
        },
    )?;
    serde_json::from_str(&text).map_err(|error| {
        let error = format!(
            "{file} is not a saved state: see line {}, column {}",
            error.line(),
            error.column()
        );
        Code::BadInput.because(
            error,
            "Make one with `see-act state FILE`, or with Playwright's storageState.",
        )
    })
}

/// Under a policy a path is on the first origin, and no file or other browser can be opened.
fn allowed_destination(open: &Open, policy: &Policy) -> Result<Destination> {
    let on_the_app = || {
        Url::parse(policy.origins.first()?)
            .ok()?
            .join(&open.address)
            .ok()
    };
    let url = if open.address.starts_with('/') {
        on_the_app()
    } else {
        Url::parse(&open.address).ok()
    };
    match url.filter(|url| url.scheme().starts_with("http") && policy.may_load(url.as_str())) {
        Some(url) if open.connect.is_none() => Ok(Destination::Url(url.into())),
        _ => Err(Code::BadInput.because(
            format!(
                "{} is outside your fence",
                open.connect.as_ref().unwrap_or(&open.address)
            ),
            "Open a page of the app by its path, as in `see-act open /`.",
        )),
    }
}

fn destination(
    address: &str,
    context: &Context,
    has_origin: impl FnOnce() -> bool,
) -> Result<Destination> {
    let path = ReadPath::from(address.to_owned()).resolve(context);
    let is_site = |folder: &Path| {
        ["index.html", "client/dist"]
            .iter()
            .any(|entry| folder.join(entry).exists())
    };
    let is_local = |url: &Url| {
        matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) || url.port().is_some()
    };
    match Url::parse(address) {
        Ok(url) if matches!(url.scheme(), "http" | "https" | "file" | "data" | "about") => Ok(Destination::Url(url.into())),
        _ if path.is_file() => Ok(Destination::File(path)),
        // `/` and `/home` are folders on this machine too, but are meant as pages.
        _ if address.starts_with('/') && !is_site(&path) && has_origin() => Ok(Destination::Path(address.to_owned())),
        _ if path.is_dir() && path.parent().is_some() && !address.is_empty() => Ok(Destination::Folder(path)),
        _ => Url::parse(&format!("http://{address}")).ok().filter(is_local).map(|url| Destination::Url(url.into())).ok_or_else(|| {
            let hint = "Give a URL with its http:// or https://, or a folder or file that exists. A /path needs a page to be open.";
            Code::BadInput.because(format!("{address} is no URL, folder or file"), hint)
        }),
    }
}
