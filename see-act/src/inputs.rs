//! What a request needs from its caller's files and environment, and what is refused
//! before it becomes a step.
//!
//! The client reads these. A session touches neither those files nor that environment.

use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::argument::ReadPath;
use crew_evidence::files::Limit;
use crew_evidence::{Code, Context, IoContext, Policy, Result};
use crew_process::ProcessEnv;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::request::{
    Click, Compose, Direction, Drag, Fill, Open, Read, SaveState, Scroll, Type, Wait,
};
use crate::storage_state::StorageState;

pub struct Caller<'a> {
    pub context: &'a Context,
    /// Whether a page is open, on whose origin a `/path` would be.
    pub has_page: &'a dyn Fn() -> bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Inputs {
    /// The values behind `--from-env`.
    pub from_env: Vec<String>,
    /// The files behind `--choose`.
    pub files: Vec<PathBuf>,
    pub opening: Option<Opening>,
}

#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub destination: Destination,
    pub state: Option<StorageState>,
    /// Where a browser or a server is started, if one is needed.
    pub env: ProcessEnv,
    pub policy: Option<Policy>,
}

#[derive(Serialize, Deserialize)]
pub enum Destination {
    Url(String),
    Folder(PathBuf),
    File(PathBuf),
    /// On the current origin.
    Path(String),
}

pub fn open(open: &Open, caller: &Caller) -> Result<Inputs> {
    let context = caller.context;
    let state = open
        .options
        .state
        .as_ref()
        .map(|file| saved_state(file, context))
        .transpose()?;
    check_connect(open)?;
    let destination = match context.policy() {
        Some(policy) => allowed_destination(open, policy)?,
        None => destination(&open.address, caller)?,
    };
    Ok(opening(destination, state, context))
}

pub fn compose(compose: &Compose, caller: &Caller) -> Result<Inputs> {
    let file = existing_file(&compose.file, caller.context)?;
    let url = Url::from_file_path(file)
        .map(String::from)
        .unwrap_or_default();
    Ok(opening(Destination::Url(url), None, caller.context))
}

pub fn click(click: &Click, caller: &Caller) -> Result<Inputs> {
    if click.target.is_none() && click.at.is_none() {
        return Err(incomplete("a target or --at"));
    }
    let files = click
        .choose
        .iter()
        .map(|file| existing_file(file, caller.context))
        .collect::<Result<_>>()?;
    Ok(Inputs {
        files,
        ..Inputs::default()
    })
}

pub fn typing(typing: &Type, caller: &Caller) -> Result<Inputs> {
    let secret = match &typing.from_env {
        Some(name) => Some(caller.context.secret(name)?),
        None if typing.text.is_none() => return Err(incomplete("text or --from-env")),
        None => None,
    };
    Ok(Inputs {
        from_env: Vec::from_iter(secret),
        ..Inputs::default()
    })
}

pub fn fill(fill: &Fill, caller: &Caller) -> Result<Inputs> {
    if fill.fields.is_empty() && fill.from_env.is_empty() {
        return Err(incomplete("a TARGET=VALUE"));
    }
    let mut inputs = Inputs::default();
    for field in &fill.from_env {
        inputs.from_env.push(caller.context.secret(&field.1)?);
    }
    Ok(inputs)
}

pub fn read(read: &Read) -> Result<Inputs> {
    if read.target.is_none() && read.pattern.is_none() {
        return Err(incomplete("a target or --match"));
    }
    Ok(Inputs::default())
}

pub fn drag(drag: &Drag) -> Result<Inputs> {
    if drag.onto.is_none() && drag.to.is_none() && drag.by.is_none() {
        return Err(incomplete("a place to drop it, --to or --by"));
    }
    Ok(Inputs::default())
}

pub fn scroll(scroll: &Scroll) -> Result<Inputs> {
    if scroll.direction.is_none() && scroll.to.is_none() {
        return Err(incomplete("a direction or --to"));
    }
    if matches!(scroll.direction, Some(Direction::Top | Direction::Bottom))
        && scroll.pixels.is_some()
    {
        return Err(Code::BadInput.because(
            "top and bottom take no distance",
            "Use `up` or `down` with it.",
        ));
    }
    Ok(Inputs::default())
}

pub fn wait(wait: &Wait) -> Result<Inputs> {
    if wait.text.is_none() && !wait.idle && wait.then.is_empty() {
        return Err(incomplete("text, an expectation or --idle"));
    }
    Ok(Inputs::default())
}

pub fn save_state(state: &SaveState, caller: &Caller) -> Result<Inputs> {
    if let Some(file) = &state.file {
        file.outside_the_record(caller.context)?;
    }
    Ok(Inputs::default())
}

fn opening(destination: Destination, state: Option<StorageState>, context: &Context) -> Inputs {
    let opening = Opening {
        destination,
        state,
        env: context.env().clone(),
        policy: context.policy().cloned(),
    };
    Inputs {
        opening: Some(opening),
        ..Inputs::default()
    }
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

fn existing_file(file: &ReadPath, context: &Context) -> Result<PathBuf> {
    let path = file.readable(context)?;
    fs::metadata(&path)
        .or_bad_path("read", file.as_given())
        .map(|_| path)
}

fn saved_state(file: &ReadPath, context: &Context) -> Result<StorageState> {
    let text = file.read_text(
        context,
        Limit {
            kind: "a saved state",
            megabytes: 64,
        },
    )?;
    let state = serde_json::from_str::<StorageState>(&text);
    state
        .inspect(|state| state.register_secrets(context.secrets()))
        .map_err(|error| {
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

fn destination(address: &str, caller: &Caller) -> Result<Destination> {
    if let Ok(url) = Url::parse(address)
        && matches!(url.scheme(), "http" | "https" | "file" | "data" | "about")
    {
        return Ok(Destination::Url(url.into()));
    }
    let path = ReadPath::from(address.to_owned()).resolve(caller.context);
    if path.is_file() {
        return Ok(Destination::File(path));
    }
    // `/` and `/home` are folders on this machine too, but are meant as pages.
    if address.starts_with('/') && !is_site(&path) && (caller.has_page)() {
        return Ok(Destination::Path(address.to_owned()));
    }
    if path.is_dir() && path.parent().is_some() && !address.is_empty() {
        return Ok(Destination::Folder(path));
    }
    if let Some(url) = with_http(address) {
        return Ok(Destination::Url(url.into()));
    }
    let hint = "Give a URL with its http:// or https://, or a folder or file that exists. A /path needs a page to be open.";
    Err(Code::BadInput.because(format!("{address} is no URL, folder or file"), hint))
}

fn is_site(folder: &Path) -> bool {
    ["index.html", "client/dist"]
        .iter()
        .any(|entry| folder.join(entry).exists())
}

/// The URL that is meant by an address with no scheme, if it names this machine or a port.
pub fn with_http(address: &str) -> Option<Url> {
    let url = Url::parse(&format!("http://{address}")).ok()?;
    let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    (is_local || url.port().is_some()).then_some(url)
}
