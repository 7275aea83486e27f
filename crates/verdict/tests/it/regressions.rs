//! The built-in `regression` criteria on whole runs, with confirming rounds.

use std::time::Duration;

use loadline_verdict::Verdict::{Failed, Passed};
use loadline_verdict::{AlertEvent, Confirmation, Ending, NoticeKind, Outcome, Round, Standing, judge, next_round};
use serde_json::json;

use crate::bench::*;

const LATENCY: &str = "req_duration p(95) (regression)";
const THROUGHPUT: &str = "reqs rate (regression)";
const ERRORS: &str = "req_failed rate (regression)";

fn settled(millis: f64) -> Bench {
    let mut bench = Bench::new(1, json!([])).scheduled();
    bench.run_all([millis; 8]);
    bench
}

fn blamed(bench: &Bench) -> Vec<&str> {
    bench.alerts[0].details.as_ref().unwrap().steps.iter().map(|step| step.id.as_str()).collect()
}

#[test]
fn it_takes_five_earlier_runs() {
    let mut bench = Bench::new(1, json!([]));
    bench.run_all([20.0; 4]);
    let fifth = bench.judge(steady(&[90.0]));
    assert_eq!((fifth.verdict, named(&fifth, LATENCY).outcome), (Passed, Outcome::NoBaseline));
    assert_eq!(bench.run_all([20.0, 90.0]), [Passed, Failed]);
}

#[test]
fn a_few_wild_runs_do_not_excuse_a_tenfold_slowdown() {
    let mut bench = Bench::new(1, json!([]));
    bench.run_all([4.0, 2.2, 0.2, 1.5, 0.25, 0.6]);
    assert_eq!([5.0, 40.0].map(|millis| bench.judge(steady(&[millis])).verdict), [Passed, Failed]);
}

#[test]
fn forty_unchanged_runs_raise_nothing_and_the_fastest_step_is_named_when_it_slows() {
    for seed in 0..8 {
        let (mut bench, mut dice) = (Bench::new(3, json!([])).scheduled(), Dice::new(seed));
        for (runs, first_step) in [(40, 20.0), (4, 25.0), (2, 20.0)] {
            for _ in 0..runs {
                let judgement = bench.run_with(|| dice.round(&[first_step, 30.0, 60.0]));
                assert_eq!(judgement.verdict == Failed, first_step == 25.0, "seed {seed}: {}", judgement.explanation);
            }
        }
        assert_eq!((&bench.events[..], blamed(&bench)), (&[AlertEvent::Opened, AlertEvent::Recovered][..], vec!["s0"]));
    }
}

#[test]
fn thirty_steps_share_one_budget_of_false_alarms_and_one_of_them_is_still_caught() {
    for seed in 0..2 {
        let (mut bench, mut dice) = (Bench::new(30, json!([])).scheduled(), Dice::new(seed));
        let mut steps: Vec<_> = (0..30).map(|step| 20.0 + 5.0 * f64::from(step)).collect();
        for _ in 0..40 {
            assert_eq!(bench.run_with(|| dice.round(&steps)).verdict, Passed, "seed {seed}");
        }
        steps[7] *= 1.25;
        bench.run_with(|| dice.round(&steps));
        assert_eq!((bench.alerts.len(), blamed(&bench)), (1, vec!["s7"]));
    }
}

#[test]
fn a_change_must_be_large_both_relatively_and_absolutely() {
    // One VU with no pauses, so that throughput follows the latency.
    let closed_loop = |millis: f64| {
        let mut round = round_of(&[vec![millis; (1000.0 / millis) as usize]], 0);
        round.measurements.duration = Duration::from_secs(1);
        round
    };
    let after = |usual: f64, then: f64| {
        let mut bench = Bench::new(1, json!([]));
        (0..6).for_each(|_| drop(bench.run(closed_loop(usual))));
        let judgement = bench.judge(closed_loop(then));
        [LATENCY, THROUGHPUT].map(|name| named(&judgement, name).outcome)
    };
    assert_eq!(after(0.2, 0.3), [Outcome::Passed; 2]);
    assert_eq!(after(100.0, 102.0), [Outcome::Passed; 2]);
    assert_eq!(after(2.0, 4.0), [Outcome::Failed; 2]);
}

