//! What must hold while a run goes on.

use std::fs;
use std::process::Stdio;

use loadline_shop::{Route, Shop};
use loadline_testkit::Nginx;
use serde_json::{Value, json};

use super::desk::{Desk, getting};
use crate::service::eventually;

#[test]
fn total_failure_after_a_healthy_phase_breaks_the_run_off_and_the_teardown_still_runs() {
    let shop = Shop::start();
    let mut test = getting(&format!("{}/api/products", shop.url()), json!({"rate": 40, "duration": "10m"}));
    test["criteria"] = json!([{"metric": "req_failed", "expr": "rate<0.5", "type": "activeValue", "window": "2s"}]);
    test["teardown"] = json!([{"request": {"url": format!("{}/users", shop.url())}}]);
    let desk = Desk::with(&test);
    let running = desk.command("run test.json --json").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually("it has been healthy for a while", || (shop.total_requests() >= 200).then_some(()));
    shop.set_failure(Route::Products, Some(503));

    let output = running.wait_with_output().unwrap();
    let run: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &run["ending"], shop.requests(Route::Users)),
        (Some(1), &json!("breakingPoint"), 1)
    );
    // The load is its own clock: 40 failures a second, for one window and the 2 s that stopping may take.
    assert!(run["metrics"]["req_failed"]["count"].as_u64().unwrap() <= 160, "{}", run["metrics"]["req_failed"]);
}

#[test]
fn memory_after_ten_times_the_requests_is_within_a_tenth() {
    let nginx = Nginx::start("access_log off; location / { return 200 ok; }");
    let desk =
        Desk::with(&getting(&format!("{}/{{{{$uuid}}}}", nginx.url()), json!({"vus": 16, "iterations": 400_000})));
    let mut running = desk.command("run test.json").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let peak_after = |requests: u64| {
        // In stages, so that a slow machine has a deadline for each.
        for stage in (0..=requests).step_by(10_000) {
            eventually("the requests are sent", || (nginx.requests() >= stage).then_some(()));
        }
        let status = fs::read_to_string(format!("/proc/{}/status", running.id())).unwrap();
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    let (early, late) = (peak_after(30_000), peak_after(300_000));
    running.kill().and_then(|()| running.wait()).unwrap();
    assert!(late <= early * 11 / 10, "{early} KiB, then {late} KiB");
}
