//! From an executor as it is written to a load shape.

use std::time::Duration;

use super::Compiler;
use crate::model::{Executor, ExecutorType, Located, Place};
use crate::program::Shape;
use crate::{Ramp, Span, Stage};

pub(super) const GRACE: Duration = Duration::from_secs(30);
const MAX_DURATION: Duration = Duration::from_secs(600);
const VUS_OF_A_RATE: u64 = 1000;
/// Far beyond what one generator can do. A larger number is a slip, which would only exhaust its memory.
const MOST_VUS: u64 = 1_000_000;
const HIGHEST_RATE: f64 = 10_000_000.0;
const MOST_ITERATIONS: u64 = 1_000_000_000_000;

impl Compiler<'_, '_> {
    /// With the run's scale applied. There is none after an error.
    pub(super) fn shape(&mut self, executor: &Located<Executor>, scale: f64) -> Option<Shape> {
        let (kind, place) = (executor.kind(), executor.place);
        self.check_executor_keys(executor, kind);
        let scaled = |count: u64| if count == 0 { 0 } else { ((count as f64 * scale).round() as u64).max(1) };
        let whole = |level: f64| scaled(level as u64) as f64;
        let unit = self.length(executor.time_unit.as_ref()).map_or(1.0, |unit| unit.as_secs_f64());
        let per_second = |rate: f64| rate * scale / unit;
        let (vus, iterations) = (scaled(executor.vus.unwrap_or(1)), executor.iterations.unwrap_or(1));
        let max_duration = self.length(executor.max_duration.as_ref()).unwrap_or(MAX_DURATION);
        let max_vus = scaled(executor.max_vus.or(executor.pre_allocated_vus).unwrap_or(VUS_OF_A_RATE));
        let graceful_ramp_down = executor.graceful_ramp_down.map_or(GRACE, |grace| grace.0);
        let shape = match kind {
            ExecutorType::ConstantVus => {
                Shape::Vus { ramp: Ramp::constant(vus as f64, self.duration(executor)?), graceful_ramp_down }
            }
            ExecutorType::RampingVus => {
                let ramp = Ramp {
                    start: scaled(executor.start_vus.unwrap_or(1)) as f64,
                    stages: self.stages(executor, whole)?,
                };
                Shape::Vus { ramp, graceful_ramp_down }
            }
            ExecutorType::SharedIterations => Shape::SharedIterations {
                vus: vus.min(scaled(iterations)),
                iterations: scaled(iterations),
                max_duration,
            },
            ExecutorType::PerVuIterations => Shape::PerVuIterations { vus, iterations, max_duration },
            ExecutorType::ConstantArrivalRate => {
                if executor.rate.is_none() {
                    self.problems.missing(place, "rate", "say how many iterations to start each second");
                }
                Shape::Arrivals { ramp: Ramp::constant(per_second(executor.rate?), self.duration(executor)?), max_vus }
            }
            ExecutorType::RampingArrivalRate => {
                let ramp = Ramp {
                    start: per_second(executor.start_rate.unwrap_or(0.0)),
                    stages: self.stages(executor, per_second)?,
                };
                Shape::Arrivals { ramp, max_vus }
            }
        };
        self.check_size(&shape, executor).then_some(shape)
    }

    fn check_executor_keys(&mut self, executor: &Located<Executor>, kind: ExecutorType) {
        let own: &[&str] = match kind {
            ExecutorType::ConstantVus => &["vus", "duration"],
            ExecutorType::RampingVus => &["startVUs", "stages", "gracefulRampDown"],
            ExecutorType::SharedIterations | ExecutorType::PerVuIterations => &["vus", "iterations", "maxDuration"],
            ExecutorType::ConstantArrivalRate => &["rate", "timeUnit", "duration", "preAllocatedVUs", "maxVUs"],
            ExecutorType::RampingArrivalRate => &["startRate", "timeUnit", "stages", "preAllocatedVUs", "maxVUs"],
        };
        let keys = [
            ("vus", executor.vus.is_some()),
            ("duration", executor.duration.is_some()),
            ("iterations", executor.iterations.is_some()),
            ("maxDuration", executor.max_duration.is_some()),
            ("startVUs", executor.start_vus.is_some()),
            ("stages", !executor.stages.is_empty()),
            ("gracefulRampDown", executor.graceful_ramp_down.is_some()),
            ("rate", executor.rate.is_some()),
            ("startRate", executor.start_rate.is_some()),
            ("timeUnit", executor.time_unit.is_some()),
            ("preAllocatedVUs", executor.pre_allocated_vus.is_some()),
            ("maxVUs", executor.max_vus.is_some()),
        ];
        let type_was_read = executor.kind.is_some() || !self.problems.has_unread_part(executor.place);
        for (key, _) in keys.into_iter().filter(|(key, is_given)| *is_given && type_was_read && !own.contains(key)) {
            let help = format!("it takes {}, startTime and gracefulStop", own.join(", "));
            self.problems.error(
                self.problems.field(executor.place, key),
                format!("`{}` has no `{key}`", kind.name()),
                help,
            );
        }
    }