#[test]
fn throughput_is_not_judged_where_the_plan_or_pauses_set_it() {
    let mut bench = settled(20.0);
    let reason =
        |bench: &Bench| named(&bench.judge(round_of(&[vec![20.0; 10]], 0)), THROUGHPUT).reason.clone().unwrap();
    assert_eq!(reason(&bench), "pauses set the throughput");
    bench.outline.fixed_throughput = true;
    assert_eq!(reason(&bench), "the plan sets the throughput");
}

#[test]
fn a_few_errors_after_none_are_chance_and_more_are_a_regression() {
    let failing = |failed| round_of(&[vec![20.0; 2000]], failed);
    let outcomes = |usual: [u64; 6], now: [u64; 2]| {
        let mut bench = Bench::new(1, json!([]));
        usual.into_iter().for_each(|failed| drop(bench.run(failing(failed))));
        now.map(|failed| named(&bench.judge(failing(failed)), ERRORS).outcome)
    };
    assert_eq!(outcomes([0; 6], [3, 10]), [Outcome::Passed, Outcome::Failed]);
    assert_eq!(outcomes([4, 7, 5, 3, 6, 5], [14, 30]), [Outcome::Passed, Outcome::Failed]);
}

#[test]
fn a_large_shift_does_not_widen_the_band_and_hide_the_next() {
    let (mut bench, mut dice) = (Bench::new(1, json!([])).scheduled(), Dice::new(3));
    let mut run = |bench: &mut Bench, millis: f64| bench.run(steady(&[millis * dice.noise(0.01)])).verdict;
    (0..15).for_each(|_| assert_eq!(run(&mut bench, 100.0), Passed));
    (0..3).for_each(|_| assert_eq!(run(&mut bench, 300.0), Failed));
    assert_eq!((run(&mut bench, 100.0), run(&mut bench, 112.0)), (Passed, Failed));
    (0..3).for_each(|_| assert_eq!(run(&mut bench, 300.0), Failed));
    bench.accept_alert();
    assert_eq!((run(&mut bench, 300.0), run(&mut bench, 336.0)), (Passed, Failed));
}

#[test]
fn a_slowdown_that_has_come_and_gone_three_times_passes_with_a_notice() {
    let mut bench = settled(20.0);
    for _ in 0..3 {
        assert_eq!(bench.run_all([30.0, 20.0, 20.0, 20.0, 20.0, 20.0, 20.0, 20.0, 20.0, 20.0])[0], Failed);
    }
    let fourth = bench.judge(steady(&[30.0]));
    assert_eq!((fourth.verdict, notices(&fourth)[0]), (Passed, NoticeKind::WideBand));
    bench.marks("r9").excluded = true;
    assert_eq!(bench.judge(steady(&[30.0])).verdict, Failed);
}

#[test]
fn a_regression_keeps_failing_however_long_it_lasts() {
    let mut bench = settled(20.0);
    assert_eq!(bench.run_all([30.0; 80]), [Failed; 80]);
    assert_eq!(bench.events, [AlertEvent::Opened]);
}

#[test]
fn only_scheduled_runs_confirm_unless_asked() {
    let rounds = |scheduled, confirm, millis| {
        let mut bench = settled(20.0);
        (bench.choices.scheduled, bench.choices.confirm) = (scheduled, confirm);
        bench.run(steady(&[millis]));
        bench.stored.last().unwrap().rounds.len()
    };
    let counts = [
        rounds(true, None, 30.0),
        rounds(true, None, 20.0),
        rounds(false, None, 30.0),
        rounds(false, Some(2), 30.0),
        rounds(true, Some(0), 30.0),
    ];
    assert_eq!(counts, [2, 1, 1, 3, 1]);
}

#[test]
fn a_confirming_round_inside_the_band_refutes_the_regression_and_joins_no_history() {
    let mut bench = settled(20.0);
    bench.choices.confirm = Some(3);
    let mut rounds = [30.0, 31.0, 20.5].into_iter();
    let judgement = bench.run_with(|| steady(&[rounds.next().unwrap()]));
    assert_eq!((judgement.verdict, named(&judgement, LATENCY).confirmation), (Passed, Some(Confirmation::Refuted)));
    assert_eq!((standing(&judgement), bench.history.runs.len()), (Standing::Joined, 9));
    // The odd run is listed, and weighs nothing.
    let next = bench.judge(steady(&[20.0]));
    assert_eq!(weights(named(&next, LATENCY))[..2], [("r9", 0), ("r8", 8)]);
    assert_eq!(bench.run_all([25.0]), [Failed]);
}

