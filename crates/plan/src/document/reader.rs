//! A serde deserializer over a [`Tree`].
//!
//! Any scalar can be read as text, exactly as it was written. An enum whose variants are named `Scalar`, `List`
//! or `Map` takes the one that fits the node, which is how a key accepts a short and a long form.

use std::cell::{LazyCell, RefCell};
use std::fmt::Display;

use schemars::{JsonSchema, SchemaGenerator};
use serde::de::value::{StrDeserializer, StringDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Expected, Unexpected, Visitor};

use super::access::{Entries, Fields, Items, PlaceThenValue, Variant};
use super::json::{JSON, Meaning, meaning};
use super::keys::{Homes, nearest};
use super::located::LOCATED;
use super::{Content, Json, Place, Problems, Tree};

/// Reads as much of the node as can be read, and reports the rest.
pub(crate) fn read<T: DeserializeOwned + JsonSchema>(place: Place, problems: &mut Problems<'_>) -> Option<T> {
    let homes: fn() -> Homes = || Homes::new(&SchemaGenerator::default().into_root_schema_for::<T>());
    let tree = problems.tree;
    let session = Session { problems: RefCell::new(problems), homes: LazyCell::new(homes) };
    let reader = Reader { tree, session: &session, place, blank: false, outer: None };
    T::deserialize(reader).map_err(|fault| reader.report(fault)).ok()
}

pub(super) struct Session<'p, 't> {
    pub problems: RefCell<&'p mut Problems<'t>>,
    pub homes: LazyCell<Homes>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0}")]
    Wrong(String, Option<String>),
    #[error("`{0}` is required")]
    Missing(&'static str),
    #[error("a part could not be read")]
    Reported,
}

impl de::Error for Fault {
    /// What follows a semicolon is the fix.
    fn custom<T: Display>(message: T) -> Self {
        let message = message.to_string();
        match message.rsplit_once("; ") {
            Some((message, help)) => Self::Wrong(message.to_owned(), Some(help.to_owned())),
            None => Self::Wrong(message, None),
        }
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        match found {
            Unexpected::Signed(number) if number < 0 => {
                Self::Wrong(format!("{number} is negative"), Some("write 0 or more".into()))
            }
            Unexpected::Unsigned(number) => {
                Self::Wrong(format!("{number} is too large"), Some("write a smaller number".into()))
            }
            _ => Self::Wrong(format!("expected {expected}, found {found}"), None),
        }
    }

    fn unknown_variant(word: &str, choices: &'static [&'static str]) -> Self {
        let help = match nearest(word, choices.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use one of: {}", choices.join(", ")),
        };
        Self::Wrong(format!("unknown value `{word}`"), Some(help))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Missing(key)
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::Wrong(format!("`{key}` is given twice, under two of its names"), Some("keep one".into()))
    }
}

/// The struct that a value is a field of, and those around that.
pub(super) struct Outer<'a> {
    pub fields: &'static [&'static str],
    pub key: &'a str,
    pub outer: Option<&'a Outer<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a, 'p, 't> {
    pub tree: &'t Tree,
    pub session: &'a Session<'p, 't>,
    pub place: Place,
    /// Gives the emptiest value of any type, to stand in for one that could not be read.
    pub blank: bool,
    pub outer: Option<&'a Outer<'a>>,
}

impl<'t> Reader<'_, '_, 't> {
    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub fn report(self, fault: Fault) {
        let mut problems = self.session.problems.borrow_mut();
        match fault {
            Fault::Wrong(message, help) => problems.report(crate::Severity::Error, self.place, None, message, help),
            Fault::Missing(key) => problems.missing(self.place, key, format!("add `{key}`")),
            Fault::Reported => {}
        }
        problems.mark_unread(self.place);
    }

    fn content(self) -> &'t Content {
        self.tree.content(if self.blank { Place::default() } else { self.place })
    }

    fn is_null(self) -> bool {
        matches!(self.content(), Content::Scalar { text, plain } if matches!(meaning(text, *plain), Meaning::Null))
    }

    fn mismatch(self, expected: &str) -> Fault {
        let found = match self.content() {
            Content::Scalar { .. } if self.is_null() => "nothing".to_owned(),
            Content::Scalar { text, .. } => format!("`{}`", text.chars().take(60).collect::<String>()),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a mapping".to_owned(),
        };
        let help = match (expected, self.content()) {
            ("a list", _) if self.outer.is_some_and(|outer| ["thresholds", "criteria"].contains(&outer.key)) => {
                "write each as an item: `- {metric: req_duration, expr: p(95)<500}`".to_owned()
            }
            ("a list", _) => "start each item with `- `, or write [a, b]".to_owned(),
            ("text", _) => "put quotes around a value that holds `: `, braces or brackets".to_owned(),
            (_, Content::List(_)) => "remove the `- `, or the brackets".to_owned(),
            _ => format!("write {expected}"),
        };
        Fault::Wrong(format!("expected {expected}, found {found}"), Some(help))
    }

    fn scalar(self, expected: &str) -> Result<&'t str, Fault> {
        match self.content() {
            Content::Scalar { .. } if self.is_null() => Ok(""),
            Content::Scalar { text, .. } => Ok(text),
            _ => Err(self.mismatch(expected)),
        }
    }

    fn number(self, expected: &str) -> Result<&'t str, Fault> {
        if self.blank { Ok("0") } else { self.scalar(expected).map(str::trim) }
    }

    fn entries(self, expected: &str) -> Result<&'t [(Place, Place)], Fault> {
        match self.content() {
            Content::Map(entries) => Ok(entries),
            _ if self.is_null() => Ok(&[]),
            _ => Err(self.mismatch(expected)),
        }
    }
}

