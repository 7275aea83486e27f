//! What every view opens with: the verdict, what was run, and a few figures.

use loadline_metrics::names;
use loadline_plan::Mode;
use loadline_verdict::{Ending, MetricSummary, Run, RunStatus, Unit, Verdict};

use crate::table::{Cell, Tone};
use crate::text::{bytes, elapsed, grouped, printable};

pub(crate) struct Figure {
    pub label: &'static str,
    pub value: Cell,
    pub detail: String,
}

pub(crate) fn verdict(run: &Run) -> Cell {
    match run.verdict {
        Some(Verdict::Passed) => Cell::toned("Passed", Tone::Good),
        Some(Verdict::Failed) => Cell::toned("Failed", Tone::Bad),
        Some(Verdict::Inconclusive) => Cell::toned("Inconclusive", Tone::Doubtful),
        None if run.header.status == RunStatus::Queued => Cell::toned("Queued", Tone::Quiet),
        None => Cell::toned("Running", Tone::Quiet),
    }
}

pub(crate) fn title(run: &Run) -> String {
    printable(if run.name.is_empty() { &run.header.test } else { &run.name })
}

/// Short phrases on what was run and how it ended.
pub(crate) fn circumstances(run: &Run) -> Vec<String> {
    let ended = match run.ending {
        Some(Ending::Stopped) => "stopped after",
        Some(Ending::BreakingPoint) => "broke after",
        Some(Ending::WorkerLost) => "lost its worker after",
        Some(Ending::Error) => "ended in an error after",
        Some(Ending::Completed) | None => "measured for",
    };
    let load = if run.mode == Mode::Functional { "functional test" } else { &run.load };
    let phrases = [
        (!load.is_empty()).then(|| load.to_owned()),
        Some(format!("{ended} {}", elapsed(run.duration))),
        run.environment.as_ref().map(|name| format!("environment {name}")),
        run.profile.as_ref().map(|name| format!("profile {name}")),
        run.baseline.as_ref().map(|name| format!("baseline {name}")),
        run.compare_only.then(|| "compared only".to_owned()),
        (run.rounds.len() > 1).then(|| format!("{} rounds", run.rounds.len())),
    ];
    let labels = run.labels.iter().map(|(name, value)| format!("{name}={value}"));
    phrases.into_iter().flatten().chain(labels).map(|phrase| printable(&phrase)).collect()
}

pub(crate) fn figures(run: &Run) -> Vec<Figure> {
    let metric = |name| run.metrics.get(name);
    let count = |name| metric(name).map_or(0, |summary| summary.count() as u64);
    let per_second = |name| Unit::PerSecond.format(metric(name).and_then(MetricSummary::rate).unwrap_or_default());
    let figure = |label, value: String, detail: String| Figure { label, value: Cell::new(value), detail };
    let share = |label, name, ideal: f64| {
        let MetricSummary::Rate { count, rate, total } = *metric(name)? else { return None };
        let value = Cell::toned(Unit::Share.format(rate?), Tone::bad_if(rate != Some(ideal)));
        Some(Figure { label, value, detail: format!("{} of {}", grouped(count), grouped(total)) })
    };
    let latency = metric(names::REQ_DURATION).and_then(MetricSummary::timing).and_then(|timing| {
        let [p95, med, p99, max] =
            [timing.p95?, timing.med?, timing.p99?, timing.max?].map(|value| Unit::Milliseconds.format(value));
        Some(figure("Latency p(95)", p95, format!("med {med}, p(99) {p99}, max {max}")))
    });
    let with = |main: String, extras: &[(&str, &'static str)]| {
        let extras = extras.iter().filter(|(_, name)| count(name) > 0);
        extras.fold(main, |text, (word, name)| format!("{text}, {} {word}", grouped(count(name))))
    };
    let unfinished = [("dropped", names::DROPPED_ITERATIONS), ("interrupted", names::INTERRUPTED_ITERATIONS)];
    let [received, sent] = [names::DATA_RECEIVED, names::DATA_SENT].map(|name| count(name) as f64);
    let warm_up = run.warm_up.as_ref().map(|warm_up| {
        let requests = warm_up.metrics.get(names::REQS).map_or(0, |summary| summary.count() as u64);
        let p95 = warm_up.metrics.get(names::REQ_DURATION).and_then(|summary| summary.timing()?.p95);
        let p95 = p95.map(|p95| format!(", p(95) {}", Unit::Milliseconds.format(p95))).unwrap_or_default();
        figure("Warm-up", elapsed(warm_up.duration), format!("not judged, {} requests{p95}", grouped(requests)))
    });
    let figures = [
        Some(figure(
            "Requests",
            grouped(count(names::REQS)),
            with(per_second(names::REQS), &[("interrupted", names::INTERRUPTED_REQS)]),
        )),
        share("Failed", names::REQ_FAILED, 0.0),
        latency,
        share("Checks held", names::CHECKS, 1.0),
        Some(figure("Iterations", grouped(count(names::ITERATIONS)), with(per_second(names::ITERATIONS), &unfinished))),
        (received + sent > 0.0).then(|| figure("Received", bytes(received), format!("{} sent", bytes(sent)))),
        warm_up,
    ];
    figures.into_iter().flatten().collect()
}
