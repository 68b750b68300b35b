//! The MCP tools, made from the same typed requests as the command lines.

use std::collections::HashMap;

use clap::{Parser, Subcommand};
use crew_evidence::record::VerdictRequest;
use crew_evidence::{Code, Result, words};
use crew_judge::QaLine;
use crew_session::Command;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

pub struct Tool {
    pub name: &'static str,
    pub description: String,
    pub schema: Value,
    /// The keys that each verb takes. A tool with no verbs has one entry, with no name.
    keys: Vec<(String, Vec<String>)>,
    parse: fn(Object) -> Result<Call>,
}

/// What a tool is asked to do.
pub enum Call {
    Command(Box<Command>),
    Qa(Box<crew_judge::Request>),
}

impl From<Command> for Call {
    fn from(command: Command) -> Self {
        Self::Command(Box::new(command))
    }
}

#[derive(serde::Deserialize, JsonSchema)]
struct Observation {
    /// What the latest frame or transcript shows
    text: String,
}

pub fn all() -> [Tool; 6] {
    [
        Tool::of::<see_act::Request>(
            "browser",
            "Use a web page in Chromium as a person would. Each call acts, waits, says what changed and returns a frame. A target is visible words (Save), a role (button:Save), a ref (@e7) or css:SELECTOR.",
            |keys| checked::<see_act::Request>("see-act", keys),
        ),
        Tool::of::<term_act::Request>(
            "terminal",
            "Use a command or a live program in a terminal, with no sleeps, and keep its transcript.",
            |keys| checked::<term_act::Request>("term-act", keys),
        ),
        Tool::of::<edit_image::Request>(
            "image",
            "Crop, zoom, label, tile and compare frames. An image is a path or step:N.",
            |keys| checked::<edit_image::Request>("edit-image", keys),
        ),
        Tool::of::<Observation>("observe", "Say what you saw in the latest step.", |keys| {
            typed(keys).map(|Observation { text }| Command::Observe(text).into())
        }),
        Tool::of::<VerdictRequest>(
            "verdict",
            "Record a verdict and seal the attempt. A PASS needs evidence.",
            |keys| typed(keys).map(|request| Command::Verdict(request).into()),
        ),
        Tool::of::<crew_judge::Request>(
            "qa",
            "Judge a whole web app or command with no model, as `crew qa` does. With explore, it uses the app by itself, finds crashes, dead controls, lost text and the like, and writes a short journey for each, which fails until that is fixed. With journey, it replays such files. It takes up to three times the budget.",
            checked_qa,
        ),
    ]
}

/// Serde cannot name the key that is wrong in a tagged enum, so that is found by leaving each one out.
fn typed<R: DeserializeOwned>(keys: Object) -> Result<R> {
    let parse =
        |keys: Object| serde_json::from_value::<R>(keys.into()).map_err(|why| why.to_string());
    parse(keys.clone()).map_err(|why| {
        let mut suspects = Vec::new();
        for key in keys.keys().filter(|key| *key != "verb") {
            let mut others = keys.clone();
            others.shift_remove(key);
            let then = parse(others).err().unwrap_or_default();
            if then != why {
                // Leaving out a key that is needed changes the error too.
                suspects.push((then.starts_with("missing field"), key));
            }
        }
        let error = match suspects.iter().min() {
            Some((_, key)) if !why.starts_with("missing field") => format!("`{key}`: {why}"),
            _ => why,
        };
        Code::BadInput.because(
            error,
            "The tool's schema gives the type of each key, and the keys of each verb.",
        )
    })
}

/// It goes by way of its words, so that it meets every rule that a command line does.
fn checked<R: DeserializeOwned + Serialize + Subcommand>(
    program: &str,
    keys: Object,
) -> Result<Call> {
    Command::parse(
        [program.to_owned()]
            .into_iter()
            .chain(words::of(&typed::<R>(keys)?))
            .collect(),
    )
    .map(Call::from)
}

fn checked_qa(keys: Object) -> Result<Call> {
    let words = words::of(&QaLine::Qa(typed(keys)?));
    let QaLine::Qa(request) = QaLine::try_parse_from(["crew".to_owned()].into_iter().chain(words))?;
    Ok(Call::Qa(Box::new(request)))
}

