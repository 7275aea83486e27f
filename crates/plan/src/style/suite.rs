//! The suite style: files of tests with hooks, joined into one definition in which each test is a scenario.

use std::collections::HashMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::profile::Profiles;
use super::roles::{File, Files, Role};
use super::stem;
use super::suite_step::{SuiteSteps, Translator};
use super::threshold::Thresholds;
use crate::Limits;
use crate::bundle::folder_of;
use crate::document::{Problems, read};
use crate::model::*;

/// A file of a suite. One with hooks and no tests gives them to every test in its folder and below.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SuiteFile {
    /// For editors.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    #[serde(alias = "suite")]
    name: Option<Text>,
    description: String,
    /// For each of its tests.
    tags: Tags,
    /// Plain values for the whole suite. An env file replaces them.
    #[serde(alias = "vars")]
    variables: Variables,
    secrets: Vec<Text>,
    data: IndexMap<Text, Data>,
    /// For the whole suite, so only one file may have them.
    options: Option<Located<Options>>,
    /// Steps that run once, first. Every test gets their variables.
    before_all: SuiteSteps,
    before_each: SuiteSteps,
    tests: Vec<Located<SuiteTest>>,
    /// Steps that run after each test, even one that failed.
    after_each: SuiteSteps,
    after_all: SuiteSteps,
    pub(super) profiles: Profiles,
    /// For every profile.
    #[serde(alias = "criteria")]
    thresholds: Thresholds,
    seed: Option<u64>,
    #[serde(alias = "autoAccept")]
    auto_accept: Option<Located<u32>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct SuiteTest {
    name: Option<Text>,
    description: String,
    tags: Tags,
    skip: bool,
    /// Text may hold templates.
    #[serde(alias = "vars")]
    variables: Assignments,
    /// Runs the steps once for each row, as `{{row.column}}`.
    table: Option<Located<TableForm>>,
    steps: SuiteSteps,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(untagged)]
enum TableForm {
    List(#[schemars(with = "Vec<Json>")] Json),
    Map(Box<RowSource>),
}

/// Has one of `rows` and `file`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct RowSource {
    /// Steps that run first, to extract the rows.
    fetch: SuiteSteps,
    /// A list, or a template that gives one.
    rows: Option<Located<Json>>,
    /// A CSV or JSON file.
    file: Option<Text>,
    /// The variable that takes each row: `row` unless given.
    #[serde(rename = "as")]
    item: Option<Text>,
}

/// What a file adds to each test that it covers.
struct Surround {
    /// The start of the names of the files that it covers.
    covers: String,
    tags: Vec<String>,
    before: Steps,
    after: Steps,
    /// About how many bytes a copy takes.
    size: usize,
}

pub(super) fn read_suite(files: &Files, limits: &Limits, problems: &mut Problems<'_>) -> Option<Located<Definition>> {
    for file in files.with_role(Role::Unknown) {
        problems.warning(
            file.root,
            "the file is skipped: it has no tests, hooks or profiles",
            "an env file is named env.yaml or env.<name>.yaml",
        );
    }
    let members = files.with_role(Role::Suite).chain(files.with_role(Role::SuitePart));
    let mut members: Vec<(&File, SuiteFile)> =
        members.filter_map(|file| Some((file, read(file.root, problems)?))).collect();
    members.sort_by_key(|(file, suite)| {
        (!suite.tests.is_empty(), suite.tests.is_empty().then_some(file.name.matches('/').count()))
    });
    if problems.was_cut_short() {
        return None;
    }
    let root = members.first().map(|(file, _)| file.root).unwrap_or_default();
    let mut definition = Definition { name: suite_name(&members), ..Definition::default() };
    let mut translator = Translator { problems, shared: Vec::new() };
    let (mut options, mut surrounds, mut tests) = (None, Vec::new(), Vec::new());
    for (file, mut suite) in members {
        let covers = if suite.tests.is_empty() { folder_of(&file.name) } else { &file.name };
        let (before, after) = (
            translator.steps(std::mem::take(&mut suite.before_each)),
            translator.steps(std::mem::take(&mut suite.after_each)),
        );
        let tags = std::mem::take(&mut suite.tags.0);
        let size = serde_json::to_vec(&(&before, &after, &tags)).map_or(0, |json| json.len());
        surrounds.push(Surround { covers: covers.to_owned(), tags, before, after, size });
        tests.push((file, std::mem::take(&mut suite.tests)));
        if let Some(second) = suite.options.take().and_then(|given| options.replace(given)) {
            translator.problems.error(second.place, "two files of the suite have `options`", "keep them in one");
        }
        suite.merge_into(&mut definition, &mut translator);
    }
    definition.scenarios = scenarios(tests, &surrounds, limits, &mut translator)?;
    let options = options.unwrap_or_default().value;
    definition.options = Options {
        cookies: options.cookies.or(Some(Lifetime::Iteration)),
        share_setup_cookies: options.share_setup_cookies.or(Some(true)),
        end_iteration_on: options.end_iteration_on.or(Some(StopOn::FailedCheck)),
        extracted_values: options.extracted_values.or(Some(ValueLifetime::Iteration)),
        mix: options.mix.or(Some(Mix::InTurn)),
        step_ids: options.step_ids.or(Some(StepIds::Names)),
        shared: [options.shared, translator.shared].concat(),
        ..options
    };
    Some(root.holding(definition))
}

