//! Any value of a document, as JSON text.

use std::borrow::Cow;

use loadline_expr::Value;
use schemars::JsonSchema;
use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Content, Place, Tree};

/// The name under which [`Json`] asks the reader for a node's JSON text.
pub(super) const JSON: &str = "$json";

/// Valid JSON, whose numbers are as they were written: no digit of a long id is lost.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename = "$json")]
#[schemars(inline, rename = "Json")]
pub struct Json(#[schemars(with = "serde_json::Value")] String);

impl Json {
    pub fn string(text: &str) -> Self {
        Self(serde_json::Value::from(text).to_string())
    }

    pub(crate) fn of(tree: &Tree, place: Place) -> Self {
        let mut json = String::new();
        write(tree, place, &mut json);
        Self(json)
    }

    pub fn as_json(&self) -> &str {
        &self.0
    }

    pub fn is_string(&self) -> bool {
        self.0.starts_with('"')
    }

    /// A string's own text; for anything else, its JSON.
    pub fn text(&self) -> Cow<'_, str> {
        serde_json::from_str(&self.0).map_or(Cow::Borrowed(&self.0), Cow::Owned)
    }

    pub fn value(&self) -> Value {
        let json = (!self.is_string()).then(|| Value::json(&self.0).ok()).flatten();
        json.unwrap_or_else(|| Value::text(&*self.text()))
    }
}

impl Default for Json {
    fn default() -> Self {
        Self::string("")
    }
}

/// For `serde_json` only.
impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0).map_err(S::Error::custom)?.serialize(serializer)
    }
}

/// What a scalar means when no type is asked of it.
pub(super) enum Meaning {
    Null,
    Bool(bool),
    Number,
    Text,
}

/// Only what JSON calls a number is one, so `007`, `1_000` and `0x1F` stay as they are written.
pub(super) fn meaning(text: &str, plain: bool) -> Meaning {
    match text {
        _ if !plain => Meaning::Text,
        "" | "~" | "null" | "Null" | "NULL" => Meaning::Null,
        "true" | "True" | "TRUE" => Meaning::Bool(true),
        "false" | "False" | "FALSE" => Meaning::Bool(false),
        _ if text.parse::<serde_json::Number>().is_ok() => Meaning::Number,
        _ => Meaning::Text,
    }
}

fn write(tree: &Tree, place: Place, json: &mut String) {
    match tree.content(place) {
        Content::Scalar { text, plain } => match meaning(text, *plain) {
            Meaning::Null => json.push_str("null"),
            Meaning::Bool(truth) => json.push_str(if truth { "true" } else { "false" }),
            Meaning::Number => json.push_str(text),
            Meaning::Text => json.push_str(&Json::string(text).0),
        },
        Content::List(items) => {
            json.push('[');
            for (index, item) in items.iter().enumerate() {
                json.push_str(if index > 0 { "," } else { "" });
                write(tree, *item, json);
            }
            json.push(']');
        }
        Content::Map(entries) => {
            json.push('{');
            for (index, (key, value)) in entries.iter().enumerate() {
                json.push_str(if index > 0 { "," } else { "" });
                json.push_str(&Json::string(tree.text(*key)).0);
                json.push(':');
                write(tree, *value, json);
            }
            json.push('}');
        }
    }
}
