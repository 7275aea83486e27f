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
