//! Takes a run through its rounds: setup, the load with its breaking points, teardown, and what comes next.

use std::ops::ControlFlow;

use loadline_engine::{Guard, Outcome};
use loadline_metrics::{Collector, ErrorGroups, Interval, IterationTrace, Trace};
use loadline_plan::{Bundle, RunOptions};
use loadline_verdict::{Break, BreakingPoints, Ending, History, Round, Terms, next_round};

use crate::Control;
use crate::link::{Launcher, Link, Lost};
use crate::shard::Task;

/// All that was pinned when the run started.
pub struct Job {
    pub bundle: Bundle,
    pub options: RunOptions,
    pub guard: Guard,
    pub terms: Terms,
    pub history: History,
}

pub enum Progress<'a> {
    RoundStarted {
        index: usize,
    },
    /// The collector holds the round so far, this interval included.
    Interval {
        interval: &'a Interval,
        collector: &'a Collector,
    },
    RoundEnded(&'a Round),
}

/// Always gives one round or more. Whatever goes wrong is in their endings.
pub async fn lead(
    job: &Job,
    launcher: &Launcher,
    control: &Control,
    mut observe: impl FnMut(Progress<'_>),
) -> Vec<Round> {
    let mut link = Link::open(job, launcher);
    let mut rounds = Vec::new();
    loop {
        observe(Progress::RoundStarted { index: rounds.len() });
        let mut draft = Draft::new(job);
        let played = draft.play(&mut link, control, &mut observe).await;
        let round = draft.finish(match played {
            Ok(Ending::Stopped) if control.left.is_cancelled() => Err(Lost("the worker was shut down".into())),
            played => played,
        });
        observe(Progress::RoundEnded(&round));
        let can_go_on = round.ending == Ending::Completed;
        rounds.push(round);
        if !can_go_on || next_round(&job.terms, &job.history, &rounds).is_none() {
            return rounds;
        }
    }
}

/// A round under way.
struct Draft {
    breaking_points: BreakingPoints,
    collector: Collector,
    broken: Option<Break>,
    error: Option<String>,
    /// Those of setup and teardown.
    errors: ErrorGroups,
    traces: Vec<IterationTrace>,
}

impl Draft {
    fn new(Job { terms, history, .. }: &Job) -> Self {
        let (breaking_points, collector) = (BreakingPoints::new(terms, history), Collector::new(terms.outline.warm_up));
        Self {
            breaking_points,
            collector,
            broken: None,
            error: None,
            errors: ErrorGroups::default(),
            traces: Vec::new(),
        }
    }

    async fn play(
        &mut self,
        link: &mut Link,
        control: &Control,
        observe: &mut impl FnMut(Progress<'_>),
    ) -> Result<Ending, Lost> {
        if control.stopped.is_cancelled() {
            return Ok(Ending::Stopped);
        }
        let mut setup = link.perform(Task::Setup, control, |_| ControlFlow::Continue(())).await?;
        self.error = self.absorb(&mut setup);
        if self.error.is_some() {
            // Teardown would run with values missing, and `DELETE /things/{{id}}` without an id is another request.
            return Ok(Ending::Error);
        }
        if !control.stopped.is_cancelled() {
            let watch = |interval| {
                self.collector.add(&interval);
                observe(Progress::Interval { interval: &interval, collector: &self.collector });
                self.broken = self.broken.take().or_else(|| self.breaking_points.observe(&interval));
                if self.broken.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let mut load = link.perform(Task::Load(setup.handover.clone()), control, watch).await?;
            self.error = self.absorb(&mut load);
        }
        let ending = match (&self.error, &self.broken) {
            (Some(_), _) => Ending::Error,
            (None, Some(_)) => Ending::BreakingPoint,
            (None, None) if control.stopped.is_cancelled() => Ending::Stopped,
            (None, None) => Ending::Completed,
        };
        if !control.aborted.is_cancelled() {
            // The load is measured by now, so a failed teardown shows among the errors and changes no ending.
            let mut teardown =
                link.perform(Task::Teardown(setup.handover), control, |_| ControlFlow::Continue(())).await?;
            self.absorb(&mut teardown);
        }
        Ok(ending)
    }

    fn absorb(&mut self, outcome: &mut Outcome) -> Option<String> {
        self.errors.merge(&outcome.errors);
        self.traces.append(&mut outcome.traces);
        outcome.error.take()
    }

    fn finish(self, played: Result<Ending, Lost>) -> Round {
        let (ending, error) = match played {
            Ok(ending) => (ending, self.error),
            Err(Lost(reason)) => (Ending::WorkerLost, Some(reason)),
        };
        let mut measurements = self.collector.measurements();
        measurements.errors.merge(&self.errors);
        let trace = (!self.traces.is_empty()).then_some(Trace { iterations: self.traces });
        Round { ending, measurements, broken: self.broken, readings: self.breaking_points.readings(), error, trace }
    }
}
