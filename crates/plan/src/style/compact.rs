//! The compact style: `get: /path` steps, `${name}` templates and one weighted population.

use std::time::Duration;

use indexmap::IndexMap;
use loadline_expr::{CheckSpec, ExtractFrom, ExtractorSpec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::threshold::Thresholds;
use crate::Span;
use crate::document::Problems;
use crate::model::*;

/// A load test in the compact style.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[schemars(extend("required" = ["scenarios"]))]
pub(crate) struct CompactTest {
    /// For editors.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The file's name unless given.
    name: Option<Text>,
    description: String,
    /// What paths are relative to. It is the variable `base`.
    #[serde(rename = "baseURL", alias = "baseUrl")]
    base_url: Option<Located<Json>>,
    load: Many<Located<Executor>>,
    /// It has no effect: a run uses every core that it is given.
    #[serde(rename = "workersPerAgent")]
    _workers_per_agent: Option<u32>,
    /// The pause after every request: 1s unless given.
    between_requests: Option<Pause>,
    #[serde(alias = "options")]
    http: Options,
    tags: Tags,
    #[serde(alias = "criteria")]
    thresholds: Thresholds,
    #[serde(alias = "variables")]
    vars: Variables,
    secrets: Vec<Text>,
    environments: IndexMap<Text, Environment>,
    data: IndexMap<Text, Data>,
    #[serde(alias = "warmup")]
    warm_up: Option<Located<Span>>,
    seed: Option<u64>,
    auto_accept: Option<Located<u32>>,
    setup: Vec<Located<CompactStep>>,
    scenarios: Vec<Located<CompactScenario>>,
    teardown: Vec<Located<CompactStep>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
struct CompactScenario {
    name: Option<Text>,
    description: String,
    tags: Tags,
    /// Its share of the VUs: 1 unless given.
    weight: Option<Located<u32>>,
    #[serde(alias = "variables")]
    vars: Assignments,
    steps: Vec<Located<CompactStep>>,
}

/// A request or a pause.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
struct CompactStep {
    /// Its name in results. Unless given, it is made from the method and the path.
    name: Option<String>,
    description: String,
    tags: Tags,
    get: Option<Text>,
    post: Option<Text>,
    put: Option<Text>,
    patch: Option<Text>,
    delete: Option<Text>,
    head: Option<Text>,
    options: Option<Text>,
    /// With `url`, in place of a key such as `get`.
    method: Option<Text>,
    url: Option<Text>,
    headers: Pairs,
    query: Pairs,
    /// A JSON body, with templates at any depth.
    json: Option<Located<Json>>,
    form: Option<Located<Pairs>>,
    /// A body that is sent as it is written.
    body: Option<Located<Json>>,
    auth: Option<Located<Auth>>,
    timeout: Option<Located<Span>>,
    follow_redirects: Option<bool>,
    modifies_data: bool,
    /// The statuses to accept. Any other ends the iteration.
    expect: Located<Many<u16>>,
    checks: Many<Check>,
    /// Variables to take from the JSON response, each by a path such as `items.0.id`.
    capture: IndexMap<String, Text>,
    /// In place of the test's.
    between_requests: Option<Pause>,
    think: Option<Pause>,
    when: Option<Text>,
    once: bool,
    every: Option<Located<Span>>,
    measured: Option<bool>,
}

impl CompactTest {
    pub(super) fn into_definition(self, default_name: &str, problems: &mut Problems<'_>) -> Definition {
        let mut variables = self.vars;
        match self.base_url {
            Some(base) => drop(variables.insert(base.place.holding("base".into()), Some(base.value))),
            None => drop(variables.entry("base".to_owned().into()).or_default()),
        }
        let mut load = self.load;
        for executor in load.0.iter_mut().filter(|executor| executor.kind() == ExecutorType::RampingVus) {
            executor.start_vus.get_or_insert(0);
        }
        let http = self.http;
        let options = Options {
            follow_redirects: http.follow_redirects.or(Some(http.max_redirects.is_some())),
            pacing: self.between_requests.or(http.pacing).or(Some(Pause::fixed(Duration::from_secs(1)))),
            end_iteration_on: http.end_iteration_on.or(Some(StopOn::FailedCheck)),
            extracted_values: http.extracted_values.or(Some(ValueLifetime::Iteration)),
            unknown_variables: http.unknown_variables.or(Some(UnknownVariables::Empty)),
            templates: http.templates.or(Some(Templates::Dollar)),
            step_ids: http.step_ids.or(Some(StepIds::Names)),
            ..http
        };
        Definition {
            name: self.name.unwrap_or_else(|| default_name.to_owned().into()),
            description: self.description,
            tags: self.tags,
            variables,
            secrets: self.secrets,
            environments: self.environments,
            data: self.data,
            options,
            load,
            warm_up: self.warm_up,
            seed: self.seed,
            setup: steps(self.setup, problems),
            scenarios: self.scenarios.into_iter().map(|it| it.map(|it| it.into_scenario(problems))).collect(),
            teardown: steps(self.teardown, problems),
            criteria: self.thresholds.into_criteria(problems),
            auto_accept: self.auto_accept,
            ..Definition::default()
        }
    }
}

impl CompactScenario {
    fn into_scenario(self, problems: &mut Problems<'_>) -> Scenario {
        let Self { name, description, tags, weight, vars: variables, steps: written } = self;
        Scenario { name, description, tags, weight, variables, steps: steps(written, problems), ..Scenario::default() }
    }
}

fn steps(written: Vec<Located<CompactStep>>, problems: &mut Problems<'_>) -> Steps {
    written.into_iter().map(|Located { value, place }| place.holding(value.into_step(place, problems))).collect()
}

impl CompactStep {
    fn into_step(mut self, place: Place, problems: &mut Problems<'_>) -> Step {
        let (target, body) = (self.take_target(problems), self.take_body(problems));
        let request = Request {
            headers: self.headers,
            query: self.query,
            body,
            auth: self.auth,
            timeout: self.timeout,
            follow_redirects: self.follow_redirects,
            modifies_data: self.modifies_data,
            ..Request::default()
        };
        let is_pause =
            self.think.is_some() && is_default(&request) && self.expect.is_empty() && self.capture.is_empty();
        if target.is_none() && !is_pause {
            if !problems.has_unread_part(place) {
                problems.error(
                    place,
                    "a step is a request or a pause, and this is neither",
                    "add a key such as `get: /path`, or make it `think: 1s`",
                );
            }
            problems.mark_unread(place);
            return Step::default();
        }
        let expected =
            (!self.expect.is_empty()).then(|| Check(self.expect.map(|statuses| CheckSpec::status_in(&statuses))));
        let capture = |(var, path): (String, Text)| path.map(|path| ExtractorSpec::new(var, ExtractFrom::Path, path));
        Step {
            name: self.name,
            description: self.description,
            tags: self.tags,
            when: self.when,
            once: self.once,
            every: self.every,
            measured: self.measured,
            request: target.map(|(method, url)| place.holding(Request { method, url, ..request }).into()),
            extract: Extractors(self.capture.into_iter().map(capture).collect()),
            checks: Many(expected.into_iter().chain(self.checks.0).collect()),
            pacing: self.between_requests,
            think_time: self.think,
            ..Step::default()
        }
    }

    /// The method and the URL.
    fn take_target(&mut self, problems: &mut Problems<'_>) -> Option<(Option<Text>, Text)> {
        let by_method = [
            ("GET", &mut self.get),
            ("POST", &mut self.post),
            ("PUT", &mut self.put),
            ("PATCH", &mut self.patch),
            ("DELETE", &mut self.delete),
            ("HEAD", &mut self.head),
            ("OPTIONS", &mut self.options),
        ];
        let by_method =
            by_method.into_iter().filter_map(|(method, url)| Some((Some(method.to_owned().into()), url.take()?)));
        let mut targets = by_method.chain(self.url.take().map(|url| (self.method.take(), url)));
        let (method, mut url) = targets.next()?;
        if let Some(place) =
            targets.next().map(|(_, url)| url.place).or(self.method.as_ref().map(|method| method.place))
        {
            problems.error(place, "a step makes one request", "start the next step with `- `");
        }
        let before_query = url.split('?').next().unwrap_or_default();
        if !url.starts_with(['/', '$']) && !before_query.contains("://") {
            url.insert(0, '/');
        }
        Some((method, url))
    }

    fn take_body(&mut self, problems: &mut Problems<'_>) -> Option<Located<Body>> {
        let of_type = |kind| Body { kind: Some(kind), ..Body::default() };
        let text =
            |kind, content: Located<Json>| content.place.holding(Body { content: Some(content), ..of_type(kind) });
        let bodies = [
            self.json.take().map(|json| text(BodyType::Json, json)),
            self.form.take().map(|form| form.map(|fields| Body { fields, ..of_type(BodyType::Form) })),
            self.body.take().map(|body| text(BodyType::Raw, body)),
        ];
        let mut bodies = bodies.into_iter().flatten();
        let body = bodies.next();
        if let Some(second) = bodies.next() {
            problems.error(second.place, "`json`, `form` and `body` exclude each other", "keep one");
        }
        body
    }
}
