use crate::Service;
use crate::auth::Viewer;
use crate::extract::{Query, Segment};
use crate::problem::Result;
use actix_web::{HttpResponse, get, web::Data};
use chrono::{DateTime, Utc};
use loadline_runs::Selection;
use loadline_store::{Name, Page};
use loadline_verdict::{History, Standing, Trend, Unit, trends};
use serde::Serialize;
use std::collections::HashMap;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(get_trends).service(get_trends_csv);
}

/// Read a test's values from run to run
#[utoipa::path(tag = "baselines", security(("role" = ["viewer"])), params(Selection),
    responses((status = 200, body = Page<Trend>)))]
#[get("/orgs/{org}/tests/{test}/trends")]
async fn get_trends(
    viewer: Viewer,
    test: Segment<Name>,
    selection: Query<Selection>,
    service: Data<Service>,
) -> Result<HttpResponse> {
    let found = service.runs.history(&viewer, &test.0, &selection.0).await?;
    let items = found.map(|(terms, history)| trends(&terms, &history)).unwrap_or_default();
    Ok(HttpResponse::Ok().json(Page::whole(items)))
}

/// The same values as CSV, a row for each run and value
#[utoipa::path(tag = "baselines", security(("role" = ["viewer"])), params(Selection),
    responses((status = 200, body = String, content_type = "text/csv")))]
#[get("/orgs/{org}/tests/{test}/trends.csv")]
async fn get_trends_csv(
    viewer: Viewer,
    test: Segment<Name>,
    selection: Query<Selection>,
    service: Data<Service>,
) -> Result<HttpResponse> {
    let found = service.runs.history(&viewer, &test.0, &selection.0).await?;
    let (trends, history) = found.map(|(terms, history)| (trends(&terms, &history), history)).unwrap_or_default();
    let csv = to_csv(&test.0, &trends, &history).expect("rows of one shape are written to memory");
    Ok(HttpResponse::Ok().content_type("text/csv; charset=utf-8").body(csv))
}

const COLUMNS: [&str; 10] =
    ["test", "run", "finishedAt", "subject", "metric", "value", "unit", "standing", "excluded", "labels"];

#[derive(Serialize)]
struct Row<'a>(Text, &'a str, DateTime<Utc>, Text, Text, f64, Unit, Standing, bool, Text);

/// A user's text, which a spreadsheet must not take for a formula.
#[derive(Serialize)]
struct Text(String);

impl Text {
    fn new(text: &str) -> Self {
        let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
        Self(if is_formula { format!("'{text}") } else { text.to_owned() })
    }
}

fn to_csv(test: &Name, trends: &[Trend], history: &History) -> csv::Result<Vec<u8>> {
    let labels = history.runs.iter().map(|run| {
        let pairs: Vec<_> = run.record.labels.iter().map(|(name, value)| format!("{name}={value}")).collect();
        (run.id.as_str(), pairs.join(" "))
    });
    let labels: HashMap<_, _> = labels.collect();
    // Quoted, so that a spreadsheet which also splits on `;` or tabs starts no cell inside a text.
    let mut csv = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    csv.write_record(COLUMNS)?;
    for trend in trends {
        for point in &trend.points {
            let [test, subject, metric, labels] =
                [test.as_str(), &trend.subject, &trend.metric, &labels[point.id.as_str()]].map(Text::new);
            let (id, at, value) = (&point.id, point.finished_at, point.value);
            csv.serialize(Row(
                test,
                id,
                at,
                subject,
                metric,
                value,
                trend.unit,
                point.standing,
                point.excluded,
                labels,
            ))?;
        }
    }
    Ok(csv.into_inner().map_err(|error| error.into_error())?)
}
