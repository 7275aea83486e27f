//! The messages between Rust and `api.js`, which cross as JSON.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::{ScriptError, ScriptRequest};
use crate::Answer;

/// What a script's source is called in stack traces.
pub(super) const FILE_NAME: &str = "script";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Outcome {
    Send(Request),
    Sleep(f64),
    /// With the hook's request, if it changed.
    Done(Option<Request>),
    Failed(Thrown),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    method: String,
    url: String,
    headers: Vec<(String, String)>,
    body: Body,
    name: Option<String>,
    timeout: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Body {
    Text(String),
    Base64(String),
}

impl Request {
    pub fn of(request: &ScriptRequest) -> Self {
        let body = match str::from_utf8(&request.body) {
            Ok(text) => Body::Text(text.to_owned()),
            Err(_) => Body::Base64(BASE64_STANDARD.encode(&request.body)),
        };
        let ScriptRequest { method, url, headers, .. } = request;
        Self { method: method.clone(), url: url.clone(), headers: headers.clone(), body, name: None, timeout: None }
    }

    /// What a hook cannot change comes from the `original`.
    pub fn into_request(self, original: Option<ScriptRequest>) -> ScriptRequest {
        let (name, timeout) =
            original.map_or((self.name, self.timeout.map(duration)), |kept| (kept.name, kept.timeout));
        let body = match self.body {
            Body::Text(text) => text.into_bytes(),
            Body::Base64(encoded) => BASE64_STANDARD.decode(encoded).unwrap_or_default(),
        };
        ScriptRequest { method: self.method, url: self.url, headers: self.headers, body, name, timeout }
    }
}

/// A response but for its body, which crosses on its own so that it needs no escaping.
#[derive(Serialize)]
pub(super) struct Head {
    status: Option<u16>,
    duration: f64,
    headers: Vec<(String, String)>,
}

impl Head {
    pub fn of(answer: &Answer<'_>) -> Self {
        Self { status: answer.status, duration: answer.milliseconds(), headers: answer.fields.all() }
    }
}

#[derive(Deserialize)]
pub(super) struct Thrown {
    pub message: String,
    pub stack: String,
}

impl From<Thrown> for ScriptError {
    fn from(Thrown { message, stack }: Thrown) -> Self {
        let place = stack.split_once(&format!("{FILE_NAME}:")).map(|(_, place)| place);
        let line = place.and_then(|place| place.split(|next: char| !next.is_ascii_digit()).next()?.parse().ok());
        Self { message, line }
    }
}

/// `api.js` lets only finite times of at most a day through.
pub(super) fn duration(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or_default()
}
