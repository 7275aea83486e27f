//! A test as it travels to a service: one file as it is, or `{files: {path: text}}`.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::{Bundle, Diagnostic};

/// A test file in any style (as JSON, or its text in a string), or `{files: {path: text}}`.
#[derive(Debug, Clone, PartialEq, ToSchema)]
#[schema(value_type = Object)]
pub struct Upload(pub Bundle);

/// A test of several files.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Files {
    pub files: BTreeMap<String, FileContent>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a file's text, or {\"base64\": …} for one that is not text"
)]
pub enum FileContent {
    Text(String),
    Binary { base64: String },
}

impl From<&Bundle> for Files {
    fn from(bundle: &Bundle) -> Self {
        let content = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => FileContent::Text(text.to_owned()),
            Err(_) => FileContent::Binary { base64: BASE64_STANDARD.encode(bytes) },
        };
        Self { files: bundle.iter().map(|(name, bytes)| (name.to_owned(), content(bytes))).collect() }
    }
}

impl Upload {
    /// Whether `body` is `{files: …}`, and not itself a test file.
    pub fn lists_files(body: &[u8]) -> bool {
        let keys = serde_json::from_slice::<BTreeMap<String, IgnoredAny>>(without_mark(body));
        keys.is_ok_and(|keys| keys.contains_key("files"))
    }

    pub fn parse(body: &[u8]) -> Result<Self, Box<Diagnostic>> {
        if !Self::lists_files(body) {
            let is_json = without_mark(body).trim_ascii_start().starts_with(b"{");
            return Ok(Self(Bundle::single(if is_json { "test.json" } else { "test.yaml" }, body)));
        }
        let wrong = |message: String| Box::new(Diagnostic::error("files", message));
        let Files { files } = serde_json::from_slice(without_mark(body)).map_err(|error| wrong(error.to_string()))?;
        let files = files.into_iter().map(|(name, content)| match content {
            FileContent::Text(text) => Ok((name, text.into_bytes())),
            FileContent::Binary { base64 } => match BASE64_STANDARD.decode(base64) {
                Ok(bytes) => Ok((name, bytes)),
                Err(error) => Err(wrong(format!("{name:?} is not base64: {error}"))),
            },
        });
        Bundle::new(files.collect::<Result<Vec<_>, _>>()?).map(Self).map_err(|error| wrong(error.to_string()))
    }
}

fn without_mark(body: &[u8]) -> &[u8] {
    body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)
}

impl Serialize for Upload {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Files::from(&self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Upload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Kept as written, so that long numbers and the places of errors survive.
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let text = serde_json::from_str::<String>(raw.get());
        Self::parse(text.as_deref().unwrap_or(raw.get()).as_bytes()).map_err(|error| D::Error::custom(error.message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_survives_the_journey_with_files_that_are_not_text() {
        let files = [("shop.yaml", b"name: shop".to_vec()), ("data/logo.png", vec![0x89, 0xff, 0])];
        let sent = Upload(Bundle::new(files).unwrap());
        assert_eq!(serde_json::from_str::<Upload>(&serde_json::to_string(&sent).unwrap()).unwrap(), sent);
    }

    #[test]
    fn a_lone_file_is_kept_as_written() {
        let json = r#"{"variables": {"id": 12345678901234567890123}}"#;
        assert_eq!(serde_json::from_str::<Upload>(json).unwrap().0, Bundle::single("test.json", json.as_bytes()));
        assert_eq!(serde_json::from_str::<Upload>(r#""name: a""#).unwrap().0, Bundle::single("test.yaml", *b"name: a"));
    }
}
