//! A step in the suite style.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Span;
use crate::document::Problems;
use crate::model::*;

/// A list of steps, or one step, which may be a group.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(untagged)]
pub(super) enum SuiteSteps {
    List(Vec<Located<SuiteStep>>),
    Map(Box<Located<SuiteStep>>),
}

impl Default for SuiteSteps {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SuiteStep {
    name: Option<String>,
    description: String,
    tags: Tags,
    /// The step is skipped unless this holds.
    #[serde(alias = "if")]
    when: Option<Text>,
    once: bool,
    every: Option<Located<Span>>,
    measured: Option<bool>,
    http: Option<Box<Located<Http>>>,
    /// JavaScript.
    script: Option<Code>,
    set: Assignments,
    /// A group, run in order.
    #[serde(alias = "group")]
    steps: Vec<Located<SuiteStep>>,
    /// A group, run at the same time.
    parallel: Vec<Located<SuiteStep>>,
    before: Many<Code>,
    after: Many<Code>,
    /// Each must hold, or the test ends: `status_code == 200`.
    assertions: Many<Check>,
    poll: Option<Box<Located<Poll>>>,
    /// Variables that later tests of the same VU may use.
    share: Many<Text>,
    /// The pause after the step.
    #[serde(alias = "sleep", alias = "think")]
    wait: Option<Pause>,
    /// It changes data on the target, so a run asks first.
    #[serde(alias = "modifiesData")]
    modifies_data: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["url"]))]
struct Http {
    url: Text,
    method: Option<Text>,
    headers: Pairs,
    #[serde(alias = "params")]
    query: Pairs,
    body: Option<Located<SuiteBody>>,
    auth: Option<Located<Auth>>,
    timeout: Option<Located<Span>>,
    follow_redirects: Option<bool>,
    #[serde(alias = "modifiesData")]
    modifies_data: bool,
    response: Response,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(untagged)]
enum SuiteBody {
    Map(Body),
    Scalar(#[schemars(with = "String")] Located<Json>),
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Response {
    /// Variables to take from the response: `id: "jq: .response.id"`.
    variables: Extractors,
}

/// Turns steps into the model's, and gathers the variables that they share.
pub(super) struct Translator<'p, 't> {
    pub problems: &'p mut Problems<'t>,
    pub shared: Vec<Text>,
}

impl Translator<'_, '_> {
    pub fn steps(&mut self, written: SuiteSteps) -> Steps {
        self.list(match written {
            SuiteSteps::List(steps) => steps,
            SuiteSteps::Map(only) => vec![*only],
        })
    }

    fn list(&mut self, written: Vec<Located<SuiteStep>>) -> Steps {
        written.into_iter().map(|step| step.map(|step| self.step(step))).collect()
    }

    fn step(&mut self, step: SuiteStep) -> Step {
        self.shared.extend(step.share.0);
        let (request, extract) = step.http.map(|http| request(http.value, http.place)).unzip();
        Step {
            name: step.name,
            description: step.description,
            tags: step.tags,
            when: step.when,
            once: step.once,
            every: step.every,
            measured: step.measured,
            request,
            script: step.script,
            set: step.set,
            steps: self.list(step.steps),
            parallel: self.list(step.parallel),
            before: step.before,
            after: step.after,
            extract: extract.unwrap_or_default(),
            checks: step.assertions,
            poll: step.poll,
            think_time: step.wait,
            modifies_data: step.modifies_data,
            ..Step::default()
        }
    }
}

fn request(http: Http, place: Place) -> (Box<Located<Request>>, Extractors) {
    let Http { url, method, headers, query, body, auth, timeout, follow_redirects, modifies_data, response } = http;
    let body = body.map(|body| {
        body.map(|body| match body {
            SuiteBody::Map(body) => body,
            SuiteBody::Scalar(text) => Body { content: Some(text), ..Body::default() },
        })
    });
    let request = Request {
        method,
        url,
        headers,
        query,
        body,
        auth,
        timeout,
        follow_redirects,
        modifies_data,
        max_redirects: None,
    };
    (place.holding(request).into(), response.variables)
}
