//! A chart's geometry, in the units of its SVG. Its looks are in the style sheet.

use std::fmt::Write;

use askama::Template;

const LEFT: f64 = 62.0;
const RIGHT: f64 = 528.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 176.0;

#[derive(Template, Default)]
#[template(path = "chart.html")]
pub(super) struct Chart {
    pub title: String,
    pub subtitle: String,
    /// Each entry's class and name.
    pub legend: Vec<(&'static str, &'static str)>,
    x: (f64, f64),
    y: (f64, f64),
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    paths: Vec<Shape>,
    dots: Vec<Dot>,
}

struct Shape {
    class: &'static str,
    outline: String,
    tip: String,
}

struct Dot {
    class: &'static str,
    x: f64,
    y: f64,
    tip: String,
}

impl Chart {
    /// The vertical range is widened to round numbers.
    pub fn new(title: &str, x: (f64, f64), (low, high): (f64, f64), label: impl Fn(f64) -> String) -> Self {
        let high = if high > low { high } else { low + low.abs().max(1.0) };
        let step = round_step((high - low) / 4.0);
        let (first, last) = ((low / step).floor(), (high / step).ceil());
        let mut chart = Self { title: title.to_owned(), x, y: (first * step, last * step), ..Self::default() };
        let ticks = (0..=(last - first).min(10.0) as u32).map(|index| (first + f64::from(index)) * step);
        chart.y_ticks = ticks.map(|value| (chart.y_of(value), label(value))).collect();
        chart
    }

    pub fn label_x(&mut self, ticks: impl IntoIterator<Item = (f64, String)>) {
        self.x_ticks = ticks.into_iter().map(|(x, text)| (self.x_of(x), text)).collect();
    }

    /// A missing value leaves a gap.
    pub fn line(&mut self, class: &'static str, points: impl IntoIterator<Item = (f64, Option<f64>)>) {
        let (mut outline, mut is_drawing) = (String::new(), false);
        for (x, y) in points {
            if let Some(y) = y {
                let (x, y) = (self.x_of(x), self.y_of(y));
                // A stroke of no length still shows a lone point, by its round ends.
                let _ = if is_drawing { write!(outline, "L{x} {y}") } else { write!(outline, "M{x} {y}h0") };
            }
            is_drawing = y.is_some();
        }
        self.paths.push(Shape { class, outline, tip: String::new() });
    }

    pub fn block(&mut self, class: &'static str, x: (f64, f64), y: (f64, f64), tip: String) {
        let [left, right, bottom, top] = [self.x_of(x.0), self.x_of(x.1), self.y_of(y.0), self.y_of(y.1)];
        self.paths.push(Shape { class, outline: format!("M{left} {bottom}V{top}H{right}V{bottom}Z"), tip });
    }

    /// A block of the chart's full height.
    pub fn stretch(&mut self, class: &'static str, x: (f64, f64), tip: String) {
        self.block(class, x, self.y, tip);
    }

    pub fn dot(&mut self, class: &'static str, x: f64, y: f64, tip: String) {
        self.dots.push(Dot { class, x: self.x_of(x), y: self.y_of(y), tip });
    }

    fn x_of(&self, value: f64) -> f64 {
        project(value, self.x, (LEFT, RIGHT))
    }

    fn y_of(&self, value: f64) -> f64 {
        project(value, self.y, (BOTTOM, TOP))
    }
}

fn project(value: f64, (low, high): (f64, f64), (start, end): (f64, f64)) -> f64 {
    let share = if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 };
    ((start + share * (end - start)) * 10.0).round() / 10.0
}

/// The least of 1, 2 and 5 times a power of ten that is at least `rough`.
pub(super) fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| *step >= rough).unwrap_or(10.0 * power)
}
