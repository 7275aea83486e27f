//! What the threads of one workload share: the count of iterations, and who runs which scenario.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use loadline_plan::program::{Mix, Shape, Workload};

/// Weights finer than one in this many are rounded.
const LONGEST_ROTATION: u64 = 10_000;

pub(crate) struct Population {
    /// The number of its first VU. Numbers are unique in the run.
    pub(super) first_vu: u64,
    /// Where the executor plans a number of iterations: how many have been started or dropped.
    pub(super) claimed: AtomicU64,
    /// At an arrival rate: how many VUs have been made.
    pub(super) made: AtomicU64,
    planned: u64,
    threads_left: AtomicUsize,
    mix: Mix,
    /// Scenarios in proportion to their weights, spread evenly, so that any start of it is in proportion too.
    rotation: Vec<usize>,
    turn: AtomicU64,
}

impl Population {
    pub fn of_each(workloads: &[Workload], threads: usize) -> Vec<Self> {
        let mut next_vu = 1;
        let populate = |workload: &Workload| {
            let first_vu = next_vu;
            next_vu += workload.shape.max_vus();
            let planned = match &workload.shape {
                Shape::Vus { .. } => 0,
                Shape::SharedIterations { iterations, .. } => *iterations,
                Shape::PerVuIterations { vus, iterations, .. } => vus.saturating_mul(*iterations),
                Shape::Arrivals { ramp, .. } => ramp.arrival_count(),
            };
            let [claimed, made, turn] = [0; 3].map(AtomicU64::new);
            let (mix, rotation) = (workload.mix, rotation(&workload.scenarios));
            Self { first_vu, claimed, made, planned, threads_left: threads.into(), mix, rotation, turn }
        };
        workloads.iter().map(populate).collect()
    }

    /// The scenario for a VU's next iteration.
    pub(super) fn scenario(&self, member: u64, iterations_so_far: u64) -> usize {
        self.in_turn(match self.mix {
            Mix::ByWeight => member,
            Mix::InTurn => self.turn.fetch_add(1, Relaxed),
            Mix::InTurnPerVu => iterations_so_far,
        })
    }

    pub(super) fn in_turn(&self, turn: u64) -> usize {
        self.rotation[(turn % self.rotation.len() as u64) as usize]
    }

    /// A thread is done. The last one learns how many planned iterations nobody claimed.
    pub(super) fn leave(&self) -> u64 {
        let is_last = self.threads_left.fetch_sub(1, std::sync::atomic::Ordering::AcqRel) == 1;
        if is_last { self.planned.saturating_sub(self.claimed.load(Relaxed)) } else { 0 }
    }
}

/// Each scenario's turns stand at the middles of equal stretches, as seats do in Sainte-Laguë's method.
fn rotation(scenarios: &[(usize, u32)]) -> Vec<usize> {
    let total: u64 = scenarios.iter().map(|&(_, weight)| u64::from(weight)).sum();
    let mut turns = Vec::new();
    for &(scenario, weight) in scenarios {
        let count = (u64::from(weight) * LONGEST_ROTATION / total.max(LONGEST_ROTATION)).max(1);
        turns.extend((0..count).map(|turn| ((turn as f64 + 0.5) / count as f64, turn, scenario)));
    }
    // Of two that tie, the one with fewer turns goes first, so that a small population leaves out as few as it can.
    turns.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    turns.into_iter().map(|(.., scenario)| scenario).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_vus_is_split_by_weight_to_within_one() {
        for weights in [vec![3, 1], vec![70, 20, 10], vec![1, 1, 1], vec![5_000_000, 15_000_000]] {
            let rotation = rotation(&weights.iter().copied().enumerate().collect::<Vec<_>>());
            let total: u32 = weights.iter().sum();
            for vus in 1..200 {
                for (scenario, &weight) in weights.iter().enumerate() {
                    let share = rotation.iter().cycle().take(vus).filter(|&&taken| taken == scenario).count();
                    let exact = vus as f64 * f64::from(weight) / f64::from(total);
                    assert!((share as f64 - exact).abs() < 1.0, "{weights:?} over {vus}");
                }
            }
        }
    }

    #[test]
    fn equal_weights_keep_the_order_of_the_file() {
        assert_eq!(rotation(&[(4, 1), (2, 1), (7, 1)]), [4, 2, 7]);
    }
}
