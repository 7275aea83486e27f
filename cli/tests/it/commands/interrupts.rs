//! Ctrl-C, and the signal with which CI cancels a job.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command};

use loadline_shop::{Route, Shop};
use serde_json::json;

use super::desk::{Desk, Ended, getting};
use crate::service::eventually;
use crate::service::samples::long;

pub fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

#[test]
fn one_interrupt_lets_requests_end_and_still_tears_down_and_reports() {
    for name in ["INT", "TERM"] {
        let shop = Shop::start();
        let mut test = long(&shop);
        test["teardown"] = json!([{"request": {"url": "{{base}}/echo"}}]);
        let desk = Desk::with(&test);
        let child = desk.command("run test.json --json --junit r.xml").spawn().unwrap();
        eventually("the load has begun", || (shop.total_requests() > 2).then_some(()));
        signal(&child, name);
        let run = Ended::from(child.wait_with_output().unwrap()).exits(130).json();
        assert_eq!([&run["ending"], &run["verdict"]], ["stopped", "inconclusive"]);
        assert_eq!(run["metrics"]["reqs"]["count"], shop.requests(Route::Products));
        assert_eq!(shop.requests(Route::Echo), 1);
        assert!(desk.read("r.xml").contains("<testsuite"));
    }
}

#[test]
fn a_second_interrupt_does_not_wait_for_a_request_that_hangs() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let executor = json!({"type": "constant-vus", "vus": 1, "duration": "2m", "gracefulStop": "2m"});
    let mut test = getting(&format!("http://{}/", silent.local_addr().unwrap()), executor);
    test["options"] = json!({"timeout": "2m"});
    let desk = Desk::with(&test);
    let mut child = desk.command("run test.json").spawn().unwrap();
    silent.set_nonblocking(true).unwrap();
    let _held = eventually("the request is sent", || silent.accept().ok());
    signal(&child, "INT");
    let mut remarks = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(remarks.any(|line| line.unwrap().contains("Ctrl-C again")));
    assert!(child.try_wait().unwrap().is_none());
    signal(&child, "INT");
    eventually("it has exited", || child.try_wait().unwrap());
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
