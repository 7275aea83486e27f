//! The strings, integers and patterns of JSONPath, as strict as its grammar.

use regex::Regex;

use crate::ExprError;
use crate::cursor::Cursor;

const MAX_INTEGER: u64 = (1 << 53) - 1;

pub(super) fn string(cursor: &mut Cursor<'_>) -> Result<Option<String>, ExprError> {
    let start = *cursor;
    let Some(quote) = cursor.peek().filter(|next| matches!(next, '"' | '\'')) else { return Ok(None) };
    cursor.bump();
    // But for its quotes it is a JSON string.
    let mut json = String::from('"');
    loop {
        match cursor.bump().ok_or_else(|| start.error("a string is never closed"))? {
            closing if closing == quote => break,
            '"' => json.push_str("\\\""),
            '\\' => match cursor.bump() {
                Some('\'') if quote == '\'' => json.push('\''),
                Some('"') if quote == '\'' => return Err(start.error("`\"` needs no backslash in single quotes")),
                other => json.extend(std::iter::once('\\').chain(other)),
            },
            plain => json.push(plain),
        }
    }
    json.push('"');
    serde_json::from_str(&json).map_err(|_| start.error("a string holds a bad escape or a control character"))
}

pub(super) fn integer(cursor: &mut Cursor<'_>) -> Result<Option<i64>, ExprError> {
    let start = *cursor;
    match cursor.take_while(|next| next.is_ascii_digit() || next == '-') {
        "" => Ok(None),
        text => match text.parse::<i64>() {
            Ok(number) if number.unsigned_abs() <= MAX_INTEGER && number.to_string() == text => Ok(Some(number)),
            _ => Err(start.error(format!("`{text}` is no valid position"))),
        },
    }
}

/// With `R`, a dot matches neither CR nor LF, as the standard has it.
pub(super) fn pattern(source: &str, whole: bool) -> Option<Regex> {
    Regex::new(&if whole { format!("(?R)^(?:{source})$") } else { format!("(?R){source}") }).ok()
}
