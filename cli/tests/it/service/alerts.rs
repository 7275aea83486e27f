use super::{Backend, Service, on_both, samples};
use loadline_shop::Shop;
use serde_json::{Value, json};

on_both!(
    a_slowdown_is_one_alert_until_it_is_accepted,
    an_outage_opens_an_alert_that_recovers,
    a_slowdown_that_breaks_its_runs_can_be_accepted
);

fn at(alert: &Value, action: &str) -> String {
    format!("alerts/{}{action}", alert["id"].as_str().unwrap())
}

fn a_slowdown_is_one_alert_until_it_is_accepted(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    editor.save_test("shop", samples::compared(&shop));
    editor.run("shop", json!({}));
    samples::slow_down(&shop);
    let slow = [(); 2].map(|()| editor.run("shop", json!({})));
    assert_eq!([&slow[0]["verdict"], &slow[1]["verdict"]], ["failed", "failed"]);

    let [alert] = editor.list("alerts?state=open&test=shop").try_into().unwrap();
    assert_eq!((&alert["runId"], &alert["criteria"][0]["type"]), (&slow[0]["id"], &json!("changeFromBaseline")));
    assert_eq!(editor.get(alert["url"].as_str().unwrap()).expect(200)["id"], slow[0]["id"]);

    editor.post(&at(&alert, "/acknowledge"), json!({"until": "2001-01-01T00:00:00Z"})).expect_invalid("until");
    editor.post(&at(&alert, "/acknowledge"), json!({"until": "when it suits"})).expect_invalid("until");
    editor.post(&at(&alert, "/acknowledge"), json!({"until": "2999-01-01T01:00:00+01:00"})).expect(200);
    let acknowledged = editor.get(&at(&alert, "")).expect(200);
    assert_eq!([&acknowledged["state"], &acknowledged["acknowledgedUntil"]], ["open", "2999-01-01T00:00:00Z"]);

    assert_eq!(editor.post(&at(&alert, "/accept"), json!({})).expect(200)["state"], "accepted");
    editor.post(&at(&alert, "/accept"), json!({})).expect(409);
    let after = editor.run("shop", json!({}));
    assert_eq!((&after["verdict"], &samples::compared_with(&after)[0].0), (&json!("passed"), &slow[1]["id"]));
    assert!(editor.list("alerts?state=open").is_empty());
}

fn an_outage_opens_an_alert_that_recovers(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    editor.save_test("shop", samples::compared(&shop));
    let good = editor.run("shop", json!({}));
    shop.set_outage(Some(503));
    let bad = editor.run("shop", json!({}));
    assert_eq!(bad["verdict"], "failed");
    editor.post(&format!("runs/{}/pin", bad["id"].as_str().unwrap()), json!({})).expect(409);

    shop.set_outage(None);
    assert_eq!(samples::compared_with(&editor.run("shop", json!({}))), [(good["id"].clone(), 1.0)]);
    let [alert] = editor.list("alerts").try_into().unwrap();
    assert_eq!(alert["state"], "recovered");
}

fn a_slowdown_that_breaks_its_runs_can_be_accepted(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    let mut test = samples::compared(&shop);
    test["criteria"][0]["breakOnFail"] = json!(true);
    test["criteria"][0]["after"] = json!("1s");
    editor.save_test("shop", test);
    editor.run("shop", json!({}));
    samples::slow_down(&shop);
    assert_eq!(editor.run("shop", json!({}))["ending"], "breakingPoint");

    let [alert] = editor.list("alerts").try_into().unwrap();
    editor.post(&at(&alert, "/accept"), json!({})).expect(200);
    let [first, second] = [(); 2].map(|()| editor.run("shop", json!({})));
    assert_eq!([&first["verdict"], &second["verdict"]], ["passed", "passed"]);
    assert_eq!(samples::compared_with(&second), [(first["id"].clone(), 1.0)]);
}
