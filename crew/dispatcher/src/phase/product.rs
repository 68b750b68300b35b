//! A build of the product, ready to be used.

use std::path::{Path, PathBuf};

use crew_agents::{ReviewFinding, Sandbox, SandboxKind, Secrecy};
use crew_evidence::{Result, Surface, real_path};
use crew_judge::agent::{ProductFence, ProductUnderTest, Terminals, copy_public_docs};
use crew_judge::{AppSession, Request};
use crew_process::ProcessEnv;
use crew_session::origin_of_url;

use super::PhaseRun;
use crate::git::Checkout;
use crate::pipeline::{ParkCode, PhaseError, Snapshot};
use crate::project::Settings;

/// A tree that has been built.
pub struct Build {
    pub tree: Snapshot,
    pub checkout: Checkout,
    /// The builder's fence, with the project's program on its PATH.
    pub sandbox: Sandbox,
}

impl Build {
    /// What a program starts in at the root of its checkout.
    pub fn env_for_programs(&self) -> ProcessEnv {
        self.sandbox
            .env(&self.checkout.root, Secrecy::Plain, |_| false)
    }
}

/// Who will run programs on a product, which decides their fence.
#[derive(Clone, Copy)]
pub enum User<'a> {
    /// They start in the checkout, fenced as a gate is.
    Code,
    /// They start among the public docs, and only the product can read its source.
    /// They may write in these folders of hers too.
    Hazel(&'a [PathBuf]),
}

pub fn no_baseline(why: &str) -> PhaseError {
    PhaseError::Parked(
        ParkCode::BaselineUnavailable.because(format!("the base cannot be used: {why}")),
    )
}

