//! Series, histograms, intervals and merging.
//!
//! Pure: it opens nothing and reads no clock. It knows nothing of protocols or criteria.
//! A thread writes to a [`Recorder`], hands over an [`Interval`] each second, and a [`Collector`]
//! merges those into the [`Measurements`] of a round.

mod collector;
mod errors;
mod interval;
pub mod names;
mod recorder;
mod samples;
mod series;
mod timeline;
mod timing;
mod trace;

pub use collector::{Collector, Measurements};
pub use errors::{ErrorGroup, ErrorGroups};
pub use interval::Interval;
pub use recorder::{MAX_SERIES, Recorder, SeriesId};
pub use samples::{Gauge, Kind, Rate, Samples};
pub use series::{SeriesKey, SeriesSet};
pub use timeline::{MAX_POINTS, Point};
pub use timing::{Timing, TimingSummary};
pub use trace::{CheckTrace, ExtractionTrace, IterationTrace, MessageTrace, Phase, StepTrace, Trace};
