//! Takes a value from a response and keeps it in a variable.

mod spec;

pub use self::spec::{ExtractFrom, ExtractorSpec, Group};
use crate::assertion::{self, Operand};
use crate::datum::Datum;
use crate::source::{Recipe, Source};
use crate::{Answer, Escape, ExprError, Pick, Scope, Slot, Syntax, Template, Value, Vars};

#[derive(Debug)]
pub struct Extractor {
    slot: Slot,
    operand: Operand,
    default: Option<Template>,
}

impl Extractor {
    /// Tells whether a value was found. If none was, the variable never keeps an earlier one, which could be an
    /// expired token: it takes the default, or else its starting value.
    pub fn apply(&self, answer: Option<&Answer<'_>>, vars: &mut Vars) -> bool {
        let found = self.operand.value(answer, vars).map(Datum::into_value);
        let was_found = found.is_some();
        if !was_found {
            vars.reset(self.slot);
        }
        let no_matches = matches!(self.operand, Operand::Answer(_, Pick::All)) && vars.get(self.slot).is_none();
        let value = found
            .or_else(|| self.default.as_ref()?.render_value(vars).ok())
            .or_else(|| no_matches.then(|| Datum::array([]).into_value()));
        if let Some(value) = value {
            vars.set(self.slot, value);
        }
        was_found
    }

    pub fn slot(&self) -> Slot {
        self.slot
    }

    pub fn reads_body(&self) -> bool {
        self.operand.reads(Source::reads_body)
    }
}

impl ExtractorSpec {
    /// `slot` is that of `self.var`, which the caller declares.
    pub fn compile(&self, slot: Slot, syntax: Syntax, scope: &mut dyn Scope) -> Result<Extractor, ExprError> {
        let has_boundary = self.begin.is_some() || self.end.is_some();
        let from = self.from.unwrap_or(if has_boundary { ExtractFrom::Between } else { ExtractFrom::JsonPath });
        self.refuse_strays(from)?;
        let operand = self.operand(from, syntax, scope).map_err(|error| error.or_in_field("expr"))?;
        let default = self.default.as_ref().map(|default| match default.as_str() {
            Some(text) => Template::compile(text, syntax, Escape::Text, scope),
            None => Ok(Template::value(Value::from(default))),
        });
        Ok(Extractor { slot, operand, default: default.transpose().map_err(|error| error.in_field("default"))? })
    }

    fn operand(&self, from: ExtractFrom, syntax: Syntax, scope: &mut dyn Scope) -> Result<Operand, ExprError> {
        let pick = self.pick.unwrap_or(Pick::FIRST);
        let expr = self.expr.as_deref().filter(|expr| !expr.is_empty());
        let expr = expr.ok_or_else(|| ExprError::new(format!("an extractor from `{}` needs `expr`", from.as_str())));
        let recipe = match from {
            ExtractFrom::Status => return Ok(Operand::Answer(Source::Status, pick)),
            ExtractFrom::Body => return Ok(Operand::Answer(Source::BodyText, pick)),
            ExtractFrom::Between => return Ok(Operand::Answer(self.between(syntax, scope)?, pick)),
            ExtractFrom::Expression => return assertion::parse_operand(expr?, scope),
            ExtractFrom::JsonPath => Recipe::JsonPath,
            ExtractFrom::Path => Recipe::Dotted,
            ExtractFrom::Jq => Recipe::Jq,
            ExtractFrom::JqEnvelope => Recipe::JqEnvelope,
            ExtractFrom::Regex => Recipe::Regex(self.group.clone()),
            ExtractFrom::XPath => Recipe::XPath,
            ExtractFrom::Css => Recipe::Css(self.attribute.clone()),
            ExtractFrom::Header => Recipe::Header,
            ExtractFrom::Cookie => Recipe::Cookie,
        };
        Ok(Operand::Answer(recipe.compile(expr?, syntax, scope)?, pick))
    }

    fn between(&self, syntax: Syntax, scope: &mut dyn Scope) -> Result<Source, ExprError> {
        let (begin, end) = (self.begin.as_deref().unwrap_or_default(), self.end.as_deref().unwrap_or_default());
        if begin.is_empty() && end.is_empty() {
            return Err(ExprError::new("an extractor from `between` needs `begin`, `end` or both").in_field("from"));
        }
        let mut compile =
            |text, field| Template::compile(text, syntax, Escape::Text, scope).map_err(|error| error.in_field(field));
        Ok(Source::Between(compile(begin, "begin")?, compile(end, "end")?))
    }

    /// A key that has no effect is more likely a mistake than a wish.
    fn refuse_strays(&self, from: ExtractFrom) -> Result<(), ExprError> {
        if matches!(self.pick, Some(Pick::Any | Pick::Every)) {
            let error = ExprError::new("`any` and `every` are for checks").in_field("match");
            return Err(error.help("use first, last, random, all, count or a position"));
        }
        let has_expr = self.expr.as_ref().is_some_and(|expr| !expr.is_empty());
        let strays = [
            ("group", self.group.is_some() && from != ExtractFrom::Regex),
            ("attribute", self.attribute.is_some() && from != ExtractFrom::Css),
            ("begin", self.begin.is_some() && from != ExtractFrom::Between),
            ("end", self.end.is_some() && from != ExtractFrom::Between),
            ("match", self.pick.is_some() && from == ExtractFrom::Expression),
            ("expr", has_expr && matches!(from, ExtractFrom::Between | ExtractFrom::Status | ExtractFrom::Body)),
        ];
        match strays.into_iter().find(|(_, stray)| *stray) {
            Some((key, _)) => {
                Err(ExprError::new(format!("an extractor from `{}` takes no `{key}`", from.as_str())).in_field(key))
            }
            None => Ok(()),
        }
    }
}
