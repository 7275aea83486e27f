//! What may follow a `|` in a hole.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::utf8_percent_encode;
use sha2::{Digest, Sha256};

use super::place::RESERVED;
use crate::ExprError;
use crate::cursor::Cursor;
use crate::datum::Datum;
use crate::json::{Decimal, Node};
use crate::spelling::words;

words! {
    pub(super) enum Name as "filter" {
        Number = "number" | "num" | "float",
        Integer = "int" | "integer",
        Boolean = "bool" | "boolean",
        Json = "json",
        String = "string" | "str" | "text",
        Raw = "raw",
        Default = "default",
        Upper = "upper" | "uppercase",
        Lower = "lower" | "lowercase",
        Trim = "trim",
        Base64 = "base64" | "b64enc",
        UrlEncode = "urlencode" | "urlquery",
        Sha256 = "sha256",
    }
}

#[derive(Debug, Clone)]
pub(super) struct Filter {
    pub name: Name,
    argument: String,
}

impl Filter {
    pub fn read(cursor: &mut Cursor<'_>) -> Result<Self, ExprError> {
        cursor.skip_blanks();
        let start = cursor.offset();
        let name = cursor.take_while(|next| next.is_alphanumeric() || next == '_');
        let name = name.parse().map_err(|error: ExprError| error.at(start))?;
        let argument = if name == Name::Default { read_argument(cursor)? } else { String::new() };
        Ok(Self { name, argument })
    }

    /// It asks for a JSON type, so a JSON string that holds nothing else loses its quotes.
    pub fn gives_json(&self) -> bool {
        matches!(self.name, Name::Number | Name::Integer | Name::Boolean | Name::Json)
    }

    pub fn apply<'a>(&'a self, value: Datum<'a>) -> Result<Datum<'a>, &'static str> {
        let text = value.as_str();
        Ok(match self.name {
            Name::Number => Datum::json(Decimal::parse(text.trim()).ok_or("is not a number")?.to_json()),
            Name::Integer => Datum::json(text.trim().parse::<i128>().map_err(|_| "is not a whole number")?.to_string()),
            Name::Boolean => match text.trim().to_ascii_lowercase().as_str() {
                "true" | "yes" | "1" => Datum::boolean(true),
                "false" | "no" | "0" => Datum::boolean(false),
                _ => return Err("is neither true nor false"),
            },
            Name::Json => match Node::parse(text) {
                Some(node) => Datum::from(node).into_owned(),
                None => value,
            },
            Name::Default if text.is_empty() || value.node().is_some() && text == "null" => Datum::text(&self.argument),
            Name::Default | Name::Raw => value,
            Name::String => Datum::text(text.to_owned()),
            Name::Upper => Datum::text(text.to_uppercase()),
            Name::Lower => Datum::text(text.to_lowercase()),
            Name::Trim => Datum::text(text.trim().to_owned()),
            Name::Base64 => Datum::text(BASE64_STANDARD.encode(text)),
            Name::UrlEncode => Datum::text(utf8_percent_encode(text, RESERVED).to_string()),
            Name::Sha256 => Datum::text(hex::encode(Sha256::digest(text))),
        })
    }
}

fn read_argument(cursor: &mut Cursor<'_>) -> Result<String, ExprError> {
    cursor.skip_blanks();
    if let Some(text) = cursor.quoted()? {
        return Ok(text);
    }
    match cursor.take_while(|next| next.is_alphanumeric() || "_-.".contains(next)) {
        "" => Err(cursor.expected("a value").help("write `default 'guest'`, in single quotes")),
        word => Ok(word.to_owned()),
    }
}
