//! Which variables a step may use where it stands, and a record of those that it does.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use loadline_expr::{Names, Slot};

use crate::RunOptions;
use crate::model::{Definition, Place};

/// A table's columns that the test reads, as it spells them, each with where it first does.
pub(super) type ColumnUses = IndexMap<String, Place>;

#[derive(Default)]
pub(super) struct Scope {
    pub names: Names,
    /// A stack: leaving a scenario or a branch forgets what it added.
    known: IndexSet<String>,
    /// What any step or scenario sets, earlier or later.
    pub assigned_somewhere: HashSet<String>,
    /// Where each variable is first read.
    pub reads: HashMap<Slot, Place>,
    /// Those that a script names, and so may read.
    pub mentioned: HashSet<Slot>,
    /// By the name of the data.
    pub columns: IndexMap<String, ColumnUses>,
    /// For each loop over a file that is open, its item's name and the columns read from it.
    pub rows: Vec<(String, ColumnUses)>,
    pub section: SectionUses,
    /// The step being compiled does not run in every iteration.
    pub is_lasting: bool,
    /// The data that steps use, by its position and whether the step is a lasting one.
    pub data_uses: HashSet<(usize, bool)>,
    /// Of the expression being compiled.
    pub place: Place,
    pub reach: Reach,
    /// The names that [`Reach::Anything`] let through.
    pub unknown: Vec<String>,
}

/// What one scenario, or the setup or teardown, does with variables and data.
#[derive(Default)]
pub(super) struct SectionUses {
    pub data: IndexSet<usize>,
    pub read: IndexSet<Slot>,
    pub assigned: IndexSet<Slot>,
    /// Set by a step that does not run in every iteration.
    pub lasting: HashSet<Slot>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Reach {
    #[default]
    Earlier,
    /// Also what a later step sets: a default header applies to the login step too.
    WholeTest,
    Anything,
}

impl Scope {
    pub fn new(definition: &Definition, run: &RunOptions) -> Self {
        let scenario_variables = definition.scenarios.iter().flat_map(|scenario| scenario.variables.keys());
        let assigned = definition.all_steps().flat_map(|step| step.assigned_names());
        let mut scope = Self {
            assigned_somewhere: assigned.chain(scenario_variables.map(|name| name.value.clone())).collect(),
            columns: definition.data.keys().map(|name| (name.value.clone(), ColumnUses::new())).collect(),
            ..Self::default()
        };
        let declared = definition.variables.keys().chain(&definition.options.shared).map(|name| &name.value);
        for name in declared.chain(run.variables.keys()) {
            scope.declare(name);
        }
        scope
    }

    pub fn declare(&mut self, name: &str) -> Slot {
        self.known.insert(name.to_owned());
        self.names.slot(name)
    }

    pub fn assign(&mut self, name: &str) -> Slot {
        let slot = self.declare(name);
        self.assigned_somewhere.insert(name.to_owned());
        self.section.assigned.insert(slot);
        slot
    }

    pub fn known(&self) -> impl Iterator<Item = &str> {
        self.known.iter().chain(self.columns.keys()).map(String::as_str)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.known.contains(name)
    }

    pub fn depth(&self) -> usize {
        self.known.len()
    }

    /// Forgets the names that were declared since `depth`, and gives them.
    pub fn leave(&mut self, depth: usize) -> Vec<String> {
        self.known.drain(depth..).collect()
    }

    pub fn read(&mut self, name: &str) -> Slot {
        let slot = self.names.slot(name);
        self.reads.entry(slot).or_insert(self.place);
        self.section.read.insert(slot);
        slot
    }

    /// A data file's column is taken on trust here, and looked for when the file is read.
    fn column(&mut self, name: &str) -> Option<Slot> {
        let (table, column) = name.split_once('.').filter(|(_, column)| !column.contains('.'))?;
        if let Some((_, uses)) = self.rows.iter_mut().rev().find(|(item, _)| item == table) {
            uses.entry(column.to_owned()).or_insert(self.place);
            return None;
        }
        let (index, _, uses) = self.columns.get_full_mut(table)?;
        uses.entry(column.to_owned()).or_insert(self.place);
        self.section.data.insert(index);
        self.data_uses.insert((index, self.is_lasting));
        Some(self.read(name))
    }
}

impl loadline_expr::Scope for Scope {
    fn resolve(&mut self, name: &str) -> Option<Slot> {
        if name.contains('.') {
            return self.column(name);
        }
        let is_known =
            self.known.contains(name) || (self.reach == Reach::WholeTest && self.assigned_somewhere.contains(name));
        if !is_known && self.reach == Reach::Anything {
            self.unknown.push(name.to_owned());
        }
        (is_known || self.reach == Reach::Anything).then(|| self.read(name))
    }
}
