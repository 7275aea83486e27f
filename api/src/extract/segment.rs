use crate::problem::{Problem, Result};
use actix_web::{FromRequest, HttpRequest, dev::Payload, http::Method};
use percent_encoding::percent_decode_str;
use std::future::{Ready, ready};
use std::{fmt::Display, str::FromStr};

/// The `N`th `{parameter}` of the path, where `{org}` is the 0th.
///
/// Text that is no `T` names nothing (404), unless a PUT is trying to give that name to something (422).
pub struct Segment<T, const N: usize = 1>(pub T);

impl<T: FromStr<Err: Display>, const N: usize> FromRequest for Segment<T, N> {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let (name, text) = request.match_info().iter().nth(N).expect("the route has that parameter");
        // The router has decoded everything but `/`, `%` and `+`.
        ready(percent_decode_str(text).decode_utf8_lossy().parse().map(Self).map_err(|error| {
            if request.method() == Method::PUT { Problem::invalid(name, error) } else { Problem::not_found(name) }
        }))
    }
}
