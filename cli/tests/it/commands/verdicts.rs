//! What `run` concludes, and the exit status that says it.

use std::net::TcpListener;

use loadline_shop::{Route, Shop};
use loadline_testkit::free_port;
use serde_json::{Value, json};

use super::desk::{Desk, Ended, LOADLINE, criterion, getting};
use crate::service::samples::{REQUESTS, quick, set_delay, with_criteria};

fn times(iterations: u64) -> Value {
    json!({"type": "shared-iterations", "vus": 1, "iterations": iterations})
}

#[test]
fn a_healthy_target_passes_and_a_broken_one_fails() {
    let shop = Shop::start();
    let desk = Desk::with(&quick(&shop));
    let run = desk.run("run test.json --json --label commit=4f2a").exits(0).json();
    assert_eq!([&run["status"], &run["ending"], &run["verdict"]], ["finished", "completed", "passed"]);
    assert_eq!((&run["metrics"]["reqs"]["count"], shop.total_requests()), (&json!(REQUESTS), REQUESTS));
    assert_eq!(run["labels"]["commit"], "4f2a");

    shop.set_outage(Some(503));
    desk.run("run test.json").exits(1).prints("FAILED").prints("503");
}

#[test]
fn a_criterion_without_samples_has_no_data_and_does_not_pass() {
    let shop = Shop::start();
    let mut test = with_criteria(
        quick(&shop),
        json!([{"metric": "req_duration", "filter": {"step": "never"}, "expr": "p(95)<500"}]),
    );
    let skipped = json!({"id": "never", "when": "__VU > 100", "request": {"url": "{{base}}/"}});
    test["scenarios"][0]["steps"].as_array_mut().unwrap().push(skipped);
    let run = Desk::with(&test).run("run test.json --json").exits(3).json();
    assert_eq!([&run["verdict"], &criterion(&run, "p(95)<500")["outcome"]], ["inconclusive", "noData"]);
}

#[test]
fn a_server_that_never_answers_does_not_pass_and_its_unfinished_requests_are_counted() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let executor = json!({"type": "constant-vus", "vus": 3, "duration": "1s", "gracefulStop": "100ms"});
    let test = getting(&format!("http://{}/", silent.local_addr().unwrap()), executor);
    let run = Desk::with(&test).run("run test.json --json").exits(3).json();
    assert_eq!([&run["metrics"]["interrupted_reqs"]["count"], &run["metrics"]["reqs"]["count"]], [3, 0]);
}

#[test]
fn a_refused_connection_adds_no_latency_sample() {
    let test = getting(&format!("http://127.0.0.1:{}/", free_port()), times(4));
    let run = Desk::with(&test).run("run test.json --json").exits(1).json();
    assert_eq!([&run["metrics"]["req_failed"]["count"], &run["metrics"]["req_duration"]["count"]], [4, 0]);
}

#[test]
fn a_timeout_counts_at_the_time_that_it_took() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut test = getting(&format!("http://{}/", silent.local_addr().unwrap()), times(2));
    test["options"] = json!({"timeout": "300ms"});
    let run = Desk::with(&test).run("run test.json --json").exits(1).json();
    let duration = &run["metrics"]["req_duration"];
    assert!(duration["count"] == 2 && duration["min"].as_f64().unwrap() >= 295.0, "{duration}");
}

#[test]
fn an_early_blip_does_not_fail_a_criterion_that_holds_in_the_end() {
    let shop = Shop::start();
    set_delay(&shop, 15);
    // Only the first iteration fails, and it lasts past the first second, when all requests have failed.
    let mut test = with_criteria(quick(&shop), json!([{"metric": "req_failed", "expr": "rate<0.1"}]));
    test["scenarios"][0]["executor"] = times(30);
    let blip = json!({"when": "__ITER == 0", "request": {"url": "{{base}}/status/503"}, "thinkTime": "1200ms"});
    test["scenarios"][0]["steps"].as_array_mut().unwrap().insert(0, blip);
    let run = Desk::with(&test).run("run test.json --json").exits(0).json();
    assert_eq!(criterion(&run, "rate<0.1")["value"], 1.0 / 31.0);
}

#[test]
fn at_equality_only_the_inclusive_comparisons_pass() {
    let shop = Shop::start();
    for (operator, status) in [("<", 1), (">", 1), ("<=", 0), (">=", 0)] {
        let test =
            with_criteria(quick(&shop), json!([{"metric": "reqs", "expr": format!("count{operator}{REQUESTS}")}]));
        Desk::with(&test).run("run test.json").exits(status);
    }
}

#[test]
fn a_warm_up_is_shown_and_not_judged() {
    let shop = Shop::start();
    let mut test = getting(&format!("{}/api/products", shop.url()), times(5));
    test["warmUp"] = "1s".into();
    let cold =
        json!({"when": "__ITER == 0", "request": {"url": format!("{}/status/503", shop.url())}, "thinkTime": "1100ms"});
    test["scenarios"][0]["steps"].as_array_mut().unwrap().push(cold);
    let desk = Desk::with(&test);
    let run = desk.run("run test.json --json").exits(0).json();
    assert_eq!([&run["metrics"]["reqs"]["count"], &run["metrics"]["req_failed"]["count"]], [4, 0]);
    let warm_up = &run["warmUp"]["metrics"];
    assert_eq!([&warm_up["reqs"]["count"], &warm_up["req_failed"]["count"]], [2, 1]);
    assert!(desk.run("run test.json").exits(0).stdout.to_lowercase().contains("warm-up"));
}

#[test]
fn running_out_of_descriptors_is_the_generators_fault() {
    let shop = Shop::start();
    set_delay(&shop, 200);
    let test = getting(
        &format!("{}/api/products", shop.url()),
        json!({"type": "per-vu-iterations", "vus": 400, "iterations": 1}),
    );
    let desk = Desk::with(&test);
    // With two threads, the limit leaves room for the program's own descriptors on a machine of any size.
    let mut limited = desk.program("sh");
    limited
        .args(["-c", "ulimit -n 256 && exec \"$0\" run test.json --json", LOADLINE])
        .env("TOKIO_WORKER_THREADS", "2");
    let run = Ended::from(limited.output().unwrap()).exits(3).json();
    assert!(run["reason"].as_str().unwrap().contains("descriptors"), "{}", run["reason"]);
}

#[test]
fn a_url_needs_no_file() {
    let (shop, desk) = (Shop::start(), Desk::empty());
    let run = desk.run(&format!("run {}/api/products --vus 2 --duration 1s --json", shop.url())).exits(0).json();
    assert_eq!(run["metrics"]["reqs"]["count"], shop.requests(Route::Products));

    desk.run(&format!(
        "run {}/hooks/a -i 1 -X POST -H X-Note:hello --body vu{{{{__VU}}}} --confirm-writes",
        shop.url()
    ))
    .exits(0);
    assert_eq!(shop.hooks()[0].body, "vu1");
    desk.run("run test.json --vus 2").exits(2).remarks("--scale");
}

#[test]
fn scale_and_variables_change_one_run() {
    let (shop, other) = (Shop::start(), Shop::start());
    Desk::with(&quick(&shop)).run(&format!("run test.json --scale 2 --var base={}", other.url())).exits(0);
    assert_eq!((shop.total_requests(), other.total_requests()), (0, 2 * REQUESTS));
}
