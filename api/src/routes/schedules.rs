use crate::Service;
use crate::auth::{Editor, Viewer};
use crate::extract::{Body, Paged, Segment, deserialize_rest};
use crate::problem::{Found, Result};
use actix_web::{HttpResponse, delete, get, http::StatusCode, put, web::Data, web::Json};
use loadline_plan::RunRequest;
use loadline_runs::NewSchedule;
use loadline_store::{Name, Page, Schedule, ScheduledRun};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(put_schedule).service(list_schedules).service(get_schedule).service(delete_schedule);
}

#[derive(Deserialize, ToSchema)]
struct ScheduleBody {
    test: Name,
    /// Five fields, or six with seconds first.
    cron: String,
    /// An IANA name. UTC by default.
    #[serde(alias = "timeZone")]
    timezone: Option<String>,
    /// True by default.
    enabled: Option<bool>,
    // Read in a second step, since `flatten` would lose the place of an error and let unknown fields pass.
    #[serde(flatten)]
    #[schema(value_type = ScheduledRun)]
    options: Map<String, Value>,
}

/// What an answer adds to a body. They are passed over, so that a schedule can be read, changed and sent back.
const READ_ONLY: [&str; 7] = ["id", "name", "nextRunAt", "lastRunId", "skipped", "problem", "createdAt"];

fn run_options(mut options: Map<String, Value>) -> Result<RunRequest> {
    options.retain(|field, _| !READ_ONLY.contains(&field.as_str()));
    deserialize_rest(Value::Object(options), "`test`, `cron`, `timezone`, `enabled`, ")
}

#[derive(Serialize, ToSchema)]
struct ShownSchedule {
    #[serde(flatten)]
    schedule: Schedule,
    enabled: bool,
}

impl From<Schedule> for ShownSchedule {
    fn from(schedule: Schedule) -> Self {
        Self { enabled: schedule.next_run_at.is_some(), schedule }
    }
}

/// Create or replace a schedule
///
/// Besides its own fields it takes a run's options, and refuses those with which no run could start.
#[utoipa::path(tag = "schedules", security(("role" = ["editor"])), request_body = ScheduleBody,
    responses((status = 201, body = ShownSchedule), (status = 200, body = ShownSchedule)))]
#[put("/orgs/{org}/schedules/{name}")]
async fn put_schedule(
    editor: Editor,
    service: Data<Service>,
    name: Segment<Name>,
    body: Body<ScheduleBody>,
) -> Result<HttpResponse> {
    let ScheduleBody { test, cron, timezone, enabled, options } = body.0;
    let schedule = NewSchedule {
        test,
        cron,
        timezone: timezone.unwrap_or_else(|| "UTC".to_owned()),
        enabled: enabled.unwrap_or(true),
        options: run_options(options)?,
    };
    let (schedule, is_new) = service.runs.put_schedule(&editor, name.0, schedule).await?;
    Ok(HttpResponse::build(if is_new { StatusCode::CREATED } else { StatusCode::OK })
        .json(ShownSchedule::from(schedule)))
}

/// List schedules
#[utoipa::path(tag = "schedules", security(("role" = ["viewer"])), params(Paged),
    responses((status = 200, body = Page<ShownSchedule>)))]
#[get("/orgs/{org}/schedules")]
async fn list_schedules(viewer: Viewer, paged: Paged) -> Result<Json<Page<ShownSchedule>>> {
    Ok(Json(viewer.read().await?.schedules(&paged.0).await?.map(ShownSchedule::from)))
}

/// Get a schedule
#[utoipa::path(tag = "schedules", security(("role" = ["viewer"])), responses((status = 200, body = ShownSchedule)))]
#[get("/orgs/{org}/schedules/{name}")]
async fn get_schedule(viewer: Viewer, name: Segment<Name>) -> Result<Json<ShownSchedule>> {
    Ok(Json(viewer.read().await?.schedule(&name.0).await?.or_not_found("schedule")?.into()))
}

/// Delete a schedule
///
/// A run that it has started goes on.
#[utoipa::path(tag = "schedules", security(("role" = ["editor"])), responses((status = 204)))]
#[delete("/orgs/{org}/schedules/{name}")]
async fn delete_schedule(editor: Editor, name: Segment<Name>) -> Result<HttpResponse> {
    let mut writer = editor.write().await?;
    writer.schedule(&name.0).await?.or_not_found("schedule")?;
    writer.delete_schedule(&name.0).await?;
    writer.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}
