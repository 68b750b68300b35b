//! What there is to judge in a folder, going by its files.

use std::fs;
use std::path::Path;

use crew_evidence::text::without_bom;
use crew_evidence::{Code, Context, Failure};
use serde_json::Value;

use crate::command_line;
use crate::config::{self, FILE_NAME};
use crate::request::Request;

const SCRIPTS: [&str; 5] = ["dev", "start", "develop", "serve", "preview"];
const BUILT_FOLDERS: [&str; 7] = ["dist", "build", "out", "_site", "site", "public", "."];
/// Each one's lock file.
const PACKAGE_MANAGERS: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];
/// These take their port from `--port`. Most other servers read `$PORT`.
const TOOLS_WITH_A_FLAG: &str = "vite vp astro nuxt nuxi next ng webpack webpack-dev-server rsbuild rspack parcel gatsby \
    docusaurus vitepress vue-cli-service react-router remix eleventy http-server wrangler";

pub struct Guess {
    /// Only its subject is set.
    pub request: Request,
    /// What it goes by.
    pub sign: String,
    /// What must be run first.
    pub preparation: Option<String>,
    /// What builds the same app into `dist`, where it has no backend to harm.
    static_build: Option<String>,
}

impl Guess {
    fn serving(command: String, sign: String) -> Self {
        let request = Request {
            serve: Some(command),
            ..Request::default()
        };
        Self {
            request,
            sign,
            preparation: None,
            static_build: None,
        }
    }
}

/// Django comes first, since its package.json would only build its assets.
pub fn guess(folder: &Path) -> Option<Guess> {
    let text = fs::read_to_string(folder.join("package.json")).unwrap_or_default();
    let package: Value = serde_json::from_str(without_bom(&text)).unwrap_or_default();
    let has = |name: &str| folder.join(name).exists();
    from_files(&package, &has)
}

fn from_files(package: &Value, has: &dyn Fn(&str) -> bool) -> Option<Guess> {
    django(has)
        .or_else(|| node_program(package))
        .or_else(|| dev_server(package, has))
        .or_else(|| built_folder(has))
}

fn django(has: &dyn Fn(&str) -> bool) -> Option<Guess> {
    let mut pythons = [".venv/bin/python", "venv/bin/python"].into_iter();
    let python = pythons.find(|python| has(python)).unwrap_or("python3");
    let command = format!("{python} manage.py runserver --noreload $PORT");
    has("manage.py").then(|| Guess::serving(command, "manage.py".to_owned()))
}

fn node_program(package: &Value) -> Option<Guess> {
    let file = match &package["bin"] {
        Value::Object(programs) => programs.values().next()?.as_str()?,
        file => file.as_str()?,
    };
    let request = Request {
        command: vec!["node".to_owned(), file.to_owned()],
        ..Request::default()
    };
    Some(Guess {
        request,
        sign: "a `bin` in package.json".to_owned(),
        preparation: None,
        static_build: None,
    })
}

fn dev_server(package: &Value, has: &dyn Fn(&str) -> bool) -> Option<Guess> {
    let (name, script) = SCRIPTS
        .iter()
        .find_map(|name| Some((name, package["scripts"][name].as_str()?)))?;
    let locked = PACKAGE_MANAGERS
        .iter()
        .find(|(lock_file, _)| has(lock_file));
    let manager = locked.map_or("npm", |(_, manager)| manager);
    let mut command = format!("{manager} run {name}");
    if takes_a_port_flag(script) {
        command += if manager == "npm" {
            " -- --port $PORT"
        } else {
            " --port $PORT"
        };
    }
    let needs_packages = ["dependencies", "devDependencies"]
        .iter()
        .any(|key| package.get(key).is_some());
    let has_packages = has("node_modules") || has(".pnp.cjs");
    let is_plain_vite = script.split_whitespace().next() == Some("vite") && has("index.html");
    let has_a_build = package["scripts"]["build"].is_string();
    Some(Guess {
        static_build: (is_plain_vite && has_a_build).then(|| format!("{manager} run build")),
        preparation: (needs_packages && !has_packages).then(|| format!("{manager} install")),
        ..Guess::serving(command, format!("a `{name}` script in package.json"))
    })
}

