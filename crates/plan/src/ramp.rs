//! A level (VUs, or arrivals per second) as a pure function of elapsed time.

use std::time::Duration;

/// Moves in a straight line to `target` over `duration`. A stage of no length is a jump.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Stage {
    pub duration: Duration,
    pub target: f64,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Ramp {
    pub start: f64,
    pub stages: Vec<Stage>,
}

/// A stage with its place in time, in seconds.
struct Leg {
    at: f64,
    length: f64,
    from: f64,
    to: f64,
}

impl Leg {
    fn area(&self) -> f64 {
        (self.from + self.to) / 2.0 * self.length
    }

    fn time_of_level(&self, level: f64) -> Duration {
        Duration::from_secs_f64(self.at + self.length * ((level - self.from) / (self.to - self.from)).clamp(0.0, 1.0))
    }
}

/// Absorbs rounding, so that 0.1 a second for 30 s is 3 arrivals and not 4.
const SLACK: f64 = 1e-6;

impl Ramp {
    pub fn constant(level: f64, duration: Duration) -> Self {
        Self { start: level, stages: vec![Stage { duration, target: level }] }
    }

    pub fn duration(&self) -> Duration {
        self.stages.iter().map(|stage| stage.duration).sum()
    }

    pub fn peak(&self) -> f64 {
        self.stages.iter().map(|stage| stage.target).fold(self.start, f64::max)
    }

    /// Zero once the last stage is over.
    pub fn level_at(&self, elapsed: Duration) -> f64 {
        let time = elapsed.as_secs_f64();
        let leg = self.legs().find(|leg| time < leg.at + leg.length);
        leg.map_or(0.0, |leg| leg.from + (leg.to - leg.from) * (time - leg.at) / leg.length)
    }

    /// When the opening ramp ends and the level first holds; `None` if it never does.
    pub fn levels_off_at(&self) -> Option<Duration> {
        let level = self.legs().find(|leg| leg.length > 0.0 && leg.to > 0.0 && leg.from == leg.to);
        level.map(|leg| Duration::from_secs_f64(leg.at))
    }

    /// How many arrivals the ramp plans, read as a rate per second.
    pub fn arrival_count(&self) -> u64 {
        (self.legs().map(|leg| leg.area()).sum::<f64>() - SLACK).ceil() as u64
    }

    /// When arrival `index` (from 0) is due: the time at which the area under the ramp passes `index`.
    pub fn arrival(&self, index: u64) -> Option<Duration> {
        let mut left = index as f64;
        for leg in self.legs() {
            if left < leg.area() - SLACK {
                let slope = (leg.to - leg.from) / leg.length;
                let rate_then = (leg.from * leg.from + 2.0 * slope * left).max(0.0).sqrt();
                // Unlike the usual root of the quadratic, this form also holds for a slope of zero.
                let into_leg = if left > 0.0 { 2.0 * left / (leg.from + rate_then) } else { 0.0 };
                return Some(Duration::from_secs_f64(leg.at + into_leg));
            }
            left -= leg.area();
        }
        None
    }

    /// The stretches in which VU `index` (from 0) is wanted: it joins when the level reaches `index + 1`,
    /// and leaves when the level is back at `index`.
    pub fn spans_of_vu(&self, index: u64) -> Vec<(Duration, Duration)> {
        let (joins, leaves) = ((index + 1) as f64, index as f64);
        let mut since = (self.start >= joins).then_some(Duration::ZERO);
        let mut spans = Vec::new();
        for leg in self.legs() {
            match since {
                None if leg.to >= joins => since = Some(leg.time_of_level(joins)),
                Some(start) if leg.to <= leaves => {
                    spans.push((start, leg.time_of_level(leaves)));
                    since = None;
                }
                _ => {}
            }
        }
        spans.extend(since.map(|start| (start, self.duration())));
        spans.retain(|(start, end)| start < end);
        spans
    }

    fn legs(&self) -> impl Iterator<Item = Leg> {
        self.stages.iter().scan((0.0, self.start), |(at, from), stage| {
            let leg = Leg { at: *at, length: stage.duration.as_secs_f64(), from: *from, to: stage.target };
            (*at, *from) = (leg.at + leg.length, leg.to);
            Some(leg)
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn ramp(start: u32, stages: &[(u64, u32)]) -> Ramp {
        let stage =
            |&(seconds, target): &(u64, u32)| Stage { duration: Duration::from_secs(seconds), target: target.into() };
        Ramp { start: start.into(), stages: stages.iter().map(stage).collect() }
    }

    #[test]
    fn a_constant_rate_is_evenly_spaced_from_the_start() {
        let slow = Ramp::constant(0.1, Duration::from_secs(30));
        let seconds: Vec<_> = (0..).map_while(|index| slow.arrival(index)).map(|at| at.as_secs_f64().round()).collect();
        assert_eq!((seconds, slow.arrival_count()), (vec![0.0, 10.0, 20.0], 3));
    }

    #[test]
    fn a_vu_joins_on_the_way_up_and_leaves_on_the_way_down() {
        let ramp = ramp(0, &[(10, 10), (5, 10), (10, 0)]);
        assert_eq!(ramp.spans_of_vu(0), [(Duration::from_secs(1), Duration::from_secs(25))]);
        assert_eq!(ramp.spans_of_vu(9), [(Duration::from_secs(10), Duration::from_secs(16))]);
        assert_eq!(ramp.spans_of_vu(10), []);
        assert_eq!(ramp.levels_off_at(), Some(Duration::from_secs(10)));
    }

    #[test]
    fn a_load_that_only_rises_never_levels_off() {
        assert_eq!(ramp(0, &[(10, 10), (10, 50)]).levels_off_at(), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_planned_arrivals_come_in_order_and_in_time(start in 0..20u32, stages in vec((0..8u64, 0..20u32), 1..5)) {
            let ramp = ramp(start, &stages);
            let arrivals: Vec<_> = (0..).map_while(|index| ramp.arrival(index)).collect();
            prop_assert_eq!(arrivals.len() as u64, ramp.arrival_count());
            prop_assert!(arrivals.is_sorted() && arrivals.iter().all(|&at| at < ramp.duration()));
        }

        #[test]
        fn the_vus_follow_the_level_to_within_one(start in 0..20u32, stages in vec((0..8u64, 0..20u32), 1..5), millis in 0..32_000u64) {
            let (ramp, now) = (ramp(start, &stages), Duration::from_millis(millis));
            let active = (0..20).filter(|&vu| ramp.spans_of_vu(vu).iter().any(|&(from, to)| from <= now && now < to)).count();
            prop_assert!((active as f64 - ramp.level_at(now)).abs() <= 1.0);
        }
    }
}
