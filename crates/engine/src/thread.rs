//! One core's runtime, and what its VUs share.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use loadline_expr::Interpreter;
use loadline_metrics::{Interval, IterationTrace};
use loadline_plan::program::Program;
use rustix::time::{ClockId, clock_gettime};
use tokio::runtime::{Builder, LocalOptions};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::data::BundleFiles;
use crate::http;
use crate::load::Load;
use crate::meter::Meter;

const INTERVAL: Duration = Duration::from_secs(1);
const LAG_PROBE: Duration = Duration::from_millis(20);
/// Tokio rounds a deadline up to a millisecond, and then the wait for it. Waking this late is on time.
const TIMER_ROUNDING: Duration = Duration::from_millis(2);
/// Room for deeply nested steps, queries and scripts. Pages that are not touched cost nothing.
const STACK: usize = 16 << 20;

pub(crate) struct Core {
    pub load: Arc<Load>,
    /// This thread's own view of [`Load::closed`], which it can read without contention.
    pub closed: CancellationToken,
    pub http: http::Client,
    pub meter: RefCell<Meter>,
    pub interpreter: Interpreter,
    pub traces: RefCell<Vec<IterationTrace>>,
    pub traced_steps: Cell<usize>,
    active_vus: Cell<u64>,
    most_vus: Cell<u64>,
}

/// Runs `work` on a new thread. If that cannot finish, the load fails with the reason and the answer is `None`.
pub(crate) fn spawn<T: Send + 'static, Work: AsyncFnOnce(Rc<Core>) -> T + Send + 'static>(
    load: &Arc<Load>,
    work: Work,
) -> impl Future<Output = Option<T>> + use<T, Work> {
    let (sender, receiver) = oneshot::channel();
    let (load, own_load) = (load.clone(), load.clone());
    let thread = std::thread::Builder::new().name("load".into()).stack_size(STACK).spawn(move || {
        let result = run(own_load.clone(), work).map_err(|reason| own_load.fail(reason));
        let _ = sender.send(result.ok());
    });
    if let Err(error) = thread {
        load.fail(format!("the generator cannot start a thread: {error}"));
    }
    async move { receiver.await.inspect_err(|_| load.fail("a thread of the generator crashed".into())).ok().flatten() }
}

fn run<T>(load: Arc<Load>, work: impl AsyncFnOnce(Rc<Core>) -> T) -> Result<T, String> {
    let runtime = Builder::new_current_thread().enable_all().build_local(LocalOptions::default());
    let runtime = runtime.map_err(|error| format!("the generator cannot start: {error}"))?;
    let program = &load.shared.program;
    let core = Core {
        closed: load.closed.child_token(),
        http: http::Client::new(load.shared.clone(), &load.cookies)
            .map_err(|failure| format!("bad proxy: {}", failure.detail))?,
        meter: RefCell::new(Meter::new(program, load.start)),
        interpreter: Interpreter::new(
            program.names.clone(),
            Rc::new(BundleFiles(program.bundle.clone())),
            thread_cpu_time,
        ),
        traces: RefCell::default(),
        traced_steps: Cell::default(),
        active_vus: Cell::default(),
        most_vus: Cell::default(),
        load,
    };
    let result = runtime.block_on(work(Rc::new(core)));
    // Do not wait for a name lookup that hangs.
    runtime.shutdown_background();
    Ok(result)
}

fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// How long after `due` it is now, less what the timer's rounding explains.
pub(crate) fn lateness(due: Instant) -> Duration {
    due.elapsed().saturating_sub(TIMER_ROUNDING)
}

impl Core {
    pub fn program(&self) -> &Program {
        &self.load.shared.program
    }

    /// Waits for `until`. Answers `false` if the load is closed by then.
    pub async fn wait_until(&self, until: Instant) -> bool {
        if until > Instant::now() {
            self.closed.run_until_cancelled(sleep_until(until)).await;
        }
        !self.closed.is_cancelled()
    }

    /// Counts a VU as active until the answer is dropped.
    pub fn activate(&self) -> Active<'_> {
        self.active_vus.update(|count| count + 1);
        self.most_vus.update(|most| most.max(self.active_vus.get()));
        Active(self)
    }

    /// Runs `work`, and sends an interval every second and when it ends.
    pub async fn measure(self: &Rc<Self>, work: impl Future<Output = ()>, intervals: &mpsc::UnboundedSender<Interval>) {
        let reported = Cell::new(Duration::ZERO);
        let report = |end| {
            let vus = self.most_vus.replace(self.active_vus.get());
            let _ =
                intervals.send(Interval { start: reported.replace(end), end, vus, ..self.meter.borrow_mut().take() });
        };
        let each_second = async {
            loop {
                sleep_until(self.load.start + reported.get() + INTERVAL).await;
                report(reported.get() + INTERVAL);
            }
        };
        tokio::task::spawn_local(self.clone().watch_lag());
        tokio::select! {
            biased;
            () = work => {}
            () = each_second => {}
        }
        report(self.load.start.elapsed());
    }

    /// As a task it queues behind the VUs, so it waits as long as their answers do. Its schedule is fixed, so a long
    /// stall gives as many late samples as it lasted.
    async fn watch_lag(self: Rc<Self>) {
        let mut due = self.load.start;
        loop {
            due += LAG_PROBE;
            sleep_until(due).await;
            self.meter.borrow_mut().lag(due, lateness(due));
        }
    }
}

pub(crate) struct Active<'a>(&'a Core);

impl Drop for Active<'_> {
    fn drop(&mut self) {
        self.0.active_vus.update(|count| count - 1);
    }
}
