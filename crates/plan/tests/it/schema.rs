//! The JSON Schema for editors.

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../schema/test.schema.json");

#[test]
fn the_committed_schema_is_the_generated_one() {
    let generated = loadline_plan::json_schema();
    if std::env::var_os("LOADLINE_UPDATE").is_some() {
        std::fs::write(COMMITTED, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(COMMITTED).unwrap();
    assert!(committed == generated, "schema/test.schema.json is stale: run this test with LOADLINE_UPDATE=1");
}

#[test]
fn the_schema_knows_both_names_of_a_key() {
    let schema: serde_json::Value = serde_json::from_str(&loadline_plan::json_schema()).unwrap();
    let keys = &schema["definitions"]["Definition"]["properties"];
    assert!(keys["criteria"].is_object() && keys["thresholds"] == keys["criteria"]);
}
