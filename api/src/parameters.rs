//! Refuses a query parameter that a call does not have: `?dryRun=true` must not be passed over in silence.

use crate::problem::Problem;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::{body::MessageBody, http::Method, middleware::Next, web::Data};
use std::collections::HashMap;
use url::form_urlencoded;
use utoipa::openapi::path::{Operation, Parameter, ParameterIn, PathItem};
use utoipa::openapi::{OpenApi, RefOr};

/// The query parameters that the OpenAPI document gives each method and path.
pub struct Parameters(HashMap<(Method, String), Vec<String>>);

impl Parameters {
    pub fn of(document: &OpenApi) -> Self {
        let mut known = HashMap::new();
        for (path, PathItem { get, put, post, delete, patch, .. }) in &document.paths.paths {
            let methods = [Method::GET, Method::PUT, Method::POST, Method::DELETE, Method::PATCH];
            for (method, operation) in methods.into_iter().zip([get, put, post, delete, patch]) {
                known.extend(operation.as_ref().map(|operation| ((method, path.clone()), in_query(operation))));
            }
        }
        Self(known)
    }

    /// A request that matches no call is left to the router.
    fn fault(&self, request: &ServiceRequest) -> Option<Problem> {
        let known = self.0.get(&(request.method().clone(), request.match_pattern()?))?;
        let mut names = form_urlencoded::parse(request.query_string().as_bytes()).map(|(name, _)| name.into_owned());
        let unknown = names.find(|name| !known.contains(name))?;
        let takes = if known.is_empty() { "none".to_owned() } else { format!("`{}`", known.join("`, `")) };
        Some(Problem::invalid(unknown, format!("unknown query parameter; this call takes {takes}")))
    }
}

fn in_query(operation: &Operation) -> Vec<String> {
    let name = |parameter: &RefOr<Parameter>| match parameter {
        RefOr::T(parameter) if parameter.parameter_in == ParameterIn::Query => Some(parameter.name.clone()),
        _ => None,
    };
    operation.parameters.iter().flatten().filter_map(name).collect()
}

pub async fn refuse_unknown(
    parameters: Data<Parameters>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>, actix_web::Error> {
    match parameters.fault(&request) {
        Some(problem) => Err(problem.into()),
        None => next.call(request).await,
    }
}
