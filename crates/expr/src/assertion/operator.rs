//! The operators, and what each makes of two values.

use std::cmp::Ordering;

use crate::datum::Datum;
use crate::json::{Decimal, Kind};
use crate::spelling::words;

words! {
    /// How the value that is found is compared with the expected one.
    pub enum Operator as "operator" {
        Eq = "eq" | "==" | "=" | "===" | "equals" | "equal" | "equalTo" | "is",
        Ne = "ne" | "!=" | "<>" | "!==" | "neq" | "notEq" | "notEquals" | "notEqual" | "isNot",
        Lt = "lt" | "<" | "lessThan" | "less" | "below",
        Le = "le" | "<=" | "lte" | "lessThanOrEqual" | "lessOrEqual" | "atMost",
        Gt = "gt" | ">" | "greaterThan" | "greater" | "above",
        Ge = "ge" | ">=" | "gte" | "greaterThanOrEqual" | "greaterOrEqual" | "atLeast",
        Between = "between" | "range" | "inRange",
        In = "in" | "oneOf" | "anyOf" | "isIn",
        NotIn = "notIn" | "nin" | "noneOf" | "notOneOf",
        Contains = "contains" | "contain" | "includes" | "has",
        NotContains = "notContains" | "notContain" | "!contains" | "doesNotContain" | "excludes",
        StartsWith = "startsWith" | "beginsWith" | "prefix",
        EndsWith = "endsWith" | "suffix",
        EqIgnoreCase = "equalsIgnoreCase" | "eqIgnoreCase" | "ieq",
        Matches = "matches" | "=~" | "~=" | "~" | "match" | "regex" | "regexp",
        NotMatches = "notMatches" | "!~" | "notMatch" | "notRegex" | "doesNotMatch",
        Exists = "exists" | "exist" | "present" | "defined",
        NotExists = "notExists" | "!exists" | "notExist" | "doesNotExist" | "absent" | "missing",
        Empty = "empty" | "isEmpty",
        NotEmpty = "notEmpty" | "isNotEmpty",
        Length = "length" | "hasLength" | "len" | "size" | "count",
        Type = "type" | "isType" | "hasType",
    }
}

words! {
    pub(super) enum JsonType as "type" {
        String = "string" | "text",
        Number = "number",
        Integer = "integer" | "int",
        Boolean = "boolean" | "bool",
        Array = "array" | "list",
        Object = "object",
        Null = "null",
    }
}

