use super::{Backend, Service, on_both, samples};
use loadline_shop::Shop;
use serde_json::json;

on_both!(a_bad_request_says_what_is_wrong_and_changes_nothing, odd_text_is_kept_exactly_or_refused);

fn a_bad_request_says_what_is_wrong_and_changes_nothing(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let owner = service.user("owner");
    owner.save_test("shop", samples::quick(&shop));
    let start = |body: &str| owner.send("POST", "tests/shop/runs", body);

    assert!(start("{\"labels\": ").expect_invalid("").contains("not valid JSON"));
    assert!(start("[]").expect_invalid("").contains("object"));
    assert!(start(r#"{"enviroment": "a"}"#).expect_invalid("enviroment").contains("unknown field"));
    start(r#"{"labels": {"a": [1]}}"#).expect_invalid("labels.a");
    start(r#"{"environment": "nowhere"}"#).expect_invalid("environment");
    start(r#"{"workers": 3}"#).expect_invalid("workers");
    start(r#"{"scale": -1}"#).expect_invalid("scale");
    start(&"[".repeat(100_000)).expect(422);
    owner.send("PUT", "tests/shop", "{\"name\": ").expect(422);
    owner.send("PUT", "tests/shop", [0xff, 0x00, 0x80]).expect(422);
    owner.send("PUT", "tests/shop", "").expect(422);
    owner.get("runs?tset=shop").expect_invalid("tset");
    owner.get("schedules?test=shop").expect_invalid("test");
    owner.put("tests/shop?dryRun=true", samples::long(&shop)).expect_invalid("dryRun");
    owner.put("tests/a%2Fb%20c?dryRun=true", samples::long(&shop)).expect_invalid("dryRun");
    owner.with_key("").get("runs?tset=shop").expect(401);
    owner.get("runs/not-an-id").expect(404);
    owner.get("no-such-route").expect(404);
    owner.send("PATCH", "tests/shop", "{}").expect(405);
    owner.post("tests/shop/runs?compareOnly=true", json!({})).expect_invalid("compareOnly");
    owner.post("keys", json!({"name": "ci"})).expect_invalid("role");

    let limit_of = |answer: super::user::Answer| answer.expect(413)["detail"].as_str().unwrap().to_owned();
    assert!(limit_of(owner.send("PUT", "tests/shop", "#".repeat(9 << 20))).contains("8 MiB"));
    assert!(limit_of(start(&" ".repeat(2 << 20))).contains("1 MiB"));
    assert!(limit_of(owner.post("keys", json!({"name": "x".repeat(12 << 20)}))).contains("1 MiB"));

    assert_eq!(owner.get("tests/shop").expect(200)["version"], 1);
    assert_eq!((owner.list("runs").len(), shop.total_requests()), (0, 0));
    // As an editor on Windows saves it.
    owner.send("POST", "keys", "\u{feff}{\"name\": \"ci\",\r\n\"role\": \"viewer\"}\r\n").expect(201);
}

fn odd_text_is_kept_exactly_or_refused(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let owner = service.user("owner");
    let odd = "a\0b'); DROP TABLE runs; -- <b>\"\r\n\u{202e}🛒";
    let mut test = samples::with_criteria(samples::quick(&shop), json!([{"metric": "reqs", "expr": "count<1"}]));
    test["name"] = json!("<script>alert(1)</script>");
    let in_url = "%C3%A9t%C3%A9%20'1%2F2'%20100%25+%3Cb%3E";
    assert_eq!(owner.put(&format!("tests/{in_url}"), test.clone()).expect(201)["name"], "été '1/2' 100%+<b>");

    let run = owner.run(in_url, json!({"labels": {odd: odd, "build": 42}, "baseline": odd}));
    assert_eq!(run["labels"], json!({odd: odd, "build": "42"}));
    assert_eq!(owner.list("runs")[0]["labels"], run["labels"]);
    assert_eq!(owner.list("alerts")[0]["test"], "été '1/2' 100%+<b>");
    let page = owner.get(&format!("runs/{}/report", run["id"].as_str().unwrap()));
    assert!(page.text.contains("alert(1)") && !page.text.contains("<script>alert"));

    owner.put("tests/a%00b", test).expect_invalid("test");
    owner.get("tests/a%00b").expect(404);
    owner.get("runs?test=a%00b").expect_invalid("test");
    owner.in_org("a%00b").get("tests").expect(404);
    owner.post("keys", json!({"name": odd, "role": "viewer"})).expect_invalid("name");
}
