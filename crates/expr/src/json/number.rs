//! Numbers compared by their digits. As floats, two 19-digit ids that differ by one would be equal.

use std::cmp::Ordering;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Decimal<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    exponent: i64,
}

impl<'a> Decimal<'a> {
    /// Wider than JSON: it takes `007`, `+1` and `.5`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (digits, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent = exponent.parse::<i32>().ok()?.into();
        let valid =
            whole.len() + fraction.len() > 0 && whole.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit());
        valid.then_some(Self { negative: text.starts_with('-'), whole, fraction, exponent })
    }

    pub fn is_zero(self) -> bool {
        self.significant().next().is_none()
    }

    pub fn to_json(self) -> String {
        let sign = if self.negative { "-" } else { "" };
        let whole = Some(self.whole.trim_start_matches('0')).filter(|whole| !whole.is_empty()).unwrap_or("0");
        let point = if self.fraction.is_empty() { "" } else { "." };
        let exponent = if self.exponent == 0 { String::new() } else { format!("e{}", self.exponent) };
        format!("{sign}{whole}{point}{}{exponent}", self.fraction)
    }

    fn significant(self) -> impl Iterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).skip_while(|&digit| digit == b'0')
    }

    fn sign(self) -> i8 {
        match (self.is_zero(), self.negative) {
            (true, _) => 0,
            (false, true) => -1,
            (false, false) => 1,
        }
    }

    fn compare_size(self, other: Decimal<'_>) -> Ordering {
        let (ours, theirs) = (self.significant().count(), other.significant().count());
        let magnitude = |number: Decimal<'_>, digits| digits as i64 - number.fraction.len() as i64 + number.exponent;
        let zeros = std::iter::repeat_n(b'0', ours.abs_diff(theirs));
        magnitude(self, ours).cmp(&magnitude(other, theirs)).then_with(|| {
            let width = ours.max(theirs);
            self.significant().chain(zeros.clone()).take(width).cmp(other.significant().chain(zeros).take(width))
        })
    }
}

impl PartialOrd for Decimal<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.sign().cmp(&other.sign()).then_with(|| match self.sign() {
            0 => Ordering::Equal,
            1 => self.compare_size(*other),
            _ => other.compare_size(*self),
        }))
    }
}

impl PartialEq for Decimal<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}
