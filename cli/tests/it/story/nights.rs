//! What scheduled runs make of a shop that slows down, fails and recovers.

use super::scene::{EVERY_SECOND, Scene, text};
use crate::service::{Backend, eventually, on_both, samples};
use aws_lc_rs::hmac;
use base64::{Engine, prelude::BASE64_STANDARD};
use loadline_shop::Received;
use serde_json::{Value, json};

on_both!(
    a_slower_shop_fails_its_scheduled_run_and_a_signed_webhook_arrives,
    a_night_of_fast_errors_fails_and_leaves_the_baseline_as_it_was,
    a_lasting_slowdown_keeps_failing_under_one_alert_until_it_is_accepted,
    a_scheduled_run_confirms_a_regression_once_by_default,
    two_inconclusive_scheduled_runs_in_a_row_alert,
    an_open_alert_reminds_until_it_is_acknowledged,
);

/// A webhook, and a baseline of two runs or so.
fn healthy(backend: Backend) -> (Scene, Value, Vec<Value>) {
    let scene = Scene::new(backend);
    let channel = scene.add_webhook("team");
    scene.owner.save_test("shop", samples::compared(&scene.shop));
    let runs = scene.nights(2);
    assert_verdicts(&runs, "passed");
    (scene, channel, runs)
}

#[track_caller]
fn assert_verdicts(runs: &[Value], verdict: &str) {
    for run in runs {
        assert_eq!(run["verdict"], verdict, "{}", run["reason"]);
    }
}

/// The runs as a baseline lists them: the newest first, and with the most weight.
fn weighted(runs: &[Value]) -> Vec<(Value, f64)> {
    runs.iter().enumerate().map(|(index, run)| (run["id"].clone(), index as f64 + 1.0)).rev().collect()
}

fn assert_signed(hook: &Received, secret: &str) {
    let key =
        hmac::Key::new(hmac::HMAC_SHA256, &BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap());
    let signed = format!("{}.{}.{}", hook.headers["webhook-id"], hook.headers["webhook-timestamp"], hook.body);
    let signature = BASE64_STANDARD.decode(hook.headers["webhook-signature"].strip_prefix("v1,").unwrap()).unwrap();
    hmac::verify(&key, signed.as_bytes(), &signature).expect("the signature holds");
    let age = chrono::Utc::now().timestamp() - hook.headers["webhook-timestamp"].parse::<i64>().unwrap();
    assert!((0..300).contains(&age), "the timestamp is in seconds, and recent");
}

fn a_slower_shop_fails_its_scheduled_run_and_a_signed_webhook_arrives(backend: Backend) {
    let mut scene = Scene::new(backend);
    scene.owner = scene.service.org("acme");
    let policy = json!({"policy": "verified", "allow": [scene.shop.address().to_string()]});
    scene.service.operator().put("/orgs/acme/target-policy", policy).expect(200);
    let criterion = json!({"metric": "req_duration", "expr": "med<150%", "type": "changeFromBaseline"});
    scene.owner.put("default-criteria/all", json!({"criteria": [criterion]})).expect(200);
    let channel = scene.add_webhook("team");
    scene.owner.save_test("shop", samples::quick(&scene.shop));
    samples::set_delay(&scene.shop, 100);
    let good = scene.nights(3);
    assert_verdicts(&good, "passed");
    assert_eq!(samples::comparison(&good[0])["outcome"], "noBaseline");
    assert_eq!(scene.shop.total_requests(), good.len() as u64 * samples::REQUESTS);

    samples::slow_down(&scene.shop);
    let slow = scene.nights(1).remove(0);
    let comparison = samples::comparison(&slow);
    assert_eq!([&slow["verdict"], &comparison["outcome"], &comparison["source"]], ["failed", "failed", "org"]);
    assert_eq!(samples::compared_with(&slow), weighted(&good));
    let medians = good.iter().map(|run| run["metrics"]["req_duration"]["med"].as_f64().unwrap());
    let weights = (1..=good.len()).map(|weight| weight as f64);
    let average = medians.zip(weights.clone()).map(|(med, weight)| med * weight).sum::<f64>() / weights.sum::<f64>();
    let change = comparison["value"].as_f64().unwrap() / average - 1.0;
    assert!((comparison["baseline"]["change"].as_f64().unwrap() - change).abs() < 1e-3, "{comparison}");

    let hook = scene.heard("team", 1).remove(0);
    assert_signed(&hook, text(&channel["secret"]));
    let alert = &hook.json["data"];
    assert_eq!([&hook.json["type"], &alert["state"], &alert["test"]], ["alert.opened", "open", "shop"]);
    assert_eq!((&alert["id"], &alert["runId"]), (&scene.owner.list("alerts")[0]["id"], &slow["id"]));
    assert!(alert["criteria"].as_array().unwrap().iter().any(|failed| failed["expr"] == "med<150%"), "{alert}");
    text(&hook.json["timestamp"]).parse::<chrono::DateTime<chrono::Utc>>().unwrap();

    samples::set_delay(&scene.shop, 100);
    assert_verdicts(&scene.nights(1), "passed");
    let hook = scene.heard("team", 2).remove(1);
    assert_signed(&hook, text(&channel["secret"]));
    assert_eq!([&hook.json["type"], &hook.json["data"]["state"]], ["alert.recovered", "recovered"]);
    assert_eq!(hook.json["data"]["id"], alert["id"]);
}

