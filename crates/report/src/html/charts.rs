//! What each chart of the page shows.

use loadline_metrics::Point;
use loadline_verdict::{Bucket, Outcome, Run, Standing, Trend, Unit};

use super::chart::{Chart, round_step};
use crate::tables;
use crate::text::{elapsed, grouped, printable};

/// A line's class, its name, and its value at a point.
type Line = (&'static str, &'static str, fn(&Point) -> Option<f64>);

pub(super) fn of_run(run: &Run) -> Vec<Chart> {
    let latency: [Line; 3] = [
        ("line third", "p(99)", |point| point.duration.p99),
        ("line second", "p(95)", |point| point.duration.p95),
        ("line first", "median", |point| point.duration.med),
    ];
    let rate: Line = ("line first", "requests", |point| Some(point.reqs as f64 * 1000.0 / (point.end - point.start)));
    let vus: Line = ("line first", "VUs", |point| Some(point.vus as f64));
    let errors: Line =
        ("line fault", "failed", |point| (point.reqs > 0).then(|| point.failed as f64 / point.reqs as f64));
    let charts = [
        over_time(run, "Latency", Unit::Milliseconds, 0.0, &latency),
        distribution(&run.distribution),
        over_time(run, "Requests per second", Unit::Number, 1.0, &[rate]),
        over_time(run, "Virtual users", Unit::Number, 4.0, &[vus]),
        over_time(run, "Failed requests", Unit::Share, 0.01, &[errors]),
    ];
    charts.into_iter().flatten().collect()
}

fn over_time(run: &Run, title: &str, unit: Unit, least_height: f64, lines: &[Line]) -> Option<Chart> {
    // The last stretch may be a few milliseconds long, and a rate over so little says nothing.
    let usual = run.timeline.first().map(|first| first.end - first.start)?;
    let points: Vec<_> =
        run.timeline.iter().filter(|point| point.end - point.start > (usual / 4.0).min(250.0)).collect();
    let end = points.last()?.end;
    let highest = lines
        .iter()
        .flat_map(|(.., value)| points.iter().filter_map(|point| value(point)))
        .fold(least_height, f64::max);
    let mut chart = Chart::new(title, (0.0, end), (0.0, highest), |value| unit.format(value));
    let step = time_step(end);
    chart.label_x(
        (0..=(end / step) as u32)
            .map(|index| f64::from(index) * step)
            .map(|at| (at, if at == 0.0 { "0".into() } else { elapsed(at) })),
    );

    if let Some(warm_up) = &run.warm_up {
        chart.stretch("warm-up", (0.0, warm_up.duration), String::new());
        chart.legend.push(("warm-up", "warm-up"));
    }
    if let Some(broken) = &run.breaking_point {
        chart.stretch("broken", (broken.at, broken.at), String::new());
        chart.legend.push(("broken", "breaking point"));
    }
    for &(class, name, value) in lines {
        chart.line(class, points.iter().map(|point| (point.start.midpoint(point.end), value(point))));
        chart.legend.extend((lines.len() > 1).then_some((class, name)));
    }
    chart.legend.reverse();
    for point in points {
        let values =
            lines.iter().rev().filter_map(|(_, name, value)| Some(format!("{name} {}", unit.format(value(point)?))));
        chart.stretch(
            "hover",
            (point.start, point.end),
            format!("{}: {}", elapsed(point.end), values.collect::<Vec<_>>().join(", ")),
        );
    }
    Some(chart)
}

/// Round on a clock's face: 15 s, 2 m, 30 m.
fn time_step(end: f64) -> f64 {
    let rough = end / 6.0;
    let on_the_clock = [15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0].map(|seconds| seconds * 1000.0);
    match on_the_clock.into_iter().find(|step| *step >= rough) {
        _ if rough <= 10_000.0 => round_step(rough),
        Some(step) => step,
        None => round_step(rough / 3_600_000.0) * 3_600_000.0,
    }
}

