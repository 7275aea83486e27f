//! A criterion made ready for one test: its expression parsed, its filter resolved, `step: *` spread over the steps.

use std::collections::HashMap;

use loadline_metrics::names;
use loadline_plan::criteria::{Aggregate, Bound, Criterion, Filter};
use loadline_plan::{Outline, StepOutline};

use crate::measure::{Measure, Scope};
use crate::{EffectiveCriterion, Source, Terms};

#[derive(Debug, Clone)]
pub(crate) struct Probe {
    pub criterion: Criterion,
    pub source: Source,
    pub measure: Measure,
    pub bound: Option<Bound>,
    /// It is one of those that `step: *` stands for.
    pub is_spread: bool,
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Unreadable(String),
    SelectsNothing,
}

impl Terms {
    pub(crate) fn probes(&self) -> Vec<Probe> {
        let mut by_id: HashMap<&str, Vec<usize>> = HashMap::new();
        for (position, step) in self.outline.steps.iter().enumerate() {
            by_id.entry(&step.id).or_default().push(position);
        }
        let steps = Steps { outline: &self.outline, by_id };
        self.criteria.iter().flat_map(|effective| steps.probes(effective)).collect()
    }
}

impl Probe {
    /// A regression's limit says which way is worse. Without one, it is less of what is wanted, or more of anything else.
    pub fn lower_is_worse(&self) -> bool {
        let Measure { metric, aggregate, status, .. } = &self.measure;
        let is_wanted = [names::REQS, names::ITERATIONS, names::CHECKS].contains(&metric.as_str())
            || status.as_ref().is_some_and(|pattern| pattern.to_string().starts_with('2'))
            || *aggregate == Aggregate::Count && metric == names::REQ_DURATION;
        self.bound.map_or(is_wanted, |bound| bound.operator.is_lower_limit())
    }

    /// What it measures, in words.
    pub fn subject(&self, outline: &Outline) -> String {
        let filter = &self.criterion.filter;
        let step = self.measure.step().filter(|_| filter.step.is_some()).map(|position| &outline.steps[position]);
        let parts = [
            ("for status", filter.status.as_ref().map(ToString::to_string)),
            ("for check", filter.check.as_ref().map(|name| format!("\"{name}\""))),
            ("in step", step.map(|step| &step.name).or(filter.step.as_ref()).map(|name| format!("\"{name}\""))),
            ("in scenario", filter.scenario.as_ref().map(|name| format!("\"{name}\""))),
            ("with tag", filter.tag.as_ref().map(|name| format!("\"{name}\""))),
            (
                "outside",
                matches!(self.measure.scope, Scope::ExceptSteps(_)).then(|| "the steps that tolerate failure".into()),
            ),
        ];
        let parts = parts.into_iter().filter_map(|(words, value)| Some(format!(" {words} {}", value?)));
        self.measure.words() + &parts.collect::<String>()
    }

    pub fn is_throughput(&self) -> bool {
        self.measure.metric == names::REQS
            && self.measure.scope == Scope::Run
            && self.measure.aggregate == Aggregate::Rate
    }
}

struct Steps<'a> {
    outline: &'a Outline,
    by_id: HashMap<&'a str, Vec<usize>>,
}

impl Steps<'_> {
    fn probes(&self, effective: &EffectiveCriterion) -> Vec<Probe> {
        let EffectiveCriterion { criterion, except, .. } = effective;
        let mut excepted: Vec<_> = except.iter().flat_map(|filter| self.admitted(filter)).collect();
        excepted.sort_unstable();
        excepted.dedup();
        if !criterion.filter.is_for_each_step() {
            return vec![self.probe(effective, self.scope(criterion, excepted))];
        }
        let positions = self.admitted(&criterion.filter).into_iter();
        let spread = positions.filter(|position| excepted.binary_search(position).is_err()).map(|position| {
            let mut probe = self.probe(effective, Scope::Steps(vec![position]));
            self.narrow(&mut probe.criterion.filter, &self.outline.steps[position]);
            Probe { is_spread: true, ..probe }
        });
        spread.collect()
    }

    fn probe(&self, effective: &EffectiveCriterion, scope: Scope) -> Probe {
        let criterion = effective.criterion.clone();
        let rule = criterion.rule();
        let is_empty = matches!(&scope, Scope::Steps(positions) | Scope::Scenarios(positions) if positions.is_empty());
        let measure = Measure {
            metric: criterion.metric_name().to_owned(),
            aggregate: rule.as_ref().map_or(Aggregate::Count, |rule| rule.aggregate),
            kind: criterion.metric_kind(Some(self.outline)),
            scope,
            check: criterion.filter.check.clone(),
            status: criterion.filter.status.clone(),
        };
        let bound = rule.as_ref().ok().and_then(|rule| rule.bound);
        let obstacle = rule.err().map(Obstacle::Unreadable).or(is_empty.then_some(Obstacle::SelectsNothing));
        Probe { criterion, source: effective.source, measure, bound, is_spread: false, obstacle }
    }

    fn scope(&self, criterion: &Criterion, excepted: Vec<usize>) -> Scope {
        let Filter { scenario, step, tag, .. } = &criterion.filter;
        if scenario.is_none() && step.is_none() && tag.is_none() {
            return if excepted.is_empty() { Scope::Run } else { Scope::ExceptSteps(excepted) };
        }
        if !criterion.is_per_scenario() && (step.is_some() || tag.is_some()) {
            return Scope::Steps(self.admitted(&criterion.filter));
        }
        let wanted = self.outline.scenarios.iter().enumerate().filter(|(_, known)| {
            scenario.as_ref().is_none_or(|name| *name == known.name)
                && tag.as_ref().is_none_or(|tag| known.tags.contains(tag))
        });
        Scope::Scenarios(wanted.map(|(position, _)| position).collect())
    }

    fn admitted(&self, filter: &Filter) -> Vec<usize> {
        let mut positions = match &filter.step {
            Some(id) if !filter.is_for_each_step() => self.by_id.get(id.as_str()).cloned().unwrap_or_default(),
            _ => (0..self.outline.steps.len()).collect(),
        };
        positions.retain(|&position| filter.admits(&self.outline.steps[position]));
        positions
    }

    fn narrow(&self, filter: &mut Filter, step: &StepOutline) {
        filter.step = Some(step.id.clone());
        if self.by_id[step.id.as_str()].len() > 1 {
            filter.scenario = Some(step.scenario.clone());
        }
    }
}
