//! What holds for any document. Documents are made by damaging good ones, so that they get past the parser.

use std::sync::LazyLock;

use loadline_plan::{Bundle, Diagnostic, Mode, RunOptions, compile, inspect, load};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::written::{file, files, lines};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

static GOOD: LazyLock<[Value; 3]> = LazyLock::new(|| {
    let request = json!({"url": "{{base}}/{{users.id}}", "headers": {"A": "b"}, "query": [{"key": "a", "value": 1}],
        "body": {"content": {"a": ["{{base}}", 1.5, null]}}, "auth": {"username": "a"}, "timeout": "1s"});
    let steps = json!([
        {"id": "a", "request": request, "extract": {"v": "$.a"}, "checks": [{"type": "status", "value": 200}, "v == 1"],
         "poll": {"until": "v == 2", "every": 5}, "thinkTime": {"min": "1s", "max": "2s"}, "record": {"m": 1}},
        {"when": "v > 1", "loop": {"each": [1, 2], "as": "n", "steps": [{"set": {"w": "{{n}}"}}]}},
        {"parallel": [{"every": "1m", "request": {"url": "/", "body": {"parts": [{"name": "a", "file": "u.csv"}]}}}]},
        {"loop": {"file": "u.csv", "steps": [{"script": "vars.x = 1"}]}},
    ]);
    let stages = json!([{"duration": "2s", "target": 3}, {"duration": "1s", "target": 0}]);
    [
        json!({"name": "t", "variables": {"base": "http://a.test", "n": null}, "environments": {"e": {"variables": {"n": 1}}},
            "data": {"users": {"file": "u.csv", "order": "unique"}}, "metrics": {"m": "counter"}, "warmUp": "1s",
            "options": {"hosts": {"a.test:80": "127.0.0.1"}, "pacing": "1s-2s", "headers": {"B": "c"}},
            "scenarios": [{"executor": {"startRate": 1, "timeUnit": "2s", "maxVUs": 2, "stages": stages}, "steps": steps},
                {"startTime": "1s", "executor": {"type": "per-vu-iterations", "vus": 2, "iterations": 2}, "steps": [{"thinkTime": 1}]}],
            "criteria": [{"metric": "req_duration", "expr": "p(95)<5", "filter": {"step": "a"}}]}),
        json!({"baseURL": "http://a.test", "load": {"stages": stages}, "betweenRequests": "1s-2s", "tags": {"a": "b"},
            "thresholds": [{"metric": "checks", "stat": "rate", "op": ">", "value": 0.5}],
            "scenarios": [{"weight": 2, "vars": {"a": 1}, "steps": [
                {"post": "/${a}", "json": {"a": "${b}"}, "expect": [200], "capture": {"b": "a.0"}}, {"think": "1s"}]}]}),
        json!({"variables": {"host": "http://a.test"}, "before_each": [{"set": {"a": 1}}],
            "tests": [{"name": "a", "tags": ["b"], "table": [{"c": 1}], "steps": [{"assertions": ["response.a == row.c"], "share": "d",
                "http": {"url": "{{host}}/", "body": {"type": "raw", "payload": "x"}, "response": {"variables": {"d": "jq: .response"}}}}]}],
            "profiles": {"p": {"phases": [{"duration": "1s", "end_users": 2}, {"duration": "1s", "rate": 2}],
                "thresholds": [{"metric": "error_rate", "operator": "lt", "value": 0.1}]}}}),
    ]
});

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Object(map) => map.iter().for_each(|(key, inner)| pointers(inner, format!("{at}/{key}"), all)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, inner)| pointers(inner, format!("{at}/{index}"), all))
        }
        _ => {}
    }
    all.push(at);
}

fn odd_value() -> impl Strategy<Value = Value> {
    let odd = json!([null, true, 0, -1, 2, 0.5, 1e308, 1e-308, u64::MAX, "", " ", "0s", "1ns", "9y", "584000y", "1s-", "/", "é{{", "{{}}", "${", "{{v.", "007", "null", "*", [], {}, [[]], [null], {"": null}]);
    prop_oneof![3 => select(odd.as_array().unwrap().clone()), 1 => "\\PC{0,8}".prop_map(Value::from)]
}

/// A good document in which a few values are replaced by odd ones or by other parts of it, or removed.
fn damaged() -> impl Strategy<Value = String> {
    let damage = prop::collection::vec((any::<Index>(), any::<Index>(), odd_value(), 0..4), 0..3);
    (0..GOOD.len(), damage).prop_map(|(style, damage)| {
        let mut document = GOOD[style].clone();
        for (target, source, odd, kind) in damage {
            let mut all = Vec::new();
            pointers(&document, String::new(), &mut all);
            let other = document.pointer(source.get::<String>(&all)).unwrap().clone();
            match (kind, document.pointer_mut(target.get::<String>(&all)).unwrap()) {
                (0, Value::Object(map)) if !map.is_empty() => {
                    drop(map.remove(&map.keys().nth(source.index(map.len())).unwrap().clone()))
                }
                (1, value) => *value = other,
                (_, value) => *value = odd,
            }
        }
        format!("{document:#}")
    })
}

fn with_data(text: &str) -> Bundle {
    files(&[("test.yaml", text), ("u.csv", "id\n1\n")])
}

/// A test is either described or has an error, and every diagnostic can be shown.
fn judge(bundle: &Bundle) -> Result<(), TestCaseError> {
    let validation = inspect(bundle, &RunOptions::default());
    prop_assert_eq!(validation.outline.is_none(), validation.diagnostics.iter().any(Diagnostic::is_error));
    for diagnostic in &validation.diagnostics {
        prop_assert!(!diagnostic.render(bundle, false).is_empty());
    }
    Ok(())
}

#[test]
fn the_undamaged_documents_are_valid() {
    for document in &*GOOD {
        let validation = inspect(&with_data(&document.to_string()), &RunOptions::default());
        assert!(validation.outline.is_some(), "{}", lines(&validation.diagnostics));
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn validation_never_panics_on_a_damaged_test(text in damaged(), scale in select(vec![1e-300, 0.3, 1e300]), is_load: bool) {
        let bundle = with_data(&text);
        judge(&bundle)?;
        let options = RunOptions { scale: Some(scale), mode: if is_load { Mode::Load } else { Mode::Functional }, ..RunOptions::default() };
        match compile(&bundle, &options) {
            Ok(compiled) => prop_assert!(!compiled.program.workloads.is_empty() && compiled.outline.max_vus > 0),
            Err(errors) => prop_assert!(errors[0].is_error()),
        }
    }

    #[test]
    fn validation_never_panics_on_any_text(text in r#"(scenarios|tests|steps|name|: |- |\n|\r|  |\t|&a |\*a|<<|[\[\]{},"'|>?!#%é]|---){0,24}"#) {
        judge(&file(&text))?;
    }

    #[test]
    fn validation_never_panics_on_any_bytes(bytes in prop::collection::vec(any::<u8>(), 0..24), mark in select(vec![&b""[..], b"\xff\xfe", b"name: "])) {
        judge(&Bundle::single("test.yaml", [mark, &bytes].concat()))?;
    }

    #[test]
    fn a_definition_in_any_style_survives_being_written_and_read_back(text in damaged()) {
        let bundle = with_data(&text);
        if let (Ok(definition), Some(outline)) = (load(&bundle), inspect(&bundle, &RunOptions::default()).outline) {
            let written = with_data(&definition.to_json());
            prop_assert_eq!(load(&written).map_err(|errors| lines(&errors)), Ok(definition));
            prop_assert_eq!(inspect(&written, &RunOptions::default()).outline, Some(outline));
        }
    }
}
