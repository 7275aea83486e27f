//! Refuses a criterion that could never be judged, or that would not mean what it seems to.

use std::time::Duration;

use loadline_metrics::{Kind, names};

use super::{Aggregate, Bound, Criterion, CriterionType, EACH_STEP, Rule, Unit};
use crate::Outline;

/// Metrics that are measured for the whole run, and those that are measured for a scenario but not a step.
const OF_THE_RUN: [&str; 4] = [names::VUS, names::STARTED_VUS, names::HUNG_VUS, names::GENERATOR_LAG];
const OF_A_SCENARIO: [&str; 5] = [
    names::ITERATIONS,
    names::DROPPED_ITERATIONS,
    names::ITERATION_FAILED,
    names::ITERATION_DURATION,
    names::INTERRUPTED_ITERATIONS,
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// Its path inside the criterion: `expr`, `filter.step`.
    pub field: &'static str,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    fn new(field: &'static str, message: impl Into<String>) -> Self {
        Self { field, message: message.into(), help: None }
    }

    fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }
}

impl Criterion {
    /// Everything that is wrong with it, in a test or, without one, as an organisation's default.
    pub fn check(&self, test: Option<&Outline>) -> Vec<Problem> {
        let mut problems = Vec::from_iter(self.metric_problem(test));
        problems.extend(self.expr_problem(test));
        problems.extend(self.option_problems());
        problems.extend(self.filter_problem());
        problems.extend(test.filter(|_| !self.disabled).and_then(|test| self.unmatched_filter(test)));
        problems
    }

    /// `None` for a metric that only a script or another test could record.
    pub fn metric_kind(&self, test: Option<&Outline>) -> Option<Kind> {
        let name = self.metric_name();
        names::kind_of(name).or_else(|| test?.metrics.get(name).copied())
    }

    /// Its metric is about whole iterations, so its series name a scenario and no step.
    pub fn is_per_scenario(&self) -> bool {
        OF_A_SCENARIO.contains(&self.metric_name())
    }

    fn metric_problem(&self, test: Option<&Outline>) -> Option<Problem> {
        let name = self.metric_name();
        if name.is_empty() {
            return Some(Problem::new("metric", "a criterion needs a metric, such as `req_duration`"));
        }
        if self.metric_kind(test).is_some() {
            return None;
        }
        let built_in = names::BUILT_IN.iter().map(|(name, _)| *name);
        let custom = test.iter().flat_map(|test| test.metrics.keys().map(String::as_str));
        let bare = name.strip_prefix("http_").unwrap_or(name);
        let likely = nearest(bare, built_in.chain(custom));
        let problem = Problem::new("metric", format!("there is no metric `{name}`"));
        let is_misspelt =
            bare.starts_with("req_") || likely.is_some_and(|known| strsim::osa_distance(bare, known) <= 1);
        let may_exist = self.disabled || test.is_none_or(|test| test.has_scripts);
        let help = suggest(likely).unwrap_or_else(|| "use a built-in metric, or declare a custom one".into());
        (is_misspelt || !may_exist).then(|| problem.help(help))
    }

    fn expr_problem(&self, test: Option<&Outline>) -> Option<Problem> {
        if self.disabled && self.expr.trim().is_empty() {
            return None;
        }
        let rule = match self.rule() {
            Ok(rule) => rule,
            Err(message) => return Some(Problem::new("expr", message)),
        };
        let (Rule { aggregate, bound }, name, kind) = (rule, self.metric_name(), self.metric_kind(test));
        if let Some(kind) = kind.filter(|&kind| !aggregate.suits(kind)) {
            let offered: Vec<_> = Aggregate::all_for(kind).iter().map(Aggregate::to_string).collect();
            let problem = Problem::new("expr", format!("`{name}` has no `{aggregate}`"));
            return Some(problem.help(format!("it has {}", offered.join(", "))));
        }
        if name == names::STATUS && aggregate == Aggregate::Rate {
            let problem = Problem::new("expr", "`rate` of a status could mean per second or a share of the answers");
            return Some(problem.help("use `share` or `count`".to_owned()));
        }
        match bound {
            _ if self.disabled => None,
            Some(bound) if self.kind.judges_change() => self.change_problem(aggregate, bound),
            Some(bound) => limit_problem(name, kind.or_else(|| sole_kind_with(aggregate))?, aggregate, bound),
            None if self.kind == CriterionType::Regression => None,
            None => {
                let example = if self.kind.judges_change() { "<10%" } else { "<500" };
                let problem = Problem::new("expr", format!("`{}` does not say what must hold", self.expr.trim()));
                Some(problem.help(format!("add a limit, as in `{aggregate}{example}`")))
            }
        }
    }

    fn change_problem(&self, aggregate: Aggregate, bound: Bound) -> Option<Problem> {
        let tolerates_no_change =
            bound.holds(0.0) && (bound.operator.is_upper_limit() || bound.operator.is_lower_limit());
        let message = if bound.unit != Unit::Percent {
            format!("a `{}` criterion limits a change, in percent", self.kind.name())
        } else if self.kind == CriterionType::Regression && !tolerates_no_change {
            "a regression's limit is the smallest change that matters, and its direction".to_owned()
        } else {
            return None;
        };
        Some(
            Problem::new("expr", message)
                .help(format!("write `{aggregate}<10%` for a rise, `{aggregate}>-10%` for a fall")),
        )
    }

