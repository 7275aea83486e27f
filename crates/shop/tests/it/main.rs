use std::time::{Duration, Instant};

use loadline_shop::{Route, Shop};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

fn request(shop: &Shop, method: Method, path: &str) -> RequestBuilder {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    client.request(method, format!("{}{path}", shop.url()))
}

async fn send(request: RequestBuilder) -> (u16, Value) {
    let answer = request.send().await.unwrap();
    (answer.status().as_u16(), answer.json().await.unwrap_or_default())
}

async fn get(shop: &Shop, path: &str) -> (u16, Value) {
    send(request(shop, Method::GET, path)).await
}

#[tokio::test]
async fn a_customer_logs_in_browses_and_orders() {
    let shop = Shop::start();
    let (_, login) = send(request(&shop, Method::POST, "/api/login").json(&json!({ "email": "a@example.com" }))).await;
    let token = login["token"].as_str().unwrap();
    let (_, page) = send(request(&shop, Method::GET, "/api/products?page=5").bearer_auth(token)).await;
    assert_eq!((&page["items"][0]["id"], &page["meta"]["total"]), (&json!(41), &json!(60)));
    assert_eq!(get(&shop, "/api/products/41").await.1["sku"], "SKU-0041");
    assert_eq!(get(&shop, "/api/products?q=widget&category=electronics").await.1["meta"]["total"], 20);

    let order = || request(&shop, Method::POST, "/api/orders").json(&json!({ "productId": "41" }));
    let (status, created) = send(order().bearer_auth(token)).await;
    assert_eq!((status, &created["status"], &created["productId"]), (201, &json!("CREATED"), &json!("41")));
    assert_eq!(send(order().bearer_auth("")).await.0, 401);
    assert_eq!(send(request(&shop, Method::POST, "/api/orders").body("{")).await.0, 400);
    assert_eq!((shop.requests(Route::Orders), shop.total_requests()), (3, 7));
}

#[tokio::test]
async fn users_are_listed_fetched_and_created() {
    let shop = Shop::start();
    assert_eq!(get(&shop, "/users").await.1[0], get(&shop, "/users/1").await.1);
    assert_eq!(get(&shop, "/users/0").await.0, 404);
    let created = send(request(&shop, Method::POST, "/users").json(&json!({ "name": "Noor" }))).await;
    assert_eq!(created, (201, json!({ "name": "Noor", "id": 4 })));
}

#[tokio::test]
async fn a_job_is_done_at_the_third_poll() {
    let shop = Shop::start();
    let (_, job) = send(request(&shop, Method::POST, "/api/jobs")).await;
    for expected in ["PENDING", "PENDING", "DONE"] {
        assert_eq!(get(&shop, &format!("/api/jobs/{}", job["id"])).await.1["status"], expected);
    }
}

#[tokio::test]
async fn the_echo_shows_the_request() {
    let shop = Shop::start();
    let (_, echo) = send(request(&shop, Method::PUT, "/echo/a%20b?x=1%262").header("X-Id", "7").body("[1]")).await;
    assert_eq!([&echo["method"], &echo["path"], &echo["query"]["x"]], ["PUT", "/echo/a%20b", "1&2"]);
    assert_eq!((&echo["headers"]["x-id"], &echo["json"]), (&json!("7"), &json!([1])));
}

#[tokio::test]
async fn delays_and_failures_are_set_over_http() {
    let shop = Shop::start();
    let set = |path, body: Value| send(request(&shop, Method::PUT, path).body(body.to_string()));
    set("/_shop/products", json!({ "delayMs": 80, "jitterMs": 5 })).await;
    let started = Instant::now();
    assert_eq!(get(&shop, "/api/products").await.0, 200);
    assert!(started.elapsed() >= Duration::from_millis(80));

    set("/_shop", json!({ "failWith": 503 })).await;
    assert_eq!(get(&shop, "/users").await.0, 503);
    assert_eq!(send(request(&shop, Method::POST, "/hooks/alerts").body("still heard")).await.0, 200);
    assert_eq!(shop.hooks()[0].body, "still heard");
    assert_eq!(get(&shop, "/_shop").await.1["users"]["requests"], 1);

    for bad in [json!({ "delayMs": -1 }), json!({ "failWith": 7 }), json!({ "delay": 1 })] {
        assert_eq!(set("/_shop", bad).await.0, 400);
    }
}
