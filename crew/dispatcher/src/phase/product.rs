//! A build of the product, ready to be used.

use std::path::Path;

use crew_agents::Sandbox;
use crew_evidence::{Result, Surface};
use crew_judge::{AppSession, Request};

use super::PhaseRun;
use crate::git::Checkout;
use crate::pipeline::{ParkCode, PhaseError, Snapshot};
use crate::project::Settings;

/// A tree that is built and, if it is a web app, served.
pub struct Product {
    pub session: AppSession,
    pub checkout: Checkout,
    /// The app's.
    pub sandbox: Sandbox,
}

pub fn no_baseline(why: &str) -> PhaseError {
    PhaseError::Parked(
        ParkCode::BaselineUnavailable.because(format!("the base cannot be used: {why}")),
    )
}

impl PhaseRun<'_> {
    /// The inner error says why it does not build or start.
    pub(super) fn start_product(
        &self,
        name: &str,
        tree: &Snapshot,
        surface: Surface,
    ) -> Result<Result<Product, String>> {
        let project = self.task.project;
        let checkout = self.checkout(name);
        let sandbox = self.sandbox_in(&checkout)?;
        if let Some(red) = self.make_product(&checkout, tree, &sandbox)? {
            return Ok(Err(red.text));
        }
        let sandbox = self.with_product(sandbox, &checkout);
        if let Some(folder) = &project.artifact
            && project.serve.is_none()
            && !checkout.root.join(folder).is_dir()
        {
            return Ok(Err(format!("the build made no folder {folder}")));
        }
        // On the base, the program may be the very thing that the task is to add.
        if let Some(cli) = &project.cli
            && *tree != self.progress.base
            && !checkout.root.join(cli).is_file()
        {
            return Ok(Err(format!("the build made no program {cli}")));
        }
        let request = qa_request(project, surface, &checkout.root);
        let env = Self::command_env(&sandbox, &checkout);
        Ok(match AppSession::open(request, self.context, &env) {
            Ok(session) => Ok(Product {
                session,
                checkout,
                sandbox,
            }),
            Err(failure) => Err(self.mask(&failure.error)),
        })
    }
}

/// The name by which the project's program is run.
pub fn program_name(project: &Settings) -> Option<&str> {
    project.cli.as_deref()?.rsplit('/').next()
}

/// The project's settings as flags of `crew qa`.
fn qa_request(project: &Settings, surface: Surface, root: &Path) -> Request {
    let mut request = Request {
        before: project.before.clone(),
        ..Request::default()
    };
    if let Some(prelude) = &project.qa_prelude {
        request
            .journey
            .push(prelude.to_string_lossy().into_owned().into());
    }
    match surface {
        Surface::Terminal => request
            .command
            .push(program_name(project).unwrap_or("sh").to_owned()),
        Surface::Artifact if project.serve.is_some() => {
            request.serve = project.serve.clone();
            request.ready = project.ready.clone();
        }
        Surface::Artifact => {
            let folder = root.join(project.product().unwrap_or(Path::new("")));
            request.target = Some(folder.to_string_lossy().into_owned());
            request.proxy = project.proxy.clone();
        }
    }
    request
}
