//! No expression and no body, however odd, brings the process down.

use loadline_expr::{CheckSpec, Escape, Syntax};
use proptest::prelude::*;
use serde_json::json;

use crate::fixture::{ORDER, Vu, answer, seeded_cases};

const SOURCES: [&str; 7] = ["jsonpath", "path", "jq", "regex", "xpath", "css", "expression"];

/// In each language, it is refused with a message or it runs.
fn compile_and_run(source: &str, body: &str) {
    let mut vu = Vu::with(&[("a", "1")]);
    for escape in [Escape::Text, Escape::Url, Escape::Json, Escape::Xml] {
        match vu.template(source, escape) {
            Ok(template) => drop(template.render_value(&mut vu.vars)),
            Err(error) => assert!(error.offset.is_some_and(|offset| source.is_char_boundary(offset))),
        }
    }
    for from in SOURCES {
        if let Err(error) = vu.extract(json!({"from": from, "expr": source}), body) {
            assert!(!error.message.is_empty() && error.field.is_some());
        }
    }
    if let Ok(check) = CheckSpec::assertion(source).compile(Syntax::Braces, &mut vu.names) {
        check.holds(Some(&answer(body)), &mut vu.vars);
        assert!(!check.actual(Some(&answer(body)), &mut vu.vars).is_empty());
    }
}

#[test]
fn deep_or_long_expressions_are_refused_or_run() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("$[?", "]"),
        ("not ", ""),
        ("-", ""),
        (".|", ""),
        ("a/", ""),
        (":not(", ")"),
        ("try ", ""),
        ("1*", ""),
        (".a", ""),
    ] {
        for depth in [16, 49, 74, 149, 20_000] {
            let source = format!("{}1{}", open.repeat(depth), close.repeat(depth));
            compile_and_run(&source, "<a>1</a>");
        }
    }
}

#[test]
fn nothing_is_found_in_a_body_nested_past_the_limit() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
    for (from, expr, body) in [
        ("jsonpath", "$..*", nested("[", "]")),
        ("jq", "..", nested("[", "]")),
        ("xpath", "//a", nested("<a>", "</a>")),
    ] {
        assert_eq!(Vu::with(&[]).extract(json!({"from": from, "expr": expr}), &body).unwrap(), None);
    }
}

proptest! {
    #![proptest_config(seeded_cases(400))]

    #[test]
    fn no_expression_panics(
        source in r#"(\{\{|\}\}|\$\{|[]\[$@.*?()'"\\|:,/!<=> é1a}-]|response|status_code| in | and |raw|json|length\(|5xx){1,10}"#,
        body in prop::sample::select(vec![ORDER, "", "[1, [2]]", "<a b='1'>é</a>"]),
    ) {
        compile_and_run(&source, body);
    }
}
