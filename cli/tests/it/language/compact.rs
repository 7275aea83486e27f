//! The compact style.

use std::collections::{BTreeSet, HashSet};

use loadline_shop::Route;
use serde_json::json;

use super::{Bench, count, steps};
use crate::commands::desk::criterion;

/// One VU that does not pause, with these steps.
fn iterating(iterations: u32, steps: &str) -> Bench {
    let top = format!("baseURL: SHOP\nload: {{iterations: {iterations}}}\nbetweenRequests: '0'");
    Bench::new(&[("t.yaml", &format!("{top}\nscenarios:\n- vars: {{shelf: books}}\n  steps:{steps}"))])
}

#[test]
fn a_whole_file_splits_its_vus_by_weight_for_life() {
    let test = r#"
name: corner-shop
baseURL: http://127.0.0.1:9
load:
  executor: ramping-vus
  stages:
    - { duration: 200ms, target: 8 }
    - { duration: 2s, target: 8 }
  gracefulStop: 20s
workersPerAgent: 4
betweenRequests: 20ms-40ms
http:
  timeout: 20s
  headers:
    X-Team: tills
tags:
  region: north
thresholds:
  - { metric: http_req_duration, stat: p99, op: "<", value: 20000 }
  - { metric: http_req_failed, stat: rate, op: "<=", value: 0 }
scenarios:
  - name: many
    weight: 3
    description: Most visitors.
    steps:
      - post: /hooks/many-${__vu}
        expect: [200]
      - think: 10ms-30ms
  - name: few
    weight: 1
    steps:
      - post: /hooks/few-${__vu}
"#;
    let bench = Bench::new(&[("t.yaml", test)]);
    bench.desk.run("validate t.yaml").exits(0).prints("20ms-40ms after each request");
    let run = bench.passes("run t.yaml --var base=SHOP");
    let visitors: BTreeSet<_> = bench.posted().into_iter().collect();
    assert_eq!(
        (visitors.len(), visitors.iter().filter(|name| name.starts_with("many")).count()),
        (8, 6),
        "{visitors:?}"
    );
    assert!(bench.shop.hooks().iter().all(|request| request.headers["x-team"] == "tills"));
    assert_eq!(criterion(&run, "p(99)<20000")["metric"], "req_duration");
}

#[test]
fn an_unexpected_status_ends_the_iteration() {
    let bench = iterating(
        3,
        "
  - {get: /status/404, expect: [404, 410]}
  - {get: /status/200, expect: [201]}
  - post: /hooks/unreached",
    );
    let run = bench.fails("run t.yaml");
    assert_eq!((count(&run, "reqs"), count(&run, "req_failed"), bench.posted().len()), (6, 3, 0));
}

#[test]
fn a_capture_that_misses_gives_a_request_that_misses_and_the_iteration_goes_on() {
    let bench = iterating(
        1,
        "
  - {get: /api/products, capture: {id: items.99.id}}
  - get: /api/products/${id}${nobody}
  - post: /hooks/reached",
    );
    let run = bench.fails("run t.yaml");
    assert_eq!(
        (&run["steps"][1]["statuses"][0]["status"], bench.posted().len()),
        (&json!("404"), 1),
        "{}",
        run["steps"]
    );
}

#[test]
fn captures_take_dotted_and_bracketed_paths_into_a_body_at_any_depth() {
    let bench = iterating(
        1,
        "
  - get: /api/products
    query: {category: '${shelf}', page: '1'}
    capture: {dotted: items.0.sku, bracketed: 'items[1].sku', rooted: $.meta.total}
  - post: /hooks/basket
    json:
      lines:
        - {sku: '${dotted}', count: 2}
        - {sku: '${bracketed}', of: '${rooted | number}'}
  - {post: /hooks/form, form: {shelf: '${shelf} & more'}}
  - {post: /hooks/text, body: 'plain ${shelf}'}",
    );
    bench.passes("run t.yaml");
    let [json, form, text] = &bench.shop.hooks()[..] else { panic!() };
    assert_eq!(json.json, json!({"lines": [{"sku": "SKU-0002", "count": 2}, {"sku": "SKU-0005", "of": 20}]}));
    assert_eq!(json.headers["content-type"], "application/json");
    assert_eq!((&*form.body.replace("%20", "+"), &*text.body), ("shelf=books+%26+more", "plain books"));
}

