//! Which fence each of a judge's programs starts in.
//!
//! A product may load code from anywhere in its tree, which Hazel must not read. So the product
//! has a wider fence than the other programs that she runs.

use std::path::{Path, PathBuf};

use crew_evidence::{Context, real_path};
use crew_process::ProcessEnv;
use crew_session::Command;

use crate::invocations::{invocations, is_a_filter, is_an_assignment};

/// Variables that begin so make a program load other code.
const LOADERS: [&str; 9] = [
    "PATH", "LD_", "PYTHON", "NODE_", "BASH_", "ENV", "PERL", "RUBY", "JAVA_",
];

#[derive(Clone)]
pub struct Terminals {
    /// For any program but the product.
    pub others: ProcessEnv,
    pub product: Option<ProductFence>,
}

#[derive(Clone)]
pub struct ProductFence {
    /// The words that run the product.
    pub command: Vec<String>,
    pub env: ProcessEnv,
    /// What only the product may read.
    pub tree: Option<PathBuf>,
}

impl Terminals {
    /// Every program starts in `env`.
    pub fn all_in(env: ProcessEnv) -> Self {
        Self {
            others: env,
            product: None,
        }
    }

    pub fn folder(&self) -> &Path {
        self.others.folder()
    }

    /// `folder` is where it will run.
    pub fn env_for(&self, request: &term_act::Request, folder: &Path) -> &ProcessEnv {
        match &self.product {
            Some(product) if product.takes(request, folder) => &product.env,
            _ => &self.others,
        }
    }

    /// For a command that no agent gave.
    /// A program that it runs is fenced, but a secret that it types is the caller's.
    pub fn context_for(&self, context: &Context, command: &Command) -> Context {
        let Command::Term(request) = command else {
            return context.clone();
        };
        let mut env = self.env_for(request, self.folder()).clone();
        for name in command.secret_variables() {
            if let Some(value) = context.env().variable(name) {
                env = env.with_variable(name, value);
            }
        }
        context.clone().with_env(env)
    }
}

impl ProductFence {
    /// Whether a request runs the product, and nothing that could show its tree.
    fn takes(&self, request: &term_act::Request, folder: &Path) -> bool {
        let words = request.command().unwrap_or_default();
        let all = invocations(words);
        let is_the_product = |invocation: &Vec<String>| invocation.starts_with(&self.command);
        let is_direct = words.starts_with(&self.command);
        let may_expand = |word: &String| word.replace("$?", "").contains(['$', '*', '?', '[', '<']);
        let assigned = words
            .iter()
            .flat_map(|word| word.split_whitespace())
            .filter(|word| !is_direct && is_an_assignment(word));
        let mut variables = request.variables_set().chain(assigned);
        let is_harmless = |invocation: &Vec<String>| {
            let own_words = if is_the_product(invocation) {
                self.command.len()
            } else {
                1
            };
            (is_the_product(invocation) || is_a_filter(invocation))
                && !invocation[own_words..]
                    .iter()
                    .any(|word| self.leads_to_the_tree(word, folder))
        };
        all.iter().any(is_the_product)
            && all.iter().all(is_harmless)
            && (is_direct || !words.iter().any(may_expand))
            && !variables.any(|name| LOADERS.iter().any(|start| name.starts_with(start)))
    }

    fn leads_to_the_tree(&self, word: &str, folder: &Path) -> bool {
        let path = real_path(&folder.join(word.rsplit('=').next().unwrap_or(word)));
        self.tree
            .as_ref()
            .is_some_and(|tree| path.starts_with(tree) || tree.starts_with(&path))
    }
}
