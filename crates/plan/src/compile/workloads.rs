//! Which load the run applies to which scenarios.

use std::time::Duration;

use super::executor::GRACE;
use super::scenarios::Section;
use super::{Compiler, Purpose};
use crate::bundle::CHOSEN_PROFILES;
use crate::model::{self, Executor, Located, Profile};
use crate::program::{Mix, Shape, Workload};
use crate::{Diagnostic, Mode, Span};

/// A functional test ends when its steps do. This is only a backstop.
pub(super) const LONGEST_SINGLE_PASS: Duration = Duration::from_secs(24 * 3600);

/// Of one population. Each holds a list of its scenarios.
const MOST_EXECUTORS: usize = 100;

#[derive(Default)]
pub(super) struct Load<'a> {
    pub workloads: Vec<Workload>,
    pub warm_up: Duration,
    pub profile: Option<(&'a str, &'a Profile)>,
}

impl<'a> Compiler<'a, '_> {
    pub(super) fn load(&mut self, sections: &[Section], chosen: &[usize]) -> Load<'a> {
        let definition = self.definition;
        let scale = self.scale();
        let profile = self.profile();
        let members: Vec<_> =
            chosen.iter().enumerate().map(|(position, &index)| (position, &definition.scenarios[index])).collect();
        self.check_all_loads(sections);
        let workloads = match profile {
            _ if self.run.mode == Mode::Functional => {
                vec![single_pass(members.iter().map(|(position, _)| (*position, 1)).collect())]
            }
            Some((_, profile)) => self.shared(&profile.load, &members, scale),
            None => {
                let (own, others): (Vec<_>, Vec<_>) =
                    members.iter().partition(|(_, scenario)| scenario.executor.is_some());
                let own = own.into_iter().filter_map(|(position, scenario)| {
                    let workload = self.workload(scenario.executor.as_ref()?, vec![(position, 1)], scale)?;
                    Some(Workload {
                        start: scenario.start_time.as_ref().map_or(workload.start, |start| start.0),
                        ..workload
                    })
                });
                let own: Vec<_> = own.collect();
                [own, self.shared(&definition.load, &others, scale)].concat()
            }
        };
        let warm_up = self.warm_up(&workloads);
        Load { workloads, warm_up, profile }
    }

    fn scale(&mut self) -> f64 {
        let scale = self.run.scale.unwrap_or(1.0);
        if scale.is_finite() && scale > 0.0 {
            return scale;
        }
        self.problems.add(
            Diagnostic::error("scale", "the scale must be more than 0")
                .with_help("0.5 is half the load, and 2 is twice"),
        );
        1.0
    }

    /// The one that the run names; or the only one, if the test has no load of its own or the run brings a file of them.
    fn profile(&mut self) -> Option<(&'a str, &'a Profile)> {
        let definition = self.definition;
        let mut profiles = definition.profiles.iter().map(|(name, profile)| (name.as_str(), profile));
        let names = profiles.clone().map(|(name, _)| name);
        if let Some(name) = &self.run.profile {
            let found = profiles.find(|(known, _)| known == name);
            if found.is_none() {
                self.refuse_choice("profile", name, names);
            }
            return found;
        }
        let has_own_load =
            !definition.load.is_empty() || definition.scenarios.iter().any(|scenario| scenario.executor.is_some());
        let are_chosen = self.bundle.iter().any(|(name, _)| name.starts_with(CHOSEN_PROFILES));
        if (has_own_load && !are_chosen) || self.run.mode == Mode::Functional {
            return None;
        }
        if profiles.len() > 1 && self.purpose == Purpose::Run {
            let error = Diagnostic::error("profile", "the test has several load profiles, and the run names none");
            self.problems.add(error.with_help(format!("choose one of: {}", names.collect::<Vec<_>>().join(", "))));
        }
        profiles.next()
    }

    /// Also those that this run does not use: a fault in any is a fault in the test.
    fn check_all_loads(&mut self, sections: &[Section]) {
        let definition = self.definition;
        let of_scenarios = definition.scenarios.iter().filter_map(|scenario| scenario.executor.as_ref());
        for executor in
            of_scenarios.chain(&*definition.load).chain(definition.profiles.values().flat_map(|profile| &*profile.load))
        {
            self.shape(executor, 1.0);
        }
        for (name, _) in definition.profiles.iter().filter(|(_, profile)| profile.load.is_empty()) {
            self.problems.error(
                name.place,
                format!("the profile `{name}` has no `load`"),
                "add one such as `{vus: 10, duration: 30s}`",
            );
        }
        if let Some(load) = definition
            .load
            .first()
            .filter(|_| !sections.is_empty() && definition.scenarios.iter().all(|scenario| scenario.executor.is_some()))
        {
            self.problems.error(
                load.place,
                "every scenario has its own executor, so `load` applies to none",
                "remove it, or the executors",
            );
        }
        for scenario in &definition.scenarios {
            let own = scenario.executor.as_ref();
            match (&scenario.weight, &scenario.start_time) {
                (Some(weight), _) if weight.value == 0 => {
                    self.problems.error(weight.place, "a weight is 1 or more", "remove the scenario to leave it out")
                }
                (Some(weight), _) if own.is_some() && definition.profiles.is_empty() => {
                    self.problems.error(
                        weight.place,
                        "a scenario with its own executor shares no population",
                        "remove `weight`",
                    );
                }
                (_, Some(start))
                    if own.is_none_or(|executor| executor.start_time.is_some())
                        && !self.problems.has_unread_part(scenario.place) =>
                {
                    self.problems.error(
                        start.place,
                        "`startTime` delays a scenario's own executor, and is given once",
                        "put it inside the `executor`",
                    );
                }
                _ => {}
            }
        }
    }

    /// One population. Without an executor, each scenario runs once.
    fn shared(
        &mut self,
        executors: &[Located<Executor>],
        members: &[(usize, &Located<model::Scenario>)],
        scale: f64,
    ) -> Vec<Workload> {
        let weight = |scenario: &model::Scenario| scenario.weight.as_ref().map_or(1, |weight| weight.value);
        let scenarios: Vec<_> = members.iter().map(|(position, scenario)| (*position, weight(scenario))).collect();
        if let Some(executor) = executors.get(MOST_EXECUTORS) {
            let message = format!("the load has more executors than the limit of {MOST_EXECUTORS}");
            self.problems.error(executor.place, message, "use the stages of one executor");
            return Vec::new();
        }
        match (executors, members.first()) {
            (_, None) => Vec::new(),
            ([], Some((_, first))) => {
                if self.purpose == Purpose::Run && !self.problems.has_unread_part(first.place) {
                    let help = "give it an `executor` or a `load`; for a suite, a profile";
                    self.problems.warning(first.place, "no load is given, so one VU runs it once", help);
                }
                vec![single_pass(scenarios.into_iter().map(|(position, _)| (position, 1)).collect())]
            }
            _ => executors.iter().filter_map(|executor| self.workload(executor, scenarios.clone(), scale)).collect(),
        }
    }

    fn workload(&mut self, executor: &Located<Executor>, scenarios: Vec<(usize, u32)>, scale: f64) -> Option<Workload> {
        let shape = self.shape(executor, scale)?;
        let mix = match self.options.mix.unwrap_or_default() {
            model::Mix::ByWeight => Mix::ByWeight,
            model::Mix::InTurn if self.options.shared.is_empty() => Mix::InTurn,
            // A shared value stays with the VU that extracted it, so each VU must go through the scenarios in order.
            model::Mix::InTurn => Mix::InTurnPerVu,
        };
        if mix == Mix::ByWeight && shape.max_vus() < scenarios.len() as u64 {
            self.problems.warning(
                executor.place,
                "there are fewer VUs than scenarios, so some will not run",
                "a VU keeps one scenario: use more VUs",
            );
        }
        let graceful_stop = executor.graceful_stop.map_or(GRACE, |grace| grace.0);
        Some(Workload { start: executor.start_time.unwrap_or_default().0, shape, graceful_stop, scenarios, mix })
    }

    fn warm_up(&mut self, workloads: &[Workload]) -> Duration {
        let Some(warm_up) = self.definition.warm_up.as_ref().filter(|_| self.run.mode == Mode::Load) else {
            return Duration::ZERO;
        };
        if let Some(end) = workloads
            .iter()
            .map(|workload| workload.start + workload.shape.duration())
            .max()
            .filter(|end| *end <= warm_up.0)
        {
            self.problems.error(
                warm_up.place,
                format!("the warm-up covers the whole load of {}", Span(end)),
                "it is part of the load: shorten it, or lengthen the load",
            );
        }
        warm_up.0
    }
}

fn single_pass(scenarios: Vec<(usize, u32)>) -> Workload {
    let shape =
        Shape::PerVuIterations { vus: 1, iterations: scenarios.len() as u64, max_duration: LONGEST_SINGLE_PASS };
    Workload { start: Duration::ZERO, shape, graceful_stop: GRACE, scenarios, mix: Mix::InTurnPerVu }
}
