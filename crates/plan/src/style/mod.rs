//! Finds the test among a bundle's files and reads it, in whichever style, into the model.

mod compact;
mod env;
mod profile;
mod roles;
mod suite;
mod suite_step;
mod threshold;

pub(crate) use self::compact::CompactTest;
use self::roles::{File, Role};
pub(crate) use self::roles::{Files, is_env_file, is_yaml, may_be_json_test};
pub(crate) use self::suite::SuiteFile;
use crate::bundle::file_name;
use crate::document::{Place, Problems, Tree, read};
use crate::model::{Definition, Located};
use crate::{Diagnostic, Limits};

const FULL_KEYS: [&str; 8] =
    ["version", "options", "executor", "request", "checks", "extract", "thinkTime", "protocol"];
const COMPACT_KEYS: [&str; 16] = [
    "baseURL",
    "baseUrl",
    "betweenRequests",
    "workersPerAgent",
    "http",
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "head",
    "think",
    "expect",
    "capture",
    "json",
    "form",
];

/// As much of the definition as could be read.
pub(crate) fn read_definition(
    files: &Files,
    limits: &Limits,
    problems: &mut Problems<'_>,
) -> Option<Located<Definition>> {
    if !files.unreadable.is_empty() {
        files.unreadable.iter().for_each(|error| problems.add(error.clone()));
        return None;
    }
    for file in files.with_role(Role::Hierarchy) {
        problems.error(
            file.root,
            "plan, scenario and case files are not supported",
            "write the cases as a suite, under `tests`",
        );
    }
    let singles: Vec<_> = files.with_role(Role::Single).collect();
    let mut suite = files.with_role(Role::Suite).peekable();
    let mut definition = match (singles.as_slice(), suite.peek()) {
        ([only], None) => read_single(only, problems)?,
        ([], Some(_)) => suite::read_suite(files, limits, problems)?,
        ([], None) if problems.has_errors() => return None,
        ([], None) if files.with_role(Role::SuitePart).next().is_some() => suite::read_suite(files, limits, problems)?,
        ([], None) => {
            let error = Diagnostic::error("", "there is no test among the files");
            problems.add(error.with_help("a test file has `scenarios`, and a suite's files have `tests`"));
            return None;
        }
        _ => {
            let names: Vec<_> = singles.into_iter().chain(suite).map(|file| file.name.as_str()).take(10).collect();
            let error = Diagnostic::error("", format!("the files hold more than one test: {}", names.join(", ")));
            problems.add(error.with_help("name one of them; only files with `tests` join into a suite"));
            return None;
        }
    };
    env::apply(files, &mut definition, problems);
    profile::apply(files, &mut definition, problems);
    Some(definition).filter(|_| !problems.was_cut_short())
}

fn read_single(file: &File, problems: &mut Problems<'_>) -> Option<Located<Definition>> {
    let definition = if is_compact(problems.tree, file.root) {
        read::<CompactTest>(file.root, problems)?.into_definition(stem(&file.name), problems)
    } else {
        read(file.root, problems)?
    };
    for name in definition.environments.keys() {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
        if !(1..=32).contains(&name.len()) || !name.chars().all(is_allowed) {
            let help = "use at most 32 lowercase letters, digits, `-` and `_`";
            problems.error(name.place, format!("`{name}` cannot be an environment's name"), help);
        }
    }
    Some(file.root.holding(definition))
}

/// By a count of keys, so that one key of the other style is the error and not all the rest.
fn is_compact(tree: &Tree, root: Place) -> bool {
    let items = |map, key| tree.get(map, key).map_or(&[][..], |list| tree.items(list));
    let scenarios = items(root, "scenarios");
    let steps = scenarios.iter().flat_map(|scenario| items(*scenario, "steps"));
    let keys = [&root].into_iter().chain(scenarios).chain(steps).flat_map(|map| tree.entries(*map));
    let vote = |key: &str, value| match key {
        // With a path after it, it is a method.
        "options" if !tree.text(value).is_empty() => 1,
        _ => i64::from(COMPACT_KEYS.contains(&key)) - i64::from(FULL_KEYS.contains(&key)),
    };
    keys.map(|(key, value)| vote(tree.text(*key), *value)).sum::<i64>() > 0
}

fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| if stem.is_empty() { name } else { stem })
}
