//! Templates, extractors, checks, conditions and scripts: compiled once, for validation and for the engine.
//!
//! Pure: it opens nothing and reads no clock but those it is handed. It knows nothing of file styles, of how
//! a request is sent, or of metrics.
#![allow(unused, clippy::todo, reason = "signatures only")]

mod error;
mod names;
mod pick;
mod spelling;
mod vars;
mod check {
    pub mod spec;
}
mod extractor {
    pub mod spec;
}
mod script {
    pub mod exchange;
}

pub use check::spec::{CheckSpec, CheckType};
pub use error::{ExprError, RenderError};
pub use extractor::spec::{ExtractFrom, ExtractorSpec, Group};
pub use names::{Names, Scope, Slot};
pub use pick::Pick;
pub use script::exchange::{Effect, Files, Host, Input, Progress, Reply, SampleKind, ScriptError, ScriptRequest};
pub use vars::{Identity, Vars};

use std::{borrow::Cow, sync::Arc, time::Duration};

spelling::words! { pub enum Operator as "operator" { Eq = "eq", Ne = "ne", Lt = "lt", Le = "le", Gt = "gt", Ge = "ge", In = "in", Exists = "exists", Contains = "contains", } }

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Value(Arc<str>);
impl Value {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self(text.into())
    }
    pub fn json(json: &str) -> Result<Self, ExprError> {
        todo!()
    }
    pub fn as_str(&self) -> &str {
        &self.0
    }
    pub fn is_text(&self) -> bool {
        true
    }
    pub fn to_json(&self) -> String {
        todo!()
    }
    pub fn items(&self) -> Option<Vec<Value>> {
        todo!()
    }
}
impl From<&serde_json::Value> for Value {
    fn from(_: &serde_json::Value) -> Self {
        todo!()
    }
}
impl From<u64> for Value {
    fn from(_: u64) -> Self {
        todo!()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Braces,
    Dollar,
}
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Escape {
    Text,
    Url,
    Json,
    Xml,
}
#[derive(Debug, Clone)]
pub struct Template;
impl Template {
    pub fn compile(source: &str, syntax: Syntax, escape: Escape, scope: &mut dyn Scope) -> Result<Self, ExprError> {
        todo!()
    }
    pub fn constant(text: impl Into<Arc<str>>) -> Self {
        todo!()
    }
    /// Renders to this value, with its JSON type.
    pub fn value(value: Value) -> Self {
        todo!()
    }
    pub fn literal(&self) -> Option<&str> {
        todo!()
    }
    pub fn render(&self, vars: &mut Vars, out: &mut Vec<u8>) -> Result<(), RenderError> {
        todo!()
    }
    pub fn render_string(&self, vars: &mut Vars) -> Result<String, RenderError> {
        todo!()
    }
    pub fn render_value(&self, vars: &mut Vars) -> Result<Value, RenderError> {
        todo!()
    }
}
pub trait Fields {
    fn get(&self, name: &str) -> Option<Cow<'_, str>>;
    fn cookie(&self, name: &str) -> Option<String>;
    fn all(&self) -> Vec<(String, String)>;
}
pub struct Answer<'a>(&'a dyn Fields);
impl<'a> Answer<'a> {
    pub fn new(status: Option<u16>, duration: Duration, fields: &'a dyn Fields, body: &'a [u8]) -> Self {
        todo!()
    }
}
#[derive(Debug)]
pub struct Extractor;
impl ExtractorSpec {
    /// `slot` is that of `self.var`, which the caller declares.
    pub fn compile(&self, slot: Slot, syntax: Syntax, scope: &mut dyn Scope) -> Result<Extractor, ExprError> {
        todo!()
    }
}
impl Extractor {
    pub fn apply(&self, answer: Option<&Answer>, vars: &mut Vars) -> bool {
        todo!()
    }
    pub fn slot(&self) -> Slot {
        todo!()
    }
    pub fn reads_body(&self) -> bool {
        todo!()
    }
}
#[derive(Debug)]
pub struct Check;
impl CheckSpec {
    pub fn compile(&self, syntax: Syntax, scope: &mut dyn Scope) -> Result<Check, ExprError> {
        todo!()
    }
}
impl Check {
    pub fn name(&self) -> &str {
        todo!()
    }
    pub fn holds(&self, answer: Option<&Answer>, vars: &mut Vars) -> bool {
        todo!()
    }
    pub fn actual(&self, answer: Option<&Answer>, vars: &mut Vars) -> String {
        todo!()
    }
    pub fn reads_body(&self) -> bool {
        todo!()
    }
    pub fn reads_answer(&self) -> bool {
        todo!()
    }
    pub fn expected_statuses(&self) -> Option<Vec<(u16, u16)>> {
        todo!()
    }
}
#[derive(Debug)]
pub struct Condition;
impl Condition {
    /// Holes of either syntax may stand in it.
    pub fn compile(source: &str, scope: &mut dyn Scope) -> Result<Self, ExprError> {
        todo!()
    }
    pub fn source(&self) -> &str {
        todo!()
    }
    pub fn holds(&self, answer: Option<&Answer>, vars: &mut Vars) -> bool {
        todo!()
    }
    pub fn reads_body(&self) -> bool {
        todo!()
    }
    pub fn reads_answer(&self) -> bool {
        todo!()
    }
}
#[derive(Debug, Clone)]
pub struct Script;
impl Script {
    pub fn compile(name: &str, source: &str) -> Result<Self, ExprError> {
        todo!()
    }
    pub fn name(&self) -> &str {
        todo!()
    }
    /// The variables that the source sets by a name written out in it.
    pub fn assigned_names(source: &str) -> Vec<String> {
        todo!()
    }
    /// The files that the source reads by a name written out in it.
    pub fn file_names(source: &str) -> Vec<String> {
        todo!()
    }
    /// Whether the source records checks.
    pub fn has_checks(&self) -> bool {
        todo!()
    }
}
pub struct Interpreter;
pub struct Invocation;
impl Interpreter {
    /// Costs nothing until a script runs. `cpu_time` gives what the calling thread has used so far.
    pub fn new(cpu_time: fn() -> Duration) -> Self {
        todo!()
    }
    pub fn start(&self, script: &Script, input: Input<'_>, host: Host<'_>) -> (Invocation, Progress) {
        todo!()
    }
}
impl Invocation {
    pub fn resume(&mut self, reply: Reply<'_>, host: Host<'_>) -> Progress {
        todo!()
    }
}