    fn option_problems(&self) -> impl Iterator<Item = Problem> {
        let only_breaking = "is for breaking points: add `breakOnFail: true`, or use the type `activeValue`";
        let breaks = self.is_breaking_point();
        [
            (self.enforced && self.disabled, "disabled", "cannot go with `enforced`"),
            (self.window.is_some() && !breaks, "window", only_breaking),
            (self.after.is_some() && !breaks, "after", only_breaking),
            (self.window() < Duration::from_secs(1), "window", "must be at least 1s (a bare number is milliseconds)"),
            (self.floor.is_some() && !self.kind.judges_change(), "floor", "is for criteria that judge a change"),
            (self.floor.is_some_and(|floor| !(0.0..f64::MAX).contains(&floor)), "floor", "must be zero or more"),
        ]
        .into_iter()
        .filter(|(is_wrong, ..)| *is_wrong)
        .map(|(_, field, message)| Problem::new(field, format!("`{field}` {message}")))
    }

    fn filter_problem(&self) -> Option<Problem> {
        let (name, filter) = (self.metric_name(), &self.filter);
        let (field, message) = if filter.check.is_some() && name != names::CHECKS {
            ("filter.check", "only `checks` can be filtered by check".to_owned())
        } else if filter.status.is_some() && name != names::STATUS {
            ("filter.status", "only `status` and `reqs` can be filtered by status".to_owned())
        } else if filter.status.is_none() && name == names::STATUS {
            ("metric", "`status` needs a bucket, as in `filter: {status: 5xx}`".to_owned())
        } else if !filter.is_empty() && OF_THE_RUN.contains(&name) {
            ("filter", format!("`{name}` is measured for the whole run, so it takes no filter"))
        } else if filter.step.is_some() && self.is_per_scenario() {
            ("filter.step", format!("`{name}` is measured for a scenario, not for a step"))
        } else {
            return None;
        };
        Some(Problem::new(field, message))
    }

    /// Says so if the filter selects nothing in this test.
    fn unmatched_filter(&self, test: &Outline) -> Option<Problem> {
        let filter = Some(&self.filter).filter(|filter| !filter.is_empty())?;
        let unknown = |field, what: &str, wanted: &Option<String>, known: &mut dyn Iterator<Item = &String>| {
            let (wanted, known): (_, Vec<_>) = (wanted.as_deref()?, known.map(String::as_str).collect());
            let problem = || Problem::new(field, format!("this test has no {what} `{wanted}`"));
            (!known.contains(&wanted)).then(|| problem().help(suggest(nearest(wanted, known.into_iter()))))
        };
        let steps = || test.steps.iter();
        let step = filter.step.clone().filter(|id| id != EACH_STEP);
        // A script may make checks of any name.
        let check = filter.check.clone().filter(|_| !test.has_scripts);
        let by_name = steps().find(|known| Some(&known.name) == step.as_ref());
        let step_problem = unknown("filter.step", "step with the id", &step, &mut steps().map(|step| &step.id));
        unknown("filter.scenario", "scenario", &filter.scenario, &mut test.scenarios.iter().map(|known| &known.name))
            .or(step_problem.map(|problem| match by_name {
                Some(named) => problem.help(format!("that is a step's name; its id is `{}`", named.id)),
                None => problem,
            }))
            .or_else(|| unknown("filter.tag", "tag", &filter.tag, &mut steps().flat_map(|step| &step.tags)))
            .or_else(|| self.tag_of_steps_only(test))
            .or_else(|| unknown("filter.check", "check", &check, &mut steps().flat_map(|step| &step.checks)))
            .or_else(|| {
                let matched =
                    steps().any(|step| filter.admits(step) && check.iter().all(|name| step.checks.contains(name)));
                (!matched).then(|| Problem::new("filter", format!("no step matches all of {filter}")))
            })
    }

    fn tag_of_steps_only(&self, test: &Outline) -> Option<Problem> {
        let tag = self.filter.tag.as_ref().filter(|_| self.is_per_scenario())?;
        let mut scenarios =
            test.scenarios.iter().filter(|known| self.filter.scenario.as_ref().is_none_or(|name| *name == known.name));
        let message =
            format!("`{}` is measured for a scenario, and `{tag}` is a tag of steps only", self.metric_name());
        (!scenarios.any(|known| known.tags.contains(tag))).then(|| Problem::new("filter.tag", message))
    }
}

fn limit_problem(name: &str, kind: Kind, aggregate: Aggregate, bound: Bound) -> Option<Problem> {
    let is_time = kind == Kind::Timing && aggregate != Aggregate::Count;
    let is_share = aggregate == Aggregate::Share || (kind == Kind::Rate && aggregate == Aggregate::Rate);
    let (message, help) = match bound.unit {
        Unit::Time if !is_time => ("is not a time", "leave out the unit"),
        Unit::Percent if !is_share && kind == Kind::Counter => {
            ("is not a share", "use `share`, or `type: changeFromBaseline` to limit a change")
        }
        Unit::Percent if !is_share => ("is not a share", "to limit a change, add `type: changeFromBaseline`"),
        // Any other counter may go up by more than one in a request.
        _ if is_share
            && (kind == Kind::Rate || [names::REQS, names::STATUS].contains(&name))
            && !(0.0..=1.0).contains(&bound.limit) =>
        {
            ("is a share from 0 to 1", "write 5% as `5%` or `0.05`")
        }
        _ => return None,
    };
    Some(Problem::new("expr", format!("the `{aggregate}` of `{name}` {message}")).help(help.to_owned()))
}

/// The kind of an undeclared metric, where only one kind has this aggregate.
fn sole_kind_with(aggregate: Aggregate) -> Option<Kind> {
    matches!(aggregate, Aggregate::Percentile(_) | Aggregate::Avg | Aggregate::Stddev).then_some(Kind::Timing)
}

fn nearest<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored = known.map(|name| (strsim::jaro_winkler(wanted, name), name));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

fn suggest(name: Option<&str>) -> Option<String> {
    name.map(|name| format!("did you mean `{name}`?"))
}
