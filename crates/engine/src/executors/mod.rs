//! Executors decide when iterations start, and on which VU. Each thread runs its part of every workload.

mod arrival_rate;
mod iterations;
mod population;
mod vus;

use std::rc::Rc;

use futures_util::future::join_all;
use loadline_metrics::{SeriesKey, names};
use loadline_plan::program::{Shape, Workload};
use tokio::task::{JoinError, JoinSet, yield_now};
use tokio::time::{Instant, sleep, sleep_until};

pub(crate) use self::population::Population;
use crate::thread::Core;
use crate::vu::Vu;

/// If thousands of VUs started at once, their first requests would measure the queue in front of this thread.
const STARTED_TOGETHER: usize = 8;

pub(crate) async fn run_all(core: &Rc<Core>, thread: usize) {
    let parts = core.program().workloads.iter().enumerate().map(|(index, workload)| {
        let start = core.load.start + workload.start;
        Rc::new(Part { core: core.clone(), index, thread, start, end: start + workload.shape.duration() }).run()
    });
    join_all(parts).await;
}

/// One thread's part of one workload.
struct Part {
    core: Rc<Core>,
    index: usize,
    thread: usize,
    start: Instant,
    /// No iteration starts after this.
    end: Instant,
}

impl Part {
    async fn run(self: Rc<Self>) {
        let (core, graceful_stop) = (&self.core, self.workload().graceful_stop);
        let mut tasks = JoinSet::new();
        let after_stop = async {
            core.load.signals.stop.cancelled().await;
            sleep(graceful_stop).await;
        };
        tokio::select! {
            biased;
            () = self.drive(&mut tasks) => {}
            () = sleep_until(self.end + graceful_stop) => {}
            () = after_stop => {}
            () = core.load.signals.abort.cancelled() => {}
        }
        tasks.shutdown().await;
        let unstarted = self.population().leave();
        if unstarted > 0 && !core.closed.is_cancelled() && !core.load.signals.abort.is_cancelled() {
            self.count_dropped(unstarted, self.end);
        }
    }

    async fn drive(self: &Rc<Self>, tasks: &mut JoinSet<()>) {
        if !self.core.wait_until(self.start).await {
            return;
        }
        let shape = &self.workload().shape;
        match shape {
            Shape::Vus { ramp, graceful_ramp_down } => vus::start(self, ramp, *graceful_ramp_down, tasks).await,
            Shape::SharedIterations { iterations, .. } => iterations::start(self, *iterations, u64::MAX, tasks).await,
            Shape::PerVuIterations { iterations, .. } => iterations::start(self, u64::MAX, *iterations, tasks).await,
            Shape::Arrivals { ramp, max_vus } => arrival_rate::dispatch(self, ramp, *max_vus, tasks).await,
        }
        while let Some(result) = tasks.join_next().await {
            self.reap(result);
        }
        // Rates divide by the run's length, which for a shape in time is the planned one at least.
        if matches!(shape, Shape::Vus { .. } | Shape::Arrivals { .. }) {
            self.core.wait_until(self.end).await;
        }
    }

    fn workload(&self) -> &Workload {
        &self.core.program().workloads[self.index]
    }

    fn population(&self) -> &Population {
        &self.core.load.populations[self.index]
    }

    /// Starts a task for each of this thread's VUs, which `live` knows by its place in the population.
    async fn populate<Life: Future<Output = ()> + 'static>(&self, tasks: &mut JoinSet<()>, live: impl Fn(u64) -> Life) {
        let (first, threads) = (self.population().first_vu, self.core.load.threads as u64);
        let is_mine = |member: &u64| (first + member - 1) % threads == self.thread as u64;
        for member in (0..self.workload().shape.max_vus()).filter(is_mine) {
            tasks.spawn_local(live(member));
            if tasks.len().is_multiple_of(STARTED_TOGETHER) {
                yield_now().await;
            }
        }
    }

    fn vu(&self, member: u64) -> Vu {
        Vu::new(self.core.clone(), self.population().first_vu + member)
    }

    fn is_open(&self, end: Instant) -> bool {
        Instant::now() < end && !self.core.closed.is_cancelled()
    }

    fn reap(&self, result: Result<(), JoinError>) {
        if let Err(error) = result {
            self.core.load.fail(format!("a VU crashed: {error}"));
        }
    }

    fn count_dropped(&self, count: u64, due: Instant) {
        let mut key = SeriesKey::new(names::DROPPED_ITERATIONS);
        if let [(only, _)] = self.workload().scenarios[..] {
            key = key.in_scenario(self.core.program().scenarios[only].name.clone());
        }
        self.core.meter.borrow_mut().since(due).count(key, count);
    }
}
