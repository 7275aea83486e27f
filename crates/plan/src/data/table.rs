//! Rows of data, in little more memory than their text.

use std::fmt;

use loadline_expr::Value;

use crate::bundle::hash_parts;
use crate::document::Json;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Table {
    columns: Vec<String>,
    /// Every cell, row after row.
    text: String,
    /// Where each cell ends in `text`, with [`IS_JSON`] set for a cell that is JSON other than a string.
    ends: Vec<u32>,
}

/// Data files are far smaller than 2 GiB, so an offset has this bit to spare.
const IS_JSON: u32 = 1 << 31;

impl Table {
    pub(super) fn new(columns: Vec<String>) -> Self {
        Self { columns, ..Self::default() }
    }

    /// Adds the next cell. A row is complete when it has one for each column.
    pub(super) fn push_text(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    pub(super) fn push_json(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32 | IS_JSON);
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.len().checked_div(self.columns.len()).unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Finds `first_name` under the header `First Name` too.
    pub fn column(&self, name: &str) -> Option<usize> {
        let folded = fold(name);
        let exact = self.columns.iter().position(|column| column == name);
        exact.or_else(|| self.columns.iter().position(|column| fold(column) == folded))
    }

    pub(crate) fn rename(&mut self, column: usize, name: &str) {
        name.clone_into(&mut self.columns[column]);
    }

    /// Its text, and whether that is JSON.
    fn cell(&self, row: usize, column: usize) -> (&str, bool) {
        let cell = row * self.columns.len() + column;
        let start = cell.checked_sub(1).map_or(0, |before| self.ends[before] & !IS_JSON);
        (&self.text[start as usize..(self.ends[cell] & !IS_JSON) as usize], self.ends[cell] & IS_JSON != 0)
    }

    pub fn value(&self, row: usize, column: usize) -> Value {
        let (text, is_json) = self.cell(row, column);
        is_json.then(|| Value::json(text).ok()).flatten().unwrap_or_else(|| Value::text(text))
    }

    /// Of the cells in these columns, however the file was saved.
    pub(crate) fn hash(&self, columns: &[usize]) -> String {
        hash_parts(
            (0..self.len()).flat_map(|row| columns.iter().map(move |&column| self.cell(row, column).0.as_bytes())),
        )
    }

    /// An array of objects.
    pub(crate) fn to_json(&self) -> String {
        let keys: Vec<_> = self.columns.iter().map(|name| Json::string(name)).collect();
        let mut json = String::from("[");
        for row in 0..self.len() {
            json.push_str(if row == 0 { "{" } else { ",{" });
            for (column, key) in keys.iter().enumerate() {
                let (text, is_json) = self.cell(row, column);
                let quoted = (!is_json).then(|| Json::string(text));
                json.extend([
                    if column == 0 { "" } else { "," },
                    key.as_json(),
                    ":",
                    quoted.as_ref().map_or(text, Json::as_json),
                ]);
            }
            json.push('}');
        }
        json + "]"
    }
}

/// A column's name without its letter case, spaces and punctuation.
pub(super) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("columns", &self.columns).field("rows", &self.len()).finish()
    }
}
