//! The test definition with its criteria: three file styles, validation and load shapes.
//!
//! Pure: it reads only the bundle that it is given, opens nothing and reads no clock.

pub mod criteria;
mod outline;
mod ramp;
mod run_options;
mod span;

pub use outline::{Outline, ScenarioOutline, StepOutline};
pub use ramp::{Ramp, Stage};
pub use run_options::{Mode, RunOptions};
pub use span::Span;
