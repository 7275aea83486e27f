//! Compiled steps. Only [`Request`] knows of protocols.

use std::sync::Arc;
use std::time::Duration;

use loadline_expr::{Check, Condition, Extractor, Script, Slot, Template};
use loadline_metrics::Kind;

use super::HttpRequest;

#[derive(Debug)]
pub struct Step {
    /// Unique in the program, nested steps, setup and teardown included.
    pub index: usize,
    /// Names the step's series within its scenario.
    pub id: Arc<str>,
    pub name: Arc<str>,
    pub when: Option<Condition>,
    pub cadence: Cadence,
    /// If not, it and the steps inside it leave no samples. A failure still fails the iteration.
    pub measured: bool,
    pub action: Action,
    /// Recorded after the action.
    pub samples: Vec<CustomSample>,
    /// After every request of this step, also one whose failure ends the iteration.
    pub pacing: Option<Pause>,
    /// After the step, unless it ended the iteration.
    pub think: Option<Pause>,
}

/// A step that is not due is skipped. One that failed, or whose extractors missed, stays due.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cadence {
    EveryIteration,
    OncePerVu,
    /// Again when this long has passed since it last succeeded for this VU.
    Every(Duration),
}

#[derive(Debug)]
pub enum Action {
    Call(Box<Call>),
    Script(Script),
    Set(Vec<(Slot, Template)>),
    /// Checks on variables alone.
    Assert(Vec<Check>),
    Group(Vec<Step>),
    /// All at the same time, with the VU's variables and cookies.
    Parallel(Vec<Step>),
    Loop(Box<Loop>),
    /// A step that is only its `think`.
    Nothing,
}

#[derive(Debug)]
pub struct Call {
    pub request: Request,
    /// Hooks: `before` may change the request; `after` sees the answer, after extractors and checks.
    pub before: Vec<Script>,
    pub after: Vec<Script>,
    /// Run first, so that a check can read what they found.
    pub extractors: Vec<Extractor>,
    pub checks: Vec<Check>,
    pub poll: Option<Poll>,
}

#[derive(Debug)]
pub enum Request {
    Http(HttpRequest),
}

/// Repeats the request, and its extractors, until the condition holds. Checks judge the last answer.
/// An attempt that is followed by another is not failed by its status. Running out of time fails the step.
#[derive(Debug)]
pub struct Poll {
    pub until: Condition,
    pub every: Duration,
    pub timeout: Duration,
}

#[derive(Debug)]
pub struct Loop {
    pub over: Repeat,
    /// Takes the number of the turn, from 0.
    pub index: Option<Slot>,
    /// A failure ends only its own turn, as for the rows of a table.
    pub independent_turns: bool,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub enum Repeat {
    /// Renders to a whole number.
    Times(Template),
    /// Fails the step if the condition still holds after `limit` turns.
    While { condition: Condition, limit: u64 },
    /// `list` renders to a JSON array; anything else fails the step, and so does an empty one if `required`.
    Each { list: Template, item: Slot, required: bool },
}

/// `value` renders to a number (milliseconds for a timing), or to `true` or `false` for a rate.
#[derive(Debug)]
pub struct CustomSample {
    pub metric: Arc<str>,
    pub kind: Kind,
    pub value: Template,
}

/// Drawn evenly between the two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pause {
    pub min: Duration,
    pub max: Duration,
}
