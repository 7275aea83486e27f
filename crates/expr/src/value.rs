//! What a variable holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ExprError;
use crate::datum::Datum;
use crate::json::Node;

/// Text, or JSON kept as it was written, so that no digit of a long number is lost.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value {
    pub(crate) text: Arc<str>,
    /// `text` is valid JSON, and no string: a JSON string is held as its text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) json: bool,
}

impl Value {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self { text: text.into(), json: false }
    }

    pub fn json(json: &str) -> Result<Self, ExprError> {
        let node = Node::parse(json).ok_or_else(|| ExprError::new("not valid JSON"))?;
        Ok(Datum::from(node).into_value())
    }

    /// The milliseconds of a time such as `800ms`, `1.5s` or `1m30s`.
    pub(crate) fn milliseconds(time: &str) -> Option<Self> {
        let duration = humantime::parse_duration(time).ok()?;
        Some(Datum::float(duration.as_micros() as f64 / 1000.0).into_value())
    }

    /// What a template inserts.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_text(&self) -> bool {
        !self.json
    }

    pub fn to_json(&self) -> String {
        Datum::from(self).to_json().into_owned()
    }

    /// The items of a JSON array, or of text that is one.
    pub fn items(&self) -> Option<Vec<Value>> {
        let datum = Datum::from(self);
        let array = datum.read_as_json().filter(|node| node.is_array())?;
        Some(array.items().map(|item| Datum::from(item).into_value()).collect())
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        match json {
            serde_json::Value::String(text) => Self::text(text.as_str()),
            other => Self { text: other.to_string().into(), json: true },
        }
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self { text: itoa::Buffer::new().format(number).into(), json: true }
    }
}
