//! A test of one request, for `run URL`.

use std::time::Duration;

use crate::model::*;
use crate::{Bundle, Span};

const VUS: u64 = 1;
const DURATION: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Default)]
pub struct QuickLook {
    pub url: String,
    pub method: Option<String>,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    /// With `rate`, the most that may be used.
    pub vus: Option<u64>,
    /// 10 s unless this or `iterations` is given.
    pub duration: Option<Duration>,
    pub iterations: Option<u64>,
    /// Requests per second.
    pub rate: Option<f64>,
}

impl QuickLook {
    pub fn bundle(&self) -> Bundle {
        let text = |text: &String| Text::from(text.clone());
        let request = Request {
            method: self.method.as_ref().map(text),
            url: text(&self.url),
            headers: Pairs(
                self.headers.iter().map(|(key, value)| Pair { key: text(key), value: text(value) }).collect(),
            ),
            body: self.body.as_deref().map(body),
            ..Request::default()
        };
        let step = Step { request: Some(Box::new(request.into())), ..Step::default() };
        let scenario =
            Scenario { executor: Some(self.executor().into()), steps: vec![step.into()], ..Scenario::default() };
        let definition =
            Definition { name: self.name().into(), scenarios: vec![scenario.into()], ..Definition::default() };
        Bundle::single("quick-look.json", definition.to_json().into_bytes())
    }

    /// The URL without a password or a query, which may hold a secret.
    fn name(&self) -> String {
        url::Url::parse(&self.url)
            .map_or_else(|_| "quick look".to_owned(), |url| url.origin().ascii_serialization() + url.path())
    }

    fn executor(&self) -> Executor {
        let span = |length| Some(Span(length).into());
        let duration = span(self.duration.unwrap_or(DURATION));
        let (vus, iterations) = (self.vus.or(Some(VUS)), self.iterations);
        match (self.rate, iterations) {
            (Some(_), _) => {
                Executor { rate: self.rate, duration, max_vus: self.vus, iterations, ..Executor::default() }
            }
            (None, Some(_)) => {
                Executor { vus, iterations, max_duration: self.duration.and_then(span), ..Executor::default() }
            }
            (None, None) => Executor { vus, duration, ..Executor::default() },
        }
    }
}

fn body(text: &str) -> Located<Body> {
    let is_json =
        text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    Body { kind: is_json.then_some(BodyType::Json), content: Some(Json::string(text).into()), ..Body::default() }.into()
}
