//! Rows of data, in little more memory than their text.

use std::fmt;

use loadline_expr::Value;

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
    pub fn new(columns: Vec<String>) -> Self {
        Self { columns, ..Self::default() }
    }

    /// Adds the next cell. A row is complete when it has one for each column.
    pub fn push_text(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    pub fn push_json(&mut self, cell: &str) {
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

    pub fn value(&self, row: usize, column: usize) -> Value {
        let cell = row * self.columns.len() + column;
        let start = cell.checked_sub(1).map_or(0, |before| self.ends[before] & !IS_JSON);
        let text = &self.text[start as usize..(self.ends[cell] & !IS_JSON) as usize];
        let json = (self.ends[cell] & IS_JSON != 0).then(|| Value::json(text).ok()).flatten();
        json.unwrap_or_else(|| Value::text(text))
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("columns", &self.columns).field("rows", &self.len()).finish()
    }
}
