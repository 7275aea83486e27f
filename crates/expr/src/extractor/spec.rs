//! An extractor as users write it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Pick;
use crate::spelling::words;

words! {
    /// Where an extractor looks.
    pub enum ExtractFrom as "source" {
        JsonPath = "jsonpath" | "jsonPath" | "json",
        /// A dotted path such as `items.0.id`.
        Path = "path" | "dotted",
        /// jq on the body.
        Jq = "jq",
        /// jq on `{response, status_code, headers, duration_ms}`.
        JqEnvelope = "jqEnvelope",
        /// An operand of the assertion language, such as `response.items.length`.
        Expression = "expression" | "expr",
        Regex = "regex" | "regexp",
        /// The text between `begin` and `end`.
        Between = "between" | "beginEnd" | "begin-end" | "boundary",
        XPath = "xpath" | "xPath" | "xml" | "xmlPath",
        Css = "css" | "html" | "selector",
        Header = "header" | "headers",
        Cookie = "cookie" | "cookies",
        Status = "status" | "statusCode",
        Body = "body" | "text",
    }
}

/// Takes a value from a response and keeps it in a variable.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ExtractorSpec {
    /// The variable that takes the value.
    #[serde(alias = "name", alias = "as", alias = "variable")]
    pub var: String,
    /// Where to look: `jsonpath` unless given, or `between` if there is a `begin` or an `end`.
    #[serde(default, alias = "source", alias = "type", skip_serializing_if = "Option::is_none")]
    pub from: Option<ExtractFrom>,
    /// The path, pattern, selector, header name or cookie name.
    #[serde(default, alias = "expression", alias = "path", alias = "pattern", alias = "selector")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expr: Option<String>,
    /// The group of a regex, by number or name. Unless given: the first, or the whole match if there is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// The text before the value.
    #[serde(default, alias = "left", alias = "start", skip_serializing_if = "Option::is_none")]
    pub begin: Option<String>,
    /// The text after the value.
    #[serde(default, alias = "right", skip_serializing_if = "Option::is_none")]
    pub end: Option<String>,
    /// The attribute to take from the element that a CSS selector finds, in place of its text.
    #[serde(default, alias = "attr", skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
    /// Which of several matches to take: `first` unless given.
    #[serde(default, rename = "match", alias = "pick", alias = "index", skip_serializing_if = "Option::is_none")]
    pub pick: Option<Pick>,
    /// The value when nothing is found. Without it the variable goes back to its starting value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<serde_json::Value>,
}

/// A group of a regex.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a group's number or name")]
pub enum Group {
    Number(usize),
    Name(String),
}

impl ExtractorSpec {
    pub fn new(var: impl Into<String>, from: ExtractFrom, expr: impl Into<String>) -> Self {
        Self { var: var.into(), from: Some(from), expr: Some(expr.into()), ..Self::default() }
    }

    /// From one line of text: `jq: .response.id`, `regex: id=(\d+)`, `header: ETag`, `$.id` or `response.id`.
    pub fn from_line(var: impl Into<String>, line: &str) -> Self {
        let line = line.trim();
        let prefixed =
            line.split_once(':').and_then(|(source, expr)| Some((ExtractFrom::spelled(source)?, expr.trim())));
        match prefixed {
            Some((ExtractFrom::Jq, expr)) => Self::new(var, ExtractFrom::JqEnvelope, expr),
            Some((from, expr)) => Self::new(var, from, expr),
            None if line.starts_with('$') => Self::new(var, ExtractFrom::JsonPath, line),
            None if line.starts_with('.') => Self::new(var, ExtractFrom::JqEnvelope, line),
            None => Self::new(var, ExtractFrom::Expression, line),
        }
    }
}
