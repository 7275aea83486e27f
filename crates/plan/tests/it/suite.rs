//! Suites: several files, hooks, env files and profiles.

use std::time::Duration;

use loadline_plan::program::{Mix, Shape, Step};
use loadline_plan::{Bundle, RunOptions, validate};

use crate::written::*;

const TESTS: &str = "tests: [{name: a, steps: [{http: {url: '{{host}}/{{page}}'}}]}]";

fn with_env(envs: &[(&str, &str)]) -> Bundle {
    files(&[&[("tests/a.yaml", TESTS)], envs].concat())
}

fn step(name: &str) -> String {
    format!("{{name: {name}, http: {{url: 'http://shop.test/'}}}}")
}

fn names(steps: &[Step]) -> Vec<&str> {
    steps.iter().map(|step| &*step.name).collect()
}

fn with_phases(phases: &str) -> Bundle {
    let tests = format!("tests: [{{steps: [{}]}}]", step("s"));
    files(&[("a.yaml", &tests), ("load.yaml", &format!("profiles: {{only: {{phases: [{phases}]}}}}"))])
}

#[test]
fn env_files_lie_over_one_another() {
    let (shared, local) = (
        ("tests/env.yaml", "host: http://shared.test\npage: 007"),
        ("tests/env.local.yaml", "host: http://local.test"),
    );
    let staging = ("tests/env.staging.yaml", "host: http://staging.test");
    let url = |envs: &[_], options| first_url(&built_with(&with_env(envs), options).program);
    assert_eq!(url(&[shared, staging], RunOptions::default()), "http://shared.test/007");
    assert_eq!(url(&[shared, local, staging], RunOptions::default()), "http://local.test/007");
    assert_eq!(url(&[shared, local, staging], in_environment("staging")), "http://staging.test/007");
    assert_eq!(url(&[staging], with_variables(&[("page", "p")])), "http://staging.test/p");
}

#[test]
fn one_env_file_may_hold_several_environments() {
    let sections = "dev: {host: 'http://dev.test'}\nprod: {host: 'http://prod.test'}";
    for text in [
        format!("page: p\n{sections}"),
        format!("default: {{page: p}}\nenvironments: {{{}}}", sections.replace('\n', ", ")),
    ] {
        let bundle = with_env(&[("tests/env.yaml", &text)]);
        assert_eq!(validate(&bundle), []);
        assert_eq!(first_url(&built_with(&bundle, in_environment("prod")).program), "http://prod.test/p");
        refused(&bundle, "choose an environment that gives it one: dev, prod");
    }
}

#[test]
fn a_mapping_that_templates_reach_into_is_a_value() {
    let bundle = files(&[
        ("a.yaml", "tests: [{steps: [{http: {url: 'http://{{api.host}}/'}}]}]"),
        ("env.yaml", "api: {host: shop.test}"),
    ]);
    assert_eq!(first_url(&built(&bundle).program), "http://shop.test/");
}

#[test]
fn a_chosen_env_file_hides_the_others_even_from_within_the_folder() {
    let chosen = "host: http://chosen.test\npage: p";
    let bundle = with_env(&[("tests/env.local.yaml", "host: http://local.test"), ("tests/mine.yaml", chosen)]);
    let bundle = bundle.with_env_file("tests/mine.yaml", chosen.as_bytes());
    assert_eq!((first_url(&built(&bundle).program), validate(&bundle)), ("http://chosen.test/p".into(), vec![]));
}

