//! `test` and `try`, and the question that a test which writes is asked.

use loadline_shop::{Route, Shop};
use serde_json::{Value, json};

use super::desk::Desk;

fn shopping(shop: &Shop) -> Value {
    let executor = json!({"type": "constant-vus", "vus": 50, "duration": "1m"});
    json!({
        "name": "Shopping",
        "variables": {"base": shop.url(), "password": "open-sesame"},
        "scenarios": [
            {"name": "browse", "executor": executor, "steps": [
                {"name": "Log in", "request": {"method": "POST", "url": "{{base}}/api/login",
                    "body": {"type": "json", "content": r#"{"password": "{{password}}"}"#}}},
                {"name": "List", "request": {"url": "{{base}}/api/products"},
                    "extract": [{"var": "firstId", "expr": "$.items[0].id"}],
                    "checks": [{"type": "status", "value": 200}]},
            ]},
            {"name": "people", "tags": ["smoke"], "executor": executor, "steps": [
                {"name": "Users", "request": {"url": "{{base}}/users"}, "checks": ["response.length > 0"]},
            ]},
        ],
        "criteria": [{"metric": "reqs", "expr": "count>1000"}],
    })
}

#[test]
fn test_runs_each_scenario_once_and_ignores_load_criteria() {
    let shop = Shop::start();
    let desk = Desk::with(&shopping(&shop));
    desk.run("test test.json").exits(0).prints("2 passed, 0 failed");
    assert_eq!(shop.total_requests(), 3);
    desk.run("test -t test.json --tags smoke").exits(0).prints("1 passed, 0 failed");

    shop.set_failure(Route::Products, Some(502));
    desk.run("test test.json").exits(1).prints("1 passed, 1 failed").prints("status == 200").prints("502");
}

#[test]
fn a_dry_run_sends_and_writes_nothing() {
    let shop = Shop::start();
    let desk = Desk::with(&shopping(&shop));
    desk.run("test test.json --dry-run --junit r.xml --db runs.db").exits(0).prints("is valid");
    desk.run("test test.json --dry-run --tags none").exits(2);
    assert_eq!((shop.total_requests(), desk.listing()), (0, vec!["test.json".to_owned()]));
}

#[test]
fn try_shows_one_iteration_with_secrets_masked() {
    let shop = Shop::start();
    let desk = Desk::with(&shopping(&shop));
    let ended = desk.run("try test.json").exits(0).remarks("--scenario").prints("POST http://").prints("firstId");
    assert!(!ended.stdout.contains("open-sesame"));
    assert_eq!((shop.total_requests(), shop.requests(Route::Users)), (2, 0));

    let run = desk.run("try test.json --scenario people --json").exits(0).json();
    assert_eq!(run["trace"]["iterations"][0]["steps"][0]["checks"][0]["name"], "response.length > 0");
    desk.run("try test.json --scenario peeple").exits(2).remarks("people");
}

#[test]
fn a_seed_makes_random_data_repeat() {
    let shop = Shop::start();
    let body = json!({"type": "raw", "content": "{{fake.email}} {{$uuid}}"});
    let steps = json!([{"request": {"method": "POST", "url": format!("{}/hooks/a", shop.url()), "body": body}}]);
    let desk = Desk::with(&json!({"name": "Seeded", "scenarios": [{"executor": {"iterations": 1}, "steps": steps}]}));
    for options in ["--seed 7", "--seed 7", "--seed 8", "-q", "-q"] {
        desk.run(&format!("run test.json {options}")).exits(0);
    }
    let bodies: Vec<_> = shop.hooks().into_iter().map(|hook| hook.body).collect();
    assert!(bodies[0] == bodies[1] && bodies[1] != bodies[2] && bodies[3] != bodies[4], "{bodies:?}");
}

fn ordering(shop: &Shop) -> Desk {
    let request = json!({"method": "POST", "url": format!("{}/api/orders", shop.url()), "modifiesData": true});
    let steps = json!([{"name": "Place order", "request": request}]);
    Desk::with(&json!({"name": "Orders", "scenarios": [{"executor": {"iterations": 1}, "steps": steps}]}))
}

#[test]
fn without_a_terminal_a_test_that_writes_needs_the_flag() {
    let shop = Shop::start();
    let desk = ordering(&shop);
    for command in ["run", "test", "try"] {
        desk.run(&format!("{command} test.json --db runs.db"))
            .exits(2)
            .remarks("Place order")
            .remarks("--confirm-writes");
    }
    assert_eq!((shop.total_requests(), desk.listing().len()), (0, 1));
    desk.run("run test.json --confirm-writes").exits(0);
    assert_eq!(shop.requests(Route::Orders), 1);
}

#[test]
fn on_a_terminal_only_a_yes_lets_it_write() {
    let shop = Shop::start();
    let desk = ordering(&shop);
    desk.run_in_terminal("run test.json", "\n").exits(2).prints("Place order");
    assert_eq!(shop.total_requests(), 0);
    desk.run_in_terminal("run test.json --db runs.db", "y\n").exits(0);
    assert_eq!(shop.requests(Route::Orders), 1);
}
