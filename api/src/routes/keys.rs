use crate::auth::{Gate, Identity, Owner};
use crate::extract::{Body, Paged, Segment};
use crate::problem::{Found, Problem, Result};
use crate::token::LIFETIME;
use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, delete, get, post, web::Data, web::Json};
use loadline_store::{Key, KeyId, KeySecret, Name, Page, Role, Slug};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(create_key).service(list_keys).service(revoke_key).service(create_token).service(whoami);
}

const NO_STORE: (header::HeaderName, &str) = (header::CACHE_CONTROL, "no-store");

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewKey {
    name: Name,
    role: Role,
}

#[derive(Serialize, ToSchema)]
struct CreatedKey {
    #[serde(flatten)]
    about: Key,
    /// Shown in this answer only.
    key: String,
}

/// Create an API key
#[utoipa::path(tag = "keys", security(("role" = ["owner"])), request_body = NewKey,
    responses((status = 201, body = CreatedKey)))]
#[post("/orgs/{org}/keys")]
async fn create_key(owner: Owner, body: Body<NewKey>) -> Result<HttpResponse> {
    let NewKey { name, role } = body.0;
    if role == Role::Operator {
        return Err(Problem::invalid("role", "expected viewer, runner, editor or owner"));
    }
    let secret = KeySecret::generate();
    let mut writer = owner.write().await?;
    let about = writer.create_key(name, role, &secret).await?;
    writer.commit().await?;
    Ok(HttpResponse::Created().insert_header(NO_STORE).json(CreatedKey { about, key: secret.0 }))
}

/// List API keys
#[utoipa::path(tag = "keys", security(("role" = ["owner"])), params(Paged), responses((status = 200, body = Page<Key>)))]
#[get("/orgs/{org}/keys")]
async fn list_keys(owner: Owner, paged: Paged) -> Result<Json<Page<Key>>> {
    Ok(Json(owner.read().await?.keys(&paged.0).await?))
}

/// Revoke an API key
///
/// The tokens made from it stop working too.
#[utoipa::path(tag = "keys", security(("role" = ["owner"])), responses((status = 204)))]
#[delete("/orgs/{org}/keys/{id}")]
async fn revoke_key(owner: Owner, id: Segment<KeyId>) -> Result<HttpResponse> {
    let mut writer = owner.write().await?;
    if writer.key(id.0).await?.or_not_found("key")?.role == Role::Operator {
        return Err(Problem::conflict("to replace the operator's key, restart with a new LOADLINE_BOOTSTRAP_KEY"));
    }
    writer.revoke_key(id.0).await?;
    writer.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Token {
    token: String,
    /// Always `Bearer`.
    token_type: &'static str,
    /// In seconds.
    expires_in: u64,
}

/// Exchange an API key for a short-lived token
#[utoipa::path(tag = "keys", security(("role" = ["viewer"])), responses((status = 200, body = Token)))]
#[post("/auth/token")]
async fn create_token(identity: Identity, gate: Data<Gate>) -> Result<HttpResponse> {
    if identity.by_token {
        return Err(Problem::new(StatusCode::FORBIDDEN, "a token cannot renew itself: present the API key"));
    }
    let token = gate.tokens.issue(identity.caller.key, chrono::Utc::now());
    let token = Token { token, token_type: "Bearer", expires_in: LIFETIME.as_secs() };
    Ok(HttpResponse::Ok().insert_header(NO_STORE).json(token))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Whoami {
    key_id: KeyId,
    org: Slug,
    role: Role,
}

/// See which organisation and role a key or token has
#[utoipa::path(tag = "keys", security(("role" = ["viewer"])), responses((status = 200, body = Whoami)))]
#[get("/auth/whoami")]
async fn whoami(identity: Identity) -> Json<Whoami> {
    let caller = identity.caller;
    Json(Whoami { key_id: caller.key, org: caller.tenant.slug().clone(), role: caller.role })
}
