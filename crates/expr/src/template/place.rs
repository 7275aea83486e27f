//! Writes a value so that it stays a value where it stands, or says why it cannot.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::datum::Datum;
use crate::json;

pub(super) const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Text,
    /// Opens the URL.
    UrlBase,
    /// Follows the base if it is a path, and takes its place otherwise.
    UrlLink,
    /// As in `{{base}}{{next}}`.
    UrlAfterBase,
    UrlHost,
    /// A whole segment of the path.
    UrlSegment,
    UrlComponent,
    JsonString,
    /// Outside quotes, where text that is JSON counts as JSON.
    JsonValue,
    /// Outside quotes, with the type that a filter gave it.
    JsonTyped,
    JsonName,
    /// Part of a number.
    JsonDigits,
    Xml,
    XmlCdata,
    Pattern,
    QueryWord,
    /// Inside this quote.
    QueryString(char),
}

impl Place {
    pub fn is_in_json(self) -> bool {
        matches!(self, Self::JsonString | Self::JsonValue | Self::JsonTyped | Self::JsonName | Self::JsonDigits)
    }

    /// The template's own output begins at `out[start]`.
    pub fn write(self, value: &Datum<'_>, out: &mut Vec<u8>, start: usize) -> Result<(), &'static str> {
        let text = value.as_str();
        let only = |others: &str| text.chars().all(|next| next.is_alphanumeric() || others.contains(next));
        let mut put = |text: &str| out.extend_from_slice(text.as_bytes());
        match self {
            Self::UrlBase | Self::UrlAfterBase if text.bytes().any(|byte| byte.is_ascii_control()) => {
                return Err("holds a control character, which would break the URL");
            }
            Self::UrlHost if !only("-._:[]") => return Err("is no host or port; add `| raw` if it holds a path"),
            Self::UrlSegment if matches!(text, "." | "..") => {
                return Err("is `.` or `..`, which would change the path");
            }
            Self::JsonDigits if !text.bytes().all(|byte| byte.is_ascii_digit()) => {
                return Err("is part of a JSON number, and holds more than digits");
            }
            Self::QueryWord if !only("-._") => return Err("needs quotes around it in this expression"),
            Self::QueryString(quote) if text.contains([quote, '\\']) => {
                return Err("holds a quote or a backslash, which would break the expression");
            }
            Self::Text | Self::UrlBase | Self::UrlHost | Self::JsonDigits | Self::QueryWord | Self::QueryString(_) => {
                put(text);
            }
            Self::UrlSegment | Self::UrlComponent => utf8_percent_encode(text, RESERVED).for_each(put),
            Self::UrlAfterBase => return after_base(value, out, start),
            Self::UrlLink => {
                let base = out[start..].strip_suffix(b"/").unwrap_or(&out[start..]);
                out.truncate(start + if text.starts_with('/') { base.len() } else { 0 });
                return Self::UrlBase.write(value, out, start);
            }
            Self::JsonString => json::escape(text, out),
            Self::JsonValue if value.read_as_json().is_some() => put(text),
            Self::JsonTyped if value.node().is_some() => put(text),
            Self::JsonValue | Self::JsonTyped | Self::JsonName => {
                out.push(b'"');
                json::escape(text, out);
                out.push(b'"');
            }
            Self::Xml => return xml(text, out),
            Self::XmlCdata if only(" -._@") => put(text),
            // Nothing can be escaped inside the section, so it is closed around the value.
            Self::XmlCdata => {
                put("]]>");
                xml(text, out)?;
                out.extend_from_slice(b"<![CDATA[");
            }
            Self::Pattern => put(&regex::escape(text)),
        }
        Ok(())
    }
}

/// A path that a response gave may follow the base. Nothing that follows may change the host.
fn after_base(value: &Datum<'_>, out: &mut Vec<u8>, start: usize) -> Result<(), &'static str> {
    let (base, text) = (&out[start..], value.as_str());
    let has_path = base.iter().filter(|&&byte| byte == b'/').count() > 2;
    let place = match base.last() {
        None => Place::UrlBase,
        Some(b'/') => Place::UrlSegment,
        Some(_) if base.contains(&b'?') => Place::UrlComponent,
        Some(_) if text.is_empty() || text.starts_with(['/', '?']) => Place::Text,
        Some(_) if has_path => Place::UrlComponent,
        Some(_) => return Err("would become part of the host; put a `/` before it"),
    };
    place.write(value, out, start)
}

fn xml(text: &str, out: &mut Vec<u8>) -> Result<(), &'static str> {
    if text.contains(|next| matches!(next, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'))
    {
        return Err("holds a character that XML cannot carry");
    }
    for byte in text.as_bytes() {
        out.extend_from_slice(match byte {
            b'&' => b"&amp;",
            b'<' => b"&lt;",
            b'>' => b"&gt;",
            b'"' => b"&quot;",
            b'\'' => b"&apos;",
            // A reader would turn these into spaces in an attribute.
            b'\t' => b"&#9;",
            b'\n' => b"&#10;",
            b'\r' => b"&#13;",
            _ => std::slice::from_ref(byte),
        });
    }
    Ok(())
}
