//! The test definition with its criteria: three file styles, validation and load shapes.
//!
//! Pure: it reads only the bundle that it is given, opens nothing and reads no clock.

mod bundle;
pub mod criteria;
mod data;
mod diagnostic;
mod limits;
mod outline;
pub mod program;
mod ramp;
mod run_options;
mod run_request;
mod span;
mod text;
mod upload;

pub use bundle::{Bundle, BundleError};
pub use data::Table;
pub use diagnostic::{Diagnostic, Severity};
pub use limits::Limits;
pub use outline::{Outline, ScenarioOutline, StepOutline};
pub use ramp::{Ramp, Stage};
pub use run_options::{Mode, RunOptions};
pub use run_request::RunRequest;
pub use span::Span;
pub use upload::{FileContent, Files, Upload};

#[derive(Debug)]
pub struct Compiled {
    pub program: program::Program,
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
pub fn compile(bundle: &Bundle, _options: &RunOptions) -> Result<Compiled, Vec<Diagnostic>> {
    Err(validate(bundle))
}

/// Checks a test under every environment and profile, as for saving it. Warnings do not make it invalid.
pub fn validate(bundle: &Bundle) -> Vec<Diagnostic> {
    inspect(bundle, &RunOptions::default()).diagnostics
}

/// [`validate`] with a run's options, which also describes the test.
pub fn inspect(_bundle: &Bundle, _options: &RunOptions) -> Validation {
    Validation { outline: None, diagnostics: vec![Diagnostic::error("", "tests cannot be read yet")] }
}

/// Bundles a test file (`entry`) or a folder, with every file that it names. `listing` holds the files beside the
/// entry, or all those under the folder; like the names given to `read`, they are relative to that folder.
pub fn gather(
    _entry: Option<&str>,
    _listing: &[String],
    _read: impl FnMut(&str) -> std::io::Result<Vec<u8>>,
) -> Result<Bundle, Box<Diagnostic>> {
    Err(Diagnostic::error("", "tests cannot be read yet").into())
}

/// A test of one request, for `run URL`.
#[derive(Debug, Clone, Default)]
pub struct QuickLook {
    pub url: String,
    pub method: Option<String>,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    /// With `rate`, the most that may be used.
    pub vus: Option<u64>,
    pub duration: Option<std::time::Duration>,
    pub iterations: Option<u64>,
    /// Requests per second.
    pub rate: Option<f64>,
}

impl QuickLook {
    pub fn bundle(&self) -> Bundle {
        Bundle::single("quick-look.json", Vec::new())
    }
}

/// The JSON Schema of a test file in any style, as text.
pub fn json_schema() -> String {
    String::new()
}
