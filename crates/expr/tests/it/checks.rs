use serde_json::json;

use crate::fixture::{ORDER, Vu, answer};

#[test]
fn each_operator_passes_and_fails() {
    for (kind, path, op, passing, failing) in [
        ("status", "", "eq", json!(201), json!(200)),
        ("status", "", "==", json!("2xx"), json!("4xx")),
        ("status", "", "in", json!([200, 201]), json!([200, 204])),
        ("status", "", "one of", json!("200, 201"), json!("202-299")),
        ("status", "", "not_in", json!(["5xx"]), json!([500, 201])),
        ("status", "", "<", json!(202), json!(201)),
        ("status", "", "gte", json!(201), json!(202)),
        ("latency", "", "lt", json!(121), json!(120)),
        ("latency", "", "<=", json!("0.12s"), json!("119ms")),
        ("latency", "", "between", json!(["100ms", "1s"]), json!("1, 100")),
        ("body", "", "contains", json!("PAID"), json!("paid\": false")),
        ("body", "", "notContains", json!("error"), json!("A-1")),
        ("body", "", "matches", json!(r"[A-Z]-\d"), json!("^PAID")),
        ("bodySize", "", "gt", json!(10), json!(10_000)),
        ("jsonPath", "$.state", "eq", json!("PAID"), json!("paid")),
        ("jsonPath", "$.state", "equalsIgnoreCase", json!("paid"), json!("pai")),
        ("jsonPath", "$.state", "in", json!("NEW, PAID"), json!(["NEW"])),
        ("jsonPath", "$.state", "starts_with", json!("PA"), json!("ID")),
        ("jsonPath", "$.state", "endsWith", json!("ID"), json!("PA")),
        ("jsonPath", "$.id", "eq", json!(9007199254740993123_u64), json!(9007199254740993124_u64)),
        ("jsonPath", "$.id", "eq", json!("{{id}}"), json!("9007199254740993122")),
        ("jsonPath", "$.id", "gt", json!(9007199254740993122_u64), json!(9007199254740993123_u64)),
        ("jsonPath", "$.code", "eq", json!("007"), json!(7)),
        ("jsonPath", "$.total", "eq", json!(12.5), json!(12)),
        ("jsonPath", "$.paid", "eq", json!("true"), json!(1)),
        ("jsonPath", "$.note", "eq", json!(null), json!("")),
        ("jsonPath", "$.state", "ne", json!(null), json!("PAID")),
        ("jsonPath", "$.note", "exists", json!(true), json!(false)),
        ("jsonPath", "$.tags", "empty", json!(true), json!(false)),
        ("jsonPath", "$.items", "length", json!(2), json!(3)),
        ("jsonPath", "$.items[*]", "length", json!(2), json!(3)),
        ("jsonPath", "$.items[*].id", "contains", json!(7), json!(5)),
        ("jsonPath", "$.items", "contains", json!({"sku": "B-2"}), json!({"sku": "B-2", "id": 15})),
        ("jsonPath", "$.items[0]", "eq", json!({"price": 2.5, "sku": "A-1", "id": 15}), json!({"id": 15})),
        ("jsonPath", "$.total", "type", json!("number"), json!("integer")),
        ("jsonPath", "$.buyer['first-seen']", "lt", json!("2024-03-01"), json!(2025)),
        ("jq", ".items | map(.price) | add", "eq", json!(12.5), json!(12)),
        ("header", "Content-Type", "contains", json!("json"), json!("xml")),
        ("header", "x-total", "ge", json!(42), json!(43)),
        ("cookie", "session", "eq", json!("s-1"), json!("s")),
        ("variable", "id", "matches", json!(r"^\d{19}$"), json!(r"^\d{18}$")),
    ] {
        for (value, expected) in [(passing, true), (failing, false)] {
            let spec = json!({"type": kind, "path": path, "op": op, "value": value});
            let mut vu = Vu::with(&[("id", "9007199254740993123")]);
            let check = vu.check(spec.clone()).unwrap();
            assert_eq!(check.holds(Some(&answer(ORDER)), &mut vu.vars), expected, "{spec}");
        }
    }
}

