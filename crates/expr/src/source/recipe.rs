//! Makes a source from an expression, in which holes may stand.

use regex::Regex;

use super::{Source, XPath, jq};
use crate::json::DottedPath;
use crate::jsonpath::JsonPath;
use crate::template::Tracker;
use crate::{ExprError, Group, Scope, Syntax, Template};

const MAX_TOKENS: usize = 150;
const MAX_BRACKET_DEPTH: usize = 16;

/// The language of an expression, with its options.
#[derive(Debug, Clone)]
pub(crate) enum Recipe {
    Header,
    Cookie,
    Dotted,
    JsonPath,
    Jq,
    JqEnvelope,
    Regex(Option<Group>),
    XPath,
    Css(Option<String>),
}

impl Recipe {
    pub fn compile(self, expression: &str, syntax: Syntax, scope: &mut dyn Scope) -> Result<Source, ExprError> {
        let tracker = match self {
            Self::Header | Self::Cookie => Tracker::Text,
            Self::Regex(_) => Tracker::Pattern,
            _ => Tracker::Query(None),
        };
        let template = Template::tracked(expression, syntax, tracker, scope)?;
        if template.literal().is_some() {
            return self.make(expression);
        }
        // A hole may stand for a name or for a number.
        let shape = self.make(&template.filled_with("a")).or_else(|_| self.make(&template.filled_with("1")));
        shape.map(|_| Source::Templated(self, template)).map_err(|error| ExprError { offset: None, ..error })
    }

    pub(super) fn make(&self, expression: &str) -> Result<Source, ExprError> {
        if matches!(self, Self::Jq | Self::JqEnvelope | Self::XPath | Self::Css(_)) {
            refuse_intricate(expression)?;
        }
        match self {
            Self::Header => Ok(Source::Header(expression.trim().to_owned())),
            Self::Cookie => Ok(Source::Cookie(expression.trim().to_owned())),
            Self::Dotted => DottedPath::parse(expression.trim()).map(Source::Dotted),
            Self::JsonPath => JsonPath::parse(expression).map(Source::JsonPath),
            Self::Jq => jq::Jq::compile(expression, jq::Input::Body).map(Source::Jq),
            Self::JqEnvelope => jq::Jq::compile(expression, jq::Input::Envelope).map(Source::Jq),
            Self::XPath => XPath::compile(expression).map(Source::XPath),
            Self::Regex(group) => {
                let regex = compile_regex(expression)?;
                let group = group_number(&regex, group.as_ref()).map_err(|error| error.in_field("group"))?;
                Ok(Source::Regex(regex, group))
            }
            Self::Css(attribute) => match scraper::Selector::parse(expression) {
                Ok(selector) => Ok(Source::Css(selector, attribute.clone())),
                Err(_) => Err(ExprError::new(format!("invalid CSS selector `{expression}`"))),
            },
        }
    }
}

/// The libraries for these languages recurse over an expression without a limit of their own.
fn refuse_intricate(expression: &str) -> Result<(), ExprError> {
    let words = expression.split(|next: char| !next.is_alphanumeric()).filter(|word| !word.is_empty()).count();
    let symbols = expression.matches(|next: char| next.is_ascii_punctuation()).count();
    let mut depth = 0_usize;
    let too_deep = expression.chars().any(|next| {
        depth = (depth + usize::from("([{".contains(next))).saturating_sub(usize::from(")]}".contains(next)));
        depth > MAX_BRACKET_DEPTH
    });
    if words + symbols > MAX_TOKENS || too_deep {
        let limits = format!("{MAX_TOKENS} words and symbols, or {MAX_BRACKET_DEPTH} levels of brackets");
        return Err(ExprError::new(format!("the expression is past the limit of {limits}")).help("use a script"));
    }
    Ok(())
}

pub(crate) fn compile_regex(pattern: &str) -> Result<Regex, ExprError> {
    Regex::new(pattern).map_err(|error| {
        // The lines before the last draw the pattern.
        let text = error.to_string();
        let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
        ExprError::new(format!("invalid regex: {cause}"))
    })
}

fn group_number(regex: &Regex, group: Option<&Group>) -> Result<usize, ExprError> {
    let groups = regex.captures_len() - 1;
    let number = match group {
        None => groups.min(1),
        Some(Group::Number(number)) => *number,
        Some(Group::Name(name)) => regex
            .capture_names()
            .position(|known| known == Some(name))
            .or_else(|| name.parse().ok())
            .ok_or_else(|| ExprError::new(format!("the regex has no group named `{name}`")))?,
    };
    if number > groups {
        return Err(ExprError::new(format!("the regex has only {groups} group(s)")));
    }
    Ok(number)
}
