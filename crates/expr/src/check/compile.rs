//! Turns a check as it was written into a predicate, with its defaults and its name.

use serde_json::Value as Json;

use super::{Check, CheckSpec, CheckType};
use crate::assertion::{self, Comparison, Missing, Operand};
use crate::json::DottedPath;
use crate::source::{Recipe, Source};
use crate::template::{Hole, Tracker};
use crate::{Escape, ExprError, Operator, Pick, Scope, Syntax, Template, Value};

impl CheckSpec {
    pub fn compile(&self, syntax: Syntax, scope: &mut dyn Scope) -> Result<Check, ExprError> {
        let mut check = match (&self.assert, self.kind) {
            (Some(assertion), _) => self.compile_assertion(assertion, scope)?,
            (None, Some(kind)) => self.compile_comparison(kind, syntax, scope)?,
            (None, None) => {
                let help = "write `{type: status, value: 200}` or `{assert: status_code == 200}`";
                return Err(ExprError::new("a check needs `type` or `assert`").help(help));
            }
        };
        if let Some(name) = self.name.as_ref().filter(|name| !name.trim().is_empty()) {
            check.name.clone_from(name);
        }
        Ok(check)
    }

    fn compile_assertion(&self, assertion: &str, scope: &mut dyn Scope) -> Result<Check, ExprError> {
        if *self != (Self { name: self.name.clone(), ..Self::assertion(assertion) }) {
            return Err(ExprError::new("a check with `assert` takes no other key but `name`").in_field("assert"));
        }
        let predicate = assertion::parse(assertion, scope).map_err(|error| error.in_field("assert"))?;
        Ok(Check { name: assertion.trim().to_owned(), predicate, names_expected_statuses: true })
    }

    fn compile_comparison(&self, kind: CheckType, syntax: Syntax, scope: &mut dyn Scope) -> Result<Check, ExprError> {
        let (operator, value) = self.operator_and_value(kind).map_err(|error| error.in_field("value"))?;
        let mut actual = self.subject(kind, syntax, scope).map_err(|error| error.in_field("path"))?;
        if let Operand::Answer(source, pick) = &mut actual {
            *pick = self.pick.unwrap_or(operator.pick_for(source));
        }
        let predicate = value
            .map(|value| expected(value, kind, operator, syntax, scope))
            .transpose()
            .and_then(|expected| Comparison::compile(actual, operator, expected, Missing::Fails))
            .map_err(|error| error.in_field("value"))?;
        let names_expected_statuses = matches!(operator, Operator::Eq | Operator::In | Operator::Between);
        Ok(Check { name: self.generated_name(kind, operator, value), predicate, names_expected_statuses })
    }

    fn operator_and_value(&self, kind: CheckType) -> Result<(Operator, Option<&Json>), ExprError> {
        let operator = self.op.unwrap_or(match (kind, &self.value) {
            (CheckType::Status, Some(Json::Array(_))) => Operator::In,
            (CheckType::Status, _) => Operator::Eq,
            (CheckType::Latency, _) => Operator::Lt,
            (CheckType::Body | CheckType::BodyContains, _) => Operator::Contains,
            (CheckType::BodyMatches, _) => Operator::Matches,
            (_, None) => Operator::Exists,
            (_, Some(_)) => Operator::Eq,
        });
        // Editors write `eq` for a type that has only one operator.
        let operator = match (kind, operator) {
            (CheckType::BodyContains, Operator::Eq) => Operator::Contains,
            (CheckType::BodyContains, Operator::Ne) => Operator::NotContains,
            (CheckType::BodyMatches, Operator::Eq) => Operator::Matches,
            (CheckType::BodyMatches, Operator::Ne) => Operator::NotMatches,
            _ => operator,
        };
        match (&self.value, operator) {
            (Some(value), _) if operator.takes_value() => Ok((operator, Some(value))),
            (None, _) if operator.takes_value() => {
                Err(ExprError::new(format!("`{}` needs a `value`", operator.as_str())))
            }
            (None | Some(Json::Null | Json::Bool(true)), _) => Ok((operator, None)),
            (Some(Json::String(text)), _) if text.is_empty() => Ok((operator, None)),
            (Some(Json::Bool(false)), Operator::Exists) => Ok((Operator::NotExists, None)),
            (Some(Json::Bool(false)), Operator::Empty) => Ok((Operator::NotEmpty, None)),
            (Some(_), _) => Err(ExprError::new(format!("`{}` takes no `value`", operator.as_str()))),
        }
    }

