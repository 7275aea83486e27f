use crate::auth::Viewer;
use crate::extract::{Query, Segment};
use crate::problem::{Found, Problem, Result};
use actix_web::{HttpResponse, get, http::header};
use loadline_store::RunId;
use loadline_verdict::RunStatus;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(get_report);
}

/// A page holds users' text, so it may run no script and load nothing.
const PAGE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Html,
    #[serde(alias = "md")]
    Markdown,
    Junit,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Choice {
    #[serde(default)]
    #[param(inline)]
    format: Format,
}

/// Read a finished run's report
#[utoipa::path(tag = "runs", security(("role" = ["viewer"])), params(Choice),
    responses((status = 200, content((String = "text/html"), (String = "text/markdown"), (String = "application/xml"))),
        (status = 409, description = "The run is not finished")))]
#[get("/orgs/{org}/runs/{id}/report")]
async fn get_report(viewer: Viewer, id: Segment<RunId>, choice: Query<Choice>) -> Result<HttpResponse> {
    let run = viewer.read().await?.run(id.0).await?.or_not_found("run")?;
    if run.header.status != RunStatus::Finished {
        return Err(Problem::conflict("the run is not finished"));
    }
    let (kind, text) = match choice.0.format {
        Format::Html => ("text/html; charset=utf-8", loadline_report::html(&run)),
        Format::Markdown => ("text/markdown; charset=utf-8", loadline_report::markdown(&run)),
        Format::Junit => ("application/xml", loadline_report::junit(&run)),
    };
    Ok(HttpResponse::Ok().content_type(kind).insert_header((header::CONTENT_SECURITY_POLICY, PAGE_POLICY)).body(text))
}
