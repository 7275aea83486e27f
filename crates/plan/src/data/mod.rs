//! Data files, read into tables.

mod table;

pub use table::Table;
