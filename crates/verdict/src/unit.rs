//! What a value is counted in, and how it is written for people.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Unit {
    Milliseconds,
    PerSecond,
    /// A fraction: 0.01 is 1%.
    Share,
    #[default]
    Number,
}

impl Unit {
    /// To three digits or more: `20.4 ms`, `1.25 s`, `30/s`, `0.12%`.
    pub fn format(self, value: f64) -> String {
        match self {
            Self::Milliseconds if value.abs() >= 1000.0 => format!("{} s", rounded(value / 1000.0)),
            Self::Milliseconds => format!("{} ms", rounded(value)),
            Self::PerSecond => format!("{}/s", rounded(value)),
            // One failure in a million must not read as 100%.
            Self::Share if (0.99..1.0).contains(&value) => format!("{}%", (value * 1e4).floor() / 100.0),
            Self::Share => format!("{}%", rounded(value * 100.0)),
            Self::Number => rounded(value),
        }
    }
}

/// A change as `+25%` or `-3.4%`.
pub fn signed_percent(change: f64) -> String {
    let tenths = (change * 1000.0).round() / 10.0;
    format!("{}{}%", if tenths > 0.0 { "+" } else { "" }, rounded(tenths))
}

fn rounded(value: f64) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// `1 run`, `3 runs`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
