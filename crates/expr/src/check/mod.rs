//! Verifies a response or a variable, under a name.

mod compile;
mod spec;

pub use self::spec::{CheckSpec, CheckType};
use crate::assertion::Predicate;
use crate::source::Source;
use crate::{Answer, Vars};

#[derive(Debug)]
pub struct Check {
    name: String,
    predicate: Predicate,
    /// The statuses that it accepts are no failure of the request.
    names_expected_statuses: bool,
}

impl Check {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A check on a response fails when there is none.
    pub fn holds(&self, answer: Option<&Answer<'_>>, vars: &mut Vars) -> bool {
        self.predicate.holds(answer, vars) == Some(true)
    }

    /// What it found, for a person to read.
    pub fn actual(&self, answer: Option<&Answer<'_>>, vars: &mut Vars) -> String {
        self.predicate.actual(answer, vars)
    }

    pub fn reads_body(&self) -> bool {
        self.predicate.reads(Source::reads_body)
    }

    pub fn reads_answer(&self) -> bool {
        self.predicate.reads(|_| true)
    }

    /// The statuses that it declares as expected, as ranges with both ends included.
    pub fn expected_statuses(&self) -> Option<Vec<(u16, u16)>> {
        let any = || self.predicate.has_open_status().then(|| vec![(0, u16::MAX)]);
        self.predicate.statuses().map(|statuses| statuses.0).or_else(any).filter(|_| self.names_expected_statuses)
    }

    /// Narrows [`Self::expected_statuses`] where the status to expect comes from a variable.
    pub fn rules_out_status(&self, answer: Option<&Answer<'_>>, vars: &mut Vars) -> bool {
        self.names_expected_statuses && self.predicate.has_open_status() && !self.holds(answer, vars)
    }
}
