//! A run as one page that needs no script, no network and no other file.

mod chart;
mod charts;

use askama::Template;
use loadline_plan::Mode;
use loadline_verdict::{Run, Trend};

use self::chart::Chart;
use crate::overview::{self, Figure};
use crate::table::{Cell, Table};
use crate::text::printable;
use crate::{TraceDetail, tables, trace};

const EARLIER_RUNS: usize = 30;

#[derive(Template)]
#[template(path = "run.html")]
struct Page {
    title: String,
    verdict: Cell,
    explanation: String,
    notices: Vec<String>,
    circumstances: Vec<String>,
    identity: Vec<String>,
    figures: Vec<Figure>,
    criteria: Table,
    errors: Table,
    steps: Table,
    charts: Vec<Chart>,
    history: Vec<(Chart, Table)>,
    tables: Vec<Table>,
    trace: Option<String>,
}

pub fn html(run: &Run) -> String {
    let started = run.header.started_at.map(|at| at.format("%Y-%m-%d %H:%M:%S UTC").to_string());
    let version = run.header.version.map(|version| format!("version {version}"));
    let id = (!run.header.id.is_empty()).then(|| printable(&run.header.id));
    let is_load = run.mode == Mode::Load;
    let history = |trend: &Trend| (charts::history(trend), tables::earlier_runs(trend, EARLIER_RUNS));
    let page = Page {
        title: overview::title(run),
        verdict: overview::verdict(run),
        explanation: printable(run.explanation.as_deref().unwrap_or_default()),
        notices: run.notices.iter().map(|notice| printable(&notice.message)).collect(),
        circumstances: overview::circumstances(run),
        identity: [id, version, started].into_iter().flatten().collect(),
        figures: overview::figures(run),
        criteria: tables::criteria(run),
        errors: tables::errors(run),
        steps: tables::steps(run),
        charts: if is_load { charts::of_run(run) } else { Vec::new() },
        history: run.history.iter().map(history).collect(),
        tables: [tables::timings, tables::checks, tables::statuses, tables::custom_metrics]
            .map(|table| table(run))
            .into(),
        trace: run.trace.as_ref().map(|steps| trace(steps, false, TraceDetail::Full)),
    };
    page.render().expect("writing to memory does not fail")
}