    fn subject(&self, kind: CheckType, syntax: Syntax, scope: &mut dyn Scope) -> Result<Operand, ExprError> {
        let path = self.path.as_deref().filter(|path| !path.is_empty());
        let whole = |source| match path {
            None => Ok(Operand::Answer(source, Pick::FIRST)),
            Some(_) => Err(ExprError::new(format!("a `{}` check takes no `path`", kind.as_str()))),
        };
        let path = path.ok_or_else(|| ExprError::new(format!("a `{}` check needs a `path`", kind.as_str())));
        let recipe = match kind {
            CheckType::Status => return whole(Source::Status),
            CheckType::Latency => return whole(Source::Latency),
            CheckType::BodySize => return whole(Source::BodySize),
            CheckType::Body | CheckType::BodyContains | CheckType::BodyMatches => return whole(Source::BodyText),
            CheckType::Variable => {
                let path = DottedPath::parse(path?.trim_matches(['$', '{', '}', ' ']))?;
                let name = path.names().next().ok_or_else(|| ExprError::new("expected a variable's name"))?;
                return Hole::named(name, &path.without_first(1), scope).map(Operand::Hole);
            }
            CheckType::JsonPath => Recipe::JsonPath,
            CheckType::Jq => Recipe::Jq,
            CheckType::XPath => Recipe::XPath,
            CheckType::Css => Recipe::Css(None),
            CheckType::Header => Recipe::Header,
            CheckType::Cookie => Recipe::Cookie,
        };
        Ok(Operand::Answer(recipe.compile(path?, syntax, scope)?, Pick::FIRST))
    }

    fn generated_name(&self, kind: CheckType, operator: Operator, value: Option<&Json>) -> String {
        let path = self.path.as_deref().unwrap_or_default();
        let subject = match kind {
            CheckType::Status | CheckType::Latency | CheckType::BodySize => kind.as_str().to_owned(),
            CheckType::Body | CheckType::BodyContains | CheckType::BodyMatches => "body".to_owned(),
            CheckType::Header | CheckType::Cookie => format!("{} {path}", kind.as_str()),
            _ => path.to_owned(),
        };
        let unit = if kind == CheckType::Latency && value.is_some_and(|value| shown(value).parse::<f64>().is_ok()) {
            "ms"
        } else {
            ""
        };
        let value = value.map(|value| format!(" {}{unit}", shown(value))).unwrap_or_default();
        format!("{subject} {}{value}", operator.symbol())
    }
}

fn expected(
    value: &Json,
    kind: CheckType,
    operator: Operator,
    syntax: Syntax,
    scope: &mut dyn Scope,
) -> Result<Operand, ExprError> {
    match value {
        Json::String(text) if operator == Operator::Between && text.contains(',') && !text.starts_with('[') => {
            expected(&text.split(',').map(str::trim).collect(), kind, Operator::Eq, syntax, scope)
        }
        Json::String(text) => {
            if let Some(time) = Value::milliseconds(text).filter(|_| kind == CheckType::Latency) {
                return Ok(Operand::Constant(time));
            }
            let is_pattern = matches!(operator, Operator::Matches | Operator::NotMatches);
            Template::tracked(text, syntax, if is_pattern { Tracker::Pattern } else { Tracker::Text }, scope)
                .map(Operand::template)
        }
        Json::Array(items) => items
            .iter()
            .map(|item| expected(item, kind, Operator::Eq, syntax, scope))
            .collect::<Result<_, _>>()
            .map(Operand::list),
        _ => {
            let template = Template::compile(&value.to_string(), syntax, Escape::Json, scope)?;
            Ok(if template.literal().is_some() { Operand::Constant(value.into()) } else { Operand::Template(template) })
        }
    }
}

fn shown(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Array(items) => format!("[{}]", items.iter().map(shown).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}
