//! The test's files: rows for iterations, and whole files for scripts.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use loadline_expr::{Files, Vars};
use loadline_plan::Bundle;
use loadline_plan::program::{DataSource, Program, RowOrder, Scenario};
use rand::RngExt;

pub(crate) struct Data {
    /// For each data source, how many rows have been taken.
    cursors: Vec<AtomicUsize>,
}

impl Data {
    pub fn new(program: &Program) -> Self {
        Self { cursors: program.data.iter().map(|_| AtomicUsize::new(0)).collect() }
    }

    /// Puts the next row of each of the scenario's sources into the variables, or says which has run out.
    /// `kept` lists the sources of which the VU has a row for life.
    pub fn take_rows(
        &self,
        program: &Program,
        scenario: &Scenario,
        vars: &mut Vars,
        kept: &mut Vec<usize>,
    ) -> Result<(), String> {
        for &index in &scenario.data {
            let DataSource { name, table, order, per_vu, columns } = &program.data[index];
            if kept.contains(&index) {
                continue;
            }
            let next = || self.cursors[index].fetch_add(1, Ordering::Relaxed);
            let row = match order {
                RowOrder::Sequential => next() % table.len().max(1),
                RowOrder::Random => vars.rng().random_range(0..table.len().max(1)),
                RowOrder::Unique => next(),
            };
            if row >= table.len() {
                return Err(format!("the data `{name}` ran out of unique rows: all {} were used", table.len()));
            }
            for &(column, slot) in columns {
                vars.set(slot, table.value(row, column));
            }
            kept.extend(per_vu.then_some(index));
        }
        Ok(())
    }
}

pub(crate) struct BundleFiles(pub Bundle);

impl Files for BundleFiles {
    fn bytes(&self, name: &str) -> Option<Arc<[u8]>> {
        self.0.get(name).cloned()
    }

    fn rows(&self, name: &str) -> Result<String, String> {
        loadline_plan::rows_as_json(&self.0, name)
    }
}
