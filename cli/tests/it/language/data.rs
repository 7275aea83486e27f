//! Data files under load.

use serde_json::json;

use super::{Bench, count};

fn taking(order: &str, load: &str, csv: &str) -> Bench {
    let step = "{request: {url: '/hooks/{{people.code}}', body: {content: {text: '{{people.code}}', number: '{{people.age | number}}', name: '{{people.name}}'}}}}";
    let test = format!(
        "name: t\nvariables: {{base: 'SHOP'}}\ndata: {{people: {{file: in/people.csv, order: {order}}}}}\nload: {{{load}}}\nscenarios: [{{steps: [{step}]}}]"
    );
    Bench::new(&[("t.yaml", &test), ("in/people.csv", csv)])
}

#[test]
fn a_file_saved_by_excel_gives_the_same_run_as_a_clean_one() {
    let clean = "code,age,name\n007,31,\"Zoë \"\"Z\"\"\"\n12,4,Al\n";
    let excel = "\u{feff}People;;\r\n;;\r\nCode;Age;Name\r\n007;31;\"Zoë \"\"Z\"\"\"\r\n12;4;Al\r\n;;\r\n";
    let (first, second) =
        (json!({"text": "007", "number": 31, "name": "Zoë \"Z\""}), json!({"text": "12", "number": 4, "name": "Al"}));
    for csv in [clean, excel] {
        let bench = taking("sequential", "iterations: 3", csv);
        bench.passes("run t.yaml");
        assert_eq!(
            bench.shop.hooks().iter().map(|request| &request.json).collect::<Vec<_>>(),
            [&first, &second, &first]
        );
    }
}

#[test]
fn a_unique_row_is_used_once_among_all_vus() {
    let rows: String = (10..40).map(|code| format!("{code},1,a\n")).collect();
    let bench = taking("unique", "vus: 5, iterations: 30", &format!("code,age,name\n{rows}"));
    assert_eq!(count(&bench.passes("run t.yaml"), "reqs"), 30);
    let mut posted = bench.posted();
    posted.sort();
    assert_eq!(posted, (10..40).map(|code| code.to_string()).collect::<Vec<_>>());
}

#[test]
fn a_vu_keeps_its_row_if_only_its_login_uses_it_or_the_test_says_so() {
    let posted = |per: &str, once: bool| {
        let steps = format!(
            "{{once: {once}, request: {{method: POST, url: 'SHOP/hooks/{{{{people.code}}}}'}}}}, {{request: {{url: 'SHOP/'}}}}"
        );
        let test = format!(
            "name: t\ndata: {{people: {{file: p.csv, order: unique{per}}}}}\nload: {{type: per-vu-iterations, vus: 2, iterations: 2}}\nscenarios: [{{steps: [{steps}]}}]"
        );
        let bench = Bench::new(&[("t.yaml", &test), ("p.csv", "code\na\nb\n")]);
        assert_eq!(count(&bench.passes("run t.yaml"), "iterations"), 4);
        let mut posted = bench.posted();
        posted.sort();
        posted
    };
    assert_eq!(posted("", true), ["a", "b"]);
    assert_eq!(posted(", per: vu", false), ["a", "a", "b", "b"]);
}
