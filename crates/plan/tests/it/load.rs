//! Executors, scale, warm-up and the choice of scenarios.

use std::time::Duration;

use loadline_plan::program::{Mix, Shape};
use loadline_plan::{Bundle, Compiled, Mode, QuickLook, Ramp, RunOptions, Stage};

use crate::written::*;

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn scenarios(top: &str, keys: &[&str]) -> Bundle {
    let scenarios: String =
        keys.iter().map(|keys| format!("- {{{keys}, steps: [{{request: {{url: 'http://shop.test/'}}}}]}}\n")).collect();
    file(&format!("name: t\n{top}\nscenarios:\n{scenarios}"))
}

fn scaled(executor: &str, scale: f64) -> Shape {
    let options = RunOptions { scale: Some(scale), ..RunOptions::default() };
    built_with(&scenarios("", &[&format!("executor: {{{executor}}}")]), options).program.workloads.remove(0).shape
}

#[test]
fn the_six_executors_have_the_defaults_of_k6() {
    let (graceful_ramp_down, max_duration) = (seconds(30), seconds(600));
    let to = |start, target| Ramp { start, stages: vec![Stage { duration: seconds(90), target }] };
    let cases = [
        ("constant-vus", "duration: 1m30s", Shape::Vus { ramp: to(1.0, 1.0), graceful_ramp_down }),
        (
            "ramping-vus",
            "stages: [{duration: 90000, target: 8}]",
            Shape::Vus { ramp: to(1.0, 8.0), graceful_ramp_down },
        ),
        ("shared-iterations", "vus: 2, iterations: 5", Shape::SharedIterations { vus: 2, iterations: 5, max_duration }),
        ("per-vu-iterations", "vus: 2", Shape::PerVuIterations { vus: 2, iterations: 1, max_duration }),
        (
            "constant-arrival-rate",
            "rate: 120, timeUnit: 1m, duration: 90s, preAllocatedVUs: 4",
            Shape::Arrivals { ramp: to(2.0, 2.0), max_vus: 4 },
        ),
        (
            "ramping-arrival-rate",
            "maxVUs: 9, stages: [{duration: 90s, target: 8}]",
            Shape::Arrivals { ramp: to(0.0, 8.0), max_vus: 9 },
        ),
    ];
    for (kind, keys, shape) in cases {
        assert_eq!(scaled(&format!("type: {kind}, {keys}"), 1.0), shape);
        if kind != "per-vu-iterations" {
            assert_eq!(scaled(keys, 1.0), shape, "the keys alone say {kind}");
        }
    }
}

#[test]
fn scale_multiplies_the_load_and_not_its_length() {
    assert_eq!(scaled("vus: 10, duration: 5s", 0.5), scaled("vus: 5, duration: 5s", 1.0));
    assert_eq!(scaled("vus: 1, duration: 5s", 0.1), scaled("vus: 1, duration: 5s", 1.0));
    assert_eq!(scaled("rate: 5, maxVUs: 4, duration: 5s", 1.5), scaled("rate: 7.5, maxVUs: 6, duration: 5s", 1.0));
    assert_eq!(scaled("vus: 2, iterations: 10", 3.0), scaled("vus: 6, iterations: 30", 1.0));
    assert_eq!(
        scaled("type: per-vu-iterations, vus: 2, iterations: 10", 3.0),
        scaled("type: per-vu-iterations, vus: 6, iterations: 10", 1.0)
    );
    for (scale, words) in [(0.0, "more than 0"), (f64::NAN, "more than 0"), (1e300, "limit of 1000000")] {
        refused_with(
            &scenarios("", &["executor: {duration: 1s}"]),
            RunOptions { scale: Some(scale), ..RunOptions::default() },
            words,
        );
    }
}

