//! A run's progress on standard error: a view that redraws itself on a terminal, plain lines anywhere else.

use std::collections::VecDeque;
use std::time::Duration;

use console::{Term, style};
use indicatif::{ProgressBar, ProgressStyle};
use loadline_metrics::{Point, names};
use loadline_plan::{Mode, Outline};
use loadline_report::printable;
use loadline_verdict::Unit;
use loadline_worker::Progress;

use crate::terminal;

const CHART_WIDTH: usize = 40;
const CHART_BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const BAR_STEPS: f64 = 1000.0;
/// A log gets a line a second at first, then one in ten, so that a long run does not flood it.
const CHATTY_SECONDS: u64 = 60;

#[derive(Clone)]
pub struct Live {
    display: Display,
    planned_duration: Option<Duration>,
    planned_iterations: Option<u64>,
    warm_up: Duration,
    recent: VecDeque<Point>,
    requests: u64,
    failed: u64,
    last_logged_second: u64,
}

#[derive(Clone)]
enum Display {
    Silent,
    Lines,
    Terminal(ProgressBar),
}

impl Live {
    pub fn new(outline: &Outline, quiet: bool) -> Self {
        let display = if quiet || outline.mode == Mode::Functional {
            Display::Silent
        } else if Term::stderr().is_term() && !ProgressBar::new(0).is_hidden() {
            let look =
                ProgressStyle::with_template("  {bar:40.cyan/dim} {prefix}\n{msg}").expect("the template is valid");
            Display::Terminal(ProgressBar::new(BAR_STEPS as u64).with_style(look.progress_chars("━╸─")))
        } else {
            Display::Lines
        };
        let Outline { planned_duration, planned_iterations, warm_up, .. } = *outline;
        let recent = VecDeque::new();
        Self {
            display,
            planned_duration,
            planned_iterations,
            warm_up,
            recent,
            requests: 0,
            failed: 0,
            last_logged_second: 0,
        }
    }

    pub fn note(&self, text: &str) {
        match &self.display {
            Display::Silent => {}
            Display::Lines => terminal::note(&printable(text)),
            Display::Terminal(bar) => bar.suspend(|| terminal::note(&printable(text))),
        }
    }

    /// For a run that is led in this process.
    pub fn observe(&mut self, progress: Progress<'_>) {
        match progress {
            Progress::RoundStarted { index: 0 } | Progress::RoundEnded(_) => {}
            Progress::RoundStarted { index } => self.confirming(index),
            Progress::Interval { interval, collector } => {
                self.show(Point::of(interval), collector.series().counter(names::ITERATIONS));
            }
        }
    }

    pub fn confirming(&mut self, round: usize) {
        self.note(&format!("That looked like a regression. Confirming round {round}:"));
        (self.requests, self.failed, self.last_logged_second) = (0, 0, 0);
        self.recent.clear();
    }

    pub fn show(&mut self, point: Point, iterations: f64) {
        self.requests += point.reqs;
        self.failed += point.failed;
        let second = (point.end / 1000.0).round() as u64;
        let time = self.time(second);
        let unit = if point.vus == 1 { "VU" } else { "VUs" };
        let totals = format!("{} {unit}, {} requests, {} failed", point.vus, self.requests, self.failed);
        let (rate, p95) = (format!("{:.1}/s", rate(&point)), latency(point.duration.p95));
        let done = match (self.planned_duration, self.planned_iterations) {
            (Some(duration), _) => point.end / 1000.0 / duration.as_secs_f64(),
            (None, planned) => planned.map_or(0.0, |planned| iterations / planned as f64),
        };
        if self.recent.len() == CHART_WIDTH {
            self.recent.pop_front();
        }
        self.recent.push_back(point);
        match &self.display {
            Display::Lines if second >= self.last_logged_second + if second <= CHATTY_SECONDS { 1 } else { 10 } => {
                self.last_logged_second = second;
                terminal::note(&format!("{time}: {totals}, {rate}, p95 {p95}"));
            }
            Display::Silent | Display::Lines => {}
            Display::Terminal(bar) => {
                let totals = if self.failed > 0 { style(totals).red() } else { style(totals) }.for_stderr();
                let (rates, latencies) =
                    (self.chart(self::rate), self.chart(|point| point.duration.p95.unwrap_or(0.0)));
                bar.set_position((done.min(1.0) * BAR_STEPS) as u64);
                bar.set_prefix(time);
                bar.set_message(format!(
                    "  {rates:CHART_WIDTH$} {rate}\n  {latencies:CHART_WIDTH$} p95 {p95}\n  {totals}"
                ));
                bar.force_draw();
            }
        }
    }

    pub fn finish(&self) {
        if let Display::Terminal(bar) = &self.display {
            bar.finish_and_clear();
        }
    }

    fn time(&self, second: u64) -> String {
        let clock = |seconds: u64| format!("{}:{:02}", seconds / 60, seconds % 60);
        let planned =
            self.planned_duration.map(|planned| format!(" of {}", clock(planned.as_secs_f64().ceil() as u64)));
        let warming = if !self.warm_up.is_zero() && second <= self.warm_up.as_secs() { " (warm-up)" } else { "" };
        format!("{}{}{warming}", clock(second), planned.unwrap_or_default())
    }

    /// From zero to the highest value in view.
    fn chart(&self, value: fn(&Point) -> f64) -> String {
        let highest = self.recent.iter().map(value).fold(f64::MIN_POSITIVE, f64::max);
        let top = (CHART_BARS.len() - 1) as f64;
        self.recent.iter().map(|point| CHART_BARS[(value(point) / highest * top).round() as usize]).collect()
    }
}

fn rate(point: &Point) -> f64 {
    point.reqs as f64 * 1000.0 / (point.end - point.start).max(1.0)
}

fn latency(milliseconds: Option<f64>) -> String {
    milliseconds.map_or("-".to_owned(), |milliseconds| Unit::Milliseconds.format(milliseconds))
}