/// The first name that a file gives, or else the name of the only file or of their folder.
fn suite_name(members: &[(&File, SuiteFile)]) -> Text {
    let from_files = || match members {
        [(only, _)] => stem(&only.name),
        [(first, _), ..] => first
            .name
            .split_once('/')
            .map(|(folder, _)| folder)
            .filter(|folder| members.iter().all(|(file, _)| file.name.starts_with(folder)))
            .unwrap_or("suite"),
        [] => "suite",
    };
    members.iter().find_map(|(_, suite)| suite.name.clone()).unwrap_or_else(|| from_files().to_owned().into())
}

impl SuiteFile {
    fn merge_into(self, definition: &mut Definition, translator: &mut Translator<'_, '_>) {
        join(&mut definition.variables, self.variables, translator.problems);
        join(&mut definition.data, self.data, translator.problems);
        let profiles = self.profiles.into_model(translator.problems);
        join(&mut definition.profiles, profiles, translator.problems);
        if definition.description.is_empty() {
            definition.description = self.description;
        }
        definition.secrets.extend(self.secrets);
        definition.setup.extend(translator.steps(self.before_all));
        definition.teardown.splice(..0, translator.steps(self.after_all));
        definition.criteria.extend(self.thresholds.into_criteria(translator.problems));
        definition.seed = definition.seed.or(self.seed);
        definition.auto_accept = definition.auto_accept.take().or(self.auto_accept);
    }
}

/// Adds one file's entries to those of the others, which must not give a name another meaning.
pub(super) fn join<T: PartialEq>(all: &mut IndexMap<Text, T>, more: IndexMap<Text, T>, problems: &mut Problems<'_>) {
    for (name, value) in more {
        match all.get_key_value(&name) {
            Some((first, given)) if *given != value => {
                let file = problems.tree.file(first.place).unwrap_or_default();
                problems.error(
                    name.place,
                    format!("`{name}` is something else in {file}"),
                    "the files share their names: rename one of the two",
                );
            }
            _ => drop(all.insert(name, value)),
        }
    }
}

fn scenarios(
    files: Vec<(&File, Vec<Located<SuiteTest>>)>,
    surrounds: &[Surround],
    limits: &Limits,
    translator: &mut Translator<'_, '_>,
) -> Option<Vec<Located<Scenario>>> {
    let mut first_file_with: HashMap<String, &str> = HashMap::new();
    let (mut scenarios, mut copied) = (Vec::new(), 0);
    for (file, tests) in files {
        let around: Vec<_> = surrounds.iter().filter(|surround| file.name.starts_with(&surround.covers)).collect();
        for Located { value: mut test, place } in tests.into_iter().filter(|test| !test.skip) {
            copied += around.iter().map(|surround| surround.size).sum::<usize>();
            if copied > limits.written_out_bytes() {
                translator.problems.error(place, limits.written_out_message(), "use fewer tests, or shorter hooks");
                return None;
            }
            if let Some(name) = &mut test.name
                && *first_file_with.entry(name.value.clone()).or_insert(&file.name) != file.name
            {
                name.value = format!("{}: {name}", file.name);
            }
            scenarios.push(place.holding(test.into_scenario(place, &around, translator)));
        }
    }
    Some(scenarios)
}

impl SuiteTest {
    fn into_scenario(self, place: Place, around: &[&Surround], translator: &mut Translator<'_, '_>) -> Scenario {
        let mut own = translator.steps(self.steps);
        if own.is_empty() {
            translator.problems.missing(place, "steps", "add a step that makes a request");
        }
        if let Some(Located { value: table, place }) = self.table {
            let source = match table {
                TableForm::List(rows) => RowSource { rows: Some(place.holding(rows)), ..RowSource::default() },
                TableForm::Map(source) => *source,
            };
            if source.rows.is_some() == source.file.is_some() {
                translator.problems.error(place, "a table has either `rows` or a `file`", "give one of the two");
                translator.problems.mark_unread(place);
            }
            let item = source.item.or_else(|| Some(place.holding("row".into())));
            let repeat =
                Loop { each: source.rows, file: source.file, item, cases: true, steps: own, ..Loop::default() };
            own = translator.steps(source.fetch);
            own.push(place.holding(Step {
                name: Some("table".into()),
                repeat: Some(place.holding(repeat).into()),
                ..Step::default()
            }));
        }
        Scenario {
            name: self.name,
            description: self.description,
            tags: Tags(around.iter().flat_map(|surround| surround.tags.clone()).chain(self.tags.0).collect()),
            variables: self.variables,
            steps: around.iter().flat_map(|surround| surround.before.clone()).chain(own).collect(),
            finally: around.iter().rev().flat_map(|surround| surround.after.clone()).collect(),
            ..Scenario::default()
        }
    }
}
