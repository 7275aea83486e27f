//! The Rust client, against the real service.

use super::{Backend, Service, samples};
use loadline_client::{Client, Error};
use loadline_plan::{Bundle, RunRequest};
use loadline_shop::Shop;
use std::time::Duration;

#[test]
fn the_client_escapes_names_reads_every_page_and_outlasts_a_restart() {
    let (mut service, shop) = (Service::start_with(Backend::Sqlite, &["--roles", "api"]), Shop::start());
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let editor = Client::new(&format!("{}/api/v1/", service.url()), "default", &service.user("editor").key).unwrap();
    let runner = editor.with_key(&service.user("runner").key);
    let bundle = |test: serde_json::Value| Bundle::single("shop.json", test.to_string().into_bytes());
    let (name, quick) = ("a/b ?#%", bundle(samples::quick(&shop)));

    let last = runtime.block_on(async {
        assert_eq!(editor.save_test(name, &quick).await.unwrap().name, name);
        assert_eq!(runner.save_test(name, &quick).await.unwrap().version, 1);
        assert_eq!(runner.save_test(name, &bundle(samples::long(&shop))).await.unwrap_err().status(), Some(403));
        for _ in 0..60 {
            runner.start_run(name, &RunRequest::default()).await.unwrap();
        }
        let runs = runner.runs(name).await.unwrap();
        assert!(runs.len() == 60 && runs.is_sorted_by(|a, b| a.header.id > b.header.id));
        runs[0].header.id.clone()
    });

    service.kill();
    assert!(matches!(runtime.block_on(runner.alerts()), Err(Error::Unreachable { .. })));
    let id = last.clone();
    let reading = runtime.spawn(async move { runner.run(&id, Duration::ZERO).await });
    service.restart();
    assert_eq!(runtime.block_on(reading).unwrap().unwrap().header.id, last);

    let elsewhere = Client::new(&shop.url(), "default", "key").unwrap();
    assert!(matches!(runtime.block_on(elsewhere.alerts()), Err(Error::Unexpected { status: 404, .. })));
}
