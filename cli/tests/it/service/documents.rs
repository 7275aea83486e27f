//! What the service says about itself, without a key.

use super::{Backend, Service, on_both, samples};
use loadline_shop::Shop;
use serde_json::{Value, json};

on_both!(probes_metrics_and_docs_need_no_key);

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../openapi/openapi.json");

#[test]
fn the_committed_openapi_document_is_the_generated_one() {
    let generated = loadline_api::document().to_pretty_json().unwrap() + "\n";
    if std::env::var_os("LOADLINE_UPDATE").is_some() {
        std::fs::write(COMMITTED, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(COMMITTED).unwrap();
    assert!(committed == generated, "openapi/openapi.json is stale: run this test with LOADLINE_UPDATE=1");
}

#[test]
fn every_schema_that_the_openapi_document_names_is_in_it() {
    let text = loadline_api::document().to_json().unwrap();
    let document: Value = serde_json::from_str(&text).unwrap();
    let names: Vec<_> =
        text.split("\"#/components/schemas/").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    let missing: Vec<_> = names.iter().filter(|name| document["components"]["schemas"].get(name).is_none()).collect();
    assert!(names.contains(&"Run") && missing.is_empty(), "{missing:?}");
}

fn probes_metrics_and_docs_need_no_key(backend: Backend) {
    let (service, shop) = (Service::start_with(backend, &["--roles", "api"]), Shop::start());
    service.operator().save_test("shop", samples::quick(&shop));
    service.operator().start_run("shop", json!({}));
    let nobody = service.operator().with_key("");
    nobody.get("tests").expect(401);
    let text = |path: &str| {
        let answer = nobody.get(&format!("{}{path}", service.url()));
        answer.expect(200);
        answer.text
    };
    assert_eq!([text("/healthz"), text("/readyz")], ["ok\n", "ready\n"]);
    let metrics = text("/metrics");
    assert!(metrics.contains("loadline_runs{status=\"queued\"} 1\n"), "{metrics}");
    assert!(metrics.contains("loadline_http_requests_total{status=\"401\"} 1\n"), "{metrics}");
    for probe in ["healthz", "readyz"] {
        assert_eq!(nobody.send("HEAD", &format!("{}/{probe}", service.url()), "").status, 200);
    }
    let page = text("/docs");
    assert!(page.contains("swagger-ui") && page.contains(r#"<base href="docs/">"#), "{page}");
    assert!(text("/docs/swagger-initializer.js").contains("/openapi.json"));
}
