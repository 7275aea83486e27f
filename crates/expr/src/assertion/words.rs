//! Reads the operands of the assertion language: literals, parts of the response, and variables.

use super::Operand;
use crate::cursor::Cursor;
use crate::json::{Decimal, DottedPath};
use crate::jsonpath::JsonPath;
use crate::source::Source;
use crate::template::Hole;
use crate::{Escape, ExprError, Pick, Scope, Syntax, Template, Value};

/// No variable hides these. The shorter names of the same things give way to a variable.
const RESERVED: [&str; 3] = ["response", "status_code", "duration_ms"];

pub(super) fn is_word_character(next: char) -> bool {
    next.is_alphanumeric() || next == '_'
}

pub(super) fn operand(cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Operand, ExprError> {
    cursor.skip_blanks();
    let (start, rest) = (cursor.offset(), cursor.rest());
    if let Some(syntax) = [Syntax::Braces, Syntax::Dollar].into_iter().find(|s| rest.starts_with(s.delimiters().0)) {
        return Hole::read(cursor, syntax, scope).map(Operand::Hole);
    }
    if let Some(text) = cursor.quoted()? {
        let syntax = if text.contains("${") && !text.contains("{{") { Syntax::Dollar } else { Syntax::Braces };
        return Template::compile(&text, syntax, Escape::Text, scope).map(Operand::template).map_err(|e| e.at(start));
    }
    match cursor.peek() {
        Some('$') => Ok(Operand::Answer(Source::JsonPath(JsonPath::read(cursor)?), Pick::FIRST)),
        Some('[') => list(cursor, scope),
        Some('{') => object(cursor),
        Some('/') => pattern(cursor),
        Some('0'..='9' | '-') => number(cursor),
        Some(first) if is_word_character(first) => named(cursor, scope),
        _ => Err(cursor.expected("a value")),
    }
}

fn list(cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Operand, ExprError> {
    cursor.bump();
    cursor.enter()?;
    let mut items = Vec::new();
    while !cursor.eat_after_blanks("]") {
        if !items.is_empty() {
            cursor.expect(",").map_err(|_| cursor.expected("`,` or `]`"))?;
        }
        items.push(operand(cursor, scope)?);
    }
    cursor.leave();
    Ok(Operand::list(items))
}

fn object(cursor: &mut Cursor<'_>) -> Result<Operand, ExprError> {
    let mut values = serde_json::Deserializer::from_str(cursor.rest()).into_iter::<serde::de::IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Value::json(cursor.take(values.byte_offset())).map(Operand::Constant),
        _ => Err(cursor.expected("a JSON object")),
    }
}

/// `/ab+c/`, or `/ab+c/i`.
fn pattern(cursor: &mut Cursor<'_>) -> Result<Operand, ExprError> {
    let start = *cursor;
    cursor.bump();
    loop {
        match cursor.bump() {
            Some('/') => break,
            Some('\\') => drop(cursor.bump()),
            Some(_) => {}
            None => {
                return Err(start.error("the pattern that opens with / is never closed").help("put text in quotes"));
            }
        }
    }
    let written = cursor.since(start.offset());
    let flags = if cursor.eat("i") { "(?i)" } else { "" };
    Ok(Operand::Constant(Value::text(format!("{flags}{}", &written[1..written.len() - 1]))))
}

/// Also a time, which gives milliseconds, and a class of statuses.
fn number(cursor: &mut Cursor<'_>) -> Result<Operand, ExprError> {
    let start = *cursor;
    let word = cursor.take_while(|next| is_word_character(next) || "+-.".contains(next));
    let value = Value::json(word).ok().or_else(|| Value::milliseconds(word));
    let is_text = Decimal::parse(word).is_some() || word.len() == 3 && word.to_ascii_lowercase().ends_with("xx");
    let value = value.or_else(|| is_text.then(|| Value::text(word)));
    value.map(Operand::Constant).ok_or_else(|| start.error(format!("`{word}` is no number")).help("put text in quotes"))
}

fn named(cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Operand, ExprError> {
    let start = cursor.offset();
    let name = cursor.take_while(is_word_character);
    if matches!(name, "true" | "false" | "null") {
        return Value::json(name).map(Operand::Constant);
    }
    if matches!(name, "len" | "length") && cursor.eat("(") {
        cursor.enter()?;
        let mut inner = operand(cursor, scope)?;
        cursor.leave();
        if let Operand::Answer(source, pick) = &mut inner {
            *pick = super::Operator::Length.pick_for(source);
        }
        return cursor.expect(")").map(|()| Operand::Length(Box::new(inner)));
    }
    let path = DottedPath::read(cursor, |next| is_word_character(next) || next == '-')?;
    let variable = match path.names().next() {
        Some(first) if name == "vars" && scope.resolve(name).is_none() => {
            Hole::named(first, &path.without_first(1), scope)
        }
        _ if RESERVED.contains(&name) => Err(ExprError::new(format!("`{name}` has no parts"))),
        _ => Hole::named(name, &path, scope),
    };
    variable.map(Operand::Hole).or_else(|error| {
        part_of_response(name, &path).map(|source| Operand::Answer(source, Pick::FIRST)).ok_or(error.at(start))
    })
}

fn part_of_response(name: &str, path: &DottedPath) -> Option<Source> {
    Some(match (name, &path.names().collect::<Vec<_>>()[..]) {
        ("status_code" | "status" | "statusCode", []) => Source::Status,
        ("duration_ms" | "duration" | "latency" | "response_time", []) => Source::Latency,
        ("body_size", []) => Source::BodySize,
        ("body", []) => Source::BodyText,
        ("response" | "body" | "json", _) => Source::Dotted(path.clone()),
        ("headers" | "header" | "response_headers", [header]) => Source::Header((*header).to_owned()),
        ("cookies" | "cookie", [cookie]) => Source::Cookie((*cookie).to_owned()),
        _ => return None,
    })
}
