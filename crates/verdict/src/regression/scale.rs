//! Puts values where their noise is about the same at every level, and where more is worse.

use std::cmp::Ordering;

/// The square root of a count of chance events has a deviation of a half, and this is four of those.
const CHANCE: f64 = 2.0;
/// A margin for noise is never more than this ratio.
const WIDEST_MARGIN: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    /// A time or a level.
    Ratio,
    /// A number of events, divided by `per`.
    Count { per: f64 },
    /// A share of so many samples.
    Share { samples: f64 },
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    curve: Curve,
    sign: f64,
    /// How far chance alone may move a count, however steady the history looks.
    pub chance: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Curve {
    Logarithm,
    Root,
    Arcsine,
}

impl Axis {
    pub fn new(scale: Scale, mut values: impl Iterator<Item = f64>, lower_is_worse: bool) -> Self {
        let (curve, chance) = match scale {
            Scale::Share { samples } if values.all(|share| share <= 1.0) => {
                (Curve::Arcsine, CHANCE / samples.max(1.0).sqrt())
            }
            Scale::Count { per } | Scale::Share { samples: per } => (Curve::Root, CHANCE / per.max(1.0).sqrt()),
            Scale::Ratio if values.all(|value| value > 0.0) => (Curve::Logarithm, 0.0),
            Scale::Ratio => (Curve::Root, 0.0),
        };
        Self { curve, sign: if lower_is_worse { -1.0 } else { 1.0 }, chance }
    }

    pub fn worst_first(&self, a: f64, b: f64) -> Ordering {
        (self.sign * b).total_cmp(&(self.sign * a))
    }

    pub fn place(&self, value: f64) -> f64 {
        self.sign
            * match self.curve {
                Curve::Logarithm => value.max(f64::MIN_POSITIVE).ln(),
                Curve::Root => value.signum() * value.abs().sqrt(),
                Curve::Arcsine => value.clamp(0.0, 1.0).sqrt().asin(),
            }
    }

    pub fn value(&self, place: f64) -> f64 {
        let place = self.sign * place;
        match self.curve {
            Curve::Logarithm => place.exp().min(f64::MAX),
            Curve::Root => place.signum() * place * place,
            Curve::Arcsine => place.clamp(0.0, std::f64::consts::FRAC_PI_2).sin().powi(2),
        }
    }

    /// A few wild runs give a deviation that, as a ratio, would let a hundredfold slowdown pass.
    pub fn bounded(&self, margin: f64) -> f64 {
        if self.curve == Curve::Logarithm { margin.min(WIDEST_MARGIN.ln()) } else { margin }
    }

    /// How far beyond `value` a change for the worse lies, that is both `relative` and `absolute` in size.
    pub fn distance(&self, value: f64, relative: f64, absolute: f64) -> f64 {
        // A share near 1 is not far from it by any ratio.
        let by_ratio = relative * if self.curve == Curve::Arcsine { value.min(1.0 - value) } else { value.abs() };
        self.place(value + self.sign * by_ratio.max(absolute)) - self.place(value)
    }
}
