//! What a load balancer and a monitor ask. They need no key, and so say nothing of any organisation.

use crate::Service;
use crate::problem::{Problem, Result};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::web::{self, Data};
use actix_web::{HttpResponse, body::MessageBody, get, http::StatusCode, middleware::Next, route};
use loadline_store::Store;
use std::collections::BTreeMap;
use std::sync::Mutex;

pub struct Probes {
    store: Store,
    answers_by_status: Mutex<BTreeMap<u16, u64>>,
}

impl Probes {
    pub fn new(store: Store) -> Self {
        Self { store, answers_by_status: Mutex::default() }
    }
}

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(healthz).service(readyz).service(metrics);
}

pub async fn count_answer(
    probes: Data<Probes>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>, actix_web::Error> {
    let answer = next.call(request).await;
    let status = answer.as_ref().map_or_else(|error| error.as_response_error().status_code(), ServiceResponse::status);
    *probes.answers_by_status.lock().expect("counting does not panic").entry(status.as_u16()).or_default() += 1;
    answer
}

#[route("/healthz", method = "GET", method = "HEAD")]
async fn healthz() -> &'static str {
    "ok\n"
}

#[route("/readyz", method = "GET", method = "HEAD")]
async fn readyz(probes: Data<Probes>, service: Data<Service>) -> Result<&'static str> {
    probes.store.now().await?;
    service.queue.ping().await.map_err(|error| {
        tracing::warn!("{error}");
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, "Redis is unreachable")
    })?;
    Ok("ready\n")
}

/// In Prometheus's text format.
#[get("/metrics")]
async fn metrics(probes: Data<Probes>) -> Result<HttpResponse> {
    let counts = probes.store.counts().await?;
    let answers = probes.answers_by_status.lock().expect("counting does not panic").clone();
    let mut text = format!(
        "# HELP loadline_runs Unfinished runs of all organisations.\n\
         # TYPE loadline_runs gauge\n\
         loadline_runs{{status=\"queued\"}} {}\n\
         loadline_runs{{status=\"running\"}} {}\n\
         # HELP loadline_open_alerts Open alerts of all organisations.\n\
         # TYPE loadline_open_alerts gauge\n\
         loadline_open_alerts {}\n\
         # HELP loadline_http_requests_total Requests that this process has answered.\n\
         # TYPE loadline_http_requests_total counter\n",
        counts.queued_runs, counts.running_runs, counts.open_alerts
    );
    text.extend(
        answers.iter().map(|(status, count)| format!("loadline_http_requests_total{{status=\"{status}\"}} {count}\n")),
    );
    Ok(HttpResponse::Ok().content_type("text/plain; version=0.0.4; charset=utf-8").body(text))
}
