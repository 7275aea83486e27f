//! CSV as spreadsheets save it: with commas, semicolons, tabs or bars, empty rows, and a title above the header.
//! A cell is always text, so `007` stays `007`.

use std::collections::HashSet;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::table::fold;
use super::{Flaw, Table};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header is looked for among this many rows.
const SAMPLE: usize = 50;

/// One way to read the file's start.
struct Layout {
    delimiter: u8,
    /// Among the rows that are not empty.
    header: usize,
    /// The wanted columns that the header has, whether it has several, how many rows below fit it, and its width.
    merit: (usize, bool, usize, usize),
}

pub(super) fn read(text: &str, wanted: &[&str]) -> Result<Table, Flaw> {
    let wanted: HashSet<_> = wanted.iter().map(|name| fold(name)).collect();
    // `max_by_key` takes the last of equals, and that should be the comma.
    let layouts = DELIMITERS.iter().rev().filter_map(|&delimiter| layout(text, delimiter, &wanted));
    let Some(Layout { delimiter, header, .. }) = layouts.max_by_key(|layout| layout.merit) else {
        return Ok(Table::default());
    };
    let (mut reader, mut row) = (reader(text, delimiter), StringRecord::new());
    for _ in 0..=header {
        next_row(&mut reader, &mut row);
    }
    let names = row.clone();
    let width = width(&names);
    let mut table = Table::new(names.iter().take(width).map(|name| name.trim().to_owned()).collect());
    let flaw = |row: &StringRecord, message, help| Flaw {
        line: row.position().map(|at| line_of(text, at.byte() as usize)),
        message,
        help,
    };
    let mut seen = HashSet::new();
    if let Some(twice) = table.columns().iter().find(|name| !seen.insert(fold(name)) && (wanted.contains(&fold(name))))
    {
        return Err(flaw(&row, format!("two columns are named `{twice}`"), "rename one"));
    }
    let is_padded = names.iter().take(width).any(|name| name != name.trim());
    let mut last = row.clone();
    while next_row(&mut reader, &mut row) {
        if row.len() < width || self::width(&row) > width {
            let message = format!("the header has {width} columns, and this row has {}", row.len());
            return Err(flaw(
                &row,
                message,
                "put quotes around a cell that holds the delimiter, and remove lines that are not data",
            ));
        }
        // Files that were joined end to end repeat their header.
        if row != names {
            row.iter().take(width).for_each(|cell| table.push_text(if is_padded { unpadded(cell) } else { cell }));
        }
        std::mem::swap(&mut last, &mut row);
    }
    let rest = last.position().and_then(|at| text.get(at.byte() as usize..)).unwrap_or_default();
    if last.as_slice().contains('\n') && rest.matches('"').count() % 2 == 1 {
        return Err(flaw(
            &last,
            "a quote opens a cell and is never closed".into(),
            "close it, or double a quote that is part of the text",
        ));
    }
    let is_label = |cell: &str| ["total", "totals", "grandtotal", "sum"].contains(&fold(cell).as_str());
    if last.iter().next().is_some_and(is_label) && last.iter().take(width).any(str::is_empty) {
        return Err(flaw(
            &last,
            "the last row looks like a row of totals".into(),
            "remove it, or fill its empty cells",
        ));
    }
    Ok(table)
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// Reading cannot fail: the text is in memory and is UTF-8, and rows may have any length.
fn next_row(reader: &mut Reader<&[u8]>, row: &mut StringRecord) -> bool {
    while reader.read_record(row).unwrap_or(false) {
        if width(row) > 0 {
            return true;
        }
    }
    false
}

/// Without the empty cells at its end.
fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

/// In `a, "b"` the space keeps the CSV reader from seeing the quotes.
fn unpadded(cell: &str) -> &str {
    let trimmed = cell.trim();
    trimmed
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|_| cell.starts_with(' '))
        .unwrap_or(trimmed)
}

/// A row's position is before any blank lines that precede it.
fn line_of(text: &str, byte: usize) -> u32 {
    let blank = text.as_bytes()[byte..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    text.as_bytes()[..byte + blank].iter().filter(|byte| **byte == b'\n').count() as u32 + 1
}

fn layout(text: &str, delimiter: u8, wanted: &HashSet<String>) -> Option<Layout> {
    let (mut reader, mut row) = (reader(text, delimiter), StringRecord::new());
    let rows: Vec<_> =
        std::iter::from_fn(|| next_row(&mut reader, &mut row).then(|| row.clone())).take(SAMPLE).collect();
    let fitting = |index: usize| {
        let columns = width(&rows[index]);
        rows[index + 1..].iter().filter(|row| row.len() >= columns && width(row) <= columns).count()
    };
    let named =
        |index: usize| rows[index].iter().map(fold).filter(|name| wanted.contains(name)).collect::<HashSet<_>>().len();
    // A title does not fit the rows below it, so the header is the first row that does, among those with most names.
    let fits_most = |index: usize| index + 1 < rows.len() && 2 * fitting(index) > rows.len() - index - 1;
    let header = (0..rows.len()).rev().max_by_key(|&index| (named(index), fits_most(index)))?;
    let columns = width(&rows[header]);
    Some(Layout {
        delimiter,
        header,
        merit: (named(header), columns > 1 && fits_most(header), fitting(header), columns),
    })
}
