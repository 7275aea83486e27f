//! A compiled statement.

use super::comparison::is_true;
use super::statuses::Statuses;
use super::{Comparison, Operand, Operator};
use crate::source::Source;
use crate::{Answer, Vars};

/// How much of a value is shown beside a failed check.
const SHOWN_CHARACTERS: usize = 500;

#[derive(Debug)]
pub(crate) enum Predicate {
    Status(Statuses),
    /// In milliseconds.
    Latency(Operator, f64),
    Compare(Box<Comparison>),
    IsTrue(Operand),
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
}

impl Predicate {
    /// `None` if it depends on a response and there is none: then `not` cannot make it pass either.
    pub fn holds(&self, answer: Option<&Answer<'_>>, vars: &mut Vars) -> Option<bool> {
        match self {
            Self::Status(statuses) => Some(statuses.contains(answer?.status?)),
            Self::Latency(operator, limit) => Some(operator.accepts(answer?.milliseconds().total_cmp(limit))),
            Self::Compare(_) | Self::IsTrue(_) if answer.is_none() && self.reads(|_| true) => None,
            Self::Compare(comparison) => Some(comparison.holds(answer, vars)),
            Self::IsTrue(operand) => Some(operand.value(answer, vars).is_some_and(|value| is_true(&value))),
            Self::Not(inner) => inner.holds(answer, vars).map(|holds| !holds),
            Self::All(parts) | Self::Any(parts) => {
                let deciding = matches!(self, Self::Any(_));
                let mut outcome = Some(!deciding);
                for part in parts {
                    match part.holds(answer, vars) {
                        Some(holds) if holds == deciding => return Some(deciding),
                        Some(_) => {}
                        None => outcome = None,
                    }
                }
                outcome
            }
        }
    }

    /// What was found, for a person to read.
    pub fn actual(&self, answer: Option<&Answer<'_>>, vars: &mut Vars) -> String {
        match (self, answer) {
            (_, None) if self.reads(|_| true) => "no response".to_owned(),
            (Self::Status(_), _) => {
                answer.and_then(|answer| answer.status).map_or("no status".to_owned(), |s| s.to_string())
            }
            (Self::Latency(..), _) => format!("{:.1}ms", answer.map_or(0.0, Answer::milliseconds)),
            (Self::IsTrue(operand), _) => show(operand, answer, vars),
            (Self::Compare(comparison), _) => match &comparison.expected {
                None | Some(Operand::Constant(_)) => show(&comparison.actual, answer, vars),
                Some(expected) => {
                    format!("{} (against {})", show(&comparison.actual, answer, vars), show(expected, answer, vars))
                }
            },
            (Self::Not(inner), _) => inner.actual(answer, vars),
            (Self::All(parts) | Self::Any(parts), _) => {
                let mut shown: Vec<_> = parts.iter().map(|part| part.actual(answer, vars)).collect();
                shown.dedup();
                shown.join(", ")
            }
        }
    }

    /// Whether it reads a part of the response that `wanted` accepts.
    pub fn reads(&self, wanted: fn(&Source) -> bool) -> bool {
        match self {
            Self::Status(_) => wanted(&Source::Status),
            Self::Latency(..) => wanted(&Source::Latency),
            Self::Compare(comparison) => {
                comparison.expected.iter().chain([&comparison.actual]).any(|operand| operand.reads(wanted))
            }
            Self::IsTrue(operand) => operand.reads(wanted),
            Self::Not(inner) => inner.reads(wanted),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.reads(wanted)),
        }
    }

    /// Whether it compares the status with something that only a run knows, such as a table's cell.
    pub fn has_open_status(&self) -> bool {
        match self {
            Self::Compare(comparison) => comparison.expected.as_ref().is_some_and(|expected| {
                let sides = [&comparison.actual, expected];
                sides.iter().any(|side| matches!(side, Operand::Answer(Source::Status, _)))
                    && sides.iter().all(|side| side.constant().is_none())
            }),
            Self::Not(inner) => inner.has_open_status(),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::has_open_status),
            _ => false,
        }
    }

    /// The statuses with which it can hold, if it names any.
    pub fn statuses(&self) -> Option<Statuses> {
        match self {
            Self::Status(statuses) => Some(statuses.clone()),
            Self::Not(inner) if !inner.reads(|source| !matches!(source, Source::Status)) => {
                inner.statuses().map(Statuses::others)
            }
            Self::Any(parts) => parts.iter().map(Self::statuses).collect::<Option<Vec<_>>>().map(Statuses::union),
            Self::All(parts) => {
                let ruled_out: Vec<_> = parts.iter().filter_map(Self::statuses).map(Statuses::others).collect();
                (!ruled_out.is_empty()).then(|| Statuses::union(ruled_out).others())
            }
            _ => None,
        }
    }
}

fn show(operand: &Operand, answer: Option<&Answer<'_>>, vars: &mut Vars) -> String {
    let Some(value) = operand.value(answer, vars) else { return "not found".to_owned() };
    match value.as_str().char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &value.as_str()[..end]),
        None if value.as_str().is_empty() => "\"\"".to_owned(),
        None => value.as_str().to_owned(),
    }
}
