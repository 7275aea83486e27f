//! Small tests of the sample shop.

use loadline_shop::{Route, Shop};
use serde_json::{Value, json};
use std::time::Duration;

/// What [`quick`] sends in one round.
pub const REQUESTS: u64 = 6;

fn browsing(shop: &Shop, executor: Value) -> Value {
    json!({
        "name": "Browse",
        "variables": {"base": shop.url()},
        "scenarios": [{
            "name": "browse",
            "executor": executor,
            "steps": [{
                "id": "products",
                "request": {"url": "{{base}}/api/products"},
                "checks": [{"type": "status", "value": 200}],
            }],
        }],
    })
}

/// A handful of requests for the product list.
pub fn quick(shop: &Shop) -> Value {
    browsing(shop, json!({"type": "shared-iterations", "vus": 2, "iterations": REQUESTS}))
}

/// Keeps asking for the product list until it is stopped.
pub fn long(shop: &Shop) -> Value {
    set_delay(shop, 20);
    browsing(shop, json!({"type": "constant-vus", "vus": 1, "duration": "2m"}))
}

/// [`quick`], failing when its median is over 2.5 times the baseline's. A busy machine stays well under that.
pub fn compared(shop: &Shop) -> Value {
    set_delay(shop, 100);
    with_criteria(quick(shop), json!([{"metric": "req_duration", "expr": "med<150%", "type": "changeFromBaseline"}]))
}

/// Makes [`compared`] fail.
pub fn slow_down(shop: &Shop) {
    set_delay(shop, 600);
}

pub fn set_delay(shop: &Shop, millis: u64) {
    shop.set_delay(Route::Products, Duration::from_millis(millis), Duration::ZERO);
}

pub fn with_criteria(mut test: Value, criteria: Value) -> Value {
    test["criteria"] = criteria;
    test
}

/// A run's result for its `changeFromBaseline` criterion.
pub fn comparison(run: &Value) -> &Value {
    run["criteria"].as_array().unwrap().iter().find(|result| result["type"] == "changeFromBaseline").unwrap()
}

/// The ids and weights of the runs that it was compared with, newest first.
pub fn compared_with(run: &Value) -> Vec<(Value, f64)> {
    let earlier = comparison(run)["baseline"]["runs"].as_array().cloned().unwrap_or_default();
    earlier.iter().map(|run| (run["id"].clone(), run["weight"].as_f64().unwrap())).collect()
}
