use super::{Backend, Service, on_both, samples};
use loadline_shop::Shop;
use serde_json::{Value, json};

on_both!(a_test_overrides_defaults_unless_they_are_enforced, past_runs_show_what_a_new_criterion_would_do);

fn sources(criteria: &[Value]) -> Vec<String> {
    let chosen = criteria.iter().filter(|criterion| criterion["source"] != "builtIn");
    let mut lines: Vec<_> = chosen.map(|one| format!("{} {}", one["source"], one["expr"]).replace('"', "")).collect();
    lines.sort();
    lines
}

fn a_test_overrides_defaults_unless_they_are_enforced(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let owner = service.user("owner");
    let latency = |expr: &str| json!({"metric": "req_duration", "expr": expr});
    let enforced = json!({"metric": "reqs", "expr": "count>100", "enforced": true});
    owner.put("default-criteria/all", json!({"criteria": [latency("max<1"), latency("med<1"), enforced]})).expect(200);
    owner.put("default-criteria/http", json!({"criteria": [latency("med<50000")]})).expect(200);
    owner.put("default-criteria/htpp", json!({"criteria": []})).expect_invalid("kind");
    owner.put("default-criteria/all", json!({"criteria": [latency("fast")]})).expect_invalid("criteria[0].expr");
    assert_eq!(owner.get("default-criteria/all").expect(200)["criteria"].as_array().unwrap().len(), 3);

    let own = json!([latency("max<60000"), {"metric": "reqs", "expr": "count>1"}]);
    owner.save_test("shop", samples::with_criteria(samples::quick(&shop), own));
    let expected = ["org count>100", "org med<50000", "test count>1", "test max<60000"];
    assert_eq!(sources(&owner.list("tests/shop/criteria")), expected);
    let run = owner.run("shop", json!({}));
    assert_eq!(sources(run["criteria"].as_array().unwrap()), expected);
    assert_eq!(run["verdict"], "failed");

    for template in owner.list("/criteria-templates") {
        owner.put("default-criteria/all", json!({"criteria": [template["criterion"]]})).expect(200);
    }
}

fn past_runs_show_what_a_new_criterion_would_do(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let (editor, viewer) = (service.user("editor"), service.user("viewer"));
    editor.save_test("shop", samples::quick(&shop));
    let fast = editor.run("shop", json!({}));
    samples::slow_down(&shop);
    let slow = editor.run("shop", json!({}));

    let proposal = json!({"criteria": [{"metric": "req_duration", "expr": "min<500"}]});
    let preview = viewer.post("tests/shop/criteria/preview", proposal).expect(200);
    let outcomes =
        [0, 1].map(|index| ["runId", "verdict", "wouldBe"].map(|field| preview["items"][index][field].clone()));
    assert_eq!(json!(outcomes), json!([[slow["id"], "passed", "failed"], [fast["id"], "passed", "passed"]]));
    let unknown = json!({"criteria": [{"metric": "basket_size", "expr": "avg<3"}]});
    viewer.post("tests/shop/criteria/preview", unknown).expect_invalid("criteria[0].metric");
    let metrics = viewer.list("tests/shop/metrics");
    assert_eq!(metrics.iter().find(|metric| metric["name"] == "status").unwrap()["labels"], json!(["200"]));

    // A criterion that is added later finds its baseline in the runs that were made without it.
    let added = json!([{"metric": "req_duration", "expr": "p(75)<900%", "type": "changeFromBaseline"}]);
    editor.save_test("shop", samples::with_criteria(samples::quick(&shop), added));
    let earlier = samples::compared_with(&editor.run("shop", json!({})));
    assert_eq!(earlier, [(slow["id"].clone(), 2.0), (fast["id"].clone(), 1.0)]);
}
