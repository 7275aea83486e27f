//! Which edits cost a test its baseline.

use loadline_plan::RunOptions;

use crate::written::*;

const TEST: &str = "name: shop
description: first
variables: {base: 'http://shop.test', password: one}
data: {users: users.csv}
scenarios:
  - name: browse
    tags: [daily]
    executor: {vus: 2, duration: 60s}
    steps:
      - name: list
        request: {url: '/items/{{users.id}}'}
        checks: [{name: fine, type: status, value: 200}]
      - {name: sign, script: {file: sign.js}}
criteria: [{metric: req_duration, expr: p(95)<500}]
";

/// The hashes that change when `from` becomes `to` in whichever file holds it.
fn changed(from: &str, to: &str, options: RunOptions) -> Vec<String> {
    let named = [("test.yaml", TEST), ("users.csv", "id,note\n41,unread\n"), ("sign.js", "vars.signed = true")];
    assert!(named.iter().any(|(_, text)| text.contains(from)), "{from}");
    let edited = named.map(|(name, text)| (name, text.replace(from, to)));
    let before = built(&files(&named)).outline.identity;
    let after =
        built_with(&files(&edited.each_ref().map(|(name, text)| (*name, text.as_str()))), options).outline.identity;
    after.into_iter().filter(|(name, hash)| before[name] != *hash).map(|(name, _)| name).collect()
}

#[test]
fn names_criteria_secrets_and_spelling_change_nothing() {
    let edits = [
        ("name: shop", "name: store"),
        ("first", "second"),
        ("name: browse", "name: look"),
        ("name: list", "id: all\n        name: catalogue"),
        ("name: fine", "name: good"),
        ("daily", "nightly"),
        ("<500", "<900"),
        ("password: one", "password: two"),
        ("vus: 2, duration: 60s", "type: constant-vus, duration: 1m, vus: 2"),
        ("{url:", "{method: GET, url:"),
        ("unread", "still unread"),
    ];
    for (from, to) in edits {
        assert_eq!(changed(from, to, RunOptions::default()), [""; 0], "{to}");
    }
}

#[test]
fn each_real_change_shows_in_its_own_hash() {
    let edits = [
        ("/items/", "/things/", "steps"),
        ("value: 200", "value: 201", "steps"),
        ("vus: 2", "vus: 3", "load"),
        ("41", "42", "data"),
        ("= true", "= false", "data"),
        ("shop.test", "other.test", "variables"),
    ];
    for (from, to, hash) in edits {
        assert_eq!(changed(from, to, RunOptions::default()), [hash], "{to}");
    }
    assert_eq!(changed("first", "first", RunOptions { scale: Some(2.0), ..RunOptions::default() }), ["load"]);
}
