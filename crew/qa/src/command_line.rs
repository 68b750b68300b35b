//! What the record keeps of the command that asked for a verdict.

use crew_evidence::record::Invocation;
use crew_evidence::secrets::MASK;
use crew_evidence::{Context, words};

use see_act::request::Header;

use crate::explore::ExploreOptions;
use crate::request::Request;

/// `given` was typed in `here`. With its config applied, it is `whole`, in `moved`.
pub fn of(given: &Request, here: &Context, whole: &Request, moved: &Context) -> Invocation {
    let settings = Request {
        journey: Vec::new(),
        viewport: Vec::new(),
        update_accepted: false,
        jobs: None,
        shard: None,
        retries: None,
        only: Vec::new(),
        last_failed: false,
        exploring: ExploreOptions::default(),
        ..whole.clone()
    };
    let config_folder = given
        .config
        .as_ref()
        .and_then(|file| file.as_given().parent());
    let invocation = Invocation {
        arguments: arguments_of(given.clone()),
        config: given.config.as_ref().map(ToString::to_string),
        commit: checked_out_commit(moved),
        settings: arguments_of(settings),
        folder: config_folder
            .filter(|_| moved.env().folder() != here.env().folder())
            .map(|folder| folder.display().to_string()),
        has_journeys: !whole.journey.is_empty(),
    };
    moved.secrets().learn_from_words(&invocation.settings);
    invocation
}

/// The command of one shard, as the command of the whole suite.
pub fn without_shard(mut invocation: Invocation) -> Invocation {
    let arguments = &mut invocation.arguments;
    let mut flags = arguments.iter().take_while(|word| *word != "--");
    if let Some(place) = flags.position(|word| word == "--shard") {
        arguments.drain(place..arguments.len().min(place + 2));
    }
    invocation
}

/// The request as one would type it.
pub fn typed(request: Request) -> String {
    let invocation = Invocation {
        arguments: arguments_of(request),
        ..Invocation::default()
    };
    invocation.command()
}

pub fn spells_a_credential(header: &Header) -> bool {
    header.is_credential() && !header.value.contains("{env:")
}

fn arguments_of(mut request: Request) -> Vec<String> {
    for header in &mut request.browser.preferences.header {
        if spells_a_credential(header) {
            MASK.clone_into(&mut header.value);
        }
    }
    words::of(&QaLine::Qa(request)).split_off(1)
}

/// `crew qa`, in the form that is turned into words and back.
#[derive(clap::Parser, serde::Serialize)]
#[serde(tag = "verb", rename_all = "lowercase")]
pub enum QaLine {
    Qa(Request),
}

/// None outside a git repository.
fn checked_out_commit(context: &Context) -> Option<String> {
    let output = context
        .env()
        .command("git")
        .args(["rev-parse", "--verify", "HEAD"])
        .output()
        .ok()?;
    let commit = String::from_utf8(output.stdout)
        .ok()
        .filter(|_| output.status.success())?;
    Some(commit.trim().to_owned())
}
