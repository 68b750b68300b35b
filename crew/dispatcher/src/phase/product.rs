//! A build of the product, ready to be used.

use std::path::Path;

use crew_agents::Sandbox;
use crew_evidence::{Code, Result, Surface};
use crew_judge::AppSession;
use serde_json::json;

use super::PhaseRun;
use crate::git::Checkout;
use crate::pipeline::{ParkCode, PhaseError, Snapshot};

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
        let (project, checkout) = (self.task.project, self.checkout(name));
        let sandbox = self.sandbox_in(&checkout)?;
        if let Some(red) = self.make_product(&checkout, tree, &sandbox)? {
            return Ok(Err(red.text));
        }
        let sandbox = self.with_product(sandbox, &checkout);
        let common =
            json!({ "before": project.before, "journey": Vec::from_iter(&project.qa_prelude) });
        let mut request = match (surface, &project.serve) {
            (Surface::Terminal, _) => {
                json!({ "command": [project.cli.as_deref().and_then(|cli| cli.rsplit('/').next()).unwrap_or("sh")] })
            }
            (Surface::Artifact, Some(serve)) => json!({ "serve": serve, "ready": project.ready }),
            (Surface::Artifact, None) => {
                json!({ "target": checkout.root.join(project.product().unwrap_or(Path::new(""))), "proxy": project.proxy })
            }
        };
        request
            .as_object_mut()
            .into_iter()
            .for_each(|request| request.extend(common.as_object().cloned().unwrap_or_default()));
        if let Some(folder) = project
            .artifact
            .as_ref()
            .filter(|folder| project.serve.is_none() && !checkout.root.join(folder).is_dir())
        {
            return Ok(Err(format!("the build made no folder {folder}")));
        }
        // On the base, the program may be the very thing that the task is to add.
        if let Some(cli) = project
            .cli
            .as_ref()
            .filter(|cli| *tree != self.progress.base && !checkout.root.join(cli).is_file())
        {
            return Ok(Err(format!("the build made no program {cli}")));
        }
        let request = serde_json::from_value(request)
            .map_err(|error| Code::BadInput.because(error.to_string(), "Mend the project."))?;
        let session = AppSession::open(
            request,
            self.context,
            &Self::command_env(&sandbox, &checkout),
        );
        Ok(session
            .map(|session| Product {
                session,
                checkout,
                sandbox,
            })
            .map_err(|failure| self.mask(&failure.error)))
    }
}
