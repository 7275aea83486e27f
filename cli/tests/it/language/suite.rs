//! The suite style.

use loadline_shop::Route;

use super::{Bench, count, steps};
use crate::commands::desk::criterion;

const PEOPLE: &str = r#"
tests:
  - name: read-people
    tags: [quick]
    steps:
      - name: all-people
        http:
          url: "{{root}}/users"
          method: GET
          response:
            variables:
              second: "jq: .response[1].id"
        assertions:
          - status_code == 200
          - response.length > 1
          - duration_ms < 20000
      - name: one-person
        http:
          url: "{{root}}/users/{{second}}"
          method: GET
        assertions:
          - response.id == second
  - name: add-person
    steps:
      - name: add
        http:
          url: "{{root}}/users"
          method: POST
          headers:
            Content-Type: application/json
          body:
            type: raw
            payload: '{"name": "Grace Moyo"}'
        assertions:
          - status_code == 201
          - response.id != null
          - response.name == "Grace Moyo"
"#;

const PROFILES: &str = "
profiles:
  few:
    phases:
      - {type: ramp_up, duration: 300ms, start_users: 1, end_users: 2}
      - {type: constant, duration: 700ms, users: 2}
    thresholds:
      - {metric: p95_latency_ms, operator: lt, value: 20000}
      - {metric: error_rate, operator: lt, value: 0.2}
  paced:
    phases:
      - {type: constant, duration: 1s, rate: 10}
";

fn post(path: &str) -> String {
    format!("{{http: {{method: POST, url: 'SHOP/hooks/{path}'}}}}")
}

#[test]
fn a_folder_runs_once_with_its_env_file_and_by_tag() {
    let bench = Bench::new(&[
        ("checks/people.yaml", PEOPLE),
        ("checks/env.yaml", "root: SHOP"),
        ("checks/load.yaml", PROFILES),
    ]);
    bench.desk.run("test checks --dry-run").exits(0);
    assert_eq!(bench.shop.total_requests(), 0);
    assert_eq!(steps(&bench.passes("test checks")), [("all-people", 1), ("one-person", 1), ("add", 1)]);
    assert_eq!(steps(&bench.passes("test checks --tags quick")), [("all-people", 1), ("one-person", 1)]);
}

#[test]
fn a_run_chooses_its_env_file_environment_and_variables() {
    let stages = "near: {root: 'SHOP'}\nfar: {root: 'SHOP/nowhere'}";
    let bench = Bench::new(&[
        ("checks/people.yaml", PEOPLE),
        ("checks/env.yaml", "root: SHOP/nowhere"),
        ("stages.yaml", stages),
    ]);
    bench.fails("test checks");
    bench.passes("test checks --var root=SHOP");
    bench.passes("test checks --env-file stages.yaml --env near");
    bench.fails("test checks --env-file stages.yaml --env far");
}

#[test]
fn under_load_the_tests_take_turns_and_before_all_reaches_every_one() {
    let sign_in = "before_all: [{http: {method: POST, url: 'SHOP/api/login', response: {variables: {token: 'jq: .response.token'}}}}]";
    let tests =
        format!("{sign_in}\ntests: [{{steps: [{}]}}, {{steps: [{}]}}]", post("a-{{token}}"), post("b-{{token}}"));
    let bench = Bench::new(&[("checks/t.yaml", &tests), ("load.yaml", PROFILES)]);
    let run = bench.passes("run checks --profiles load.yaml --profile paced");
    let posted = bench.posted();
    let of = |test: &str| posted.iter().filter(|path| path.starts_with(test)).count() as u64;
    assert_eq!(
        (bench.shop.requests(Route::Login), count(&run, "iterations"), of("a-shop-"), of("b-shop-")),
        (1, 10, 5, 5)
    );
}

#[test]
fn the_error_rate_is_the_share_of_tests_in_which_an_assertion_failed() {
    let bench = Bench::new(&[
        ("checks/people.yaml", &PEOPLE.replace("== 201", "== 201 and response.id == 0")),
        ("checks/load.yaml", PROFILES),
    ]);
    let run = bench.fails("run checks --var root=SHOP --profile few");
    let (errors, latency) = (criterion(&run, "rate<0.2"), criterion(&run, "p(95)<20000"));
    assert!(errors["metric"] == "iteration_failed" && errors["outcome"] == "failed" && latency["outcome"] == "passed");
    assert!((0.3..=0.5).contains(&errors["value"].as_f64().unwrap()), "{errors}");
}

