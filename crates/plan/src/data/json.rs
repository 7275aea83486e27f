//! Rows from JSON: an array, an object that holds one array, or one row to a line.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;

use super::{Flaw, Table};

/// The column that holds an item which is not an object.
const VALUE: &str = "value";
/// Rows with keys of their own would make a table of almost nothing but empty cells.
const MOST_CELLS_PER_BYTE: usize = 2;

type Row<'a> = IndexMap<Cow<'a, str>, &'a RawValue>;

pub(super) fn read(text: &str) -> Result<Table, Flaw> {
    let items = items(text).map_err(|error| Flaw {
        line: Some(error.line() as u32),
        message: format!("not valid JSON: {error}"),
        help: "a JSON data file is an array of objects, or has one object on each line",
    })?;
    let mut columns = IndexSet::new();
    for item in &items {
        columns.extend(row(item).into_keys());
    }
    if columns.len().saturating_mul(items.len()) > MOST_CELLS_PER_BYTE * text.len() {
        return Err(Flaw {
            line: None,
            message: "the rows have few keys in common".into(),
            help: "give every row the same keys",
        });
    }
    let mut table = Table::new(columns.iter().map(Cow::to_string).collect());
    for row in items.into_iter().map(row) {
        for column in &columns {
            match row.get(column).map(|cell| cell.get()) {
                None => table.push_text(""),
                Some(cell) if cell.starts_with('"') => {
                    table.push_text(&serde_json::from_str::<String>(cell).unwrap_or_default())
                }
                Some(cell) => table.push_json(cell),
            }
        }
    }
    Ok(table)
}

fn items(text: &str) -> serde_json::Result<Vec<&RawValue>> {
    let values: Vec<&RawValue> = serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>()?;
    let [only] = values[..] else { return Ok(values) };
    if only.get().starts_with('[') {
        return serde_json::from_str(only.get());
    }
    let is_rows =
        |value: &&RawValue| value.get().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    match row(only).into_values().filter(is_rows).collect::<Vec<_>>()[..] {
        [rows] => serde_json::from_str(rows.get()),
        _ => Ok(values),
    }
}

fn row(item: &RawValue) -> Row<'_> {
    serde_json::from_str(item.get()).unwrap_or_else(|_| Row::from([(VALUE.into(), item)]))
}
