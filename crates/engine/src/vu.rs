//! A virtual user: its variables, connections and cookies, and the frame of one iteration.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use loadline_expr::{Identity, Vars};
use loadline_metrics::{IterationTrace, Phase, SeriesKey, StepTrace, names};
use loadline_plan::program::{Cadence, Scenario, Step};
use tokio::time::Instant;

use crate::http;
use crate::steps::{Halt, Walk};
use crate::thread::Core;
use crate::tracer::Tracer;

pub(crate) struct Vu {
    pub core: Rc<Core>,
    pub vars: RefCell<Vars>,
    pub http: http::Session,
    pub has_hung: Cell<bool>,
    /// How many iterations it has started.
    pub iterations: Cell<u64>,
    /// By step index, when a step that does not run in every iteration last succeeded.
    succeeded: RefCell<BTreeMap<usize, Instant>>,
    /// The data sources whose row it keeps.
    kept_rows: RefCell<Vec<usize>>,
    tracer: RefCell<Tracer>,
}

impl Vu {
    /// VUs are numbered from 1. Setup and teardown run as 0.
    pub fn new(core: Rc<Core>, number: u64) -> Self {
        let identity = Identity { vu: number, shard: 0, shards: 1, seed: core.load.seed };
        Self {
            vars: RefCell::new(Vars::new(core.load.variables.clone(), identity, SystemTime::now)),
            http: http::Session::new(&core.http),
            has_hung: Cell::default(),
            iterations: Cell::default(),
            succeeded: RefCell::default(),
            kept_rows: RefCell::default(),
            tracer: RefCell::default(),
            core,
        }
    }

    /// Runs the scenario once. The pause at its end lasts no longer than `end`.
    pub async fn iterate(&self, index: usize, lateness: Option<Duration>, end: Instant) {
        let scenario = &self.core.program().scenarios[index];
        if !self.prepare(scenario) {
            return;
        }
        let started = Instant::now();
        self.count_start(index, scenario, started);
        let unfinished = Unfinished { core: &self.core, scenario, started };
        let mut walk = Walk::new(self, scenario, true, lateness);
        let result = walk.scenario().await;
        self.http.end_iteration(&self.core.http);
        if result != Err(Halt::Stopped) {
            std::mem::forget(unfinished);
            let duration = started.elapsed().saturating_sub(walk.paused);
            self.core.meter.borrow_mut().since(started).iteration_ended(index, scenario, duration, walk.failures > 0);
        }
        if self.core.program().traced {
            self.finish_trace(Phase::Scenario, &walk, started);
        } else if !walk.owed.is_zero() {
            self.core.wait_until(end.min(Instant::now() + walk.owed)).await;
        } else if !walk.has_waited {
            tokio::task::yield_now().await;
        }
    }

    /// Runs setup or teardown, and answers whether it failed.
    pub async fn run_alone(&self, scenario: &Scenario, phase: Phase) -> bool {
        let started = Instant::now();
        let mut walk = Walk::new(self, scenario, false, None);
        // A pause at the end of setup is there to let the target settle before the load.
        if self.prepare(scenario) && walk.scenario().await.is_ok() && phase == Phase::Setup {
            let _ = walk.settle().await;
        }
        if self.core.program().traced {
            self.finish_trace(phase, &walk, started);
        }
        walk.failures > 0
    }

    pub fn is_due(&self, step: &Step) -> bool {
        match step.cadence {
            Cadence::EveryIteration => true,
            Cadence::OncePerVu => !self.succeeded.borrow().contains_key(&step.index),
            Cadence::Every(period) => self.succeeded.borrow().get(&step.index).is_none_or(|at| at.elapsed() >= period),
        }
    }

    pub fn note_success(&self, step: &Step) {
        if step.cadence != Cadence::EveryIteration {
            self.succeeded.borrow_mut().insert(step.index, Instant::now());
        }
    }

    pub fn add_trace(&self, step: StepTrace) {
        self.core.traced_steps.update(|count| count + 1);
        self.tracer.borrow_mut().add(step, self.core.traced_steps.get(), self.core.program(), &self.vars.borrow());
    }

    /// Answers `false`, and ends the load, if the data has run out.
    fn prepare(&self, scenario: &Scenario) -> bool {
        let (shared, vars) = (&self.core.load.shared, &mut self.vars.borrow_mut());
        scenario.iteration_slots.iter().for_each(|&slot| vars.reset(slot));
        vars.set_iteration(self.iterations.get());
        shared
            .data
            .take_rows(&shared.program, scenario, vars, &mut self.kept_rows.borrow_mut())
            .map_err(|reason| self.core.load.fail(reason))
            .is_ok()
    }

    fn count_start(&self, index: usize, scenario: &Scenario, started: Instant) {
        let mut meter = self.core.meter.borrow_mut();
        meter.since(started).iteration_started(index, scenario);
        if self.iterations.replace(self.iterations.get() + 1) == 0 {
            meter.count(SeriesKey::new(names::STARTED_VUS), 1);
        }
    }

    fn finish_trace(&self, phase: Phase, walk: &Walk, started: Instant) {
        let (steps, variables) = self.tracer.take().finish(self.core.program(), &self.vars.borrow());
        let (scenario, duration) = (walk.scenario.name.to_string(), started.elapsed().as_secs_f64() * 1000.0);
        let trace = IterationTrace { phase, scenario, failed: walk.failures > 0, duration, steps, variables };
        self.core.traces.borrow_mut().push(trace);
    }
}

/// Counts an iteration as interrupted when it is dropped. One that finishes forgets it.
struct Unfinished<'a> {
    core: &'a Core,
    scenario: &'a Scenario,
    started: Instant,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        let key = SeriesKey::new(names::INTERRUPTED_ITERATIONS).in_scenario(self.scenario.name.clone());
        self.core.meter.borrow_mut().since(self.started).count(key, 1);
    }
}
