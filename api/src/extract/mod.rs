//! Extractors for a request's path, query and body. Each refuses bad input with a problem that says where it is.

mod body;
mod query;
mod segment;

pub use body::{Body, JSON_LIMIT_MIB, LargeBody, check_size, parse_json};
pub use query::{Paged, Query};
pub use segment::Segment;

use crate::problem::{Problem, Result};
use serde::{Deserialize, Deserializer};

fn deserialize<'de, T: Deserialize<'de>>(input: impl Deserializer<'de>) -> Result<T> {
    deserialize_rest(input, "")
}

/// Reads what is left of an object. `taken` lists its other fields, for the message about an unknown one.
pub fn deserialize_rest<'de, T: Deserialize<'de>>(input: impl Deserializer<'de>, taken: &str) -> Result<T> {
    serde_path_to_error::deserialize(input).map_err(|error| {
        let mut message = error.inner().to_string();
        if message.starts_with("unknown field") {
            message = message.replacen("expected one of ", &format!("expected one of {taken}"), 1);
        }
        // Serde reports a missing field at the object that lacks it.
        let missing = message.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
        let path = format!("{}.{}", error.path(), missing.unwrap_or_default());
        Problem::invalid(path.trim_matches(['.', '?']), &message)
    })
}
