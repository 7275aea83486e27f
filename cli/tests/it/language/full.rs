//! The full form.

use std::collections::HashSet;

use loadline_shop::Route;
use serde_json::json;

use super::{Bench, count, steps};
use crate::commands::desk::criterion;

/// One VU, with these steps.
fn iterating(iterations: u32, top: &str, steps: &str) -> Bench {
    let top = if top.contains("variables:") { top.to_owned() } else { format!("variables: {{base: 'SHOP'}}\n{top}") };
    Bench::new(&[(
        "t.yaml",
        &format!("name: t\n{top}\nscenarios:\n- executor: {{iterations: {iterations}}}\n  steps:{steps}"),
    )])
}

#[test]
fn a_purchase_written_out_in_json_signs_in_once_and_reuses_its_values() {
    let bearer = json!({"key": "Authorization", "value": "Bearer {{session}}"});
    let test = json!({
        "version": 1,
        "name": "Buy a lamp",
        "variables": {"base": "http://127.0.0.1:9", "secret": "open sesame"},
        "environments": {"lab": {"variables": {"base": "SHOP"}, "connections": {"stock-db": "stock-db-lab"}}},
        "options": {"timeout": "20s"},
        "scenarios": [{
            "name": "buy",
            "executor": {"type": "ramping-vus", "startVUs": 0,
                "stages": [{"duration": "200ms", "target": 3}, {"duration": "2s", "target": 3}, {"duration": 200, "target": 0}]},
            "steps": [
                {"id": "enter", "name": "Enter", "once": true, "protocol": "http",
                 "request": {"method": "POST", "url": "{{base}}/api/login",
                    "body": {"type": "json", "content": "{\"who\": \"guest{{__VU}}\", \"word\": \"{{secret}}\"}"}},
                 "extract": [{"var": "session", "from": "jsonpath", "expr": "$.token"}],
                 "checks": [{"type": "status", "op": "eq", "value": 200}, {"type": "jsonPath", "path": "$.token", "op": "exists"}]},
                {"id": "shelf", "name": "Shelf", "protocol": "http",
                 "request": {"method": "GET", "url": "{{base}}/api/products", "headers": [bearer], "query": [{"key": "page", "value": "{{$randInt 2 4}}"}]},
                 "extract": [{"var": "lamp", "from": "jsonpath", "expr": "$.items[0].id", "default": "0"}],
                 "checks": [{"type": "latency", "op": "lt", "value": 20000}],
                 "thinkTime": {"min": "20ms", "max": "60ms"}},
                {"id": "pay", "name": "Pay", "protocol": "http",
                 "request": {"method": "POST", "url": "{{base}}/api/orders", "headers": [bearer, {"key": "Request-Id", "value": "{{$uuid}}"}],
                    "body": {"type": "json", "content": "{\"lamp\": \"{{lamp}}\"}"}, "modifiesData": true},
                 "checks": [{"type": "status", "op": "in", "value": [201, 202]}, {"type": "jsonPath", "path": "$.lamp", "op": "in", "value": ["11", "21", "31"]}]},
            ],
        }],
        "thresholds": [{"metric": "req_duration", "filter": {"step": "pay"}, "expr": "p(90)<20000"}, {"metric": "checks", "expr": "rate>=1"}],
    });
    let bench = Bench::new(&[("t.json", &test.to_string())]);
    bench.desk.run("run t.json --env lab").exits(2).remarks("--confirm-writes");
    assert_eq!(bench.shop.total_requests(), 0);
    let run = bench.passes("run t.json --env lab --confirm-writes");
    let iterations = count(&run, "iterations");
    assert!(iterations > 3);
    assert_eq!(steps(&run), [("Enter", 3), ("Shelf", iterations), ("Pay", iterations)]);
    assert_eq!(bench.shop.total_requests(), count(&run, "reqs"));
    assert_eq!(criterion(&run, "p(90)<20000")["outcome"], "passed");
}

#[test]
fn an_iteration_goes_on_after_a_failed_check() {
    let bench = iterating(
        2,
        "",
        "
  - {request: {url: /}, checks: [{type: status, value: 418}]}
  - request: {method: POST, url: /hooks/reached}",
    );
    let run = bench.fails("run t.yaml");
    assert_eq!((bench.posted().len(), run["metrics"]["checks"]["rate"].as_f64()), (2, Some(0.0)));
}

#[test]
fn a_status_that_a_check_expects_is_no_error_and_any_other_is() {
    let bench = iterating(
        1,
        "",
        "
  - {request: {url: /status/404}, checks: [{type: status, value: 404}]}
  - {request: {url: /status/200}, checks: [{type: status, value: 404}]}
  - request: {url: /status/400}",
    );
    let run = bench.fails("run t.yaml");
    assert_eq!(run["steps"].as_array().unwrap().iter().map(|step| &step["failed"]).collect::<Vec<_>>(), [0, 1, 1]);
}

