//! Extractors and checks, on any protocol's answer.

use loadline_expr::{Answer, Check, Extractor};
use loadline_metrics::{CheckTrace, ExtractionTrace};
use loadline_plan::program::Step;
use tokio::time::Instant;

use super::{Notes, Walk};
use crate::exchange::Exchange;
use crate::meter::Place;

impl<'a> Walk<'a> {
    /// Answers whether every extractor found its value.
    pub(super) fn extract(&self, extractors: &[Extractor], answer: Option<&Answer>, notes: &mut Notes) -> bool {
        let vars = &mut self.vu.vars.borrow_mut();
        let mut found_all = true;
        for extractor in extractors {
            let found = extractor.apply(answer, vars);
            found_all &= found;
            if let Some(notes) = notes {
                let variable = self.vu.core.program().names.name(extractor.slot()).to_owned();
                let value = vars.get(extractor.slot()).map(|value| value.as_str().to_owned()).unwrap_or_default();
                notes.extracted.push(ExtractionTrace { variable, found, value });
            }
        }
        found_all
    }

    /// With no exchange, the checks are on variables alone.
    pub(super) fn check(
        &mut self,
        step: &'a Step,
        checks: &[Check],
        exchange: Option<&dyn Exchange>,
        answer: Option<&Answer>,
        notes: &mut Notes,
    ) {
        let (vu, place) = (self.vu, self.place(step));
        let started = exchange.map_or_else(Instant::now, |exchange| exchange.stopwatch().started);
        for (position, check) in checks.iter().enumerate() {
            let passed = check.holds(answer, &mut vu.vars.borrow_mut());
            let actual = || check.actual(answer, &mut vu.vars.borrow_mut());
            if self.measured {
                vu.core.meter.borrow_mut().since(started).check(place, position, check.name(), passed);
            }
            // Without an answer, the request's own error says all that there is to say.
            if !passed && (answer.is_some() || !check.reads_answer()) {
                self.log_error(place, &cause(check.name()), exchange, || format!("the actual value was {}", actual()));
            }
            self.note_check(check.name(), passed, actual, notes);
        }
    }

    /// A check that something else has decided: a script, or the end of polling.
    pub(super) fn named_check(&mut self, step: &'a Step, name: &str, passed: bool, notes: &mut Notes) {
        self.count_named_check(self.place(step), name, passed);
        if !passed {
            self.log_error(self.place(step), &cause(name), None, || "it did not hold".into());
        }
        self.note_check(name, passed, || passed.to_string(), notes);
    }

    pub(super) fn count_named_check(&self, place: Place, name: &str, passed: bool) {
        if self.measured {
            self.vu.core.meter.borrow_mut().since(Instant::now()).named_check(place, name, passed);
        }
    }

    fn note_check(&mut self, name: &str, passed: bool, actual: impl FnOnce() -> String, notes: &mut Notes) {
        self.failures += u32::from(!passed);
        if let Some(notes) = notes {
            notes.failed |= !passed;
            notes.checks.push(CheckTrace { name: name.to_owned(), passed, actual: actual() });
        }
    }
}

fn cause(check: &str) -> String {
    format!("check failed: {check}")
}