#[test]
fn a_captured_value_lasts_one_iteration() {
    let bench = iterating(
        2,
        "
  - post: /hooks/before-${total}
  - {get: /api/products, capture: {total: meta.total}}
  - post: /hooks/after-${total}",
    );
    bench.passes("run t.yaml");
    assert_eq!(bench.posted(), ["before-", "after-60", "before-", "after-60"]);
}

#[test]
fn every_built_in_has_its_value() {
    let names = ["vu", "iteration", "shard", "shards", "random", "uuid", "timestamp", "unixMilli"];
    let bench = iterating(
        2,
        &format!(" [{{post: /hooks/a, json: [{}]}}]", names.map(|name| format!("'${{__{name}}}'")).join(", ")),
    );
    bench.passes("run t.yaml");
    let sent: Vec<Vec<String>> =
        bench.shop.hooks().into_iter().map(|request| serde_json::from_value(request.json).unwrap()).collect();
    assert_eq!([&sent[0][..4], &sent[1][..4]], [["1", "0", "0", "1"], ["1", "1", "0", "1"]]);
    assert_eq!(sent.iter().flat_map(|values| &values[4..6]).collect::<HashSet<_>>().len(), 4);
    let [.., random, uuid, timestamp, milliseconds] = &sent[0][..] else { panic!() };
    let time = chrono::DateTime::parse_from_rfc3339(timestamp).unwrap().timestamp_millis();
    assert!(random.parse::<u64>().is_ok() && uuid.len() == 36 && uuid.as_bytes()[14] == b'4');
    assert!((milliseconds.parse::<i64>().unwrap() - time).abs() < 60_000);
}

#[test]
fn unnamed_steps_that_differ_in_an_identifier_share_a_series() {
    let bench = iterating(2, " [{get: /users/1}, {get: /users/2}, {name: the last, get: /users/3}]");
    assert_eq!(steps(&bench.passes("run t.yaml")), [("GET /users/*", 4), ("the last", 2)]);
}

#[test]
fn pauses_add_up_follow_failures_and_stay_out_of_the_iteration_duration() {
    let test = "baseURL: SHOP\nload: {iterations: 2}\nscenarios: [{steps: [{get: /users}, {think: 500ms}, {get: /status/500, expect: [200]}]}]";
    let bench = Bench::new(&[("t.yaml", test)]);
    let run = bench.fails("run t.yaml");
    // Three default pauses of a second, and two thoughts, come before the last request.
    let duration = run["duration"].as_f64().unwrap();
    assert!(duration >= 4000.0 && bench.shop.requests(Route::Users) == 2, "{duration}");
    assert!(run["metrics"]["iteration_duration"]["min"].as_f64().unwrap() < 1500.0);
}

#[test]
fn scenarios_alone_are_a_test() {
    let bench = Bench::new(&[(
        "t.yaml",
        "scenarios: [{name: only, steps: [{get: /users, expect: [200], betweenRequests: '0'}]}]",
    )]);
    bench.desk.run("validate t.yaml").exits(0).remarks("`base` has no value");
    assert_eq!(count(&bench.passes("run t.yaml --var base=SHOP"), "reqs"), 1);
}

#[test]
fn a_link_in_a_variable_may_be_a_path_or_a_whole_address() {
    let scenario =
        "{vars: {path: /hooks/near, whole: 'SHOP/hooks/far'}, steps: [{post: '${path}'}, {post: '${whole}'}]}";
    let bench = Bench::new(&[("t.yaml", &format!("baseURL: 'SHOP/'\nscenarios: [{scenario}]"))]);
    bench.passes("test t.yaml");
    assert_eq!(bench.posted(), ["near", "far"]);
}
