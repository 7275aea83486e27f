//! Bytes to text.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Diagnostic;

/// Reads UTF-8, or UTF-16 with a byte-order mark, and drops the mark.
pub(crate) fn decode(file: &str, bytes: &[u8]) -> Result<String, Box<Diagnostic>> {
    let mut decoded = Vec::with_capacity(bytes.len());
    let mut reader = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    reader.read_to_end(&mut decoded).map_err(|error| Diagnostic::error("", error.to_string()).in_file(file))?;
    let not_text = |before: &[u8]| {
        let error = Diagnostic::error("", "the file is not UTF-8 text").in_file(file);
        let line = before.iter().filter(|byte| **byte == b'\n').count() as u32 + 1;
        Box::new(Diagnostic { line: Some(line), ..error.with_help("save it as UTF-8 (in Excel, as \"CSV UTF-8\")") })
    };
    let text =
        String::from_utf8(decoded).map_err(|error| not_text(&error.as_bytes()[..error.utf8_error().valid_up_to()]))?;
    match text.find('\0') {
        Some(at) => Err(not_text(&text.as_bytes()[..at])),
        None => Ok(text),
    }
}
