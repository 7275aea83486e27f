use super::harness::at_once;
use super::{Backend, Service, eventually, on_both, samples};
use loadline_shop::Shop;
use serde_json::json;

on_both!(
    a_run_is_judged_listed_and_reported,
    a_run_keeps_the_test_and_criteria_that_it_started_with,
    a_repeated_request_starts_one_run,
    a_test_that_writes_needs_confirming,
    a_stopped_run_is_inconclusive,
);

fn a_run_is_judged_listed_and_reported(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let (editor, runner, viewer) = (service.user("editor"), service.user("runner"), service.user("viewer"));
    editor.save_test("shop", samples::quick(&shop));
    editor.save_test("other", samples::quick(&shop));
    let started = runner.send("POST", "tests/shop/runs", "");
    let id = started.expect(202)["id"].as_str().unwrap().to_owned();
    assert_eq!(started.header("location"), format!("/api/v1/orgs/default/runs/{id}"));

    let run = viewer.finished_run(&id);
    assert_eq!([&run["test"], &run["ending"], &run["verdict"]], ["shop", "completed", "passed"]);
    assert_eq!(run["metrics"]["reqs"]["count"], samples::REQUESTS);
    assert_eq!(shop.total_requests(), samples::REQUESTS);
    let other = runner.post("tests/other/runs?wait=90s", json!({"mode": "functional", "tags": null})).expect(202);
    assert_eq!(other["metrics"]["reqs"]["count"], 1);

    let ids = |query: &str| viewer.list(query).iter().map(|run| run["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids("runs"), [other["id"].clone(), run["id"].clone()]);
    assert_eq!(ids("runs?test=shop"), [id.as_str()]);
    assert!(ids("runs?status=queued").is_empty() && ids("runs?verdict=failed").is_empty());
    assert_eq!(viewer.list("runs?test=shop&verdict=passed")[0]["metrics"], run["metrics"]);

    for (format, kind, part) in
        [("html", "text/html", "<html"), ("markdown", "text/markdown", "|"), ("junit", "application/xml", "<testsuite")]
    {
        let report = viewer.get(&format!("runs/{id}/report?format={format}"));
        assert!(report.header("content-type").starts_with(kind) && report.text.contains(part), "{}", report.text);
    }
    viewer.get(&format!("runs/{id}?wait=soon")).expect_invalid("wait");
    runner.post("tests/missing/runs", json!({})).expect(404);
}

fn a_run_keeps_the_test_and_criteria_that_it_started_with(backend: Backend) {
    let (service, shop, later_shop) = (Service::start_with(backend, &["--roles", "api"]), Shop::start(), Shop::start());
    let owner = service.user("owner");
    owner.save_test("shop", samples::quick(&shop));
    let run = owner.start_run("shop", json!({}));
    owner.save_test("shop", samples::quick(&later_shop));
    owner.put("default-criteria/all", json!({"criteria": [{"metric": "reqs", "expr": "count<1"}]})).expect(200);

    let _worker = service.spawn(&["--roles", "worker"]);
    let run = owner.finished_run(&run);
    assert_eq!((&run["verdict"], &run["version"]), (&json!("passed"), &json!(1)));
    assert_eq!((shop.total_requests(), later_shop.total_requests()), (samples::REQUESTS, 0));
}

fn a_repeated_request_starts_one_run(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let (editor, other_org) = (service.user("editor"), service.org("acme"));
    editor.save_test("shop", samples::quick(&shop));
    let retrying = editor.with_header("Idempotency-Key", "deploy-17");
    let ids = at_once(6, |_| retrying.start_run("shop", json!({"labels": {"commit": "abc"}})));
    assert!(ids.iter().all(|id| *id == ids[0]), "{ids:?}");
    editor.finished_run(&ids[0]);
    assert_eq!(retrying.start_run("shop", json!({"labels": {"commit": "abc"}})), ids[0]);
    retrying.post("tests/shop/runs", json!({"labels": {"commit": "def"}})).expect_invalid("Idempotency-Key");
    assert_eq!((editor.list("runs").len(), shop.total_requests()), (1, samples::REQUESTS));

    other_org.save_test("shop", samples::quick(&shop));
    assert_ne!(other_org.with_header("Idempotency-Key", "deploy-17").start_run("shop", json!({})), ids[0]);
}

fn a_test_that_writes_needs_confirming(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let (editor, mut test) = (service.user("editor"), samples::quick(&shop));
    test["scenarios"][0]["steps"][0]["name"] = json!("Empty the shelves");
    test["scenarios"][0]["steps"][0]["request"]["modifiesData"] = json!(true);
    editor.save_test("shop", test);
    assert!(editor.post("tests/shop/runs", json!({})).expect_invalid("confirmWrites").contains("Empty the shelves"));
    assert_eq!(editor.run("shop", json!({"confirmWrites": true}))["ending"], "completed");
    assert_eq!(shop.total_requests(), samples::REQUESTS);
}

fn a_stopped_run_is_inconclusive(backend: Backend) {
    let (service, shop) = (Service::start_with(backend, &["--slots", "1"]), Shop::start());
    let (editor, runner) = (service.user("editor"), service.user("runner"));
    editor.save_test("shop", samples::long(&shop));
    let running = runner.start_run("shop", json!({}));
    eventually("the run sends", || (shop.total_requests() > 2).then_some(()));
    let queued = runner.start_run("shop", json!({}));
    assert_eq!(runner.get(&format!("runs/{running}")).expect(200)["status"], "running");
    runner.get(&format!("runs/{running}/report")).expect(409);

    assert_eq!(runner.post(&format!("runs/{queued}/stop"), json!({})).expect(200)["ending"], "stopped");
    runner.post(&format!("runs/{running}/stop"), json!({})).expect(202);
    let stopped = runner.finished_run(&running);
    assert_eq!([&stopped["ending"], &stopped["verdict"]], ["stopped", "inconclusive"]);
    assert_eq!(stopped["metrics"]["reqs"]["count"], shop.total_requests());
    assert_eq!(runner.post(&format!("runs/{running}/stop"), json!({})).expect(200), stopped);
    assert!(runner.list("alerts").is_empty());
}
