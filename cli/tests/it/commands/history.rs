//! `--db` and `--server`, which keep the same history by the same rules.

use std::process::Command;

use loadline_shop::Shop;
use loadline_testkit::free_port;
use serde_json::{Value, json};

use super::desk::{Desk, Ended, criterion};
use super::interrupts::signal;
use crate::service::samples::{REQUESTS, compared, long, quick, slow_down};
use crate::service::{Backend, Service, eventually};

fn baseline_runs(run: &Value) -> Vec<&Value> {
    let runs = criterion(run, "med<150%")["baseline"]["runs"].as_array();
    runs.into_iter().flatten().map(|run| &run["id"]).collect()
}

fn slowdown_fails_until_it_is_accepted(shop: &Shop, command: impl Fn(&str) -> Command) {
    let run = |options, status| Ended::from(command(options).output().unwrap()).exits(status).json();
    let first = run("--label commit=a1", 0);
    assert_eq!(criterion(&first, "med<150%")["outcome"], "noBaseline");
    assert_eq!(baseline_runs(&run("--compare-only", 0)), [&first["id"]]);
    run("--compare-only --baseline preview", 3);

    slow_down(shop);
    let slow = run("--label commit=b2", 1);
    assert_eq!(baseline_runs(&slow), [&first["id"]]);
    assert!(slow["explanation"].as_str().unwrap().contains("a1"), "{}", slow["explanation"]);

    let accepted = run("--accept", 0);
    assert_eq!(baseline_runs(&run("--confirm 1", 0)), [&accepted["id"], &slow["id"]]);
}

#[test]
fn a_database_file_keeps_a_baseline() {
    let shop = Shop::start();
    let desk = Desk::with(&compared(&shop));
    slowdown_fails_until_it_is_accepted(&shop, |options| {
        desk.command(&format!("run test.json --json --db runs.db {options}"))
    });
    assert_eq!(desk.listing(), ["runs.db", "test.json"]);
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    let shop = Shop::start();
    let desk = Desk::with(&quick(&shop));
    desk.write("notes.txt", "These lines are somebody's notes, and must be here afterwards.");
    desk.run("run test.json --db notes.txt").exits(2).remarks("notes.txt");
    assert!(desk.read("notes.txt").starts_with("These lines") && shop.total_requests() == 0);
}

#[test]
fn runs_at_the_same_time_share_a_new_database() {
    let shop = Shop::start();
    let desk = Desk::with(&quick(&shop));
    let children = [(); 4].map(|()| desk.command("run test.json --db new/runs.db").spawn().unwrap());
    for child in children {
        Ended::from(child.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(shop.total_requests(), 4 * REQUESTS);
}

fn on_service(desk: &Desk, service: &Service, key: &str, arguments: &str) -> Command {
    let mut command = desk.command(&format!("{arguments} --server {}", service.url()));
    command.env("LOADLINE_API_KEY", key);
    command
}

#[test]
fn a_service_keeps_a_baseline() {
    let (shop, service) = (Shop::start(), Service::start(Backend::Sqlite));
    let (desk, editor) = (Desk::with(&compared(&shop)), service.user("editor"));
    slowdown_fails_until_it_is_accepted(&shop, |options| {
        on_service(&desk, &service, &editor.key, &format!("run test.json --json {options}"))
    });
    assert_eq!(editor.get("tests/Browse").expect(200)["version"], 1);
}

#[test]
fn a_comparison_or_a_try_saves_nothing_and_a_saved_test_runs_by_name() {
    let (shop, service) = (Shop::start(), Service::start(Backend::Sqlite));
    let (desk, editor, runner) = (Desk::with(&quick(&shop)), service.user("editor"), service.user("runner"));
    let run = |key, arguments| Ended::from(on_service(&desk, &service, key, arguments).output().unwrap());
    run(&editor.key, "run test.json --compare-only --org default").exits(0).prints("PASSED");
    run(&editor.key, "try test.json").exits(0).prints("GET http://");
    assert_eq!(editor.list("tests"), [] as [Value; 0]);

    editor.save_test("nightly", quick(&shop));
    assert_eq!(run(&runner.key, "run --test nightly --json").exits(0).json()["metrics"]["reqs"]["count"], REQUESTS);
    run(&runner.key, "run test.json").exits(2).remarks("403");
    run("wrong", "run test.json").exits(2).remarks("401");
    run("", "run test.json").exits(2).remarks("LOADLINE_API_KEY");
}

#[test]
fn a_service_that_is_not_there_is_bad_input() {
    let shop = Shop::start();
    let desk = Desk::with(&quick(&shop));
    let mut command = desk.command(&format!("run test.json --json --server http://127.0.0.1:{}", free_port()));
    let refusal = Ended::from(command.env("LOADLINE_API_KEY", "key").output().unwrap()).exits(2).json();
    assert!(refusal["errors"][0]["message"].as_str().unwrap().starts_with("cannot reach"), "{refusal}");
}

#[test]
fn an_interrupt_stops_the_run_on_the_service() {
    let (shop, service) = (Shop::start(), Service::start(Backend::Sqlite));
    let (desk, editor) = (Desk::with(&long(&shop)), service.user("editor"));
    let child = on_service(&desk, &service, &editor.key, "run test.json --json").spawn().unwrap();
    eventually("the load has begun", || (shop.total_requests() > 0).then_some(()));
    signal(&child, "INT");
    let run = Ended::from(child.wait_with_output().unwrap()).exits(130).json();
    assert_eq!(editor.finished_run(run["id"].as_str().unwrap())["ending"], json!("stopped"));
}
