//! Some of a project's fields, as given by flags or by JSON.
//! An absent one is left alone, and null clears it.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use crew_evidence::Surface;
use serde_json::{Map, Value};

use super::Settings;

#[derive(Clone, Debug, Default)]
pub struct ProjectFields(pub(super) Map<String, Value>);

impl From<Map<String, Value>> for ProjectFields {
    fn from(fields: Map<String, Value>) -> Self {
        Self(fields)
    }
}

impl ProjectFields {
    /// Those of an artifact project that is published in `publish_dir`.
    pub(crate) fn for_artifact(repo: &str, publish_dir: &Path) -> Self {
        let mut fields = Map::new();
        fields.insert("repo".to_owned(), repo.into());
        fields.insert(
            "environment_type".to_owned(),
            Surface::Artifact.to_string().into(),
        );
        fields.insert(
            "publish_dir".to_owned(),
            publish_dir.to_string_lossy().into(),
        );
        Self(fields)
    }

    pub(crate) fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }
}

struct Field {
    key: String,
    schema: Value,
}

impl Field {
    fn all() -> impl Iterator<Item = Self> {
        let properties = schemars::schema_for!(Settings)
            .get("properties")
            .and_then(Value::as_object)
            .cloned();
        properties
            .into_iter()
            .flatten()
            .map(|(key, schema)| Self { key, schema })
    }

    fn is(&self, kind: &str) -> bool {
        self.schema["type"] == kind
            || self.schema["type"]
                .as_array()
                .is_some_and(|kinds| kinds.contains(&kind.into()))
    }

    fn flag(&self) -> Arg {
        let text = |key: &str| self.schema[key].as_str().unwrap_or_default().to_owned();
        let flag = Arg::new(self.key.clone())
            .long(self.key.replace('_', "-"))
            .value_name(text("title"))
            .help(text("description"));
        if self.is("array") {
            flag.action(ArgAction::Append)
        } else if self.is("boolean") {
            flag.num_args(0..=1).default_missing_value("true")
        } else {
            flag
        }
    }

    fn value(&self, words: Vec<&String>) -> Value {
        let is_literal = ["boolean", "integer", "number"]
            .iter()
            .any(|kind| self.is(kind));
        match words[..] {
            [word] if word == "null" => Value::Null,
            [word] if is_literal => {
                serde_json::from_str(&word.to_lowercase()).unwrap_or_else(|_| word.as_str().into())
            }
            [word] if !self.is("array") => word.as_str().into(),
            _ => words.into_iter().cloned().collect(),
        }
    }
}

impl Args for ProjectFields {
    fn augment_args(command: Command) -> Command {
        command.args(Field::all().map(|field| field.flag()))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ProjectFields {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |field: Field| {
            Some((
                field.key.clone(),
                field.value(matches.get_many(&field.key)?.collect()),
            ))
        };
        Ok(Self(Field::all().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
