//! Gathers diagnostics, leaving out those that only follow from another.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::tree::join;
use super::{Place, Tree};
use crate::{Diagnostic, Limits, Severity};

/// Nobody reads more, and each may cost a search for a near name.
const MOST_OF_A_KIND: usize = 500;

/// On average: the step itself, with its headers, checks, extractors and so on.
const ITEMS_PER_STEP: usize = 40;

pub(crate) struct Problems<'t> {
    pub tree: &'t Tree,
    found: IndexSet<Diagnostic>,
    errors: usize,
    /// Values that could not be read. What stands in for them is no fault of the test's.
    unread: HashSet<Place>,
    limits: Limits,
    items_read: usize,
}

impl<'t> Problems<'t> {
    pub fn new(tree: &'t Tree, limits: &Limits) -> Self {
        Self { tree, found: IndexSet::new(), errors: 0, unread: HashSet::new(), limits: *limits, items_read: 0 }
    }

    /// A step in the model is far larger than `{}` in a file, so reading must stop before steps can be counted.
    pub(super) fn admits_item(&mut self, place: Place) -> bool {
        let limit = self.limits.steps.saturating_mul(ITEMS_PER_STEP);
        self.items_read += 1;
        if self.items_read - 1 == limit {
            let help = format!("a test may have at most {} steps; move long lists into data files", self.limits.steps);
            self.error(place, format!("the test's lists have more items than the limit of {limit}"), help);
        }
        !self.was_cut_short()
    }

    pub fn was_cut_short(&self) -> bool {
        self.items_read > self.limits.steps.saturating_mul(ITEMS_PER_STEP)
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.is_error();
        let so_far = if is_error { self.errors } else { self.found.len() - self.errors };
        if so_far < MOST_OF_A_KIND && self.found.insert(diagnostic) {
            self.errors += usize::from(is_error);
        }
    }

    pub fn error(&mut self, place: Place, message: impl Into<String>, help: impl Into<String>) {
        self.report(Severity::Error, place, None, message.into(), Some(help.into()));
    }

    pub fn warning(&mut self, place: Place, message: impl Into<String>, help: impl Into<String>) {
        self.report(Severity::Warning, place, None, message.into(), Some(help.into()));
    }

    pub fn report(
        &mut self,
        severity: Severity,
        place: Place,
        offset: Option<usize>,
        message: String,
        help: Option<String>,
    ) {
        if !self.unread.contains(&place) {
            self.add(Diagnostic { severity, help, ..self.tree.error(place, offset, message) });
        }
    }

    /// The mapping at `place` lacks `key`.
    pub fn missing(&mut self, place: Place, key: &str, help: impl Into<String>) {
        if !self.has_unread_part(place) {
            let error = self.tree.error(place, None, format!("`{key}` is required")).with_help(help);
            self.add(Diagnostic { path: join(&error.path, key), ..error });
        }
    }

    pub fn has_unread_part(&self, place: Place) -> bool {
        let values = self.tree.entries(place).iter().map(|(_, value)| value);
        let parts = values.flat_map(|value| self.tree.items(*value).iter().chain([value]));
        parts.chain([&place]).any(|part| self.unread.contains(part))
    }

    pub fn mark_unread(&mut self, place: Place) {
        if place != Place::default() {
            self.unread.insert(place);
        }
    }

    /// The value of `key` in the mapping at `place`, or else the mapping.
    pub fn field(&self, place: Place, key: &str) -> Place {
        self.tree.get(place, key).unwrap_or(place)
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether a search for a near name is still worth its time.
    pub fn wants_help(&self) -> bool {
        self.found.len() < MOST_OF_A_KIND
    }

    /// Errors first, each kind in the order of the files.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut found: Vec<_> = self.found.into_iter().collect();
        found.sort_by(|a, b| (a.severity, &a.file, a.line, a.column).cmp(&(b.severity, &b.file, b.line, b.column)));
        if self.errors == MOST_OF_A_KIND {
            found.push(Diagnostic::error("", format!("only the first {MOST_OF_A_KIND} errors are listed")));
        }
        found
    }
}
