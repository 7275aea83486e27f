//! Our JSONPath reads text in place. A library that works on a tree is the oracle.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixture::{Vu, seeded_cases};

fn document() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-2..4).prop_map(Value::from),
        Just(json!(1.5)),
        r#"[ab"\\\]},é\n]{0,3}"#.prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 48, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((r#"[ab"é]"#, inner), 0..5).prop_map(|members| members.into_iter().collect()),
        ]
    })
}

const SINGLE_STEP: &str = r#"\.[abé]|\[(0|1|-1|-2|'a'|'"'|"\\u00e9")\]"#;

fn any_step() -> impl Strategy<Value = String> {
    prop_oneof![
        SINGLE_STEP,
        r"\.\*|\.\.[ab*]|(\.\.)?\[(0|'a'|\*), (-1|'b')\]",
        r"\[(-?[1-3]|0)?:(-?[1-3]|0)?(:(-?[12]|0))?\]",
        r"\[\?(@|@\.a|@\[0\]|length\(@\)|count\(@\.\*\)) (==|!=|<|<=|>|>=) (1|1\.5|'a')\]",
        // The oracle lets no `<=` hold between equal values that have no order, though the standard does.
        r"\[\?(@|@\.a) (==|!=|<|>) (null|true|\$\.a|@\.b)\]",
        r"\[\?!?(@\.a|@\.\.b|search\(@, 'a\.'\)) (&&|\|\|) !?(@\[1\]|match\(@\.b, '[ab]\+'\))\]",
    ]
}

fn oracle(path: &str, document: &Value) -> Vec<Value> {
    serde_json_path::JsonPath::parse(path).unwrap().query(document).all().into_iter().cloned().collect()
}

fn extracted(from: &str, path: &str, body: &str) -> Vec<Value> {
    let all = Vu::with(&[]).extract(json!({"from": from, "expr": path, "match": "all"}), body).unwrap();
    all.map_or(Vec::new(), |all| serde_json::from_str(&all).unwrap())
}

proptest! {
    #![proptest_config(seeded_cases(1024))]

    #[test]
    fn the_fast_path_agrees_with_a_full_evaluation(document in document(), steps in prop::collection::vec(SINGLE_STEP, 0..3)) {
        let path = format!("${}", steps.concat());
        for body in [document.to_string(), format!("{document:#}").replace('é', "\\u00e9")] {
            prop_assert_eq!(extracted("jsonpath", &path, &body), oracle(&path, &document));
        }
    }

    #[test]
    fn any_path_agrees_with_the_oracle(document in document(), steps in prop::collection::vec(any_step(), 1..3)) {
        let path = format!("${}", steps.concat());
        prop_assert_eq!(extracted("jsonpath", &path, &format!("{document:#}")), oracle(&path, &document), "{}", path);
    }

    #[test]
    fn plain_jq_paths_agree_with_jq_itself(document in document(), path in r"(\.[ab]|\.\[(0|1|-1)\])(\.[ab]|\[(0|-1)\])?") {
        let body = document.to_string();
        prop_assert_eq!(extracted("jq", &path, &body), extracted("jq", &format!("({path})"), &body));
    }
}
