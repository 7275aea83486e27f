//! Decides whether a node passes a filter. Unlike in a check, text never equals a number here.

use std::ops::ControlFlow::{Break, Continue};

use super::{Filter, Pattern, Term, literal};
use crate::Operator;
use crate::datum::Datum;
use crate::json::{Kind, Node};

impl Filter {
    pub(super) fn holds<'a>(&self, current: Node<'a>, root: Node<'a>) -> bool {
        let text = |term| Term::value(term, current, root).filter(|datum| datum.kind() == Kind::String);
        match self {
            Self::Any(filters) => filters.iter().any(|filter| filter.holds(current, root)),
            Self::All(filters) => filters.iter().all(|filter| filter.holds(current, root)),
            Self::Not(filter) => !filter.holds(current, root),
            Self::Exists(query) => query.each(current, root, &mut |_| Break(())).is_break(),
            Self::Compare(left, operator, right) => {
                compare(left.value(current, root).as_ref(), *operator, right.value(current, root).as_ref())
            }
            Self::Matches(subject, pattern) => text(subject).is_some_and(|subject| match pattern {
                Pattern::Fixed(regex) => regex.as_ref().is_some_and(|regex| regex.is_match(subject.as_str())),
                Pattern::Computed { source, whole } => text(source)
                    .and_then(|source| literal::pattern(source.as_str(), *whole))
                    .is_some_and(|regex| regex.is_match(subject.as_str())),
            }),
        }
    }
}

impl Term {
    fn value<'a>(&'a self, current: Node<'a>, root: Node<'a>) -> Option<Datum<'a>> {
        let count = |query: &super::Query| {
            let (mut count, mut last) = (0, None);
            let _ = query.each(current, root, &mut |node| {
                (count, last) = (count + 1, Some(node));
                Continue(())
            });
            (count, last)
        };
        match self {
            Self::Literal(json) => Some(Node::of_valid(json).into()),
            Self::Length(term) => term.value(current, root)?.length().map(Datum::count),
            Self::Count(query) => Some(Datum::count(count(query).0)),
            Self::Only(query) => match count(query) {
                (1, only) => only.map(Datum::from),
                _ => None,
            },
        }
    }
}

fn compare(left: Option<&Datum<'_>>, operator: Operator, right: Option<&Datum<'_>>) -> bool {
    let (equal, order) = match (left, right) {
        (Some(left), Some(right)) => match (left.node(), right.node()) {
            (Some(a), Some(b)) => (a.same_as(b), a.number().zip(b.number()).and_then(|(a, b)| a.partial_cmp(&b))),
            (None, None) => (left.as_str() == right.as_str(), Some(left.as_str().cmp(right.as_str()))),
            _ => (false, None),
        },
        _ => (left.is_none() && right.is_none(), None),
    };
    match operator {
        Operator::Eq | Operator::Le | Operator::Ge if equal => true,
        Operator::Ne => !equal,
        _ => order.is_some_and(|order| operator.accepts(order)),
    }
}
