//! The JSON Schema that editors check a test file against.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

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

/// The generator leaves out serde's aliases. These are too common for an editor to mark them as wrong.
const USUAL_ALIASES: [(&str, &str, &str); 8] = [
    ("Definition", "criteria", "thresholds"),
    ("CompactTest", "thresholds", "criteria"),
    ("Executor", "type", "executor"),
    ("Threshold", "op", "operator"),
    ("Body", "content", "payload"),
    ("Step", "when", "if"),
    ("SuiteStep", "when", "if"),
    ("Tls", "certificate", "cert"),
];

/// Of a test file in any style, in draft 7, which editors know best.
pub fn json_schema() -> String {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<AnyStyle>();
    for (definition, key, alias) in USUAL_ALIASES {
        let definition = schema.pointer_mut(&format!("/definitions/{definition}")).expect("a type of the model");
        definition["properties"][alias] = definition["properties"][key].clone();
        if let Some(required) = definition.get_mut("required").and_then(Value::as_array_mut) {
            required.retain(|required| required != key);
        }
    }
    format!("{:#}\n", schema.as_value())
}
