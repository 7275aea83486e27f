//! What stands between the braces: a variable, a built-in value or quoted text, then any filters.

use super::Syntax;
use super::builtin::{Builtin, Scratch};
use super::filter::Filter;
use crate::cursor::Cursor;
use crate::datum::Datum;
use crate::json::DottedPath;
use crate::{ExprError, RenderError, Scope, Slot, Vars};

/// More keys than this are a path into a value, never part of its name.
const MAX_KEYS_IN_NAME: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct Hole {
    written: String,
    origin: Origin,
    pub(super) filters: Vec<Filter>,
}

#[derive(Debug, Clone)]
enum Origin {
    Variable(Slot, DottedPath),
    Builtin(Builtin),
    Quoted(String),
}

impl Hole {
    /// The cursor stands on the opening braces.
    pub fn read(cursor: &mut Cursor<'_>, syntax: Syntax, scope: &mut dyn Scope) -> Result<Self, ExprError> {
        let (opening, closing) = syntax.delimiters();
        let start = cursor.offset();
        if !cursor.rest().contains(closing) {
            let message = format!("template error: unterminated {opening} at offset {start}");
            return Err(cursor.error(message).help(format!("close it with `{closing}`; {}", literal_help(syntax))));
        }
        cursor.take(opening.len());
        let (origin, filters) = read_inside(cursor, syntax, scope).map_err(|error| match error.unknown_variable {
            Some(_) => error.at(start),
            None => {
                ExprError { message: format!("template error: {error}"), offset: error.offset.or(Some(start)), ..error }
            }
        })?;
        Ok(Self { written: cursor.since(start).to_owned(), origin, filters })
    }

    /// A name that stands without braces, as in an assertion.
    pub fn named(name: &str, path: &DottedPath, scope: &mut dyn Scope) -> Result<Self, ExprError> {
        let origin = match Builtin::named(name) {
            Some(builtin) if path.is_empty() => Origin::Builtin(builtin),
            _ => variable(name, path, scope)?,
        };
        Ok(Self { written: name.to_owned(), origin, filters: Vec::new() })
    }

    pub(super) fn of(name: &str, slot: Slot) -> Self {
        Self { written: name.to_owned(), origin: Origin::Variable(slot, DottedPath::default()), filters: Vec::new() }
    }

    pub(super) fn is_quoted_text(&self) -> bool {
        matches!(self.origin, Origin::Quoted(_)) && self.filters.is_empty()
    }

    /// A variable without a value gives empty text.
    pub(super) fn with_value<T>(
        &self,
        vars: &mut Vars,
        take: impl FnOnce(Datum<'_>) -> Result<T, &'static str>,
    ) -> Result<T, RenderError> {
        self.evaluate(vars, &mut Scratch::default())
            .and_then(|value| take(value.unwrap_or(Datum::text(""))))
            .map_err(|problem| RenderError { hole: self.written.clone(), problem })
    }

    pub fn value(&self, vars: &mut Vars) -> Option<Datum<'static>> {
        match &self.origin {
            Origin::Variable(slot, path) if self.filters.is_empty() => path.find_in(vars.get(*slot)?.clone().into()),
            _ => self.evaluate(vars, &mut Scratch::default()).ok()?.map(Datum::into_owned),
        }
    }

    fn evaluate<'a>(&'a self, vars: &'a mut Vars, scratch: &'a mut Scratch) -> Result<Option<Datum<'a>>, &'static str> {
        let value = match &self.origin {
            Origin::Variable(slot, path) => vars.get(*slot).and_then(|value| path.find_in(value.into())),
            Origin::Builtin(builtin) => Some(builtin.value(vars, scratch)),
            Origin::Quoted(text) => Some(Datum::text(text)),
        };
        self.filters.iter().try_fold(value, |value, filter| filter.apply(value.unwrap_or(Datum::text(""))).map(Some))
    }
}

fn read_inside(
    cursor: &mut Cursor<'_>,
    syntax: Syntax,
    scope: &mut dyn Scope,
) -> Result<(Origin, Vec<Filter>), ExprError> {
    cursor.skip_blanks();
    let origin = match cursor.quoted()? {
        Some(text) => Origin::Quoted(text),
        None => read_named(cursor, syntax, scope)?,
    };
    let mut filters = Vec::new();
    while cursor.eat_after_blanks("|") {
        filters.push(Filter::read(cursor)?);
    }
    cursor.expect(syntax.delimiters().1).map_err(|error| error.help(literal_help(syntax)))?;
    Ok((origin, filters))
}

fn literal_help(syntax: Syntax) -> String {
    let (opening, closing) = syntax.delimiters();
    format!("to send `{opening}` as it is, write `{opening}'{opening}'{closing}`")
}

fn read_named(cursor: &mut Cursor<'_>, syntax: Syntax, scope: &mut dyn Scope) -> Result<Origin, ExprError> {
    if let Some(builtin) = Builtin::read(cursor)? {
        return Ok(Origin::Builtin(builtin));
    }
    // Go's templates, which some users come from, put a dot first.
    cursor.eat(".");
    let in_name = |next: char| next.is_alphanumeric() || matches!(next, '_' | '-');
    match cursor.take_while(in_name) {
        "" => Err(cursor.expected("a variable's name").help(literal_help(syntax))),
        name => variable(name, &DottedPath::read(cursor, in_name)?, scope),
    }
}

fn variable(name: &str, path: &DottedPath, scope: &mut dyn Scope) -> Result<Origin, ExprError> {
    let parts: Vec<_> = std::iter::once(name).chain(path.names().take(MAX_KEYS_IN_NAME)).collect();
    (0..parts.len())
        .rev()
        .find_map(|keys| Some(Origin::Variable(scope.resolve(&parts[..=keys].join("."))?, path.without_first(keys))))
        .ok_or_else(|| ExprError::unknown_variable(&parts.join(".")))
}
