//! A VU's way through the steps of one iteration.

mod call;
mod checks;
mod flow;
mod request;
mod scripts;

use std::time::Duration;

use loadline_expr::{Slot, Template};
use loadline_metrics::{Kind, StepTrace};
use loadline_plan::program::{Action, CustomSample, Pause, Scenario, Step};
use rand::RngExt;
use tokio::time::{Instant, sleep};

use crate::exchange::Exchange;
use crate::mask::Mask;
use crate::meter::Place;
use crate::tracer::shorten;
use crate::vu::Vu;

const SAMPLE_LENGTH: usize = 400;

/// Why the remaining steps do not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Halt {
    Failed,
    Stopped,
}

type Walked = Result<(), Halt>;

/// A step's trace, if the program is traced.
type Notes = Option<Box<StepTrace>>;

pub(crate) struct Walk<'a> {
    vu: &'a Vu,
    pub scenario: &'a Scenario,
    measured: bool,
    /// How long after its planned time the iteration started, if it had one.
    lateness: Option<Duration>,
    /// A pause is taken only when another step follows, so that the last one never holds up the end of a run.
    pub owed: Duration,
    pub paused: Duration,
    /// Whether it has given other VUs a turn.
    pub has_waited: bool,
    /// Failed requests, checks and scripts.
    pub failures: u32,
    /// Those of the failures that never end the iteration.
    pardoned: u32,
    /// Failed requests and scripts, and extractors that found nothing: what makes a `once` step run again.
    setbacks: u32,
}

impl<'a> Walk<'a> {
    pub fn new(vu: &'a Vu, scenario: &'a Scenario, measured: bool, lateness: Option<Duration>) -> Self {
        let (owed, paused) = Default::default();
        Self {
            vu,
            scenario,
            measured,
            lateness,
            owed,
            paused,
            has_waited: false,
            failures: 0,
            pardoned: 0,
            setbacks: 0,
        }
    }

    pub async fn scenario(&mut self) -> Walked {
        let scenario = self.scenario;
        if let Err(problem) = self.set(&scenario.variables) {
            self.failures += 1;
            let place = Place { scenario: &scenario.name, step: &"variables".into(), index: 0 };
            self.count_named_check(place, "bad value", false);
            self.log_error(place, "bad value", None, || problem);
            return Err(Halt::Failed);
        }
        let result = self.steps(&scenario.steps).await;
        if !scenario.finally.is_empty() {
            let _ = Box::pin(self.steps(&scenario.finally)).await;
        }
        result
    }

    async fn steps(&mut self, steps: &'a [Step]) -> Walked {
        for step in steps {
            if self.vu.is_due(step) {
                self.step(step).await?;
            }
        }
        Ok(())
    }

    async fn step(&mut self, step: &'a Step) -> Walked {
        if step.when.as_ref().is_some_and(|condition| !condition.holds(None, &mut self.vu.vars.borrow_mut())) {
            self.file(self.notes(step).map(|notes| Box::new(StepTrace { skipped: true, ..*notes })));
            return Ok(());
        }
        self.settle().await?;
        let (failures, setbacks, was_measured) = (self.failures - self.pardoned, self.setbacks, self.measured);
        self.measured &= step.measured;
        let result = match &step.action {
            Action::Call(call) => self.call(step, call).await,
            _ => Box::pin(self.act(step)).await,
        };
        if result.is_ok() && self.setbacks == setbacks {
            step.samples.iter().for_each(|sample| self.sample(step, sample));
        }
        self.measured = was_measured;
        result?;
        if self.failures - self.pardoned > failures && self.scenario.stops_on_failure {
            return Err(Halt::Failed);
        }
        if self.setbacks == setbacks {
            self.vu.note_success(step);
        }
        if !self.is_traced() || matches!(step.action, Action::Nothing) {
            self.owe(step.think);
        }
        Ok(())
    }

    /// Apart from [`Self::step`], so that a VU that only makes calls holds no room for the rest.
    async fn act(&mut self, step: &'a Step) -> Walked {
        match &step.action {
            Action::Call(_) | Action::Nothing => {}
            Action::Group(steps) => return self.steps(steps).await,
            Action::Parallel(steps) => return self.parallel(steps).await,
            Action::Loop(repeated) => return self.repeat(step, repeated).await,
            Action::Script(script) => return self.script_step(step, script).await,
            Action::Set(assignments) => {
                self.set(assignments).unwrap_or_else(|problem| self.fail_alone(step, "bad value", problem))
            }
            Action::Assert(checks) => {
                let mut notes = self.notes(step);
                self.check(step, checks, None, None, &mut notes);
                self.file(notes);
            }
        }
        Ok(())
    }

