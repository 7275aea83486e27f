//! A criterion's `expr`: an aggregate, and usually a bound on it.

use std::fmt;
use std::str::FromStr;

use loadline_metrics::Kind;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rule {
    pub aggregate: Aggregate,
    pub bound: Option<Bound>,
}

/// How a metric's samples become one number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aggregate {
    /// From 0 to 100. The median is 50.
    Percentile(f64),
    Avg,
    Min,
    Max,
    Stddev,
    /// A counter's sum, a timing's samples, or how often a rate was true.
    Count,
    /// A counter per second, or the share of a rate's samples that were true.
    Rate,
    /// A counter as a share of the requests, or a status as a share of the answers.
    Share,
    /// A gauge's last value.
    Value,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bound {
    pub operator: Operator,
    /// In milliseconds for a time, and as a fraction for a percentage.
    pub limit: f64,
    pub unit: Unit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Below,
    AtMost,
    Above,
    AtLeast,
    Equal,
    NotEqual,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Bare,
    Time,
    Percent,
}

impl Bound {
    /// Values that differ only by the rounding of floating point are equal, so that 22 against 20 is exactly 10%.
    pub fn holds(&self, value: f64) -> bool {
        let equal = (value - self.limit).abs() <= self.limit.abs() * 1e-12;
        match self.operator {
            Operator::Below => !equal && value < self.limit,
            Operator::AtMost => equal || value < self.limit,
            Operator::Above => !equal && value > self.limit,
            Operator::AtLeast => equal || value > self.limit,
            Operator::Equal => equal,
            Operator::NotEqual => !equal,
        }
    }
}

impl Operator {
    pub fn is_upper_limit(self) -> bool {
        matches!(self, Self::Below | Self::AtMost)
    }

    pub fn is_lower_limit(self) -> bool {
        matches!(self, Self::Above | Self::AtLeast)
    }
}

impl Aggregate {
    pub const MEDIAN: Self = Self::Percentile(50.0);

    /// The aggregates that a kind of metric has, with p(95) standing for every percentile.
    pub fn all_for(kind: Kind) -> &'static [Self] {
        use Aggregate::*;
        match kind {
            Kind::Counter => &[Count, Rate, Share],
            Kind::Gauge => &[Value, Min, Max],
            Kind::Rate => &[Rate, Count],
            Kind::Timing => &[Percentile(95.0), Percentile(50.0), Avg, Min, Max, Stddev, Count],
        }
    }

    pub fn suits(self, kind: Kind) -> bool {
        match (self, kind) {
            (Self::Percentile(_), Kind::Timing) | (Self::Share, Kind::Rate) => true,
            _ => Self::all_for(kind).contains(&self),
        }
    }
}

impl fmt::Display for Aggregate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Percentile(50.0) => "med",
            Self::Percentile(percent) => return write!(out, "p({percent})"),
            Self::Avg => "avg",
            Self::Min => "min",
            Self::Max => "max",
            Self::Stddev => "stddev",
            Self::Count => "count",
            Self::Rate => "rate",
            Self::Share => "share",
            Self::Value => "value",
        })
    }
}

impl FromStr for Aggregate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name: String = text.split_whitespace().collect::<String>().to_ascii_lowercase();
        Ok(match name.as_str() {
            "med" | "median" => Self::MEDIAN,
            "avg" | "mean" | "average" => Self::Avg,
            "min" => Self::Min,
            "max" => Self::Max,
            "stddev" | "stdev" => Self::Stddev,
            "count" | "sum" => Self::Count,
            "rate" => Self::Rate,
            "share" => Self::Share,
            "value" | "last" => Self::Value,
            _ => {
                let digits = name.strip_prefix("p(").and_then(|rest| rest.strip_suffix(')')).or(name.strip_prefix('p'));
                match digits.and_then(|digits| digits.parse::<f64>().ok()) {
                    Some(percent) if (0.0..=100.0).contains(&percent) => Self::Percentile(percent),
                    Some(_) => return Err(format!("`{}` is not a percentile: they go from 0 to 100", text.trim())),
                    None => {
                        return Err(format!(
                            "`{}` is not an aggregate: use p(N), med, avg, min, max, stddev, count, rate, share or value",
                            text.trim()
                        ));
                    }
                }
            }
        })
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (aggregate, bound) = text.split_at(text.find(is_operator).unwrap_or(text.len()));
        if aggregate.trim().is_empty() {
            return Err("`expr` must begin with an aggregate, as in `p(95)<500` or `rate<0.01`".into());
        }
        let bound = if bound.is_empty() { None } else { Some(bound.parse()?) };
        Ok(Self { aggregate: aggregate.parse()?, bound })
    }
}

impl FromStr for Bound {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (operator, limit) = text.split_at(text.find(|symbol| !is_operator(symbol)).unwrap_or(text.len()));
        let operator = match operator {
            "<" => Operator::Below,
            "<=" => Operator::AtMost,
            ">" => Operator::Above,
            ">=" => Operator::AtLeast,
            "=" | "==" | "===" => Operator::Equal,
            "!=" | "!==" => Operator::NotEqual,
            _ => return Err(format!("`{operator}` is not an operator: use <, <=, >, >=, == or !=")),
        };
        let limit = limit.trim();
        let digits = limit.trim_end_matches(|symbol: char| symbol.is_alphabetic() || symbol == '%');
        let number = digits.trim().parse::<f64>().ok().filter(|number| number.abs() < 1e300);
        let (limit, unit) = match (number, &limit[digits.len()..]) {
            (Some(number), "") => (number, Unit::Bare),
            (Some(number), "%") => (number / 100.0, Unit::Percent),
            (Some(number), "us" | "µs") => (number / 1000.0, Unit::Time),
            (Some(number), "ms") => (number, Unit::Time),
            (Some(number), "s") => (number * 1000.0, Unit::Time),
            (Some(number), "m" | "min") => (number * 60_000.0, Unit::Time),
            _ if limit.is_empty() => return Err("a limit must follow the operator, as in `p(95)<500`".into()),
            _ => return Err(format!("`{limit}` is not a limit such as 500, 1.5s or 10%")),
        };
        Ok(Self { operator, limit, unit })
    }
}

fn is_operator(symbol: char) -> bool {
    matches!(symbol, '<' | '>' | '=' | '!')
}
