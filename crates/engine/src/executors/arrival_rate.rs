//! `constant-arrival-rate` and `ramping-arrival-rate`: iterations start on a timetable, however slow the target is.
//!
//! Every thread watches the same timetable, and whichever has a VU to spare takes the next arrival.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use loadline_plan::Ramp;
use loadline_plan::program::Mix;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::task::coop::consume_budget;
use tokio::time::{Instant, timeout_at};

use super::Part;
use crate::thread::lateness;
use crate::vu::Vu;

/// How long an arrival waits for a free VU before it is dropped. The wait shows in `req_latency`.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// This thread's VUs that have no iteration, each with the scenario that it last ran.
#[derive(Default)]
struct Idle {
    vus: RefCell<Vec<(usize, Box<Vu>)>>,
    returned: Notify,
}

pub(super) async fn dispatch(part: &Rc<Part>, ramp: &Ramp, max_vus: u64, tasks: &mut JoinSet<()>) {
    let (population, idle) = (part.population(), Rc::new(Idle::default()));
    loop {
        let arrival = population.claimed.load(Relaxed);
        let Some(due) = ramp.arrival(arrival).map(|offset| part.start + offset) else { return };
        if !part.core.wait_until(due).await {
            return;
        }
        let wanted = population.in_turn(arrival);
        let vu = idle.take(part, wanted, max_vus);
        let give_up = part.end.min(due + LONGEST_WAIT);
        if vu.is_none() && Instant::now() < give_up {
            let _ = timeout_at(give_up, idle.returned.notified()).await;
            continue;
        }
        let is_mine = population.claimed.compare_exchange(arrival, arrival + 1, Relaxed, Relaxed).is_ok();
        match vu {
            Some(vu) if is_mine && lateness(due) <= LONGEST_WAIT => {
                tasks.spawn_local(iterate(part.clone(), idle.clone(), vu, wanted, due));
            }
            unused => {
                idle.vus.borrow_mut().extend(unused.map(|vu| (wanted, vu)));
                if is_mine {
                    part.count_dropped(1, due);
                }
            }
        }
        while let Some(result) = tasks.try_join_next() {
            part.reap(result);
        }
        consume_budget().await;
    }
}

async fn iterate(part: Rc<Part>, idle: Rc<Idle>, vu: Box<Vu>, wanted: usize, due: Instant) {
    let _active = part.core.activate();
    let has_own_turn = part.workload().mix == Mix::InTurnPerVu;
    let scenario = if has_own_turn { part.population().in_turn(vu.iterations.get()) } else { wanted };
    vu.iterate(scenario, Some(lateness(due)), part.end).await;
    idle.vus.borrow_mut().push((scenario, vu));
    idle.returned.notify_one();
}

impl Idle {
    /// The VU that was busy last, so that few are needed. A VU changes its scenario only when no more may be made.
    fn take(&self, part: &Part, scenario: usize, max_vus: u64) -> Option<Box<Vu>> {
        let mut vus = self.vus.borrow_mut();
        let keeps_scenario = part.workload().mix == Mix::ByWeight;
        if let Some(position) = vus.iter().rposition(|(last, _)| !keeps_scenario || *last == scenario) {
            return Some(vus.remove(position).1);
        }
        let member = part.population().made.fetch_update(Relaxed, Relaxed, |made| (made < max_vus).then_some(made + 1));
        member.ok().map(|member| Box::new(part.vu(member))).or_else(|| vus.pop().map(|(_, vu)| vu))
    }
}
