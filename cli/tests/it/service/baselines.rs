use super::{Backend, Service, eventually, on_both, samples};
use loadline_shop::Shop;
use samples::{compared_with, comparison};
use serde_json::{Value, json};

on_both!(
    runs_can_be_excluded_pinned_and_forgotten,
    a_pull_request_is_compared_with_a_named_baseline_and_saves_nothing,
    trends_keep_a_users_text_as_text,
    a_schedule_that_loses_its_baseline_gives_notice,
);

fn at(run: &Value, action: &str) -> String {
    format!("runs/{}/{action}", run["id"].as_str().unwrap())
}

fn runs_can_be_excluded_pinned_and_forgotten(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    editor.save_test("shop", samples::compared(&shop));
    assert_eq!(editor.get("tests/shop/baseline").expect(200)["runs"], json!([]));
    let runs = [(); 3].map(|()| editor.run("shop", json!({})));
    let weighed = |index: usize, weight: f64| (runs[index]["id"].clone(), weight);
    let baseline = || compared_with(&editor.run("shop", json!({"compareOnly": true})));
    assert_eq!(baseline(), [weighed(2, 3.0), weighed(1, 2.0), weighed(0, 1.0)]);

    editor.post(&at(&runs[1], "exclude"), json!({})).expect(200);
    assert_eq!(baseline(), [weighed(2, 2.0), weighed(0, 1.0)]);
    let view = editor.get("tests/shop/baseline").expect(200);
    let weights: Vec<_> = view["runs"].as_array().unwrap().iter().map(|run| run["weight"].clone()).collect();
    assert_eq!(weights, [2, 0, 1]);
    assert_eq!(editor.delete(&at(&runs[1], "exclude")).expect(200)["excluded"], false);

    editor.post(&at(&runs[2], "pin"), json!({})).expect(200);
    editor.post(&at(&runs[0], "pin"), json!({})).expect(200);
    assert_eq!(baseline(), [weighed(0, 1.0)]);

    samples::slow_down(&shop);
    assert_eq!(editor.run("shop", json!({}))["verdict"], "failed");
    editor.post("tests/shop/baseline/reset", json!({"baseline": "staging"})).expect(404);
    editor.post("tests/shop/baseline/reset", json!({})).expect(204);
    assert_eq!(comparison(&editor.run("shop", json!({})))["outcome"], "noBaseline");
    assert_eq!(editor.list("alerts")[0]["state"], "accepted");
}

fn a_pull_request_is_compared_with_a_named_baseline_and_saves_nothing(backend: Backend) {
    let (service, main, preview) = (Service::start(backend), Shop::start(), Shop::start());
    let (editor, runner) = (service.user("editor"), service.user("runner"));
    editor.save_test("shop", samples::compared(&main));
    let merged = runner.run("shop", json!({"baseline": "main"}));

    let mut request = json!({"baseline": "main", "definition": samples::compared(&preview)});
    editor.post("tests/shop/runs", request.clone()).expect_invalid("definition");
    request["compareOnly"] = json!(true);
    runner.post("tests/shop/runs", request.clone()).expect(403);
    runner.post("tests/shop/runs", json!({"accept": true})).expect(403);
    samples::slow_down(&preview);
    let compared = editor.run("shop", request);
    assert_eq!((&compared["verdict"], compared_with(&compared)), (&json!("failed"), vec![(merged["id"].clone(), 1.0)]));
    assert_eq!(preview.total_requests(), samples::REQUESTS);

    assert_eq!(runner.run("shop", json!({"baseline": "mian", "compareOnly": true}))["verdict"], "inconclusive");
    assert!(editor.list("alerts").is_empty());
    assert_eq!(editor.get("tests/shop").expect(200)["version"], 1);
    let [baseline] = editor.list("tests/shop/baselines").try_into().unwrap();
    assert_eq!((&baseline["name"], &baseline["runs"]), (&json!("main"), &json!(1)));
    editor.post(&at(&compared, "pin"), json!({})).expect(409);
}

fn trends_keep_a_users_text_as_text(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    editor.save_test("=1+1", samples::quick(&shop));
    let runs = [(); 2].map(|()| editor.run("=1+1", json!({"labels": {"@cmd": "\"a\",\nb"}})));

    let trends = editor.list("tests/=1+1/trends");
    let p95 = trends.iter().find(|trend| trend["subject"].as_str().unwrap().contains("p(95)")).unwrap();
    for (point, run) in p95["points"].as_array().unwrap().iter().zip(&runs) {
        assert_eq!((&point["id"], &point["value"]), (&run["id"], &run["metrics"]["req_duration"]["p95"]));
    }

    let text = editor.get("tests/=1+1/trends.csv").text;
    let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), trends.iter().map(|trend| trend["points"].as_array().unwrap().len()).sum::<usize>());
    assert!(rows.len() >= 10 && rows.iter().all(|row| (&row[0], &row[9]) == ("'=1+1", "'@cmd=\"a\",\nb")), "{text}");
}

fn a_schedule_that_loses_its_baseline_gives_notice(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let (editor, mut test) = (service.user("editor"), samples::quick(&shop));
    editor.save_test("shop", test.clone());
    editor.put("schedules/often", json!({"test": "shop", "cron": "* * * * * *"})).expect(201);
    eventually("a scheduled run has finished", || editor.list("runs?schedule=often&status=finished").pop());

    test["scenarios"][0]["executor"]["vus"] = json!(1);
    editor.save_test("shop", test);
    let notice = eventually("there is a notice", || editor.list("notices?test=shop").pop());
    assert_eq!(notice["type"], "baselineLost");
    assert!(notice["message"].as_str().unwrap().contains("load"), "{notice}");
}
