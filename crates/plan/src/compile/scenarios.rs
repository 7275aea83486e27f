//! The setup, the scenarios and the teardown, and how long their variables live.

use std::collections::HashSet;

use indexmap::IndexSet;
use loadline_expr::Slot;

use super::Compiler;
use super::scope::SectionUses;
use super::steps::Surroundings;
use crate::model::{self, Located, Steps, StopOn, ValueLifetime};
use crate::program::Scenario;
use crate::{Mode, StepOutline};

/// A scenario, or the setup or the teardown, with what compiling it showed.
pub(super) struct Section {
    pub scenario: Scenario,
    pub tags: Vec<String>,
    pub found: Findings,
    pub files: IndexSet<String>,
    uses: SectionUses,
}

#[derive(Default)]
pub(super) struct Findings {
    pub steps: Vec<StepOutline>,
    pub writing_steps: Vec<String>,
    pub has_scripts: bool,
    pub has_checks: bool,
}

pub(super) struct Sections {
    pub setup: Option<Section>,
    pub scenarios: Vec<Section>,
    pub teardown: Option<Section>,
}

impl Sections {
    /// Those that a run of the chosen scenarios takes.
    pub fn of_run(&self, chosen: &[usize]) -> impl Iterator<Item = &Section> + Clone {
        self.setup.iter().chain(chosen.iter().map(|&index| &self.scenarios[index])).chain(&self.teardown)
    }
}

impl Compiler<'_, '_> {
    pub(super) fn sections(&mut self) -> Sections {
        let definition = self.definition;
        if definition.scenarios.is_empty() {
            self.problems.missing(
                definition.place,
                "scenarios",
                "a \"scenarios\" array is required, with a scenario that has `steps`; or for a suite, `tests`",
            );
        }
        let setup = self.once_per_run("setup", &definition.setup, true);
        let (depth, mut names) = (self.scope.depth(), HashSet::new());
        let mut scenarios = Vec::new();
        for (index, scenario) in definition.scenarios.iter().enumerate() {
            let name = scenario.name.clone().filter(|name| !name.trim().is_empty());
            let name = name.unwrap_or_else(|| {
                scenario.place.holding(if index == 0 { "main".to_owned() } else { format!("scenario_{}", index + 1) })
            });
            if !names.insert(name.value.clone()) {
                self.problems.error(
                    name.place,
                    format!("the name `{name}` is used twice"),
                    "results tell scenarios and tests apart by name: rename one",
                );
            }
            scenarios.push(self.scenario(&name, scenario));
            self.scope.leave(depth);
        }
        let teardown = self.once_per_run("teardown", &definition.teardown, false);
        self.set_lifetimes(&mut scenarios);
        Sections { setup, scenarios, teardown }
    }

    fn once_per_run(&mut self, name: &str, steps: &Steps, stops_on_failure: bool) -> Option<Section> {
        let mut found = Findings::default();
        let steps =
            self.steps(steps, Surroundings { scenario: name, tags: &[], measured: true, lasting: false }, &mut found);
        let scenario = Scenario { steps, stops_on_failure, ..bare(name) };
        Some(self.close(scenario, Vec::new(), found)).filter(|section| !section.scenario.steps.is_empty())
    }

    fn scenario(&mut self, name: &str, written: &Located<model::Scenario>) -> Section {
        if written.steps.is_empty() {
            self.problems.missing(written.place, "steps", "add a step that makes a request");
        }
        let mut variables = self.assignments(&written.variables);
        variables.retain(|(slot, _)| !self.is_overridden(self.scope.names.name(*slot)));
        for name in written.variables.keys() {
            self.scope.mentioned.extend(self.scope.names.get(name));
        }
        let stop_on = self.options.end_iteration_on.unwrap_or_default();
        let (tags, mut found) = (&written.tags.0, Findings::default());
        let around = Surroundings { scenario: name, tags, measured: true, lasting: false };
        let scenario = Scenario {
            variables,
            steps: self.steps(&written.steps, around, &mut found),
            finally: self.steps(&written.finally, around, &mut found),
            stops_on_failure: stop_on != StopOn::Nothing,
            goes_on_after_failed_request: stop_on == StopOn::FailedCheck,
            ..bare(name)
        };
        self.close(scenario, tags.clone(), found)
    }

