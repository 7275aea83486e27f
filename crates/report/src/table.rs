//! A table of plain text, which each view draws in its own way.

use crate::text::printable;

#[derive(Debug, Clone)]
pub(crate) struct Table {
    pub title: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
    /// Rows that there was no room for.
    pub left_out: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Column {
    pub heading: &'static str,
    pub is_numeric: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Cell {
    pub text: String,
    pub tone: Tone,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
    Doubtful,
    Quiet,
}

impl Table {
    /// A heading that ends in `>` is that of a column of numbers.
    pub fn new(title: &'static str, headings: &[&'static str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let column = |heading: &&'static str| Column {
            heading: heading.trim_end_matches('>'),
            is_numeric: heading.ends_with('>'),
        };
        Self { title, columns: headings.iter().map(column).collect(), rows: rows.into_iter().collect(), left_out: 0 }
    }

    /// At most `most` rows, in their order, leaving out first those that show nothing wrong.
    pub fn limited(mut self, most: usize) -> Self {
        let shows_fault = |row: &Vec<Cell>| row.iter().any(|cell| matches!(cell.tone, Tone::Bad | Tone::Doubtful));
        let before = self.rows.len();
        let mut room = most.saturating_sub(self.rows.iter().filter(|row| shows_fault(row)).count());
        self.rows.retain(|row| shows_fault(row) || room.checked_sub(1).inspect(|left| room = *left).is_some());
        self.rows.truncate(most);
        Self { left_out: before - self.rows.len(), ..self }
    }

    pub fn without_empty_columns(mut self) -> Self {
        for index in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[index].text.is_empty()) {
                self.columns.remove(index);
                self.rows.iter_mut().for_each(|row| drop(row.remove(index)));
            }
        }
        self
    }
}

impl Cell {
    pub fn new(text: impl AsRef<str>) -> Self {
        Self::toned(text, Tone::Plain)
    }

    pub fn toned(text: impl AsRef<str>, tone: Tone) -> Self {
        Self { text: printable(text.as_ref()), tone }
    }

    pub fn or_empty(text: Option<impl AsRef<str>>) -> Self {
        text.map(Self::new).unwrap_or_default()
    }
}

impl Tone {
    pub fn bad_if(is_bad: bool) -> Self {
        if is_bad { Self::Bad } else { Self::Plain }
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Doubtful => "doubtful",
            Self::Quiet => "quiet",
        }
    }
}
