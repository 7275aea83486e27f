use super::scene::{Scene, text};
use crate::service::{Backend, eventually, on_both};
use loadline_shop::Route;
use loadline_store::{Location, Store};
use serde_json::json;
use std::net::TcpListener;
use std::time::Duration;

on_both!(
    a_refused_delivery_is_retried_across_a_restart_and_keeps_its_order,
    a_channel_that_hangs_holds_up_no_other,
    two_schedulers_deliver_each_notification_once,
    pruning_the_log_keeps_what_is_recent_or_still_waiting,
);

fn a_refused_delivery_is_retried_across_a_restart_and_keeps_its_order(backend: Backend) {
    let mut scene = Scene::new(backend);
    let channel = scene.add_webhook("team");
    scene.shop.set_failure(Route::Hooks, Some(500));
    scene.raise_any_alert();
    let waiting = eventually("three attempts have failed", || {
        scene.deliveries(&channel).pop().filter(|delivery| delivery["attempts"].as_array().unwrap().len() >= 3)
    });
    assert_eq!((&waiting["state"], &waiting["attempts"][0]["status"]), (&json!("pending"), &json!(500)));

    scene.service.kill();
    scene.shop.set_failure(Route::Hooks, None);
    scene.service.restart();
    assert_eq!(scene.owner.run("shop", json!({}))["verdict"], "passed");
    let heard = scene.heard("team", 2);
    assert_eq!([&heard[0].json["type"], &heard[1].json["type"]], ["alert.opened", "alert.recovered"]);
    assert_eq!(heard[0].headers["webhook-id"], text(&waiting["id"]));
    let delivered = scene.deliveries(&channel).remove(0);
    assert_eq!((&delivered["state"], &delivered["nextAttemptAt"]), (&json!("delivered"), &json!(null)));
}

fn a_channel_that_hangs_holds_up_no_other(backend: Backend) {
    let scene = Scene::new(backend);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let hanging = json!({"type": "webhook", "url": format!("http://{}/", silent.local_addr().unwrap())});
    let before = scene.add_channel(hanging.clone());
    scene.add_webhook("team");
    let after = scene.add_channel(hanging);
    scene.raise_any_alert();
    scene.heard("team", 1);
    for channel in [before, after] {
        assert_eq!(scene.deliveries(&channel)[0]["attempts"], json!([]), "its first attempt is still waiting");
    }
}

fn two_schedulers_deliver_each_notification_once(backend: Backend) {
    let scene = Scene::with_flags(backend, &["--roles", "api,worker"]);
    let channels: Vec<_> = (0..10).map(|_| scene.add_webhook("team")).collect();
    let _schedulers = [(); 2].map(|()| scene.service.spawn(&["--roles", "scheduler"]));
    scene.raise_any_alert();
    for channel in &channels {
        eventually("it is delivered", || (scene.deliveries(channel)[0]["state"] == "delivered").then_some(()));
    }
    assert_eq!(scene.shop.requests(Route::Hooks), channels.len() as u64);
}

fn pruning_the_log_keeps_what_is_recent_or_still_waiting(backend: Backend) {
    let scene = Scene::new(backend);
    let channel = scene.add_webhook("team");
    scene.owner.post(&format!("channels/{}/test", text(&channel["id"])), json!({})).expect(200);
    scene.shop.set_failure(Route::Hooks, Some(500));
    scene.raise_any_alert();

    let location = match &scene.service.postgres {
        Some(postgres) => Location::Postgres(postgres.url().parse().unwrap()),
        None => Location::Sqlite(scene.service.data_dir().join("loadline.db")),
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let store = runtime.block_on(Store::open(&location)).unwrap();
    for (seconds, kept) in [(3600, &["channel.test", "alert.opened"][..]), (0, &["alert.opened"])] {
        runtime.block_on(store.prune_deliveries(Duration::from_secs(seconds))).unwrap();
        assert_eq!(scene.events(&channel), kept);
    }
    runtime.block_on(store.close());
}
