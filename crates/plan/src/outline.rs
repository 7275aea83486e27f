//! All that judging, storing and showing a run need to know of its test, without the program.

use std::collections::BTreeMap;
use std::time::Duration;

use loadline_metrics::Kind;
use serde::{Deserialize, Serialize};

use crate::Mode;
use crate::criteria::Criterion;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Outline {
    pub name: String,
    /// The test's protocol: `http`.
    pub kind: String,
    /// A tag with a value is `name=value`.
    pub tags: Vec<String>,
    pub mode: Mode,
    pub environment: Option<String>,
    pub profile: Option<String>,
    /// Those that this run takes.
    pub scenarios: Vec<ScenarioOutline>,
    /// The measured steps of those scenarios that make a request or a check, nested ones included.
    pub steps: Vec<StepOutline>,
    /// The test's own, with its profile's.
    pub criteria: Vec<Criterion>,
    pub auto_accept: Option<u32>,
    /// The custom metrics that the test declares.
    pub metrics: BTreeMap<String, Kind>,
    /// A script may record checks and metrics that are not declared.
    pub has_scripts: bool,
    pub has_checks: bool,
    pub uses_arrival_rate: bool,
    /// Arrival rates set the throughput, so it says nothing of the target.
    pub fixed_throughput: bool,
    /// The names of the steps that modify data, in setup and teardown too. A run of them needs confirming.
    pub writing_steps: Vec<String>,
    /// There is none if a number of iterations ends the load.
    pub planned_duration: Option<Duration>,
    /// There are none if time ends the load.
    pub planned_iterations: Option<u64>,
    pub warm_up: Duration,
    /// When the opening ramp is over; `None` if the load never levels off.
    pub levels_off_at: Option<Duration>,
    pub max_vus: u64,
    /// The load, as a phrase: `10 VUs for 30s`.
    pub load: String,
    /// The pauses, as a phrase: `1s after each request`.
    pub pacing: String,
    /// Hashes named `steps`, `load`, `data` and `variables` (the test's own,
    /// without secrets), none of which changes with a name or a criterion.
    pub identity: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ScenarioOutline {
    pub name: String,
    pub tags: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct StepOutline {
    /// Names its series within its scenario. Unless the test gives one, it follows the step's name; what stays
    /// the same between comparable runs is the step's position in [`Outline::steps`].
    pub id: String,
    pub name: String,
    pub scenario: String,
    /// Its own, with those of the groups and the scenario around it.
    pub tags: Vec<String>,
    /// The names of its checks.
    pub checks: Vec<String>,
}