#[test]
fn the_outline_sums_scenarios_that_overlap() {
    let ramp = "name: a, executor: {stages: [{duration: 10s, target: 4}, {duration: 20s, target: 4}]}";
    let others = [
        "name: b, startTime: 5s, executor: {rate: 2, maxVUs: 3, duration: 5s}",
        "name: c, executor: {vus: 5, duration: 10s, startTime: 30s}",
    ];
    let outline = built(&scenarios("warmUp: 10s", &[ramp, others[0], others[1]])).outline;
    assert_eq!(
        (outline.planned_duration, outline.levels_off_at, outline.warm_up),
        (Some(seconds(40)), Some(seconds(10)), seconds(10))
    );
    assert_eq!((outline.max_vus, outline.uses_arrival_rate, outline.fixed_throughput), (7, true, false));
    assert_eq!(
        outline.load,
        "a: up to 4 VUs over 30s; b: 2 iterations/s for 5s, on at most 3 VUs, after 5s; c: 5 VUs for 10s, after 30s"
    );
}

#[test]
fn a_warm_up_must_leave_something_to_judge() {
    refused(&scenarios("warmUp: 5s", &["executor: {duration: 5s}"]), "covers the whole load");
}

#[test]
fn a_functional_run_takes_each_chosen_scenario_once() {
    let bundle = scenarios(
        "warmUp: 1s\ncriteria: [{metric: reqs, expr: count>0, filter: {scenario: b}}]",
        &[
            "name: a, tags: [x], executor: {vus: 9, duration: 9s}",
            "name: b, executor: {duration: 9s}",
            "name: c, tags: [y], executor: {duration: 9s}",
        ],
    );
    let options = RunOptions { mode: Mode::Functional, tags: vec!["x,y".into()], ..RunOptions::default() };
    let Compiled { program, outline, .. } = built_with(&bundle, options);
    assert_eq!(program.scenarios.iter().map(|scenario| &*scenario.name).collect::<Vec<_>>(), ["a", "c"]);
    assert_eq!(
        (&program.workloads[0].scenarios[..], program.workloads[0].mix),
        (&[(0, 1), (1, 1)][..], Mix::InTurnPerVu)
    );
    assert_eq!(
        (outline.planned_iterations, outline.max_vus, program.warm_up, program.traced),
        (Some(2), 1, Duration::ZERO, true)
    );
    refused_with(&bundle, RunOptions { tags: vec!["z".into()], ..RunOptions::default() }, "no tag `z` (it has: x, y)");
    refused_with(&bundle, RunOptions { scenario: Some("d".into()), ..RunOptions::default() }, "no scenario `d`");
}

#[test]
fn a_test_without_a_load_runs_once_and_says_so() {
    let compiled = built(&scenarios("", &["name: a"]));
    assert_eq!((compiled.outline.planned_iterations, &*compiled.outline.load), (Some(1), "once, by 1 VU"));
    assert!(lines(&compiled.warnings).contains("no load is given"));
}

#[test]
fn a_quick_look_is_an_ordinary_test() {
    let look = QuickLook {
        url: "http://ann:pw@shop.test/a?key=1".into(),
        vus: Some(3),
        duration: Some(seconds(2)),
        ..QuickLook::default()
    };
    let outline = built(&look.bundle()).outline;
    assert_eq!((&*outline.name, &*outline.load), ("http://shop.test/a", "3 VUs for 2s"));
    let program = built(&QuickLook { body: Some("{\"a\": 1}".into()), rate: Some(5.0), ..look }.bundle()).program;
    assert_eq!(first_request(&program).method, "POST");
    assert_eq!(headers(&program, first_request(&program)), ["Content-Type: application/json"]);
    assert!(matches!(program.workloads[0].shape, Shape::Arrivals { max_vus: 3, .. }));
}

#[test]
fn a_file_of_profiles_replaces_the_load_of_a_test_in_any_style() {
    let bundle = scenarios("", &["executor: {duration: 9s}"]);
    let profiles = b"profiles: {light: {phases: [{users: 2, duration: 1s}]}}";
    assert_eq!(built(&bundle.clone().with_profiles("load.yaml", &profiles[..])).outline.load, "2 VUs for 1s");
    refused(&bundle.with_profiles("load.yaml", &b""[..]), "`profiles` is required");
}