/// A flag that is added to a script goes to its last command.
fn takes_a_port_flag(script: &str) -> bool {
    let last_command = script.rsplit(['&', ';', '|']).next().unwrap_or_default();
    let is_a_prefix = |word: &&str| {
        word.contains('=') || word.starts_with('-') || ["cross-env", "npx", "bunx"].contains(word)
    };
    let program = last_command
        .split_whitespace()
        .find(|word| !is_a_prefix(word));
    TOOLS_WITH_A_FLAG
        .split_whitespace()
        .any(|tool| Some(tool) == program)
}

fn built_folder(has: &dyn Fn(&str) -> bool) -> Option<Guess> {
    let folder = BUILT_FOLDERS
        .into_iter()
        .find(|folder| has(&format!("{folder}/index.html")))?;
    let request = Request {
        target: Some(folder.to_owned()),
        ..Request::default()
    };
    Some(Guess {
        request,
        sign: format!("{folder}/index.html"),
        preparation: None,
        static_build: None,
    })
}

/// The hint keeps the flags that were given.
pub fn nothing_to_judge(given: Request, context: &Context) -> Failure {
    let error = format!("name one thing to judge: there is no {FILE_NAME} here");
    let Some(guess) = guess(context.env().folder()) else {
        let hint = "Give a URL, a folder, --serve CMD, or `--` and a command. For example:\n\n    crew qa http://localhost:3000 --explore\n";
        return Code::BadInput.because(error, hint);
    };
    let mut request = config::merge(given, guess.request);
    request.exploring.explore |=
        request.journey.is_empty() && request.command.is_empty() && request.can_be_explored();
    let is_held_back =
        request.exploring.explore && request.serve.is_some() && request.before.is_none();
    let advice = match guess.static_build {
        _ if !is_held_back => String::new(),
        Some(build) => format!(
            "That presses no Delete or Pay, as a server may have data behind it. If the app has no backend, this tries everything:\n\n    {build} && crew qa dist --explore\n\n"
        ),
        None => "That changes no data. If the app has no backend, or only throwaway data, add `--before true` to try everything.\n".to_owned(),
    };
    let commands: Vec<String> = guess
        .preparation
        .into_iter()
        .chain([command_line::typed(request)])
        .collect();
    let hint = format!(
        "This folder has {}. Try:\n\n    {}\n\n{advice}To begin a suite, `crew qa --init` writes {FILE_NAME} and a first journey.",
        guess.sign,
        commands.join("\n    ")
    );
    Code::BadInput.because(error, hint)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_of_project_gets_the_command_that_fits() {
        let dev = |script: &str| json!({ "scripts": { "build": "tsc", "dev": script } });
        for (package, files, command) in [
            (
                dev("vite"),
                "index.html",
                "--serve 'npm run dev -- --port $PORT'",
            ),
            (
                dev("tsc && cross-env A=1 next dev -p 80"),
                "pnpm-lock.yaml",
                "--serve 'pnpm run dev --port $PORT'",
            ),
            (
                dev("vite build && node server.js"),
                "yarn.lock",
                "--serve \"yarn run dev\"",
            ),
            (
                json!({ "scripts": { "start": "react-scripts start" } }),
                "",
                "--serve \"npm run start\"",
            ),
            (
                dev("vite"),
                "manage.py .venv/bin/python",
                "--serve '.venv/bin/python manage.py runserver --noreload $PORT'",
            ),
            (json!({ "bin": { "tool": "cli.js" } }), "", "-- node cli.js"),
            (Value::Null, "dist/index.html public/index.html", "dist"),
            (json!({ "scripts": 7 }), "./index.html", "."),
        ] {
            let guess =
                from_files(&package, &|name| files.split(' ').any(|file| file == name)).unwrap();
            assert_eq!(
                command_line::typed(guess.request),
                format!("crew qa {command}")
            );
        }
        assert!(from_files(&Value::Null, &|_| false).is_none());
    }
}
