//! Delays, failures and request counts, and the `/_shop` routes that set and show them.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::middleware::Next;
use actix_web::{HttpResponse, error, web};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::tools::{Hooks, Jobs};

const LONGEST_DELAY_MS: f64 = 3_600_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Route {
    /// `POST /api/login`
    Login,
    /// `GET /api/products`
    Products,
    /// `GET /api/products/{id}`
    Product,
    /// `POST /api/orders`, `GET /api/orders/{id}`
    Orders,
    /// `GET` and `POST /users`, `GET /users/{id}`; also under `/api`
    Users,
    /// `POST /api/jobs`, `GET /api/jobs/{id}`
    Jobs,
    /// `/echo` and all below it
    Echo,
    /// `/`, `/status/{code}` and unknown paths
    Other,
    /// `POST /hooks/{name}`
    Hooks,
}

impl Route {
    pub(crate) const STOREFRONT: [Self; 8] =
        [Self::Login, Self::Products, Self::Product, Self::Orders, Self::Users, Self::Jobs, Self::Echo, Self::Other];

    fn of(path: &str) -> Option<Self> {
        let mut segments = path.strip_prefix("/api").unwrap_or(path).split('/').skip(1);
        Some(match (segments.next().unwrap_or_default(), segments.next()) {
            ("_shop", _) => return None,
            ("login", _) => Self::Login,
            ("products", None) => Self::Products,
            ("products", Some(_)) => Self::Product,
            ("orders", _) => Self::Orders,
            ("users", _) => Self::Users,
            ("jobs", _) => Self::Jobs,
            ("echo", _) => Self::Echo,
            ("hooks", _) => Self::Hooks,
            _ => Self::Other,
        })
    }
}

/// The body of `PUT /_shop/{route}`, and of `PUT /_shop` for all routes but the hooks.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Behaviour {
    pub delay_ms: f64,
    pub jitter_ms: f64,
    pub fail_with: Option<u16>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct RouteState {
    requests: u64,
    #[serde(flatten)]
    behaviour: Behaviour,
}

#[derive(Default)]
pub(crate) struct State {
    routes: Mutex<BTreeMap<Route, RouteState>>,
    pub(crate) jobs: Jobs,
    pub(crate) hooks: Hooks,
}

impl State {
    pub(crate) fn change(&self, route: Route, change: impl FnOnce(&mut Behaviour)) {
        change(&mut self.routes().entry(route).or_default().behaviour);
    }

    pub(crate) fn requests(&self, route: Route) -> u64 {
        self.routes().get(&route).map_or(0, |state| state.requests)
    }

    fn arrive(&self, route: Route) -> Behaviour {
        let mut routes = self.routes();
        let state = routes.entry(route).or_default();
        state.requests += 1;
        state.behaviour
    }

    fn routes(&self) -> MutexGuard<'_, BTreeMap<Route, RouteState>> {
        self.routes.lock().expect("no holder panics")
    }
}

pub(crate) async fn behave(
    state: web::Data<State>,
    mut request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let behaviour = Route::of(request.path()).map(|route| state.arrive(route)).unwrap_or_default();
    if let Some(status) = behaviour.fail_with.and_then(|status| StatusCode::from_u16(status).ok()) {
        // An unread body would close the connection.
        request.extract::<web::Bytes>().await?;
        return Ok(request.into_response(HttpResponse::build(status).json(json!({ "error": "the shop is failing" }))));
    }
    let delay_ms = behaviour.delay_ms + behaviour.jitter_ms * rand::random::<f64>();
    if delay_ms > 0.0 {
        tokio::time::sleep(Duration::from_secs_f64(delay_ms / 1e3)).await;
    }
    next.call(request).await
}

pub(crate) fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/_shop").get(show).put(set_all));
    config.service(web::resource("/_shop/{route}").put(set_one));
}

async fn show(state: web::Data<State>) -> HttpResponse {
    HttpResponse::Ok().json(&*state.routes())
}

async fn set_all(state: web::Data<State>, body: web::Bytes) -> actix_web::Result<HttpResponse> {
    set(&state, &Route::STOREFRONT, &body)?;
    Ok(show(state).await)
}

async fn set_one(
    state: web::Data<State>,
    route: web::Path<Route>,
    body: web::Bytes,
) -> actix_web::Result<HttpResponse> {
    set(&state, &[*route], &body)?;
    Ok(show(state).await)
}

/// Takes bytes, so that `curl -d` works without a content type.
fn set(state: &State, routes: &[Route], body: &[u8]) -> actix_web::Result<()> {
    let wanted: Behaviour = serde_json::from_slice(body).map_err(error::ErrorBadRequest)?;
    if ![wanted.delay_ms, wanted.jitter_ms].iter().all(|ms| (0.0..=LONGEST_DELAY_MS).contains(ms)) {
        return Err(error::ErrorBadRequest("delayMs and jitterMs go from 0 to one hour"));
    }
    if wanted.fail_with.is_some_and(|status| !(200..600).contains(&status)) {
        return Err(error::ErrorBadRequest("failWith is a status from 200 to 599"));
    }
    routes.iter().for_each(|route| state.change(*route, |behaviour| *behaviour = wanted));
    Ok(())
}
