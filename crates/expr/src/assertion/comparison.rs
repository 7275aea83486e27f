//! Two operands and an operator.

use regex::Regex;

use super::operator::JsonType;
use super::statuses::Statuses;
use super::{Operand, Operator, Predicate};
use crate::datum::Datum;
use crate::json::{Decimal, Kind};
use crate::source::{Source, compile_regex};
use crate::{Answer, ExprError, Pick, Vars};

/// What becomes of a field or variable that is not there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Missing {
    /// It passes only `notExists`.
    Fails,
    /// It counts as null, so that `response.id != null` means what it says.
    IsNull,
}

#[derive(Debug)]
pub(crate) struct Comparison {
    pub(super) actual: Operand,
    operator: Operator,
    pub(super) expected: Option<Operand>,
    pattern: Option<Regex>,
    missing: Missing,
}

impl Comparison {
    /// Comparisons of the status or the latency with a constant get forms that make no text of the number.
    pub fn compile(
        actual: Operand,
        operator: Operator,
        expected: Option<Operand>,
        missing: Missing,
    ) -> Result<Predicate, ExprError> {
        let mut pattern = None;
        if let Some(constant) = expected.as_ref().and_then(Operand::constant) {
            match (&actual, operator) {
                (_, Operator::Matches | Operator::NotMatches) => pattern = Some(compile_regex(constant.as_str())?),
                (_, Operator::Type) => drop(constant.as_str().parse::<JsonType>()?),
                (_, Operator::Length) if constant.as_str().parse::<usize>().is_err() => {
                    return Err(ExprError::new("`length` needs a whole number"));
                }
                (_, Operator::Between) if constant.read_as_json().is_none_or(|ends| ends.items().count() != 2) => {
                    return Err(ExprError::new("`between` needs two values").help("write them as a list: [1, 10]"));
                }
                (Operand::Answer(Source::Status, _), _) => {
                    if let Some(statuses) = Statuses::compared(operator, &constant)? {
                        return Ok(Predicate::Status(statuses));
                    }
                }
                (Operand::Answer(Source::Latency, _), _) if operator.is_ordering() => {
                    let limit = constant.as_str().parse().ok().filter(|limit: &f64| limit.is_finite());
                    let help = "give milliseconds, or a time such as 800ms or 2s";
                    let limit = limit.ok_or_else(|| ExprError::new("a latency is compared with a time").help(help))?;
                    return Ok(Predicate::Latency(operator, limit));
                }
                _ => {}
            }
        }
        Ok(Predicate::Compare(Box::new(Self { actual, operator, expected, pattern, missing })))
    }

    pub(super) fn holds(&self, answer: Option<&Answer<'_>>, vars: &mut Vars) -> bool {
        let expected = self.expected.as_ref().map(|expected| expected.value(answer, vars));
        // Or `response.id == id` would pass when neither was found.
        if matches!(expected, Some(None)) && self.operator != Operator::Ne {
            return false;
        }
        let expected = expected.flatten().unwrap_or(Datum::null());
        let matches = |text: &str| match &self.pattern {
            Some(pattern) => Some(pattern.is_match(text)),
            None => Some(compile_regex(expected.as_str()).ok()?.is_match(text)),
        };
        let passes = |actual: &Datum<'_>| self.operator.holds(actual, &expected, matches);
        if let (Operand::Answer(source, pick @ (Pick::Any | Pick::Every)), Some(answer)) = (&self.actual, answer) {
            let all = source.all(answer, vars);
            if !all.is_empty() {
                return if *pick == Pick::Any { all.iter().any(passes) } else { all.iter().all(passes) };
            }
        }
        match (self.actual.value(answer, vars), self.operator) {
            (Some(actual), _) => passes(&actual),
            (None, Operator::Exists | Operator::NotExists) => self.operator == Operator::NotExists,
            (None, _) => self.missing == Missing::IsNull && passes(&Datum::null()),
        }
    }
}

/// Everything is true but null, false, zero and what is empty, also where text spells those.
pub(super) fn is_true(value: &Datum<'_>) -> bool {
    match value.kind() {
        Kind::Array | Kind::Object => value.length() != Some(0),
        _ => {
            !matches!(value.as_str(), "" | "null" | "false")
                && !Decimal::parse(value.as_str()).is_some_and(Decimal::is_zero)
        }
    }
}
