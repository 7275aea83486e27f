//! Common criteria, to start from.

use std::time::Duration;

use loadline_metrics::names;
use loadline_plan::Span;
use loadline_plan::criteria::{Criterion, CriterionType, EACH_STEP, Filter};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = CriterionTemplate)]
pub struct Template {
    pub title: String,
    pub criterion: Criterion,
}

pub fn templates() -> Vec<Template> {
    use CriterionType::*;
    let latency = |expr| Criterion::new(names::REQ_DURATION, expr);
    let server_errors = Filter { status: "5xx".parse().ok(), ..Filter::default() };
    let short_window = Some(Span(Duration::from_secs(10)));
    [
        ("95% of requests take under 500 ms", latency("p(95)<500")),
        ("The median request takes under 200 ms", latency("med<200")),
        ("In every step, 95% of requests take under 1 s", latency("p(95)<1s").filtered(Filter::step(EACH_STEP))),
        ("Under 0.1% of requests fail", Criterion::new(names::REQ_FAILED, "rate<0.1%")),
        ("Every check holds", Criterion::new(names::CHECKS, "rate==1")),
        ("No answer is a server error", Criterion::new(names::STATUS, "count==0").filtered(server_errors)),
        ("At least 100 requests a second", Criterion::new(names::REQS, "rate>=100")),
        ("No iteration is dropped", Criterion::new(names::DROPPED_ITERATIONS, "count==0")),
        (
            "Stop when 5% of the last 10 seconds' requests fail",
            Criterion { window: short_window, ..Criterion::new(names::REQ_FAILED, "rate<5%").of_type(ActiveValue) },
        ),
        ("Stop when the last minute's p(95) reaches 2 s", latency("p(95)<2s").of_type(ActiveValue)),
        (
            "Stop when the median grows by half from one minute to the next",
            latency("med<50%").of_type(ChangeOverWindow),
        ),
        ("p(95) is within 10% of earlier runs", latency("p(95)<10%").of_type(ChangeFromBaseline)),
        (
            "Throughput is within 5% of earlier runs",
            Criterion::new(names::REQS, "rate>-5%").of_type(ChangeFromBaseline),
        ),
        ("p(99) is within this test's own noise", latency("p(99)").of_type(Regression)),
    ]
    .map(|(title, criterion)| Template { title: title.into(), criterion })
    .into()
}
