//! `loadline validate`, and `loadline test --dry-run`.

use std::process::ExitCode;

use anyhow::Result;
use console::style;
use loadline_plan::{Mode, Outline, StepOutline, Validation};
use loadline_report::printable;
use loadline_verdict::{Defaults, EffectiveCriterion, Source, effective_criteria};
use serde::Serialize;

use super::args::{Selection, ValidateArgs};
use super::consent;
use super::faults::{Faults, refuse};
use super::files::TestFiles;
use crate::terminal;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Description<'a> {
    valid: bool,
    #[serde(flatten)]
    faults: &'a Faults,
    name: &'a str,
    load: &'a str,
    pacing: &'a str,
    scenarios: Vec<&'a str>,
    steps: &'a [StepOutline],
    writing_steps: &'a [String],
    criteria: Vec<EffectiveCriterion>,
}

pub fn validate(args: &ValidateArgs) -> Result<ExitCode> {
    describe(&args.selection, Mode::Load, args.json)
}

pub(super) fn describe(selection: &Selection, mode: Mode, json: bool) -> Result<ExitCode> {
    inspect(selection, mode, json).map(|()| ExitCode::SUCCESS).or_else(|error| refuse(error, json))
}

fn inspect(selection: &Selection, mode: Mode, json: bool) -> Result<()> {
    let files = TestFiles::read(selection)?;
    let Validation { outline, diagnostics } = loadline_plan::inspect(&files.bundle, &selection.options(mode));
    let faults = files.faults(diagnostics);
    let Some(outline) = outline else { return Err(faults.into()) };
    faults.show();
    let description = Description::new(&outline, &faults);
    if json { terminal::print_json(&description) } else { terminal::print(&description.text()) }
}

impl<'a> Description<'a> {
    fn new(outline: &'a Outline, faults: &'a Faults) -> Self {
        Self {
            valid: true,
            faults,
            name: &outline.name,
            load: &outline.load,
            pacing: &outline.pacing,
            scenarios: outline.scenarios.iter().map(|scenario| scenario.name.as_str()).collect(),
            steps: &outline.steps,
            writing_steps: &outline.writing_steps,
            criteria: effective_criteria(outline, &Defaults::default()),
        }
    }

    fn text(&self) -> String {
        let criteria = self.criteria.iter().map(|effective| match effective.source {
            Source::BuiltIn => format!("{} (built in)", effective.criterion),
            _ => effective.criterion.to_string(),
        });
        let rows = [
            ("scenarios", vec![consent::first_few(&self.scenarios)]),
            ("steps", vec![self.steps.len().to_string()]),
            ("load", vec![self.load.to_owned()]),
            ("pacing", vec![self.pacing.to_owned()]),
            (
                "modifies data",
                Vec::from_iter((!self.writing_steps.is_empty()).then(|| consent::first_few(self.writing_steps))),
            ),
            ("criteria", criteria.collect()),
        ];
        let mut text = format!("{} {} is valid\n\n", style("✓").green(), style(printable(self.name)).bold());
        for (heading, lines) in rows {
            for (index, line) in lines.iter().enumerate() {
                text += &format!("  {:<14} {}\n", style(if index == 0 { heading } else { "" }).dim(), printable(line));
            }
        }
        text
    }
}
