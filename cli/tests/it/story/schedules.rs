use super::scene::{EVERY_SECOND, Scene, text};
use crate::service::{Backend, eventually, on_both, samples};
use chrono::{DateTime, Timelike, Utc};
use serde_json::{Value, json};
use std::time::Duration;

on_both!(
    a_schedule_is_saved_shown_replaced_and_deleted,
    a_bad_schedule_is_refused_and_the_saved_one_stays,
    a_due_time_that_passed_while_the_service_was_down_fires_once,
    two_schedulers_fire_each_due_time_once,
    due_times_do_not_pile_up_behind_a_slow_run,
    a_scheduler_of_its_own_links_to_the_api,
    a_schedule_that_cannot_start_says_so_once,
    a_schedule_that_cannot_start_can_still_be_switched_off,
);

fn scene_with_test(backend: Backend) -> Scene {
    let scene = Scene::new(backend);
    scene.owner.save_test("shop", samples::quick(&scene.shop));
    scene
}

fn writing(scene: &Scene) -> Value {
    let mut writing = samples::quick(&scene.shop);
    writing["scenarios"][0]["steps"][0]["request"]["modifiesData"] = json!(true);
    writing["tags"] = json!(["payments"]);
    writing
}

fn shown(scene: &Scene) -> Value {
    scene.owner.get("schedules/nightly").expect(200)
}

fn time(value: &Value) -> DateTime<Utc> {
    text(value).parse().unwrap()
}

fn a_schedule_is_saved_shown_replaced_and_deleted(backend: Backend) {
    let scene = scene_with_test(backend);
    let body = json!({"test": "shop", "cron": "0 9 1 6 *", "timezone": "asia/kolkata", "labels": {"team": "web"}});
    let saved = scene.owner.put("schedules/nightly", body.clone()).expect(201);
    assert_eq!([&saved["timezone"], &saved["labels"]["team"]], ["Asia/Kolkata", "web"]);
    assert_eq!(time(&saved["nextRunAt"]).format("%m-%d %T").to_string(), "06-01 03:30:00");
    assert_eq!(scene.owner.put("schedules/nightly", body).expect(200), saved);
    assert_eq!(scene.owner.put("schedules/nightly", saved.clone()).expect(200), saved);
    assert_eq!(scene.owner.list("schedules"), [saved]);

    scene.schedule(json!({"test": "shop", "cron": EVERY_SECOND, "labels": {"team": "checkout"}}));
    let run = eventually("a run starts", || shown(&scene)["lastRunId"].as_str().map(str::to_owned));
    assert_eq!(scene.owner.finished_run(&run)["labels"]["team"], "checkout");

    scene.owner.delete("schedules/nightly").expect(204);
    scene.owner.get("schedules/nightly").expect(404);
}

fn a_bad_schedule_is_refused_and_the_saved_one_stays(backend: Backend) {
    let scene = scene_with_test(backend);
    scene.owner.save_test("writing", writing(&scene));
    let saved = scene.schedule(json!({"test": "shop", "cron": "@yearly"}));

    for (field, value, path, advice) in [
        ("cron", json!("every night"), "cron", "five fields"),
        ("cron", json!("0 25 * * *"), "cron", "not an hour"),
        ("cron", json!("0 0 30 2 *"), "cron", "never"),
        ("timezone", json!("Mars/Olympus"), "timezone", "unknown time zone"),
        ("test", json!("missing"), "test", "no such test"),
        ("test", json!("writing"), "confirmWrites", "data"),
        ("enviroment", json!("staging"), "enviroment", "unknown field"),
        ("zone", json!("UTC"), "zone", "`timezone`"),
        ("environment", json!("staging"), "environment", "staging"),
        ("scale", json!("big"), "scale", "invalid type"),
    ] {
        let mut body = json!({"test": "shop", "cron": "@daily"});
        body[field] = value;
        let message = scene.owner.put("schedules/nightly", body).expect_invalid(path);
        assert!(message.contains(advice), "{field}: {message}");
    }
    assert_eq!(shown(&scene), saved);
    scene.schedule(json!({"test": "writing", "cron": "@yearly", "confirmWrites": true}));
}

fn a_due_time_that_passed_while_the_service_was_down_fires_once(backend: Backend) {
    let mut scene = Scene::with_flags(backend, &["--roles", "api,worker"]);
    scene.owner.save_test("shop", samples::quick(&scene.shop));
    let due = Utc::now() + Duration::from_secs(4);
    let daily = format!("{} {} {} * * *", due.second(), due.minute(), due.hour());
    let first = time(&scene.schedule(json!({"test": "shop", "cron": daily}))["nextRunAt"]);
    scene.service.kill();
    eventually("the due time has passed", || (Utc::now() > first).then_some(()));

    scene.service.restart();
    for _ in 0..2 {
        // A scheduler makes a pass as it starts, and finishes it before it exits.
        let mut scheduler = scene.service.spawn(&["--roles", "scheduler"]);
        eventually("the run starts", || scene.runs().pop());
        scheduler.signal("TERM");
        assert!(scheduler.wait().success());
    }
    assert_eq!(scene.runs().len(), 1);
    assert_eq!(time(&shown(&scene)["nextRunAt"]), first + Duration::from_secs(24 * 3600));
}

