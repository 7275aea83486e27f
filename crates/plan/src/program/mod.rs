//! A test as the engine runs it: one environment chosen, every name resolved, every expression compiled.
//! Nothing here tells which style the file was written in.

mod http;
mod step;
mod workload;

use std::sync::Arc;
use std::time::Duration;

use loadline_expr::{Names, Slot, Template, Value};
use loadline_metrics::Kind;

pub use self::http::*;
pub use self::step::*;
pub use self::workload::*;
use crate::{Bundle, Table};

#[derive(Debug)]
pub struct Program {
    pub names: Names,
    /// Each variable's value at the start, by slot.
    pub initial: Vec<Option<Value>>,
    /// Variables whose values, at the start or extracted later, are masked in traces and error samples.
    pub secrets: Vec<Slot>,
    pub data: Vec<DataSource>,
    /// Runs once before the load, stops at its first failure, and hands its variables to every VU.
    /// Like `teardown` it is left out of the metrics.
    pub setup: Option<Scenario>,
    pub teardown: Option<Scenario>,
    pub scenarios: Vec<Scenario>,
    /// They run side by side.
    pub workloads: Vec<Workload>,
    /// The custom metrics that the test declares. A script may record others.
    pub metrics: Vec<(Arc<str>, Kind)>,
    pub warm_up: Duration,
    /// Makes random values and fake data repeat from run to run.
    pub seed: Option<u64>,
    pub http: HttpOptions,
    /// The files that scripts may read.
    pub bundle: Bundle,
    /// Every [`Step::index`] is below this.
    pub step_count: usize,
    /// For a try or a functional test: record every step, and skip the pauses after requests.
    pub traced: bool,
}

#[derive(Debug)]
pub struct Scenario {
    pub name: Arc<str>,
    /// Put back to their starting values before each iteration. Other variables live as long as the VU.
    pub iteration_slots: Vec<Slot>,
    /// Indexes into [`Program::data`]: each iteration takes one row of each, unless its VU keeps one.
    pub data: Vec<usize>,
    /// Set before each iteration, in order, after the rows are taken.
    pub variables: Vec<(Slot, Template)>,
    pub steps: Vec<Step>,
    /// Run after `steps`, even if a failure ended them.
    pub finally: Vec<Step>,
    /// A failed request, check or script ends the iteration.
    pub stops_on_failure: bool,
    /// But not a request that failed while all its checks held. It still makes the iteration a failed one.
    pub goes_on_after_failed_request: bool,
}

#[derive(Debug)]
pub struct DataSource {
    pub name: String,
    pub table: Table,
    pub order: RowOrder,
    /// A VU keeps the first row that it takes.
    pub per_vu: bool,
    /// The columns that the test reads, and the variable that each one fills.
    pub columns: Vec<(usize, Slot)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum RowOrder {
    /// All VUs share one cursor, which starts again at the end.
    Sequential,
    Random,
    /// Each row is used once in the whole run, which ends when they run out.
    Unique,
}
