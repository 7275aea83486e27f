//! Which files make a test.

use std::io;

use loadline_plan::{Bundle, BundleError, gather, rows_as_json};

use crate::written::*;

const SUITE: &str = "tests: [{steps: [{http: {url: 'http://shop.test/'}}]}]";

fn gathered(entry: Option<&str>, disk: &[(&str, &str)]) -> Vec<String> {
    let in_reach = disk
        .iter()
        .map(|(name, _)| name.to_string())
        .filter(|name| !name.starts_with("..") && (entry.is_none() || !name.contains('/')));
    let read = |wanted: &str| {
        disk.iter()
            .find(|(name, _)| *name == wanted)
            .map(|(_, text)| text.as_bytes().to_vec())
            .ok_or(io::ErrorKind::NotFound.into())
    };
    let bundle = gather(entry, &in_reach.collect::<Vec<_>>(), read).unwrap();
    built(&bundle);
    bundle.iter().map(|(name, _)| name.to_owned()).collect()
}

#[test]
fn a_test_file_brings_the_files_that_it_and_its_scripts_name() {
    let test = full(
        "data: {users: ../users.csv}",
        "{request: {url: '/{{users.id}}', body: {file: body.json}}, after: {file: js/a.js}}",
    );
    let disk = [
        ("t.yaml", &*test),
        ("../users.csv", "id\n1"),
        ("body.json", r#"{"tests": 1}"#),
        ("js/a.js", "files.text('note.txt')"),
        ("note.txt", ""),
        ("other.yaml", SUITE),
        ("env.yaml", "a: 1"),
    ];
    assert_eq!(gathered(Some("t.yaml"), &disk), ["../users.csv", "body.json", "js/a.js", "note.txt", "t.yaml"]);
}

#[test]
fn one_file_of_a_suite_brings_what_the_suite_shares() {
    let disk = [
        ("a.yaml", SUITE),
        ("b.yaml", SUITE),
        ("env.yaml", "a: 1"),
        ("hooks.yaml", "before_all: [{set: {b: 1}}]"),
        ("load.yaml", "profiles: {}"),
        ("notes.md", ""),
        ("package.json", "{}"),
        ("sub/c.json", r#"{"tests": [{"steps": [{"wait": 1}]}]}"#),
        (".ci/job.yaml", "{"),
    ];
    assert_eq!(gathered(Some("a.yaml"), &disk), ["a.yaml", "env.yaml", "hooks.yaml", "load.yaml"]);
    assert_eq!(gathered(None, &disk), ["a.yaml", "b.yaml", "env.yaml", "hooks.yaml", "load.yaml", "sub/c.json"]);
}

#[test]
fn a_name_is_relative_to_the_file_that_holds_it() {
    let test = full("", "{script: 'files.rows(\"users.csv\")'}");
    let program = built(&files(&[("deep/t.yaml", &test), ("deep/users.csv", "id\n1")])).program;
    assert_eq!(rows_as_json(&program.bundle, "users.csv").unwrap(), r#"[{"id":"1"}]"#);
}

#[test]
fn a_file_outside_the_bundle_is_never_opened() {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    refused(&file(&full("", &format!("{{request: {{url: /, body: {{file: '{manifest}'}}}}}}"))), "there is no file");
}

#[test]
fn a_bundle_holds_one_test() {
    let test = full("", "{request: {url: /}}");
    refused(&files(&[("a.yaml", &test), ("b.yaml", SUITE)]), "more than one test: a.yaml, b.yaml");
    refused(&files(&[("a.csv", ""), ("b.csv", "")]), "no test among the files");
}

#[test]
fn a_test_file_is_the_same_however_it_was_saved() {
    let clean = "name: Zoë\nscenarios:\n  - steps:\n      - request:\n          url: http://shop.test/\n          body:\n            content: |\n              a\n              b\n";
    let windows = format!("\u{feff}---\n{clean}---\n").replace('\n', "\r\n");
    let json = "{\n\t\"name\": \"Zo\\u00eb\",\n\t\"scenarios\": [{\"steps\": [{\"request\": {\"url\": \"http:\\/\\/shop.test/\", \"body\": {\"content\": \"a\\nb\\n\"}}}]}]\n}";
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [windows.as_bytes(), json.as_bytes(), &utf16] {
        assert_eq!(
            loadline_plan::load(&Bundle::single("test", bytes)).unwrap(),
            loadline_plan::load(&file(clean)).unwrap()
        );
    }
}

#[test]
fn anchors_and_merges_share_parts_of_a_test() {
    let program = built(&file(&full("", "{request: &a {url: /a, method: PUT}}, {request: {<<: *a, url: /b}}"))).program;
    let second = request(&program.scenarios[0].steps[1]);
    assert_eq!((&*second.method, render(&program, &second.url)), ("PUT", "http://shop.test/b".into()));
}

#[test]
fn a_bundle_has_one_spelling_for_each_name_and_survives_json() {
    let bundle = Bundle::new([("./in\\a.bin", &[0, 255][..]), ("b", &[])]).unwrap();
    assert_eq!(bundle.get("in/x/../a.bin").unwrap()[..], [0, 255]);
    assert_eq!(serde_json::from_str::<Bundle>(&serde_json::to_string(&bundle).unwrap()).unwrap(), bundle);
    assert_ne!(files(&[("ab", "c")]).hash(), files(&[("a", "bc")]).hash());
    assert_eq!(Bundle::new([("a", &b""[..]), ("./a", b"")]), Err(BundleError::SameName("a".into())));
}
