use crate::problem::{Problem, Result};
use actix_web::{FromRequest, HttpRequest, dev::Payload};
use loadline_store::Paging;
use serde::de::DeserializeOwned;
use std::future::{Ready, ready};
use url::form_urlencoded;
use utoipa::IntoParams;

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 1000;

fn pairs(request: &HttpRequest) -> form_urlencoded::Parse<'_> {
    form_urlencoded::parse(request.query_string().as_bytes())
}

/// The query string, less the parameters of [`Paged`]. List `T` in the route's `params`, or its fields are refused as unknown.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequest for Query<T> {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let own = pairs(request).filter(|(name, _)| !matches!(name.as_ref(), "cursor" | "limit"));
        let own = form_urlencoded::Serializer::new(String::new()).extend_pairs(own).finish();
        let parsed = super::deserialize(serde_urlencoded::Deserializer::new(form_urlencoded::parse(own.as_bytes())));
        ready(parsed.map(Self))
    }
}

/// The page of a list that `cursor` and `limit` ask for.
pub struct Paged(pub Paging);

impl Paged {
    fn parse(request: &HttpRequest) -> Result<Self> {
        let mut paging = Paging { cursor: None, limit: DEFAULT_LIMIT };
        for (name, value) in pairs(request) {
            match name.as_ref() {
                "limit" => {
                    let limit = value.parse().ok().filter(|limit| (1..=MAX_LIMIT).contains(limit));
                    let wrong = || Problem::invalid("limit", format!("expected a number from 1 to {MAX_LIMIT}"));
                    paging.limit = limit.ok_or_else(wrong)?;
                }
                "cursor" if value.is_empty() || is_id(&value) => {
                    paging.cursor = Some(value.into_owned()).filter(|cursor| !cursor.is_empty());
                }
                "cursor" => return Err(Problem::invalid("cursor", "expected the `next` of an earlier page")),
                _ => {}
            }
        }
        Ok(Self(paging))
    }
}

fn is_id(text: &str) -> bool {
    text.split_once('_').is_some_and(|(kind, number)| {
        kind.bytes().all(|byte| byte.is_ascii_lowercase())
            && number.len() == 32
            && number.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

impl FromRequest for Paged {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Self::parse(request))
    }
}

impl IntoParams for Paged {
    fn into_params(
        _: impl Fn() -> Option<utoipa::openapi::path::ParameterIn>,
    ) -> Vec<utoipa::openapi::path::Parameter> {
        vec![
            crate::openapi::query_parameter::<String>("cursor", "The `next` of the page before."),
            crate::openapi::query_parameter::<u32>("limit", "From 1 to 1000 items; 50 by default."),
        ]
    }
}
