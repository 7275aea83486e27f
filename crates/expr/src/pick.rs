//! Which of an expression's matches counts.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const WORDS: [(&str, Pick); 7] = [
    ("first", Pick::Index(0)),
    ("last", Pick::Index(-1)),
    ("random", Pick::Random),
    ("all", Pick::All),
    ("count", Pick::Count),
    ("any", Pick::Any),
    ("every", Pick::Every),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    /// From 0, or from the end if negative.
    Index(i64),
    Random,
    /// All of them, as a JSON array.
    All,
    /// How many there are.
    Count,
    /// For a check: one match must pass.
    Any,
    /// For a check: each match must pass, and there must be one.
    Every,
}

impl Pick {
    pub(crate) const FIRST: Self = Self::Index(0);
}

impl Serialize for Pick {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self, WORDS.iter().find(|(_, pick)| pick == self)) {
            (Self::Index(index), None) => serializer.serialize_i64(*index),
            (_, word) => word.map(|(word, _)| word).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Pick {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = serde_json::Value::deserialize(deserializer)?;
        let text = written.as_str().map_or_else(|| written.to_string(), str::to_lowercase);
        let word = WORDS.iter().find(|(word, _)| *word == text).map(|(_, pick)| *pick);
        word.or_else(|| text.parse().ok().map(Self::Index)).ok_or_else(|| {
            let words = WORDS.map(|(word, _)| word).join(", ");
            de::Error::custom(format!("unknown match `{text}`; use a position from 0, or one of: {words}"))
        })
    }
}

impl JsonSchema for Pick {
    fn schema_name() -> Cow<'static, str> {
        "Match".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string", "enum": WORDS.map(|(word, _)| word) }, { "type": "integer" }] })
    }
}
