//! The files that a test names, taken from its bundle.

use std::sync::Arc;

use loadline_expr::Value;

use super::scope::ColumnUses;
use super::{Compiler, Purpose};
use crate::bundle::{beside, file_name};
use crate::document::nearest;
use crate::limits::in_mebibytes;
use crate::model::{Order, Text, ValueLifetime};
use crate::program::{DataSource, RowOrder};
use crate::text::decode;
use crate::{Diagnostic, Table};

const MOST_FULL_DATA_FILES: usize = 4;

impl Compiler<'_, '_> {
    /// The bundle's name for a file that is named relative to the file that names it, and its bytes.
    fn find(&mut self, written: &Text) -> Option<(String, Arc<[u8]>)> {
        let name = beside(self.problems.tree.file(written.place).unwrap_or_default(), written);
        self.named_files.insert(name.clone());
        let Some(bytes) = self.bundle.get(&name) else {
            let others = self.bundle.iter().map(|(other, _)| other).filter(|_| self.problems.wants_help());
            let help = match nearest(file_name(&name), others.take(1000).map(file_name)) {
                Some(near) if near != file_name(&name) => format!("did you mean `{near}`?"),
                _ => "a name is relative to the test file; a test that is saved to a service must bring its files"
                    .to_owned(),
            };
            self.problems.error(written.place, format!("there is no file `{written}`"), help);
            return None;
        };
        let limit = self.bundle.limits().data_file_bytes;
        if bytes.len() > limit {
            self.problems.error(
                written.place,
                format!("`{written}` is larger than the limit of {}", in_mebibytes(limit)),
                "use a smaller file",
            );
            return None;
        }
        Some((name, bytes.clone()))
    }

    pub(super) fn file(&mut self, written: &Text) -> Option<Arc<[u8]>> {
        self.find(written).map(|(_, bytes)| bytes)
    }

    /// A file whose content is part of what the steps do.
    pub(super) fn step_file(&mut self, written: &Text) -> Option<(String, Arc<[u8]>)> {
        let (name, bytes) = self.find(written)?;
        self.step_files.insert(name.clone());
        Some((name, bytes))
    }

    pub(super) fn text_file(&mut self, written: &Text) -> Option<String> {
        let (name, bytes) = self.step_file(written)?;
        decode(&name, &bytes).map_err(|error| self.problems.add(*error)).ok()
    }

    /// A script asks for a file by the name that it wrote, so the program's bundle gets the file under that name.
    pub(super) fn script_file(&mut self, written: &Text) {
        let Some((_, bytes)) = self.step_file(written) else { return };
        if self
            .script_files
            .insert(beside("", written), bytes.clone())
            .is_some_and(|other| !Arc::ptr_eq(&other, &bytes))
        {
            self.problems.error(
                written.place,
                format!("a script in another folder reads another `{written}`"),
                "rename one of the two files",
            );
        }
    }

    pub(super) fn data_sources(&mut self) -> Vec<DataSource> {
        let sources = self.definition.data.iter().enumerate().filter_map(|(index, (name, data))| {
            self.check_name(name);
            if self.definition.variables.contains_key(name) {
                self.problems.error(name.place, format!("`{name}` is also a variable"), "rename one of the two");
            }
            self.require(&data.0.file, name.place, "file", "name a CSV or JSON file").then_some(())?;
            let (file, bytes) = self.find(&data.0.file)?;
            let uses = self.scope.columns[name.as_str()].clone();
            if uses.is_empty() {
                self.problems.warning(
                    name.place,
                    format!("no step uses the data `{name}`"),
                    format!("use a column in a template, as `{name}.column`"),
                );
            }
            let (table, found) = self.table(&file, &bytes, &uses)?;
            let per_vu =
                data.0.per.map_or_else(|| self.is_for_lasting_steps(index, name), |per| per == ValueLifetime::Vu);
            let slots = uses.keys().map(|column| self.scope.names.slot(&format!("{name}.{column}")));
            let order = match data.0.order {
                Order::Sequential => RowOrder::Sequential,
                Order::Random => RowOrder::Random,
                Order::Unique => RowOrder::Unique,
            };
            Some(DataSource {
                name: name.value.clone(),
                table,
                order,
                per_vu,
                columns: found.into_iter().zip(slots).collect(),
            })
        });
        sources.collect()
    }

    /// A login that runs once must not use up a row in each later iteration.
    fn is_for_lasting_steps(&mut self, index: usize, name: &Text) -> bool {
        let [lasting, others] = [true, false].map(|lasting| self.scope.data_uses.contains(&(index, lasting)));
        if lasting && others {
            self.problems.warning(
                name.place,
                format!("each iteration takes a new row of `{name}`, which a `once` or `every` step does not see"),
                "add `per: vu` for a VU to keep its row, or `per: iteration` if this is meant",
            );
        }
        lasting && !others
    }

    /// All rows of a data file as a JSON array, with the columns that are used spelt as the test spells them.
    pub(super) fn rows(&mut self, written: &Text, uses: &ColumnUses) -> Option<Value> {
        let (file, bytes) = self.step_file(written)?;
        let (mut table, found) = self.table(&file, &bytes, uses)?;
        for (spelling, column) in uses.keys().zip(found) {
            table.rename(column, spelling);
        }
        Value::json(&table.to_json()).ok()
    }

    /// The table, and the position in it of each column that is used.
    fn table(&mut self, file: &str, bytes: &[u8], uses: &ColumnUses) -> Option<(Table, Vec<usize>)> {
        if self.purpose == Purpose::ListFiles {
            return None;
        }
        // Many names for one file must not multiply the memory that its limit allows.
        let limit = self.bundle.limits().data_file_bytes.saturating_mul(MOST_FULL_DATA_FILES);
        self.data_bytes += bytes.len();
        if self.data_bytes > limit {
            let message = format!("the data files together are larger than the limit of {}", in_mebibytes(limit));
            self.problems.add(Diagnostic::error("", message).in_file(file));
            return None;
        }
        let wanted: Vec<_> = uses.keys().map(String::as_str).collect();
        let table = Table::read(file, bytes, &wanted).map_err(|error| self.problems.add(*error)).ok()?;
        let found = uses.iter().map(|(column, place)| {
            let found = table.column(column);
            if found.is_none() {
                let columns = || table.columns().iter().map(String::as_str);
                let listed = || format!("its columns are: {}", columns().take(30).collect::<Vec<_>>().join(", "));
                let help = nearest(column, columns()).map_or_else(listed, |near| format!("did you mean `{near}`?"));
                self.problems.error(*place, format!("{file} has no column `{column}`"), help);
            }
            found
        });
        let found = found.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        Some((table, found))
    }
}
