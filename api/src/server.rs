use crate::auth::{Gate, authenticate};
use crate::parameters::{self, Parameters};
use crate::{PREFIX, probes, probes::Probes, problem::Problem, routes, token::Tokens};
use actix_web::middleware::{DefaultHeaders, from_fn};
use actix_web::{
    App, HttpRequest, HttpResponse, HttpServer, ResponseError, dev::Server, http::StatusCode, web, web::Data,
};
use loadline_queue::Queue;
use loadline_runs::Runs;
use loadline_store::{SecretKey, Store, Vault};
use std::{io, net::TcpListener};
use tokio_util::sync::CancellationToken;
use utoipa_actix_web::service_config::ServiceConfig;

/// What handlers share, as `Data<Service>`. It holds no [`Store`]: only a role's extractor leads to one.
#[derive(Clone)]
pub struct Service {
    pub runs: Runs,
    pub queue: Queue,
    pub vault: Vault,
    /// Stops the server, which then finishes the requests in hand.
    pub shutdown: CancellationToken,
}

pub fn serve(listener: TcpListener, store: Store, secret: &SecretKey, service: Service) -> io::Result<Server> {
    let shutdown = service.shutdown.clone().cancelled_owned();
    let gate = Data::new(Gate::new(store.clone(), Tokens::new(secret)));
    let probes = Data::new(Probes::new(store));
    let (service, document) = (Data::new(service), crate::document());
    let parameters = Data::new(Parameters::of(&document));
    let app = move || {
        let api = web::scope(PREFIX).wrap(from_fn(parameters::refuse_unknown)).wrap(from_fn(authenticate));
        App::new()
            .app_data(gate.clone())
            .app_data(service.clone())
            .app_data(probes.clone())
            .app_data(parameters.clone())
            .wrap(from_fn(probes::count_answer))
            .wrap(DefaultHeaders::new().add(("X-Content-Type-Options", "nosniff")))
            .service(api.configure(|config| routes::all(&mut ServiceConfig::new(config))))
            .configure(probes::routes)
            .configure(|config| crate::docs::routes(config, document.clone()))
            .default_service(web::to(no_route))
    };
    Ok(HttpServer::new(app).listen(listener)?.shutdown_signal(shutdown).shutdown_timeout(5).run())
}

async fn no_route(request: HttpRequest) -> HttpResponse {
    let problem = if request.resource_map().has_resource(request.path()) {
        Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("this path takes no {}; see /docs", request.method()))
    } else {
        Problem::not_found("route; see /docs")
    };
    problem.error_response()
}
