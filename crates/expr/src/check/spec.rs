//! A check as users write it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::spelling::words;
use crate::{Operator, Pick};

words! {
    /// What a check looks at.
    pub enum CheckType as "check type" {
        Status = "status" | "statusCode",
        Latency = "latency" | "duration" | "responseTime",
        Body = "body" | "text",
        /// The body, with `contains` as the operator unless one is given.
        BodyContains = "bodyContains" | "contains",
        /// The body, with `matches` as the operator unless one is given.
        BodyMatches = "bodyMatches" | "regex" | "bodyRegex",
        BodySize = "bodySize" | "size",
        JsonPath = "jsonPath" | "jsonpath" | "json" | "jsonField",
        Jq = "jq",
        XPath = "xpath" | "xPath" | "xmlPath" | "xml" | "xmlField",
        Css = "css" | "html",
        Header = "header" | "headers",
        Cookie = "cookie",
        Variable = "variable" | "var",
    }
}

/// Verifies a response or a variable. It has either a `type` or an `assert`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CheckSpec {
    /// Shown in results and used in filters. Unless given, it is made from the rest: `status == 200`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What to look at.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<CheckType>,
    /// The path, selector, header name, cookie name or variable.
    #[serde(default, alias = "expr", alias = "header", alias = "key", alias = "var", alias = "selector")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Unless given: `exists` without a value, `lt` for latency, `in` for a list of statuses, else `eq`.
    #[serde(default, alias = "operator", skip_serializing_if = "Option::is_none")]
    pub op: Option<Operator>,
    /// What is expected. Text may hold templates.
    #[serde(default, alias = "expected", alias = "values", deserialize_with = "even_null")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<serde_json::Value>,
    /// Which of several matches to judge.
    #[serde(default, rename = "match", skip_serializing_if = "Option::is_none")]
    pub pick: Option<Pick>,
    /// A whole check in the assertion language: `response.items.length > 0`.
    #[serde(default, alias = "that", skip_serializing_if = "Option::is_none")]
    pub assert: Option<String>,
}

/// `value: null` expects a null, which differs from giving no value.
fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<serde_json::Value>, D::Error> {
    serde_json::Value::deserialize(deserializer).map(Some)
}

impl CheckSpec {
    pub fn assertion(source: impl Into<String>) -> Self {
        Self { assert: Some(source.into()), ..Self::default() }
    }

    /// The status is one of `statuses`.
    pub fn status_in(statuses: &[u16]) -> Self {
        let (op, value) = match statuses {
            [only] => (Operator::Eq, (*only).into()),
            several => (Operator::In, several.into()),
        };
        Self { kind: Some(CheckType::Status), op: Some(op), value: Some(value), ..Self::default() }
    }
}
