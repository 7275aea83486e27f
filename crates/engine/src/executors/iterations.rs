//! `shared-iterations` and `per-vu-iterations`: VUs iterate until a count is reached.

use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use tokio::task::JoinSet;

use super::Part;

pub(super) async fn start(part: &Rc<Part>, in_all: u64, per_vu: u64, tasks: &mut JoinSet<()>) {
    part.populate(tasks, |member| live(part.clone(), member, in_all, per_vu)).await;
}

async fn live(part: Rc<Part>, member: u64, in_all: u64, per_vu: u64) {
    let (vu, population, _active) = (part.vu(member), part.population(), part.core.activate());
    while vu.iterations.get() < per_vu && part.is_open(part.end) && population.claimed.fetch_add(1, Relaxed) < in_all {
        vu.iterate(population.scenario(member, vu.iterations.get()), None, part.end).await;
    }
}
