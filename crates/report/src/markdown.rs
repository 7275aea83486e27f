//! A run as a comment on a pull request.

use loadline_verdict::{Run, Trend};

use crate::table::{Cell, Table, Tone};
use crate::text::{printable, shortened};
use crate::{overview, tables};

/// With these, a report stays under the 65,536 characters that GitHub takes in a comment.
const MOST_ROWS: usize = 30;
const MOST_ERRORS: usize = 10;
const LONGEST_CELL: usize = 160;
const EARLIER_RUNS: usize = 12;

pub fn markdown(run: &Run) -> String {
    let verdict = overview::verdict(run);
    let sign = match verdict.tone {
        Tone::Good => "✅",
        Tone::Bad => "❌",
        Tone::Doubtful => "⚠️",
        Tone::Plain | Tone::Quiet => "⏳",
    };
    let mut blocks = vec![format!("## {sign} {}: {}", verdict.text, escaped(&overview::title(run)))];
    blocks.extend(run.explanation.as_deref().map(escaped));
    blocks.extend(run.notices.iter().map(|notice| format!("> **Notice:** {}", escaped(&notice.message))));
    blocks.push(format!("Run: {}", escaped(&overview::circumstances(run).join(" · "))));
    let figures = overview::figures(run).into_iter();
    let figures = figures.map(|figure| format!("- {}: **{}** ({})", figure.label, figure.value.text, figure.detail));
    blocks.push(figures.collect::<Vec<_>>().join("\n"));

    let sections = [
        tables::criteria(run).limited(MOST_ROWS),
        tables::errors(run).limited(MOST_ERRORS),
        tables::steps(run).limited(MOST_ROWS),
        tables::custom_metrics(run).limited(MOST_ROWS),
    ];
    let sections = sections.iter().filter(|table| !table.rows.is_empty());
    blocks.extend(sections.map(|table| format!("### {}\n\n{}", table.title, draw(table))));
    if let Some(leading) = run.history.first() {
        let rows = run.history.iter().map(|trend| {
            let value = trend.value.map(|value| trend.unit.format(value));
            vec![
                Cell::new(&trend.subject),
                Cell::new(sparkline(trend)),
                Cell::or_empty(value),
                Cell::new(tables::band(trend)),
            ]
        });
        blocks.push(format!(
            "### History\n\n{}",
            draw(&Table::new("", &["Value", "Earlier runs and this one", "Now>", "Band"], rows))
        ));
        let runs = draw(&tables::earlier_runs(leading, EARLIER_RUNS));
        blocks.push(format!(
            "<details><summary>Runs and weights</summary>\n\nFor the {}:\n\n{runs}\n\n</details>",
            escaped(&leading.subject)
        ));
    }
    let link = run.header.url.as_deref().filter(|url| url.starts_with("http"));
    blocks.extend(
        link.map(|url| format!("[The full run](<{}>)", printable(url).replace('<', "%3C").replace('>', "%3E"))),
    );
    blocks.join("\n\n") + "\n"
}

fn draw(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let cell = |cell: &Cell| {
        let text = escaped(shortened(&cell.text, LONGEST_CELL).trim());
        if cell.tone == Tone::Bad && !text.is_empty() { format!("**{text}**") } else { text }
    };
    let mut lines = vec![
        line(table.columns.iter().map(|column| column.heading.to_owned()).collect()),
        line(table.columns.iter().map(|column| if column.is_numeric { "--:" } else { "---" }.to_owned()).collect()),
    ];
    lines.extend(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
    lines.extend((table.left_out > 0).then(|| format!("\nAnd {} more.", table.left_out)));
    lines.join("\n")
}

/// Scaled to hold the limit too, so that noise inside the band looks as small as it is.
fn sparkline(trend: &Trend) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let values: Vec<_> = trend.points.iter().map(|point| point.value).chain(trend.value).collect();
    let range = values.iter().copied().chain(trend.baseline.as_ref().and_then(|baseline| baseline.limit));
    let (low, high) = range.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    values.iter().map(|value| BARS[(((value - low) / (high - low) * 7.0).round() as usize).min(7)]).collect()
}

/// No markup, no link, no mention of a person and no end of a table cell.
fn escaped(text: &str) -> String {
    let letters: Vec<_> = printable(text).chars().collect();
    let mut safe = String::with_capacity(text.len());
    for (index, &letter) in letters.iter().enumerate() {
        let before = &letters[..index];
        let is_in_word =
            before.last().zip(letters.get(index + 1)).is_some_and(|(a, b)| a.is_alphanumeric() && b.is_alphanumeric());
        match letter {
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '&' => safe += "&amp;",
            '_' if is_in_word => safe.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => safe.extend(['\\', letter]),
            // Links and mentions are found after escapes are undone, so these take an invisible joiner.
            '@' => safe += "@\u{2060}",
            '/' if before.last() == Some(&':') => safe += "\u{2060}/",
            '.' if before.ends_with(&['w'; 3]) => safe += "\u{2060}.",
            _ => safe.push(letter),
        }
    }
    safe
}
