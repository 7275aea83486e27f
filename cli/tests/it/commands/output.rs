//! What goes to the terminal, to pipes and into files.

use loadline_shop::Shop;
use serde_json::json;

use super::desk::{Desk, Ended, getting};
use crate::service::samples::{quick, set_delay};

#[test]
fn no_file_is_written_unless_asked_for() {
    let shop = Shop::start();
    let desk = Desk::with(&quick(&shop));
    for command in ["run", "test", "try", "validate"] {
        desk.run(&format!("{command} test.json")).exits(0);
    }
    assert_eq!(desk.listing(), ["test.json"]);
}

#[test]
fn reports_are_written_for_a_failed_run_too_with_their_folders() {
    let shop = Shop::start();
    shop.set_outage(Some(500));
    let desk = Desk::with(&quick(&shop));
    let run = desk
        .run("run test.json --json --html a/b/r.html --junit r.xml --markdown r.md --artifacts kept")
        .exits(1)
        .json();
    assert!(desk.read("a/b/r.html").contains("<svg") && desk.read("r.xml").contains("<failure"));
    assert!(desk.read("r.md").contains("Browse") && desk.read("kept/summary.txt").contains("FAILED"));
    assert_eq!(desk.read("kept/run.json").parse::<serde_json::Value>().unwrap(), run);
}

#[test]
fn a_report_that_cannot_be_written_is_found_before_any_request() {
    let shop = Shop::start();
    let desk = Desk::with(&quick(&shop));
    desk.write("old.xml", "kept");
    desk.run("run test.json --html new.html --junit old.xml --markdown test.json/r.md")
        .exits(2)
        .remarks("cannot write");
    desk.run("run test.json --html .").exits(2).remarks("cannot write .");
    desk.run("run test.json --html ./test.json").exits(2).remarks("would overwrite");
    desk.run("run test.json --html same --junit same").exits(2).remarks("would overwrite");
    assert_eq!((desk.listing(), desk.read("old.xml")), (vec!["old.xml".into(), "test.json".into()], "kept".into()));
    assert_eq!(shop.total_requests(), 0);
}

#[test]
fn closed_pipes_change_neither_the_status_nor_the_reports() {
    let shop = Shop::start();
    let desk = Desk::with(&quick(&shop));
    for (arguments, status) in
        [("run test.json --junit r.xml", 0), ("schema", 0), ("completions bash", 0), ("run gone.json --json", 2)]
    {
        let closed = || std::io::pipe().unwrap().1;
        Ended::from(desk.command(arguments).stdout(closed()).stderr(closed()).output().unwrap()).exits(status);
    }
    assert!(desk.read("r.xml").contains("<testsuite"));
}

fn two_seconds(shop: &Shop) -> Desk {
    set_delay(shop, 20);
    let mut test =
        getting(&format!("{}/api/products", shop.url()), json!({"type": "constant-vus", "vus": 2, "duration": "2s"}));
    test["name"] = "Wipe \u{1b}[2J".into();
    Desk::with(&test)
}

#[test]
fn a_log_gets_plain_lines_of_progress_unless_quiet() {
    let shop = Shop::start();
    let desk = two_seconds(&shop);
    let ended = desk.run("run test.json").exits(0).remarks(" of 0:02: ").remarks("0 failed");
    assert!(!(ended.stdout + &ended.stderr).contains(['\u{1b}', '\r']));
    assert_eq!(desk.run("run test.json --quiet").exits(0).stderr, "");
}

#[test]
fn a_terminal_gets_a_view_that_redraws_itself() {
    let shop = Shop::start();
    let ended =
        two_seconds(&shop).run_in_terminal("run test.json", "").exits(0).prints("━").prints("█").prints("PASSED");
    assert!(!ended.stdout.contains("\u{1b}[2J"));
}
