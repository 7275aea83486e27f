//! Errors as RFC 9457 problems.

use actix_web::{HttpResponse, ResponseError, http::StatusCode, http::header};
use loadline_plan::Diagnostic;
use serde::Serialize;
use std::fmt;
use utoipa::ToSchema;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the status says what kind of problem it is.
    r#type: &'static str,
    title: &'static str,
    status: u16,
    detail: String,
    /// Every fault in the input, with status 422.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Fault>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Fault {
    InTest(Diagnostic),
    InRequest { path: String, message: String },
}

impl Fault {
    pub fn at(path: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self::InRequest { path: path.to_string(), message: message.to_string() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::InTest(Diagnostic { path, message, .. }) | Self::InRequest { path, message }) = self;
        if path.is_empty() { f.write_str(message) } else { write!(f, "{path}: {message}") }
    }
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl fmt::Display) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { r#type: "about:blank", title, status: status.as_u16(), detail: detail.to_string(), errors: Vec::new() }
    }

    /// `what` is a noun, such as "test".
    pub fn not_found(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    pub fn conflict(detail: impl fmt::Display) -> Self {
        Self::new(StatusCode::CONFLICT, detail)
    }

    pub fn invalid(path: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self::faults(vec![Fault::at(path, message)])
    }

    pub fn faults(errors: Vec<Fault>) -> Self {
        let detail = match errors.as_slice() {
            [] => "the input is not valid".to_owned(),
            [only] => only.to_string(),
            [first, rest @ ..] => format!("{first} (and {} more)", rest.len()),
        };
        Self { errors, ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail) }
    }

    /// The cause goes to the log, not to the caller.
    pub fn internal(cause: impl fmt::Display) -> Self {
        tracing::error!("a request failed: {cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the service failed; its log has the cause")
    }
}

/// Turns a missing object into a 404.
pub trait Found<T> {
    fn or_not_found(self, what: &str) -> Result<T>;
}

impl<T> Found<T> for Option<T> {
    fn or_not_found(self, what: &str) -> Result<T> {
        self.ok_or_else(|| Problem::not_found(what))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl ResponseError for Problem {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.status).expect("it was made from a status")
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status_code());
        if self.status_code() == StatusCode::UNAUTHORIZED {
            response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
        }
        response.content_type("application/problem+json").json(self)
    }
}

impl From<Vec<Diagnostic>> for Problem {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::faults(diagnostics.into_iter().filter(Diagnostic::is_error).map(Fault::InTest).collect())
    }
}

impl From<loadline_store::Error> for Problem {
    fn from(error: loadline_store::Error) -> Self {
        if error.is_outage() {
            tracing::warn!("{error}");
            return Self::new(StatusCode::SERVICE_UNAVAILABLE, "the database is unreachable; try again shortly");
        }
        Self::internal(error)
    }
}

impl From<loadline_runs::Error> for Problem {
    fn from(error: loadline_runs::Error) -> Self {
        use loadline_runs::Error;
        match error {
            Error::Store(error) => error.into(),
            Error::NotFound(what) => Self::not_found(what),
            Error::Invalid(diagnostics) => diagnostics.into(),
            Error::Conflict(detail) => Self::conflict(detail),
        }
    }
}
