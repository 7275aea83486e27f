//! Runs a compiled program: executors, virtual users (VUs), steps and HTTP.
//!
//! It knows nothing of file styles, criteria, storage or the service, and reaches the network only through
//! the [`Guard`] that it is given. Each core runs its own VUs on a runtime of its own, so the path of a request
//! takes no lock.

mod data;
mod exchange;
mod executors;
mod failure;
mod http;
mod keyed;
mod load;
mod mask;
mod meter;
mod net;
mod steps;
mod thread;
mod tracer;
mod vu;

use std::num::NonZero;
use std::sync::Arc;

pub use loadline_egress::Guard;
use loadline_expr::Value;
use loadline_metrics::{ErrorGroups, Interval, IterationTrace, Phase};
use loadline_plan::program::Program;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::load::Load;
pub use crate::load::Signals;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the {what} cannot be used: {reason}")]
    Tls { what: &'static str, reason: String },
}

/// What setup hands on to the load and to teardown.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Handover {
    /// By slot.
    variables: Vec<Option<Value>>,
    cookies: Vec<http::SetCookie>,
}

/// How setup, the load or teardown ended.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Why it could not run to its end.
    pub error: Option<String>,
    pub handover: Handover,
    /// What failed in setup or teardown. The load's errors are in its intervals.
    pub errors: ErrorGroups,
    /// Empty unless the program is traced.
    pub traces: Vec<IterationTrace>,
}

/// One shard's engine. It serves all rounds of a run, so that a `unique` row is never used twice.
pub struct Engine {
    shared: Arc<Shared>,
    threads: NonZero<usize>,
    seed: u64,
}

pub(crate) struct Shared {
    program: Program,
    network: net::Network,
    tokens: http::Tokens,
    data: Data,
}

impl Engine {
    pub fn new(program: Program, guard: Guard, threads: NonZero<usize>) -> Result<Self, Error> {
        // Each VU needs a descriptor, and shells often start with a low limit. If this fails, running out is reported.
        let allowed = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: allowed, maximum: allowed });
        let seed = program.seed.unwrap_or_else(rand::random);
        let (network, data) = (net::Network::new(&program.http, guard)?, Data::new(&program));
        Ok(Self { shared: Arc::new(Shared { program, network, tokens: http::Tokens::default(), data }), threads, seed })
    }

    pub async fn setup(&mut self, signals: &Signals) -> Outcome {
        let handover = Handover { variables: self.shared.program.initial.clone(), cookies: Vec::new() };
        self.next_load(handover, signals).run_alone(Phase::Setup).await
    }

    /// Calls `report` with each second's measurements, and with the rest when the load is over.
    pub async fn load(&mut self, mut handover: Handover, signals: &Signals, report: impl FnMut(Interval)) -> Outcome {
        if !self.shared.program.http.shares_setup_cookies {
            handover.cookies.clear();
        }
        self.next_load(handover, signals).run_workloads(report).await
    }

    /// A stop does not cut it short; only an abort does.
    pub async fn teardown(&mut self, handover: Handover, signals: &Signals) -> Outcome {
        let signals = Signals { abort: signals.abort.clone(), ..Signals::default() };
        self.next_load(handover, &signals).run_alone(Phase::Teardown).await
    }

    fn next_load(&mut self, handover: Handover, signals: &Signals) -> Arc<Load> {
        // Another round must not repeat this one's ids, yet one seed must give the same run.
        self.seed = self.seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
        Arc::new(Load::new(self.shared.clone(), handover, signals.clone(), self.seed, self.threads))
    }
}
