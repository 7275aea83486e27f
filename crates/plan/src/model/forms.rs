//! Values that can be written in a short and a long form. Each is written back in the long one.

use std::ops::Deref;
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Json, Located, Text, mappings};
use crate::Span;

/// Variables and what to set them to. Text may hold templates.
pub type Assignments = IndexMap<Text, Located<Json>>;

/// One item, or a list of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "ManyForm<T>")]
#[schemars(inline)]
pub struct Many<T>(pub Vec<T>);

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged, inline)]
enum ManyForm<T> {
    List(Vec<T>),
    Scalar(T),
    #[schemars(skip)]
    Map(T),
}

impl<T> From<ManyForm<T>> for Many<T> {
    fn from(form: ManyForm<T>) -> Self {
        Self(match form {
            ManyForm::List(items) => items,
            ManyForm::Scalar(item) | ManyForm::Map(item) => vec![item],
        })
    }
}

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Many<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// Text, which may also be written as a number or a truth value.
#[derive(JsonSchema)]
#[schemars(untagged, inline)]
#[expect(dead_code, reason = "it only describes a form to the JSON Schema")]
enum AnyScalar {
    Text(String),
    Number(f64),
    Truth(bool),
}

mappings! {
    pub struct Pair {
        #[serde(alias = "name")]
        pub key: Text,
        #[schemars(with = "AnyScalar")]
        pub value: Text,
    }

    pub struct PauseRange {
        pub min: Option<Span>,
        pub max: Option<Span>,
    }
}

/// A mapping of names to values, or a list of `{key, value}`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "PairsForm")]
pub struct Pairs(pub Vec<Pair>);

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
enum PairsForm {
    List(Vec<Located<Pair>>),
    Map(#[schemars(with = "IndexMap<String, Many<AnyScalar>>")] IndexMap<Text, Many<Text>>),
}

impl From<PairsForm> for Pairs {
    fn from(form: PairsForm) -> Self {
        let repeated = |(key, values): (Text, Many<Text>)| {
            let values = if values.is_empty() { vec![key.place.holding(String::new())] } else { values.0 };
            values.into_iter().map(move |value| Pair { key: key.clone(), value })
        };
        let placed = |Located { value: pair, place }: Located<Pair>| {
            if pair.key.is_empty() { Pair { key: place.holding(String::new()), ..pair } } else { pair }
        };
        Self(match form {
            PairsForm::List(pairs) => pairs.into_iter().map(placed).collect(),
            PairsForm::Map(map) => map.into_iter().flat_map(repeated).collect(),
        })
    }
}

impl Pairs {
    /// The value of a header, whose name may be in any case.
    pub fn header(&self, name: &str) -> Option<&Text> {
        self.0.iter().find(|pair| pair.key.eq_ignore_ascii_case(name)).map(|pair| &pair.value)
    }
}

/// A list of words, or a mapping whose entries become `name=value`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "TagsForm")]
pub struct Tags(pub Vec<String>);

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
enum TagsForm {
    List(Vec<String>),
    Scalar(String),
    Map(IndexMap<String, String>),
}

impl From<TagsForm> for Tags {
    fn from(form: TagsForm) -> Self {
        Self(match form {
            TagsForm::List(tags) => tags,
            TagsForm::Scalar(tags) => tags.split(',').map(|tag| tag.trim().to_owned()).collect(),
            TagsForm::Map(tags) => tags.iter().map(|(name, value)| format!("{name}={value}")).collect(),
        })
    }
}

/// A length of time, or a range to draw one from: `1s`, `1s-3s` or `{min: 1s, max: 3s}`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "PauseForm")]
pub struct Pause {
    pub min: Span,
    pub max: Span,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
enum PauseForm {
    Scalar(#[schemars(with = "AnyScalar")] String),
    Map(PauseRange),
}

impl Pause {
    pub fn fixed(length: Duration) -> Self {
        Self { min: Span(length), max: Span(length) }
    }
}

impl TryFrom<PauseForm> for Pause {
    type Error = String;

    fn try_from(form: PauseForm) -> Result<Self, String> {
        let (min, max) = match form {
            PauseForm::Map(PauseRange { min, max }) => (min.unwrap_or_default(), max.or(min).unwrap_or_default()),
            PauseForm::Scalar(text) => match text.split_once(['-', '–']).filter(|(min, _)| !min.is_empty()) {
                // In `1-3s` the first would be milliseconds, which nobody means.
                Some((min, max))
                    if min.trim().parse().is_ok_and(|bare: f64| bare != 0.0) && max.trim().parse::<f64>().is_err() =>
                {
                    return Err(format!("`{text}` has a unit at one end only; write one at both, as in 1s-3s"));
                }
                Some((min, max)) => (min.parse()?, max.parse()?),
                None => (text.parse()?, text.parse()?),
            },
        };
        if min > max {
            return Err(format!("the shortest pause, {min}, is longer than the longest, {max}; swap them"));
        }
        Ok(Self { min, max })
    }
}