fn distribution(buckets: &[Bucket]) -> Option<Chart> {
    let all: u64 = buckets.iter().map(|bucket| bucket.count).sum();
    let share = |bucket: &Bucket| bucket.count as f64 / all.max(1) as f64;
    let highest = buckets.iter().map(share).reduce(f64::max)?;
    let mut chart = Chart::new("Distribution of latency", (0.0, buckets.len() as f64), (0.0, highest), |value| {
        Unit::Share.format(value)
    });
    chart.subtitle = "share of requests, on a logarithmic axis".into();
    let time = |millis| Unit::Milliseconds.format(millis);
    chart.label_x(
        buckets
            .iter()
            .enumerate()
            .step_by(buckets.len().div_ceil(6))
            .map(|(index, bucket)| (index as f64, time(bucket.from))),
    );
    for (index, bucket) in buckets.iter().enumerate().filter(|(_, bucket)| bucket.count > 0) {
        let tip = format!("{} to {}: {}", time(bucket.from), time(bucket.to), grouped(bucket.count));
        // A lone slow request still gets a bar that can be seen.
        chart.block("bar", (index as f64 + 0.08, index as f64 + 0.92), (0.0, share(bucket).max(highest / 120.0)), tip);
    }
    Some(chart)
}

pub(super) fn history(trend: &Trend) -> Chart {
    let band = trend.baseline.as_ref().map(|baseline| (baseline.value, baseline.limit.unwrap_or(baseline.value)));
    // A night of quick errors would squeeze the rest of the chart flat, so it sits at the edge.
    let telling = trend
        .points
        .iter()
        .filter(|point| matches!(point.standing, Standing::Joined | Standing::Regressed | Standing::Accepted));
    let values = telling.map(|point| point.value).chain(trend.value).chain(band.into_iter().flat_map(<[f64; 2]>::from));
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let margin = ((high - low) * 0.15).max(high.abs() * 0.02);
    let range = (if low >= 0.0 { (low - margin).max(0.0) } else { low - margin }, high + margin);
    let now = trend.points.len() as f64;
    let across = (-0.5, now + 0.5);
    let mut chart = Chart::new(&printable(&trend.subject), across, range, |value| trend.unit.format(value));
    chart.subtitle = tables::band(trend);

    let earliest = trend.points.first().map(|point| (0.0, point.finished_at.format("%b %-d").to_string()));
    chart.label_x(earliest.into_iter().chain([(now, "now".to_owned())]));
    if let Some((baseline, limit)) = band {
        chart.block("band", across, (baseline, limit), String::new());
        chart.line("baseline", [(across.0, Some(baseline)), (across.1, Some(baseline))]);
        chart.legend = vec![("baseline", "baseline"), ("band", "band")];
    }
    for (index, point) in trend.points.iter().enumerate() {
        let class = match point.standing {
            _ if point.excluded => "ignored",
            Standing::Joined | Standing::Accepted => "joined",
            // A run that regressed in something else is only left out here.
            Standing::Regressed
                if band.is_none_or(|(baseline, limit)| (point.value - limit) * (limit - baseline) > 0.0) =>
            {
                "regressed"
            }
            Standing::Regressed | Standing::Unhealthy | Standing::Incomplete => "ignored",
        };
        if class != "joined" && !chart.legend.contains(&(class, class)) {
            chart.legend.push((class, class));
        }
        let tip =
            format!("{}, {}: {}", point.id, point.finished_at.format("%Y-%m-%d %H:%M"), trend.unit.format(point.value));
        chart.dot(class, index as f64, point.value, printable(&tip));
    }
    if let Some(value) = trend.value {
        let class = if trend.outcome == Some(Outcome::Failed) { "regressed now" } else { "joined now" };
        chart.dot(class, now, value, format!("this run: {}", trend.unit.format(value)));
    }
    chart
}
