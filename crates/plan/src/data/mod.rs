//! Data files, read into tables.

mod delimited;
mod json;
mod table;

pub use table::Table;

use crate::text::decode;
use crate::{Bundle, Diagnostic};

impl Table {
    /// Reads CSV, JSON or JSON Lines. `wanted` are the columns that will be asked for, which tell the header
    /// from a title above it.
    pub fn read(name: &str, bytes: &[u8], wanted: &[&str]) -> Result<Self, Box<Diagnostic>> {
        let lowercase = name.to_ascii_lowercase();
        let has_extension = |extensions: &[&str]| extensions.iter().any(|extension| lowercase.ends_with(extension));
        if has_extension(&[".xlsx", ".xls", ".ods", ".numbers"]) || bytes.starts_with(b"PK\x03\x04") {
            return Err(Diagnostic::error("", "a workbook cannot be read")
                .in_file(name)
                .with_help("save the sheet as CSV UTF-8")
                .into());
        }
        let text = decode(name, bytes)?;
        let table = if has_extension(&[".json", ".jsonl", ".ndjson"]) {
            json::read(&text)
        } else {
            delimited::read(&text, wanted)
        };
        let table = table.and_then(|table| match table.is_empty() {
            true => Err(Flaw {
                line: None,
                message: "the file has no rows".into(),
                help: "put the names of the columns first, and a row of values under them",
            }),
            false => Ok(table),
        });
        table.map_err(|Flaw { line, message, help }| {
            Diagnostic { line, ..Diagnostic::error("", message).in_file(name).with_help(help) }.into()
        })
    }
}

/// Why a data file cannot be read.
struct Flaw {
    line: Option<u32>,
    message: String,
    help: &'static str,
}

/// A data file as a JSON array of objects, for scripts.
pub fn rows_as_json(bundle: &Bundle, name: &str) -> Result<String, String> {
    let bytes = bundle.get(name).ok_or_else(|| format!("the test has no file `{name}`"))?;
    Table::read(name, bytes, &[]).map(|table| table.to_json()).map_err(|error| error.to_string())
}
