//! Reads the assertion language: comparisons, joined by `and`, `or` and `not`.

use super::words::{is_word_character, operand};
use super::{Comparison, Missing, Operand, Operator, Predicate};
use crate::cursor::Cursor;
use crate::source::{Recipe, Source};
use crate::{ExprError, Pick, Scope, Syntax};

/// As in `greater than or equal`.
const MAX_WORDS_IN_OPERATOR: usize = 4;

pub(crate) fn parse(source: &str, scope: &mut dyn Scope) -> Result<Predicate, ExprError> {
    if let Some(program) = source.trim_start().strip_prefix("jq:") {
        let jq = Recipe::JqEnvelope.compile(program, Syntax::Braces, scope)?;
        return Ok(Predicate::IsTrue(Operand::Answer(jq, Pick::FIRST)));
    }
    let mut cursor = Cursor::new(source.trim_end());
    let predicate = any(&mut cursor, scope)?;
    cursor.skip_blanks();
    cursor.expect_end().map_err(|error| error.help("join comparisons with `and` or `or`, and put text in quotes"))?;
    Ok(predicate)
}

pub(crate) fn parse_operand(source: &str, scope: &mut dyn Scope) -> Result<Operand, ExprError> {
    let mut cursor = Cursor::new(source.trim_end());
    let operand = operand(&mut cursor, scope)?;
    cursor.expect_end().map(|()| operand)
}

fn any(cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Predicate, ExprError> {
    let mut parts = vec![all(cursor, scope)?];
    while cursor.eat_after_blanks("||") || keyword(cursor, "or") {
        parts.push(all(cursor, scope)?);
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { Predicate::Any(parts) })
}

fn all(cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Predicate, ExprError> {
    let mut parts = vec![basic(cursor, scope)?];
    while cursor.eat_after_blanks("&&") || keyword(cursor, "and") {
        parts.push(basic(cursor, scope)?);
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { Predicate::All(parts) })
}

fn basic(cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Predicate, ExprError> {
    cursor.enter()?;
    let predicate = if cursor.eat_after_blanks("!") || keyword(cursor, "not") {
        Predicate::Not(Box::new(basic(cursor, scope)?))
    } else if cursor.eat_after_blanks("(") {
        let inner = any(cursor, scope)?;
        cursor.expect(")")?;
        inner
    } else {
        comparison(cursor, scope)?
    };
    cursor.leave();
    Ok(predicate)
}

fn comparison(cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Predicate, ExprError> {
    let mut actual = operand(cursor, scope)?;
    let Some(operator) = operator(cursor)? else { return Ok(Predicate::IsTrue(actual)) };
    cursor.skip_blanks();
    let start = cursor.offset();
    let mut expected = None;
    if operator == Operator::Type && cursor.peek().is_some_and(is_word_character) {
        expected = Some(Operand::Constant(crate::Value::text(cursor.take_while(is_word_character))));
    } else if operator.takes_value() {
        let first = operand(cursor, scope).map_err(|error| match error.unknown_variable {
            Some(_) => error.help("if it is text, put it in quotes"),
            None => error,
        })?;
        let is_pair = operator == Operator::Between && !cursor.since(start).starts_with('[') && keyword(cursor, "and");
        expected = Some(if is_pair { Operand::list(vec![first, operand(cursor, scope)?]) } else { first });
    }
    if let Operand::Answer(source, pick) = &mut actual {
        *pick = operator.pick_for(source);
        // `response contains "ok"` asks about the text, also when that is JSON.
        let on_text = matches!(operator, Operator::Contains | Operator::NotContains)
            && expected.as_ref().and_then(Operand::constant).is_none_or(|constant| constant.node().is_none());
        if on_text && matches!(source, Source::Dotted(path) if path.is_empty()) {
            *source = Source::BodyText;
        }
    }
    Comparison::compile(actual, operator, expected, Missing::IsNull).map_err(|error| error.at(start))
}

/// The longest that stands there, so that `is not empty` is not read as `is`.
fn operator(cursor: &mut Cursor<'_>) -> Result<Option<Operator>, ExprError> {
    let mut ahead = *cursor;
    ahead.skip_blanks();
    let (start, mut found) = (ahead.offset(), None);
    let symbols = ahead.take_while(|next| "=!<>~".contains(next));
    if !symbols.is_empty() && symbols != "!" {
        *cursor = ahead;
        return symbols.parse().map(Some).map_err(|error: ExprError| error.at(start));
    }
    let mut first_word = "";
    for _ in 0..MAX_WORDS_IN_OPERATOR {
        ahead.skip_blanks();
        if ahead.take_while(is_word_character).is_empty() {
            break;
        }
        if first_word.is_empty() {
            first_word = ahead.since(start);
        }
        if let Some(operator) = Operator::spelled(ahead.since(start)) {
            found = Some(operator);
            *cursor = ahead;
        }
    }
    if found.is_none() && !["", "and", "or"].iter().any(|word| word.eq_ignore_ascii_case(first_word)) {
        return first_word.parse().map(Some).map_err(|error: ExprError| error.at(start));
    }
    Ok(found)
}

fn keyword(cursor: &mut Cursor<'_>, word: &str) -> bool {
    let mut ahead = *cursor;
    ahead.skip_blanks();
    let found = ahead.take_while(is_word_character).eq_ignore_ascii_case(word);
    if found {
        *cursor = ahead;
    }
    found
}

impl Operator {
    /// Which matches it judges unless told: `$.items[*].id contains 7` asks about all the ids.
    pub(crate) fn pick_for(self, source: &Source) -> Pick {
        match self {
            _ if !source.is_plural() => Pick::FIRST,
            Self::Contains => Pick::Any,
            Self::NotContains => Pick::Every,
            Self::Length => Pick::All,
            _ => Pick::FIRST,
        }
    }
}
