//! The REST client of the command line, the demo and the tests.
//!
//! It knows the API's paths and documents, and nothing of how the service works.

mod alerts;
mod channels;
mod client;
mod error;
mod orgs;
mod runs;
mod schedules;
mod test_versions;

pub use client::Client;
pub use error::{Error, Fault, Problem, Result};
pub use schedules::Schedule;
pub use test_versions::SavedTest;
