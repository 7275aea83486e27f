use crate::Service;
use crate::auth::{Editor, Viewer};
use crate::extract::{Body, Paged, Query, Segment};
use crate::problem::{Found, Problem, Result};
use actix_web::web::{Data, Json};
use actix_web::{get, post};
use chrono::{DateTime, TimeDelta, Utc};
use loadline_store::{AlertFilter, AlertId, GivenNotice, Name, Page, Timestamp};
use loadline_verdict::Alert;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(list_alerts).service(get_alert).service(accept_alert).service(acknowledge_alert);
    config.service(list_notices);
}

/// List alerts
#[utoipa::path(tag = "alerts", security(("role" = ["viewer"])), params(AlertFilter, Paged),
    responses((status = 200, body = Page<Alert>)))]
#[get("/orgs/{org}/alerts")]
async fn list_alerts(viewer: Viewer, filter: Query<AlertFilter>, paged: Paged) -> Result<Json<Page<Alert>>> {
    Ok(Json(viewer.read().await?.alerts(&filter.0, &paged.0).await?))
}

/// Read an alert
#[utoipa::path(tag = "alerts", security(("role" = ["viewer"])), responses((status = 200, body = Alert)))]
#[get("/orgs/{org}/alerts/{id}")]
async fn get_alert(viewer: Viewer, id: Segment<AlertId>) -> Result<Json<Alert>> {
    Ok(Json(viewer.read().await?.alert(id.0).await?.or_not_found("alert")?))
}

/// Accept an alert: the new level becomes the baseline
#[utoipa::path(tag = "alerts", security(("role" = ["editor"])),
    responses((status = 200, body = Alert), (status = 409, description = "The alert is no longer open")))]
#[post("/orgs/{org}/alerts/{id}/accept")]
async fn accept_alert(editor: Editor, id: Segment<AlertId>, service: Data<Service>) -> Result<Json<Alert>> {
    Ok(Json(service.runs.accept_alert(&editor, id.0).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Acknowledgement {
    /// A time in RFC 3339, or a duration from now such as `3d`.
    until: String,
}

impl Acknowledgement {
    fn until(&self) -> Option<DateTime<Utc>> {
        self.until.parse().ok().or_else(|| {
            let duration = TimeDelta::from_std(humantime::parse_duration(&self.until).ok()?).ok()?;
            Utc::now().checked_add_signed(duration)
        })
    }
}

/// Acknowledge an alert: no reminders for a time, and the baseline stays
#[utoipa::path(tag = "alerts", security(("role" = ["editor"])), request_body = Acknowledgement,
    responses((status = 200, body = Alert), (status = 409, description = "The alert is no longer open")))]
#[post("/orgs/{org}/alerts/{id}/acknowledge")]
async fn acknowledge_alert(
    editor: Editor,
    id: Segment<AlertId>,
    service: Data<Service>,
    body: Body<Acknowledgement>,
) -> Result<Json<Alert>> {
    let wrong = || Problem::invalid("until", "expected a time such as 2030-01-31T09:00:00Z, or a duration such as 3d");
    Ok(Json(service.runs.acknowledge_alert(&editor, id.0, Timestamp(body.0.until().ok_or_else(wrong)?)).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct NoticeFilter {
    test: Option<Name>,
}

/// List the notices of drift, and of baselines that a schedule lost
#[utoipa::path(tag = "alerts", security(("role" = ["viewer"])), params(NoticeFilter, Paged),
    responses((status = 200, body = Page<GivenNotice>)))]
#[get("/orgs/{org}/notices")]
async fn list_notices(viewer: Viewer, filter: Query<NoticeFilter>, paged: Paged) -> Result<Json<Page<GivenNotice>>> {
    Ok(Json(viewer.read().await?.notices(filter.0.test.as_ref(), &paged.0).await?))
}
