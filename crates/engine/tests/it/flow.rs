//! The way through a scenario's steps.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::time::Duration;

use loadline_metrics::names;

use crate::harness::{Test, get};
use crate::stub::{Stub, answer, ok};

#[test]
fn a_once_step_runs_again_until_it_has_found_its_value() {
    let stub = Stub::start(|seen| match (seen.target.as_str(), seen.number) {
        ("/login", 0) => vec![answer(500, "", "")],
        ("/login", 2) => ok("{}"),
        _ => ok(r#"{"id": 7}"#),
    });
    let steps = ["{request: {url: /login}, once: true, extract: {id: $.id}}", &get("/use?id={{id}}")].join(",");
    Test::new(&stub.url, "iterations: 4", &steps).run();
    assert_eq!(stub.targets(), ["/login", "/use?id=", "/login", "/use?id=", "/login", "/use?id=7", "/use?id=7"]);
}

#[test]
fn a_login_repeats_on_a_timer_and_stays_out_of_the_metrics() {
    let stub = Stub::start(|seen| ok(format!(r#"{{"id": {}}}"#, seen.number)));
    let steps = "{id: login, request: {url: /login}, every: 700ms, measured: false, extract: {id: $.id}},
        {id: use, request: {url: '/use/{{id}}'}, thinkTime: 20ms}";
    let ran = Test::new(&stub.url, "vus: 1, duration: 2s", steps).run().clean();
    let logins = stub.targets().iter().filter(|target| *target == "/login").count();
    assert!((2..=3).contains(&logins));
    assert_eq!(stub.targets().into_iter().collect::<BTreeSet<_>>().len(), logins + 1, "each login gave a new value");
    assert_eq!((ran.requests_of("login"), ran.count(names::REQS)), (0, (stub.seen().len() - logins) as u64));
}

#[test]
fn after_a_failed_check_the_iteration_goes_on_or_ends_as_the_test_says() {
    for (stop_on, expected) in [("nothing", &["/a", "/b", "/last"][..]), ("failedCheck", &["/a", "/last"])] {
        let stub = Stub::start(|_| ok("no"));
        let scenario = "scenarios: [{executor: {iterations: 1}, finally: [{request: {url: /last}}],
            steps: [{request: {url: /a}, checks: [{type: bodyContains, value: 'yes'}]}, {request: {url: /b}}]}]";
        let ran = Test::defined(&stub.url, scenario).with(&format!("options: {{endIterationOn: {stop_on}}}")).run();
        assert_eq!(stub.targets(), expected);
        assert_eq!((ran.rate(names::ITERATION_FAILED), ran.rate(names::REQ_FAILED).0), ((1, 1), 0));
    }
}

#[test]
fn in_the_compact_style_a_failed_request_ends_the_iteration_only_if_a_check_says_so() {
    let stub = Stub::start(|_| vec![answer(404, "", "")]);
    let steps = "[{get: /unchecked}, {get: /checked, expect: [200]}, {get: /never}]";
    let definition =
        format!("name: t\nbaseURL: {}\nbetweenRequests: '0'\nscenarios: [{{name: s, steps: {steps}}}]", stub.url);
    assert_eq!(Test::of_file(&definition).run().rate(names::ITERATION_FAILED), (1, 1));
    assert_eq!(stub.targets(), ["/unchecked", "/checked"]);
}

#[test]
fn a_status_that_a_check_expects_is_no_failure_and_any_other_is() {
    let stub = Stub::start(|seen| vec![answer(seen.target[1..].parse().unwrap(), "", "")]);
    let steps = "{request: {url: /404}, checks: [{type: status, value: 404}]}, {request: {url: /200}, checks: [{type: status, value: 404}]}";
    let ran = Test::once(&stub.url, steps).run();
    assert_eq!((ran.rate(names::REQ_FAILED), ran.steps()[0].failed, ran.steps()[1].failed), ((1, 2), false, true));
}

#[test]
fn pauses_are_taken_and_left_out_of_the_iterations_duration() {
    let stub = Stub::start(|_| ok(""));
    let ran = Test::new(&stub.url, "iterations: 2", "{request: {url: /a}, thinkTime: 600ms}, {request: {url: /b}}")
        .with("options: {pacing: 200ms}")
        .run()
        .clean();
    let seen = stub.seen();
    assert!(
        seen[1].at - seen[0].at >= Duration::from_millis(800) && seen[2].at - seen[1].at >= Duration::from_millis(200)
    );
    assert!(ran.timing(names::ITERATION_DURATION).min() < Some(600.0));
}

#[test]
fn conditions_and_loops_choose_and_repeat_steps() {
    let stub = Stub::start(|seen| ok(format!(r#"{{"n": {}, "list": [{{"sku": "a"}}, {{"sku": "b"}}]}}"#, seen.number)));
    let steps = "{request: {url: /start}, extract: {n: $.n, list: $.list}},
        {when: n == 1, request: {url: /skipped}},
        {loop: {times: 2, index: i, steps: [{request: {url: '/times/{{i}}'}}]}},
        {loop: {each: '{{list}}', as: product, steps: [{request: {url: '/each/{{product.sku}}'}}]}},
        {loop: {while: n < 6, steps: [{request: {url: /while}, extract: {n: $.n}}]}}";
    let ran = Test::once(&stub.url, steps).run().clean();
    assert_eq!(stub.targets(), ["/start", "/times/0", "/times/1", "/each/a", "/each/b", "/while", "/while"]);
    assert!(ran.steps()[1].skipped);
    let ran = Test::once(&stub.url, "{loop: {while: 1 < 2, limit: 3, steps: [{request: {url: /}}]}}").run();
    assert_eq!((ran.count(names::REQS), ran.causes(), ran.traces[0].failed), (3, vec!["loop failed".into()], true));
}

#[test]
fn polling_ends_when_its_condition_holds_and_fails_when_time_is_up() {
    let stub = Stub::start(|seen| if seen.number == 2 { ok(r#"{"done": true}"#) } else { vec![answer(404, "", "")] });
    let step = |timeout| {
        format!("{{request: {{url: /}}, poll: {{until: response.done == true, every: 10ms, timeout: {timeout}}}}}")
    };
    let ran = Test::once(&stub.url, &step("30s")).run().clean();
    assert_eq!((ran.rate(names::REQ_FAILED), ran.rate(names::CHECKS)), ((0, 3), (1, 1)));
    let ran = Test::once(&stub.url, &step("100ms")).run();
    assert_eq!((ran.rate(names::CHECKS), ran.rate(names::ITERATION_FAILED)), ((0, 1), (1, 1)));
}

#[test]
fn a_parallel_group_sends_at_once_and_shares_what_it_extracts() {
    let all_three = Barrier::new(3);
    let stub = Stub::start(move |seen| {
        if seen.number < 3 {
            all_three.wait();
        }
        ok(format!(r#"{{"v": "{}"}}"#, &seen.target[1..]))
    });
    let steps = "{parallel: [{request: {url: /a}, extract: {a: $.v}}, {request: {url: /b}, extract: {b: $.v}}, {request: {url: /c}}]},
        {request: {url: '/{{a}}{{b}}'}}";
    Test::once(&stub.url, steps).run().clean();
    assert_eq!(stub.targets()[3], "/ab");
}

#[test]
fn setup_and_teardown_run_once_unmeasured_and_every_vu_gets_setups_values() {
    let stub = Stub::start(|_| ok(r#"{"id": 42}"#));
    let ran = Test::new(&stub.url, "vus: 4, iterations: 4", &get("/load/{{id}}"))
        .with("setup: [{request: {url: /setup}, extract: {id: $.id}}]")
        .with("teardown: [{request: {url: '/teardown/{{id}}'}}]")
        .run()
        .clean();
    assert_eq!(stub.targets(), ["/setup", "/load/42", "/load/42", "/load/42", "/load/42", "/teardown/42"]);
    assert_eq!(ran.count(names::REQS), 4);
}

#[test]
fn a_pause_at_the_end_of_setup_holds_the_load_back() {
    let stub = Stub::start(|_| ok(""));
    Test::new(&stub.url, "iterations: 1", &get("/"))
        .with("setup: [{request: {url: /}, thinkTime: 300ms}]")
        .run()
        .clean();
    assert!(stub.seen()[1].at - stub.seen()[0].at >= Duration::from_millis(300));
}

#[test]
fn a_failed_setup_says_which_step_failed_and_why() {
    let stub = Stub::start(|_| vec![answer(503, "", "closed")]);
    let ran =
        Test::new(&stub.url, "iterations: 1", &get("/")).with("setup: [{id: seed, request: {url: /setup}}]").run();
    let expected = format!("setup failed at the step seed: status 503: GET {}/setup: HTTP/1.1 503 closed", stub.url);
    assert_eq!((ran.error, stub.seen().len()), (Some(expected), 1));
}

#[test]
fn rows_are_taken_in_order_and_unique_ones_once_until_they_run_out() {
    let run = |order: &str, executor| {
        let stub = Stub::start(|_| ok(""));
        let test = Test::new(&stub.url, executor, &get("/{{users.id}}")).file("users.csv", "id\n007\n008\n009\n");
        (test.with(&format!("data: {{users: {{file: users.csv, order: {order}}}}}")).run(), stub.targets())
    };
    assert_eq!(run("sequential", "iterations: 4").1, ["/007", "/008", "/009", "/007"]);
    assert_eq!(run("unique", "vus: 2, iterations: 3").0.error, None);
    let (ran, mut targets) = run("unique", "vus: 2, duration: 10m");
    targets.sort();
    assert_eq!(targets, ["/007", "/008", "/009"]);
    assert_eq!(ran.error.unwrap(), "the data `users` ran out of unique rows: all 3 were used");
}

#[test]
fn a_seed_repeats_random_values_and_without_one_they_differ() {
    let sent = |seed: &str| {
        let stub = Stub::start(|_| ok(""));
        Test::new(&stub.url, "iterations: 2", &get("/{{$uuid}}/{{fake.email}}")).with(seed).run().clean();
        stub.targets()
    };
    assert_eq!(sent("seed: 5"), sent("seed: 5"));
    assert_ne!(sent("seed: 5"), sent("seed: 6"));
    assert_ne!(sent(""), sent(""));
}

#[test]
fn custom_metrics_take_values_from_answers() {
    let stub = Stub::start(|seen| ok(format!(r#"{{"n": {}, "hit": {}}}"#, seen.number + 1, seen.number == 0)));
    let step = "{request: {url: /}, extract: {n: $.n, hit: $.hit}, record: {items: '{{n}}', depth: '{{n}}', db: '{{n}}', cached: '{{hit}}'}}";
    let metrics = "metrics: {items: counter, depth: gauge, db: timing, cached: rate}";
    let ran = Test::new(&stub.url, "iterations: 3", step).with(metrics).run().clean();
    assert_eq!((ran.count("items"), ran.timing("db").avg(), ran.rate("cached")), (6, Some(2.0), (1, 3)));
    assert_eq!(ran.measured.series.gauge("depth").map(|gauge| (gauge.min, gauge.last)), Some((1.0, 3.0)));
}

#[test]
fn a_step_that_cannot_make_its_value_counts_as_a_failed_check() {
    let stub = Stub::start(|_| ok(""));
    let steps = "{set: {word: a}}, {set: {n: '{{word | number}}'}}, {loop: {each: '{{word}}', steps: [{set: {b: 1}}]}}";
    assert_eq!(Test::new(&stub.url, "iterations: 3", steps).run().rate(names::CHECKS), (0, 6));
}

#[test]
fn a_scenario_whose_variables_cannot_be_set_fails_a_check() {
    let stub = Stub::start(|_| ok(""));
    let scenario = "scenarios: [{executor: {iterations: 2}, variables: {n: '{{word | number}}'},
        steps: [{request: {url: '/{{n}}'}}]}]";
    let ran = Test::defined(&stub.url, scenario).variable("word", "many").run();
    assert_eq!((ran.rate(names::CHECKS), ran.causes(), stub.seen().len()), ((0, 2), vec!["bad value".into()], 0));
}
