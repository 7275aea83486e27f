//! The API reference: Swagger UI over the OpenAPI document.

use actix_web::{HttpResponse, http::header::ContentType, web};
use utoipa::openapi::OpenApi;
use utoipa_swagger_ui::{Config, SwaggerUi};

pub fn routes(config: &mut web::ServiceConfig, document: OpenApi) {
    let files = SwaggerUi::new("/docs/{_:.*}").url("/openapi.json", document);
    config.service(web::redirect("/", "docs")).route("/docs", web::get().to(page));
    config.service(files.config(Config::default().validator_url("none")));
}

/// The page of `/docs/`, without a redirect, which not every client follows.
async fn page() -> HttpResponse {
    let file = utoipa_swagger_ui::serve("index.html", Config::default().into());
    let file = file.ok().flatten().expect("Swagger UI is built in");
    let html = String::from_utf8_lossy(&file.bytes).replacen("<head>", r#"<head><base href="docs/">"#, 1);
    HttpResponse::Ok().content_type(ContentType::html()).body(html)
}
