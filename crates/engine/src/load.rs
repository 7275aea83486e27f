//! One stretch of work (setup, the load or teardown): what its threads share, and the merging of what they measure.

use std::num::NonZero;
use std::sync::{Arc, OnceLock};

use loadline_expr::Value;
use loadline_metrics::{Interval, Phase};
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::executors::{self, Population};
use crate::vu::Vu;
use crate::{Handover, Outcome, Shared, http, thread};

#[derive(Debug, Clone, Default)]
pub struct Signals {
    /// Start no more iterations. Those under way go on until their next pause, within the graceful stop.
    pub stop: CancellationToken,
    /// Cut off whatever is under way.
    pub abort: CancellationToken,
}

pub(crate) struct Load {
    pub shared: Arc<Shared>,
    pub variables: Arc<[Option<Value>]>,
    pub cookies: Vec<http::SetCookie>,
    pub signals: Signals,
    /// Cancelled when no more iterations may start: on a stop, or when the load cannot go on.
    pub closed: CancellationToken,
    pub seed: u64,
    pub start: Instant,
    pub threads: usize,
    /// One for each workload.
    pub populations: Vec<Population>,
    error: OnceLock<String>,
}

impl Load {
    pub fn new(shared: Arc<Shared>, handover: Handover, signals: Signals, seed: u64, cores: NonZero<usize>) -> Self {
        let workloads = &shared.program.workloads;
        let vus: u64 = workloads.iter().map(|workload| workload.shape.max_vus()).sum();
        // A trace is read in the order in which it ran.
        let threads = if shared.program.traced { 1 } else { cores.get().min(vus.max(1) as usize) };
        Self {
            populations: Population::of_each(workloads, threads),
            variables: handover.variables.into(),
            cookies: handover.cookies,
            closed: signals.stop.child_token(),
            start: Instant::now(),
            error: OnceLock::new(),
            shared,
            signals,
            seed,
            threads,
        }
    }

    /// Ends the load early. Iterations under way may finish.
    pub fn fail(&self, reason: String) {
        self.error.get_or_init(|| reason);
        self.closed.cancel();
    }

    pub async fn run_workloads(self: Arc<Self>, mut report: impl FnMut(Interval)) -> Outcome {
        let (mut receivers, mut threads) = (Vec::new(), Vec::new());
        for index in 0..self.threads {
            let (sender, receiver) = mpsc::unbounded_channel();
            receivers.push(receiver);
            threads.push(thread::spawn(&self, async move |core| {
                core.measure(executors::run_all(&core, index), &sender).await;
                core.traces.take()
            }));
        }
        while let Some(interval) = next_interval(&mut receivers).await {
            report(interval);
        }
        let mut traces = Vec::new();
        for thread in threads {
            traces.extend(thread.await.into_iter().flatten());
        }
        Outcome { error: self.error.get().cloned(), traces, ..Outcome::default() }
    }

    /// Runs setup or teardown with a VU of its own.
    pub async fn run_alone(self: Arc<Self>, phase: Phase) -> Outcome {
        let thread = thread::spawn(&self, async move |core| {
            let program = core.program();
            let vu = Vu::new(core.clone(), 0);
            vu.http.keep_cookies_for_handover();
            let mut error = None;
            if let Some(scenario) = if phase == Phase::Setup { &program.setup } else { &program.teardown } {
                let failed = core.load.signals.abort.run_until_cancelled(vu.run_alone(scenario, phase)).await;
                error = (failed == Some(true)).then(|| format!("{} failed", scenario.name));
            }
            let errors = std::mem::take(&mut core.meter.borrow_mut().errors);
            if let (Some(error), Some(first)) = (&mut error, errors.most_frequent_first().first()) {
                *error += &format!(" at the step {}: {}: {}", first.step, first.cause, first.sample);
            }
            let handover = Handover { variables: vu.vars.borrow().snapshot(), cookies: vu.http.cookies_for_handover() };
            Outcome { error, handover, errors, traces: core.traces.take() }
        });
        let outcome = thread.await.unwrap_or_default();
        Outcome { error: self.error.get().cloned().or(outcome.error), ..outcome }
    }
}

/// The next second of every thread that is still running, joined.
async fn next_interval(threads: &mut [mpsc::UnboundedReceiver<Interval>]) -> Option<Interval> {
    let mut joined: Option<Interval> = None;
    for thread in threads {
        match (&mut joined, thread.recv().await) {
            (Some(joined), Some(interval)) => joined.join(&interval),
            (None, interval) => joined = interval,
            (Some(_), None) => {}
        }
    }
    joined
}
