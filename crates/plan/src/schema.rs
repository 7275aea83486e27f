//! The JSON Schema that editors check a test file against.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::model::Definition;
use crate::style::{CompactTest, SuiteFile};

/// A Loadline test in the full form or the compact style, or a file of a suite.
#[derive(JsonSchema)]
#[schemars(untagged, title = "Loadline test")]
#[expect(dead_code, reason = "it only describes a form to the JSON Schema")]
enum AnyStyle {
    Full(Box<Definition>),
    Compact(Box<CompactTest>),
    Suite(Box<SuiteFile>),
}

/// Of a test file in any style, in draft 7, which editors know best.
pub fn json_schema() -> String {
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<AnyStyle>();
    format!("{:#}\n", schema.as_value())
}
