//! What each file of a bundle is for, told from its name and its top-level keys.

use std::collections::HashSet;

use crate::bundle::{CHOSEN_ENV, CHOSEN_PROFILES, file_name};
use crate::document::{Place, Tree, nearest};
use crate::text::decode;
use crate::{Bundle, Diagnostic, Limits};

const SUITE_KEYS: [&str; 5] = ["tests", "before_all", "after_all", "before_each", "after_each"];
const SHARED_KEYS: [&str; 14] = [
    "$schema",
    "name",
    "suite",
    "description",
    "tags",
    "variables",
    "vars",
    "secrets",
    "data",
    "options",
    "thresholds",
    "criteria",
    "seed",
    "auto_accept",
];
const HIERARCHY_KEYS: [&str; 8] = ["plan", "plans", "testplan", "scenario", "case", "cases", "testcase", "testcases"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A whole test, in the full form or the compact style.
    Single,
    Suite,
    Env,
    Profiles,
    /// Of the plan, scenario and case format.
    Hierarchy,
    /// No test or hook, but what a suite's files share; or a suite's file with a slip in its main key.
    SuitePart,
    /// YAML that has none of the keys that tell the others.
    Unknown,
}

#[derive(Debug)]
pub(super) struct File {
    pub name: String,
    pub root: Place,
    pub role: Role,
}

/// The files that define the test, parsed. Those that it only names, such as data and bodies, are not among them.
#[derive(Debug)]
pub(crate) struct Files {
    pub tree: Tree,
    files: Vec<File>,
    pub(super) unreadable: Vec<Diagnostic>,
}

impl Files {
    pub fn parse(bundle: &Bundle) -> Self {
        let is_chosen = |name: &str| name.starts_with(CHOSEN_ENV) || name.starts_with(CHOSEN_PROFILES);
        let is_alone = bundle.iter().filter(|(name, _)| !is_chosen(name)).count() == 1;
        let (mut tree, mut files, mut unreadable) = (Tree::default(), Vec::new(), Vec::new());
        for (name, bytes) in bundle.iter() {
            if is_alone || is_chosen(name) || is_yaml(name) || may_be_json_test(name, bytes, bundle.limits()) {
                match tree.add(name, bytes, bundle.limits()) {
                    Ok(root) => {
                        files.push(File { name: name.to_owned(), root, role: role(&tree, name, root, is_alone) })
                    }
                    Err(error) => unreadable.push(*error),
                }
            }
        }
        if !is_alone {
            let named: HashSet<_> = tree.values_of("file").map(file_name).collect();
            let is_vague = |file: &File| matches!(file.role, Role::SuitePart | Role::Unknown);
            let is_named = |file: &File| named.contains(file_name(&file.name));
            let is_chosen_env = |file: &File| bundle.get(&format!("{CHOSEN_ENV}{}", file_name(&file.name))).is_some();
            files.retain(|file| match is_yaml(&file.name) || is_chosen(&file.name) {
                true => !is_vague(file) || !(is_named(file) || is_chosen_env(file)),
                false => !is_vague(file) && !is_named(file),
            });
            unreadable.retain(|error| error.file.as_ref().is_none_or(|name| !named.contains(file_name(name))));
        }
        Self { tree, files, unreadable }
    }

    pub fn is_suite(&self) -> bool {
        self.with_role(Role::Suite).next().is_some()
    }

    /// Whether a lone file holds only what the tests beside it share: hooks, variables or profiles.
    pub fn is_shared_by_suite(&self) -> bool {
        self.files.iter().any(|file| match file.role {
            Role::Suite => self.tree.get(file.root, "tests").or(self.tree.get(file.root, "test")).is_none(),
            Role::Single => has_only_shared_keys(&self.tree, file.root),
            role => role == Role::Profiles,
        })
    }

    pub(super) fn with_role(&self, role: Role) -> impl Iterator<Item = &File> + Clone {
        self.files.iter().filter(move |file| file.role == role)
    }

    /// Those of the role that the run chose, if it chose any.
    pub(super) fn preferring(&self, role: Role, folder: &str) -> Vec<&File> {
        let (chosen, found): (Vec<_>, _) = self.with_role(role).partition(|file| file.name.starts_with(folder));
        if chosen.is_empty() { found } else { chosen }
    }
}

fn role(tree: &Tree, name: &str, root: Place, is_alone: bool) -> Role {
    let has = |key: &str| tree.get(root, key).is_some();
    let has_cases = || {
        tree.get(root, "scenarios")
            .is_some_and(|list| tree.items(list).iter().any(|item| tree.get(*item, "cases").is_some()))
    };
    let has_any = |keys: &[&str]| keys.iter().any(|key| has(key));
    let keys = || tree.entries(root).iter().map(|(key, _)| tree.text(*key));
    match () {
        () if name.starts_with(CHOSEN_ENV) => Role::Env,
        () if name.starts_with(CHOSEN_PROFILES) => Role::Profiles,
        () if has_cases() => Role::Hierarchy,
        () if has("scenarios") && !has("plan") => Role::Single,
        () if has_any(&SUITE_KEYS) => Role::Suite,
        () if is_env_file(name) => Role::Env,
        // `scenario:` over a list is a slip for `scenarios:`.
        () if is_alone && tree.get(root, "scenario").is_some_and(|value| !tree.items(value).is_empty()) => Role::Single,
        () if has_any(&HIERARCHY_KEYS) => Role::Hierarchy,
        () if has("profiles") => Role::Profiles,
        () if is_alone && has("test") => Role::Suite,
        () if is_alone => Role::Single,
        () if keys().any(|key| key == "steps" || nearest(key, SUITE_KEYS).is_some()) => Role::SuitePart,
        () if has_only_shared_keys(tree, root) => Role::SuitePart,
        () => Role::Unknown,
    }
}

fn has_only_shared_keys(tree: &Tree, root: Place) -> bool {
    let entries = tree.entries(root);
    !entries.is_empty() && entries.iter().all(|(key, _)| SHARED_KEYS.contains(&tree.text(*key)))
}

pub(crate) fn is_yaml(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".yaml") || name.ends_with(".yml")
}

/// `env.yaml` or `env.<name>.yaml`.
pub(crate) fn is_env_file(name: &str) -> bool {
    is_yaml(name) && file_name(name).to_ascii_lowercase().starts_with("env.")
}

/// A quick look, so that JSON data is not parsed as a test.
pub(crate) fn may_be_json_test(name: &str, bytes: &[u8], limits: &Limits) -> bool {
    let has_test_key = |text: String| {
        text.trim_start().starts_with('{') && ["\"scenarios\"", "\"tests\""].iter().any(|key| text.contains(key))
    };
    name.to_ascii_lowercase().ends_with(".json")
        && bytes.len() <= 2 * limits.test_file_bytes
        && decode(name, bytes).is_ok_and(has_test_key)
}