impl Operator {
    /// As it stands in a generated name.
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            other => other.as_str(),
        }
    }

    pub(crate) fn takes_value(self) -> bool {
        !matches!(self, Self::Exists | Self::NotExists | Self::Empty | Self::NotEmpty)
    }

    pub(crate) fn is_ordering(self) -> bool {
        matches!(self, Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// For the six operators that an order decides.
    pub(crate) fn accepts(self, order: Ordering) -> bool {
        match order {
            Ordering::Less => matches!(self, Self::Lt | Self::Le | Self::Ne),
            Ordering::Equal => matches!(self, Self::Eq | Self::Le | Self::Ge),
            Ordering::Greater => matches!(self, Self::Gt | Self::Ge | Self::Ne),
        }
    }

    /// `matches` tells whether the expected pattern is found in a text.
    pub(super) fn holds(
        self,
        actual: &Datum<'_>,
        expected: &Datum<'_>,
        matches: impl Fn(&str) -> Option<bool>,
    ) -> bool {
        // A null has no text, or it would contain `ul`.
        let text = Some(actual.as_str()).filter(|_| actual.kind() != Kind::Null);
        match self {
            Self::Eq => equal(actual, expected),
            Self::Ne => !equal(actual, expected),
            Self::Lt | Self::Le | Self::Gt | Self::Ge => {
                order(actual, expected).is_some_and(|order| self.accepts(order))
            }
            Self::Between => {
                expected.read_as_json().and_then(|ends| ends.item(0).zip(ends.item(1))).is_some_and(|(low, high)| {
                    order(actual, &low.into()).is_some_and(Ordering::is_ge)
                        && order(actual, &high.into()).is_some_and(Ordering::is_le)
                })
            }
            Self::In => is_among(actual, expected),
            Self::NotIn => !is_among(actual, expected),
            Self::Contains => contains(actual, expected),
            Self::NotContains => !contains(actual, expected),
            Self::StartsWith => text.is_some_and(|text| text.starts_with(expected.as_str())),
            Self::EndsWith => text.is_some_and(|text| text.ends_with(expected.as_str())),
            Self::EqIgnoreCase => text.is_some_and(|text| text.to_lowercase() == expected.as_str().to_lowercase()),
            Self::Matches => text.and_then(matches) == Some(true),
            Self::NotMatches => text.map_or(Some(false), matches) == Some(false),
            Self::Exists => true,
            Self::NotExists => false,
            Self::Empty => text.is_none() || actual.length() == Some(0),
            Self::NotEmpty => text.is_some() && actual.length() != Some(0),
            Self::Length => actual.length().is_some_and(|length| equal(&Datum::count(length), expected)),
            Self::Type => JsonType::spelled(expected.as_str()).is_some_and(|wanted| wanted.describes(actual)),
        }
    }
}

impl JsonType {
    fn describes(self, value: &Datum<'_>) -> bool {
        match value.kind() {
            Kind::Number if self == Self::Integer => !value.as_str().contains(['.', 'e', 'E']),
            Kind::Number => self == Self::Number,
            Kind::String => self == Self::String,
            Kind::Boolean => self == Self::Boolean,
            Kind::Array => self == Self::Array,
            Kind::Object => self == Self::Object,
            Kind::Null => self == Self::Null,
        }
    }
}

/// Text equals the JSON that it spells, since headers, cells and overrides can only be text. `007` spells no number.
fn equal(actual: &Datum<'_>, expected: &Datum<'_>) -> bool {
    match (actual.kind(), expected.kind()) {
        (Kind::String, Kind::String) => actual.as_str() == expected.as_str(),
        (Kind::String, Kind::Null) => false,
        _ => actual.read_as_json().zip(expected.read_as_json()).is_some_and(|(a, b)| a.same_as(b)),
    }
}

/// Two texts that are no numbers go by their characters, which suits ISO dates.
fn order(actual: &Datum<'_>, expected: &Datum<'_>) -> Option<Ordering> {
    let texts = actual.kind() == Kind::String && expected.kind() == Kind::String;
    match (Decimal::parse(actual.as_str().trim()), Decimal::parse(expected.as_str().trim())) {
        (Some(a), Some(b)) => a.partial_cmp(&b),
        (None, None) if texts => Some(actual.as_str().cmp(expected.as_str())),
        _ => None,
    }
}

/// The list is a JSON array, or text with commas.
fn is_among(actual: &Datum<'_>, list: &Datum<'_>) -> bool {
    match list.read_as_json().filter(|node| node.is_array()) {
        Some(array) => array.items().any(|item| equal(actual, &item.into())),
        None => list.as_str().split(',').any(|item| equal(actual, &Datum::text(item.trim()))),
    }
}

/// An item of an array, a name or some members of an object, or a part of a text.
fn contains(actual: &Datum<'_>, expected: &Datum<'_>) -> bool {
    let Some(node) = actual.node() else { return actual.as_str().contains(expected.as_str()) };
    match (node.kind(), expected.node().filter(|part| part.kind() == Kind::Object)) {
        (Kind::Array, None) => node.items().any(|item| equal(&item.into(), expected)),
        (Kind::Array, Some(_)) => {
            node.items().any(|item| item.kind() == Kind::Object && contains(&item.into(), expected))
        }
        (Kind::Object, Some(part)) => {
            part.members().all(|(name, value)| node.member(&name).is_some_and(|member| member.same_as(value)))
        }
        (Kind::Object, None) => node.member(expected.as_str()).is_some(),
        _ => equal(actual, expected),
    }
}