macro_rules! read_as {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, '_, '_> {
    type Error = Fault;

    read_as!(deserialize_i64: deserialize_i8 deserialize_i16 deserialize_i32);
    read_as!(deserialize_i64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    read_as!(deserialize_f64: deserialize_f32);
    read_as!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);
    serde::forward_to_deserialize_any!(bytes byte_buf unit unit_struct tuple tuple_struct ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.content() {
            Content::List(_) => self.deserialize_seq(visitor),
            Content::Map(_) => self.deserialize_map(visitor),
            Content::Scalar { text, plain } => match meaning(text, *plain) {
                Meaning::Null => visitor.visit_unit(),
                Meaning::Bool(truth) => visitor.visit_bool(truth),
                Meaning::Number if text.contains(['.', 'e', 'E']) => self.deserialize_f64(visitor),
                Meaning::Number if text.parse::<u64>().is_ok() || text.parse::<i64>().is_ok() => {
                    self.deserialize_i64(visitor)
                }
                // Digits that no integer holds stay text, and so stay exact.
                Meaning::Number | Meaning::Text => visitor.visit_str(text),
            },
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.scalar("true or false")?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => visitor.visit_bool(true),
            "false" | "no" | "off" | "" => visitor.visit_bool(false),
            _ => Err(self.mismatch("true or false")),
        }
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let text = self.number("a whole number")?;
        let digits = text.strip_suffix(".0").unwrap_or(text).replace('_', "");
        match (digits.parse(), digits.parse()) {
            (Ok(number), _) => visitor.visit_u64(number),
            (_, Ok(number)) => visitor.visit_i64(number),
            _ => Err(self.mismatch("a whole number")),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let number = self.number("a number")?.parse().ok().filter(|number: &f64| number.is_finite());
        visitor.visit_f64(number.ok_or_else(|| self.mismatch("a number"))?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_str(self.scalar("text")?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Fault> {
        match name {
            LOCATED => visitor.visit_seq(PlaceThenValue { reader: self, place_given: false }),
            JSON => visitor
                .visit_newtype_struct(StringDeserializer::new(Json::of(self.tree, self.place).as_json().to_owned())),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.content() {
            Content::List(items) => visitor.visit_seq(Items { reader: self, items: items.iter() }),
            _ if self.is_null() => visitor.visit_seq(Items { reader: self, items: [].iter() }),
            _ => Err(self.mismatch("a list")),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(Entries { reader: self, entries: self.entries("a mapping")?.iter(), value: Place::default() })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let entries = self.entries("a mapping").map_err(|fault| match (fault, self.content()) {
            (Fault::Wrong(message, _), Content::Scalar { .. }) => {
                Fault::Wrong(message, Some(format!("its keys are: {}", fields.join(", "))))
            }
            (fault, _) => fault,
        })?;
        visitor.visit_map(Fields::new(self, fields, entries))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let shapes = [("Scalar", "text"), ("List", "a list"), ("Map", "a mapping")];
        let accepted: Vec<_> =
            shapes.iter().filter(|(shape, _)| variants.contains(shape)).map(|(_, words)| *words).collect();
        if accepted.is_empty() {
            let word = if self.blank { variants[0] } else { self.scalar("text")? };
            // The letter case and the hyphens of a fixed word say nothing.
            let fold = |word: &str| word.to_ascii_lowercase().replace(['-', '_'], "");
            let known = variants.iter().find(|variant| fold(variant) == fold(word));
            return visitor.visit_enum(StrDeserializer::new(known.map_or(word, |variant| variant)));
        }
        let shape = match self.content() {
            _ if self.is_null() => variants.iter().find(|shape| **shape != "Scalar").map_or("Scalar", |shape| shape),
            Content::Scalar { .. } => "Scalar",
            Content::List(_) => "List",
            Content::Map(_) => "Map",
        };
        if !variants.contains(&shape) {
            return Err(self.mismatch(&accepted.join(" or ")));
        }
        visitor.visit_enum(Variant { reader: self, shape })
    }
}
