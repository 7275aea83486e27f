//! The outline of a run, and the criteria that are checked against it.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use loadline_metrics::{Kind, names};

use super::scenarios::Sections;
use super::workloads::Load;
use super::{Compiler, describe};
use crate::criteria::Criterion;
use crate::model::{Located, MetricType};
use crate::program::Shape;
use crate::{Outline, ScenarioOutline, Severity, StepOutline};

pub(super) fn metric_kind(written: MetricType) -> Kind {
    match written {
        MetricType::Counter => Kind::Counter,
        MetricType::Gauge => Kind::Gauge,
        MetricType::Rate => Kind::Rate,
        MetricType::Timing => Kind::Timing,
    }
}

impl Compiler<'_, '_> {
    pub(super) fn metrics(&mut self) -> BTreeMap<String, Kind> {
        let metrics = self.definition.metrics.iter().map(|(name, kind)| {
            self.check_name(name);
            if names::kind_of(Criterion::new(name.as_str(), "").metric_name()).is_some() {
                self.problems.error(name.place, format!("`{name}` is a built-in metric"), "choose another name");
            }
            (name.value.clone(), metric_kind(*kind))
        });
        metrics.collect()
    }

    pub(super) fn outline(
        &mut self,
        sections: &Sections,
        chosen: &[usize],
        load: &Load<'_>,
        metrics: &BTreeMap<String, Kind>,
    ) -> Outline {
        let definition = self.definition;
        let everything: Vec<_> = (0..sections.scenarios.len()).collect();
        let whole = Outline { metrics: metrics.clone(), ..contents(sections, &everything) };
        for criterion in definition.all_criteria() {
            self.check_criterion(criterion, &whole);
        }
        let workloads = &load.workloads;
        let shapes = || workloads.iter().map(|workload| &workload.shape);
        let is_open = |shape: &Shape| matches!(shape, Shape::Arrivals { .. });
        let is_timed = shapes().all(|shape| describe::iterations(shape).is_none());
        let criteria = definition.criteria.iter().chain(load.profile.iter().flat_map(|(_, profile)| &profile.criteria));
        let names: Vec<_> = chosen.iter().map(|&index| &*sections.scenarios[index].scenario.name).collect();
        Outline {
            name: definition.name.value.clone(),
            kind: "http".to_owned(),
            tags: definition.tags.0.clone(),
            mode: self.run.mode,
            environment: self.run.environment.clone(),
            profile: load.profile.map(|(name, _)| name.to_owned()),
            criteria: criteria.map(|criterion| criterion.value.clone()).collect(),
            auto_accept: definition.auto_accept.as_ref().map(|runs| runs.value),
            metrics: whole.metrics,
            uses_arrival_rate: shapes().any(is_open),
            fixed_throughput: shapes().all(is_open),
            planned_duration: workloads
                .iter()
                .map(|workload| workload.start + workload.shape.duration())
                .max()
                .filter(|_| is_timed),
            planned_iterations: shapes()
                .try_fold(0, |sum: u64, shape| Some(sum.saturating_add(describe::iterations(shape)?))),
            warm_up: load.warm_up,
            levels_off_at: describe::levels_off_at(workloads),
            max_vus: describe::max_vus(workloads),
            load: describe::load(workloads, &names),
            pacing: describe::pacing(definition),
            ..contents(sections, chosen)
        }
    }

    fn check_criterion(&mut self, criterion: &Located<Criterion>, test: &Outline) {
        if self.problems.has_unread_part(criterion.place) {
            return;
        }
        for problem in criterion.check(Some(test)) {
            let place = problem.field.split('.').fold(criterion.place, |place, key| self.problems.field(place, key));
            self.problems.report(Severity::Error, place, None, problem.message, problem.help);
        }
    }
}

/// The parts of an outline that follow from the steps of the chosen scenarios.
fn contents(sections: &Sections, chosen: &[usize]) -> Outline {
    let scenarios = || chosen.iter().map(|&index| &sections.scenarios[index]);
    let mut steps: IndexMap<_, StepOutline> = IndexMap::new();
    for step in scenarios().flat_map(|section| &section.found.steps) {
        steps
            .entry((&step.scenario, &step.id))
            .and_modify(|same| same.checks.extend(step.checks.clone()))
            .or_insert_with(|| step.clone());
    }
    for step in steps.values_mut() {
        step.checks = step.checks.drain(..).collect::<IndexSet<_>>().into_iter().collect();
    }
    let writing_steps: IndexSet<_> =
        sections.of_run(chosen).flat_map(|section| section.found.writing_steps.clone()).collect();
    Outline {
        scenarios: scenarios()
            .map(|section| ScenarioOutline { name: section.scenario.name.to_string(), tags: section.tags.clone() })
            .collect(),
        steps: steps.into_values().collect(),
        has_scripts: sections.of_run(chosen).any(|section| section.found.has_scripts),
        has_checks: scenarios().any(|section| section.found.has_checks),
        writing_steps: writing_steps.into_iter().collect(),
        ..Outline::default()
    }
}
