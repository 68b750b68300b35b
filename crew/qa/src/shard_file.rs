//! `shard.json`: what a shard leaves in its attempt for `crew merge`.

use crew_evidence::Context;
use crew_evidence::record::{Attachment, AttemptRecord, FileKind, Run, sha256};
use crew_session::Subject;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::invocations::file_name;
use crate::plan::Plan;
use crate::selection::{PlannedRun, Shard};
use crate::verdict::{Criteria, RunResults};

const NAME: &str = "shard.json";

#[derive(Deserialize)]
pub struct ShardFile {
    pub shard: Shard,
    pub suite: SuiteIdentity,
    /// The runs of all shards, by place.
    pub planned: Vec<Run>,
    pub criteria: Criteria,
    pub results: RunResults,
}

/// What the shards of one suite agree on. It holds nothing that depends on where a checkout lies.
#[derive(Serialize, Deserialize)]
pub struct SuiteIdentity {
    version: String,
    shards: usize,
    subject: String,
    commit: Option<String>,
    /// Hashes.
    journeys: String,
    settings: String,
}

impl ShardFile {
    pub fn attachment(
        shard: Shard,
        plan: &Plan,
        all_runs: &[PlannedRun],
        results: &RunResults,
        context: &Context,
    ) -> Attachment {
        let planned: Vec<&Run> = all_runs.iter().map(|planned| &planned.run).collect();
        let mut file = json!({
            "shard": shard,
            "suite": SuiteIdentity::of(shard, plan, all_runs),
            "planned": planned,
            "criteria": plan.criteria,
            "results": results,
        });
        context.secrets().mask_long_in_json(&mut file);
        Attachment {
            name: NAME.to_owned(),
            kind: FileKind::Listing,
            text: file.to_string(),
        }
    }

    /// The error says why the attempt is no shard.
    pub fn read(record: &AttemptRecord) -> Result<Self, String> {
        let attempt = &record.attempt;
        let line = record
            .verdict
            .as_ref()
            .ok_or(format!("attempt {attempt} never reached its verdict"))?;
        let mut files = line.judgement.iter().flat_map(|judgement| &judgement.files);
        let file = files
            .find(|file| file.path == NAME)
            .ok_or(format!("attempt {attempt} was not run with --shard"))?;
        let content = record.content(file).map_err(|failure| failure.error)?;
        serde_json::from_slice(&content).map_err(|_| "another version of crew-qa ran it".to_owned())
    }
}

impl SuiteIdentity {
    fn of(shard: Shard, plan: &Plan, all_runs: &[PlannedRun]) -> Self {
        let invocation = plan.criteria.invocation.as_ref();
        let request = &plan.request;
        let hash = |value: serde_json::Value| sha256(value.to_string().as_bytes());
        let journeys = all_runs.iter().map(|planned| {
            let journey = &plan.journeys[planned.journey];
            json!([file_name(&journey.name), journey.source, planned.viewport])
        });
        let mut preferences = request.browser.preferences.clone();
        // Each machine may have a token of its own.
        preferences.header.clear();
        let settings = json!([
            plan.sign_in.as_ref().map(|journey| &journey.source),
            request.baseline.as_deref().map(file_name),
            plan.criteria.accepted.keys(),
            request.ignore,
            request.fail_on,
            request.allow_request,
            request.widths,
            request.pages,
            preferences,
        ]);
        let subject = match &plan.subject {
            Subject::Page(address) => address.clone(),
            Subject::Served { command, page } => format!("{command} {page}"),
            Subject::Folder(_) => file_name(&plan.criteria.subject_name).to_owned(),
            Subject::Command => {
                Vec::from_iter(request.command.iter().map(|word| file_name(word))).join(" ")
            }
        };
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            shards: shard.count,
            subject,
            commit: invocation.and_then(|invocation| invocation.commit.clone()),
            journeys: hash(journeys.collect()),
            settings: hash(settings),
        }
    }

    /// How it differs from another, in words.
    pub fn difference_from(&self, other: &Self) -> Option<String> {
        let two_commits = self.commit.as_ref().zip(other.commit.as_ref());
        if self.version != other.version {
            Some(format!(
                "it was run by crew-qa {}, not {}",
                self.version, other.version
            ))
        } else if self.shards != other.shards {
            Some(format!(
                "it is one of {} shards, not of {}",
                self.shards, other.shards
            ))
        } else if self.subject != other.subject {
            Some(format!("it judged {}, not {}", self.subject, other.subject))
        } else if let Some((own, theirs)) = two_commits.filter(|(own, theirs)| own != theirs) {
            Some(format!("it was run at commit {own:.12}, not {theirs:.12}"))
        } else if self.journeys != other.journeys {
            Some("it had other journeys or viewports".to_owned())
        } else if self.settings != other.settings {
            Some("it had other flags, or another list of accepted findings".to_owned())
        } else {
            None
        }
    }
}
