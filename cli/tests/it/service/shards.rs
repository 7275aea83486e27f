//! The child process in which a worker runs a test.

use std::fs;
use std::process::Command;

use loadline_shop::Shop;
use serde_json::json;

use super::{Backend, Service, User, eventually, on_both, samples};

on_both!(a_shard_that_dies_loses_its_run_and_nothing_else, a_shard_stops_sending_when_its_worker_is_frozen);

/// The state and the parent of a process.
fn status_of(pid: &str) -> Option<(String, u32)> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit(')').next()?.split_whitespace();
    Some((fields.next()?.into(), fields.next()?.parse().ok()?))
}

/// Starts a long run and waits until it has measured for a while. Gives the run's id and its shard's process id.
fn long_run(service: &Service, editor: &User, shop: &Shop) -> (String, String) {
    editor.save_test("long", samples::long(shop));
    let run = editor.start_run("long", json!({}));
    eventually("the run sends", || (shop.total_requests() > 75).then_some(()));
    let worker = service.process.as_ref().unwrap().id();
    let mut processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name().into_string().unwrap());
    (run, processes.find(|pid| status_of(pid).is_some_and(|(_, parent)| parent == worker)).unwrap())
}

fn a_shard_that_dies_loses_its_run_and_nothing_else(backend: Backend) {
    let (service, shop) = (Service::start_with(backend, &["--run-memory-mib", "1024"]), Shop::start());
    let editor = service.user("editor");
    let (run, shard) = long_run(&service, &editor, &shop);
    assert_eq!(fs::read(format!("/proc/{shard}/environ")).unwrap(), b"", "the service's keys are in its environment");
    let limits = fs::read_to_string(format!("/proc/{shard}/limits")).unwrap();
    assert!(limits.lines().any(|line| line.starts_with("Max data size") && line.contains(" 1073741824 ")), "{limits}");

    assert!(Command::new("sh").args(["-c", &format!("kill -KILL {shard}")]).status().unwrap().success());
    let lost = editor.finished_run(&run);
    assert_eq!([&lost["ending"], &lost["verdict"]], ["workerLost", "inconclusive"]);
    assert!(lost["metrics"]["reqs"]["count"].as_u64().unwrap() > 0);
    assert!(lost["error"].as_str().unwrap().contains("SIGKILL"), "{lost}");
    editor.save_test("quick", samples::quick(&shop));
    assert_eq!(editor.run("quick", json!({}))["ending"], "completed");
}

fn a_shard_stops_sending_when_its_worker_is_frozen(backend: Backend) {
    let (service, shop) = (Service::start_with(backend, &["--lease", "4s"]), Shop::start());
    let editor = service.user("editor");
    let (run, shard) = long_run(&service, &editor, &shop);
    let worker = service.process.as_ref().unwrap();

    worker.signal("STOP");
    eventually("the shard has exited", || status_of(&shard).is_none_or(|(state, _)| state == "Z").then_some(()));
    worker.signal("CONT");
    let lost = editor.finished_run(&run);
    assert_eq!([&lost["ending"], &lost["verdict"]], ["workerLost", "inconclusive"]);
    assert!(lost["metrics"]["reqs"]["count"].as_u64().unwrap() > 0);
}
