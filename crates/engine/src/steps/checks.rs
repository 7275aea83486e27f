//! Extractors and checks, on any protocol's answer.

use loadline_expr::{Answer, Check, Extractor};
use loadline_metrics::{CheckTrace, ExtractionTrace};
use loadline_plan::program::Step;
use tokio::time::Instant;

use super::{Notes, Walk};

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

    pub(super) fn check(
        &mut self,
        step: &'a Step,
        checks: &[Check],
        answer: Option<&Answer>,
        started: Instant,
        notes: &mut Notes,
    ) {
        let (vu, place) = (self.vu, self.place(step));
        for (position, check) in checks.iter().enumerate() {
            let passed = check.holds(answer, &mut vu.vars.borrow_mut());
            if self.measured {
                vu.core.meter.borrow_mut().since(started).check(place, position, check.name(), passed);
            }
            // Without an answer, the request's own error says all that there is to say.
            let is_explained = answer.is_none() && check.reads_answer();
            self.note_check(
                step,
                check.name(),
                passed,
                is_explained,
                || check.actual(answer, &mut vu.vars.borrow_mut()),
                notes,
            );
        }
    }

    /// A check that something else has decided: a script, or the end of polling.
    pub(super) fn named_check(&mut self, step: &'a Step, name: &str, passed: bool, notes: &mut Notes) {
        if self.measured {
            self.vu.core.meter.borrow_mut().since(Instant::now()).named_check(self.place(step), name, passed);
        }
        self.note_check(step, name, passed, false, || passed.to_string(), notes);
    }

    fn note_check(
        &mut self,
        step: &'a Step,
        name: &str,
        passed: bool,
        is_explained: bool,
        actual: impl Fn() -> String,
        notes: &mut Notes,
    ) {
        self.failures += u32::from(!passed);
        if !passed && !is_explained {
            self.log_error(self.place(step), &format!("check failed: {name}"), || {
                (format!("actual: {}", actual()), None)
            });
        }
        if let Some(notes) = notes {
            notes.failed |= !passed;
            notes.checks.push(CheckTrace { name: name.to_owned(), passed, actual: actual() });
        }
    }
}
