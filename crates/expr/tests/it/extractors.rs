use std::time::Duration;

use loadline_expr::{Answer, ExtractFrom, ExtractorSpec};
use serde_json::json;

use crate::fixture::{Headers, ORDER, Vu, answer};

const PAGE: &str = r#"<ul><li class="a">one <b>1</b></li><li>two</li></ul><input name=csrf value="t&amp;k">"#;
const SOAP: &str = r#"<?xml version="1.0"?><s:Envelope xmlns:s="urn:s" xmlns="urn:d"><s:Body>
    <Price s:unit="EUR"> 1.90 </Price><Price>3</Price><Note>a:b</Note></s:Body></s:Envelope>"#;

#[test]
fn each_source_finds_its_value() {
    for (spec, body, expected) in [
        (json!({"expr": "$.buyer.name"}), ORDER, r#"Ada "L""#),
        (json!({"from": "json_path", "expr": "$.items[?@.price > 5].sku"}), ORDER, "B-2"),
        (json!({"expr": "$.buyer.first-seen"}), ORDER, "2024-02-01"),
        (json!({"expr": "$.note"}), ORDER, "null"),
        (json!({"from": "path", "expr": "items.1.sku"}), ORDER, "B-2"),
        (json!({"from": "path", "expr": "items[0].sku"}), ORDER, "A-1"),
        (json!({"from": "path", "expr": "$.buyer.first-seen"}), ORDER, "2024-02-01"),
        (json!({"from": "path", "expr": "0.id"}), r#"[{"id": 4}]"#, "4"),
        (json!({"from": "jq", "expr": ".items[-1].id"}), ORDER, "7"),
        (json!({"from": "jq", "expr": "[.items[] | select(.id > 1) | .sku] | join(\"+\")"}), ORDER, "A-1+B-2"),
        (json!({"from": "jq", "expr": "[range(1; 7; 2), range(2)]"}), ORDER, "[1,3,5,0,1]"),
        (json!({"from": "regex", "expr": r"[A-Z]-\d"}), ORDER, "A-1"),
        (json!({"from": "regex", "expr": r"([A-Z])-(\d)"}), ORDER, "A"),
        (json!({"from": "regex", "expr": r"([A-Z])-(?<n>\d)", "group": "n", "match": "last"}), ORDER, "2"),
        (json!({"begin": "<li", "end": "</li>", "match": 1}), PAGE, ">two"),
        (json!({"from": "begin-end", "end": "><"}), PAGE, "<ul"),
        (json!({"from": "css", "expr": "li.a"}), PAGE, "one 1"),
        (json!({"from": "css", "expr": "input[name=csrf]", "attribute": "value"}), PAGE, "t&k"),
        (json!({"from": "xpath", "expr": "//Price"}), SOAP, "1.90"),
        (json!({"from": "xpath", "expr": "/soap:Envelope/s:Body/child::Price/@s:unit"}), SOAP, "EUR"),
        (json!({"from": "xpath", "expr": "count(//Note[text() = 'a:b'] | //Price)"}), SOAP, "3"),
        (json!({"from": "header", "expr": "x-total"}), "", "42"),
        (json!({"from": "cookie", "expr": "session"}), "", "s-1"),
        (json!({"from": "status"}), "", "201"),
        (json!({"from": "body"}), "\u{feff}plain", "plain"),
        (json!({"expr": "$.items[*].sku", "match": "all"}), ORDER, r#"["A-1","B-2"]"#),
        (json!({"expr": "$..id", "match": "count"}), ORDER, "3"),
        (json!({"expr": "$.a"}), "\u{feff} {\"a\": 1, \"a\": 2}\r\n", "2"),
    ] {
        assert_eq!(Vu::with(&[]).extract(spec.clone(), body).unwrap().as_deref(), Some(expected), "{spec}");
    }
}

#[test]
fn a_line_of_a_suite_names_its_source() {
    for (line, expected) in [
        ("jq: .response.items[0].id", "15"),
        ("jq: .response.items | length", "2"),
        ("jq: .status_code", "201"),
        (r#"jq: .headers["Content-Type"]"#, "application/json"),
        (r#"jq: .headers["x-total"]"#, "42"),
        ("header: X-Total", "42"),
        ("$.items[1:].id", "7"),
        ("response.items.length", "2"),
    ] {
        let mut vu = Vu::with(&[]);
        assert!(vu.apply(&ExtractorSpec::from_line("v", line), Some(&answer(ORDER))).unwrap(), "{line}");
        assert_eq!(vu.get("v"), Some(expected));
    }
}

#[test]
fn a_miss_never_leaves_the_earlier_value() {
    for (starting, default, expected) in [
        (&[("token", "start")][..], Some(json!("guest-{{__VU}}")), Some("guest-3")),
        (&[("token", "start")], None, Some("start")),
        (&[], Some(json!(1)), Some("1")),
        (&[], None, None),
    ] {
        let spec = ExtractorSpec { default, ..ExtractorSpec::new("token", ExtractFrom::JsonPath, "$.token") };
        let mut vu = Vu::with(starting);
        for missing in [Some(answer("{}")), Some(answer(r#"{"token": "cut", "#)), None] {
            assert!(vu.apply(&spec, Some(&answer(r#"{"token": "fresh"}"#))).unwrap());
            assert_eq!(vu.get("token"), Some("fresh"));
            assert!(!vu.apply(&spec, missing.as_ref()).unwrap());
            assert_eq!(vu.get("token"), expected);
        }
    }
}

#[test]
fn long_ids_are_told_apart_and_keep_their_digits() {
    let body = r#"[{"id": 9007199254740993122}, {"id": 9007199254740993123}, {"id": 123456789012345678901234567890}]"#;
    for (spec, expected) in [
        (json!({"expr": "$[?@.id == 9007199254740993123].id"}), "9007199254740993123"),
        (json!({"expr": "$[?@.id > 9007199254740993123].id"}), "123456789012345678901234567890"),
        (json!({"from": "jq", "expr": ".[] | select(.id == 9007199254740993123) | .id"}), "9007199254740993123"),
        (json!({"from": "jq", "expr": "last | .id"}), "123456789012345678901234567890"),
    ] {
        assert_eq!(Vu::with(&[]).extract(spec, body).unwrap().unwrap(), expected);
    }
}

#[test]
fn a_variable_in_an_expression_stays_a_value() {
    let mut vu = Vu::with(&[("sku", "B-2"), ("n", "0"), ("dot", "."), ("wild", "x' || @.id || 'y")]);
    for (spec, expected) in [
        (json!({"expr": "$.items[?@.sku == '{{sku}}'].id"}), Some("7")),
        (json!({"expr": "$.items[{{n}}].id"}), Some("15")),
        (json!({"from": "regex", "expr": r"(\d+{{dot}}\d+)"}), Some("12.50")),
        (json!({"expr": "$.items[?@.sku == '{{wild}}'].id"}), None),
    ] {
        assert_eq!(vu.extract(spec, ORDER).unwrap().as_deref(), expected);
    }
}

#[test]
fn a_random_match_reaches_them_all() {
    let mut vu = Vu::with(&[]);
    let spec = json!({"expr": "$.items[*].id", "match": "random"});
    let drawn: std::collections::BTreeSet<_> =
        (0..40).map(|_| vu.extract(spec.clone(), ORDER).unwrap().unwrap()).collect();
    assert_eq!(Vec::from_iter(drawn), ["15", "7"]);
}

#[test]
fn faults_name_their_key() {
    for (spec, field, message) in [
        (json!({"from": "regex", "expr": "(a)", "group": 2}), "group", "the regex has only 1 group(s)"),
        (json!({"from": "regex", "expr": "(a"}), "expr", "invalid regex: unclosed group"),
        (json!({"expr": "token"}), "expr", "invalid JSONPath: expected `$`, found `token`"),
        (json!({"from": "path", "expr": "a..b"}), "expr", "expected a name, found `.b`"),
        (json!({"from": "path", "expr": "a[?x]"}), "expr", "expected a position or a quoted name, found `?x]`"),
        (json!({"from": "jq", "expr": "env.HOME"}), "expr", "invalid jq: unknown filter `env`"),
        (json!({"from": "jq", "expr": "$ENV"}), "expr", "invalid jq: unknown variable `$ENV`"),
        (json!({"from": "jq", "expr": "halt"}), "expr", "invalid jq: unknown filter `halt`"),
        (json!({"from": "xpath", "expr": "//a[ends-with(., 'x')]"}), "expr", "unknown XPath function `ends-with`"),
        (json!({"from": "css", "expr": "a["}), "expr", "invalid CSS selector `a[`"),
        (json!({"from": "header"}), "expr", "an extractor from `header` needs `expr`"),
        (json!({"expr": "$.a", "group": 1}), "group", "an extractor from `jsonpath` takes no `group`"),
    ] {
        let error = Vu::with(&[]).extract(spec, "").unwrap_err();
        assert_eq!((error.field, error.message.as_str()), (Some(field), message));
    }
}

#[test]
fn jq_that_never_ends_finds_nothing() {
    for program in ["def f: f; f", "def f: 1 + f; f", "[range(1e18)]", "last(repeat(1))", "try (def f: [f]; f) catch 1"]
    {
        assert_eq!(Vu::with(&[]).extract(json!({"from": "jq", "expr": program}), "1").unwrap(), None, "{program}");
    }
}

#[test]
fn a_latin_1_body_is_read_as_it_says() {
    let headers = Headers(&[("Content-Type", "text/plain; charset=ISO-8859-1")]);
    let answer = Answer::new(Some(200), Duration::ZERO, &headers, b"city=K\xf6ln;");
    let mut vu = Vu::with(&[]);
    vu.apply(&ExtractorSpec::new("city", ExtractFrom::Regex, r"=(\w+)"), Some(&answer)).unwrap();
    assert_eq!(vu.get("city"), Some("Köln"));
}
