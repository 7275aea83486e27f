//! The `regression` rule on seeded series, among them the kinds of noise that mislead simpler rules.

use loadline_verdict::{Outcome, backtest};
use proptest::prelude::*;

use crate::bench::Dice;

fn failures(values: &[f64], confirm: u32) -> Vec<usize> {
    backtest(values, confirm).into_iter().filter(|run| run.outcome == Outcome::Failed).map(|run| run.index).collect()
}

fn level(dice: &mut Dice, value: f64, runs: usize) -> Vec<f64> {
    (0..runs).map(|_| value * dice.noise(0.01)).collect()
}

/// Over 40 series of 70 runs with one confirming run: the share of false alarms, and of steps seen at once.
fn score(step: f64, mut series: impl FnMut(&mut Dice) -> Vec<f64>) -> (f64, f64) {
    let (mut false_alarms, mut detected) = (0, 0);
    for seed in 0..40 {
        let mut values = series(&mut Dice::new(seed));
        false_alarms += failures(&values, 1).into_iter().filter(|index| (15..65).contains(index)).count();
        values[60..].iter_mut().for_each(|value| *value *= step);
        detected += usize::from(failures(&values, 1).contains(&60));
    }
    (false_alarms as f64 / (40.0 * 50.0), detected as f64 / 40.0)
}

#[track_caller]
fn assert_score((false_alarms, detected): (f64, f64), most_false_alarms: f64) {
    assert!(false_alarms <= most_false_alarms && detected >= 0.9, "{false_alarms} false alarms, {detected} detected");
}

#[test]
fn ten_percent_is_seen_through_two_percent_of_noise() {
    assert_score(score(1.1, |dice| (0..70).map(|_| 100.0 * dice.noise(0.02)).collect()), 0.002);
}

#[test]
fn values_rounded_to_a_few_levels_seldom_raise_an_alarm() {
    assert_score(score(1.3, |dice| (0..70).map(|_| (10.2 * dice.noise(0.03)).round()).collect()), 0.005);
}

#[test]
fn a_host_with_two_speeds_seldom_raises_an_alarm() {
    for slow_share in [0.25, 0.5, 0.75] {
        let speed = |dice: &mut Dice| if dice.chance(slow_share) { 125.0 } else { 100.0 } * dice.noise(0.01);
        assert_score(score(1.9, |dice| (0..70).map(|_| speed(dice)).collect()), 0.01);
    }
}

#[test]
fn a_slow_speed_that_keeps_coming_for_a_few_runs_is_learnt() {
    let mut dice = Dice::new(1);
    let values: Vec<_> =
        (0..10).flat_map(|_| [level(&mut dice, 100.0, 6), level(&mut dice, 125.0, 3)].concat()).collect();
    for confirm in [0, 1] {
        let failed = failures(&values, confirm);
        assert!(failed.contains(&6) && failed.iter().all(|&index| index < 30), "{failed:?}");
    }
}

#[test]
fn regressions_of_different_sizes_that_were_mended_hide_no_later_one() {
    let episodes = [130.0, 160.0, 200.0, 250.0, 112.0].map(|slow| [vec![100.0; 8], vec![slow; 3]].concat());
    assert_eq!(failures(&episodes.concat(), 0).len(), 15);
}

#[test]
fn the_return_from_a_lucky_streak_is_no_regression() {
    for lucky in [5, 8, 11] {
        let mut dice = Dice::new(2);
        let values = [level(&mut dice, 100.0, 25), level(&mut dice, 80.0, lucky), level(&mut dice, 100.0, 10)].concat();
        assert_eq!(failures(&values, 1), [0; 0]);
    }
}

#[test]
fn the_loss_of_a_lasting_improvement_is_one() {
    for lasted in [12, 20, 40] {
        let mut dice = Dice::new(2);
        let values = [level(&mut dice, 100.0, 25), level(&mut dice, 80.0, lasted), level(&mut dice, 100.0, 3)].concat();
        assert_eq!(failures(&values, 1).first(), Some(&(25 + lasted)));
    }
}

#[test]
fn a_lasting_shift_fails_five_times_and_is_then_the_level() {
    let values = [vec![100.0; 10], vec![200.0; 10], vec![220.0; 2]].concat();
    assert_eq!(failures(&values, 1), [10, 11, 12, 13, 14, 20, 21]);
    assert!(backtest(&values, 1)[21].unconfirmed);
}

#[test]
fn a_lone_spike_fails_only_without_confirmation() {
    let values = [vec![100.0; 10], vec![150.0], vec![100.0; 3]].concat();
    assert_eq!((failures(&values, 0), failures(&values, 1)), (vec![10], vec![]));
}

#[test]
fn counts_that_can_be_zero_get_the_rule_on_counts() {
    assert_eq!(failures(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 2.0, 0.0, 30.0], 0), [10]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_series_has_a_limit_at_or_above_its_baseline(values in prop::collection::vec(prop_oneof![Just(0.0), -1e6..1e6f64, 1e-9..1e-3f64], 0..50)) {
        for run in backtest(&values, 1) {
            prop_assert_eq!(run.outcome == Outcome::NoBaseline, run.index < 5);
            prop_assert!(run.limit.zip(run.baseline).is_none_or(|(limit, baseline)| limit.is_finite() && limit >= baseline));
        }
    }

    #[test]
    fn the_unit_of_the_values_changes_nothing(values in prop::collection::vec(50.0..80.0f64, 0..50)) {
        let scaled: Vec<_> = values.iter().map(|value| value / 1024.0).collect();
        prop_assert_eq!(failures(&values, 1), failures(&scaled, 1));
    }
}
