//! The compact style.

use std::time::Duration;

use loadline_plan::program::{Mix, Pause};
use loadline_plan::{Bundle, Compiled};

use crate::written::*;

fn compact(top: &str, steps: &str) -> Bundle {
    file(&format!(
        "baseURL: http://shop.test/\nload: {{vus: 1, duration: 1s}}\n{top}\nscenarios:\n- steps: [{steps}]\n"
    ))
}

fn between(min: u64, max: u64) -> Option<Pause> {
    Some(Pause { min: Duration::from_millis(min), max: Duration::from_millis(max) })
}

#[test]
fn its_differences_are_options_of_the_one_model() {
    let Compiled { program, outline, warnings } =
        built(&compact("", "{get: '/a/${nobody}/{{b}}', capture: {id: items.0.id}}"));
    let scenario = &program.scenarios[0];
    assert_eq!(first_url(&program), "http://shop.test/a//{{b}}");
    assert!(lines(&warnings).contains("unknown variable `nobody`"));
    assert!(scenario.stops_on_failure && scenario.goes_on_after_failed_request);
    assert_eq!(scenario.iteration_slots, [program.names.get("id").unwrap()]);
    assert_eq!((first_request(&program).max_redirects, scenario.steps[0].pacing), (0, between(1000, 1000)));
    assert_eq!((&*outline.name, &*outline.pacing), ("test", "1s after each request"));
}

#[test]
fn a_step_may_shorten_or_drop_the_pause() {
    let steps = "{get: /a}, {get: /b, betweenRequests: 50ms}, {get: /c, betweenRequests: '0'}, {think: 1s-2s}";
    let program = built(&compact("betweenRequests: 200ms-400ms", steps)).program;
    let pauses: Vec<_> = program.scenarios[0].steps.iter().map(|step| (step.pacing, step.think)).collect();
    assert_eq!(pauses, [(between(200, 400), None), (between(50, 50), None), (None, None), (None, between(1000, 2000))]);
}

#[test]
fn paths_that_differ_in_an_identifier_are_one_step() {
    let paths = [
        "/users/1",
        "/users/2",
        "/users/${__vu}",
        "/users/9f1c2b7e-0d54-4c1a-8a57-3f2f6f1a9b10",
        "/api/v2/feed?page=1",
        "http://other.test",
    ];
    let outline = built(&compact("", &paths.map(|path| format!("{{get: '{path}'}}")).join(","))).outline;
    assert_eq!(
        outline.steps.iter().map(|step| &*step.name).collect::<Vec<_>>(),
        ["GET /users/*", "GET /api/v2/feed", "GET /"]
    );
}

#[test]
fn the_base_url_is_the_variable_base() {
    for name in ["base", "baseURL"] {
        let compiled = built_with(&compact("", "{get: a}"), with_variables(&[(name, "http://other.test/v1")]));
        assert_eq!((first_url(&compiled.program), compiled.warnings), ("http://other.test/v1/a".into(), vec![]));
    }
    refused(&file("scenarios: [{steps: [{get: /a}]}]"), "set `baseURL`");
}

#[test]
fn a_value_from_a_step_that_runs_once_outlives_the_iteration() {
    let program =
        built(&compact("", "{post: /login, once: true, capture: {token: token}}, {get: '/${token}'}")).program;
    assert_eq!(program.scenarios[0].iteration_slots, []);
}

#[test]
fn weights_split_one_population() {
    let text = "baseURL: http://shop.test\nload: {executor: ramping-vus, stages: [{duration: 1s, target: 4}]}\nscenarios: [{weight: 3, steps: [{get: /a}]}, {steps: [{get: /b}]}]";
    let workloads = built(&file(text)).program.workloads;
    assert_eq!(
        (workloads.len(), &workloads[0].scenarios[..], workloads[0].mix),
        (1, &[(0, 3), (1, 1)][..], Mix::ByWeight)
    );
}

#[test]
fn thresholds_in_either_form_become_criteria() {
    let top = "thresholds: [{metric: http_req_duration, stat: p99.9, op: '<=', value: 250}, {metric: http_reqs, expr: 'rate>-5%', type: changeFromBaseline}]";
    let criteria: Vec<_> = built(&compact(top, "{get: /a}")).outline.criteria.iter().map(ToString::to_string).collect();
    assert_eq!(criteria, ["req_duration p(99.9)<=250", "reqs rate>-5% (changeFromBaseline)"]);
}
