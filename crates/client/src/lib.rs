//! The REST client of the command line, the demo and the tests.
//!
//! It knows the API's paths and documents, and nothing of how the service works.

mod alerts;
mod client;
mod error;
mod orgs;
mod runs;
mod test_versions;

pub use client::Client;
pub use error::{Error, Fault, Problem, Result};
pub use test_versions::SavedTest;
