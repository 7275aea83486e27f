//! A step as it is written.

use indexmap::IndexMap;
use loadline_expr::{CheckSpec, ExtractorSpec, Script};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Assignments, Json, Located, Many, Pause, Request, Steps, Tags, Text, mappings};
use crate::Span;

// The large parts are boxed. Steps nest, and reading each level takes many copies of a step on the stack.
mappings! {
    /// Does one of `request`, `script`, `set`, `steps`, `parallel` and `loop`, or only checks, records or pauses.
    pub struct Step {
        /// Names it in filters and results. Unless given, it is made from the name.
        pub id: Option<Text>,
        /// Unless given, it is made from the method and the path.
        pub name: Option<String>,
        pub description: String,
        pub tags: Tags,
        /// `http`, which is the default.
        pub protocol: Option<Text>,
        /// The step is skipped unless this holds.
        #[serde(alias = "if")]
        pub when: Option<Text>,
        /// Runs in a VU's first iteration only, or until it succeeds.
        pub once: bool,
        /// Like `once`, and again whenever this long has passed.
        pub every: Option<Located<Span>>,
        /// With `false`, it leaves no samples in the metrics.
        pub measured: Option<bool>,
        pub request: Option<Box<Located<Request>>>,
        /// JavaScript.
        pub script: Option<Code>,
        pub set: Assignments,
        /// A group, run in order.
        #[serde(alias = "group")]
        pub steps: Steps,
        /// A group, run at the same time.
        pub parallel: Steps,
        #[serde(rename = "loop")]
        pub repeat: Option<Box<Located<Loop>>>,
        /// JavaScript that may change the request.
        pub before: Many<Code>,
        /// JavaScript that sees the response.
        pub after: Many<Code>,
        pub extract: Extractors,
        pub checks: Many<Check>,
        /// Repeats the request until a condition holds.
        pub poll: Option<Box<Located<Poll>>>,
        /// Custom metrics, and the value to record for each.
        pub record: IndexMap<Text, Located<Json>>,
        /// The pause after its request, in place of the test's.
        pub pacing: Option<Pause>,
        /// The pause after the step.
        pub think_time: Option<Pause>,
        /// It changes data on the target, so a run or a try asks first.
        pub modifies_data: bool,
    }

    /// Has one of `times`, `while`, `each` and `file`.
    pub struct Loop {
        /// A number, or a template that gives one.
        pub times: Option<Located<Json>>,
        /// A condition, checked before each turn.
        #[serde(rename = "while")]
        pub condition: Option<Text>,
        /// `while` fails if it still holds after this many turns: 1000 unless given.
        pub limit: Option<u64>,
        /// A list, or a template that gives one.
        #[serde(alias = "forEach")]
        pub each: Option<Located<Json>>,
        /// A data file, for a turn with each row.
        pub file: Option<Text>,
        /// The variable that takes each item or row: `item` unless given.
        #[serde(rename = "as")]
        pub item: Option<Text>,
        /// The variable that takes the number of the turn, from 0.
        pub index: Option<Text>,
        /// Each turn is a case of its own: a failure ends only that turn, and having none is a failure.
        pub cases: bool,
        pub steps: Steps,
    }

    #[schemars(extend("required" = ["until"]))]
    pub struct Poll {
        /// A condition on the response.
        pub until: Text,
        /// 1s unless given.
        #[serde(alias = "interval")]
        pub every: Option<Located<Span>>,
        /// The step fails after this long: 30s unless given.
        pub timeout: Option<Located<Span>>,
    }

    /// Has one of its two keys.
    pub struct CodeSource {
        pub source: Option<Text>,
        pub file: Option<Text>,
    }
}

/// JavaScript, or `{file: name}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "CodeForm")]
pub struct Code(pub Located<CodeSource>);

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
enum CodeForm {
    Scalar(Text),
    Map(Located<CodeSource>),
}

impl From<CodeForm> for Code {
    fn from(form: CodeForm) -> Self {
        Self(match form {
            CodeForm::Scalar(source) => source.place.holding(CodeSource { source: Some(source), file: None }),
            CodeForm::Map(code) => code,
        })
    }
}

/// An assertion such as `status_code == 200`, or a check in parts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "CheckForm")]
pub struct Check(pub Located<CheckSpec>);

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
enum CheckForm {
    Scalar(Text),
    Map(Located<CheckSpec>),
}

impl From<CheckForm> for Check {
    fn from(form: CheckForm) -> Self {
        Self(match form {
            CheckForm::Scalar(assertion) => assertion.map(CheckSpec::assertion),
            CheckForm::Map(check) => check,
        })
    }
}

/// A list of extractors, or a mapping of variables to lines such as `$.id` and `header: ETag`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "ExtractorsForm")]
pub struct Extractors(pub Vec<Located<ExtractorSpec>>);

#[derive(Deserialize, JsonSchema)]
#[schemars(untagged)]
enum ExtractorsForm {
    List(Vec<Located<ExtractorSpec>>),
    Map(IndexMap<String, Text>),
}

impl From<ExtractorsForm> for Extractors {
    fn from(form: ExtractorsForm) -> Self {
        let from_line = |(var, line): (String, Text)| line.map(|line| ExtractorSpec::from_line(var, &line));
        Self(match form {
            ExtractorsForm::List(extractors) => extractors,
            ExtractorsForm::Map(lines) => lines.into_iter().map(from_line).collect(),
        })
    }
}

impl Step {
    pub fn nested(&self) -> impl DoubleEndedIterator<Item = &Located<Self>> {
        self.steps.iter().chain(&self.parallel).chain(self.repeat.iter().flat_map(|repeat| &repeat.steps))
    }

    pub fn nested_mut(&mut self) -> impl Iterator<Item = &mut Located<Self>> {
        let looped = self.repeat.iter_mut().flat_map(|repeat| &mut repeat.steps);
        self.steps.iter_mut().chain(&mut self.parallel).chain(looped)
    }

    pub fn scripts(&self) -> impl Iterator<Item = &Code> {
        self.script.iter().chain(&*self.before).chain(&*self.after)
    }

    /// The variables that it sets, as far as its own text shows.
    pub fn assigned_names(&self) -> impl Iterator<Item = String> {
        let extracted = self.extract.0.iter().map(|extractor| extractor.var.clone());
        let sources = self.scripts().filter_map(|code| code.0.source.as_ref());
        let scripted = sources.flat_map(|source| Script::assigned_names(source));
        extracted.chain(self.set.keys().map(|name| name.value.clone())).chain(scripted)
    }
}

/// The steps, each followed by those inside it.
pub fn with_nested<'a>(steps: impl IntoIterator<Item = &'a Located<Step>>) -> impl Iterator<Item = &'a Located<Step>> {
    let mut left: Vec<_> = steps.into_iter().collect();
    left.reverse();
    std::iter::from_fn(move || left.pop().inspect(|step| left.extend(step.nested().rev())))
}