#[test]
fn a_regression_stands_unconfirmed_when_the_confirming_round_cannot_be_trusted() {
    let bench = settled(20.0);
    let ended = |ending| Some(Round { ending, ..steady(&[20.0]) });
    for second in [ended(Ending::WorkerLost), ended(Ending::Stopped), ended(Ending::Error), Some(outage()), None] {
        let rounds: Vec<_> = [steady(&[30.0])].into_iter().chain(second).collect();
        let judgement = judge(&bench.terms(), &bench.history, &rounds);
        assert_eq!(
            (judgement.verdict, named(&judgement, LATENCY).confirmation),
            (Failed, Some(Confirmation::Unconfirmed))
        );
    }
}

#[test]
fn a_target_that_is_failing_is_not_loaded_again() {
    let bench = settled(20.0);
    assert_eq!(next_round(&bench.terms(), &bench.history, &[outage()]), None);
}

#[test]
fn a_limit_sets_the_direction_and_the_smallest_change_that_matters() {
    let outcomes = |expr| {
        let mut bench = Bench::new(1, json!([{"metric": "req_duration", "expr": expr, "type": "regression"}]));
        bench.run_all([100.0; 6]);
        [70.0, 80.5, 115.0, 125.0].map(|millis| own(&bench.judge(steady(&[millis]))).failed())
    };
    assert_eq!(outcomes("avg"), [false, false, true, true]);
    assert_eq!(outcomes("avg<20%"), [false, false, false, true]);
    assert_eq!(outcomes("avg>-20%"), [true, false, false, false]);
}

#[test]
fn a_creep_that_no_single_run_shows_is_a_notice_of_drift() {
    let mut bench = settled(100.0);
    let judgements: Vec<_> = (1..=25).map(|run| bench.run(steady(&[100.0 + 0.6 * f64::from(run)]))).collect();
    assert!(judgements.iter().all(|judgement| judgement.verdict == Passed));
    assert!(judgements[..8].iter().all(|judgement| judgement.notices.is_empty()));
    assert!(notices(&judgements[24]).contains(&NoticeKind::Drift));
}

#[test]
fn the_limit_follows_from_the_figures_in_the_result() {
    let mut bench = Bench::new(1, json!([]));
    bench.run_all([100.0, 104.0, 98.0, 102.0, 110.0, 101.0]);
    let judgement = bench.judge(steady(&[130.0]));
    let baseline = named(&judgement, "req_duration{step: s0} med (regression)").baseline.clone().unwrap();
    let kept_differences = (104.0f64 / 100.0).ln() + (102.0f64 / 98.0).ln() + (104.0f64 / 98.0).ln();
    let noise = kept_differences / 3.0 / 0.79 * (1.0 + 3.0 / 5.0);
    let factor = 12.0 / 8.0 + 0.9 * 4f64.ln();
    assert_near(baseline.ceiling, 104.0);
    assert_near(baseline.noise, noise);
    assert_near(baseline.factor, factor);
    assert_near(baseline.limit, 104.0 * 1.02 * (factor * noise).exp());
}

#[test]
fn regressions_that_follow_each_other_in_a_short_history_hide_no_later_one() {
    let after_five_runs = |later: &[f64]| {
        let mut bench = Bench::new(1, json!([]));
        bench.run_all([50.0, 50.3, 50.1, 49.9, 50.2]);
        bench.run_all(later.iter().copied())
    };
    assert_eq!(after_five_runs(&[100.0, 200.0, 50.0, 56.0]), [Failed, Failed, Passed, Failed]);
    assert_eq!(after_five_runs(&[62.0, 50.0, 62.0, 50.0, 62.0]), [Failed, Passed, Failed, Passed, Failed]);
}

#[test]
fn a_doubling_that_keeps_coming_back_is_not_taken_for_a_speed_of_the_host() {
    let mut bench = settled(20.0);
    for quiet_runs in [1, 1, 1, 1, 1, 40, 10, 10] {
        assert_eq!(bench.run_all([40.0]), [Failed]);
        assert_eq!(bench.run_all(vec![20.0; quiet_runs]), vec![Passed; quiet_runs]);
    }
    assert_eq!(bench.run_all([23.0]), [Failed]);
}
