//! A test's effective criteria: the built-in ones, under the organisation's, under its own.

use loadline_metrics::names;
use loadline_plan::criteria::{Criterion, CriterionType, EACH_STEP, Filter};
use loadline_plan::{Mode, Outline};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An organisation's default criteria, as they bear on one test.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Defaults {
    pub all: Vec<Criterion>,
    /// Those for the test's kind.
    pub kind: Vec<Criterion>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = CriterionSource)]
pub enum Source {
    BuiltIn,
    Org,
    Test,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EffectiveCriterion {
    #[serde(flatten)]
    pub criterion: Criterion,
    pub source: Source,
    /// Steps that it leaves out, because a higher layer has a criterion of its own for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<Filter>,
}

pub fn effective_criteria(outline: &Outline, defaults: &Defaults) -> Vec<EffectiveCriterion> {
    let mut effective = built_in(outline);
    if outline.mode == Mode::Load {
        lay(&mut effective, &defaults.all, Source::Org);
        lay(&mut effective, &defaults.kind, Source::Org);
        lay(&mut effective, &outline.criteria, Source::Test);
    }
    // The most particular come first, as that is where a reader looks.
    effective.sort_by_key(|kept| std::cmp::Reverse(kept.source as u8));
    effective
}

/// Puts a layer over those below it.
pub(crate) fn lay(effective: &mut Vec<EffectiveCriterion>, layer: &[Criterion], source: Source) {
    for higher in layer {
        effective.retain_mut(|lower| {
            if lower.criterion.enforced || !same_subject(&lower.criterion, higher) {
                return true;
            }
            let (ours, theirs) = (&lower.criterion.filter, &higher.filter);
            if ours.is_for_each_step() && theirs.step.is_some() && ours != theirs {
                lower.except.push(theirs.clone());
            }
            ours != theirs
        });
    }
    let added = layer.iter().filter(|criterion| !criterion.disabled);
    effective.extend(added.map(|criterion| EffectiveCriterion {
        criterion: criterion.clone(),
        source,
        except: vec![],
    }));
}

fn same_subject(lower: &Criterion, higher: &Criterion) -> bool {
    let aggregate = |criterion: &Criterion| criterion.rule().ok().map(|rule| rule.aggregate);
    lower.metric_name() == higher.metric_name()
        && lower.kind == higher.kind
        && aggregate(higher).is_none_or(|wanted| aggregate(lower) == Some(wanted))
}

fn built_in(outline: &Outline) -> Vec<EffectiveCriterion> {
    let effective = |criterion, except| EffectiveCriterion { criterion, source: Source::BuiltIn, except };
    if outline.mode == Mode::Functional {
        let flawless =
            [(names::REQ_FAILED, "rate==0"), (names::CHECKS, "rate==1"), (names::ITERATION_FAILED, "rate==0")];
        return flawless.map(|(metric, expr)| effective(Criterion::new(metric, expr), vec![])).into();
    }

    // A test that says what failure it tolerates in some steps is still held to the default in the others.
    let own = || outline.criteria.iter().filter(|criterion| !criterion.disabled);
    let tolerant =
        || own().filter(|criterion| [names::REQ_FAILED, names::ITERATION_FAILED].contains(&criterion.metric_name()));
    let tolerated: Vec<_> = tolerant().map(|criterion| criterion.filter.clone()).collect();
    let covers_all = tolerated.iter().any(Filter::is_empty)
        || !tolerated.is_empty() && outline.steps.iter().all(|step| tolerated.iter().any(|filter| filter.admits(step)));
    let health = [(names::REQ_FAILED, "rate<0.01"), (names::CHECKS, "rate>0.99")].into_iter().filter(|_| !covers_all);
    let health = health.map(|(metric, expr)| effective(Criterion::new(metric, expr), tolerated.clone()));
    // A limit on a change holds for a target that is down from the start, whose run would become the baseline.
    let limits_only_change = covers_all && tolerant().all(|criterion| criterion.kind.judges_change());
    let alive = limits_only_change.then(|| Criterion::new(names::REQ_FAILED, "rate<1"));
    // A script that throws fails no request and no check, only its iteration.
    let judges_scripts = own().any(|criterion| criterion.metric_name() == names::ITERATION_FAILED);
    let scripts = (outline.has_scripts && !judges_scripts).then(|| Criterion::new(names::SCRIPT_ERRORS, "count<1"));
    let health = health.chain(alive.into_iter().chain(scripts).map(|criterion| effective(criterion, vec![])));

    let regressions = [
        Criterion::new(names::REQ_DURATION, "p(95)"),
        // A step has fewer samples than the run, and its median is the steadiest of them.
        Criterion::new(names::REQ_DURATION, "med").filtered(Filter::step(EACH_STEP)),
        Criterion::new(names::REQS, "rate"),
        Criterion::new(names::REQ_FAILED, "rate"),
    ];
    health.chain(regressions.map(|criterion| effective(criterion.of_type(CriterionType::Regression), vec![]))).collect()
}