    fn close(&mut self, scenario: Scenario, tags: Vec<String>, found: Findings) -> Section {
        let uses = std::mem::take(&mut self.scope.section);
        let scenario = Scenario { data: uses.data.iter().copied().collect(), ..scenario };
        Section { scenario, tags, found, files: std::mem::take(&mut self.step_files), uses }
    }

    /// One VU may run several scenarios, so each also resets what another may have left in a variable that it reads.
    fn set_lifetimes(&self, sections: &mut [Section]) {
        let shared: HashSet<_> = self.options.shared.iter().filter_map(|name| self.scope.names.get(name)).collect();
        let short_lived = |section: &Section| -> Vec<Slot> {
            match self.options.extracted_values.unwrap_or_default() {
                ValueLifetime::Vu => section.scenario.variables.iter().map(|(slot, _)| *slot).collect(),
                ValueLifetime::Iteration => section.uses.assigned.iter().copied().collect(),
            }
        };
        let short_lived: HashSet<_> =
            sections.iter().flat_map(short_lived).filter(|slot| !shared.contains(slot)).collect();
        for Section { scenario, uses, .. } in sections {
            let touched = uses.read.union(&uses.assigned).copied();
            scenario.iteration_slots =
                touched.filter(|slot| short_lived.contains(slot) && !uses.lasting.contains(slot)).collect();
        }
    }

    /// In a trace each scenario also clears what the one before it left, so that it shows only its own values.
    pub(super) fn take_chosen(&self, sections: Vec<Section>, chosen: &[usize]) -> Vec<Scenario> {
        let taken = sections.into_iter().enumerate().filter(|(index, _)| chosen.binary_search(index).is_ok());
        let mut scenarios: Vec<_> = taken.map(|(_, section)| section.scenario).collect();
        if self.run.mode == Mode::Functional {
            let mut left = Vec::new();
            for scenario in &mut scenarios {
                let own = scenario.iteration_slots.clone();
                scenario.iteration_slots.extend(std::mem::replace(&mut left, own));
            }
        }
        scenarios
    }

    /// The positions of the scenarios that the run takes.
    pub(super) fn choose_scenarios(&mut self, sections: &[Section]) -> Vec<usize> {
        let (run, own) = (self.run, &self.definition.tags.0);
        let all_tags = || sections.iter().flat_map(|section| &section.tags).chain(own);
        let wanted: HashSet<_> =
            run.tags.iter().flat_map(|tags| tags.split(',')).map(str::trim).filter(|tag| !tag.is_empty()).collect();
        let has_tag = |section: &Section| {
            wanted.is_empty() || section.tags.iter().chain(own).any(|tag| wanted.contains(tag.as_str()))
        };
        let has_name = |section: &Section| run.scenario.as_deref().is_none_or(|name| *name == *section.scenario.name);
        let chosen: Vec<_> =
            (0..sections.len()).filter(|&index| has_tag(&sections[index]) && has_name(&sections[index])).collect();
        if chosen.is_empty() && !sections.is_empty() {
            match &run.scenario {
                Some(name) => self.refuse_choice(
                    "scenario",
                    name,
                    sections.iter().filter(|section| has_tag(section)).map(|section| &*section.scenario.name),
                ),
                None => self.refuse_choice("tags", &run.tags.join(", "), all_tags().map(String::as_str)),
            }
        }
        chosen
    }
}

fn bare(name: &str) -> Scenario {
    let (iteration_slots, data, variables, steps, finally) = Default::default();
    Scenario {
        name: name.into(),
        iteration_slots,
        data,
        variables,
        steps,
        finally,
        stops_on_failure: false,
        goes_on_after_failed_request: false,
    }
}
