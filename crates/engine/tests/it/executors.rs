use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use loadline_metrics::names;

use crate::harness::{Test, get};
use crate::stub::{Stub, ok, ok_after};

fn tally(stub: &Stub) -> BTreeMap<String, usize> {
    let mut tally = BTreeMap::new();
    stub.targets().into_iter().for_each(|target| *tally.entry(target).or_default() += 1);
    tally
}

#[test]
fn shared_iterations_run_exactly_so_often() {
    let stub = Stub::start(|_| ok(""));
    let ran = Test::new(&stub.url, "vus: 7, iterations: 100", &get("/")).run().clean();
    assert_eq!((stub.seen().len(), ran.count(names::ITERATIONS), ran.count(names::DROPPED_ITERATIONS)), (100, 100, 0));
}

#[test]
fn per_vu_iterations_number_their_vus_and_iterations() {
    let stub = Stub::start(|_| ok(""));
    Test::new(&stub.url, "type: per-vu-iterations, vus: 3, iterations: 2", &get("/{{__VU}}/{{__ITER}}")).run().clean();
    assert_eq!(tally(&stub), ["/1/0", "/1/1", "/2/0", "/2/1", "/3/0", "/3/1"].map(|target| (target.into(), 1)).into());
}

#[test]
fn planned_iterations_are_those_started_and_those_dropped() {
    let stub = Stub::start(|_| ok_after(150));
    for (executor, planned) in [
        ("rate: 100, duration: 1500ms, maxVUs: 3", 150),
        ("startRate: 0, stages: [{duration: 1s, target: 100}], maxVUs: 1", 50),
        ("vus: 2, iterations: 90, maxDuration: 500ms", 90),
        ("type: per-vu-iterations, vus: 3, iterations: 20, maxDuration: 500ms", 60),
    ] {
        let before = stub.seen().len() as u64;
        let ran = Test::new(&stub.url, executor, &get("/")).run().clean();
        let (started, dropped) = (ran.count(names::ITERATIONS), ran.count(names::DROPPED_ITERATIONS));
        assert!(started > 0 && dropped > 0, "{executor}");
        assert_eq!((started + dropped, stub.seen().len() as u64 - before), (planned, started), "{executor}");
    }
}

#[test]
fn an_arrival_rate_holds_however_slow_the_target_is() {
    let stub = Stub::start(|_| ok_after(400));
    let ran = Test::new(&stub.url, "rate: 40, duration: 1s", &get("/")).run().clean();
    assert_eq!((ran.count(names::REQS), ran.count(names::DROPPED_ITERATIONS)), (40, 0));
    assert!(ran.count(names::STARTED_VUS) >= 16);
}

#[test]
fn a_stall_shows_in_the_latency_from_the_planned_start() {
    let stub = Stub::start(|seen| ok_after(if seen.number == 5 { 2000 } else { 0 }));
    let ran = Test::new(&stub.url, "rate: 50, duration: 3s, maxVUs: 1", &get("/")).run().clean();
    let (service, latency) = (ran.timing(names::REQ_DURATION), ran.timing(names::REQ_LATENCY));
    assert!(latency.max() >= Some(2000.0) && latency.percentile(90.0) > Some(500.0), "{:?}", latency.summary());
    assert!(service.percentile(90.0) < Some(250.0), "service time alone would hide it");
}

#[test]
fn a_graceful_stop_lets_requests_finish_and_what_it_cuts_off_is_no_error() {
    let stub = Stub::start(|seen| ok_after(if seen.target == "/slow" { 20_000 } else { 300 }));
    let ran = Test::new(&stub.url, "vus: 4, duration: 400ms", &get("/")).run().clean();
    assert_eq!((ran.count(names::REQS), ran.count(names::INTERRUPTED_REQS)), (stub.seen().len() as u64, 0));
    let ran = Test::new(&stub.url, "vus: 4, duration: 400ms, gracefulStop: 0s", &get("/slow")).run().clean();
    assert_eq!((ran.count(names::INTERRUPTED_REQS), ran.rate(names::REQ_FAILED)), (4, (0, 0)));
}

#[test]
fn ramping_vus_join_one_by_one_and_a_ramp_down_cuts_off_after_its_grace() {
    let stub = Stub::start(|_| Vec::new());
    let stages = "startVUs: 0, gracefulRampDown: 100ms, stages: [{duration: 900ms, target: 3}, {duration: 900ms, target: 0}, {duration: 400ms, target: 0}]";
    let started = Instant::now();
    let ran = Test::new(&stub.url, stages, &get("/{{__VU}}")).run().clean();
    assert_eq!((tally(&stub).len(), ran.count(names::INTERRUPTED_REQS)), (3, 3));
    for seen in stub.seen() {
        assert!(seen.at - started >= Duration::from_millis(300) * seen.target[1..].parse().unwrap());
    }
    assert!(ran.measured.duration < Duration::from_secs(20), "the graceful stop of 30 s does not apply");
    assert_eq!(ran.measured.series.gauge(names::VUS).unwrap().max, 3.0);
}