    /// `30` is 30 ms, where its writer most likely meant seconds.
    fn length(&mut self, written: Option<&Located<Span>>) -> Option<Duration> {
        let length = self.positive(written)?;
        let place = written?.place;
        if length < Duration::from_secs(1) && self.problems.tree.text(place).parse::<f64>().is_ok() {
            self.problems.warning(
                place,
                format!("a bare number is milliseconds, so this is {}", Span(length)),
                "write the unit, as in 30s",
            );
        }
        Some(length)
    }

    fn duration(&mut self, executor: &Located<Executor>) -> Option<Duration> {
        if executor.duration.is_none() {
            self.problems.missing(executor.place, "duration", "say how long the load lasts, such as 30s");
        }
        self.length(executor.duration.as_ref())
    }

    fn stages(&mut self, executor: &Located<Executor>, level: impl Fn(f64) -> f64) -> Option<Vec<Stage>> {
        if executor.stages.is_empty() {
            self.problems.missing(executor.place, "stages", "add some such as `[{duration: 30s, target: 10}]`");
        }
        let counts_vus = executor.kind() == ExecutorType::RampingVus;
        let stages = executor.stages.iter().map(|stage| {
            for (key, is_given) in [("duration", stage.duration.is_some()), ("target", stage.target.is_some())] {
                if !is_given {
                    self.problems.missing(stage.place, key, "a stage is like `{duration: 30s, target: 10}`");
                }
            }
            let (duration, target) = (stage.duration.as_ref()?, stage.target?);
            if target < 0.0 || (counts_vus && target.fract() != 0.0) {
                let message =
                    if counts_vus { "a number of VUs is whole, and 0 or more" } else { "a rate is 0 or more" };
                self.problems.error(self.problems.field(stage.place, "target"), message, "change the number");
                return None;
            }
            let duration = if duration.0.is_zero() { duration.0 } else { self.length(Some(duration))? };
            Some(Stage { duration, target: level(target) })
        });
        stages.collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>().filter(|stages| !stages.is_empty())
    }

    fn check_size(&mut self, shape: &Shape, executor: &Located<Executor>) -> bool {
        let (peak_rate, iterations, is_idle) = match shape {
            Shape::Arrivals { ramp, .. } => (ramp.peak(), 0, ramp.start < 0.0 || ramp.arrival_count() == 0),
            Shape::Vus { ramp, .. } => (0.0, 0, ramp.spans_of_vu(0).is_empty()),
            Shape::SharedIterations { iterations, .. } | Shape::PerVuIterations { iterations, .. } => {
                (0.0, *iterations, *iterations == 0)
            }
        };
        let (message, help) = match () {
            () if is_idle || shape.max_vus() == 0 => (
                "the executor would start no iteration".to_owned(),
                "its VUs, rate, iterations and duration must be more than 0",
            ),
            () if shape.max_vus() > MOST_VUS => {
                (format!("the load has more VUs than the limit of {MOST_VUS}"), "use fewer, or a smaller scale")
            }
            () if peak_rate > HIGHEST_RATE => (
                format!("the rate is higher than the limit of {HIGHEST_RATE} a second"),
                "use a lower one, or a smaller scale",
            ),
            () if iterations > MOST_ITERATIONS => {
                (format!("the load has more iterations than the limit of {MOST_ITERATIONS}"), "use a duration")
            }
            () if executor.pre_allocated_vus > executor.max_vus && executor.max_vus.is_some() => {
                ("`maxVUs` is less than `preAllocatedVUs`".to_owned(), "raise it")
            }
            () => return true,
        };
        self.refuse_whole(executor.place, message, help);
        false
    }

    /// An error about a mapping as a whole, unless a part of it could not be read.
    pub(super) fn refuse_whole(&mut self, place: Place, message: String, help: &str) {
        if !self.problems.has_unread_part(place) {
            self.problems.error(place, message, help);
        }
    }
}
