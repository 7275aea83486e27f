use crate::auth::{Runner, Viewer};
use crate::extract::{JSON_LIMIT_MIB, LargeBody, Paged, Query, Segment, check_size, parse_json};
use crate::problem::{Problem, Result};
use crate::{PREFIX, Service};
use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Json};
use actix_web::{HttpRequest, HttpResponse, get, post};
use loadline_plan::RunRequest;
use loadline_runs::{Start, off_the_runtime};
use loadline_store::{Name, Page, Role, RunFilter, RunId, Tenant};
use loadline_verdict::{Run, RunStatus};
use serde::{Deserialize, de::IgnoredAny};
use std::time::Duration;
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(start_run).service(list_runs).service(get_run).service(stop_run);
}

const LONGEST_WAIT: Duration = Duration::from_secs(3600);

fn read_request(body: &[u8]) -> Result<RunRequest> {
    #[derive(Deserialize)]
    struct Peek {
        definition: Option<IgnoredAny>,
    }
    if !parse_json(body).is_ok_and(|peek: Peek| peek.definition.is_some()) {
        check_size("a body without a `definition`", body.len(), JSON_LIMIT_MIB)?;
    }
    parse_json(body)
}

fn idempotency_key(request: &HttpRequest) -> Result<Option<String>> {
    let Some(value) = request.headers().get("Idempotency-Key") else { return Ok(None) };
    let key = value.to_str().ok().filter(|key| (1..=255).contains(&key.len()));
    let wrong = || Problem::invalid("Idempotency-Key", "expected 1 to 255 ASCII characters");
    Ok(Some(key.ok_or_else(wrong)?.to_owned()))
}

/// Start a run
///
/// The run keeps the test's files and the criteria as they are now. `definition` and `accept` need an editor.
#[utoipa::path(tag = "runs", security(("role" = ["runner"])), request_body = Option<RunRequest>,
    params(Wait, ("Idempotency-Key" = Option<String>, Header, description = "A repeated request answers the first one's run")),
    responses((status = 202, body = Run)))]
#[post("/orgs/{org}/tests/{test}/runs")]
async fn start_run(
    runner: Runner,
    test: Segment<Name>,
    wait: Query<Wait>,
    http: HttpRequest,
    service: Data<Service>,
    body: LargeBody,
) -> Result<HttpResponse> {
    let wait = wait.0.duration()?;
    let body = body.read(&service.runs.limits()).await?;
    let request = off_the_runtime(move || read_request(&body)).await?;
    if request.definition.is_some() || request.accept {
        runner.require(Role::Editor)?;
    }
    let start = Start { request, schedule: None, idempotency_key: idempotency_key(&http)? };
    let mut run = service.runs.start(&runner, &test.0, start).await?;
    if !wait.is_zero() {
        run = wait_for(&service, &runner, run.header.id.parse().map_err(Problem::internal)?, wait).await?;
    }
    let location = format!("{PREFIX}/orgs/{}/runs/{}", runner.slug(), run.header.id);
    Ok(HttpResponse::Accepted().insert_header((header::LOCATION, location)).json(run))
}

/// List runs
///
/// An item leaves out the run's steps, checks, timeline, distribution, history and trace.
#[utoipa::path(tag = "runs", security(("role" = ["viewer"])), params(RunFilter, Paged),
    responses((status = 200, body = Page<Run>)))]
#[get("/orgs/{org}/runs")]
async fn list_runs(viewer: Viewer, filter: Query<RunFilter>, paged: Paged) -> Result<Json<Page<Run>>> {
    Ok(Json(viewer.read().await?.runs(&filter.0, &paged.0).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Wait {
    /// How long to wait for the run to finish, such as `30s`; at most an hour. A bare number is seconds.
    wait: Option<String>,
}

impl Wait {
    fn duration(&self) -> Result<Duration> {
        let Some(text) = &self.wait else { return Ok(Duration::ZERO) };
        let duration = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
        Ok(duration.map_err(|_| Problem::invalid("wait", "expected a duration, such as 30s"))?.min(LONGEST_WAIT))
    }
}

/// Read a run, as soon as it is finished or the wait is over
#[utoipa::path(tag = "runs", security(("role" = ["viewer"])), params(Wait), responses((status = 200, body = Run)))]
#[get("/orgs/{org}/runs/{id}")]
async fn get_run(viewer: Viewer, id: Segment<RunId>, wait: Query<Wait>, service: Data<Service>) -> Result<Json<Run>> {
    Ok(Json(wait_for(&service, &viewer, id.0, wait.0.duration()?).await?))
}

async fn wait_for(service: &Service, tenant: &Tenant, id: RunId, wait: Duration) -> Result<Run> {
    Ok(service.runs.wait(tenant, id, tokio::time::timeout(wait, service.shutdown.cancelled())).await?)
}

/// Stop a run
///
/// Requests under way are allowed to end. The run is inconclusive, and joins no baseline.
#[utoipa::path(tag = "runs", security(("role" = ["runner"])),
    responses((status = 202, body = Run, description = "It is stopping"), (status = 200, body = Run, description = "It is finished")))]
#[post("/orgs/{org}/runs/{id}/stop")]
async fn stop_run(runner: Runner, id: Segment<RunId>, service: Data<Service>) -> Result<HttpResponse> {
    let run = service.runs.stop(&runner, id.0).await?;
    let status = if run.header.status == RunStatus::Finished { StatusCode::OK } else { StatusCode::ACCEPTED };
    Ok(HttpResponse::build(status).json(run))
}
