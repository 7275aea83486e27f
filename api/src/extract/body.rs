use crate::problem::{Problem, Result};
use actix_web::http::{StatusCode, header};
use actix_web::{FromRequest, HttpRequest, dev::Payload};
use futures_util::{StreamExt, future::LocalBoxFuture};
use loadline_plan::Limits;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::future::{Ready, ready};

const MIB: usize = 1 << 20;
pub const JSON_LIMIT_MIB: usize = 1;

/// A JSON body. An empty one reads as `{}`.
///
/// The content type is not looked at, since `curl -d` labels JSON as a form.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned + 'static> FromRequest for Body<T> {
    type Error = Problem;
    type Future = LocalBoxFuture<'static, Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (request, payload) = (request.clone(), payload.take());
        Box::pin(async move { parse_json(&read(&request, payload, JSON_LIMIT_MIB).await?).map(Self) })
    }
}

/// A body that may hold a test's data files, and so is only read once the handler asks for it.
pub struct LargeBody(HttpRequest, Payload);

impl LargeBody {
    pub async fn read(self, limits: &Limits) -> Result<Vec<u8>> {
        // Half as much again is room for base64 or JSON's escapes.
        read(&self.0, self.1, (limits.test_file_bytes + limits.data_file_bytes) / MIB * 3 / 2).await
    }
}

impl FromRequest for LargeBody {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        ready(Ok(Self(request.clone(), payload.take())))
    }
}

/// Refuses more than `limit_mib` of `what`.
pub fn check_size(what: &str, bytes: usize, limit_mib: usize) -> Result<()> {
    if bytes > limit_mib.saturating_mul(MIB) {
        return Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("{what} is over the limit of {limit_mib} MiB"),
        ));
    }
    Ok(())
}

pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let json = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes) {
        blank if blank.trim_ascii().is_empty() => b"{}",
        json => json,
    };
    serde_json::from_slice::<IgnoredAny>(json)
        .map_err(|error| Problem::invalid("", format!("the body is not valid JSON: {error}")))?;
    // Serde would fill a struct from an array, field by field.
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(Problem::invalid("", "the body must be a JSON object"));
    }
    super::deserialize(&mut serde_json::Deserializer::from_slice(json))
}

async fn read(request: &HttpRequest, mut payload: Payload, limit_mib: usize) -> Result<Vec<u8>> {
    let text_of = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    if text_of(header::CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "send the body without compression"));
    }
    let declared = text_of(header::CONTENT_LENGTH).and_then(|length| length.parse().ok());
    check_size("the body", declared.unwrap_or_default(), limit_mib)?;
    let mut bytes = Vec::new();
    while let Some(chunk) = payload.next().await {
        let chunk = chunk.map_err(|error| Problem::new(StatusCode::BAD_REQUEST, error))?;
        check_size("the body", bytes.len() + chunk.len(), limit_mib)?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
