//! The OpenAPI document. A route describes what is its own; what all routes share is added here.

use crate::problem::Problem;
use actix_web::{App, http::StatusCode};
use utoipa::openapi::path::{Operation, Parameter, ParameterBuilder, ParameterIn, PathItem};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Array, Content, Ref, RefOr, Required, ResponseBuilder, Schema};
use utoipa::{OpenApi, PartialSchema};
use utoipa_actix_web::{AppExt, scope};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Loadline",
        description = "Load tests, judged against criteria and against their own history. \
            The scope of each call's security requirement is the least role that may make it. \
            A problem has status 401 without a valid key, 403 with too low a role, \
            404 for what is missing or another organisation's, 413 for too large a body and 422 for bad input."
    ),
    components(schemas(Problem))
)]
struct Base;

pub fn document() -> utoipa::openapi::OpenApi {
    let app = App::new().into_utoipa_app().openapi(Base::openapi());
    let (_, mut document) = app.service(scope(crate::PREFIX).configure(crate::routes::all)).split_for_parts();
    // utoipa writes one with an empty name when the package has none.
    document.info.license = None;
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("role", bearer);
    for (name, schema) in &mut components.schemas {
        // A generic type copies its parameter's schema, where a generated client wants one type for both.
        if let (Some(item), RefOr::T(Schema::Object(page))) = (name.strip_prefix("Page_"), schema) {
            page.properties.insert("items".into(), Array::new(Ref::from_schema_name(item)).into());
        }
    }
    for (path, item) in &mut document.paths.paths {
        let PathItem { get, put, post, delete, patch, .. } = item;
        [get, put, post, delete, patch].into_iter().flatten().for_each(|operation| complete(path, operation));
    }
    document
}

fn complete(path: &str, operation: &mut Operation) {
    let in_path = path
        .split('/')
        .filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
        .map(|name| parameter::<String>(name, ParameterIn::Path).required(Required::True).build().into());
    let others = operation.parameters.take().unwrap_or_default();
    operation.parameters = Some(in_path.chain(others).collect());

    for (status, response) in &mut operation.responses.responses {
        if let (Ok(status), RefOr::T(response)) = (status.parse::<StatusCode>(), response)
            && response.description.is_empty()
        {
            response.description = status.canonical_reason().unwrap_or_default().into();
        }
    }
    let problem = ResponseBuilder::new()
        .description("A problem")
        .content("application/problem+json", Content::new(Some(Ref::from_schema_name("Problem"))));
    operation.responses.responses.insert("default".into(), problem.build().into());
}

fn parameter<T: PartialSchema>(name: &str, place: ParameterIn) -> ParameterBuilder {
    ParameterBuilder::new().name(name).parameter_in(place).schema(Some(T::schema()))
}

pub(crate) fn query_parameter<T: PartialSchema>(name: &str, description: &str) -> Parameter {
    parameter::<T>(name, ParameterIn::Query).description(Some(description)).build()
}