fn two_schedulers_fire_each_due_time_once(backend: Backend) {
    const SCHEDULES: usize = 8;
    let scene = Scene::with_flags(backend, &["--roles", "api,scheduler"]);
    let _second = scene.service.spawn(&["--roles", "scheduler"]);
    scene.owner.save_test("shop", samples::quick(&scene.shop));
    for number in 0..SCHEDULES {
        let due = Utc::now() + Duration::from_secs(4);
        let daily = format!("{} {} {} * * *", due.second(), due.minute(), due.hour());
        scene.owner.put(&format!("schedules/s{number}"), json!({"test": "shop", "cron": daily})).expect(201);
    }
    let schedules = eventually("all have fired", || {
        Some(scene.owner.list("schedules")).filter(|all| all.iter().all(|schedule| schedule["lastRunId"].is_string()))
    });
    assert_eq!(scene.runs().len(), SCHEDULES);
    assert!(schedules.iter().all(|schedule| schedule["skipped"] == 0), "{schedules:?}");
}

fn a_scheduler_of_its_own_links_to_the_api(backend: Backend) {
    let scene = Scene::with_flags(backend, &["--roles", "api"]);
    let _scheduler = scene.service.spawn(&["--roles", "scheduler", "--listen", "127.0.0.1:0"]);
    scene.owner.save_test("shop", samples::quick(&scene.shop));
    scene.schedule(json!({"test": "shop", "cron": EVERY_SECOND}));
    let run = eventually("a run starts", || scene.runs().pop());
    assert_eq!(run["url"], format!("{}/api/v1/orgs/default/runs/{}", scene.service.url(), text(&run["id"])));
}

fn due_times_do_not_pile_up_behind_a_slow_run(backend: Backend) {
    let scene = Scene::new(backend);
    scene.owner.save_test("shop", samples::long(&scene.shop));
    scene.schedule(json!({"test": "shop", "cron": EVERY_SECOND}));
    eventually("due times are skipped", || (shown(&scene)["skipped"].as_u64() >= Some(2)).then_some(()));
    assert_eq!(scene.runs().len(), 1);
}

fn a_schedule_that_cannot_start_says_so_once(backend: Backend) {
    let scene = scene_with_test(backend);
    let [channel, other] = ["payments", "search"]
        .map(|tag| scene.add_channel(json!({"type": "webhook", "url": scene.hook_url("team"), "tags": [tag]})));
    scene.schedule(json!({"test": "shop", "cron": EVERY_SECOND}));
    scene.owner.save_test("shop", writing(&scene));

    let notice = scene.heard("team", 1).remove(0).json;
    assert_eq!([&notice["type"], &notice["data"]["schedule"], &notice["data"]["test"]], ["notice", "nightly", "shop"]);
    assert!(text(&notice["data"]["message"]).contains("confirmWrites"), "{notice}");
    let stuck = shown(&scene);
    assert!(text(&stuck["problem"]).contains("confirmWrites"));
    eventually("it is due again", || (shown(&scene)["nextRunAt"] != stuck["nextRunAt"]).then_some(()));
    assert_eq!((scene.events(&channel), scene.events(&other)), (vec!["notice".to_owned()], vec![]));

    scene.owner.save_test("shop", samples::quick(&scene.shop));
    eventually("it starts runs again", || shown(&scene)["problem"].is_null().then_some(()));
    assert_ne!(shown(&scene)["lastRunId"], stuck["lastRunId"]);
}

fn a_schedule_that_cannot_start_can_still_be_switched_off(backend: Backend) {
    let scene = scene_with_test(backend);
    scene.schedule(json!({"test": "shop", "cron": "@yearly"}));
    scene.owner.save_test("shop", writing(&scene));
    let off = scene.schedule(json!({"test": "shop", "cron": "@yearly", "enabled": false}));
    assert_eq!((&off["enabled"], &off["nextRunAt"]), (&json!(false), &json!(null)));
    scene.owner.put("schedules/nightly", json!({"test": "shop", "cron": "@yearly"})).expect_invalid("confirmWrites");
}

#[test]
fn a_schedule_goes_on_after_the_database_and_redis_were_away() {
    let mut scene = scene_with_test(Backend::Postgres);
    scene.add_webhook("team");
    scene.schedule(json!({"test": "shop", "cron": EVERY_SECOND}));
    scene.service.redis.as_mut().unwrap().restart();
    scene.service.postgres.as_mut().unwrap().restart();
    scene.shop.set_outage(Some(503));
    assert_eq!(scene.heard("team", 1)[0].json["type"], "alert.opened");
}
