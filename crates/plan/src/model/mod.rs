//! The one model of a test. The full form is this model written down; the short styles are read into it.
//! The comments on fields are what an editor shows, through the JSON Schema.

mod executor;
mod forms;
mod options;
mod request;
mod step;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::executor::*;
pub use self::forms::*;
pub use self::options::*;
pub use self::request::*;
pub use self::step::*;
use crate::Span;
use crate::criteria::Criterion;
pub use crate::document::{Json, Located, Place};

pub type Text = Located<String>;
pub type Steps = Vec<Located<Step>>;
pub type Variables = IndexMap<Text, Option<Json>>;

/// Defines structs whose keys may all be left out, and are left out when written at their default.
/// What is required is for the compiler to say, which can then go on to the other errors.
macro_rules! mappings {
    ($($(#[$meta:meta])* pub struct $name:ident { $($(#[$field_meta:meta])* pub $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", default, deny_unknown_fields)]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* #[serde(skip_serializing_if = "crate::model::is_default")] pub $field: $kind,)*
        }
    )*};
}
pub(crate) use mappings;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

mappings! {
    /// A load test in the full form.
    #[schemars(extend("required" = ["name", "scenarios"]))]
    pub struct Definition {
        /// For editors.
        #[serde(rename = "$schema")]
        pub schema: Option<String>,
        /// The version of the format: 1.
        pub version: Option<Located<u32>>,
        pub name: Text,
        pub description: String,
        pub tags: Tags,
        /// Values for templates. One that is null must be given by the environment or the run.
        pub variables: Variables,
        /// Variables to mask, beside those with names like `password`, `token`, `secret` and `key`.
        pub secrets: Vec<Text>,
        /// Other values for the variables, chosen by name when a run starts.
        pub environments: IndexMap<Text, Environment>,
        /// Tables of which each iteration takes a row: `users` gives `{{users.email}}`.
        pub data: IndexMap<Text, Data>,
        /// Custom metrics, which steps `record`.
        pub metrics: IndexMap<Text, MetricType>,
        pub options: Options,
        /// The load of one population, shared by the scenarios that have no executor of their own.
        pub load: Many<Located<Executor>>,
        /// Loads that a run can choose by name, in place of the test's own.
        pub profiles: IndexMap<Text, Profile>,
        /// The opening stretch that is shown, but left out of criteria and baselines.
        #[serde(alias = "warmup")]
        pub warm_up: Option<Located<Span>>,
        /// Makes random values and fake data repeat from run to run.
        pub seed: Option<u64>,
        /// Steps that run once before the load. Every VU gets their variables.
        pub setup: Steps,
        /// They run at the same time.
        pub scenarios: Vec<Located<Scenario>>,
        /// Steps that run once after the load.
        pub teardown: Steps,
        /// What must hold for a run to pass.
        #[serde(alias = "thresholds")]
        pub criteria: Vec<Located<Criterion>>,
        /// Takes a new level as the baseline after this many runs in a row at it.
        pub auto_accept: Option<Located<u32>>,
    }

    pub struct Scenario {
        pub name: Option<Text>,
        pub description: String,
        pub tags: Tags,
        pub executor: Option<Located<Executor>>,
        /// How long after the start of the load its executor starts.
        #[serde(alias = "startAfter")]
        pub start_time: Option<Located<Span>>,
        /// Its share of the population of `load` or of a profile: 1 unless given.
        pub weight: Option<Located<u32>>,
        /// Set before each iteration. Text may hold templates.
        #[serde(alias = "vars")]
        pub variables: Assignments,
        pub steps: Steps,
        /// Steps that end each iteration, even one that a failure cut short.
        pub finally: Steps,
    }

    pub struct Environment {
        /// An empty one keeps the test's value.
        pub variables: Variables,
        /// Stand-ins for saved connections, which HTTP steps do not use.
        pub connections: IndexMap<String, String>,
    }

    pub struct Profile {
        pub description: String,
        /// The load of one population, shared by all scenarios.
        pub load: Many<Located<Executor>>,
        /// Beside the test's own.
        #[serde(alias = "thresholds")]
        pub criteria: Vec<Located<Criterion>>,
    }

    pub struct DataFile {
        /// A CSV, JSON or JSON Lines file, relative to the test file.
        pub file: Text,
        pub order: Order,
        /// How long a row is kept. Unless given: `vu` if only `once` and `every` steps use it, or else `iteration`.
        pub per: Option<ValueLifetime>,
    }
}

/// A file's name, or that with the order of its rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "DataForm")]
pub struct Data(pub DataFile);

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
enum DataForm {
    Scalar(Text),
    Map(Located<DataFile>),
}

impl From<DataForm> for Data {
    fn from(form: DataForm) -> Self {
        Self(match form {
            DataForm::Scalar(file) => DataFile { file, ..DataFile::default() },
            DataForm::Map(data) => data.value,
        })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Order {
    /// Row after row across all VUs, starting again at the end.
    #[default]
    Sequential,
    Random,
    /// Each row once. The run ends when they run out.
    Unique,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum MetricType {
    Counter,
    Gauge,
    Rate,
    #[serde(alias = "trend")]
    Timing,
}

impl Definition {
    /// The full form, which reads back as the same definition.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a definition has only text keys and valid JSON") + "\n"
    }

    /// With those of every profile.
    pub fn all_criteria(&self) -> impl Iterator<Item = &Located<Criterion>> {
        self.criteria.iter().chain(self.profiles.values().flat_map(|profile| &profile.criteria))
    }

    /// Every step, nested ones included.
    pub fn all_steps(&self) -> impl Iterator<Item = &Located<Step>> {
        let of_scenarios = self.scenarios.iter().flat_map(|scenario| scenario.steps.iter().chain(&scenario.finally));
        with_nested(self.setup.iter().chain(of_scenarios).chain(&self.teardown))
    }
}
