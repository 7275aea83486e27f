//! One side of a comparison.

use crate::datum::Datum;
use crate::source::Source;
use crate::template::Hole;
use crate::{Answer, Pick, Template, Value, Vars};

#[derive(Debug)]
pub(crate) enum Operand {
    Answer(Source, Pick),
    Hole(Hole),
    Template(Template),
    Constant(Value),
    List(Vec<Operand>),
    Length(Box<Operand>),
}

impl Operand {
    pub fn template(template: Template) -> Self {
        match template.literal() {
            Some(text) => Self::Constant(Value::text(text)),
            None => Self::Template(template),
        }
    }

    pub fn list(items: Vec<Operand>) -> Self {
        match items.iter().map(Self::constant).collect::<Option<Vec<_>>>() {
            Some(constants) => Self::Constant(Datum::array(constants).into_value()),
            None => Self::List(items),
        }
    }

    pub fn constant(&self) -> Option<Datum<'_>> {
        match self {
            Self::Constant(value) => Some(value.into()),
            _ => None,
        }
    }

    pub fn value<'a>(&'a self, answer: Option<&'a Answer<'_>>, vars: &mut Vars) -> Option<Datum<'a>> {
        match self {
            Self::Answer(source, pick) => source.pick(*pick, answer?, vars),
            Self::Hole(hole) => hole.value(vars),
            Self::Template(template) => template.render_value(vars).ok().map(Datum::from),
            Self::Constant(value) => Some(value.into()),
            Self::List(items) => {
                Some(Datum::array(items.iter().map(|item| item.value(answer, vars).unwrap_or(Datum::null()))))
            }
            Self::Length(operand) => operand.value(answer, vars)?.length().map(Datum::count),
        }
    }

    /// Whether it reads a part of the response that `wanted` accepts.
    pub fn reads(&self, wanted: fn(&Source) -> bool) -> bool {
        match self {
            Self::Answer(source, _) => wanted(source),
            Self::List(items) => items.iter().any(|item| item.reads(wanted)),
            Self::Length(operand) => operand.reads(wanted),
            Self::Hole(_) | Self::Template(_) | Self::Constant(_) => false,
        }
    }
}
