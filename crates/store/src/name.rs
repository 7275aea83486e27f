//! Names that people choose. Only these, and JSON, reach a TEXT column.

use crate::column::stored_as_text;
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};
use utoipa::ToSchema;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadName(&'static str);

macro_rules! checked_text {
    ($name:ident) => {
        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = BadName;

            fn from_str(text: &str) -> Result<Self, BadName> {
                text.to_owned().try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        stored_as_text!($name);
    };
}

/// One line of 1 to 200 characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Name(String);
checked_text!(Name);

impl TryFrom<String> for Name {
    type Error = BadName;

    fn try_from(text: String) -> Result<Self, BadName> {
        if text.trim().is_empty() {
            Err(BadName("a name cannot be blank"))
        } else if text.chars().count() > 200 {
            Err(BadName("a name has at most 200 characters"))
        } else if text.chars().any(char::is_control) {
            Err(BadName("a name cannot hold a line break or another control character"))
        } else {
            Ok(Self(text))
        }
    }
}

/// An organisation's name in a URL: 1 to 63 lower-case letters, digits, `-` or `_`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Slug(String);
checked_text!(Slug);

impl TryFrom<String> for Slug {
    type Error = BadName;

    fn try_from(text: String) -> Result<Self, BadName> {
        let allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        if (1..=63).contains(&text.len()) && text.bytes().all(allowed) {
            Ok(Self(text))
        } else {
            Err(BadName("a slug is 1 to 63 lower-case letters, digits, hyphens or underscores"))
        }
    }
}

/// The operator's own organisation.
impl Default for Slug {
    fn default() -> Self {
        Self("default".into())
    }
}
