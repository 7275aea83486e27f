use super::{Backend, Service, on_both, samples};
use loadline_shop::Shop;
use serde_json::json;

on_both!(
    only_a_changed_test_is_a_new_version,
    of_simultaneous_edits_from_one_version_one_is_saved,
    a_test_of_several_files_runs_and_reads_back,
    an_invalid_test_is_refused_with_its_place,
);

fn only_a_changed_test_is_a_new_version(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let (editor, mut test) = (service.user("editor"), samples::quick(&shop));
    let first = test.to_string();
    editor.with_header("If-Match", "*").put("tests/shop", test.clone()).expect(412);
    assert_eq!(editor.put("tests/shop", test.clone()).expect(201)["version"], 1);
    assert_eq!(editor.put("tests/shop", test.clone()).expect(200)["version"], 1);
    editor.with_header("If-None-Match", "*").put("tests/shop", test.clone()).expect(412);

    let from_first = editor.with_header("If-Match", editor.get("tests/shop").header("etag"));
    test["name"] = json!("Renamed");
    assert_eq!(from_first.put("tests/shop", test.clone()).expect(200)["version"], 2);
    test["name"] = json!("Stale");
    from_first.put("tests/shop", test).expect(412);

    let versions: Vec<_> =
        editor.list("tests/shop/versions").iter().map(|version| version["version"].clone()).collect();
    assert_eq!(versions, [2, 1]);
    assert_eq!(editor.get("tests/shop/versions/1").expect(200)["files"], json!({"test.json": first}));
    editor.get("tests/shop/versions/3").expect(404);
}

fn of_simultaneous_edits_from_one_version_one_is_saved(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    editor.save_test("shop", samples::quick(&shop));
    let mut statuses = super::harness::at_once(6, |number| {
        let mut test = samples::quick(&shop);
        test["name"] = json!(format!("Edit {number}"));
        editor.with_header("If-Match", "\"1\"").put("tests/shop", test).status
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 412, 412, 412, 412, 412]);
}

fn a_test_of_several_files_runs_and_reads_back(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    let test = format!(
        "name: Lookups
data:
  ids: {{file: data/ids.csv, order: unique}}
scenarios:
  - name: look
    executor: {{type: shared-iterations, vus: 1, iterations: 2}}
    steps:
      - request: {{url: '{}/api/products/{{{{ids.id}}}}'}}
",
        shop.url()
    );
    let files = json!({"data/ids.csv": "id\r\n1\r\n2\r\n", "logo.png": {"base64": "if8A"}, "lookups.yaml": test});
    editor.save_test("lookups", json!({"files": files}));
    assert_eq!(editor.get("tests/lookups").expect(200)["files"], files);
    assert_eq!(editor.run("lookups", json!({}))["verdict"], "passed");
    assert_eq!(shop.requests(loadline_shop::Route::Product), 2);

    // Alone, it finds no data: a file's name never reaches the service's disk.
    std::fs::create_dir_all(service.data_dir()).unwrap();
    std::fs::write(service.data_dir().join("ids.csv"), "id\n1\n2\n").unwrap();
    assert!(editor.send("PUT", "tests/alone", test).expect(422)["detail"].as_str().unwrap().contains("ids.csv"));
}

fn an_invalid_test_is_refused_with_its_place(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let editor = service.user("editor");
    editor.save_test("shop", samples::quick(&shop));
    let bad = samples::with_criteria(samples::quick(&shop), json!([{"metric": "req_duration", "expr": "p95 is low"}]));
    let refusal = editor.send("PUT", "tests/shop", serde_json::to_string_pretty(&bad).unwrap());
    refusal.expect_invalid("criteria[0].expr");
    assert!(refusal.expect(422)["errors"][0]["line"].as_u64().unwrap() > 10);
    assert_eq!(editor.get("tests/shop").expect(200)["version"], 1);
}

#[test]
fn a_limit_that_the_operator_raised_holds_on_the_worker_too() {
    let (mut service, shop) = (Service::start(Backend::Sqlite), Shop::start());
    let editor = service.user("editor");
    let padded = samples::quick(&shop).to_string() + &" ".repeat(8 << 20);
    editor.send("PUT", "tests/shop", padded.clone()).expect(413);

    service.kill();
    let _roles =
        [&["--roles", "api", "--max-test-file-mib", "9"][..], &["--roles", "worker"]].map(|flags| service.spawn(flags));
    editor.send("PUT", "tests/shop", padded).expect(201);
    assert_eq!(editor.run("shop", json!({}))["ending"], "completed");
}

#[test]
fn the_deepest_test_that_an_operator_can_allow_runs() {
    let (service, shop) = (Service::start_with(Backend::Sqlite, &["--max-nesting", "128"]), Shop::start());
    let editor = service.user("editor");
    let nested = |groups: usize| {
        let mut test = samples::quick(&shop);
        let steps = &mut test["scenarios"][0]["steps"];
        (0..groups).for_each(|_| *steps = json!([{"steps": steps.take()}]));
        test
    };
    assert!(editor.put("tests/deep", nested(64)).expect(422)["detail"].as_str().unwrap().contains("128"));
    editor.save_test("deep", nested(60));
    assert_eq!(editor.run("deep", json!({}))["metrics"]["reqs"]["count"], samples::REQUESTS);
}
