//! Sets of statuses: `200`, `2xx`, `200-204`, and lists of those.

use super::Operator;
use crate::ExprError;
use crate::datum::Datum;

const HIGHEST: u16 = 999;

/// Ranges with both ends included.
#[derive(Debug, Clone)]
pub(crate) struct Statuses(pub Vec<(u16, u16)>);

impl Statuses {
    /// The statuses that pass, or `None` for an operator that works on text.
    pub fn compared(operator: Operator, expected: &Datum<'_>) -> Result<Option<Self>, ExprError> {
        use Operator::{Between, Eq, Ge, Gt, In, Le, Lt, Ne, NotIn};
        if !matches!(operator, Eq | Ne | In | NotIn | Lt | Le | Gt | Ge | Between) || expected.as_str() == "null" {
            return Ok(None);
        }
        let list = expected.as_str().trim_matches(['[', ']']).split(',');
        let listed = Self(list.map(|item| range(item.trim().trim_matches('"'))).collect::<Result<_, _>>()?);
        let (low, high) = (listed.0[0].0, listed.0[listed.0.len() - 1].1);
        Ok(Some(match operator {
            Ne | NotIn => listed.others(),
            Lt => Self(vec![(low, HIGHEST)]).others(),
            Le => Self(vec![(0, high)]),
            Gt => Self(vec![(0, high)]).others(),
            Ge => Self(vec![(low, HIGHEST)]),
            Between => Self(vec![(low, high)]),
            _ => listed,
        }))
    }

    pub fn contains(&self, status: u16) -> bool {
        self.0.iter().any(|&(low, high)| (low..=high).contains(&status))
    }

    pub fn others(mut self) -> Self {
        self.0.sort_unstable();
        let (mut gaps, mut next) = (Vec::new(), 0);
        for (low, high) in self.0.into_iter().chain([(HIGHEST + 1, HIGHEST + 1)]) {
            if low > next {
                gaps.push((next, low - 1));
            }
            next = next.max(high + 1);
        }
        Self(gaps)
    }

    pub fn union(sets: impl IntoIterator<Item = Self>) -> Self {
        Self(sets.into_iter().flat_map(|set| set.0).collect())
    }
}

fn range(text: &str) -> Result<(u16, u16), ExprError> {
    let number = |text: &str| text.trim().parse().ok().filter(|&status| status <= HIGHEST);
    let ends = match text.to_ascii_lowercase().strip_suffix("xx") {
        Some(class) => number(&format!("{class}00")).map(|low| (low, low + 99)),
        None => {
            let (low, high) = text.split_once('-').unwrap_or((text, text));
            number(low).zip(number(high)).filter(|(low, high)| low <= high)
        }
    };
    ends.ok_or_else(|| ExprError::new(format!("`{text}` is no status")).help("write 200, 2xx or 200-204"))
}
