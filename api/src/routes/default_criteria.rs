use crate::auth::{Owner, Viewer};
use crate::extract::{Body, Segment};
use crate::problem::{Fault, Problem, Result};
use actix_web::{get, put, web::Json};
use loadline_plan::{Outline, criteria::Criterion};
use serde::{Deserialize, Serialize};
use std::str::FromStr;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(set_default_criteria).service(get_default_criteria);
}

const MAX_CRITERIA: usize = 200;

/// Which tests a set of defaults is for. An unknown kind is refused, since its criteria would never judge a run.
struct Kind(&'static str);

impl FromStr for Kind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let kind = [loadline_runs::ALL_KINDS, "http"].into_iter().find(|kind| *kind == text);
        kind.map(Self).ok_or("expected `all`, or the kind of a test: `http`")
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DefaultCriteria {
    #[serde(alias = "thresholds")]
    criteria: Vec<Criterion>,
}

pub(super) fn check_criteria(criteria: &[Criterion], test: Option<&Outline>) -> Result<()> {
    if criteria.len() > MAX_CRITERIA {
        return Err(Problem::invalid("criteria", format!("over the limit of {MAX_CRITERIA} criteria")));
    }
    let mut faults = Vec::new();
    for (index, criterion) in criteria.iter().enumerate() {
        for problem in criterion.check(test) {
            let help = problem.help.map(|help| format!(" ({help})")).unwrap_or_default();
            faults.push(Fault::at(format!("criteria[{index}].{}", problem.field), problem.message + &help));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(Problem::faults(faults)) }
}

/// Set the default criteria for `all` tests, or for those of one kind
///
/// They replace that kind's defaults, for the runs that start from now on.
#[utoipa::path(tag = "criteria", security(("role" = ["owner"])), request_body = DefaultCriteria,
    responses((status = 200, body = DefaultCriteria)))]
#[put("/orgs/{org}/default-criteria/{kind}")]
async fn set_default_criteria(
    owner: Owner,
    kind: Segment<Kind>,
    body: Body<DefaultCriteria>,
) -> Result<Json<DefaultCriteria>> {
    let criteria = &body.0.criteria;
    check_criteria(criteria, None)?;
    let mut writer = owner.write().await?;
    writer.set_default_criteria(kind.0.0, criteria).await?;
    writer.commit().await?;
    Ok(Json(body.0))
}

/// Read the default criteria for `all` tests, or for those of one kind
#[utoipa::path(tag = "criteria", security(("role" = ["viewer"])), responses((status = 200, body = DefaultCriteria)))]
#[get("/orgs/{org}/default-criteria/{kind}")]
async fn get_default_criteria(viewer: Viewer, kind: Segment<Kind>) -> Result<Json<DefaultCriteria>> {
    Ok(Json(DefaultCriteria { criteria: viewer.read().await?.default_criteria(kind.0.0).await? }))
}
