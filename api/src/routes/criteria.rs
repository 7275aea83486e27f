//! Help with choosing a test's criteria.

use super::default_criteria::check_criteria;
use crate::Service;
use crate::auth::{Identity, Viewer};
use crate::extract::{Body, Query, Segment};
use crate::problem::{Found, Problem, Result};
use actix_web::web::{Data, Json};
use actix_web::{get, post};
use loadline_plan::{RunOptions, criteria::Criterion};
use loadline_store::{Name, Page};
use loadline_verdict::{EffectiveCriterion, Preview, ProducedMetric, Template, produced_metrics, templates};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(list_templates).service(list_effective_criteria).service(preview_criteria).service(list_metrics);
}

const PREVIEWED_BY_DEFAULT: u32 = 30;
const MOST_PREVIEWED: u32 = 100;
/// A metric that a script records only now and then is still found.
const RUNS_SEARCHED_FOR_METRICS: u32 = 10;

/// List common criteria, to start from
#[utoipa::path(tag = "criteria", security(("role" = ["viewer"])), responses((status = 200, body = Page<Template>)))]
#[get("/criteria-templates")]
async fn list_templates(_: Identity) -> Json<Page<Template>> {
    Json(Page::whole(templates()))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Variant {
    environment: Option<String>,
    /// A load profile may bring criteria of its own.
    profile: Option<String>,
}

/// List what a test's next run will be judged by, and where each criterion comes from
#[utoipa::path(tag = "criteria", security(("role" = ["viewer"])), params(Variant),
    responses((status = 200, body = Page<EffectiveCriterion>)))]
#[get("/orgs/{org}/tests/{test}/criteria")]
async fn list_effective_criteria(
    viewer: Viewer,
    test: Segment<Name>,
    variant: Query<Variant>,
    service: Data<Service>,
) -> Result<Json<Page<EffectiveCriterion>>> {
    let Variant { environment, profile } = variant.0;
    let options = RunOptions { environment, profile, ..RunOptions::default() };
    Ok(Json(Page::whole(service.runs.criteria(&viewer, &test.0, options).await?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Proposal {
    /// Laid over each run's criteria, as the test's own would be.
    criteria: Vec<Criterion>,
    /// How many of the latest runs to judge again: 30 by default, at most 100.
    runs: Option<u32>,
}

/// See which past runs other criteria would have failed
///
/// Nothing is changed.
#[utoipa::path(tag = "criteria", security(("role" = ["viewer"])), request_body = Proposal,
    responses((status = 200, body = Page<Preview>)))]
#[post("/orgs/{org}/tests/{test}/criteria/preview")]
async fn preview_criteria(
    viewer: Viewer,
    test: Segment<Name>,
    service: Data<Service>,
    body: Body<Proposal>,
) -> Result<Json<Page<Preview>>> {
    let (criteria, runs) = (body.0.criteria, body.0.runs.unwrap_or(PREVIEWED_BY_DEFAULT));
    let outline = service.runs.outline(&viewer, &test.0, RunOptions::default()).await?;
    check_criteria(&criteria, Some(&outline))?;
    if !(1..=MOST_PREVIEWED).contains(&runs) {
        return Err(Problem::invalid("runs", format!("expected a number from 1 to {MOST_PREVIEWED}")));
    }
    Ok(Json(Page::whole(service.runs.preview(&viewer, &test.0, criteria, runs).await?)))
}

/// List the metrics that a test's latest ten runs produced
#[utoipa::path(tag = "criteria", security(("role" = ["viewer"])), responses((status = 200, body = Page<ProducedMetric>)))]
#[get("/orgs/{org}/tests/{test}/metrics")]
async fn list_metrics(viewer: Viewer, test: Segment<Name>) -> Result<Json<Page<ProducedMetric>>> {
    let mut reader = viewer.read().await?;
    reader.test(&test.0).await?.or_not_found("test")?;
    let mut all = loadline_metrics::Measurements::default();
    for round in reader.latest_first_rounds(&test.0, RUNS_SEARCHED_FOR_METRICS).await? {
        all.series.merge(&round.measurements.series);
    }
    Ok(Json(Page::whole(produced_metrics(&all))))
}