#[test]
fn a_value_that_is_not_found_falls_back_and_is_not_carried_over() {
    let bench = iterating(
        2,
        "variables: {base: 'SHOP', own: start}",
        "
  - request: {url: '/echo?{{__ITER}}=found'}
    extract:
      - {var: given, expr: \"$.query['0']\", default: spare}
      - {var: own, expr: \"$.query['0']\"}
      - {var: bare, expr: \"$.query['0']\"}
  - request: {method: POST, url: '/hooks/{{given}}-{{own}}-{{bare}}'}",
    );
    bench.passes("run t.yaml");
    assert_eq!(bench.posted(), ["found-found-found", "spare-start-"]);
}

#[test]
fn an_extracted_value_lives_on_into_the_next_iteration() {
    let bench = iterating(
        3,
        "variables: {base: 'SHOP', last: none}",
        "
  - request: {method: POST, url: '/hooks/{{last}}'}
  - {request: {url: '/echo?n={{__ITER}}'}, extract: {last: $.query.n}}",
    );
    bench.passes("run t.yaml");
    assert_eq!(bench.posted(), ["none", "0", "1"]);
}

#[test]
fn a_step_that_runs_once_is_tried_until_it_succeeds_and_its_cookie_is_kept() {
    let bench = iterating(
        4,
        "",
        "
  - {once: true, request: {url: '/echo?{{__ITER}}=here'}, extract: {late: \"$.query['1']\"}}
  - {once: true, request: {method: POST, url: /api/login}}
  - request: {method: POST, url: /hooks/visit}",
    );
    bench.passes("run t.yaml");
    assert_eq!([Route::Echo, Route::Login].map(|route| bench.shop.requests(route)), [2, 1]);
    let cookies: HashSet<_> = bench.shop.hooks().into_iter().map(|request| request.headers["cookie"].clone()).collect();
    assert_eq!((cookies.len(), bench.posted().len()), (1, 4));
}

#[test]
fn setup_and_teardown_run_once_around_the_load_and_outside_its_metrics() {
    let top = "setup: [{request: {url: '/echo?made=7'}, extract: {made: $.query.made}}]
teardown: [{request: {method: POST, url: '/hooks/drop-{{made}}'}}]";
    let bench = iterating(2, top, " [{request: {method: POST, url: '/hooks/use-{{made}}'}}]");
    assert_eq!(count(&bench.passes("run t.yaml"), "reqs"), 2);
    assert_eq!(bench.posted(), ["use-7", "use-7", "drop-7"]);
}

#[test]
fn conditions_loops_and_polling_choose_what_is_sent() {
    let bench = iterating(
        1,
        "metrics: {turns: counter}\ncriteria: [{metric: turns, expr: count==2}]",
        "
  - loop:
      times: 3
      index: n
      steps: [{when: n != 1, request: {method: POST, url: '/hooks/turn-{{n}}'}, record: {turns: 1}}]
  - {loop: {each: [{id: a}, {id: b}], steps: [{request: {method: POST, url: '/hooks/{{item.id}}'}}]}}
  - {request: {method: POST, url: /api/jobs}, extract: {job: $.id}}
  - {request: {url: '/api/jobs/{{job}}'}, poll: {until: response.polls == 2, every: 1ms}}
  - loop:
      while: polls != 4
      steps: [{request: {url: '/api/jobs/{{job}}'}, extract: {polls: $.polls}}]",
    );
    bench.passes("run t.yaml");
    assert_eq!(
        (bench.posted(), bench.shop.requests(Route::Jobs)),
        (["turn-0", "turn-2", "a", "b"].map(String::from).into(), 5)
    );
}

#[test]
fn forms_and_uploads_arrive_whole() {
    let bench = iterating(1, "variables: {base: 'SHOP', odd: 'a&b=c'}", "
  - request: {url: /hooks/form, body: {type: form, fields: [{key: q, value: '{{odd}}'}]}}
  - request: {url: /hooks/upload, body: {type: multipart, parts: [{name: photo, file: me.txt}, {name: note, value: '{{odd}}'}]}}");
    bench.desk.write("me.txt", "{{kept}}");
    bench.passes("run t.yaml");
    let [form, upload] = &bench.shop.hooks()[..] else { panic!() };
    assert_eq!(form.body, "q=a%26b%3Dc");
    assert!(upload.headers["content-type"].starts_with("multipart/form-data; boundary="));
    assert!(
        ["name=\"photo\"; filename=\"me.txt\"", "\r\n\r\n{{kept}}\r\n", "\r\n\r\na&b=c\r\n"]
            .iter()
            .all(|part| upload.body.contains(part)),
        "{}",
        upload.body
    );
}

#[test]
fn a_seed_repeats_fake_data() {
    let bench = iterating(1, "seed: 5", " [{request: {url: /hooks/a, body: {content: '{{fake.email}} {{$uuid}}'}}}]");
    for _ in 0..2 {
        bench.passes("run t.yaml");
    }
    let bodies: Vec<_> = bench.shop.hooks().into_iter().map(|request| request.body).collect();
    assert!(bodies[0].contains('@') && bodies[0] == bodies[1], "{bodies:?}");
}
