//! Routes for trying a test's features: an echo, any status, a job to poll and a webhook receiver.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, web};
use serde::Serialize;
use serde_json::{Value, json};

use crate::control::State;

const POLLS_UNTIL_DONE: u32 = 3;
const KEPT_JOBS: usize = 100_000;
const KEPT_HOOKS: usize = 1_000;

pub(crate) fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource(["/echo", "/echo/{rest:.*}", "/api/echo"]).to(echo));
    config.service(web::resource("/status/{code}").to(status));
    config.service(web::resource("/api/jobs").post(create_job));
    config.service(web::resource("/api/jobs/{id}").get(poll_job));
    config.service(web::resource("/hooks").get(list_hooks));
    config.service(web::resource("/hooks/{name}").post(receive_hook));
}

/// A request as it arrived.
#[derive(Clone, Debug, Serialize)]
pub struct Received {
    pub method: String,
    pub path: String,
    pub query: BTreeMap<String, String>,
    /// Names are in lower case, and repeated values joined by a comma.
    pub headers: BTreeMap<String, String>,
    pub body: String,
    /// The body again, if it is JSON.
    pub json: Value,
}

impl Received {
    fn new(request: &HttpRequest, body: &[u8]) -> Self {
        let joined = |name| {
            let values = request.headers().get_all(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
            values.collect::<Vec<_>>().join(", ")
        };
        Self {
            method: request.method().to_string(),
            path: request.path().to_owned(),
            query: web::Query::from_query(request.query_string()).map(web::Query::into_inner).unwrap_or_default(),
            headers: request.headers().keys().map(|name| (name.to_string(), joined(name))).collect(),
            body: String::from_utf8_lossy(body).into_owned(),
            json: serde_json::from_slice(body).unwrap_or_default(),
        }
    }
}

async fn echo(request: HttpRequest, body: web::Bytes) -> HttpResponse {
    HttpResponse::Ok().json(Received::new(&request, &body))
}

async fn status(code: web::Path<u16>, _body: web::Bytes) -> HttpResponse {
    let status = StatusCode::from_u16(*code).ok().filter(|status| !status.is_informational());
    HttpResponse::new(status.unwrap_or(StatusCode::BAD_REQUEST))
}

/// How often each job has been polled, by id.
#[derive(Default)]
pub(crate) struct Jobs(Mutex<BTreeMap<u64, u32>>);

async fn create_job(state: web::Data<State>, _body: web::Bytes) -> HttpResponse {
    let mut jobs = state.jobs.0.lock().expect("no holder panics");
    let id = jobs.last_key_value().map_or(1, |(last, _)| last + 1);
    jobs.insert(id, 0);
    if jobs.len() > KEPT_JOBS {
        jobs.pop_first();
    }
    HttpResponse::Accepted().json(json!({ "id": id, "status": "PENDING" }))
}

async fn poll_job(state: web::Data<State>, id: web::Path<u64>) -> Option<HttpResponse> {
    let mut jobs = state.jobs.0.lock().expect("no holder panics");
    let polls = jobs.get_mut(&id)?;
    *polls = polls.saturating_add(1);
    let status = if *polls < POLLS_UNTIL_DONE { "PENDING" } else { "DONE" };
    Some(HttpResponse::Ok().json(json!({ "id": *id, "status": status, "polls": *polls })))
}

#[derive(Default)]
pub(crate) struct Hooks(Mutex<VecDeque<Received>>);

impl Hooks {
    pub(crate) fn received(&self) -> Vec<Received> {
        self.0.lock().expect("no holder panics").iter().cloned().collect()
    }
}

async fn receive_hook(state: web::Data<State>, request: HttpRequest, body: web::Bytes) -> &'static str {
    let mut hooks = state.hooks.0.lock().expect("no holder panics");
    hooks.push_back(Received::new(&request, &body));
    if hooks.len() > KEPT_HOOKS {
        hooks.pop_front();
    }
    "ok"
}

async fn list_hooks(state: web::Data<State>) -> HttpResponse {
    HttpResponse::Ok().json(state.hooks.received())
}
