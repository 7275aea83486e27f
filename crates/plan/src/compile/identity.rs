//! Hashes that tell whether two runs did the same thing. Names, descriptions, tags and criteria are left out.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexSet;
use serde::Serialize;

use super::Compiler;
use super::scenarios::Sections;
use super::workloads::Load;
use crate::bundle::hash_parts;
use crate::model::{Located, Options, Step, Steps, Tls};
use crate::program::DataSource;

impl Compiler<'_, '_> {
    pub(super) fn identity(
        &self,
        sections: &Sections,
        chosen: &[usize],
        load: &Load<'_>,
        data: &[DataSource],
    ) -> BTreeMap<String, String> {
        let definition = self.definition;
        let scenarios = chosen.iter().map(|&index| &definition.scenarios[index]);
        let scenarios: Vec<_> =
            scenarios.map(|it| (&it.variables, nameless(&it.steps), nameless(&it.finally))).collect();
        // Renewing a certificate changes nothing that is measured.
        let options = Options { tls: Tls::default().into(), ..self.options.clone() };
        let steps = hash(&(
            options,
            nameless(&definition.setup),
            scenarios,
            nameless(&definition.teardown),
            sections.measured_steps(chosen),
        ));

        // Nor does changing a password.
        let secrets: HashSet<_> = self.secrets().into_iter().map(|slot| self.scope.names.name(slot)).collect();
        let variables = definition.variables.iter().filter(|(name, _)| !secrets.contains(name.as_str()));
        let variables: BTreeMap<_, _> = variables.map(|(name, value)| (name.as_str(), value)).collect();
        let used: IndexSet<_> = sections.of_run(chosen).flat_map(|section| &section.scenario.data).collect();
        let tables = used.into_iter().map(|&index| &data[index]).map(|source| {
            let columns = source.columns.iter().filter(|(_, slot)| !secrets.contains(self.scope.names.name(*slot)));
            (source.order, source.per_vu, source.table.hash(&columns.map(|(column, _)| *column).collect::<Vec<_>>()))
        });
        let files: IndexSet<_> = sections.of_run(chosen).flat_map(|section| &section.files).collect();
        let files = hash_parts(files.into_iter().filter_map(|name| Some(&self.bundle.get(name)?[..])));
        let data = hash(&(tables.collect::<Vec<_>>(), files));

        let shapes: Vec<_> = load.workloads.iter().map(|it| (it.start, &it.shape, &it.scenarios, it.mix)).collect();
        let load = hash(&(shapes, load.warm_up));
        [("steps", steps), ("load", load), ("data", data), ("variables", hash(&variables))]
            .map(|(name, hash)| (name.to_owned(), hash))
            .into()
    }
}

impl Sections {
    /// How many series each scenario has. It changes if a new name makes two steps one.
    fn measured_steps(&self, chosen: &[usize]) -> Vec<usize> {
        let ids =
            |index: &usize| self.scenarios[*index].found.steps.iter().map(|step| &step.id).collect::<HashSet<_>>();
        chosen.iter().map(|index| ids(index).len()).collect()
    }
}

fn hash(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("the model has only text keys and valid JSON");
    hash_parts([&json[..]])[..32].to_owned()
}

fn nameless(steps: &Steps) -> Steps {
    fn strip(step: &mut Located<Step>) {
        (step.id, step.name, step.protocol, step.description, step.tags) = Default::default();
        step.modifies_data = false;
        if let Some(request) = &mut step.request {
            (request.method, request.modifies_data) = (Some(super::naming::method(request).into()), false);
        }
        step.checks.0.iter_mut().for_each(|check| check.0.name = None);
        step.nested_mut().for_each(strip);
    }
    let mut steps = steps.clone();
    steps.iter_mut().for_each(strip);
    steps
}
