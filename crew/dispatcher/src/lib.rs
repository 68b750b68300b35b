//! The crew: projects, tasks, and the workers that take a task from triage to merge.
//!
//! `pipeline` decides, and is pure. A `shift` does one phase's work. A `worker` claims phases and keeps their leases.

mod agent;
mod api;
mod ask;
mod card;
mod config;
mod copy_store;
mod crew;
mod doctor;
mod doctrine;
mod fence;
mod gc;
mod git;
mod hazel;
mod init;
mod markers;
mod measure;
mod pipeline;
mod project;
mod prompt;
mod publish;
mod release;
mod role;
mod shift;
mod solo;
mod status;
mod task;
mod upgrade;
mod variables;
mod watch;
mod worker;

pub use agent::{SIGN_IN_MODE, keep_sign_in};
pub use api::Action;
pub use ask::{Answered, Question};
pub use card::Card;
pub use copy_store::{CopiedStore, copy_store};
pub use crew::Crew;
pub use crew_store::queue::State;
pub use doctor::{Diagnosis, doctor};
pub use doctrine::{doctrine_page, doctrine_path};
pub use gc::{Collected, Gc};
pub use hazel::{SOCKET_VARIABLE, forward};
pub use init::{Init, Initialised, init};
pub use measure::{Measures, Tally};
pub use pipeline::Phase;
pub use project::{Project, ProjectFields};
pub use release::{Release, ReleaseList, Releases};
pub use role::Role;
pub use solo::{Opinion, Solo};
pub use status::Status;
pub use task::{Listing, NewTask, Objections, Resume, Task, TaskLine, TaskPage};
pub use watch::{Sighting, Watched};
pub use worker::{News, Run, Stopper, Worker};
