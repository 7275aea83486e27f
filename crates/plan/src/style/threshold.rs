//! The short styles' thresholds, which state a criterion in three or four keys.

use loadline_metrics::names;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::criteria::{Criterion, Filter};
use crate::document::{Problems, read};
use crate::model::{Json, Located, Text};

/// Each is read once its keys have shown which form it has.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub(super) struct Thresholds(#[schemars(with = "Vec<EitherForm>")] Vec<Located<IgnoredAny>>);

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
#[expect(dead_code, reason = "it only describes a form to the JSON Schema")]
enum EitherForm {
    Threshold(Threshold),
    Criterion(Criterion),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Threshold {
    /// With `stat`, a metric such as `http_req_duration`. Without, a name such as `p95_latency_ms` or `error_rate`.
    metric: Text,
    /// `p95`, `avg`, `rate`, `count` and so on.
    stat: Option<String>,
    /// `<`, `<=`, `>`, `>=`, `==` or `!=`; or `lt`, `lte`, `gt`, `gte`, `eq` or `ne`.
    #[serde(alias = "operator")]
    op: Text,
    value: Json,
    #[serde(default)]
    filter: Filter,
    #[serde(default, alias = "abortOnFail", alias = "abort_on_fail")]
    break_on_fail: bool,
}

impl Thresholds {
    pub fn into_criteria(self, problems: &mut Problems<'_>) -> Vec<Located<Criterion>> {
        let tree = problems.tree;
        let criteria = self.0.into_iter().filter_map(|Located { place, .. }| {
            let is_short = ["stat", "op", "operator", "value"].iter().any(|key| tree.get(place, key).is_some());
            let criterion = if is_short {
                read::<Threshold>(place, problems)?.into_criterion(problems)
            } else {
                read(place, problems)
            }?;
            Some(place.holding(Criterion { metric: criterion.metric_name().to_owned(), ..criterion }))
        });
        criteria.collect()
    }
}

impl Threshold {
    fn into_criterion(self, problems: &mut Problems<'_>) -> Option<Criterion> {
        let operator = operator(&self.op);
        if self.op.trim().is_empty() {
            problems.error(self.op.place, "the operator is empty", "YAML gives a bare > another meaning: write \">\"");
        } else if operator.is_none() {
            problems.error(
                self.op.place,
                format!("unknown operator `{}`", self.op),
                "use one of: <, <=, >, >=, ==, !=, lt, lte, gt, gte, eq, ne",
            );
        }
        let meaning = match (&self.stat, self.metric.as_str()) {
            (Some(stat), "error_rate") => Some((names::ITERATION_FAILED, stat.as_str())),
            (Some(stat), metric) => Some((metric, stat.as_str())),
            (None, metric) => named_measure(metric),
        };
        let Some((metric, stat)) = meaning else {
            let help = "add a `stat` such as p95 or rate, or use one of: p95_latency_ms (any percentile, avg, min or max), error_rate, rps, iterations";
            problems.error(self.metric.place, format!("`{}` does not say what to measure", self.metric), help);
            return None;
        };
        let percentile = stat.strip_prefix('p').filter(|number| number.parse::<f64>().is_ok());
        let stat = percentile.map_or(stat.to_owned(), |number| format!("p({number})"));
        let criterion = Criterion::new(metric, format!("{stat}{}{}", operator?, self.value.text()));
        Some(Criterion { filter: self.filter, break_on_fail: self.break_on_fail, ..criterion })
    }
}

fn operator(written: &str) -> Option<&'static str> {
    Some(match written.trim().to_ascii_lowercase().as_str() {
        "<" | "lt" => "<",
        "<=" | "lte" | "le" => "<=",
        ">" | "gt" => ">",
        ">=" | "gte" | "ge" => ">=",
        "==" | "=" | "eq" => "==",
        "!=" | "ne" | "neq" => "!=",
        _ => return None,
    })
}

/// The metric and the aggregate that a suite's name for a measure stands for.
fn named_measure(name: &str) -> Option<(&str, &str)> {
    match name {
        "error_rate" => Some((names::ITERATION_FAILED, "rate")),
        "rps" | "throughput" => Some((names::REQS, "rate")),
        "iterations" => Some((names::ITERATIONS, "count")),
        _ => Some((names::REQ_DURATION, name.strip_suffix("_latency_ms")?)),
    }
}
