//! Variables are numbered when a test is compiled, so that no name is looked up under load.

use indexmap::IndexSet;

/// A variable's number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);

impl Slot {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of a program's variables.
#[derive(Debug, Clone, Default)]
pub struct Names(IndexSet<String>);

impl Names {
    /// The slot of `name`, which gets the next one if it has none.
    pub fn slot(&mut self, name: &str) -> Slot {
        self.get(name).unwrap_or_else(|| Slot(self.0.insert_full(name.to_owned()).0 as u32))
    }

    pub fn get(&self, name: &str) -> Option<Slot> {
        self.0.get_index_of(name).map(|index| Slot(index as u32))
    }

    pub fn name(&self, slot: Slot) -> &str {
        &self.0[slot.index()]
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, &str)> {
        self.0.iter().enumerate().map(|(index, name)| (Slot(index as u32), name.as_str()))
    }
}

/// The variables that an expression may use where it stands.
pub trait Scope {
    /// Asked with the longest dotted name first: `users.email`, then `users`, whose value then holds `email`.
    fn resolve(&mut self, name: &str) -> Option<Slot>;
}

impl Scope for Names {
    fn resolve(&mut self, name: &str) -> Option<Slot> {
        self.get(name)
    }
}

/// Letters, digits and `_`, and no digit first.
pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
