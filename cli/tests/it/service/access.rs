//! These walk the OpenAPI document, so that a new route is covered without anyone remembering to.

use super::{Backend, Service, User, on_both, samples};
use loadline_shop::Shop;
use serde_json::json;
use std::collections::BTreeMap;

on_both!(another_organisation_gets_404_on_every_route, every_route_needs_the_role_that_it_documents);

const ROLES: [&str; 5] = ["viewer", "runner", "editor", "owner", "operator"];

struct Call {
    method: String,
    template: String,
    path: String,
    role: String,
}

impl Call {
    fn status_for(&self, user: &User) -> u16 {
        user.send(&self.method, &self.path, if self.method == "GET" { "" } else { "{}" }).status
    }
}

/// Gives `default` one object of every kind, and answers the name of each by the path segment that comes before it.
fn furnish(service: &Service, shop: &Shop) -> BTreeMap<&'static str, String> {
    let owner = service.operator();
    let id = |object: &serde_json::Value| object["id"].as_str().unwrap().to_owned();
    owner.save_test(
        "shop",
        samples::with_criteria(samples::quick(shop), json!([{"metric": "reqs", "expr": "count<1"}])),
    );
    owner.put("schedules/nightly", json!({"test": "shop", "cron": "@yearly", "enabled": false})).expect(201);
    let webhook = json!({"type": "webhook", "url": format!("{}/hooks/team", shop.url())});
    BTreeMap::from([
        ("schedules", "nightly".into()),
        ("channels", id(&owner.post("channels", webhook).expect(201))),
        ("orgs", "default".into()),
        ("tests", "shop".into()),
        ("versions", "1".into()),
        ("default-criteria", "all".into()),
        ("runs", id(&owner.run("shop", json!({})))),
        ("alerts", id(&owner.list("alerts")[0])),
        ("keys", id(&owner.post("keys", json!({"name": "spare", "role": "viewer"})).expect(201))),
    ])
}

/// Every call, on real objects. Those that delete come last.
fn calls(service: &Service, objects: &BTreeMap<&str, String>) -> Vec<Call> {
    let document = service.operator().get(&format!("{}/openapi.json", service.url())).expect(200);
    let mut calls = Vec::new();
    for (template, operations) in document["paths"].as_object().unwrap() {
        let template = template.strip_prefix("/api/v1").unwrap();
        let parts: Vec<_> = template.split('/').collect();
        let filled = parts.windows(2).map(|pair| match pair[1].starts_with('{') {
            true => objects.get(pair[0]).unwrap_or_else(|| panic!("`furnish` makes nothing for {template}")),
            false => pair[1],
        });
        let path: String = filled.flat_map(|part| ["/", part]).collect();
        calls.extend(operations.as_object().unwrap().iter().map(|(method, operation)| Call {
            method: method.to_uppercase(),
            template: template.to_owned(),
            path: path.clone(),
            role: operation["security"][0]["role"][0].as_str().expect("each call names its role").to_owned(),
        }));
    }
    calls.sort_by_key(|call| (call.method == "DELETE").then_some(std::cmp::Reverse(call.template.len())));
    assert!(calls.len() > 30);
    calls
}

fn another_organisation_gets_404_on_every_route(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let calls = calls(&service, &furnish(&service, &shop));
    let stranger = service.org("rival");
    let token = stranger.post("/auth/token", json!({})).expect(200);
    let by_token = stranger.with_key(token["token"].as_str().unwrap());

    for call in calls.iter().filter(|call| call.template.starts_with("/orgs/{org}")) {
        let Call { method, template, path, .. } = call;
        assert_eq!(call.status_for(&stranger), 404, "{method} {template}");
        assert_eq!(call.status_for(&by_token), 404, "{method} {template} with a token");

        // Nor do the objects appear when they are named under the stranger's own organisation.
        let own =
            stranger.send(method, &path.replacen("/default", "/rival", 1), if method == "GET" { "" } else { "{}" });
        if template.matches('{').count() > 1 && !template.contains("default-criteria") {
            let refused = own.status == 404 || (own.status == 422 && method != "GET");
            assert!(refused, "{method} {template} under its own organisation: {} {}", own.status, own.text);
        } else if method == "GET" {
            assert!(!own.text.contains("shop") && !own.text.contains("spare"), "{template}: {}", own.text);
        }
    }
}

fn every_route_needs_the_role_that_it_documents(backend: Backend) {
    let (service, shop) = (Service::start(backend), Shop::start());
    let calls = calls(&service, &furnish(&service, &shop));
    let users = ROLES.map(|role| if role == "operator" { service.operator() } else { service.user(role) });

    for call in &calls {
        let Call { method, template, role, .. } = call;
        let needed = ROLES.iter().position(|known| known == role).unwrap();
        assert!(needed > 0 || method == "GET" || template.ends_with("/token") || template.ends_with("/preview"));
        assert_eq!(call.status_for(&users[0].with_key("")), 401, "{method} {template}");
        for (user, held) in users.iter().zip(ROLES).take(needed) {
            assert_eq!(call.status_for(user), 403, "{method} {template} as {held}");
        }
        let status = call.status_for(&users[needed]);
        assert!(matches!(status, 200..300 | 409 | 422), "{method} {template} as {role}: {status}");
    }
}
