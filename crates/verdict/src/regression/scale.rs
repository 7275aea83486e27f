//! Puts values where their noise is about the same at every level, and where more is worse.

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
    /// What chance alone does to a count, however steady the history looks.
    pub least_noise: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Curve {
    Logarithm,
    Root,
    Arcsine,
}

impl Axis {
    pub fn new(scale: Scale, values: &[f64], lower_is_worse: bool) -> Self {
        let all = |holds: fn(f64) -> bool| values.iter().copied().all(holds);
        let (curve, least_noise) = match scale {
            Scale::Share { samples } if all(|share| (0.0..=1.0).contains(&share)) => {
                (Curve::Arcsine, 0.5 / samples.max(1.0).sqrt())
            }
            _ if all(|value| value > 0.0) => (Curve::Logarithm, 0.0),
            Scale::Count { per } | Scale::Share { samples: per } => (Curve::Root, 0.5 / per.max(1.0).sqrt()),
            Scale::Ratio => (Curve::Root, 0.0),
        };
        Self { curve, sign: if lower_is_worse { -1.0 } else { 1.0 }, least_noise }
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

    /// How far beyond `value` a change for the worse lies, that is both `relative` and `absolute` in size.
    pub fn distance(&self, value: f64, relative: f64, absolute: f64) -> f64 {
        let by_ratio = if self.sign > 0.0 { relative } else { relative / (1.0 + relative) };
        // A share near 1 is not far from it by any ratio.
        let by_ratio =
            if self.curve == Curve::Arcsine { by_ratio * value.min(1.0 - value) } else { by_ratio * value.abs() };
        self.place(value + self.sign * by_ratio.max(absolute)) - self.place(value)
    }
}
