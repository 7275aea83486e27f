use super::{Backend, Service, on_both, samples};
use loadline_shop::Shop;
use serde_json::json;

on_both!(a_verified_organisation_reaches_only_what_is_listed);

fn a_verified_organisation_reaches_only_what_is_listed(backend: Backend) {
    let (service, listed, unlisted) = (Service::start(backend), Shop::start(), Shop::start());
    let (owner, operator) = (service.org("acme"), service.operator().in_org("acme"));
    owner.save_test("shop", samples::quick(&listed));
    let refused = owner.run("shop", json!({}));
    assert_ne!(refused["verdict"], "passed");
    assert!(refused.to_string().contains("policy"), "{refused}");
    assert_eq!(listed.total_requests(), 0);

    let policy = json!({"policy": "verified", "allow": [listed.address().to_string()]});
    owner.put("target-policy", policy.clone()).expect(403);
    operator.put("target-policy", json!({"policy": "verified", "allow": ["not a host"]})).expect_invalid("allow[0]");
    operator.put("target-policy", policy).expect(200);
    assert_eq!(owner.run("shop", json!({}))["verdict"], "passed");
    assert_ne!(owner.run("shop", json!({"variables": {"base": unlisted.url()}}))["verdict"], "passed");
    assert_eq!((listed.total_requests(), unlisted.total_requests()), (samples::REQUESTS, 0));
}

#[test]
fn a_trusted_organisation_does_not_reach_the_services_own_database_or_redis() {
    let (service, shop) = (Service::start(Backend::Postgres), Shop::start());
    let editor = service.user("editor");
    editor.save_test("shop", samples::quick(&shop));
    for own in [service.postgres.as_ref().unwrap().url(), service.redis.as_ref().unwrap().url()] {
        let base = format!("http://127.0.0.1:{}", url::Url::parse(&own).unwrap().port().unwrap());
        let run = editor.run("shop", json!({"variables": {"base": base}}));
        assert!(run["verdict"] != "passed" && run.to_string().contains("policy"), "{run}");
    }
}