impl Tool {
    /// Models' APIs take no `oneOf` at the top of a schema, so the verbs' keys are pooled.
    fn of<R: JsonSchema>(
        name: &'static str,
        about: &str,
        parse: fn(Object) -> Result<Call>,
    ) -> Self {
        let root = SchemaSettings::default()
            .with(|settings| settings.inline_subschemas = true)
            .into_generator()
            .into_root_schema_for::<R>()
            .to_value();
        let mut pooled = Object::new();
        let mut keys = Vec::new();
        let mut verbs = Vec::new();
        let mut meanings = Meanings::default();
        for variant in root["oneOf"]
            .as_array()
            .map_or(std::slice::from_ref(&root), Vec::as_slice)
        {
            let mut own = variant["properties"]
                .as_object()
                .cloned()
                .unwrap_or_default();
            let verb = own
                .shift_remove("verb")
                .and_then(|verb| verb["const"].as_str().map(str::to_owned));
            let names: Vec<String> = own.keys().cloned().collect();
            if let Some(verb) = &verb {
                let listed: Vec<&str> = names
                    .iter()
                    .map(String::as_str)
                    .filter(|name| !name.starts_with("expect") && *name != "timeout")
                    .collect();
                verbs.push(format!(
                    "{verb}({}): {}",
                    listed.join(", "),
                    variant["description"].as_str().unwrap_or_default()
                ));
            }
            for (key, schema) in own {
                meanings.note(&key, verb.as_deref().unwrap_or_default(), &schema);
                pool(&mut pooled, key, schema);
            }
            keys.push((verb.unwrap_or_default(), names));
        }
        for (key, schema) in &mut pooled {
            if let Some(meaning) = meanings.of(key) {
                schema["description"] = meaning.into();
            }
        }
        let has_verbs = !verbs.is_empty();
        let mut description = about.to_owned();
        if has_verbs {
            let names: Vec<&str> = keys.iter().map(|(verb, _)| verb.as_str()).collect();
            // Claude Code cuts a tool's own description at 2,048 characters, and not a key's.
            description += &format!(
                " Its verbs are {}. The description of `verb` gives the keys of each.",
                names.join(", ")
            );
            let verb = json!({ "type": "string", "enum": names, "description": verbs.join("\n") });
            pooled.shift_insert(0, "verb".to_owned(), verb);
        }
        pooled.insert("saw".to_owned(), json!({ "type": "string", "description": "What you saw in the step before, in place of a call to observe" }));
        let required = if has_verbs {
            json!(["verb"])
        } else {
            root.get("required").cloned().unwrap_or(json!([]))
        };
        Self {
            name,
            description,
            schema: json!({ "type": "object", "properties": pooled, "required": required }),
            keys,
            parse,
        }
    }

    /// A key that the verb does not take is refused: a misspelt expectation must not pass unchecked.
    pub fn call(&self, keys: Object) -> Result<Call> {
        let verb = keys.get("verb").and_then(Value::as_str).unwrap_or_default();
        if let Some((_, known)) = self.keys.iter().find(|(name, _)| name == verb) {
            let unknown = keys
                .iter()
                .find(|(key, value)| *key != "verb" && !value.is_null() && !known.contains(key));
            if let Some((key, _)) = unknown {
                let name = format!("{} {verb}", self.name);
                return Err(Code::BadInput.because(
                    format!("{} takes no `{key}`", name.trim()),
                    format!("It takes: {}.", known.join(", ")),
                ));
            }
        }
        let given = keys.into_iter().filter(|(_, value)| !value.is_null());
        (self.parse)(given.collect())
    }
}

/// By key: each thing that it means, with the verbs to which it means that.
#[derive(Default)]
struct Meanings(HashMap<String, Vec<(String, Vec<String>)>>);

impl Meanings {
    fn note(&mut self, key: &str, verb: &str, schema: &Value) {
        let Some(meaning) = schema["description"].as_str() else {
            return;
        };
        let known = self.0.entry(key.to_owned()).or_default();
        match known.iter_mut().find(|(other, _)| other == meaning) {
            Some((_, verbs)) => verbs.push(verb.to_owned()),
            None => known.push((meaning.to_owned(), vec![verb.to_owned()])),
        }
    }

    fn of(&self, key: &str) -> Option<String> {
        match self.0.get(key)?.as_slice() {
            [(meaning, _)] => Some(meaning.clone()),
            several => {
                let line = |(meaning, verbs): &(String, Vec<String>)| {
                    format!("For {}: {meaning}", verbs.join(", "))
                };
                Some(several.iter().map(line).collect::<Vec<_>>().join("\n"))
            }
        }
    }
}

/// Where two verbs give one key different types, it may be either.
fn pool(pooled: &mut Object, key: String, mut schema: Value) {
    if let Some(kinds) = schema["type"].as_array() {
        schema["type"] = kinds[0].clone();
    }
    if let Some(fields) = schema.as_object_mut() {
        fields.shift_remove("default");
        fields.shift_remove("format");
        fields.shift_remove("description");
    }
    let known = pooled.entry(key).or_insert_with(|| schema.clone());
    let is_alike = |other: &Value| {
        ["type", "enum", "items"]
            .iter()
            .all(|part| other[part] == schema[part])
    };
    let mut choices = match known["anyOf"].as_array() {
        Some(choices) => choices.clone(),
        None => vec![known.clone()],
    };
    if !is_alike(known) && !choices.iter().any(is_alike) {
        choices.push(schema);
        *known = json!({ "anyOf": choices });
    }
}
