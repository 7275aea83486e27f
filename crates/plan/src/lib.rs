//! The test definition with its criteria: three file styles, validation and load shapes.
//!
//! Pure: it reads only the bundle that it is given, opens nothing and reads no clock.
//!
//! A bundle's files are parsed by `document`, read by `style` into the one [`model`], and turned by `compile`
//! into a [`program`] for the engine and an [`Outline`] for everyone else.

mod bundle;
mod compile;
pub mod criteria;
mod data;
mod diagnostic;
mod document;
mod gather;
mod limits;
pub mod model;
mod outline;
pub mod program;
mod quick_look;
mod ramp;
mod run_options;
mod run_request;
mod schema;
mod span;
mod style;
mod text;
mod upload;

pub use bundle::{Bundle, BundleError};
pub use data::{Table, rows_as_json};
pub use diagnostic::{Diagnostic, Severity};
pub use gather::gather;
pub use limits::Limits;
pub use outline::{Outline, ScenarioOutline, StepOutline};
pub use quick_look::QuickLook;
pub use ramp::{Ramp, Stage};
pub use run_options::{Mode, RunOptions};
pub use run_request::RunRequest;
pub use schema::json_schema;
pub use span::Span;
pub use upload::{FileContent, Files, Upload};

use crate::compile::{Compiler, Purpose};
use crate::document::Problems;
use crate::program::Program;

#[derive(Debug)]
pub struct Compiled {
    pub program: Program,
    pub outline: Outline,
    pub warnings: Vec<Diagnostic>,
}

/// What a test is, if it is valid, and all that is wrong with it.
#[derive(Debug)]
pub struct Validation {
    /// Of all scenarios. There is none if a diagnostic is an error.
    pub outline: Option<Outline>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Makes the program for one run. The errors come first, then any warnings.
pub fn compile(bundle: &Bundle, options: &RunOptions) -> Result<Compiled, Vec<Diagnostic>> {
    match build(bundle, options, Purpose::Run) {
        (Some((program, outline)), warnings) => Ok(Compiled { program, outline, warnings }),
        (None, diagnostics) => Err(diagnostics),
    }
}

/// Checks a test under every environment and profile, as for saving it. Warnings do not make it invalid.
pub fn validate(bundle: &Bundle) -> Vec<Diagnostic> {
    inspect(bundle, &RunOptions::default()).diagnostics
}

/// [`validate`] with a run's options, which also describes the test.
pub fn inspect(bundle: &Bundle, options: &RunOptions) -> Validation {
    let (built, diagnostics) = build(bundle, options, Purpose::Validate);
    Validation { outline: built.map(|(_, outline)| outline), diagnostics }
}

/// Reads a test in any style into the model, without judging what it says.
pub fn load(bundle: &Bundle) -> Result<model::Definition, Vec<Diagnostic>> {
    let files = style::Files::parse(bundle);
    let mut problems = Problems::new(&files.tree, bundle.limits());
    let definition = style::read_definition(&files, bundle.limits(), &mut problems).filter(|_| !problems.has_errors());
    definition.map(|definition| definition.value).ok_or_else(|| problems.finish())
}

/// Whether a file gives the test its name. Otherwise the name is made from the files' own.
pub fn is_named(bundle: &Bundle) -> bool {
    load(bundle).is_ok_and(|definition| definition.name.place != model::Place::default())
}

fn build(bundle: &Bundle, options: &RunOptions, purpose: Purpose) -> (Option<(Program, Outline)>, Vec<Diagnostic>) {
    let files = style::Files::parse(bundle);
    let mut problems = Problems::new(&files.tree, bundle.limits());
    let definition = style::read_definition(&files, bundle.limits(), &mut problems);
    let built =
        definition.and_then(|definition| Compiler::new(&definition, options, bundle, purpose, &mut problems).compile());
    (built, problems.finish())
}
