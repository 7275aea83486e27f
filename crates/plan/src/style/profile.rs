//! Load profiles: phases one after another, each a population (`users`) or an arrival rate (`rate`).

use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::roles::{Files, Role};
use super::suite::{SuiteFile, join};
use super::threshold::Thresholds;
use crate::Span;
use crate::bundle::CHOSEN_PROFILES;
use crate::document::{Problems, read};
use crate::model::*;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub(super) struct Profiles(IndexMap<Text, Located<PhasedProfile>>);

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct PhasedProfile {
    description: String,
    phases: Vec<Located<Phase>>,
    #[serde(alias = "criteria")]
    thresholds: Thresholds,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Phase {
    #[serde(rename = "name")]
    _name: String,
    #[serde(rename = "type")]
    kind: Option<PhaseType>,
    duration: Option<Located<Span>>,
    /// VUs, each running one test after another. For a ramp, where it ends.
    users: Option<u32>,
    /// Where the phase before ended, unless given.
    start_users: Option<u32>,
    end_users: Option<u32>,
    /// Tests to start each second, however slowly they are answered. For a ramp, where it ends.
    rate: Option<f64>,
    start_rate: Option<f64>,
    end_rate: Option<f64>,
    /// The most VUs that a rate may use: 1000 unless given.
    #[serde(alias = "max_vus")]
    max_users: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum PhaseType {
    #[serde(alias = "steady", alias = "hold")]
    Constant,
    Ramp,
    RampUp,
    /// To nothing, unless an end is given.
    RampDown,
}

/// Adds the profiles of the bundle's profile files. A file that the run chose hides all others.
pub(super) fn apply(files: &Files, definition: &mut Definition, problems: &mut Problems<'_>) {
    for file in files.preferring(Role::Profiles, CHOSEN_PROFILES) {
        if file.name.starts_with(CHOSEN_PROFILES) {
            definition.profiles.clear();
        }
        let Some(suite) = read::<SuiteFile>(file.root, problems) else { continue };
        for (key, _) in problems
            .tree
            .entries(file.root)
            .iter()
            .filter(|(key, _)| !["profiles", "$schema"].contains(&files.tree.text(*key)))
        {
            problems.error(*key, "a file of profiles holds only `profiles`", "move this to a file with tests");
        }
        let profiles = suite.profiles.into_model(problems);
        if profiles.is_empty() && file.name.starts_with(CHOSEN_PROFILES) {
            problems.missing(file.root, "profiles", "add a profile with `phases`");
        }
        join(&mut definition.profiles, profiles, problems);
    }
}

impl Profiles {
    pub fn into_model(self, problems: &mut Problems<'_>) -> IndexMap<Text, Profile> {
        let profiles = self.0.into_iter().map(|(name, Located { value: profile, place })| {
            if profile.phases.is_empty() {
                problems.missing(place, "phases", "add one such as `- {type: constant, duration: 30s, users: 10}`");
            }
            let load = Many(executors(&profile.phases, problems));
            if load.is_empty() && problems.has_errors() {
                problems.mark_unread(name.place);
            }
            (
                name,
                Profile {
                    description: profile.description,
                    load,
                    criteria: profile.thresholds.into_criteria(problems),
                },
            )
        });
        profiles.collect()
    }
}

/// Neighbours of one kind make one executor, so that their VUs carry on from phase to phase.
fn executors(phases: &[Located<Phase>], problems: &mut Problems<'_>) -> Vec<Located<Executor>> {
    let mut elapsed = Duration::ZERO;
    let stretches = phases.chunk_by(|a, b| a.is_open() == b.is_open()).filter_map(|stretch| {
        let (first, start_time) = (&stretch[0], Some(Span(elapsed)));
        let (mut stages, mut level) = (Vec::new(), 0.0);
        for phase in stretch {
            let Some((from, to, duration)) = phase.levels(level, phase.place, problems) else { continue };
            let stage =
                |duration, target| phase.place.holding(Stage { duration: Some(duration), target: Some(target) });
            stages.extend((from != level).then(|| stage(Span::default().into(), from)));
            elapsed = elapsed.saturating_add(duration.0);
            stages.push(stage(duration, to));
            level = to;
        }
        let executor = Executor { stages, start_time, ..Executor::default() };
        let max_vus = stretch.iter().filter_map(|phase| phase.max_users).max();
        let executor = match first.is_open() {
            true => Executor { start_rate: Some(0.0), max_vus, ..executor },
            false => Executor { start_vus: Some(0), ..executor },
        };
        // A stretch with no load at all is a rest between two others.
        let is_rest = executor.stages.iter().all(|stage| stage.target == Some(0.0)) && stretch.len() < phases.len();
        (!is_rest && !executor.stages.is_empty()).then(|| first.place.holding(executor))
    });
    stretches.collect()
}

impl Phase {
    fn is_open(&self) -> bool {
        self.rate.or(self.start_rate).or(self.end_rate).is_some()
    }

    /// Where it starts and ends, and how long it takes.
    fn levels(&self, before: f64, place: Place, problems: &mut Problems<'_>) -> Option<(f64, f64, Located<Span>)> {
        let users = [self.users, self.start_users, self.end_users].map(|users| users.map(f64::from));
        let [level, start, end] = if self.is_open() { [self.rate, self.start_rate, self.end_rate] } else { users };
        let is_ramp = self.kind.map_or(start.or(end).is_some(), |kind| kind != PhaseType::Constant);
        let to = end.or(level).or((self.kind == Some(PhaseType::RampDown)).then_some(0.0));
        let (message, help) = match (to, &self.duration) {
            _ if self.is_open() && users.iter().any(Option::is_some) => {
                ("a phase has `users` or a `rate`, not both", "to limit the VUs of a rate, use `max_users`")
            }
            _ if !self.is_open() && self.max_users.is_some() => {
                ("`max_users` is for a phase with a `rate`", "remove it")
            }
            _ if !is_ramp && start.or(end).is_some() => {
                ("a constant phase has no start or end", "give it `users` or `rate`, or make it a `ramp`")
            }
            _ if level.is_some() && end.is_some() => ("the phase has two ends", "remove `users` or `rate`"),
            (None, _) => {
                ("the phase does not say how much load", "add `users` or `rate`; for a ramp, `end_users` or `end_rate`")
            }
            (_, None) => ("the phase does not say how long it takes", "add `duration`"),
            (Some(to), Some(duration)) => {
                return Some((if is_ramp { start.unwrap_or(before) } else { to }, to, duration.clone()));
            }
        };
        if !problems.has_unread_part(place) {
            problems.error(place, message, help);
        }
        None
    }
}
