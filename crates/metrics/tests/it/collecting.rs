use std::time::Duration;

use loadline_metrics::{
    Collector, ErrorGroups, Interval, Kind, MAX_POINTS, MAX_SERIES, Recorder, Samples, SeriesKey, Timing, names,
};

fn second(index: u64, requests: u64) -> Interval {
    let mut interval =
        Interval { start: Duration::from_secs(index), end: Duration::from_secs(index + 1), ..Interval::default() };
    let durations = (0..requests).map(|request| ((index * 31 + request * 7) % 500) as f64 / 10.0);
    interval.series.add(SeriesKey::new(names::REQS), Samples::Counter(requests as f64));
    interval.series.add(SeriesKey::new(names::REQ_DURATION), Samples::Timing(Timing::from_millis(durations)));
    interval
}

#[test]
fn a_run_ten_times_as_long_is_stored_in_the_same_room_and_loses_nothing() {
    let stored = |seconds| {
        let mut collector = Collector::default();
        (0..seconds).for_each(|index| collector.add(&second(index, 5)));
        let measurements = collector.measurements();
        let timeline = &measurements.timeline;
        assert!(timeline.len() <= MAX_POINTS && timeline.len() >= MAX_POINTS / 2);
        assert!(timeline.windows(2).all(|pair| pair[0].end == pair[1].start));
        assert_eq!(timeline.iter().map(|point| point.reqs).sum::<u64>(), seconds * 5);
        assert_eq!(measurements.series.timing(names::REQ_DURATION).count(), seconds * 5);
        serde_json::to_string(&measurements).unwrap().len()
    };
    assert!(stored(4800) < stored(480) * 11 / 10);
}

#[test]
fn the_last_moment_of_a_round_joins_the_point_before_it() {
    let mut collector = Collector::default();
    collector.add(&second(0, 100));
    collector.add(&Interval { end: Duration::from_millis(1003), ..second(1, 4) });
    let timeline = collector.measurements().timeline;
    assert_eq!(timeline.iter().map(|point| (point.end.round(), point.reqs)).collect::<Vec<_>>(), [(1003.0, 104)]);
}

#[test]
fn warm_up_samples_are_kept_apart_and_still_charted() {
    let mut recorder = Recorder::default();
    let id = recorder.series(SeriesKey::new(names::REQS), Kind::Counter);
    for (warming_up, amount) in [(true, 3.0), (false, 5.0)] {
        recorder.set_warming_up(warming_up);
        recorder.add(id, amount);
    }
    let (series, warm_up) = recorder.take();
    let mut collector = Collector::new(Duration::from_millis(400));
    collector.add(&Interval { end: Duration::from_secs(1), series, warm_up, ..Interval::default() });
    let measured = collector.measurements();
    assert_eq!((measured.series.counter(names::REQS), measured.warm_up.counter(names::REQS)), (5.0, 3.0));
    assert_eq!((measured.duration, measured.timeline[0].reqs), (Duration::from_millis(600), 8));
}

#[test]
fn series_past_the_limit_still_count_in_the_total() {
    let mut recorder = Recorder::default();
    for name in 0..MAX_SERIES + 500 {
        let id = recorder.limited_series(SeriesKey::new(names::CHECKS).labelled(name.to_string()), Kind::Rate);
        recorder.mark(id, true);
    }
    let (series, _) = recorder.take();
    assert_eq!((series.iter().len(), series.rate(names::CHECKS).total), (MAX_SERIES + 1, MAX_SERIES as u64 + 500));
}

#[test]
fn errors_of_endless_variety_are_all_counted_in_bounded_groups() {
    let mut errors = ErrorGroups::default();
    (0..1000).for_each(|cause| errors.add(&cause.to_string(), "main", "step", 1, String::new));
    let groups = errors.most_frequent_first();
    assert_eq!((groups.len(), groups[0].cause.as_str(), groups[0].count), (201, "other causes", 800));
}
