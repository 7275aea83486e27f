//! What survives when a part of the service goes away.

use super::{Backend, Service, eventually, on_both, samples};
use loadline_shop::Shop;
use serde_json::json;

on_both!(
    after_a_kill_all_that_was_acknowledged_is_there_and_no_run_stays_running,
    a_terminated_service_finishes_its_runs_with_what_they_measured,
);

fn after_a_kill_all_that_was_acknowledged_is_there_and_no_run_stays_running(backend: Backend) {
    let mut service = Service::start_with(backend, &["--lease", "4s", "--slots", "1"]);
    let (busy, idle) = (Shop::start(), Shop::start());
    let editor = service.user("editor");
    editor.save_test("long", samples::long(&busy));
    editor.save_test("quick", samples::quick(&idle));
    let running = editor.start_run("long", json!({}));
    eventually("the run sends", || (busy.total_requests() > 0).then_some(()));
    let queued = editor.start_run("quick", json!({}));

    service.restart();
    assert_eq!(editor.list("tests").len(), 2);
    let lost = editor.finished_run(&running);
    assert_eq!([&lost["ending"], &lost["verdict"]], ["workerLost", "inconclusive"]);
    let sent = busy.total_requests();
    assert_eq!(editor.finished_run(&queued)["ending"], "completed");
    assert_eq!(editor.run("quick", json!({}))["ending"], "completed");
    assert_eq!((busy.total_requests(), idle.total_requests()), (sent, 2 * samples::REQUESTS));
}

fn a_terminated_service_finishes_its_runs_with_what_they_measured(backend: Backend) {
    let (mut service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    editor.save_test("long", samples::long(&shop));
    let run = editor.start_run("long", json!({}));
    eventually("the run sends", || (shop.total_requests() > 2).then_some(()));

    let process = service.process.as_mut().unwrap();
    process.signal("TERM");
    assert!(process.wait().success());
    service.restart();
    let run = editor.get(&format!("runs/{run}")).expect(200);
    assert_eq!([&run["status"], &run["verdict"]], ["finished", "inconclusive"]);
    assert!(run["metrics"]["reqs"]["count"].as_u64().unwrap() >= 2);
}

#[test]
fn an_outage_of_the_database_or_redis_is_reported_and_ridden_out() {
    let (mut service, shop) = (Service::start(Backend::Postgres), Shop::start());
    let editor = service.user("editor");
    let (ready, alive) = (format!("{}/readyz", service.url()), format!("{}/healthz", service.url()));
    editor.save_test("shop", samples::quick(&shop));

    service.redis.as_mut().unwrap().stop();
    assert!(editor.get(&ready).expect(503)["detail"].as_str().unwrap().contains("Redis"));
    assert_eq!(editor.run("shop", json!({}))["ending"], "completed");
    service.redis.as_mut().unwrap().restart();

    service.postgres.as_mut().unwrap().stop();
    assert!(editor.get("tests").expect(503)["detail"].as_str().unwrap().contains("database"));
    editor.get(&alive).expect(200);
    service.postgres.as_mut().unwrap().restart();

    eventually("the service is ready again", || (editor.get(&ready).status == 200).then_some(()));
    assert_eq!(editor.run("shop", json!({}))["ending"], "completed");
    assert_eq!(editor.list("runs").len(), 2);
}

#[test]
fn a_terminated_service_answers_until_its_runs_are_stored() {
    let (mut service, shop) = (Service::start(Backend::Postgres), Shop::start());
    let editor = service.user("editor");
    editor.save_test("long", samples::long(&shop));
    samples::set_delay(&shop, 5000);
    let run = editor.start_run("long", json!({}));
    eventually("the run sends", || (shop.total_requests() > 0).then_some(()));

    let process = service.process.as_mut().unwrap();
    process.signal("TERM");
    eventually("the shutdown begins", || process.output().contains("shutting down").then_some(()));
    assert_eq!(editor.finished_run(&run)["verdict"], "inconclusive");
    assert!(process.wait().success());
}
