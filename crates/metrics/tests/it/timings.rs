use std::time::Duration;

use loadline_metrics::{Kind, Recorder, SeriesKey, Timing};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn recorded(micros: &[u64]) -> Timing {
    let mut recorder = Recorder::default();
    let id = recorder.series(SeriesKey::new("t"), Kind::Timing);
    micros.iter().for_each(|&value| recorder.time(id, Duration::from_micros(value)));
    recorder.take().0.timing("t")
}

#[test]
fn one_sample_is_every_percentile() {
    let summary = recorded(&[123_457]).summary();
    for value in [summary.min, summary.avg, summary.med, summary.p90, summary.p95, summary.p99, summary.max] {
        assert_eq!(value, Some(123.457));
    }
    assert_eq!(summary.stddev, Some(0.0));
}

#[test]
fn no_samples_give_no_values() {
    let summary = Timing::default().summary();
    assert_eq!((summary.count, summary.min, summary.avg, summary.p95, summary.stddev), (0, None, None, None, None));
}

#[test]
fn percentiles_are_by_nearest_rank() {
    let timing = recorded(&(1..=1000).collect::<Vec<_>>());
    for (percent, expected) in [(0.0, 0.001), (50.0, 0.5), (95.0, 0.95), (99.9, 0.999), (100.0, 1.0)] {
        assert_eq!(timing.percentile(percent), Some(expected));
    }
}

fn samples() -> impl Strategy<Value = Vec<u64>> {
    vec(prop_oneof![Just(0), 0..5_000u64, 0..4_000_000_000u64], 1..3000)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn percentiles_rise_and_are_right_to_a_thousandth(mut micros in samples()) {
        let timing = recorded(&micros);
        micros.sort();
        let mut below = timing.min().unwrap();
        for percent in [1, 50, 90, 95, 99, 100] {
            let exact = micros[(micros.len() * percent).div_ceil(100) - 1] as f64 / 1000.0;
            let answered = timing.percentile(percent as f64).unwrap();
            prop_assert!(answered >= below && answered <= exact && answered >= exact * 0.999);
            below = answered;
        }
        prop_assert_eq!(Some(below), timing.max());
    }

    #[test]
    fn merging_equals_recording_all_in_one(first in samples(), second in samples()) {
        let mut merged = recorded(&first);
        merged.merge(&recorded(&second));
        let whole = recorded(&[first, second].concat());
        prop_assert!(merged.buckets().eq(whole.buckets()));
        prop_assert_eq!((merged.count(), merged.min(), merged.max()), (whole.count(), whole.min(), whole.max()));
    }

    #[test]
    fn a_timing_survives_json(micros in samples()) {
        let timing = recorded(&micros);
        prop_assert_eq!(serde_json::from_str::<Timing>(&serde_json::to_string(&timing).unwrap()).unwrap(), timing);
    }
}