#[test]
fn names_are_generated_and_actual_values_shown() {
    for (spec, name, actual) in [
        (json!({"type": "status", "value": 200}), "status == 200", "201"),
        (json!({"type": "status", "value": [200, 204]}), "status in [200, 204]", "201"),
        (json!({"type": "latency", "value": 800}), "latency < 800ms", "120.0ms"),
        (json!({"type": "jsonPath", "path": "$.state", "value": "NEW"}), "$.state == NEW", "PAID"),
        (json!({"type": "jsonPath", "path": "$.token"}), "$.token exists", "not found"),
        (json!({"type": "header", "path": "X-Total", "value": 1, "name": "one only"}), "one only", "42"),
    ] {
        let mut vu = Vu::with(&[]);
        let check = vu.check(spec).unwrap();
        assert_eq!((check.name(), check.actual(Some(&answer(ORDER)), &mut vu.vars).as_str()), (name, actual));
    }
}

#[test]
fn missing_evidence_passes_nothing() {
    let mut vu = Vu::with(&[]);
    let differs = vu.check(json!({"type": "jsonPath", "path": "$.state", "op": "ne", "value": "FAILED"})).unwrap();
    assert!(!differs.holds(Some(&answer("<h1>Bad gateway</h1>")), &mut vu.vars));
    for spec in [
        json!({"type": "jsonPath", "path": "$.error", "op": "notExists"}),
        json!({"type": "status", "op": "ne", "value": 500}),
        json!({"type": "latency", "value": 800}),
        json!({"assert": "not (body contains 'error')"}),
    ] {
        let check = vu.check(spec).unwrap();
        assert!(check.holds(Some(&answer(ORDER)), &mut vu.vars));
        assert!(!check.holds(None, &mut vu.vars));
        assert_eq!(check.actual(None, &mut vu.vars), "no response");
    }
}

#[test]
fn every_match_can_be_judged() {
    let mut vu = Vu::with(&[]);
    for (path, pick, limit, expected) in
        [("price", "every", 2, true), ("price", "every", 3, false), ("price", "any", 3, true), ("x", "every", 0, false)]
    {
        let spec =
            json!({"type": "json", "path": format!("$.items[*].{path}"), "match": pick, "op": ">", "value": limit});
        assert_eq!(vu.check(spec).unwrap().holds(Some(&answer(ORDER)), &mut vu.vars), expected);
    }
}

#[test]
fn a_check_for_certain_statuses_declares_them_as_expected() {
    for (spec, expected) in [
        (json!({"type": "status", "value": 404}), Some(vec![(404, 404)])),
        (json!({"type": "status", "op": "in", "value": ["2xx", 409]}), Some(vec![(200, 299), (409, 409)])),
        (json!({"type": "status", "op": "lt", "value": 500}), None),
        (json!({"assert": "status_code >= 400 and status_code < 500 and response.error"}), Some(vec![(400, 499)])),
        (json!({"assert": "status_code == 404 or response.ok"}), None),
    ] {
        assert_eq!(Vu::with(&[]).check(spec).unwrap().expected_statuses(), expected);
    }
}

#[test]
fn only_checks_on_the_body_ask_for_it() {
    let reads_body = |spec| Vu::with(&[]).check(spec).unwrap().reads_body();
    assert!(!reads_body(json!({"assert": "status_code == 200 and headers.ETag exists"})));
    assert!(reads_body(json!({"assert": "headers.X-Total == len(response.items)"})));
}

#[test]
fn faults_name_their_key() {
    for (spec, field, message) in [
        (json!({"type": "status"}), "value", "`eq` needs a `value`"),
        (json!({"type": "status", "value": "ok"}), "value", "`ok` is no status"),
        (json!({"type": "latency", "value": "fast"}), "value", "a latency is compared with a time"),
        (json!({"type": "jsonPath", "value": 1}), "path", "a `jsonPath` check needs a `path`"),
        (json!({"type": "body", "path": "$.a", "value": 1}), "path", "a `body` check takes no `path`"),
        (json!({"type": "header", "path": "a", "op": "exists", "value": "x"}), "value", "`exists` takes no `value`"),
        (json!({"type": "body", "op": "matches", "value": "["}), "value", "invalid regex: unclosed character class"),
        (json!({"assert": "true", "op": "eq"}), "assert", "a check with `assert` takes no other key but `name`"),
    ] {
        let error = Vu::with(&[]).check(spec).unwrap_err();
        assert_eq!((error.field, error.message.as_str()), (Some(field), message));
    }
    let error = serde_json::from_value::<loadline_expr::CheckSpec>(json!({"op": "contians"})).unwrap_err();
    assert_eq!(error.to_string(), "unknown operator `contians`; did you mean `contains`?");
}
