use super::{Backend, Service, on_both};
use serde_json::json;

on_both!(a_revoked_key_and_its_tokens_stop_working, organisations_are_the_operators_to_create, lists_come_in_pages);

fn a_revoked_key_and_its_tokens_stop_working(backend: Backend) {
    let service = Service::start(backend);
    let owner = service.org("acme");
    let created = owner.post("keys", json!({"name": "ci", "role": "runner"})).expect(201);
    let runner = owner.with_key(created["key"].as_str().unwrap());
    let by_token = runner.with_key(runner.post("/auth/token", json!({})).expect(200)["token"].as_str().unwrap());
    assert_eq!(
        by_token.get("/auth/whoami").expect(200),
        json!({"keyId": created["id"], "org": "acme", "role": "runner"})
    );
    by_token.get("keys").expect(403);
    by_token.post("/auth/token", json!({})).expect(403);
    assert!(!owner.get("keys").text.contains(&runner.key));

    owner.delete(&format!("keys/{}", created["id"].as_str().unwrap())).expect(204);
    runner.get("tests").expect(401);
    assert_eq!(by_token.get("tests").header("www-authenticate"), "Bearer");
    assert_eq!(owner.list("keys").len(), 1);
}

fn organisations_are_the_operators_to_create(backend: Backend) {
    let service = Service::start(backend);
    let (operator, owner) = (service.operator(), service.user("owner"));
    let acme = json!({"slug": "acme", "name": "Acme <Ltd>"});
    owner.post("/orgs", acme.clone()).expect(403);
    assert_eq!(
        operator.post("/orgs", acme.clone()).expect(201)["targetPolicy"],
        json!({"policy": "verified", "allow": []})
    );
    operator.post("/orgs", acme).expect(409);
    operator.post("/orgs", json!({"slug": "Not A Slug"})).expect_invalid("slug");
    assert_eq!(operator.get("target-policy").expect(200)["policy"], "trusted");

    owner.post("keys", json!({"name": "more", "role": "operator"})).expect_invalid("role");
    let keys = owner.list("keys");
    let operators = keys.iter().find(|key| key["role"] == "operator").unwrap();
    owner.delete(&format!("keys/{}", operators["id"].as_str().unwrap())).expect(409);
}

fn lists_come_in_pages(backend: Backend) {
    let service = Service::start(backend);
    let owner = service.org("acme");
    for name in ["a", "b", "c"] {
        owner.post("keys", json!({"name": name, "role": "viewer"})).expect(201);
    }
    let first = owner.get("keys?limit=2").expect(200);
    let second = owner.get(&format!("keys?limit=2&cursor={}", first["next"].as_str().unwrap())).expect(200);
    let names = [&first, &second].map(|page| [page["items"][0]["name"].clone(), page["items"][1]["name"].clone()]);
    assert_eq!(names, [["c", "b"], ["a", "owner"]]);
    assert_eq!(second["next"], json!(null));
    owner.get("keys?limit=0").expect_invalid("limit");
    for cursor in ["%00", "2", "null", "key_1"] {
        owner.get(&format!("keys?cursor={cursor}")).expect_invalid("cursor");
    }
}

#[test]
fn keys_are_not_stored_as_they_are() {
    let service = Service::start(Backend::Sqlite);
    let owner = service.org("a-slug-to-look-for");
    let files =
        std::fs::read_dir(service.data_dir()).unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
    let stored = String::from_utf8_lossy(&files.flatten().collect::<Vec<_>>()).into_owned();
    assert!(stored.contains(&owner.org));
    assert!(!stored.contains(&owner.key) && !stored.contains(&service.operator().key));
}