    fn set(&self, assignments: &[(Slot, Template)]) -> Result<(), String> {
        let vars = &mut self.vu.vars.borrow_mut();
        for (slot, template) in assignments {
            let value = template.render_value(vars).map_err(|error| error.to_string())?;
            vars.set(*slot, value);
        }
        Ok(())
    }

    fn sample(&mut self, step: &'a Step, CustomSample { metric, kind, value }: &CustomSample) {
        let text = value.render_string(&mut self.vu.vars.borrow_mut()).map_err(|error| error.to_string());
        let number = text.and_then(|text| match (kind, text.trim()) {
            (Kind::Rate, "true") => Ok(1.0),
            (Kind::Rate, "false") => Ok(0.0),
            (_, text) => text.parse().map_err(|_| format!("the metric {metric} needs a number, not {text:?}")),
        });
        if let Err(problem) = number.and_then(|number| self.record_custom(step, metric, *kind, number)) {
            self.fail_alone(step, "bad metric value", problem);
        }
    }

    fn record_custom(&self, step: &'a Step, metric: &str, kind: Kind, value: f64) -> Result<(), String> {
        let mut meter = self.vu.core.meter.borrow_mut();
        if self.measured { meter.since(Instant::now()).custom(self.place(step), metric, kind, value) } else { Ok(()) }
    }

    fn owe(&mut self, pause: Option<Pause>) {
        if let Some(Pause { min, max }) = pause {
            self.owed += if min < max { self.vu.vars.borrow_mut().rng().random_range(min..=max) } else { min };
        }
    }

    /// Takes the pause that is owed. A stop ends the iteration here, rather than hurry its next request.
    pub async fn settle(&mut self) -> Walked {
        if self.owed.is_zero() {
            return Ok(());
        }
        let (began, pause) = (Instant::now(), sleep(std::mem::take(&mut self.owed)));
        let slept = self.vu.core.load.signals.stop.run_until_cancelled(pause).await;
        self.paused += began.elapsed();
        self.has_waited = true;
        slept.ok_or(Halt::Stopped)
    }

    fn place(&self, step: &'a Step) -> Place<'a> {
        Place { scenario: &self.scenario.name, step: &step.id, index: step.index }
    }

    fn is_traced(&self) -> bool {
        self.vu.core.program().traced
    }

    fn notes(&self, step: &Step) -> Notes {
        self.is_traced().then(|| {
            Box::new(StepTrace { id: step.id.to_string(), name: step.name.to_string(), ..StepTrace::default() })
        })
    }

    fn file(&self, notes: Notes) {
        if let Some(notes) = notes {
            self.vu.add_trace(*notes);
        }
    }

    /// Fails the step for a problem other than its request or a check.
    fn fail(&mut self, step: &'a Step, cause: &str, problem: String, notes: &mut Notes) {
        self.failures += 1;
        self.setbacks += 1;
        if let Some(notes) = notes {
            notes.failed = true;
            notes.error = Some(format!("{cause}: {problem}"));
        }
        self.log_error(self.place(step), cause, None, || problem);
    }

    /// Like [`Self::fail`], where the step has no trace under way. It counts as a failed check, so that criteria see it.
    fn fail_alone(&mut self, step: &'a Step, cause: &str, problem: String) {
        self.count_named_check(self.place(step), cause, false);
        let mut notes = self.notes(step);
        self.fail(step, cause, problem, &mut notes);
        self.file(notes);
    }

    /// `problem` is asked once a second at most. It may repeat credentials that the exchange carried.
    fn log_error(&self, place: Place, cause: &str, exchange: Option<&dyn Exchange>, problem: impl FnOnce() -> String) {
        self.vu.core.meter.borrow_mut().errors.add(cause, place.scenario, place.step, 1, || {
            let (mut text, mut mask) = (problem(), Mask::default());
            mask.learn_variables(self.vu.core.program(), &self.vu.vars.borrow());
            if let Some((mut request, mut response)) = exchange.map(Exchange::messages) {
                response.iter_mut().chain([&mut request]).for_each(|message| mask.hide_credentials(message));
                text = format!("{}: {text}", request.line);
            }
            mask.apply(&mut text);
            shorten(&mut text, SAMPLE_LENGTH);
            text
        });
    }
}
