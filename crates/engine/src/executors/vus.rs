//! `constant-vus` and `ramping-vus`: each VU iterates for as long as the ramp wants it.

use std::rc::Rc;
use std::time::Duration;

use loadline_plan::Ramp;
use tokio::task::JoinSet;
use tokio::time::timeout_at;

use super::Part;

pub(super) async fn start(part: &Rc<Part>, ramp: &Ramp, graceful_ramp_down: Duration, tasks: &mut JoinSet<()>) {
    part.populate(tasks, |member| live(part.clone(), member, ramp.spans_of_vu(member), graceful_ramp_down)).await;
}

async fn live(part: Rc<Part>, member: u64, spans: Vec<(Duration, Duration)>, graceful_ramp_down: Duration) {
    let vu = part.vu(member);
    for (position, &(from, to)) in spans.iter().enumerate() {
        if !part.core.wait_until(part.start + from).await {
            return;
        }
        let (_active, end) = (part.core.activate(), part.start + to);
        // A VU that is wanted again before its grace is over need not be cut off.
        let last_end = spans[position + 1..]
            .iter()
            .fold(to, |end, &(from, to)| if from <= end + graceful_ramp_down { to } else { end });
        let grace = if part.start + last_end < part.end { graceful_ramp_down } else { part.workload().graceful_stop };
        let iterations = async {
            while part.is_open(end) {
                vu.iterate(part.population().scenario(member, vu.iterations.get()), None, end).await;
            }
        };
        let _ = timeout_at(part.start + last_end + grace, iterations).await;
        vu.http.disconnect();
    }
}
