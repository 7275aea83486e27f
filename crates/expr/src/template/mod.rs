//! Text with holes that are filled for each request.

mod builtin;
mod fake;
mod filter;
mod hole;
mod place;
mod tracker;

use std::sync::Arc;

pub(crate) use self::fake::Fake;
pub(crate) use self::hole::Hole;
use self::place::Place;
pub(crate) use self::tracker::Tracker;
use crate::cursor::Cursor;
use crate::{ExprError, RenderError, Scope, Slot, Value, Vars};

/// How a hole is written. The other way is plain text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `{{name}}`
    Braces,
    /// `${name}`
    Dollar,
}

impl Syntax {
    pub fn delimiters(self) -> (&'static str, &'static str) {
        match self {
            Self::Braces => ("{{", "}}"),
            Self::Dollar => ("${", "}"),
        }
    }
}

/// What kind of text a template is, which decides how a value is kept a value in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Escape {
    Text,
    Url,
    Json,
    Xml,
}

#[derive(Debug, Clone)]
pub struct Template {
    /// Each hole with the text before it.
    holes: Vec<(String, Hole, Place)>,
    /// The text after the last hole.
    tail: Value,
}

impl Template {
    pub fn compile(source: &str, syntax: Syntax, escape: Escape, scope: &mut dyn Scope) -> Result<Self, ExprError> {
        Self::tracked(source, syntax, escape.into(), scope)
    }

    pub(crate) fn tracked(
        source: &str,
        syntax: Syntax,
        mut tracker: Tracker,
        scope: &mut dyn Scope,
    ) -> Result<Self, ExprError> {
        let opening = syntax.delimiters().0;
        let mut cursor = Cursor::new(source);
        let mut holes = Vec::new();
        while let Some(found) = cursor.rest().find(opening) {
            // In `{{{key}}: 1}` the first brace is text.
            let braces = cursor.rest()[found..].bytes().take_while(|&byte| byte == b'{').count();
            let mut before = cursor.take(found + braces.saturating_sub(2)).to_owned();
            let hole = Hole::read(&mut cursor, syntax, scope)?;
            let place = tracker.place(&mut before, &hole, &mut cursor, syntax);
            holes.push((before, hole, place));
        }
        Ok(Self { holes, tail: Value::text(cursor.rest()) })
    }

    /// For a URL that opens with a hole: a value there that starts with `/` is a path under `base`.
    pub fn relative_to(mut self, name: &str, base: Slot) -> Self {
        if let Some((.., place @ Place::UrlBase)) = self.holes.first_mut() {
            *place = Place::UrlLink;
            self.holes.insert(0, (String::new(), Hole::of(name, base), Place::UrlBase));
        }
        self
    }

    pub fn constant(text: impl Into<Arc<str>>) -> Self {
        Self::value(Value::text(text))
    }

    /// Renders to this value, with its JSON type.
    pub fn value(value: Value) -> Self {
        Self { holes: Vec::new(), tail: value }
    }

    /// The whole text, if there is no hole.
    pub fn literal(&self) -> Option<&str> {
        self.holes.is_empty().then(|| self.tail.as_str())
    }

    /// Appends UTF-8.
    pub fn render(&self, vars: &mut Vars, out: &mut Vec<u8>) -> Result<(), RenderError> {
        let start = out.len();
        for (before, hole, place) in &self.holes {
            out.extend_from_slice(before.as_bytes());
            hole.with_value(vars, |value| place.write(&value, out, start))?;
        }
        out.extend_from_slice(self.tail.as_str().as_bytes());
        Ok(())
    }

    pub fn render_string(&self, vars: &mut Vars) -> Result<String, RenderError> {
        let mut out = Vec::new();
        self.render(vars, &mut out)?;
        Ok(String::from_utf8(out).expect("text and escapes are UTF-8"))
    }

    /// A template that is one hole keeps that value's JSON type, and a JSON template gives JSON.
    pub fn render_value(&self, vars: &mut Vars) -> Result<Value, RenderError> {
        match &self.holes[..] {
            [] => Ok(self.tail.clone()),
            [(before, hole, Place::Text)] if before.is_empty() && self.tail.as_str().is_empty() => {
                hole.with_value(vars, |value| Ok(value.into_value()))
            }
            holes => {
                let text = self.render_string(vars)?;
                let json = holes.iter().any(|(_, _, place)| place.is_in_json()).then(|| Value::json(&text).ok());
                Ok(json.flatten().unwrap_or_else(|| Value::text(text)))
            }
        }
    }

    /// The text with `filler` in each hole, to judge its shape before any value is known.
    pub fn filled_with(&self, filler: &str) -> String {
        self.holes.iter().flat_map(|(before, ..)| [before.as_str(), filler]).chain([self.tail.as_str()]).collect()
    }
}
