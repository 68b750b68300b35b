//! The crew: projects, tasks, and the workers that take a task from triage to merge.
//!
//! `pipeline` decides, and is pure. `phase` does one phase's work.
//! A `worker` claims phases and keeps their leases.

mod api;
mod ask;
mod card;
mod copy_store;
mod crew;
mod doctor;
mod gc;
mod git;
mod init;
mod json;
mod manage_projects;
mod measure;
mod phase;
mod pipeline;
mod project;
mod publish;
mod release;
mod repo_address;
mod status;
mod task;
mod upgrade;
mod watch;
mod worker;

pub use api::Action;
pub use ask::{Answered, Question};
pub use card::{Card, Round};
pub use copy_store::{CopiedStore, copy_store};
pub use crew::Crew;
pub use crew_agents::doctrine::{doctrine_page, doctrine_path};
pub use crew_agents::{ReviewFinding, Role};
pub use crew_agents::{SIGN_IN_MODE, keep_sign_in};
pub use crew_store::queue::State;
pub use doctor::{Diagnosis, doctor};
pub use gc::{Gc, GcReport};
pub use git::enclosing_repo;
pub use init::{Init, Initialised, init};
pub use manage_projects::RemovedProject;
pub use measure::{Measures, Tally};
pub use pipeline::{Landing, Phase, Workflow};
pub use project::{Project, ProjectFields};
pub use release::{Release, ReleaseList, Releases};
pub use status::{ProjectLine, Status};
pub use task::{Listing, NewTask, Objections, Resume, Task, TaskLine, TaskPage, Wait};
pub use watch::{PollResult, WatchReport};
pub use worker::{LogLine, Run, Stopper, Worker};