impl PhaseRun<'_> {
    /// In the checkout of this name. The inner error is the command that failed.
    pub(super) fn build_product(
        &self,
        name: &str,
        tree: &Snapshot,
    ) -> Result<Result<Build, ReviewFinding>> {
        let checkout = self.checkout(name);
        let sandbox = self.sandbox_in(&checkout)?;
        if let Some(failure) = self.make_product(&checkout, tree, &sandbox)? {
            return Ok(Err(failure));
        }
        Ok(Ok(Build {
            tree: tree.clone(),
            sandbox: self.with_product(sandbox, &checkout),
            checkout,
        }))
    }

    /// The inner error says why it does not build or start.
    pub(super) fn build_and_start(
        &self,
        name: &str,
        tree: &Snapshot,
        surface: Surface,
        user: User,
    ) -> Result<Result<ProductUnderTest, String>> {
        match self.build_product(name, tree)? {
            Ok(build) => self.start(build, surface, user),
            Err(failure) => Ok(Err(failure.text)),
        }
    }

    /// What a candidate is compared with. None if it does not build or start.
    pub(super) fn start_base(
        &self,
        base: &Snapshot,
        surface: Surface,
        user: User,
    ) -> Result<Option<ProductUnderTest>> {
        Ok(self.build_and_start("base", base, surface, user)?.ok())
    }

    /// Serves a web app. The inner error says why it cannot be used.
    pub(super) fn start(
        &self,
        build: Build,
        surface: Surface,
        user: User,
    ) -> Result<Result<ProductUnderTest, String>> {
        let project = self.task.project;
        let root = &build.checkout.root;
        if let Some(folder) = &project.artifact
            && project.serve.is_none()
            && !root.join(folder).is_dir()
        {
            return Ok(Err(format!("the build made no folder {folder}")));
        }
        // On the base, the program may be the very thing that the task is to add.
        if let Some(cli) = &project.cli
            && build.tree != self.progress.base
            && !root.join(cli).is_file()
        {
            return Ok(Err(format!("the build made no program {cli}")));
        }
        let env = Self::command_env(&build.sandbox, &build.checkout);
        let session = match AppSession::open(qa_request(project, surface, root), self.context, &env)
        {
            Ok(session) => session,
            Err(failure) => return Ok(Err(self.mask(&failure.error))),
        };
        let mut sandboxes = Vec::new();
        let mut fencing = build.sandbox.fencing();
        let terminals = match user {
            User::Code => Terminals::all_in(build.env_for_programs()),
            User::Hazel(folders) => {
                let (terminals, sandbox) =
                    self.hazels_terminals(&build.checkout, &build.tree, surface, folders)?;
                fencing = sandbox.fencing();
                sandboxes.push(sandbox);
                terminals
            }
        };
        sandboxes.push(build.sandbox);
        let other_origins = project.allow_origin.iter();
        Ok(Ok(ProductUnderTest {
            session,
            terminals,
            other_origins: other_origins.filter_map(|url| origin_of_url(url)).collect(),
            prelude_dir: self.task_path("prelude"),
            fencing,
            sandboxes,
        }))
    }

    /// A fresh folder and home for her programs. The sandbox must outlive them.
    pub(super) fn hazels_terminals(
        &self,
        checkout: &Checkout,
        tree: &Snapshot,
        surface: Surface,
        her_folders: &[PathBuf],
    ) -> Result<(Terminals, Sandbox)> {
        let project = self.task.project;
        let root = &checkout.root;
        let mut sandbox = self.with_product(self.sandbox(SandboxKind::Blind)?, checkout);
        for folder in her_folders {
            sandbox.may_write(folder);
        }
        let docs = sandbox.path("docs");
        let files = self.git.files(tree)?;
        copy_public_docs(root, &files, &docs)?;

        let serves_the_root = surface == Surface::Artifact && project.serve.is_none();
        if let Some(folder) = project
            .product()
            .or(serves_the_root.then_some(Path::new("")))
        {
            let folder = real_path(&root.join(folder));
            let holds_source = !folder.starts_with(root)
                || files
                    .iter()
                    .any(|file| root.join(file).starts_with(&folder));
            if !holds_source {
                sandbox.may_read(folder);
            } else if surface == Surface::Artifact {
                // Its server gives her any file of it.
                sandbox.breach();
                sandbox.may_read(folder);
            }
        }
        let env = |sandbox: &Sandbox| sandbox.env(&docs, Secrecy::Plain, |_| false);
        let mut terminals = Terminals::all_in(env(&sandbox));
        if let Some(name) = program_name(project) {
            sandbox.may_read(root);
            terminals.product = Some(ProductFence {
                command: vec![name.to_owned()],
                env: env(&sandbox),
                tree: Some(real_path(root)),
            });
        }
        Ok((terminals, sandbox))
    }
}

/// The name by which the project's program is run.
pub fn program_name(project: &Settings) -> Option<&str> {
    project.cli.as_deref()?.rsplit('/').next()
}

/// What `{cmd}` stands for in its journeys.
pub fn command_of(project: &Settings) -> Vec<String> {
    vec![program_name(project).unwrap_or("sh").to_owned()]
}

/// The project's settings as flags of `crew qa`.
pub fn qa_request(project: &Settings, surface: Surface, root: &Path) -> Request {
    let mut request = Request {
        before: project.before.clone(),
        accept: project
            .qa_accept
            .as_ref()
            .map(|file| file.to_string_lossy().into_owned().into()),
        ..Request::default()
    };
    if let Some(prelude) = &project.qa_prelude {
        request
            .journey
            .push(prelude.to_string_lossy().into_owned().into());
    }
    match surface {
        Surface::Terminal => request.command = command_of(project),
        Surface::Artifact if project.serve.is_some() => {
            request.serve = project.serve.clone();
            request.ready = project.ready.clone();
            request.target = project.first_page.clone();
        }
        Surface::Artifact => {
            let folder = root.join(project.product().unwrap_or(Path::new("")));
            request.target = Some(folder.to_string_lossy().into_owned());
            request.proxy = project.proxy.clone();
        }
    }
    request
}
