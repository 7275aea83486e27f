use crate::auth::{Operator, OperatorIn, Viewer};
use crate::extract::{Body, Paged};
use crate::problem::{Problem, Result};
use actix_web::{HttpResponse, get, post, put, web::Json};
use loadline_egress::TargetPolicy;
use loadline_store::{Name, Org, Page, Slug};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(create_org).service(list_orgs).service(get_org);
    config.service(get_target_policy).service(set_target_policy);
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewOrg {
    slug: Slug,
    /// The slug, by default.
    name: Option<Name>,
}

/// Create an organisation
///
/// It starts with the policy `verified` and an empty list, so it reaches no target until the operator lists one.
#[utoipa::path(tag = "organisations", security(("role" = ["operator"])), request_body = NewOrg,
    responses((status = 201, body = Org), (status = 409, description = "The slug is taken")))]
#[post("/orgs")]
async fn create_org(operator: Operator, body: Body<NewOrg>) -> Result<HttpResponse> {
    let NewOrg { slug, name } = body.0;
    let name = name.unwrap_or_else(|| slug.as_str().parse().expect("a slug is a name"));
    let org = operator.0.create_org(&slug, &name, &TargetPolicy::verified()).await?;
    Ok(HttpResponse::Created().json(org.ok_or_else(|| Problem::conflict(format!("the slug {slug} is taken")))?))
}

/// List organisations
#[utoipa::path(tag = "organisations", security(("role" = ["operator"])), params(Paged),
    responses((status = 200, body = Page<Org>)))]
#[get("/orgs")]
async fn list_orgs(operator: Operator, paged: Paged) -> Result<Json<Page<Org>>> {
    Ok(Json(operator.0.orgs(&paged.0).await?))
}

/// Read an organisation
#[utoipa::path(tag = "organisations", security(("role" = ["viewer"])), responses((status = 200, body = Org)))]
#[get("/orgs/{org}")]
async fn get_org(viewer: Viewer) -> Result<Json<Org>> {
    Ok(Json(viewer.read().await?.org().await?))
}

/// Read what an organisation may reach
#[utoipa::path(tag = "organisations", security(("role" = ["viewer"])), responses((status = 200, body = TargetPolicy)))]
#[get("/orgs/{org}/target-policy")]
async fn get_target_policy(viewer: Viewer) -> Result<Json<TargetPolicy>> {
    Ok(Json(viewer.read().await?.target_policy().await?))
}

/// Set what an organisation may reach
#[utoipa::path(tag = "organisations", security(("role" = ["operator"])), request_body = TargetPolicy,
    responses((status = 200, body = TargetPolicy)))]
#[put("/orgs/{org}/target-policy")]
async fn set_target_policy(operator: OperatorIn, body: Body<TargetPolicy>) -> Result<Json<TargetPolicy>> {
    let mut writer = operator.write().await?;
    writer.set_target_policy(&body.0).await?;
    writer.commit().await?;
    Ok(Json(body.0))
}
