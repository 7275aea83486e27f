use loadline_expr::Condition;
use proptest::prelude::*;

use crate::fixture::{ORDER, Vu, answer, seeded_cases};

fn holds(source: &str, body: &str) -> bool {
    let mut vu =
        Vu::with(&[("sku", "B-2"), ("off", "false"), ("latency", "low")]).and_json("id", "9007199254740993123");
    vu.names.slot("unset");
    let condition = Condition::compile(source, &mut vu.names).unwrap_or_else(|error| panic!("{source}: {error}"));
    condition.holds(Some(&answer(body)), &mut vu.vars)
}

#[test]
fn true_statements_hold() {
    for source in [
        "status_code == 201",
        "status in [200, 201] && duration_ms < 2000",
        "status_code == 2xx and duration < 1s",
        "status_code between 200 and 299 and response.paid",
        "response.id == id",
        "response.id != null",
        "response.nothing == null",
        "response.nothing not exists",
        "response.note exists",
        "response.items.length > 0",
        "len(response.state) == 4",
        "length($.items[*].id) == 2",
        r#"response.buyer.name == "Ada \"L\"""#,
        "response.items[1].sku == sku",
        "response.items.1.sku == {{sku}}",
        "response.items[-1].sku == '${sku}'",
        "response.code == 007",
        "response.state in ['NEW', 'PAID']",
        "response.state is not empty",
        "response.state does not contain 'x'",
        r#"response.items[0].sku matches "^A-\d$""#,
        "response.state =~ /^paid$/i",
        "response.items type array",
        r#"response.items contains {"id": 7}"#,
        "response contains 'PAID'",
        "$.items[*].sku contains sku",
        "headers.Content-Type starts with 'application/'",
        "headers['x-total'] > 9",
        "cookies.session == 's-1'",
        "latency == 'low' and vars.sku == 'B-2'",
        "__VU == 3 and __ITER == 0",
        "not off and !unset and not response.tags",
        "off or sku and (off or id)",
        "jq: .response.items | all(.price > 0)",
    ] {
        assert!(holds(source, ORDER), "{source}");
    }
    assert!(holds("response.length == 2 and response[1].id == 5", r#"[{}, {"id": 5}]"#));
    assert!(holds("response == 'pong' and response.length == 4", "pong"));
}

#[test]
fn false_statements_do_not() {
    for source in [
        "status_code == 200",
        "duration_ms < 120",
        "response.id == 9007199254740993124",
        "response.nothing != null",
        "response.note != null",
        "response.nothing == unset",
        "response.nothing < 1",
        "response.nothing contains 'ul'",
        "response.tags.length > 0",
        "response.code == 7",
        "response.state > 5",
        "sku and off or unset",
        "jq: .response.items | length > 2",
    ] {
        assert!(!holds(source, ORDER), "{source}");
    }
}

#[test]
fn faults_are_named_with_their_place() {
    for (source, message, offset) in [
        ("response.state == PAID", "unknown variable `PAID`", 18),
        ("status_cod == 200", "unknown variable `status_cod`", 0),
        ("status_code => 200", "unknown operator `=>`", 12),
        ("response.a containz 'x'", "unknown operator `containz`", 11),
        ("status_code ==", "expected a value at the end", 14),
        ("status_code == 200 201", "expected the end, found `201`", 19),
        ("(true", "expected `)` at the end", 5),
        ("response.a == 'x", "the text that opens with ' is never closed", 14),
    ] {
        let error = Condition::compile(source, &mut Vu::with(&[]).names).unwrap_err();
        assert_eq!((error.message.as_str(), error.offset), (message, Some(offset)));
    }
}

proptest! {
    #![proptest_config(seeded_cases(512))]

    #[test]
    fn numbers_are_ordered_exactly_in_any_notation(a in any::<i64>(), step in -2_i128..3, zeros in 0_usize..4) {
        let (a, b) = (i128::from(a), i128::from(a) + step);
        let body = format!("{b}.{}0e0", "0".repeat(zeros));
        let scaled = format!("{}e-{zeros}", a * 10_i128.pow(zeros as u32));
        prop_assert_eq!(holds(&format!("{scaled} < response"), &body), a < b);
        prop_assert_eq!(holds(&format!("{scaled} == response"), &body), a == b);
    }
}