#[test]
fn scenarios_run_side_by_side_from_their_own_start_with_vus_of_their_own() {
    let stub = Stub::start(|_| ok(""));
    let scenarios = "scenarios:
      - {name: late, executor: {iterations: 1, startTime: 600ms}, steps: [{request: {url: '/late/{{__VU}}'}}]}
      - {name: early, executor: {iterations: 1}, steps: [{request: {url: '/early/{{__VU}}'}}]}";
    let started = Instant::now();
    Test::defined(&stub.url, scenarios).run().clean();
    assert_eq!(stub.targets(), ["/early/2", "/late/1"]);
    assert!(stub.seen()[1].at - started >= Duration::from_millis(600));
}

#[test]
fn weights_split_a_population_and_a_vu_keeps_its_scenario() {
    let definition = |load: &str| {
        format!(
            "load: {{{load}}}\nscenarios:
              - {{name: a, weight: 3, steps: [{}]}}
              - {{name: b, steps: [{}]}}",
            get("/a/{{__VU}}"),
            get("/b/{{__VU}}")
        )
    };
    for load in ["type: per-vu-iterations, vus: 8, iterations: 5", "rate: 80, duration: 500ms"] {
        let stub = Stub::start(|_| ok(""));
        Test::defined(&stub.url, &definition(load)).run().clean();
        let of = |scenario| stub.targets().iter().filter(|target| target.starts_with(scenario)).count();
        assert_eq!((of("/a"), of("/b")), (30, 10), "{load}");
        assert!(
            stub.targets()
                .iter()
                .all(|target| !(target.starts_with("/a") && tally(&stub).contains_key(&target.replace('a', "b"))))
        );
    }
}

#[test]
fn a_warm_up_is_measured_apart() {
    let stub = Stub::start(|seen| ok_after(if seen.number == 0 { 1200 } else { 5 }));
    let ran = Test::new(&stub.url, "vus: 1, duration: 2s", &get("/")).with("warmUp: 1s").run().clean();
    assert_eq!(ran.measured.warm_up.counter(names::REQS), 1.0, "it began in the warm-up, though it ended later");
    assert_eq!(ran.count(names::REQS) + 1, stub.seen().len() as u64);
    assert!(ran.timing(names::REQ_DURATION).max() < Some(1200.0));
}

#[test]
fn a_stop_ends_pauses_and_runs_the_teardown_and_an_abort_cuts_requests_off() {
    let stub = Stub::start(|seen| if seen.target == "/hang" { Vec::new() } else { ok("") });
    let test = Test::new(
        &stub.url,
        "vus: 2, duration: 10m",
        "{request: {url: /first}, thinkTime: 5m}, {request: {url: /never}}",
    );
    let signals = test.signals.clone();
    let ran = test.with("teardown: [{request: {url: /teardown}}]").run_watching(|_| signals.stop.cancel()).clean();
    assert_eq!(
        (stub.targets(), ran.count(names::INTERRUPTED_ITERATIONS)),
        (["/first", "/first", "/teardown"].map(String::from).into(), 2)
    );
    let test = Test::new(&stub.url, "vus: 2, duration: 10m", &get("/hang"));
    let signals = test.signals.clone();
    assert_eq!(test.run_watching(|_| signals.abort.cancel()).clean().count(names::INTERRUPTED_REQS), 2);
}

#[test]
fn a_scenario_with_nothing_left_to_send_still_ends() {
    let stub = Stub::start(|_| ok(""));
    let ran = Test::new(&stub.url, "vus: 4, duration: 300ms", "{request: {url: /}, once: true}").run().clean();
    assert_eq!(ran.count(names::REQS), 4);
}

#[test]
fn the_time_that_vus_queue_for_their_thread_shows_as_lag() {
    // Each turn is short, so only the length of the queue can make a lag: 400 VUs a thread, at 1 ms or more each.
    let steps =
        "{thinkTime: 500ms}, {script: 'for (const end = Date.now() + 2; Date.now() < end; );'}, {thinkTime: 100ms}";
    let ran = Test::new("http://unused.test", "type: per-vu-iterations, vus: 800, iterations: 1", steps).run().clean();
    let lag = ran.timing(names::GENERATOR_LAG);
    assert!(lag.max() > Some(200.0), "{:?}", lag.summary());
}
