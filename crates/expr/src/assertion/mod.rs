//! Statements about a response and variables. Checks and conditions both compile to these.

mod comparison;
mod operand;
mod operator;
mod parse;
mod predicate;
mod statuses;
mod words;

pub(crate) use self::comparison::{Comparison, Missing};
pub(crate) use self::operand::Operand;
pub use self::operator::Operator;
pub(crate) use self::parse::{parse, parse_operand};
pub(crate) use self::predicate::Predicate;
use crate::source::Source;
use crate::{Answer, ExprError, Scope, Vars};

/// Decides whether a step runs, a loop goes on or polling ends.
#[derive(Debug)]
pub struct Condition {
    source: String,
    predicate: Predicate,
}

impl Condition {
    /// Holes of either syntax may stand in it.
    pub fn compile(source: &str, scope: &mut dyn Scope) -> Result<Self, ExprError> {
        Ok(Self { source: source.trim().to_owned(), predicate: parse(source, scope)? })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn holds(&self, answer: Option<&Answer<'_>>, vars: &mut Vars) -> bool {
        self.predicate.holds(answer, vars) == Some(true)
    }

    pub fn reads_body(&self) -> bool {
        self.predicate.reads(Source::reads_body)
    }

    pub fn reads_answer(&self) -> bool {
        self.predicate.reads(|_| true)
    }
}
