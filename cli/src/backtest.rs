//! `loadline backtest`: replays the `regression` rule over a file of values.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use loadline_plan::Table;
use loadline_report::printable;
use loadline_verdict::{BacktestRun, Outcome, Unit, backtest};
use serde::Serialize;

use crate::terminal;

const MOST_BYTES: u64 = 256 << 20;
const LISTED_FAILURES: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    /// A CSV file with the columns `series` and `value`, in the order of the runs. Higher is worse
    file: PathBuf,
    /// How many of the rows after a run stand in for its confirming rounds
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=5))]
    confirm: u32,
    /// Print every run's outcome as one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    confirm: u32,
    runs: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    series: &'a str,
    #[serde(flatten)]
    run: BacktestRun,
}

/// It judges the rule and not a run, so it succeeds whatever it finds.
pub fn run(Args { file, confirm, json }: Args) -> Result<ExitCode> {
    let series = read(&file)?;
    let rows = series
        .iter()
        .flat_map(|(name, values)| backtest(values, confirm).into_iter().map(|run| Row { series: name, run }));
    let report = Report { confirm, runs: rows.collect() };
    if json { terminal::print_json(&report) } else { terminal::print(&summary(&report, series.len())) }?;
    Ok(ExitCode::SUCCESS)
}

/// Each series in the order of its first row. A file with no `series` column is one series.
fn read(path: &Path) -> Result<Vec<(String, Vec<f64>)>> {
    let name = path.display().to_string();
    let cannot_read = || format!("cannot read {name}");
    ensure!(
        path.metadata().with_context(cannot_read)?.len() <= MOST_BYTES,
        "{name} is over the limit of 256 MiB for a data file"
    );
    let bytes = std::fs::read(path).with_context(cannot_read)?;
    let table = Table::read(&name, &bytes, &["series", "value"]).map_err(|error| anyhow!("{error}"))?;
    let (series_column, columns) = (table.column("series"), table.columns());
    let Some(value_column) = table.column("value").filter(|_| series_column.is_some() || columns.len() == 1) else {
        bail!("{name} needs the columns `series` and `value`, and has: {}", columns.join(", "));
    };

    let cell = |row, column| table.value(row, column).as_str().trim().to_owned();
    let has_decimal_commas = (0..table.len()).any(|row| shows_decimal_comma(&cell(row, value_column)));
    let mut series: Vec<(String, Vec<f64>)> = Vec::new();
    let mut positions = HashMap::new();
    for row in 0..table.len() {
        let place = || format!("{name}, row {} under the header", row + 1);
        let value = number(&cell(row, value_column), has_decimal_commas).with_context(place)?;
        let label = series_column.map_or("value".to_owned(), |column| cell(row, column));
        ensure!(!label.is_empty(), "{}: the series has no name", place());
        let position = *positions.entry(label).or_insert_with_key(|label| {
            series.push((label.clone(), Vec::new()));
            series.len() - 1
        });
        series[position].1.push(value);
    }
    Ok(series)
}

/// `1,5` does; `1,500` might be a thousand and a half.
fn shows_decimal_comma(text: &str) -> bool {
    text.split_once(',')
        .is_some_and(|(_, decimals)| decimals.len() != 3 && decimals.bytes().all(|digit| digit.is_ascii_digit()))
}

fn number(text: &str, has_decimal_commas: bool) -> Result<f64> {
    ensure!(!text.is_empty(), "the value is empty; remove the row of a run that has none");
    let (mark, other) = if has_decimal_commas { (",", ".") } else { (".", ",") };
    ensure!(!text.contains(other), "`{text}` is ambiguous; write numbers as 1234.5, with no separator of thousands");
    let value = text.replace(mark, ".").parse::<f64>().ok().filter(|value| value.is_finite());
    value.with_context(|| format!("`{text}` is not a number"))
}

fn summary(report: &Report, series: usize) -> String {
    let with = |outcome| report.runs.iter().filter(move |row| row.run.outcome == outcome);
    let mut text = String::new();
    for Row { series, run } in with(Outcome::Failed).take(LISTED_FAILURES) {
        let [value, baseline, limit] =
            [Some(run.value), run.baseline, run.limit].map(|value| Unit::Number.format(value.unwrap_or_default()));
        let remark = if run.unconfirmed { ", unconfirmed" } else { "" };
        let _ = writeln!(
            text,
            "{} at index {}: {value}, with baseline {baseline} and limit {limit}{remark}",
            printable(series),
            run.index
        );
    }
    let [passed, failed, early] =
        [Outcome::Passed, Outcome::Failed, Outcome::NoBaseline].map(|outcome| with(outcome).count());
    if failed > LISTED_FAILURES {
        let _ = writeln!(text, "and {} more: see --json", failed - LISTED_FAILURES);
    }
    text + &format!(
        "{} runs in {series} series: {passed} passed, {failed} failed, {early} had no baseline yet",
        report.runs.len()
    )
}
