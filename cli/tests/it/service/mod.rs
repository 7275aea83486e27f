//! `loadline serve`, used over HTTP as an outside program would use it. Each test runs on both back ends.

mod access;
mod alerts;
mod bad_input;
mod baselines;
mod client;
mod criteria;
mod documents;
pub mod harness;
mod keys;
mod recovery;
mod runs;
pub mod samples;
mod shards;
mod start_up;
mod target_policy;
mod test_versions;
pub mod user;

pub(crate) use harness::on_both;
pub use harness::{Backend, Service, eventually};
pub use user::User;
