//! JSON read in place: no tree is built, and numbers keep their digits.

mod dotted;
mod node;
mod number;

pub(crate) use dotted::DottedPath;
pub(crate) use node::{Kind, Node};
pub(crate) use number::Decimal;

/// Appends `text` as it stands between the quotes of a JSON string.
pub(crate) fn escape(text: &str, out: &mut Vec<u8>) {
    if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        out.extend_from_slice(text.as_bytes());
    } else {
        let quoted = quote(text);
        out.extend_from_slice(&quoted.as_bytes()[1..quoted.len() - 1]);
    }
}

pub(crate) fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("any text can be written as JSON")
}
