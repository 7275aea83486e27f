//! Env files: `name: value` lines, and sections of them for named environments.
//!
//! `env.local.yaml` lies over `env.yaml`, and the environment that a run chooses lies over both.

use std::collections::HashSet;

use super::roles::{File, Files, Role};
use super::stem;
use crate::Diagnostic;
use crate::bundle::{CHOSEN_ENV, folder_of};
use crate::document::{Content, Problems, Tree, read};
use crate::model::{Definition, Place, Templates, Text, Variables};

#[derive(Default)]
struct EnvFile {
    variables: Variables,
    sections: Vec<(Text, Variables)>,
}

pub(super) fn apply(files: &Files, definition: &mut Definition, problems: &mut Problems<'_>) {
    let mut found = files.preferring(Role::Env, CHOSEN_ENV);
    let Some(outermost) = found.iter().map(|file| folder_of(&file.name)).min_by_key(|folder| folder.len()) else {
        return;
    };
    for file in found.extract_if(.., |file| folder_of(&file.name) != outermost) {
        let error = Diagnostic::error("", "a suite's env files must be in one folder").in_file(&file.name);
        problems.add(error.with_help(format!("move its values to {outermost}env.yaml")));
    }
    found.sort_by_key(|file| environment_of(file).is_some());
    let (is_only, with_fields) = (found.len() == 1, names_with_fields(&files.tree));
    for file in found {
        let mut env = EnvFile::default();
        env.read(file.root, &with_fields, problems);
        if definition.options.templates == Some(Templates::Dollar) {
            env.sections.iter_mut().map(|(_, variables)| variables).chain([&mut env.variables]).for_each(rename_base);
        }
        let name = environment_of(file);
        if is_only || name.is_none_or(|name| name == "local") {
            // A key holds the place that errors about its value point to.
            env.variables.keys().for_each(|name| drop(definition.variables.swap_remove(name)));
            definition.variables.extend(env.variables.clone());
        }
        env.sections.extend(name.map(|name| (file.root.holding(name.to_owned()), env.variables)));
        for (name, variables) in env.sections {
            for variable in variables.keys() {
                definition.variables.entry(variable.clone()).or_default();
            }
            definition.environments.entry(name).or_default().variables.extend(variables);
        }
    }
}

/// The compact style's `baseURL` is the variable `base`.
fn rename_base(variables: &mut Variables) {
    if let Some((name, value)) = ["baseURL", "baseUrl"].iter().find_map(|name| variables.shift_remove_entry(*name)) {
        variables.entry(name.place.holding("base".to_owned())).or_insert(value);
    }
}

/// The middle of `env.<name>.yaml`.
fn environment_of(file: &File) -> Option<&str> {
    stem(&file.name).split_once('.').filter(|(start, _)| start.eq_ignore_ascii_case("env")).map(|(_, name)| name)
}

/// The `db` of every `{{db.host}}`. A mapping by such a name is a variable's value, and no environment.
fn names_with_fields(tree: &Tree) -> HashSet<&str> {
    let holes = tree.texts().flat_map(|text| text.split('{').skip(1));
    holes.filter_map(|hole| Some(hole.split_once('.')?.0.trim())).collect()
}

impl EnvFile {
    fn read(&mut self, map: Place, with_fields: &HashSet<&str>, problems: &mut Problems<'_>) {
        let tree = problems.tree;
        if !tree.text(map).is_empty() || !tree.items(map).is_empty() {
            return problems.error(map, "an env file is a YAML mapping", "write each line as `name: value`");
        }
        for &(key, value) in tree.entries(map) {
            let name = key.holding(tree.text(key).to_owned());
            let is_section = matches!(tree.content(value), Content::Map(_)) && !with_fields.contains(name.as_str());
            match name.as_str() {
                _ if !is_section => drop(self.variables.insert(name, read(value, problems).flatten())),
                "environments" | "envs" | "variables" => self.read(value, with_fields, problems),
                _ => {
                    let variables: Variables =
                        read(tree.get(value, "variables").unwrap_or(value), problems).unwrap_or_default();
                    if ["default", "defaults"].contains(&name.as_str()) {
                        self.variables.extend(variables.clone());
                    }
                    self.sections.push((name, variables));
                }
            }
        }
    }
}
