//! A length of time as people write it.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Text such as `500ms` or `1m30s`, or a bare number of milliseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, utoipa::ToSchema)]
#[schema(value_type = String, example = "1m30s")]
pub struct Span(pub Duration);

/// Ten years: sums of spans, and a span added to the clock, cannot overflow.
const LONGEST: Duration = Duration::from_secs(3653 * 24 * 3600);

impl Span {
    fn new(length: Duration) -> Result<Self, String> {
        if length <= LONGEST { Ok(Self(length)) } else { Err("a length of time can be at most 10 years".to_owned()) }
    }

    fn from_millis(millis: f64) -> Result<Self, String> {
        Duration::try_from_secs_f64(millis / 1000.0)
            .map_err(|_| format!("{millis} is not a length of time"))
            .and_then(Self::new)
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse() {
            Ok(millis) => Self::from_millis(millis),
            Err(_) => humantime::parse_duration(text.trim())
                .map_err(|_| format!("`{text}` is not a length of time such as 500ms, 30s or 1m30s"))
                .and_then(Self::new),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&humantime::format_duration(self.0).to_string().replace(' ', ""))
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SpanVisitor)
    }
}

struct SpanVisitor;

impl de::Visitor<'_> for SpanVisitor {
    type Value = Span;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a length of time such as 30s, or a number of milliseconds")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Span, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, millis: u64) -> Result<Span, E> {
        Span::new(Duration::from_millis(millis)).map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, millis: f64) -> Result<Span, E> {
        Span::from_millis(millis).map_err(E::custom)
    }
}

impl schemars::JsonSchema for Span {
    fn schema_name() -> Cow<'static, str> {
        "Span".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "description": "A length of time such as 500ms or 1m30s. A bare number is milliseconds.",
            "type": ["string", "number"],
        })
    }
}
