//! Says what got worse, by how much, where and since when: as data, and as sentences.

use std::collections::{BTreeMap, HashSet};

use loadline_metrics::names;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::assess::Assessed;
use crate::baseline::{Role, finite_change};
use crate::record::StepTime;
use crate::unit::{listed, signed_percent};
use crate::{Baseline, History, Record, Round, Standing, Terms, Unit};

/// A step is named if it has this share of the added time, or regressed by a criterion of its own.
const TELLING_SHARE: f64 = 0.2;
const STEPS_IN_DATA: usize = 10;
const STEPS_IN_TEXT: usize = 3;

/// A failure against the baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ExplanationDetails)]
pub struct Details {
    /// What the leading criterion measured.
    pub subject: String,
    pub value: f64,
    pub unit: Unit,
    /// How much worse, against which runs, and in `band` the smallest change that could be seen.
    pub baseline: Baseline,
    /// The steps that account for the added time, the largest share first.
    pub steps: Vec<StepChange>,
    /// The phase of a request that accounts for most of it.
    pub phase: Option<PhaseChange>,
    pub last_good: Option<RunMention>,
    pub first_bad: RunMention,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StepChange {
    pub id: String,
    pub name: String,
    pub scenario: String,
    /// Mean milliseconds in the baseline's runs, and in this one.
    pub before: f64,
    pub after: f64,
    pub change: Option<f64>,
    /// Of the time that all steps added.
    pub share: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PhaseChange {
    pub name: Phase,
    /// Of the time that all phases added.
    pub share: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = RequestPhase)]
pub enum Phase {
    Connect,
    Tls,
    Wait,
    Receive,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RunMention {
    pub id: Option<String>,
    pub labels: BTreeMap<String, String>,
}

impl Details {
    /// Judging does not know its own run's id.
    pub(crate) fn of_run(mut self, id: &str) -> Self {
        self.first_bad.id.get_or_insert_with(|| id.to_owned());
        self
    }
}

/// The failure to speak of first: a break, then errors, then a change from the baseline, a time before anything else.
pub(crate) fn leading<'a>(failed: &[&'a Assessed]) -> Option<&'a Assessed> {
    let rank = |one: &Assessed| {
        let result = &one.result;
        let change = result.baseline.as_ref().map(|baseline| baseline.change.map_or(f64::MAX, f64::abs));
        (result.break_on_fail, result.is_on_health(), change.is_some(), result.unit == Unit::Milliseconds, change)
    };
    failed.iter().copied().reduce(|best, next| if rank(next) > rank(best) { next } else { best })
}

pub(crate) fn details(terms: &Terms, history: &History, now: &Record, assessed: &[Assessed]) -> Option<Details> {
    let failed: Vec<_> = assessed.iter().filter(|one| one.result.failed() && one.result.baseline.is_some()).collect();
    let lead = leading(&failed)?;
    let baseline = lead.result.baseline.clone()?;
    let is_about_time = lead.probe.measure.metric.starts_with("req_") && lead.result.unit == Unit::Milliseconds
        || [names::REQS, names::ITERATIONS, names::ITERATION_DURATION].contains(&lead.result.metric.as_str());
    let regressed: HashSet<_> = failed.iter().filter_map(|one| one.probe.measure.step()).collect();
    let before = Before::new(history, &baseline);
    let (steps, phase) = if is_about_time { attribute(terms, &before, now, &regressed) } else { (Vec::new(), None) };

    let mention = |run: &crate::EarlierRun| RunMention { id: Some(run.id.clone()), labels: run.record.labels.clone() };
    let this_run = RunMention { id: None, labels: now.labels.clone() };
    Some(Details {
        subject: lead.result.subject.clone(),
        value: lead.result.value?,
        unit: lead.result.unit,
        baseline,
        steps,
        phase,
        last_good: history.telling().find(|(_, role)| *role != Role::Regressed).map(|(run, _)| mention(run)),
        first_bad: history.regressed_streak().last().filter(|_| !terms.compare_only).map_or(this_run, mention),
    })
}

/// The baseline's runs, with their weights.
struct Before<'a>(Vec<(&'a Record, f64)>);

impl<'a> Before<'a> {
    fn new(history: &'a History, baseline: &Baseline) -> Self {
        let record = |id: &str| history.runs.iter().find(|run| run.id == id).map(|run| &run.record);
        Self(baseline.runs.iter().filter_map(|run| Some((record(&run.id)?, f64::from(run.weight)))).collect())
    }

    fn average(&self, step: usize, part: impl Fn(&StepTime) -> f32) -> Option<f64> {
        let timed = self
            .0
            .iter()
            .filter_map(|(record, weight)| Some((record.steps.get(step).filter(|time| time.0 > 0)?, weight)));
        let (sum, weights) =
            timed.fold((0.0, 0.0), |(sum, all), (time, weight)| (sum + f64::from(part(time)) * weight, all + weight));
        (weights > 0.0).then(|| sum / weights)
    }
}