fn a_night_of_fast_errors_fails_and_leaves_the_baseline_as_it_was(backend: Backend) {
    let (scene, channel, good) = healthy(backend);
    scene.shop.set_outage(Some(503));
    assert_verdicts(&scene.nights(3), "failed");

    scene.shop.set_outage(None);
    let morning = scene.nights(1);
    assert_verdicts(&morning, "passed");
    assert_eq!(samples::compared_with(&morning[0]), weighted(&good));
    assert_eq!(scene.events(&channel), ["alert.opened", "alert.recovered"]);
}

fn a_lasting_slowdown_keeps_failing_under_one_alert_until_it_is_accepted(backend: Backend) {
    let (scene, channel, good) = healthy(backend);
    samples::slow_down(&scene.shop);
    let slow = scene.nights(2);
    assert_verdicts(&slow, "failed");
    assert!(slow.iter().all(|run| samples::compared_with(run) == weighted(&good)));
    let alerts = scene.owner.list("alerts");
    assert_eq!((alerts.len(), scene.events(&channel)), (1, vec!["alert.opened".to_owned()]));

    scene.owner.post(&format!("alerts/{}/accept", text(&alerts[0]["id"])), json!({})).expect(200);
    assert_verdicts(&scene.nights(1), "passed");
    assert_eq!(scene.events(&channel), ["alert.opened", "alert.accepted"]);
    assert_eq!(scene.heard("team", 2)[1].json["data"]["state"], "accepted");
}

fn a_scheduled_run_confirms_a_regression_once_by_default(backend: Backend) {
    let scene = Scene::new(backend);
    let criteria = json!([{"metric": "req_duration", "expr": "med", "type": "regression"}]);
    scene.owner.save_test("shop", samples::with_criteria(samples::quick(&scene.shop), criteria));
    samples::set_delay(&scene.shop, 50);
    assert_verdicts(&[(); 5].map(|()| scene.owner.run("shop", json!({}))), "passed");

    samples::slow_down(&scene.shop);
    let runs = [scene.nights(1).remove(0), scene.owner.run("shop", json!({}))];
    assert_verdicts(&runs, "failed");
    assert_eq!(runs.map(|run| run["rounds"].as_array().unwrap().len()), [2, 1]);
}

fn two_inconclusive_scheduled_runs_in_a_row_alert(backend: Backend) {
    let scene = Scene::new(backend);
    let channel = scene.add_webhook("team");
    scene.owner.save_test("shop", samples::long(&scene.shop));
    scene.schedule(json!({"test": "shop", "cron": EVERY_SECOND}));
    for (index, expected) in [vec![], vec!["alert.opened"]].into_iter().enumerate() {
        let run = eventually("the next run starts", || scene.runs().into_iter().nth(index));
        scene.owner.post(&format!("runs/{}/stop", text(&run["id"])), json!({}));
        assert_verdicts(&[scene.owner.finished_run(text(&run["id"]))], "inconclusive");
        assert_eq!(scene.events(&channel), expected);
    }
    assert_eq!(scene.heard("team", 1)[0].json["data"]["state"], "open");
}

fn an_open_alert_reminds_until_it_is_acknowledged(backend: Backend) {
    let scene = Scene::with_flags(backend, &["--remind-after", "1s"]);
    let channel = scene.add_webhook("team");
    let alert = scene.raise_any_alert();
    let reminder = scene.heard("team", 3).remove(2).json;
    assert_eq!((&reminder["type"], &reminder["data"]["id"]), (&json!("alert.reminder"), &alert["id"]));

    let until = chrono::Utc::now() + std::time::Duration::from_secs(5);
    scene.owner.post(&format!("alerts/{}/acknowledge", text(&alert["id"])), json!({"until": until})).expect(200);
    let told = scene.events(&channel).len();
    let next = scene.heard("team", told + 1).remove(told).json;
    assert!(
        text(&next["timestamp"]).parse::<chrono::DateTime<chrono::Utc>>().unwrap().timestamp() >= until.timestamp()
    );

    // A second alert's reminders show that the first one's time has come and gone.
    assert_eq!(scene.owner.run("shop", json!({}))["verdict"], "passed");
    let told = scene.events(&channel).len();
    let second = scene.raise_alert("other", samples::quick(&scene.shop));
    assert!(scene.heard("team", told + 3)[told..].iter().all(|hook| hook.json["data"]["id"] == second["id"]));
}
