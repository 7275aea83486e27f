use crate::Service;
use crate::auth::{Editor, Viewer};
use crate::extract::{Body, Paged, Query, Segment};
use crate::problem::{Found, Problem, Result};
use actix_web::web::{Data, Json};
use actix_web::{HttpResponse, delete, get, post};
use loadline_runs::{Mark, Selection};
use loadline_store::{BaselineSummary, Name, Page, RunId};
use loadline_verdict::{BaselineView, Marks, baseline_view};
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(list_baselines).service(get_baseline).service(reset_baseline);
    config.service(exclude_run).service(include_run).service(pin_run).service(unpin_run);
}

/// List a test's baselines, the latest used first
#[utoipa::path(tag = "baselines", security(("role" = ["viewer"])), params(Paged),
    responses((status = 200, body = Page<BaselineSummary>)))]
#[get("/orgs/{org}/tests/{test}/baselines")]
async fn list_baselines(viewer: Viewer, test: Segment<Name>, paged: Paged) -> Result<Json<Page<BaselineSummary>>> {
    let mut reader = viewer.read().await?;
    reader.test(&test.0).await?.or_not_found("test")?;
    Ok(Json(reader.baselines(&test.0, &paged.0).await?))
}

/// Read the baseline that the next run will meet: its runs, weights and bands
#[utoipa::path(tag = "baselines", security(("role" = ["viewer"])), params(Selection),
    responses((status = 200, body = BaselineView)))]
#[get("/orgs/{org}/tests/{test}/baseline")]
async fn get_baseline(
    viewer: Viewer,
    test: Segment<Name>,
    selection: Query<Selection>,
    service: Data<Service>,
) -> Result<Json<BaselineView>> {
    Ok(Json(match service.runs.history(&viewer, &test.0, &selection.0).await? {
        Some((terms, history)) => baseline_view(&terms, &history),
        None => BaselineView { name: "default".into(), runs: Vec::new(), criteria: Vec::new() },
    }))
}

/// Reset a baseline: forget its runs so far, and accept its open alert
///
/// Say which one in the body or in the query.
#[utoipa::path(tag = "baselines", security(("role" = ["editor"])), params(Selection), request_body = Option<Selection>,
    responses((status = 204)))]
#[post("/orgs/{org}/tests/{test}/baseline/reset")]
async fn reset_baseline(
    editor: Editor,
    test: Segment<Name>,
    query: Query<Selection>,
    service: Data<Service>,
    body: Body<Selection>,
) -> Result<HttpResponse> {
    let selection = match (query.0, body.0) {
        (only, none) | (none, only) if none == Selection::default() => only,
        _ => return Err(Problem::invalid("baseline", "select it in the body or in the query, not both")),
    };
    service.runs.reset_baseline(&editor, &test.0, &selection).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Leave a run out of its baseline
#[utoipa::path(tag = "baselines", security(("role" = ["editor"])), responses((status = 200, body = Marks)))]
#[post("/orgs/{org}/runs/{id}/exclude")]
async fn exclude_run(editor: Editor, id: Segment<RunId>, service: Data<Service>) -> Result<Json<Marks>> {
    Ok(Json(service.runs.mark(&editor, id.0, Mark::Excluded(true)).await?))
}

/// Bring an excluded run back
#[utoipa::path(tag = "baselines", security(("role" = ["editor"])), responses((status = 200, body = Marks)))]
#[delete("/orgs/{org}/runs/{id}/exclude")]
async fn include_run(editor: Editor, id: Segment<RunId>, service: Data<Service>) -> Result<Json<Marks>> {
    Ok(Json(service.runs.mark(&editor, id.0, Mark::Excluded(false)).await?))
}

/// Make one run the whole baseline
#[utoipa::path(tag = "baselines", security(("role" = ["editor"])), responses((status = 200, body = Marks)))]
#[post("/orgs/{org}/runs/{id}/pin")]
async fn pin_run(editor: Editor, id: Segment<RunId>, service: Data<Service>) -> Result<Json<Marks>> {
    Ok(Json(service.runs.mark(&editor, id.0, Mark::Pinned(true)).await?))
}

/// Go back from a pinned run to the weighted average
#[utoipa::path(tag = "baselines", security(("role" = ["editor"])), responses((status = 200, body = Marks)))]
#[delete("/orgs/{org}/runs/{id}/pin")]
async fn unpin_run(editor: Editor, id: Segment<RunId>, service: Data<Service>) -> Result<Json<Marks>> {
    Ok(Json(service.runs.mark(&editor, id.0, Mark::Pinned(false)).await?))
}