/// Means add up where percentiles do not, so the added time is split by each step's mean times its requests.
fn attribute(
    terms: &Terms,
    before: &Before,
    now: &Record,
    regressed: &HashSet<usize>,
) -> (Vec<StepChange>, Option<PhaseChange>) {
    let slower = now.steps.iter().enumerate().filter_map(|(position, &StepTime(count, mean, _))| {
        let earlier = before.average(position, |time| time.1)?;
        let added = (f64::from(mean) - earlier) * count as f64;
        (added > 0.0).then_some((position, earlier, added))
    });
    let mut slower: Vec<_> = slower.collect();
    let total: f64 = slower.iter().map(|(.., added)| added).sum();
    slower.retain(
        |(position, _, added)| {
            if regressed.is_empty() { added / total >= TELLING_SHARE } else { regressed.contains(position) }
        },
    );
    slower.sort_by(|a, b| b.2.total_cmp(&a.2));

    let positions: Vec<_> =
        if slower.is_empty() { (0..now.steps.len()).collect() } else { slower.iter().map(|step| step.0).collect() };
    let added_in = |phase: usize| {
        let added = positions.iter().filter_map(|&position| {
            let StepTime(count, _, phases) = now.steps[position];
            Some((f64::from(phases[phase]) - before.average(position, |time| time.2[phase])?) * count as f64)
        });
        added.sum::<f64>().max(0.0)
    };
    let phases =
        [Phase::Connect, Phase::Tls, Phase::Wait, Phase::Receive].map(|phase| (phase, added_in(phase as usize)));
    let in_all_phases: f64 = phases.iter().map(|(_, added)| added).sum();
    let phase = phases.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, added)| *added > 0.0);

    let steps = slower.into_iter().take(STEPS_IN_DATA).map(|(position, before, added)| {
        let (step, after) = (terms.outline.steps[position].clone(), f64::from(now.steps[position].1));
        let change = finite_change(before, after);
        StepChange {
            id: step.id,
            name: step.name,
            scenario: step.scenario,
            before,
            after,
            change,
            share: added / total,
        }
    });
    (steps.collect(), phase.map(|(name, added)| PhaseChange { name, share: added / in_all_phases }))
}

/// With a capital and a full stop.
pub(crate) fn sentence(clause: &str) -> String {
    let mut letters = clause.trim_end_matches('.').chars();
    let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{capital}{}.", letters.as_str())
}

pub(crate) fn text(
    terms: &Terms,
    reason: &str,
    details: Option<&Details>,
    round: &Round,
    standing: Standing,
) -> String {
    let mut sentences = vec![reason.to_owned()];
    let errors_decided = standing == Standing::Unhealthy || details.is_some_and(|details| details.unit == Unit::Share);
    if let Some(error) = round.measurements.errors.most_frequent_first().first().filter(|_| errors_decided) {
        let step = terms.outline.steps.iter().find(|step| step.id == error.step && step.scenario == error.scenario);
        let (cause, count, step) = (&error.cause, error.count, step.map_or(&error.step, |step| &step.name));
        sentences.push(format!("The most frequent error is \"{cause}\" in step \"{step}\" ({count} of them)."));
    }
    if let Some(details) = details {
        // The speed of a target that is failing is beside the point.
        if standing != Standing::Unhealthy {
            sentences.extend([visibility(details, reason), culprits(details)].into_iter().flatten());
        }
        sentences.extend(since(details));
    }
    sentences.join(" ")
}

/// `reason` may be about another criterion than the details are.
fn visibility(Details { baseline, subject, unit, .. }: &Details, reason: &str) -> Option<String> {
    let subject = if reason.contains(subject) { "it".to_owned() } else { format!("the {subject}") };
    let smallest =
        baseline.band.map(signed_percent).or(baseline.limit.map(|limit| format!("one to {}", unit.format(limit))))?;
    Some(format!("The smallest change that this test can see in {subject} is {smallest}."))
}

fn culprits(Details { steps, phase, .. }: &Details) -> Option<String> {
    let doing = phase.map(|phase| match phase.name {
        Phase::Connect => "connecting",
        Phase::Tls => "the TLS handshake",
        Phase::Wait => "waiting for the answer",
        Phase::Receive => "receiving the answer",
    });
    if steps.is_empty() {
        return doing.map(|doing| format!("No one step accounts for it; most of the added time goes into {doing}."));
    }
    let named = steps.iter().take(STEPS_IN_TEXT).map(|step| {
        let [before, after] = [step.before, step.after].map(|mean| Unit::Milliseconds.format(mean));
        format!("\"{}\" (mean {before} to {after})", step.name)
    });
    let mut named: Vec<_> = named.collect();
    named.extend((steps.len() > STEPS_IN_TEXT).then(|| format!("{} more", steps.len() - STEPS_IN_TEXT)));
    let share = (steps.iter().map(|step| step.share).sum::<f64>() * 100.0).round();
    let (noun, verb) = if steps.len() == 1 { ("Step", "accounts") } else { ("Steps", "account") };
    let doing = doing.map(|doing| format!(", most of it in {doing}")).unwrap_or_default();
    Some(format!("{noun} {} {verb} for {share}% of the added time{doing}.", listed(&named)))
}

fn since(Details { last_good, first_bad, .. }: &Details) -> Option<String> {
    let describe = |run: &RunMention| {
        let labels: Vec<_> = run.labels.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let labels = if labels.is_empty() { String::new() } else { format!(" ({})", labels.join(", ")) };
        format!("{}{labels}", run.id.as_deref().unwrap_or("this one"))
    };
    Some(format!(
        "The last good run was {}; the first bad one is {}.",
        describe(last_good.as_ref()?),
        describe(first_bad)
    ))
}
