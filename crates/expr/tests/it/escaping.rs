use loadline_expr::Escape;
use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use serde_json::json;

use crate::fixture::{ORDER, Vu, seeded_cases};

#[test]
fn a_code_with_leading_zeros_stays_text_unless_a_number_is_asked_for() {
    let mut vu = Vu::with(&[("code", "007"), ("count", "12"), ("flag", "yes")]);
    for (source, expected) in [
        (r#"["{{code}}", {{code}}, "{{code | number}}", {{code | int}}]"#, r#"["007", "007", 7, 7]"#),
        (r#"["{{count}}", {{count}}, {{count | string}}, "n{{count | number}}"]"#, r#"["12", 12, "12", "n12"]"#),
        (r#"{"{{count | number}}": "${flag | bool}"}"#, r#"{"{{count | number}}": true}"#),
        (r#"{"{{count | number}}": 1{{code}}.{{count}}}"#, r#"{"12": 1007.12}"#),
        (r#"{{{count}}: "\"{{count | number}}"}"#, r#"{"12": "\"12"}"#),
    ] {
        assert_eq!(vu.render(source, Escape::Json), expected);
    }
}

#[test]
fn what_is_no_number_is_refused_without_being_shown() {
    let error = Vu::with(&[("pin", "s3cret")]).try_render(r#""{{pin | number}}""#, Escape::Json).unwrap_err();
    assert_eq!(error.to_string(), "the value of {{pin | number}} is not a number");
}

#[test]
fn extracted_json_is_reused_digit_for_digit() {
    let mut vu = Vu::with(&[("payload", r#"{"a": 1}"#)]).and_json("order", ORDER);
    let body =
        vu.render(r#"[{{order.id}}, "{{order.id | number}}", "{{order.tags | json}}", {{order.total}}]"#, Escape::Json);
    assert_eq!(body, "[9007199254740993123, 9007199254740993123, [], 12.50]");
    assert_eq!(vu.render("{{payload}}\n", Escape::Json), "{\"a\": 1}\n");
}

#[test]
fn a_url_keeps_its_base_and_its_shape() {
    let mut vu = Vu::with(&[
        ("base", "http://h:1/v1"),
        ("origin", "http://h"),
        ("host", "h:8080"),
        ("next", "/p?q=1"),
        ("odd", "a/b c"),
        ("up", ".."),
        ("suffix", ".elsewhere.example"),
    ]);
    for (source, expected) in [
        ("{{base}}/{{odd}}?q={{odd}}", Some("http://h:1/v1/a%2Fb%20c?q=a%2Fb%20c")),
        ("http://{{odd}}:{{odd}}@{{host}}/{{up}}.txt", Some("http://a%2Fb%20c:a%2Fb%20c@h:8080/...txt")),
        ("{{base}}{{next}}", Some("http://h:1/v1/p?q=1")),
        ("{{base}}/x{{next | raw}}&r={{odd | urlencode}}", Some("http://h:1/v1/x/p?q=1&r=a%2Fb%20c")),
        ("http://{{host}}{{next}}", Some("http://h:8080/p?q=1")),
        ("{{origin}}{{suffix}}:80/", None),
        ("{{base}}/{{up}}/x", None),
        ("http://{{odd}}/", None),
        ("{{origin}}{{suffix}}", None),
    ] {
        assert_eq!(vu.try_render(source, Escape::Url).ok().as_deref(), expected, "{source}");
    }
}

fn awkward_text() -> impl Strategy<Value = String> {
    prop_oneof![any::<String>(), r#"([]\["'\\<>&/?#%=+{}$,:. \t\r\n0-9a-c-]|\]\]>|true|\{\{v\}\}){0,12}"#]
}

proptest! {
    #![proptest_config(seeded_cases(512))]

    #[test]
    fn a_value_in_a_json_string_is_read_back_unchanged(text in prop_oneof![awkward_text(), "[\\x00-\\x7f]{0,8}"]) {
        let body = Vu::with(&[("v", &text)]).render(r#"{"a": "{{v}}", "b\"": ["<{{v}}\\"], "k{{v}}": 1}"#, Escape::Json);
        let expected = json!({"a": text, "b\"": [format!("<{text}\\")], format!("k{text}"): 1});
        prop_assert_eq!(serde_json::from_str::<serde_json::Value>(&body).unwrap(), expected);
    }

    #[test]
    fn a_value_outside_quotes_is_exactly_one_json_value(text in awkward_text()) {
        let body = Vu::with(&[("v", &text)]).render(r#"[{{v}}, "{{v | json}}", "end"]"#, Escape::Json);
        let items: Vec<serde_json::Value> = serde_json::from_str(&body).unwrap();
        prop_assert_eq!(items.len(), 3);
        prop_assert!(items[0] == json!(text) || items[0] == serde_json::from_str::<serde_json::Value>(&text).unwrap());
    }

    #[test]
    fn a_value_in_a_url_is_one_segment_or_one_parameter(text in awkward_text()) {
        prop_assume!(!matches!(text.as_str(), "." | ".."));
        let url = Vu::with(&[("v", &text)]).render("http://h/a/{{v}}/b?q={{v}}&r=1", Escape::Url);
        let url = url::Url::parse(&url).unwrap();
        let segments = url.path_segments().unwrap().map(|segment| percent_decode_str(segment).decode_utf8().unwrap());
        prop_assert_eq!(segments.collect::<Vec<_>>(), ["a", &text, "b"]);
        let parameters: Vec<_> = url.query_pairs().into_owned().collect();
        prop_assert_eq!(parameters, [("q".to_owned(), text), ("r".to_owned(), "1".to_owned())]);
    }

    #[test]
    fn a_value_in_xml_is_read_back_unchanged(text in awkward_text()) {
        let source = r#"<r a="{{v}}" b='{{v}}'>{{v}}|<![CDATA[]]{{v}} >]]>|{{v}}</r>"#;
        let package = sxd_document::parser::parse(&Vu::with(&[("v", &text)]).render(source, Escape::Xml)).unwrap();
        let read = |path| sxd_xpath::evaluate_xpath(&package.as_document(), path).unwrap().string();
        prop_assert_eq!([read("/r/@a"), read("/r/@b"), read("count(//*)")], [&text, &text, "1"]);
        prop_assert_eq!(read("/r"), format!("{text}|]]{text} >|{text}"));
    }
}
