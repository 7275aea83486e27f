//! The test definition with its criteria: three file styles, validation and load shapes.
//!
//! Pure: it reads only the bundle that it is given, opens nothing and reads no clock.

mod ramp;

pub use ramp::{Ramp, Stage};