#[test]
fn a_failed_assertion_ends_its_test_but_not_its_hooks_or_the_next_test() {
    let hooks = ["before_all", "before_each", "after_each", "after_all"]
        .map(|hook| format!("{hook}: [{}]\n", post(hook)))
        .concat();
    let broken = format!("{{http: {{url: 'SHOP/'}}, assertions: [status_code == 500]}}, {}", post("unreached"));
    let bench = Bench::new(&[(
        "t.yaml",
        &format!("{hooks}tests: [{{steps: [{broken}]}}, {{steps: [{{group: [{}]}}]}}]", post("next")),
    )]);
    bench.fails("test t.yaml");
    assert_eq!(
        bench.posted(),
        ["before_all", "before_each", "after_each", "before_each", "next", "after_each", "after_all"]
    );
}

#[test]
fn only_a_shared_value_reaches_the_next_test() {
    let extracts =
        "{http: {url: 'SHOP/users/2', response: {variables: {own: response.id, kept: response.id}}}, share: [kept]}";
    let bench = Bench::new(&[(
        "t.yaml",
        &format!(
            "variables: {{own: start}}\ntests: [{{steps: [{extracts}]}}, {{steps: [{}]}}]",
            post("{{own}}-{{kept}}")
        ),
    )]);
    bench.passes("test t.yaml");
    assert_eq!(bench.posted(), ["start-2"]);
}

#[test]
fn a_table_runs_every_row_whether_written_read_or_fetched() {
    let tests = format!(
        "tests:
  - table: [{{code: 500}}, {{code: 200}}]
    steps: [{{http: {{url: 'SHOP/status/{{{{row.code}}}}'}}, assertions: [status_code == 200]}}, {}]
  - table: {{file: rows.csv}}
    steps: [{}]
  - table:
      fetch: [{{http: {{url: 'SHOP/users', response: {{variables: {{people: 'jq: .response[1:]'}}}}}}}}]
      rows: '{{{{people}}}}'
    steps: [{}]",
        post("written-{{row.code}}"),
        post("read-{{row.code}}"),
        post("fetched-{{row.id}}"),
    );
    let bench = Bench::new(&[("t.yaml", &tests), ("rows.csv", "Code;Note\r\n007;a\r\n")]);
    bench.fails("test t.yaml");
    assert_eq!(bench.posted(), ["written-200", "read-007", "fetched-2", "fetched-3"]);
}

#[test]
fn a_table_with_no_rows_fails() {
    Bench::new(&[("t.yaml", &format!("tests: [{{table: [], steps: [{}]}}]", post("a")))]).fails("test t.yaml");
}

#[test]
fn a_trace_shows_each_test_with_its_own_values_only() {
    let tests = ["a", "b", "c"].map(|name| format!("{{steps: [{{set: {{{name}: 1}}}}, {}]}}", post(name))).join(", ");
    let run = Bench::new(&[("t.yaml", &format!("tests: [{tests}]"))]).passes("test t.yaml");
    assert_eq!(run["trace"]["iterations"][2]["variables"], serde_json::json!([["c", "1"]]));
}

#[test]
fn a_status_that_a_row_expects_is_no_failure_and_any_other_is() {
    let bench = |expected: u16| {
        let step = "{http: {url: 'SHOP/status/{{row.sent}}'}, assertions: [status_code == row.expected]}";
        let table = format!("[{{sent: 404, expected: 404}}, {{sent: 200, expected: {expected}}}]");
        Bench::new(&[("t.yaml", &format!("tests: [{{name: t, table: {table}, steps: [{step}]}}]"))])
    };
    assert_eq!(count(&bench(200).passes("test t.yaml"), "req_failed"), 0);
    assert_eq!(count(&bench(404).fails("test t.yaml"), "req_failed"), 1);
}

#[test]
fn a_suite_without_a_name_keeps_its_history_under_its_folders() {
    let test = "tests: [{name: t, steps: [{http: {url: 'SHOP/'}}]}]";
    let named = format!("name: chosen\n{test}");
    let bench =
        Bench::new(&[("one/a.yaml", test), ("two/a.yaml", test), ("two/b.yaml", test), ("three/a.yaml", &named)]);
    let kept = ["one", "two", "three"].map(|folder| bench.passes(&format!("test {folder} --db h.db"))["test"].clone());
    assert_eq!(kept, ["one", "two", "chosen"]);
}
