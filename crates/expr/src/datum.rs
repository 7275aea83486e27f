//! A value while an expression works on it: borrowed from the response or a variable where that can be.

use std::borrow::Cow;
use std::sync::Arc;

use crate::Value;
use crate::json::{self, Kind, Node};

#[derive(Debug, Clone)]
pub(crate) struct Datum<'a> {
    held: Held<'a>,
    /// As in [`Value`].
    json: bool,
}

#[derive(Debug, Clone)]
enum Held<'a> {
    Local(Cow<'a, str>),
    Shared(Arc<str>),
}

impl<'a> Datum<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self { held: Held::Local(text.into()), json: false }
    }

    /// `json` must be valid JSON, and no string.
    pub fn json(json: impl Into<Cow<'a, str>>) -> Self {
        Self { held: Held::Local(json.into()), json: true }
    }

    pub fn null() -> Self {
        Self::json("null")
    }

    pub fn boolean(value: bool) -> Self {
        Self::json(if value { "true" } else { "false" })
    }

    pub fn count(count: usize) -> Self {
        Self::json(count.to_string())
    }

    pub fn float(number: f64) -> Self {
        if number.is_finite() { Self::json(number.to_string()) } else { Self::null() }
    }

    pub fn array<'b>(items: impl IntoIterator<Item = Datum<'b>>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| item.to_json().into_owned()).collect();
        Self::json(format!("[{}]", items.join(",")))
    }

    pub fn as_str(&self) -> &str {
        match &self.held {
            Held::Local(text) => text,
            Held::Shared(text) => text,
        }
    }

    pub fn kind(&self) -> Kind {
        self.node().map_or(Kind::String, Node::kind)
    }

    /// `None` for text.
    pub fn node(&self) -> Option<Node<'_>> {
        self.json.then(|| Node::of_valid(self.as_str()))
    }

    /// Also text, if it is JSON other than a string: a CSV cell or a header can only be text.
    pub fn read_as_json(&self) -> Option<Node<'_>> {
        self.node().or_else(|| Node::parse(self.as_str()).filter(|node| node.kind() != Kind::String))
    }

    /// In characters, items or members.
    pub fn length(&self) -> Option<usize> {
        self.node().map_or_else(|| Some(self.as_str().chars().count()), Node::length)
    }

    pub fn to_json(&self) -> Cow<'_, str> {
        if self.json { self.as_str().into() } else { json::quote(self.as_str()).into() }
    }

    pub fn into_value(self) -> Value {
        let text = match self.held {
            Held::Local(text) => text.into(),
            Held::Shared(text) => text,
        };
        Value { text, json: self.json }
    }

    pub fn into_owned(self) -> Datum<'static> {
        self.into_value().into()
    }
}

impl<'a> From<Node<'a>> for Datum<'a> {
    fn from(node: Node<'a>) -> Self {
        node.string().map_or_else(|| Self::json(node.source()), Self::text)
    }
}

impl<'a> From<&'a Value> for Datum<'a> {
    fn from(value: &'a Value) -> Self {
        Self { held: Held::Local(Cow::Borrowed(&value.text)), json: value.json }
    }
}

impl From<Value> for Datum<'_> {
    fn from(value: Value) -> Self {
        Self { held: Held::Shared(value.text), json: value.json }
    }
}
