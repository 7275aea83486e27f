//! Logins, products, orders and users. Nothing is stored, so memory stays flat under any load.

use actix_web::http::header;
use actix_web::{HttpRequest, HttpResponse, web};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const TOKEN_PREFIX: &str = "shop-";
const PRODUCTS: u32 = 60;
const PAGE_SIZE: usize = 10;
const USERS: [&str; 3] = ["Maren Holt", "Idris Okafor", "Yuki Tanabe"];

pub(crate) fn routes(config: &mut web::ServiceConfig) {
    config.route("/", web::get().to(home));
    config.service(web::resource("/api/login").post(login));
    config.service(web::resource("/api/products").get(products));
    config.service(web::resource("/api/products/{id}").get(product));
    config.service(web::resource("/api/orders").post(create_order));
    config.service(web::resource("/api/orders/{id}").get(order));
    config.service(web::resource(["/users", "/api/users"]).get(users).post(create_user));
    config.service(web::resource(["/users/{id}", "/api/users/{id}"]).get(user));
}

async fn home() -> HttpResponse {
    HttpResponse::Ok().content_type("text/html; charset=utf-8").body(
        "<!doctype html><html><head><title>Sample shop</title></head><body><h1>Sample shop</h1>\
         <a id=\"products\" href=\"/api/products\">Products</a></body></html>",
    )
}

/// A JSON object, or nothing at all.
fn fields(body: &[u8]) -> actix_web::Result<Map<String, Value>> {
    if body.is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_slice(body).map_err(actix_web::error::ErrorBadRequest)
}

/// Guests may shop too, but a token that the shop did not issue is refused.
fn check_token(request: &HttpRequest) -> actix_web::Result<()> {
    let is_issued =
        |value: &[u8]| value.strip_prefix(b"Bearer ").is_some_and(|t| t.starts_with(TOKEN_PREFIX.as_bytes()));
    match request.headers().get(header::AUTHORIZATION) {
        Some(value) if !is_issued(value.as_bytes()) => Err(actix_web::error::ErrorUnauthorized("unknown token")),
        _ => Ok(()),
    }
}

fn not_found() -> HttpResponse {
    HttpResponse::NotFound().json(json!({ "error": "not found" }))
}

async fn login(_credentials: web::Bytes) -> HttpResponse {
    let token = format!("{TOKEN_PREFIX}{:016x}", rand::random::<u64>());
    HttpResponse::Ok()
        .insert_header((header::SET_COOKIE, format!("session={token}; Path=/; HttpOnly")))
        .json(json!({ "token": token, "data": { "token": token }, "expiresIn": 3600 }))
}

#[derive(Serialize)]
struct Product {
    id: u32,
    sku: String,
    name: String,
    category: &'static str,
    price: f64,
}

impl Product {
    fn new(id: u32) -> Self {
        let (noun, category) = [("Lamp", "home"), ("Widget", "electronics"), ("Atlas", "books")][id as usize % 3];
        Self { id, sku: format!("SKU-{id:04}"), name: format!("{noun} {id}"), category, price: f64::from(id) + 4.5 }
    }
}

#[derive(Deserialize)]
struct Search {
    q: Option<String>,
    category: Option<String>,
    page: Option<usize>,
}

async fn products(request: HttpRequest, search: web::Query<Search>) -> actix_web::Result<HttpResponse> {
    check_token(&request)?;
    let word = search.q.as_deref().unwrap_or_default().to_lowercase();
    let found: Vec<_> = (1..=PRODUCTS)
        .map(Product::new)
        .filter(|product| product.name.to_lowercase().contains(&word))
        .filter(|product| search.category.as_ref().is_none_or(|category| category == product.category))
        .collect();
    let page = search.page.unwrap_or(1).max(1);
    let items = found.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default();
    Ok(HttpResponse::Ok().json(json!({ "items": items, "meta": { "total": found.len(), "page": page } })))
}

async fn product(request: HttpRequest, id: web::Path<u32>) -> actix_web::Result<HttpResponse> {
    check_token(&request)?;
    Ok(if (1..=PRODUCTS).contains(&id) { HttpResponse::Ok().json(Product::new(*id)) } else { not_found() })
}

async fn create_order(request: HttpRequest, body: web::Bytes) -> actix_web::Result<HttpResponse> {
    check_token(&request)?;
    let mut order = fields(&body)?;
    order.insert("id".into(), rand::random::<u32>().into());
    order.insert("status".into(), "CREATED".into());
    Ok(HttpResponse::Created().json(order))
}

async fn order(request: HttpRequest, id: web::Path<u32>) -> actix_web::Result<HttpResponse> {
    check_token(&request)?;
    Ok(HttpResponse::Ok().json(json!({ "id": *id, "status": "PAID" })))
}

fn find_user(id: usize) -> Option<Value> {
    let name = USERS.get(id.checked_sub(1)?)?;
    let username = name.to_lowercase().replace(' ', ".");
    Some(json!({ "id": id, "name": name, "username": username, "email": format!("{username}@example.com") }))
}

async fn users() -> HttpResponse {
    HttpResponse::Ok().json((1..).map_while(find_user).collect::<Vec<_>>())
}

async fn user(id: web::Path<usize>) -> HttpResponse {
    find_user(*id).map_or_else(not_found, |user| HttpResponse::Ok().json(user))
}

async fn create_user(body: web::Bytes) -> actix_web::Result<HttpResponse> {
    let mut user = fields(&body)?;
    user.insert("id".into(), (USERS.len() + 1).into());
    Ok(HttpResponse::Created().json(user))
}
