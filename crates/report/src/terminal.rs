//! The summary that a run ends with in a terminal. The verdict comes last, where the eye is.

use console::{Alignment, Style, measure_text_width, pad_str};
use loadline_plan::Mode;
use loadline_verdict::Run;

use crate::table::{Cell, Table, Tone};
use crate::text::{printable, shortened};
use crate::{overview, tables};

const WIDTH: usize = 110;
const MOST_ROWS: usize = 40;
const MOST_ERRORS: usize = 12;
const LONGEST_CELL: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Paint(pub bool);

impl Paint {
    pub fn tone(self, tone: Tone, text: &str) -> String {
        let style = Style::new().force_styling(self.0 && !text.is_empty());
        let style = match tone {
            Tone::Plain => style,
            Tone::Good => style.green(),
            Tone::Bad => style.red(),
            Tone::Doubtful => style.yellow(),
            Tone::Quiet => style.dim(),
        };
        style.apply_to(text).to_string()
    }

    pub fn bold(self, text: &str) -> String {
        Style::new().force_styling(self.0).bold().apply_to(text).to_string()
    }
}

pub fn terminal(run: &Run, colour: bool) -> String {
    let paint = Paint(colour);
    let circumstances = paint.tone(Tone::Quiet, &overview::circumstances(run).join(" · "));
    let mut blocks = vec![format!("{}  {circumstances}\n", paint.bold(&overview::title(run))), figures(run, paint)];
    // The trace of a functional test has said it all, step by step.
    if run.mode == Mode::Load {
        let tables = [tables::steps(run), tables::timings(run), tables::custom_metrics(run)];
        blocks.extend(tables.map(|table| draw(&table.limited(MOST_ROWS), paint)));
    }
    blocks.push(draw(&tables::errors(run).limited(MOST_ERRORS), paint));
    if run.mode == Mode::Load {
        blocks.push(draw(&tables::criteria(run).limited(MOST_ROWS), paint));
    }
    blocks.extend(
        run.notices.iter().map(|notice| labelled(&Cell::toned("Notice", Tone::Doubtful), &notice.message, paint)),
    );
    let verdict = overview::verdict(run);
    let verdict = Cell { text: verdict.text.to_uppercase(), ..verdict };
    blocks.push(labelled(&verdict, run.explanation.as_deref().unwrap_or_default(), paint));
    blocks.extend(run.header.url.iter().map(|url| format!("{}\n", printable(url))));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn figures(run: &Run, paint: Paint) -> String {
    let rows = overview::figures(run)
        .into_iter()
        .map(|figure| vec![Cell::new(figure.label), figure.value, Cell::toned(figure.detail, Tone::Quiet)]);
    draw(&Table::new("", &["", ">", ""], rows), paint)
}

fn draw(table: &Table, paint: Paint) -> String {
    let Some(last) = table.columns.len().checked_sub(1).filter(|_| !table.rows.is_empty()) else {
        return String::new();
    };
    // Samples and notes are too long for a column, and go on a line of their own.
    let has_remarks = ["Sample", "Note"].contains(&table.columns[last].heading);
    let columns = &table.columns[..if has_remarks { last } else { last + 1 }];
    let headings: Vec<_> = table.columns.iter().map(|column| Cell::toned(column.heading, Tone::Quiet)).collect();
    let rows = || (!table.title.is_empty()).then_some(&headings).into_iter().chain(&table.rows);
    let width = |index: usize| rows().map(|row| measure_text_width(&shortened(&row[index].text, LONGEST_CELL))).max();
    let widths: Vec<_> = (0..columns.len()).filter_map(width).collect();

    let mut text = if table.title.is_empty() { String::new() } else { paint.bold(table.title) + "\n" };
    for row in rows() {
        let cells = row.iter().zip(columns).zip(&widths).map(|((cell, column), width)| {
            let alignment = if column.is_numeric { Alignment::Right } else { Alignment::Left };
            pad_str(&paint.tone(cell.tone, &shortened(&cell.text, LONGEST_CELL)), *width, alignment, None).into_owned()
        });
        text += format!("  {}", cells.collect::<Vec<_>>().join("  ")).trim_end();
        text.push('\n');
        if has_remarks && !std::ptr::eq(row, &headings) && !row[last].text.is_empty() {
            let indent = " ".repeat(widths[0] + 4);
            text += &format!("{indent}{}\n", paint.tone(Tone::Quiet, &shortened(&row[last].text, 2 * WIDTH)));
        }
    }
    if table.left_out > 0 {
        text += &paint.tone(Tone::Quiet, &format!("  and {} more: see --json or --html", table.left_out));
        text.push('\n');
    }
    text
}

/// A paragraph that hangs beside its label.
fn labelled(label: &Cell, text: &str, paint: Paint) -> String {
    let indent = label.text.len() + 1;
    let mut paragraph = paint.bold(&paint.tone(label.tone, &label.text)) + " ";
    let mut column = indent;
    for word in printable(text).split_whitespace() {
        let width = measure_text_width(word) + 1;
        if column + width > WIDTH && column > indent {
            paragraph += &format!("\n{}", " ".repeat(indent));
            column = indent;
        }
        paragraph += &format!(" {word}");
        column += width;
    }
    paragraph.trim_end().to_owned() + "\n"
}
