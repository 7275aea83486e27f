//! From the model to a program. Validating is compiling, so that what is saved can run.

mod auth;
mod body;
mod describe;
mod executor;
mod expressions;
mod files;
mod identity;
mod loops;
mod naming;
mod network;
mod outline;
mod request;
mod scenarios;
mod scope;
mod steps;
mod variables;
mod workloads;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;
use loadline_expr::Syntax;

use self::naming::StepIdentifiers;
use self::scope::Scope;
use crate::document::Problems;
use crate::model::{Definition, Located, Options, Templates};
use crate::program::Program;
use crate::{Bundle, Mode, Outline, RunOptions};

/// Each is checked against every step.
const MOST_CRITERIA: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Run,
    /// What only a run must choose, such as a profile or a variable's value, may be left open.
    Validate,
    /// To learn which files the test names. Data is not read.
    ListFiles,
}

pub(crate) struct Compiler<'a, 't> {
    definition: &'a Located<Definition>,
    options: &'a Options,
    run: &'a RunOptions,
    bundle: &'a Bundle,
    purpose: Purpose,
    problems: &'a mut Problems<'t>,
    syntax: Syntax,
    scope: Scope,
    ids: StepIdentifiers,
    step_count: usize,
    /// Counts towards [`crate::Limits::written_out_bytes`].
    written_out: usize,
    /// The variables that open a URL.
    url_openers: HashSet<String>,
    has_relative_urls: bool,
    /// The bundle's names for the files that the test names, whether it has them or not.
    named_files: IndexSet<String>,
    /// The files that the scenario being compiled sends or runs.
    step_files: IndexSet<String>,
    /// By the names that scripts read them under.
    script_files: HashMap<String, Arc<[u8]>>,
    data_bytes: usize,
}

impl<'a, 't> Compiler<'a, 't> {
    pub fn new(
        definition: &'a Located<Definition>,
        run: &'a RunOptions,
        bundle: &'a Bundle,
        purpose: Purpose,
        problems: &'a mut Problems<'t>,
    ) -> Self {
        let options = &definition.options;
        let syntax = match options.templates.unwrap_or_default() {
            Templates::Braces => Syntax::Braces,
            Templates::Dollar => Syntax::Dollar,
        };
        Self {
            definition,
            options,
            run,
            bundle,
            purpose,
            syntax,
            scope: Scope::new(definition, run),
            ids: StepIdentifiers::new(definition, problems),
            problems,
            step_count: 0,
            written_out: 0,
            url_openers: HashSet::new(),
            has_relative_urls: false,
            named_files: IndexSet::new(),
            step_files: IndexSet::new(),
            script_files: HashMap::new(),
            data_bytes: 0,
        }
    }

    pub fn into_named_files(self) -> IndexSet<String> {
        self.named_files
    }

    /// Gives nothing if it reported an error, or is only listing files.
    pub fn compile(&mut self) -> Option<(Program, Outline)> {
        let definition = self.definition;
        self.check_header()?;
        let metrics = self.metrics();
        let sections = self.sections();
        let data = self.data_sources();
        let http = self.http_options();
        let initial = self.starting_values();
        let chosen = self.choose_scenarios(&sections.scenarios);
        let load = self.load(&sections.scenarios, &chosen);
        let mut outline = self.outline(&sections, &chosen, &load, &metrics);
        if self.problems.has_errors() || self.purpose == Purpose::ListFiles {
            return None;
        }
        outline.identity = self.identity(&sections, &chosen, &load, &data);
        let scenarios = self.take_chosen(sections.scenarios, &chosen);
        let program = Program {
            secrets: self.secrets(),
            names: std::mem::take(&mut self.scope.names),
            initial,
            data,
            setup: sections.setup.map(|section| section.scenario),
            teardown: sections.teardown.map(|section| section.scenario),
            scenarios,
            workloads: load.workloads,
            metrics: metrics.into_iter().map(|(name, kind)| (Arc::from(name), kind)).collect(),
            warm_up: load.warm_up,
            seed: self.run.seed.or(definition.seed),
            http,
            bundle: self
                .script_files
                .drain()
                .fold(self.bundle.clone(), |bundle, (name, bytes)| bundle.with(name, bytes)),
            step_count: self.step_count,
            traced: self.run.mode == Mode::Functional,
        };
        Some((program, outline))
    }

    /// Gives nothing for a test that is too large to look at further.
    fn check_header(&mut self) -> Option<()> {
        let definition = self.definition;
        if let Some(version) = definition.version.as_ref().filter(|version| version.value != 1) {
            self.problems.error(
                version.place,
                format!("there is no version {version} of the format"),
                "write `version: 1`, or leave it out",
            );
        }
        self.require(&definition.name, definition.place, "name", "give the test a name");
        if let Some(runs) = definition.auto_accept.as_ref().filter(|runs| runs.value == 0) {
            self.problems.error(
                runs.place,
                "a level cannot be accepted after 0 runs",
                "write 1 or more, or leave it out",
            );
        }
        let limit = self.bundle.limits().steps;
        if let Some(step) = definition.all_steps().nth(limit) {
            let message = format!("the test has more steps than the limit of {limit}");
            self.problems.error(step.place, message, "use a `loop` or a data file in place of repeated steps");
            return None;
        }
        if let Some(criterion) = definition.all_criteria().nth(MOST_CRITERIA) {
            let message = format!("the test has more criteria than the limit of {MOST_CRITERIA}");
            self.problems.error(criterion.place, message, "one with `filter: {step: \"*\"}` judges each step");
            return None;
        }
        Some(())
    }
}