#[test]
fn hooks_surround_the_tests_of_their_file_or_folder() {
    let hooks = |of: &str| {
        ["before_all", "before_each", "after_each", "after_all"]
            .map(|hook| format!("{hook}: [{}]\n", step(&format!("{of}_{hook}"))))
            .concat()
    };
    let tests = format!("tests: [{{name: same, steps: [{}]}}]", step("own"));
    let program =
        built(&files(&[("a.yaml", &(hooks("file") + &tests)), ("deep/b.yaml", &tests), ("z.yaml", &hooks("folder"))]))
            .program;
    assert_eq!(names(&program.setup.as_ref().unwrap().steps), ["folder_before_all", "file_before_all"]);
    assert_eq!(names(&program.teardown.as_ref().unwrap().steps), ["file_after_all", "folder_after_all"]);
    let [a, b] = &program.scenarios[..] else { panic!() };
    assert_eq!(
        (names(&a.steps), names(&a.finally)),
        (vec!["folder_before_each", "file_before_each", "own"], vec!["file_after_each", "folder_after_each"])
    );
    assert_eq!((&*b.name, names(&b.steps)), ("deep/b.yaml: same", vec!["folder_before_each", "own"]));
}

#[test]
fn a_value_lives_for_one_test_unless_it_is_shared() {
    let suite = |share: &str| {
        let sets = format!(
            "{{http: {{url: 'http://shop.test/', response: {{variables: {{id: 'jq: .response.id'}}}}}}, share: [{share}]}}"
        );
        file(&format!(
            "tests: [{{steps: [{sets}]}}, {{steps: [{{http: {{url: 'http://shop.test/{{{{id}}}}'}}}}]}}]\nprofiles: {{p: {{phases: [{{users: 2, duration: 1s}}]}}}}"
        ))
    };
    refused(&suite(""), "unknown variable `id`");
    let program = built(&suite("id")).program;
    assert!(program.scenarios.iter().all(|scenario| scenario.iteration_slots.is_empty()));
    assert_eq!(program.workloads[0].mix, Mix::InTurnPerVu);
}

#[test]
fn phases_follow_one_another_without_a_gap() {
    let phases = "{type: ramp_up, duration: 10s, start_users: 2, end_users: 6}, {type: constant, duration: 10s, users: 9}, {type: ramp_down, duration: 10s}, {duration: 5s, rate: 40, max_users: 7}";
    let compiled = built(&with_phases(phases));
    let [closed, open] = &compiled.program.workloads[..] else { panic!() };
    let Shape::Vus { ramp, .. } = &closed.shape else { panic!() };
    assert_eq!([0, 5, 10, 19, 25].map(|at| ramp.level_at(Duration::from_secs(at))), [2.0, 4.0, 9.0, 9.0, 4.5]);
    let Shape::Arrivals { ramp, max_vus: 7 } = &open.shape else { panic!() };
    assert_eq!((open.start, ramp.arrival_count(), open.mix), (Duration::from_secs(30), 200, Mix::InTurn));
    assert_eq!(compiled.outline.load, "up to 9 VUs over 30s; 40 iterations/s for 5s, on at most 7 VUs, after 30s");
}

#[test]
fn a_run_chooses_among_several_profiles_and_gets_its_thresholds() {
    let profile = |limit| {
        format!(
            "{{phases: [{{users: 1, duration: 1s}}], thresholds: [{{metric: p95_latency_ms, operator: lte, value: {limit}}}, {{metric: error_rate, operator: lt, value: 0.5}}]}}"
        )
    };
    let bundle = with_phases("")
        .with_profiles("mine.yaml", format!("profiles: {{a: {}, b: {}}}", profile(10), profile(20)).into_bytes());
    assert_eq!(validate(&bundle), []);
    refused(&bundle, "choose one of: a, b");
    let outline = built_with(&bundle, RunOptions { profile: Some("b".into()), ..RunOptions::default() }).outline;
    assert_eq!(
        outline.criteria.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["req_duration p(95)<=20", "iteration_failed rate<0.5"]
    );
    refused_with(&bundle, RunOptions { profile: Some("only".into()), ..RunOptions::default() }, "no profile `only`");
}

#[test]
fn the_hierarchy_format_is_refused_by_name() {
    for text in ["plan: {name: p}", "scenarios: [{name: s, cases: []}]", "testcases: [{name: c}]"] {
        refused(&file(text), "plan, scenario and case files are not supported");
    }
}
